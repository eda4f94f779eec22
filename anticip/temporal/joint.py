"""Exact smoothing of a block, over the joint state of all its units.

The forward and backward messages are kept, in logs, only at the *anchors*: the times at which
something is seen or done. So time and memory are linear in the observations.
"""

import bisect
import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from functools import reduce

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Factor, Floats, Scope, log, pad
from anticip.errors import TooWide
from anticip.temporal.axes import bands, gather, marginal, turn
from anticip.temporal.coupling import Coupled
from anticip.temporal.problem import Block
from anticip.temporal.units import Unit
from anticip.temporal.unrolled import bridge

MOST_MATRIX = 64  # a larger coupled unit moves vectors, and never has a transition matrix
MOST_STATES = 2**22
MOST_KEPT = 2**26  # joint states × anchors
WORKING_NUMBERS = 2**23
_PACKED = 256  # subsets share one pass while they have this few joint states


def is_large(unit: Unit) -> bool:
    return isinstance(unit, Coupled) and unit.size > MOST_MATRIX


def anchors_of(block: Block) -> list[float]:
    return sorted({0.0, *block.looks}.union(*(unit.stops for unit in block.units)))


def log_likelihood(factors: list[Factor], scope: Scope, sizes: Sequence[int]) -> Floats:
    """The log of the factors' product, for each joint state of the scope."""
    if len(scope) == 1 and all(factor.scope == scope for factor in factors):
        return np.zeros(sizes[scope[0]]) + sum(log(factor.table) for factor in factors)
    factors = factors + pad(sizes, [scope, *(factor.scope for factor in factors)])
    if (plan := plan_for(sizes, [scope], factors)) is None:
        raise TooWide("The findings at one time tie too many nodes together.")
    return Circuit(plan, factors).log_weights()


