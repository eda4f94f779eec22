"""The k best assignments of some variables, the others summed out, by branch and bound."""

import heapq
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.bounds import Bounds, Tensor, sum_out
from anticip.circuit.factors import Factor, Floats, Reduced, components, log, pad
from anticip.circuit.plan import make_plan

_SUMMED_FIRST = (2**16, 2**8, 0)  # the more is summed before any maximum, the tighter the bounds
_EASY_PRODUCTS, _MOST_PRODUCTS = 2**22, 2**28
_STEP_PRODUCTS = 6000  # what starting one step costs
_PATIENCE = 2**29  # in products: some seconds, but counted, so that an answer is always the same
_BATCH_PRODUCTS, _MOST_BATCH = 2**22, 128
_JITTER = 1e-9  # breaks ties, so that the best state of each variable is from one assignment

Mask = NDArray[np.bool_]


class Assignment(NamedTuple):
    log_weight: float
    states: dict[int, int]


class Best(NamedTuple):
    """Best first. Unless it is `proven`, the search gave up, and may have missed better ones."""

    found: list[Assignment]
    proven: bool


def best_assignments(
    sizes: Sequence[int], product: Reduced, chosen: Collection[int], k: int
) -> Best | None:
    """Assignments of weight zero are left out. Returns None if the product is too wide."""
    chosen = {variable for variable in chosen if sizes[variable] > 1}
    joint = [_squeezed(factor) for factor in product.joint]
    leaders = components([factor.scope for factor in joint])
    parts: dict[int, list[Tensor]] = {}
    maximised = set(chosen)
    for scope, table in joint:
        parts.setdefault(leaders[scope[0]] if scope else -1, []).append(Tensor(scope, log(table)))
        # A sum over a variable that the maximised ones determine has one term, so is a maximum.
        free = [axis for axis, variable in enumerate(scope) if variable not in maximised]
        if len(free) == 1 and np.count_nonzero(table, axis=free[0]).max() <= 1:
            maximised.add(scope[free[0]])
    for variable, term in product.own.items():
        parts.setdefault(leaders.get(variable, variable), []).append(Tensor((variable,), term))

    rankings, proven, patience = [[Assignment(product.constant, {})]], True, float(_PATIENCE)
    for tensors in parts.values():
        variables = {variable for tensor in tensors for variable in tensor.scope}
        asked = sorted(variables & chosen)
        if len(asked) == len(variables) == len(tensors) == 1:
            logs = tensors[0].array.tolist()
            found = [Assignment(x, {asked[0]: state}) for state, x in enumerate(logs)]
            rankings.append(sorted(found, key=lambda each: -each.log_weight))
            continue
        if (bounds := _bounds(sizes, tensors, asked, maximised)) is None:
            return None
        search = _Search(bounds, k)
        patience -= search.run(patience)
        if not (search.best or search.is_done):
            return None
        proven &= search.is_done
        ranked = sorted((each[1:] for each in search.best), reverse=True)
        rankings.append([Assignment(x, dict(zip(asked, s, strict=False))) for x, s in ranked])
    return Best(_combined(rankings, k), proven)


def _squeezed(factor: Factor) -> Factor:
    scope = (v for v, size in zip(factor.scope, factor.table.shape, strict=True) if size > 1)
    return Factor(tuple(scope), factor.table.squeeze())


def _bounds(
    sizes: Sequence[int], tensors: list[Tensor], asked: list[int], maximised: set[int]
) -> Bounds | None:
    """The tightest bounds that are cheap, or else the cheapest."""
    if not asked:  # the search then has one candidate, for a variable that is made up
        asked, sizes, maximised = [len(sizes)], [*sizes, 1], set()
        tensors = [*tensors, Tensor((asked[0],), np.zeros(1))]
    found, tried = None, 0
    for most in _SUMMED_FIRST:
        left = sum_out(sizes, tensors, maximised | {*asked}, most)
        if len(left) == tried:
            continue
        tried = len(left)
        scopes = [*((variable,) for variable in asked), *(tensor.scope for tensor in left)]
        ones = pad(sizes, scopes)
        left += [Tensor(scope, log(table)) for scope, table in ones]
        scopes += [scope for scope, _ in ones]
        if plan := make_plan(
            sizes, scopes, found.plan.products / 4 if found else _MOST_PRODUCTS, 4
        ):
            found = Bounds(plan, left, maximised | {*asked})
            if plan.products <= _EASY_PRODUCTS:
                break
    return found


