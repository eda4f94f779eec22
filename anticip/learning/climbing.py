"""EM on one block, sped up by squared extrapolation (SQUAREM) wherever that climbs."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats, log
from anticip.learning.blocks import Block, Seen
from anticip.learning.families import FullTable, Noisy, Rows
from anticip.progress import counted

_AJAR = 0.02  # how far inside a number starts that would otherwise be stuck at 0
_CRACK = 1e-6
_LEAST = 1e-100  # a number that is fading away stops here


class Impossible(Exception):
    """No numbers for the learnt nodes would allow the case at this position."""

    def __init__(self, case: int) -> None:
        self.case = case


class Point(NamedTuple):
    """Some numbers, how good they are, and the numbers that an EM step makes of them."""

    numbers: Floats
    log_likelihood: float
    objective: float
    better: Floats


class Climb:
    """The numbers of all the block's learnt nodes are one flat array, row after row.

    The objective is log P(cases) - Σ weight × KL(present row ‖ row), the log posterior under a
    Dirichlet prior whose mode is the present row.
    """

    def __init__(self, block: Block, prior_weights: Mapping[int, float]) -> None:
        self._block = block
        arrays = [(node, rows) for node, each in block.learnt.items() for rows in each.rows]
        ends = list(accumulate(rows.size for _, rows in arrays))
        self._spans = [slice(e - rows.size, e) for e, (_, rows) in zip(ends, arrays, strict=True)]
        self._widths = np.repeat(
            np.array([rows.shape[-1] for _, rows in arrays], np.intp),
            [rows.size // rows.shape[-1] for _, rows in arrays],
        )
        self._starts = np.cumsum(self._widths) - self._widths
        self._present = _flat([each.rows for each in block.learnt.values()])
        self._free = _flat([each.free for each in block.learnt.values()]) > 0
        self._prior = self._present * self._by_node(prior_weights)
        self.history: list[float] = []
        self.converged = True
        self.is_counted = isinstance(block, Seen) and all(
            isinstance(each, FullTable) for each in block.learnt.values()
        )

    def _by_node(self, values: Mapping[int, float]) -> Floats:
        learnt = self._block.learnt
        sizes = [sum(rows.size for rows in each.rows) for each in learnt.values()]
        return np.repeat(np.array([values.get(node, 0) for node in learnt], np.float64), sizes)

    def split(self, numbers: Floats) -> list[Rows]:
        spans = iter(self._spans)
        return [
            [numbers[next(spans)].reshape(rows.shape) for rows in each.rows]
            for each in self._block.learnt.values()
        ]

    def _totals(self, numbers: Floats) -> Floats:
        return np.add.reduceat(numbers, self._starts).repeat(self._widths)

    def _normalised(self, numbers: Floats) -> Floats:
        """A row of zeros, which neither the cases nor the prior speak of, stays as it was."""
        totals = self._totals(numbers)
        return np.divide(numbers, totals, out=self._present.copy(), where=totals > 0)

    def _at(self, numbers: Floats) -> Point:
        patterns = self._block.patterns
        found, logs = self._block.expect(self.split(numbers), patterns.weights)
        counts, fit, held = _flat(found), float(patterns.weights @ logs), self._prior > 0
        strain = self._prior[held] @ (log(self._present[held]) - log(numbers[held]))
        better = self._normalised(counts + self._prior)
        # Once a fading number underflows, a case that it alone allows would look impossible.
        better = np.where(better > 0, np.maximum(better, _LEAST), 0)
        return Point(numbers, fit, fit - float(strain), better)

    def start(self, shaken: set[int], random: np.random.Generator) -> Point:
        """The present numbers, but for those from which EM could never move."""
        learnt, numbers = self._block.learnt, self._present
        noisy = self._by_node({node: isinstance(each, Noisy) for node, each in learnt.items()})
        shaking = self._by_node(dict.fromkeys(shaken, 1))
        nudge = _AJAR * noisy * (numbers == 0) + shaking * random.random(len(numbers))
        if (nudge := nudge * self._free).any():
            numbers = self._normalised(numbers + nudge)
        if (point := self._at(numbers)).log_likelihood > -np.inf or (self.is_counted and learnt):
            return point
        # Open every zero by a crack, and see which the impossible cases come through.
        patterns, shut = self._block.patterns, self._free & (numbers == 0)
        ruled_out = self._block.expect(self.split(numbers), patterns.weights)[1] == -np.inf
        cracked = self.split(self._normalised(numbers + _CRACK * shut))
        counts, logs = self._block.expect(cracked, 1.0 * ruled_out)
        if logs.min() == -np.inf:
            raise Impossible(int(patterns.cases[logs == -np.inf].min()))
        point = self._at(self._normalised(numbers + _AJAR * (shut & (_flat(counts) > 1e-3))))
        if point.log_likelihood == -np.inf:
            return self._at(self._normalised(numbers + _AJAR * shut))
        return point

    def run(self, point: Point, iterations: int, tolerance: float) -> Point:
        """An iteration is one pass over the cases."""
        if self.is_counted:
            point = self._at(point.better)
        self.history = [point.objective]
        if self.is_counted or not self._block.learnt:
            return point
        before, reach = None, 2.0
        for _ in counted("EM", range(iterations)):
            if before is not None:
                numbers, length = self._leap(before, point, reach)
                if climbs := (tried := self._at(numbers)).objective >= point.objective:
                    point = tried
                reach = reach * (3 if length == reach else 1) if climbs else max(reach / 3, 2)
                before = None
                self.history.append(point.objective)
                continue
            before, point = point, self._at(point.better)
            self.history.append(point.objective)
            if len(self.history) > 3 and point.objective - self.history[-4] < tolerance:
                return point
        self.converged = False
        return point

    def _leap(self, before: Point, point: Point, reach: float) -> tuple[Floats, float]:
        """Where two EM steps seem to be heading. It is taken in square roots, so stays positive."""
        first, second, third = np.sqrt([before.numbers, point.numbers, point.better])
        step, bend = second - first, third - 2 * second + first
        length = min(max(np.sqrt(step @ step / max(bend @ bend, 1e-300)), 1), reach)
        roots = np.maximum(first + 2 * length * step + length**2 * bend, third / 10)
        return self._normalised(np.where(third > 0, roots**2, 0)), length


def _flat(arrays: list[list[np.ndarray]]) -> Floats:
    return np.concatenate([np.zeros(0), *(each for rows in arrays for each in rows)], axis=None)
