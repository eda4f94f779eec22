"""Smoothing one block of a model over its joint state, for many units of a fleet at once.

There is a row for each *anchor* of each unit: time 0, an observation or a repair.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats, Scope
from anticip.model import Lifetime
from anticip.monitors.tape import Array
from anticip.temporal.ages import Ages
from anticip.temporal.axes import turn
from anticip.temporal.history import History
from anticip.temporal.persistence import aged
from anticip.temporal.units import Lone, Unit, wear

_TRUSTED = 1e-100  # a unit with a smaller overlap of its past and its future may have underflowed


class Anchors:
    """The anchors of some units, one unit's after another's."""

    def __init__(self, histories: Sequence[History], ages: Sequence[Ages]) -> None:
        self.histories, self.ages = histories, ages
        self.moments = [history.moments for history in histories]
        self.times = np.concatenate(self.moments)
        self.counts = np.array([len(each) for each in self.moments])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.is_last = np.zeros(len(self.times), bool)
        self.is_last[self.firsts + self.counts - 1] = True

    def steps(self) -> list[Array]:
        """The units' first anchors that have a next, then their second, and so on."""
        return [self.firsts[self.counts > k + 1] + k for k in range(self.counts.max() - 1)]


class _Mover:
    """The transitions of one unit of the model, for any units of the fleet."""

    def __init__(self, unit: Unit, anchors: Anchors) -> None:
        self._unit, self._node = unit, unit.nodes[0]
        if isinstance(life := self._node.dynamics, Lifetime):
            ages = [own.get(self._node.name, life.age) for own in anchors.ages]
            self._offsets = np.repeat(np.array(ages), anchors.counts)
            self._powers, self._reset = np.ones_like(self._offsets), anchors.times < 0
            for at, history in enumerate(anchors.histories):
                if record := history.records.get(unit.numbers[0]):
                    for row, time in enumerate(anchors.moments[at], anchors.firsts[at]):
                        self._offsets[row], self._powers[row] = record.clock(time, ages[at])
                        self._reset[row] = time in record.resets
            self._ages = np.array(ages)

    def start(self) -> Floats:
        """A factor of the state at time 0, for each unit. Only an age makes it differ from 1."""
        if isinstance(life := self._node.dynamics, Lifetime):
            return aged(self._node, life.curve.cumulative_hazard(self._ages))
        return np.ones((1, self._unit.size))

    def matrices(self, rows: Array, starts: Floats, ends: Floats, leaving: bool) -> Floats:
        """In the spans after these anchors. Only those that are `leaving` them see a repair."""
        if isinstance(life := self._node.dynamics, Lifetime):
            before, after = (
                self._powers[rows] * life.curve.cumulative_hazard(times + self._offsets[rows])
                for times in (starts, ends)
            )
            found = wear(self._node, before, after)
            if leaving and (reset := self._reset[rows]).any():
                found[reset] = found[reset, self._node.axis.healthy][:, None]
            return found
        if isinstance(self._unit, Lone):
            return self._unit.moves(0.0, starts, ends)
        lengths, at = np.unique(ends - starts, return_inverse=True)
        return self._unit.ahead(0.0, lengths)[at]


class Block(NamedTuple):
    units: list[Unit]
    scope: Scope
    start: Floats
    """The distribution at time 0, but for the ages."""


class Smoothed:
    """One block's messages at the anchors, each scaled to sum to 1."""

    def __init__(self, block: Block, anchors: Anchors, looks: Floats) -> None:
        self._movers, self._anchors = [_Mover(each, anchors) for each in block.units], anchors
        self._looks, steps, times = looks, anchors.steps(), anchors.times
        start = np.ones((len(anchors.counts), 1))
        for mover in self._movers:
            start = (start[:, :, None] * mover.start()[:, None]).reshape(len(start), -1)
        self._past, self._future = np.empty_like(looks), np.full_like(looks, 1 / looks.shape[1])
        self._past[anchors.firsts] = start * block.start
        for rows in steps:
            self._past[rows + 1] = self._forward(rows, times[rows + 1])
        for rows in reversed(steps):
            self._future[rows] = _scaled(self._backward(rows, times[rows], leaving=True))
        seen = self._past * looks
        self.logs = np.add.reduceat(np.log(seen.sum(axis=1)), anchors.firsts)
        overlaps = (seen * self._future).sum(axis=1)
        self.trusted = np.logical_and.reduceat(overlaps > _TRUSTED, anchors.firsts)

    def _forward(self, rows: Array, ends: Floats) -> Floats:
        starts = self._anchors.times[rows]
        matrices = [each.matrices(rows, starts, ends, True) for each in self._movers]
        return turn(_scaled(self._past[rows] * self._looks[rows]), matrices)

    def _backward(self, rows: Array, starts: Floats, leaving: bool) -> Floats:
        ends = self._anchors.times[rows + 1]
        matrices = [each.matrices(rows, starts, ends, leaving).mT for each in self._movers]
        return turn(self._looks[rows + 1] * self._future[rows + 1], matrices)

    def weights(self, rows: Array, times: Floats, filtered: bool) -> Floats:
        """At times that are at or after these anchors. At an anchor, its look is left out."""
        found, at_anchor = self._forward(rows, times), times == self._anchors.times[rows]
        there = rows[at_anchor]
        found[at_anchor] = self._past[there] * (1 if filtered else self._future[there])
        if not filtered and (inside := ~at_anchor & ~self._anchors.is_last[rows]).any():
            found[inside] *= self._backward(rows[inside], times[inside], leaving=False)
        return _scaled(found)


def _scaled(weights: Floats) -> Floats:
    return np.asarray(weights / (weights @ np.ones(weights.shape[1]))[:, None])