class _Search:
    """Lawler's method: take a region's likeliest assignment, and split the rest around it."""

    def __init__(self, bounds: Bounds, k: int) -> None:
        self._bounds, self._k = bounds, k
        self._owners = np.repeat(np.arange(len(bounds.sizes)), bounds.sizes)
        self._jitter = np.random.default_rng(0).random(len(self._owners)) * _JITTER
        self._count = itertools.count()
        self._queue: list[tuple[float, int, Mask, Iterator[tuple[float, Mask]]]] = []
        self._push(iter([(math.inf, np.ones(len(self._owners), bool))]))
        self.best: list[tuple[float, float, list[int]]] = []
        """A heap of log weights, with and without the jitter, and their states."""

    @property
    def _floor(self) -> float:
        """What a region must be able to beat."""
        return self.best[0][0] if len(self.best) == self._k else -math.inf

    @property
    def is_done(self) -> bool:
        return not self._queue or -self._queue[0][0] <= self._floor

    def _push(self, regions: Iterator[tuple[float, Mask]]) -> None:
        """Queue the first of some regions, whose bounds fall. The others wait behind it."""
        for bound, mask in itertools.islice(regions, 1):
            heapq.heappush(self._queue, (-bound, next(self._count), mask, regions))

    def run(self, patience: float) -> float:
        """Returns the effort spent."""
        plan, effort, tried = self._bounds.plan, 0.0, 0
        overhead = _STEP_PRODUCTS * len(plan.steps)
        batch = min(max(1, min(4 * overhead, _BATCH_PRODUCTS) // plan.products), _MOST_BATCH)
        while not self.is_done and (effort < patience or tried < 4 * self._k + 4):
            masks: list[Mask] = []
            while not self.is_done and len(masks) < batch:
                _, _, mask, others = heapq.heappop(self._queue)
                self._push(others)
                masks.append(mask)
            self._visit(np.array(masks))
            effort += 3 * (overhead + len(masks) * plan.products)
            tried += len(masks)
        return effort

    def _visit(self, masks: Mask) -> None:
        starts = self._bounds.starts
        logs = np.where(masks, self._jitter, -np.inf)
        single = masks.sum(axis=1) == len(starts)
        if single.all():
            totals = self._bounds.run(logs, each=False)
        else:
            each = self._bounds.run(logs, each=True)
            totals = np.maximum.reduceat(each, starts, axis=1).min(axis=1)
        for row in np.flatnonzero(totals > self._floor):
            if single[row]:
                weight = float(totals[row] - self._jitter[masks[row]].sum())
                states = (np.flatnonzero(masks[row]) - starts).tolist()
                heapq.heappush(self.best, (float(totals[row]), weight, states))
                if len(self.best) > self._k:
                    heapq.heappop(self.best)
            else:
                self._push(self._split(each[row].copy(), float(totals[row])))

    def _split(self, each: Floats, total: float) -> Iterator[tuple[float, Mask]]:
        """The likeliest assignment; then, for each variable, those that first differ in it."""
        starts, owners = self._bounds.starts, self._owners
        picked = np.zeros(len(each), bool)
        picked[np.lexsort((-each, owners))[starts]] = True
        yield total, picked
        seconds = np.maximum.reduceat(np.where(picked, -np.inf, each), starts)
        settled = np.zeros(len(starts), bool)
        for variable in np.argsort(-seconds, kind="stable"):
            if seconds[variable] <= self._floor:
                return
            allowed = np.where(settled[owners], picked, ~(picked & (owners == variable)))
            mask = allowed & (each > self._floor)
            if np.logical_or.reduceat(mask, starts).all():
                yield min(total, float(seconds[variable])), mask
            settled[variable] = True


def _combined(rankings: list[list[Assignment]], k: int) -> list[Assignment]:
    """The k best ways to take one assignment from each ranking."""
    if not all(ranking and ranking[0].log_weight > -math.inf for ranking in rankings):
        return []
    ways: list[tuple[float, dict[int, int]]] = [(0.0, {})]  # what each loses, and what it changes
    for first, *others in rankings:
        worst = ways[-1][0] if len(ways) == k else math.inf
        more = [
            (loss + extra, changes | other.states)
            for rank, other in enumerate(others, 2)
            if (extra := first.log_weight - other.log_weight) < worst
            for loss, changes in ways[: k // rank]
            if loss + extra < worst
        ]
        ways = sorted(ways + more, key=lambda way: way[0])[:k] if more else ways
    top = math.fsum(ranking[0].log_weight for ranking in rankings)
    states = {v: state for ranking in rankings for v, state in ranking[0].states.items()}
    return [Assignment(top - loss, states | changes) for loss, changes in ways]
