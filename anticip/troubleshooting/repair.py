"""`plan_repair`: whether to fix a part or to replace it."""

from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from anticip.errors import AnticipError, ModelError, listing, suggestion
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Costs, Intensities, Lifetime, Model, Node
from anticip.model.curves import Curve, Exponential, as_curve, positive
from anticip.model.distributions import Floats
from anticip.temporal.history import time_of
from anticip.troubleshooting.repair_solver import POLICIES, Dilemma, Life, Solution, solve

Action = Literal["fix", "replace"]
PUNISH = 2.0
_ROUGH = 1e-3  # an error above this is shown
_TIE = 2e-4  # a saving below this share of the dearer price decides nothing
_PLAIN_UNITS = ("second", "minute", "hour", "day", "week", "month", "year", "cycle", "step")
_MOST_LIVES = 1e9  # in one horizon


@dataclass(frozen=True, repr=False, eq=False)
class RepairPlan:
    """What to do when `part` fails, and what each policy costs over the `horizon`."""

    part: str
    horizon: float
    time_unit: str
    error: float
    """The estimated relative error of the costs."""
    _dilemma: Dilemma
    _solution: Solution
    _first_replaces: bool
    flips: tuple[float, ...]
    """The times left at which the best action changes, rising."""

    @property
    def exact(self) -> bool:
        """Whether the costs hold to 0.1%."""
        return self.error < _ROUGH

    @property
    def action(self) -> Action:
        """What the optimal policy does if the part has just failed."""
        return "replace" if self.replaces(self.horizon) else "fix"

    @property
    def expected_cost(self) -> dict[str, float]:
        """For each policy, the cost over the horizon with the part working now."""
        return dict(zip(POLICIES, self._solution.working[-1].tolist(), strict=True))

    @property
    def action_cost(self) -> dict[str, float]:
        """If it has just failed: each action's cost over the horizon, with the best after it."""
        return dict(zip(("fix", "replace"), self._solution.failed[-1].tolist(), strict=True))

    def replaces(self, left: ArrayLike, policy: str = "optimal") -> NDArray[np.bool_]:
        """Whether a policy replaces a part that fails with each time `left`, up to the horizon."""
        if policy not in POLICIES:
            hint = suggestion(policy, POLICIES)
            raise AnticipError(
                f"There is no policy {policy!r}. They are {listing(POLICIES)}.{hint}"
            )
        times = np.asarray(left)
        slack = self.horizon * 1e-9
        if (
            times.dtype.kind not in "fiu"
            or not ((times >= -slack) & (times <= self.horizon + slack)).all()
        ):
            raise AnticipError(
                f"The plan covers 0 to {self.horizon:g} {self.time_unit} left, not {left!r:.80}. "
                "For more, make one with a longer horizon=."
            )
        if policy == "dr1":
            return self._dilemma.dr1(times)
        if policy == "optimal":
            passed = np.searchsorted(self.flips, times * (1 + 1e-12), "right")
            return np.asarray((passed % 2 == 1) != self._first_replaces)
        return np.full(times.shape, policy == "always_replace")

    def to_pandas(self) -> pd.DataFrame:
        """By the time left: each policy's expected cost, each action's on a failure, and the
        saving that DR1 expects from replacing."""
        left, working, failed = self._solution
        columns = [*POLICIES, "fix", "replace", "dr1_saving"]
        figures = np.column_stack([working, failed, self._dilemma.dr1_saving(left)])
        return pd.DataFrame(figures, pd.Index(left, name="left"), columns)

    @property
    def _units(self) -> str:
        return self.time_unit + "s" * (self.time_unit in _PLAIN_UNITS)

    @property
    def rule(self) -> str:
        """The optimal policy, in words."""
        first, other = ("replace", "fix") if self._first_replaces else ("fix", "replace")
        unit, flips = self._units, [f"{flip:.3g}" for flip in self.flips]
        if not flips:
            return f"{first.capitalize()}, whatever the time left."
        if len(flips) == 1:
            return (
                f"{other.capitalize()} with {flips[0]} {unit} or more left, and {first} with less."
            )
        if len(flips) > 6:
            return f"The best action changes {len(flips)} times, first with {flips[0]} {unit} left."
        ends = zip(flips[::2], [*flips[1::2], f"{self.horizon:.3g}"], strict=False)
        spans = " or ".join(f"{low} to {high}" for low, high in ends)
        return f"{other.capitalize()} with {spans} {unit} left, and otherwise {first}."

    def _title(self) -> str:
        rough = "" if self.exact else f" (costs approximate, ±{self.error:.1%})"
        left = f"{self.horizon:g} {self.time_unit if self.horizon == 1 else self._units} left"
        return f"If {self.part} fails with {left}: {self.action}{rough}"

    def __repr__(self) -> str:
        costs = ", ".join(f"{name} {cost:.4g}" for name, cost in self.expected_cost.items())
        return f"<{self._title()}. {self.rule} Expected cost: {costs}>"

    def _repr_html_(self) -> str:
        part, costs = self._dilemma, self.expected_cost
        best = costs["optimal"]
        table = pd.DataFrame(
            {
                "on a failure now": [
                    "replace" if self.replaces(self.horizon, name) else "fix" for name in costs
                ],
                "expected cost": [f"{cost:.4g}" for cost in costs.values()],
                "above optimal": [
                    f"{max(cost / best - 1, 0):.1%}" if best else "" for cost in costs.values()
                ],
            },
            list(costs),
        )
        fixed = part.fixed
        after = (
            f"as S^{fixed.power:g}" if fixed.curve is part.new.curve else f"as {fixed.curve!r:.80}"
        )
        given = (
            f"The costs are for the part working now, at age {part.present.age:g}. A fix costs "
            f"{part.fix:g} and a replacement {part.replace:g}. After a fix it survives {after}."
        ) + f" Costs are discounted at {part.discount:g} per {self.time_unit}." * (
            part.discount > 0
        )
        return shielded(
            f"<p><b>{escape(self._title())}.</b> {escape(self.rule)}</p>{table.to_html(border=0)}"
            f"<p><small>{escape(given)}</small></p>"
        )