class Joint:
    """`times` are those that will be asked about. If `filtered`, later evidence is left out."""

    def __init__(self, block: Block, sizes: Sequence[int], times: Floats, filtered: bool) -> None:
        self.block, self._filtered = block, filtered
        self._small = [unit for unit in block.units if not is_large(unit)]
        self._large = _as_one([unit for unit in block.units if is_large(unit)])
        units = [*filter(None, [self._large]), *self._small]
        self.scope = tuple(number for unit in units for number in unit.numbers)
        self._shape = [sizes[number] for number in self.scope]
        self.size = math.prod(self._shape)
        self._anchors = anchors_of(block)
        if self.size > MOST_STATES or self.size * len(self._anchors) > MOST_KEPT:
            raise TooWide(
                f"The observations tie {len(self.scope):,} nodes together at "
                f"{len(self._anchors):,} times.",
                min(self.size * len(self._anchors), 1e30),
            )
        self._last = max([0.0, *block.looks, *(unit.last_held for unit in units)])
        if self._large:  # its series serves many times at once, but only as many as fit in memory
            every = max(1, WORKING_NUMBERS // self.size)
            self._anchors = sorted({*self._anchors, *times[every::every].tolist()})
        self._looks = {
            time: log_likelihood(f, self.scope, sizes) for time, f in block.looks.items()
        }
        self._past = {0: np.zeros(self.size)}
        """log P(state, evidence before) at each anchor."""
        self._future: dict[int, Floats] = {}
        """log P(evidence after | state) at each anchor that has some."""
        for index in reversed(range(bisect.bisect_left(self._anchors, self._last))):
            start, end = self._anchors[index : index + 2]
            self._future[index] = _in_logs(
                (shift, self._backward(numbers, start, np.array([start]), end)[0])
                for shift, numbers in bands(self._from(index + 1))
            ) + np.zeros(self.size)
        totals = [shift + math.log(numbers.sum()) for shift, numbers in bands(self._from(0))]
        self.log_total = float(np.logaddexp.reduce([-np.inf, *totals]))

    def _from(self, index: int) -> Floats:
        """log P(evidence at and after | state) at an anchor."""
        later = self._future.get(index, np.zeros(self.size))
        return later + self._looks.get(self._anchors[index], 0.0)

    def _up_to(self, index: int) -> Floats:
        """log P(state, evidence at and before) at an anchor."""
        return self._before(index) + self._looks.get(self._anchors[index], 0.0)

    def _before(self, index: int) -> Floats:
        while (known := len(self._past) - 1) < index:
            start, end = self._anchors[known : known + 2]
            self._past[known + 1] = _in_logs(
                (shift, self._forward(numbers, start, np.array([end]))[0])
                for shift, numbers in bands(self._up_to(known))
            )
        return self._past[index]

    def _forward(self, numbers: Floats, start: float, ends: Floats) -> Floats:
        joint = numbers[None]
        if self._large:
            rows = numbers.reshape(self._large.size, -1).T
            joint = self._large.forward(rows, start, ends).reshape(len(ends), -1)
        return turn(joint, [unit.ahead(start, ends) for unit in self._small])

    def _backward(self, numbers: Floats, start: float, times: Floats, end: float) -> Floats:
        joint = numbers[None]
        if self._large:
            rows = numbers.reshape(self._large.size, -1).T
            joint = self._large.backward(rows, start, times, end).reshape(len(times), -1)
        if times[0] == start:
            return turn(joint, [unit.ahead(start, np.array([end])).mT for unit in self._small])
        return turn(joint, [unit.behind(start, times, end).mT for unit in self._small])

    def without_look(self, time: float) -> list[Floats]:
        """The weights of the joint states at an anchor, but for its look, as a product of terms."""
        logs = self._before(index := self._anchors.index(time))
        logs = logs if self._filtered else logs + self._future.get(index, 0.0)
        logs = logs - logs.max()
        parts = 1 + int(-logs.min(initial=0, where=logs > -np.inf) / 500)
        return [np.exp(logs / parts).reshape(self._shape)] * parts

    def marginals(self, subsets: Collection[Scope], times: Floats) -> dict[Scope, Floats]:
        """The posterior of each subset, in the order of `scope`, at rising times."""
        packs = self._packed(subsets)
        found: list[list[Floats]] = [[] for _ in packs]
        spans = np.searchsorted(self._anchors, times) + np.searchsorted(
            self._anchors, times, "right"
        )
        edges = [0, *(np.flatnonzero(np.diff(spans)) + 1).tolist(), len(times)]
        for first, stop in itertools.pairwise(edges):
            index, between = divmod(int(spans[first]) - 1, 2)
            weights = (
                self._between(index, packs, times[first:stop])
                if between
                else self._at(index, packs)
            )
            for each, part in zip(found, weights, strict=True):
                each.append(part / part.sum(axis=1, keepdims=True))
        joined = [np.concatenate(each) for each in found]
        answers = {}
        for subset in subsets:
            wanted = {self.scope.index(node) for node in subset}
            pack, joint = next(p for p in zip(packs, joined, strict=True) if wanted.issubset(p[0]))
            kept = [index for index, axis in enumerate(pack) if axis in wanted]
            answers[subset] = marginal(joint, [self._shape[axis] for axis in pack], kept)
        return answers

    def _packed(self, subsets: Collection[Scope]) -> list[list[int]]:
        """A few sets of axes that cover the subsets, and split no small unit."""
        if self.size <= _PACKED:
            return [list(range(len(self.scope)))]
        whole = {number: unit.numbers for unit in self._small for number in unit.numbers}
        packs: list[set[int]] = []

        def size(axes: set[int]) -> int:
            return math.prod(self._shape[axis] for axis in axes)

        for subset in sorted(subsets, key=len, reverse=True):
            axes = {self.scope.index(n) for node in subset for n in whole.get(node, [node])}
            fitting = [pack for pack in packs if axes <= pack or size(pack | axes) <= _PACKED]
            if fitting:
                min(fitting, key=lambda pack: len(axes - pack)).update(axes)
            else:
                packs.append(axes)
        return [sorted(pack) for pack in packs]

    def _at(self, index: int, packs: list[list[int]]) -> list[Floats]:
        logs = self._up_to(index) + (0.0 if self._filtered else self._future.get(index, 0.0))
        joint = np.exp(logs - logs.max())[None]
        return [marginal(joint, self._shape, pack) for pack in packs]

    def _between(self, index: int, packs: list[list[int]], times: Floats) -> list[Floats]:
        """Weights at times after an anchor and before the next, summed over pairs of bands."""
        start = self._anchors[index]
        later: list[tuple[float, Floats | None]] = [(0.0, None)]
        if index in self._future and not self._filtered:
            later = [*bands(self._from(index + 1))]
        earlier, terms = [*bands(self._up_to(index))], []
        for (a, past), (b, future) in itertools.product(earlier, later):
            direct = (
                self._large
                or self.size <= 4 * _PACKED
                or (future is None and start < self._last and self._is_held(start))
            )
            if direct:
                shift = a if len(earlier) == 1 else None
                weights = self._by_times(index, packs, times, past, future, shift)
            else:
                weights = self._by_ends(index, packs, times, past, future)
            terms.append((a + b, weights))
        if len(terms) == 1:
            return terms[0][1]
        logs = np.array([shift + log(weights[0].sum(axis=1)) for shift, weights in terms])
        shares = np.exp(logs - logs.max(axis=0))[..., None]
        return [
            np.sum(
                shares * parts / np.maximum(np.sum(parts, axis=2, keepdims=True), 1e-320), axis=0
            )
            for parts in zip(*(weights for _, weights in terms), strict=True)
        ]

    def _is_held(self, start: float) -> bool:
        return any(unit.allowed(start) is not None for unit in self.block.units)

    def _by_times(
        self,
        index: int,
        packs: list[list[int]],
        times: Floats,
        past: Floats,
        future: Floats | None,
        shift: float | None,
    ) -> list[Floats]:
        """Through the whole joint state at each time. `shift` is set if `past` is the only band."""
        start, found = self._anchors[index], []
        for part in np.array_split(
            times, 1 if self._large else -(-len(times) * self.size // WORKING_NUMBERS)
        ):
            if (
                self._large
                and shift is not None
                and len(self._past) == index + 1 < len(self._anchors)
            ):
                joint = self._forward(past, start, np.append(part, self._anchors[index + 1]))
                joint, self._past[index + 1] = joint[:-1], log(joint[-1]) + shift  # saves a series
            else:
                joint = self._forward(past, start, part)
            if future is not None:
                joint *= self._backward(future, start, part, self._anchors[index + 1])
            found.append([marginal(joint, self._shape, pack) for pack in packs])
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]

    def _by_ends(
        self, index: int, packs: list[list[int]], times: Floats, past: Floats, future: Floats | None
    ) -> list[Floats]:
        """Through each pack's joint distribution at the span's two ends, if the pack is small."""
        start, found = self._anchors[index], []
        end = None if future is None else self._anchors[index + 1]
        bridges = [bridge(unit, start, times, end) for unit in self._small]
        across = [unit.ahead(start, np.array([end])).mT for unit in self._small] if end else []
        for pack in packs:
            inside = [
                i for i, u in enumerate(self._small) if self.scope.index(u.numbers[0]) in pack
            ]
            sizes = [self._small[i].size for i in inside]
            if future is None:
                found.append(
                    turn(marginal(past[None], self._shape, pack), [bridges[i] for i in inside])
                )
            elif math.prod(sizes) ** 2 > min(4 * self.size, WORKING_NUMBERS):
                found += self._by_times(index, [pack], times, past, future, None)
            else:
                others = [matrix for i, matrix in enumerate(across) if i not in inside]
                # Turning the other axes leaves the pack's own in front.
                carried = turn(gather(future, self._shape, pack).T.reshape(1, -1), others)
                ends = gather(past, self._shape, pack) @ carried.reshape(math.prod(sizes), -1).T
                paired = np.arange(2 * len(sizes)).reshape(2, -1).T.ravel()
                ends = ends.reshape(sizes * 2).transpose(paired).reshape(1, -1)
                step = max(1, WORKING_NUMBERS // ends.size)
                parts = (
                    [bridges[i][t : t + step] for i in inside] for t in range(0, len(times), step)
                )
                found.append(np.concatenate([turn(ends, part) for part in parts]))
        return found


def _in_logs(terms: Iterable[tuple[float, Floats]]) -> Floats:
    logs = [log(numbers) + shift for shift, numbers in terms]
    return reduce(np.logaddexp, logs) if logs else np.array(-np.inf)


def _as_one(units: list[Unit]) -> Coupled | None:
    if len(units) == 1 and isinstance(units[0], Coupled):
        return units[0]
    numbers = [number for unit in units for number in unit.numbers]
    nodes = [node for unit in units for node in unit.nodes]
    return Coupled(numbers, nodes, [r for unit in units for r in unit.records]) if units else None
