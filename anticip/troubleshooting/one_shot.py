"""`one_shot_experiment`: what it costs each policy to find one fault."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator, pick
from anticip.errors import AnticipError, ModelError
from anticip.inference.static import check_question
from anticip.model import Model, Node
from anticip.model.curves import Curve, positive
from anticip.troubleshooting.bench import Bench
from anticip.troubleshooting.experiment import (
    Experiment,
    blank_costs,
    levels_of,
    life_of,
    parts_of,
    policies_of,
)
from anticip.troubleshooting.look_ahead import Costs, next_step
from anticip.troubleshooting.pairs import BATCH_NUMBERS
from anticip.troubleshooting.policies import BLIND, CERTAIN, POLICIES, priorities, without_age
from anticip.troubleshooting.question import Indices
from anticip.troubleshooting.rules import Chosen, Prices, least_repair, tests_of

_PLANNED_PARTS = 300  # runs times parts, between two moves of the progress bar


def one_shot_experiment(
    model: Model,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    revealed: int | None = None,
    age_spreads: float | Iterable[float] = (0.01, 0.1, 0.5, 1.5, 2.5, 10, 20),
    least_age: float = 0.3,
    curve: Curve | None = None,
    equal_costs: bool = False,
    on_suspicion: bool = True,
    policies: str | Iterable[str] = ("random", "network", "survival", "hybrid"),
    runs: int = 1000,
    seed: int = 0,
    progress: bool = True,
) -> Experiment:
    """What a policy spends on finding the one part that has failed, as the parts' ages spread.

    In each run, each part's age is `least_age` plus a uniform share of the spread. One part fails,
    chosen in proportion to 1 - S(age), and `revealed` random tests, by default 2, are seen free.
    The one repair that is needed is not counted. "look_ahead" may repair `on_suspicion`: the
    repair of a healthy part is counted, and is known at once to have been in vain.

    `faults` are by default the health nodes that have no parents. `tests` are by default the tests,
    or if there are none, every other node that has parents. A part follows `curve`, else its own,
    else exp(-0.09 t). With `equal_costs`, each observation costs 1, and nothing is repaired on
    suspicion.
    """
    check_question("one_shot_experiment", model)
    names, spreads = policies_of(policies, POLICIES), levels_of(age_spreads, "age_spreads=")
    least_age = positive(least_age, "least_age=", or_zero=True)
    costs = blank_costs(len(spreads), len(names), runs)
    with model.lock:
        parts = parts_of(model, faults)
        bench = Bench(model, parts, _sensors(model, parts, tests))
        outlook = _Outlook.of(bench, None if equal_costs else Prices(model), on_suspicion)
    revealed = min(2, len(bench.tests.nodes)) if revealed is None else revealed
    if not isinstance(revealed, Integral) or not 0 <= revealed <= len(bench.tests.nodes):
        raise AnticipError(
            f"revealed= must be a number of tests from 0 to {len(bench.tests.nodes):,}, "
            f"not {revealed!r:.80}."
        )
    curves = [life_of(part, curve).curve for part in parts]
    size = max(1, BATCH_NUMBERS // len(bench.question.case))
    with tqdm(total=costs.size, unit="run", leave=False, disable=not progress) as bar:
        for spread, found in zip(spreads, costs, strict=True):
            random = generator(seed)  # the same draws for each spread, so that trends show
            for start in range(0, runs, size):
                ages = least_age + spread * random.random((min(size, runs - start), len(parts)))
                hazards = [
                    each.cumulative_hazard(age) for each, age in zip(curves, ages.T, strict=True)
                ]
                batch = _Runs(bench, outlook, np.stack(hazards, axis=1), revealed, random)
                for name, row in zip(names, found, strict=True):
                    row[start : start + size] = batch.costs(name, bar)
    settings = pd.Index(spreads, name="age spread")
    title = "Cost of finding the fault" + " (with approximate beliefs)" * (not bench.exact)
    return Experiment(title, settings, tuple(names), costs, bench.exact)


def _sensors(model: Model, parts: Sequence[Node], tests: Chosen) -> list[Node]:
    found, names = tests_of(model, tests), {part.name for part in parts}
    if tests is None and not found:
        found = [node for node in model.nodes.values() if node.parents]
    return [node for node in found if node.name not in names]


class _Outlook(NamedTuple):
    """What the policies know of the parts and tests, whatever the run."""

    costs: Costs
    ageless_odds: Floats

    @classmethod
    def of(cls, bench: Bench, prices: Prices | None, on_suspicion: bool) -> "_Outlook":
        parts = bench.parts.nodes
        inspections, tests = (
            np.array([prices.of(node) if prices else 1.0 for node in nodes])
            for nodes in (parts, bench.tests.nodes)
        )
        wasted = np.array([least_repair(n) if prices and on_suspicion else np.inf for n in parts])
        priors = np.concatenate([without_age(part) for part in parts])
        odds = bench.parts.sums(priors * bench.parts.unhealthy) / priors[~bench.parts.unhealthy]
        return cls(Costs(inspections, wasted, tests), odds)


class _Runs:
    """Some runs: the truth of each, and its findings so far as likelihoods."""

    def __init__(
        self,
        bench: Bench,
        outlook: _Outlook,
        hazards: Floats,
        revealed: int,
        random: np.random.Generator,
    ) -> None:
        if not hazards.any(axis=1).all():
            raise ModelError("At these ages no part can have failed. Raise least_age=.")
        self.bench, self.outlook, count = bench, outlook, len(hazards)
        self.odds = np.expm1(np.minimum(hazards, 300))
        self.culprits = pick(-np.expm1(-hazards.T), random.random(count)).astype(np.intp)
        self.states = bench.draw(self.culprits, random)
        self.uniform = random.random(hazards.shape)
        self.cases = np.tile(bench.question.case, (count, 1))
        tests, parts = bench.tests, len(bench.parts.nodes)
        is_hidden = random.random((count, len(tests.nodes))).argsort(axis=1) >= revealed
        is_true = (tests.starts + self.states[parts:].T)[:, tests.owners] == np.arange(
            len(tests.owners)
        )
        self.cases[:, tests.places] = is_true | is_hidden[:, tests.owners]
        self.likelihoods = bench.likelihoods(self.cases)

    def _observe(self, runs: Indices, sensed: Indices) -> None:
        """In each of the runs, see a part, or a test by its index after the parts'."""
        both = self.bench.both
        self.cases[runs] = both.pinned(
            self.cases[runs], both.starts[sensed] + self.states[sensed, runs]
        )

    def costs(self, policy: str, bar: "tqdm[None]") -> Floats:
        count = len(self.culprits)
        if policy != "look_ahead":
            bar.update(count)
            return self._inspecting(policy)
        found = []
        turns = min(count, 1 + self.odds.size // _PLANNED_PARTS)
        for runs in np.array_split(np.arange(count), turns):
            found.append(self._looking_ahead(runs))
            bar.update(len(runs))
        return np.concatenate(found)

    def _inspecting(self, policy: str) -> Floats:
        """With a single fault, to clear a part leaves the others in the same order."""
        chances = self.outlook.ageless_odds if policy == "network" else self.odds
        chances = chances if policy in BLIND else chances * self.likelihoods
        prices, rows = self.outlook.costs.inspections, np.arange(len(chances))
        order = np.argsort(-priorities(policy, chances, prices, self.uniform), 1, "stable")
        ranked = np.take_along_axis(chances, order, 1)
        is_sure = ranked >= CERTAIN * ranked[:, ::-1].cumsum(axis=1)[:, ::-1]
        place = (order == self.culprits[:, None]).argmax(axis=1)
        return np.asarray((prices[order] * ~is_sure).cumsum(axis=1)[rows, place])

    def _looking_ahead(self, runs: Indices) -> Floats:
        bench, costs = self.bench, self.outlook.costs
        prices = np.concatenate([costs.inspections, costs.tests])
        paid, going = np.zeros(len(self.culprits)), runs
        while len(going):
            chances = bench.likelihoods(self.cases[going]) * self.odds[going]
            chances /= chances.sum(axis=1, keepdims=True)
            in_doubt = chances.max(axis=1) < CERTAIN
            going, chances = going[in_doubt], chances[in_doubt]
            plans = zip(chances, bench.joints(self.cases[going]), strict=True)
            steps = np.array([next_step(*each, bench.tests, costs)[0] for each in plans], np.intp)
            part = np.minimum(steps, len(costs.inspections) - 1)
            is_repair = (part == steps) & costs.would_repair(part, chances[range(len(part)), part])
            wasted = np.where(part == self.culprits[going], 0, costs.wasted[part])
            paid[going] += np.where(is_repair, wasted, prices[steps])
            self._observe(going, steps)
        return paid[runs]