def plan_repair(
    model: Model,
    node: str,
    *,
    horizon: float,
    punish: float | None = None,
    after_fix: Curve | Any = None,
    fix: float | None = None,
    replace: float | None = None,
    discount: float = 0.0,
    at: float | None = None,
    age: float | None = None,
) -> RepairPlan:
    """Compare always fixing, always replacing, rule DR1 and the optimal policy over a `horizon`.

    A replaced part survives as its curve S. A fixed one survives as S^`punish` (by default 2), or
    as the curve `after_fix`, counted from the fix; fixes do not compound. `fix` and `replace` stand
    in for the node's costs. With `discount`, a cost at time t counts exp(-discount·t).

    The horizon starts at the time `at`, by default `model.now`. `age` is the part's age then, if it
    is not that of its `Lifetime`.
    """
    check_question("plan_repair", model)
    if not isinstance(node, str):
        raise AnticipError(f"plan_repair takes the name of one part, not {node!r:.80}.")
    with model.lock:
        part, now, unit = model.nodes[node], model.now, model.time_unit
    life, horizon = lifetime_of(part), positive(horizon, "horizon=")
    if age is None:
        age = life.age + (now if at is None else time_of(at, "at="))
    if after_fix is None:
        fixed = Life(life.curve, PUNISH if punish is None else positive(punish, "punish="))
    elif punish is None:
        fixed = Life(as_curve(after_fix))
    else:
        raise AnticipError("Give punish= or after_fix=, not both: each says how long a fix lasts.")
    dilemma = Dilemma(
        Life(life.curve, age=positive(age, "age=", or_zero=True)),
        fixed,
        Life(life.curve),
        *_prices(part, Costs(fix=fix, replace=replace)),
        positive(discount, "discount=", or_zero=True),
    )
    _check_lives(node, dilemma, horizon)
    solution, error = solve(dilemma, horizon)
    return RepairPlan(node, horizon, unit, error, dilemma, solution, *_flips(dilemma, solution))


def lifetime_of(node: Node) -> Lifetime:
    """A part's life until its first failure. One that fails at a constant rate is exponential."""
    if isinstance(node.dynamics, Lifetime):
        return node.dynamics
    if isinstance(node.dynamics, Intensities) and not node.drivers:
        return Lifetime(Exponential(float(node.dynamics.rates[node.axis.healthy].sum())))
    remedy = (
        f"Plan for one of its causes, {listing(node.parents)}."
        if node.parents
        else f"Give it one with model.update({node.name!r}, dynamics=Lifetime(Weibull(2, 30)))."
    )
    raise ModelError(f"{node.name} has no survival curve of its own. {remedy}", node.name)


def _prices(node: Node, given: Costs) -> tuple[float, float]:
    fix = node.costs.fix if given.fix is None else given.fix
    replace = node.costs.replace if given.replace is None else given.replace
    if fix is None or replace is None:
        missing = [name for name, cost in (("fix", fix), ("replace", replace)) if cost is None]
        raise ModelError(
            f"{node.name} has no cost to {' or to '.join(missing)}. Give it "
            f"costs=Costs(fix=..., replace=...), or pass {'= and '.join(missing)}=.",
            node.name,
        )
    return fix, replace


def _check_lives(name: str, part: Dilemma, horizon: float) -> None:
    if np.isinf(part.new.curve.cumulative_hazard(part.present.age or 0.0)):
        raise ModelError(
            f"By its curve, {name} cannot be working at age {part.present.age:g}. "
            "Pass a lower age=, or give it a curve that goes on.",
            name,
        )
    for life, after in ((part.fixed, "fix"), (part.new, "replacement")):
        if life.fails(np.array(horizon / _MOST_LIVES)) > 0.999:
            raise ModelError(
                f"After a {after}, {name} fails again at once, so its cost has no useful bound. "
                "Check the curve and its time unit, or shorten horizon=.",
                name,
            )


def _flips(part: Dilemma, found: Solution) -> tuple[bool, tuple[float, ...]]:
    """Whether to replace with no time left, and where that changes. A near tie changes nothing."""
    saving: Floats = found.failed[:, 0] - found.failed[:, 1]
    clear = np.flatnonzero(np.abs(saving) > _TIE * max(part.fix, part.replace))
    if not len(clear):
        return bool(part.replace <= part.fix), ()
    replaces, flips = saving > 0, []
    for turn in np.flatnonzero(np.diff(replaces[clear])):
        start, stop = clear[turn : turn + 2]
        i = start + int(np.flatnonzero(replaces[start:stop] == replaces[start])[-1])
        share = 1.0 if part.is_stepped else saving[i] / (saving[i] - saving[i + 1])
        flips.append(float(found.left[i] + share * (found.left[i + 1] - found.left[i])))
    return bool(replaces[clear[0]]), tuple(flips)
