"""What the Diagnose panel shows, worked out from one moment."""

import math
from typing import Any, NamedTuple

import numpy as np

from anticip.errors import AnticipError
from anticip.model import Model
from anticip.troubleshooting.policies import CERTAIN, POLICIES, Policy
from anticip.troubleshooting.recommend import Recommendation
from anticip.troubleshooting.repair import RepairPlan, lifetime_of, plan_repair
from anticip.troubleshooting.rules import KINDS, Prices, is_assumed
from anticip.ui import visits
from anticip.ui.horizon import rounded_up
from anticip.ui.moment import Moment
from anticip.ui.readings import probability
from anticip.ui.scene import title_of
from anticip.ui.wording import rise

_PLOTTED = 120  # points
_ROUND = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)


class Choices(NamedTuple):
    """`part` is the open one: "" for none, and None for the one that should be repaired."""

    policy: Policy
    punish: float
    horizon: float | None
    part: str | None
    sought: tuple[str, ...]
    faults: int
    tests: int
    can_repair: bool


def plan_for(model: Model, part: str, choices: Choices) -> RepairPlan:
    """The plan for a part. The usual horizon is the age by which nine in ten have failed."""
    node, prices, horizon = model.nodes[part], Prices(model), choices.horizon
    if horizon is None:
        curve = lifetime_of(node).curve
        late = float(curve.quantile(0.9))
        horizon = rounded_up(late if 0 < late < math.inf else max([1, *curve.breaks]), _ROUND)
    fix, replace = prices.of(node, "fix"), prices.of(node, "replace")
    # The part has failed, so its age no longer matters.
    return plan_repair(
        model, part, horizon=horizon, punish=choices.punish, fix=fix, replace=replace, age=0
    )


def log_of(model: Model, moment: Moment) -> list[dict[str, Any]]:
    """The paid steps of the whole timeline, and what was given at the cursor's visit."""
    prices, total, rows = Prices(model), 0.0, []
    for entry, is_paid, is_stale, is_present in visits.deeds(moment):
        node, kind = moment.nodes[entry.node], visits.KINDS[entry.act]
        if is_paid or is_present:
            cost = prices.of(node, kind) if is_paid else 0.0
            total += cost
            rows.append(
                {
                    "time": round(float(f"{entry.start:.9g}"), 9),
                    "action": kind if is_paid else "given",
                    "node": node.name,
                    "outcome": entry.finding and entry.words(node),
                    "stale": is_stale,
                    "cost": cost,
                    "total": total,
                }
            )
    return rows


class Advice:
    """Puts the visit at a moment's cursor to a `Troubleshooter`, and words its answers."""

    def __init__(self, model: Model, moment: Moment, choices: Choices) -> None:
        self._model, self._moment, self._choices = model, moment, choices
        self._nodes, self._prices = moment.nodes, Prices(model)
        self._job = visits.troubleshooter(model, moment)
        self._all = self._aimed = self._job.recommend()
        if choices.sought:
            self._aimed = visits.troubleshooter(model, moment, choices.sought).recommend()

    def shown(self) -> dict[str, Any]:
        choices, faults, tests = self._choices, self._all.faults, self._aimed.tests
        tests = tests[tests.information > 0]
        step = self._next()
        part = choices.part
        if part is None and step and step["kind"] != "sense":
            part = step["name"]
        listed = faults[(np.arange(len(faults)) < choices.faults) | (faults.index == part)]
        opened = self._part(part) if part and part in faults.index else None
        if step and step["kind"] != "sense":
            is_open = opened and step["name"] == part
            plan = opened["plan"] if opened and is_open else self._plan(step["name"])[0]
            step["kind"] = plan["action"] if plan else step["kind"]
            step["cost"] = self._prices.of(self._nodes[step["name"]], step["kind"])
        return {
            "next": step,
            "isSolved": self._job.solved,
            "policy": choices.policy,
            "policies": POLICIES,
            "faults": [
                self._named(name)
                | {
                    "value": chance,
                    "text": probability(chance),
                    "prior": probability(prior),
                    "ratio": rise(ratio),
                    "isSought": name in choices.sought,
                }
                for name, chance, prior, ratio, _ in listed.itertuples()
            ],
            "moreFaults": len(faults) - len(listed),
            "part": opened,
            "tests": [self._test(name, self._aimed) for name in tests.index[: choices.tests]],
            "moreTests": max(len(tests) - choices.tests, 0),
            "sought": [title_of(self._nodes[name]) for name in choices.sought],
            "isExact": self._all.exact and self._aimed.exact,
            "elsewhen": len(self._moment.elsewhen),
            "singleFault": self._moment.chronicle.single_fault,
            "canRepair": choices.can_repair,
        }

    def _named(self, name: str) -> dict[str, Any]:
        return {"name": name, "title": title_of(self._nodes[name])}

    def _next(self) -> dict[str, Any] | None:
        action = self._job.next_action(self._choices.policy)
        if action is None:
            return None
        if action.kind != "sense":
            chance = float(self._all.faults.probability[action.node])
            doubt = probability(chance) if chance < CERTAIN else ""
            return self._named(action.node) | {"kind": action.kind, "chance": doubt}
        is_again = action.node in self._job.stale
        return self._test(action.node, self._all) | {"kind": "sense", "isAgain": is_again}

    def _test(self, name: str, ranking: Recommendation) -> dict[str, Any]:
        node = self._nodes[name]
        found = self._named(name) | {
            "cost": self._prices.of(node),
            "isAssumed": is_assumed(node),
            "isInspection": node.is_health,
        }
        if name not in ranking.tests.index:  # such as a symptom that is an effect, and no test
            chances = self._job.beliefs.of(name).tolist()
            bare = [
                (s, probability(p), None, "")
                for s, p in zip(node.states, chances, strict=True)
                if p
            ]
            return found | {"bits": None, "outcomes": bare}
        outcomes = [
            (
                state,
                probability(chance),
                suspect and title_of(self._nodes[suspect]),
                probability(then),
            )
            for state, chance, suspect, then in ranking.outcomes(name).itertuples()
        ]
        return found | {"bits": float(ranking.tests.information[name]), "outcomes": outcomes}

    def _part(self, name: str) -> dict[str, Any]:
        node = self._nodes[name]
        plan, lack = self._plan(name)
        costs = {kind: (self._prices.of(node, kind), is_assumed(node, kind)) for kind in KINDS}
        return self._named(name) | {"costs": costs, "plan": plan, "lack": lack}

    def _plan(self, name: str) -> tuple[dict[str, Any] | None, str]:
        """A part's plan, or why there is none."""
        try:
            lifetime_of(self._nodes[name])
        except AnticipError:
            return (
                None,
                "With a lifetime, this part gets a plan of when to fix and when to replace.",
            )
        try:
            plan = plan_for(self._model, name, self._choices)
        except AnticipError as error:
            return None, str(error)
        table = plan.to_pandas()
        table = table.iloc[np.unique(np.linspace(0, len(table) - 1, _PLOTTED).astype(int))]
        edges = [0, *plan.flips, plan.horizon]
        return {
            "action": plan.action,
            "rule": plan.rule,
            "horizon": plan.horizon,
            "punish": self._choices.punish,
            "unit": plan.time_unit,
            "isExact": plan.exact,
            "costs": plan.action_cost,
            "left": table.index.tolist(),
            "saving": (table["fix"] - table["replace"]).tolist(),
            "zones": list(zip(edges, edges[1:], plan.replaces(edges[:-1]).tolist(), strict=False)),
        }, ""
