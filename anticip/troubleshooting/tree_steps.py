"""From the search's plan to the steps of a tree, with every error of the tests counted.

The plan takes the tests at their word. Where that leaves a conclusion in doubt, other tests check
it. If they refute it, the path rejoins the branch that it should have taken, or, where that branch
is small, goes on by itself. Smaller branches come first, so a path only ever moves forwards.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.model.distributions import Floats
from anticip.troubleshooting.testability_responses import Responses
from anticip.troubleshooting.tree_drawing import Step
from anticip.troubleshooting.tree_search import MOST_STEPS, SPREAD, Ints, Point, plogp, too_large

NO_FAULT = "no fault"
_WORTH_NAMING = 0.2  # the probability from which a leaf names a fault that the plan had cleared
_WORTH_CHECKING = 0.03  # rarer mistakes than this share of an average fault go unchecked
_WORTH_REJOINING = 0.1  # the probability that the fault is on that branch
_LARGE = 8  # suspects in a branch that is rejoined rather than written out again
_LEAST_GAIN = 0.02  # nats


class Walk(NamedTuple):
    steps: tuple[Step, ...]
    cost: float
    runs: float
    accuracy: float
    checks: int
    """How many of the steps are not in the plan."""


@dataclass(eq=False)
class _Visit:
    point: Point | None
    """None once the plan has ended."""
    rows: Ints
    """The suspects that every outcome so far has fitted."""
    masses: Floats
    """For each fault, the probability of having it and of coming here."""
    path: tuple[int, ...] = ()
    arrivals: list[tuple[Step, str]] = field(default_factory=list)
    """The outcomes that lead here."""


class Walker:
    """`plan` comes from `planned`. `runs` has the mean runs of each test, for each fault."""

    def __init__(
        self,
        seen: Responses,
        plan: Floats,
        runs: Floats,
        repeated: NDArray[np.bool_],
        confidence: float,
    ) -> None:
        from scipy.sparse import csr_array

        self._seen, self._plan, self._runs, self._repeated = seen, plan, runs, repeated
        self._confidence, self._outcomes = confidence, seen.outcomes[: len(plan)]
        self._labels = [*(mode.label for mode in seen.modes), NO_FAULT]
        self._nodes = [*(mode.node.name for mode in seen.modes), None]
        self._prices = seen.costs + 1e-9 * (seen.costs.max(initial=0) or 1)
        # Most faults leave most tests as they are, so only the differences are multiplied.
        given = seen.outcomes.mT
        flat = np.concatenate([given, plogp(given).sum(axis=1, keepdims=True)], axis=1)
        self._usual, moves = flat[-1], (flat[: len(plan)] - flat[-1]).reshape(len(plan), -1)
        self._moves = csr_array(moves * (np.abs(moves) > 1e-12)).T.tocsr()
        firsts: dict[bytes, int] = {}
        signatures = enumerate(plan.round(6))
        self._groups = np.array([firsts.setdefault(x.tobytes(), row) for row, x in signatures])

    def walk(self, root: Point, masses: Floats) -> Walk:
        tests: list[Step] = []
        leaves: list[Step] = []
        cost = runs = accuracy = 0.0
        checks, waiting = 0, [_Visit(root, root.rows, masses)]
        while waiting:
            visit = waiting.pop()
            if (test := None if visit.point is None else visit.point.test) is None:
                way = self._way_on(visit, waiting, checks < MOST_STEPS)
                if isinstance(way, _Visit):
                    for step, outcome in visit.arrivals:
                        step.rejoins[outcome] = float(visit.masses.sum())
                    way.masses, way.arrivals = (
                        way.masses + visit.masses,
                        way.arrivals + visit.arrivals,
                    )
                    continue
                test, visit.point, checks = way, None, checks + (way is not None)
            for step, outcome in visit.arrivals:
                step.next[outcome] = ~len(leaves) if test is None else len(tests)
            if test is None:
                leaves.append(leaf := self._conclusion(visit))
                accuracy += leaf.probability * sum(leaf.suspects.values())
                continue
            if len(tests) - checks == MOST_STEPS:
                raise too_large()
            tests.append(step := self._step(visit, test))
            times = float(visit.masses @ self._runs[: len(masses), test])
            cost, runs = cost + step.cost * times, runs + times
            waiting += sorted(self._after(visit, test, step), key=lambda each: -len(each.rows))
        for step in tests:
            step.next.update({k: len(tests) + ~to for k, to in step.next.items() if to < 0})
        return Walk((*tests, *leaves), cost, runs, min(accuracy, 1.0), checks)

    def _step(self, visit: _Visit, test: int) -> Step:
        node, total = self._seen.tests[test], float(visit.masses.sum())
        twice = [x for x in node.states if self._repeated[test] and x != node.healthy]
        price, after = float(self._seen.costs[test]), dict.fromkeys(node.states, 0)
        return Step(node.name, price, after, twice, {}, {}, {}, {}, total, len(visit.path))

    def _after(self, visit: _Visit, test: int, step: Step) -> list[_Visit]:
        found = []
        for index, outcome in enumerate(step.next):
            point = visit.point and visit.point.branches[test].get(index)
            if visit.point:
                rows = point.rows if point else visit.rows[:0]
            else:
                rows = visit.rows[self._plan[visit.rows, test, index] > 0]
            masses = visit.masses * self._outcomes[:, test, index]
            found.append(_Visit(point, rows, masses, (*visit.path, test), [(step, outcome)]))
        return found

    def _named(self, visit: _Visit) -> Ints:
        """With no suspect left, the likeliest ambiguity group, if it stands out."""
        if len(visit.rows):
            return visit.rows
        masses = np.bincount(self._groups, visit.masses)
        stands_out = masses.max() > _WORTH_NAMING * masses.sum()
        return np.flatnonzero((self._groups == masses.argmax()) & (visit.masses > 0) & stands_out)

    def _way_on(self, visit: _Visit, waiting: list[_Visit], may_test: bool) -> _Visit | int | None:
        """A branch to rejoin or a test to run, unless this is the end."""
        if not (total := visit.masses.sum()):
            return None
        shares, named = visit.masses / total, self._named(visit)
        if (share := shares[named].sum()) >= self._confidence * (1 - 1e-9):
            return None
        may_test &= total * (1 - share) > _WORTH_CHECKING / len(shares)
        if may_test and len(named) and (test := self._check(visit, shares, named)) is not None:
            return test
        if not len(named):
            for branch in reversed(waiting):
                is_large = (
                    branch.point and branch.point.test is not None and len(branch.rows) >= _LARGE
                )
                if is_large and shares[branch.rows].sum() > _WORTH_REJOINING:
                    return branch
            if may_test:
                mean = self._mean(shares)
                return self._best(visit, plogp(mean[:-1]).sum(axis=0) - mean[-1], _LEAST_GAIN)
        return None

    def _mean(self, shares: Floats) -> Floats:
        """A column for each test: the probability of each outcome, then the mean entropy."""
        moved = (self._moves @ shares).reshape(self._usual.shape)
        return np.asarray((shares.sum() * self._usual + moved).clip(0))

    def _check(self, visit: _Visit, shares: Floats, named: Ints) -> int | None:
        """The test that says most, for its cost, about whether the fault is one of those named."""
        rest = shares.copy()
        rest[named] = 0
        share = shares[named].sum()
        if not share or not rest.any():
            return None
        yes = np.einsum("f,fto->ot", shares[named] / share, self._outcomes[named], order="C")
        no = self._mean(rest / rest.sum())[:-1]
        gains = plogp(share * yes + (1 - share) * no) - share * plogp(yes) - (1 - share) * plogp(no)
        return self._best(visit, gains.sum(axis=0) * (np.abs(yes - no).max(axis=0) >= SPREAD), 0)

    def _best(self, visit: _Visit, gains: Floats, least: float) -> int | None:
        gains[list(visit.path)] = 0
        worth = np.where(gains > least, gains / self._prices, 0)
        return int(worth.argmax()) if worth.any() else None

    def _conclusion(self, visit: _Visit) -> Step:
        total, named = float(visit.masses.sum()), self._named(visit).tolist()
        shares = visit.masses / (total or 1)
        likely = [
            row for row in np.flatnonzero(shares >= _WORTH_NAMING).tolist() if row not in named
        ]
        suspects, others = (
            {
                self._labels[row]: float(shares[row])
                for row in sorted(rows, key=shares.item, reverse=True)
            }
            for rows in (named, likely)
        )
        where = {self._labels[row]: name for row in (*named, *likely) if (name := self._nodes[row])}
        return Step(None, 0.0, {}, [], {}, suspects, others, where, total, len(visit.path))
