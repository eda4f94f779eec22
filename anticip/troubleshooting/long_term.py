"""`long_term_experiment`: what each rule for fixing or replacing costs over a horizon."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator
from anticip.errors import AnticipError
from anticip.inference.static import check_question
from anticip.model import Lifetime, Model
from anticip.model.curves import Curve, positive
from anticip.troubleshooting.experiment import (
    Experiment,
    blank_costs,
    levels_of,
    life_of,
    parts_of,
    policies_of,
)
from anticip.troubleshooting.repair import RepairPlan, plan_repair
from anticip.troubleshooting.repair_solver import POLICIES
from anticip.troubleshooting.rules import Chosen, Prices

_MOST_FAILURES = 1000  # of one part in one run, typically


def long_term_experiment(
    model: Model,
    *,
    faults: Chosen = None,
    horizon: float = 28,
    punish: float | Iterable[float] = (1.05, 1.4, 1.8, 3),
    cost_ratios: float | Iterable[float] | None = (0.1, 0.3, 0.5, 0.7, 0.9),
    curve: Curve | None = None,
    equal_costs: bool = False,
    policies: str | Iterable[str] = POLICIES,
    runs: int = 1000,
    seed: int = 0,
    progress: bool = True,
) -> Experiment:
    """The cost of all repairs over a `horizon`, for each punish factor and cost ratio.

    The parts work now, and fail independently. The policies are those of `plan_repair`. A fix costs
    `cost_ratios` times a replacement; None takes the model's costs. With `equal_costs`, each
    replacement costs 1.

    `faults` are by default the health nodes that have no parents. With `curve`, they all start new
    and follow it. Otherwise each has its own lifetime, or else is new and follows exp(-0.09 t).
    """
    check_question("long_term_experiment", model)
    names = policies_of(policies, POLICIES)
    horizon, factors = positive(horizon, "horizon="), levels_of(punish, "punish=", or_zero=False)
    ratios = [None] if cost_ratios is None else levels_of(cost_ratios, "cost_ratios=")
    with model.lock:
        parts, prices, now = parts_of(model, faults), Prices(model), model.now
        given = [(prices.of(part, "fix"), prices.of(part, "replace")) for part in parts]
    settings = list(itertools.product(factors, ratios))
    costs = blank_costs(len(settings), len(names), runs)
    seeds, exact = generator(seed).integers(2**63, size=len(parts)), True
    with tqdm(total=len(parts) * len(settings), leave=False, disable=not progress) as bar:
        for part, (fix, new), own in zip(parts, given, seeds, strict=True):
            life, alone = life_of(part, curve), Model()
            if curve is None and isinstance(part.dynamics, Lifetime):
                life = Lifetime(life.curve, life.age + now)
            _check(part.name, life.curve, horizon, max(factors))
            alone.add(part.name, dynamics=life)
            if equal_costs:
                fix, new = fix / new if new else 1.0, 1.0
            for (factor, ratio), found in zip(settings, costs, strict=True):
                price = fix if ratio is None else ratio * new
                plan = plan_repair(
                    alone, part.name, horizon=horizon, punish=factor, fix=price, replace=new
                )
                random = generator(own)  # the same luck in every setting
                fixes, replacements = _repairs(plan, life, factor, names, runs, random)
                found += price * fixes + new * replacements
                exact &= plan.exact
                bar.update()
    index: pd.Index = pd.MultiIndex.from_tuples(settings, names=["punish", "cost ratio"])
    if cost_ratios is None:
        index = index.get_level_values("punish")
    title = f"Cost of repairs up to {model.time_unit} {horizon:g}"
    title += " (with approximate plans)" * (not exact)
    return Experiment(title, index, tuple(names), costs, exact)


def _check(name: str, curve: Curve, horizon: float, punish: float) -> None:
    if horizon > _MOST_FAILURES * curve.age_at(1 / max(punish, 1)):
        raise AnticipError(
            f"{name} would fail over {_MOST_FAILURES:,} times in each run. Shorten horizon=, or "
            "get the expected cost from plan_repair."
        )


def _repairs(
    plan: RepairPlan,
    life: Lifetime,
    punish: float,
    policies: Sequence[str],
    runs: int,
    random: np.random.Generator,
) -> Floats:
    """How often a part is repaired. Axes: fixed or replaced, the policy, the run."""
    curve, counts = life.curve, np.zeros((2, len(policies), runs))
    first = curve.age_at(curve.cumulative_hazard(life.age) + random.exponential(size=runs))
    # A part that cannot have lived to its age fails at once.
    first = np.where(curve.survival(life.age) > 0, np.maximum(first - life.age, 0), 0)
    left = np.tile(plan.horizon - first, (len(policies), 1))
    while (failed := left > 0).any():
        replaces = np.array(
            [plan.replaces(times, name) for times, name in zip(left.clip(0), policies, strict=True)]
        )
        counts += np.array([~replaces, replaces]) & failed
        luck = random.exponential(size=runs)
        left -= np.where(replaces, curve.age_at(luck), curve.age_at(luck / punish))
    return counts
