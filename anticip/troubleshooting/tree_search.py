"""The search for a tree of tests with a low expected cost. It knows no names.

The first tree takes the most informative test for its cost at each step. Later passes may depart
from that choice once, twice and so on along each path, until nothing is left to try or the work
allowed is spent. Work is counted, not timed, so the same input gives the same tree.
"""

from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from anticip.errors import TooWide
from anticip.model.distributions import Floats
from anticip.progress import tell

Ints = NDArray[np.intp]
MOST_STEPS = 20_000
SPREAD = 0.3  # a test that clears no suspect is worth running if they differ on it by this much
_NUMBERS_A_STEP = 30_000  # array entries that take as long as one step's bookkeeping
_WIDTH = 3  # the tests tried at a step in the first pass; it doubles with each


@dataclass(eq=False)
class Point:
    """The suspects after some outcomes, and the best way on that is known so far."""

    rows: Ints
    chances: Floats
    """For each suspect, the probability that it leads here."""
    mass: float
    tests: Ints
    """Those that can still tell the suspects apart."""
    ranked: list[int]
    """The same, best first, with one for each distinct way of splitting."""
    test: int | None = None
    cost: float = np.inf
    tried: tuple[int, int] = (-1, 0)
    """The departures and the width with which it has been searched."""
    proven: bool = False
    branches: dict[int, dict[int, "Point"]] = field(default_factory=dict)


def planned(outcomes: Floats, noise: float) -> Floats:
    """P(outcome | fault) without the outcomes that count as errors of the test."""
    kept = (outcomes > noise * outcomes.max(axis=0)) & (outcomes >= _floor(noise))
    kept |= outcomes == outcomes.max(axis=2, keepdims=True)
    found = outcomes * kept
    return np.asarray(found / found.sum(axis=2, keepdims=True))


def _floor(noise: float) -> float:
    return noise / 3 * (1 - 1e-9)


class Search:
    """`outcomes` has axes fault, test and outcome, and comes from `planned`."""

    def __init__(self, outcomes: Floats, weights: Floats, costs: Floats, noise: float) -> None:
        self._outcomes = np.ascontiguousarray(outcomes.transpose(2, 0, 1))
        self._likeliest = outcomes.argmax(axis=2)
        is_unsure = ((outcomes > 0) & (outcomes < 1)).any()
        self._entropy = plogp(outcomes).sum(axis=2) if is_unsure else None
        self._weights, self._costs, self._floor = weights, costs, _floor(noise)
        self._prices = costs + 1e-9 * (costs.max(initial=0) or 1)
        self._salt = np.random.default_rng(0).random(len(weights)) + 1
        self._points: dict[bytes, Point] = {}
        self._work, self._allowed = 0.0, np.inf

    def greedy(self, rows: Ints) -> Point:
        """The root of the first tree."""
        root = self._point(rows, np.ones(len(rows)), np.arange(len(self._costs)))
        self._drive(root, 0, 1)
        return root

    def improve(self, root: Point, effort: float) -> None:
        """Look at about `effort` more points. The tree changes in place."""
        self._allowed, departures = self._work + effort, 0
        while not root.proven and self._work < self._allowed:
            departures += 1
            self._drive(root, departures, _WIDTH << min(departures - 1, 16))

    def _point(self, rows: Ints, chances: Floats, tests: Ints) -> Point:
        if len(rows) < 2:
            return Point(rows, chances, 0.0, tests[:0], [], cost=0.0, proven=True)
        table = self._outcomes.take(rows, axis=1)
        if is_narrow := 4 * len(tests) < table.shape[2]:  # else picking costs more than it saves
            table = table.take(tests, axis=2)
        columns = np.arange(len(tests)) if is_narrow else tests
        self._work += 1 + table.size / _NUMBERS_A_STEP
        low, high = table.min(axis=1), table.max(axis=1)
        useful = ((high - low >= SPREAD) | ((low == 0) & (high > 0))).any(axis=0)[columns]
        tests, columns = tests[useful], columns[useful]
        key = b"|".join([np.append(len(rows), rows).tobytes(), chances.tobytes(), tests.tobytes()])
        if (known := self._points.get(key)) is not None:
            return known
        if self._allowed == np.inf and len(self._points) > MOST_STEPS:
            raise too_large()
        masses = self._weights[rows] * chances
        shares = masses / masses.sum()
        gains = plogp((shares @ table)[:, columns]).sum(axis=0)
        if self._entropy is not None:
            gains -= (shares @ self._entropy[rows])[tests]
        order = np.lexsort((self._costs[tests], -gains.clip(1e-300) / self._prices[tests]))
        splits = np.sqrt(self._salt[rows] @ table).sum(axis=0).round(11)[columns[order]].tolist()
        firsts = dict(zip(splits[::-1], range(len(order))[::-1], strict=True))
        ranked = tests[order[sorted(firsts.values())]].tolist()
        point = self._points[key] = Point(rows, chances, float(masses.sum()), tests, ranked)
        tell("Growing the tree", min(len(self._points) / len(self._weights), 0.99))
        if not ranked:
            point.cost, point.proven = 0.0, True
        return point

    def _branches(self, point: Point, test: int) -> dict[int, Point]:
        """A suspect follows its likeliest outcome, and any other while its path stays likely."""
        if test not in point.branches:
            rows, rest = point.rows, point.tests[point.tests != test]
            shares = self._outcomes[:, rows, test]
            follows = shares * point.chances >= self._floor
            follows[self._likeliest[rows, test], np.arange(len(rows))] = True
            # No mass is dropped, or the search would favour the tests that lose suspects.
            after = shares / (shares * follows).sum(axis=0) * point.chances
            point.branches[test] = {
                outcome: self._point(rows[kept], after[outcome, kept], rest)
                for outcome, kept in enumerate(follows)
                if kept.any()
            }
        return point.branches[test]

    def _drive(self, root: Point, departures: int, width: int) -> None:
        """Recursion on a list of our own, since a tree can be as deep as it has tests."""
        stack = [self._improve(root, departures, width)]
        while stack:
            if (wanted := next(stack[-1], None)) is None:
                stack.pop()
            elif not wanted[0].proven and wanted[0].tried < (wanted[1], width if wanted[1] else 0):
                stack.append(self._improve(*wanted, width))

    def _improve(
        self, point: Point, departures: int, width: int
    ) -> Generator[tuple[Point, int], None, None]:
        """Yields each point that it needs solved, with the departures left for it."""
        if point.proven:
            return
        self._work += 0.1
        first = point.ranked[0] if point.test is None else point.test
        others = [test for test in point.ranked[:width] if test != first] if departures else []
        proven = len(others) + 1 == len(point.ranked)
        for test in (first, *others):
            if test != first and self._work >= self._allowed:
                proven = False
                break
            cost = point.mass * float(self._costs[test])
            for branch in self._branches(point, test).values():
                if test != first and cost >= point.cost:
                    break
                yield branch, departures - (test != first)
                cost += branch.cost
                proven &= branch.proven
            if test == first or cost < point.cost * (1 - 1e-12):
                point.test, point.cost = test, cost
        point.tried, point.proven = (departures, width if departures else 0), proven


def too_large() -> TooWide:
    return TooWide(
        f"The tree would have over {MOST_STEPS:,} steps, because so many outcomes are uncertain. "
        "Raise noise=, or choose fewer faults= or tests=."
    )


def plogp(values: Floats) -> Floats:
    return np.asarray(-values * np.log(np.maximum(values, 1e-300)))
