"""Exact forecasts for many units at once, which share one circuit.

The nodes that carry a state fall into blocks, tied by whatever any unit has had observed. Each
block is smoothed over its joint state, with a row for each *anchor* of each unit: time 0, an
observation or a repair. The circuit then takes the blocks' weights, a case for each unit and time.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Floats, Scope, components, pad
from anticip.model import Intensities, Lifetime
from anticip.monitors.tape import Array
from anticip.temporal.ages import Ages
from anticip.temporal.axes import turn
from anticip.temporal.history import History
from anticip.temporal.joint import MOST_MATRIX, log_likelihood
from anticip.temporal.persistence import Persistence, aged
from anticip.temporal.problem import unit_of
from anticip.temporal.units import Lone, Unit, wear

_MOST_STATES = 2**12
_MOST_PRODUCTS = 2**22
_WORKING_NUMBERS = 2**19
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


class _Block(NamedTuple):
    units: list[Unit]
    scope: Scope
    start: Floats
    """The distribution at time 0, but for the ages."""


class _Smoothed:
    """One block's messages at the anchors, each scaled to sum to 1."""

    def __init__(self, block: _Block, anchors: Anchors, looks: Floats) -> None:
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


def fits(persistence: Persistence, history: History) -> bool:
    """Whether a unit is observed only at instants, and has only parts with a Lifetime repaired."""
    return all(
        not record.holds and isinstance(persistence.nodes[node].dynamics, Lifetime)
        for node, record in history.records.items()
    )


class Convoy:
    """For units that `fit`, and in which only the `observed` nodes have findings."""

    def __init__(self, persistence: Persistence, blocks: list[_Block], circuit: Circuit) -> None:
        self._layout, self._blocks, self._circuit = persistence.layout, blocks, circuit
        self._edges = np.cumsum([self._layout.width, *(len(each.start) for each in blocks)])

    @classmethod
    def of(cls, persistence: Persistence, observed: set[int], cases: int) -> "Convoy | None":
        """None if the model is of another kind, or these observations tie too much together."""
        network, sizes = persistence.network, list(persistence.layout.sizes)
        bearing = persistence.bearing_on(observed | persistence.processes)
        carried = set(filter(persistence.persists, bearing))
        if (units := _units(persistence, carried)) is None:
            return None
        ties = [(node, *network.parents[node]) for node in bearing]
        leaders = components([*ties, *(unit.numbers for unit in units)])
        groups: dict[int, list[Unit]] = {}
        for unit in units:
            groups.setdefault(leaders[unit.numbers[0]], []).append(unit)
        if any(math.prod(u.size for u in group) > _MOST_STATES for group in groups.values()):
            return None
        blocks = [_block(persistence, group) for group in groups.values()]
        fresh = [node for node in persistence.order if node not in carried]
        factors = network.factors(fresh, {}, sizes, persistence.rank)
        asked = [(node,) for node in range(len(persistence.nodes))] + [b.scope for b in blocks]
        factors += pad(sizes, asked + [factor.scope for factor in factors])
        plan = plan_for(sizes, asked, factors, _MOST_PRODUCTS, cases)
        return cls(persistence, blocks, Circuit(plan, factors)) if plan else None

    @property
    def room(self) -> int:
        """How many rows to work on at once."""
        return max(1, _WORKING_NUMBERS // int(self._edges[-1]))

    @np.errstate(divide="ignore", invalid="ignore")  # those units are not trusted
    def forecast(
        self, anchors: Anchors, times: Floats, filtered: bool
    ) -> tuple[Floats, Floats, Array]:
        """Each unit's beliefs, its log P(evidence), and whether these can be trusted."""
        findings, looks, logs = self._looks(anchors)
        blocks = [_Smoothed(b, anchors, own) for b, own in zip(self._blocks, looks, strict=True)]
        logs += sum(block.logs for block in blocks)
        trusted = np.logical_and.reduce([logs > -np.inf, *(block.trusted for block in blocks)])
        moments = np.array([history.snapped(times) for history in anchors.histories])
        places = [
            np.searchsorted(*pair, "right") for pair in zip(anchors.moments, moments, strict=True)
        ]
        spans = (np.array(places) + anchors.firsts[:, None] - 1).ravel()
        values = np.empty((moments.size, self._layout.width))
        wanted = np.flatnonzero(trusted.repeat(len(times)))
        for first in range(0, len(wanted), self.room):
            cases = wanted[first : first + self.room]
            rows, at = spans[cases], moments.ravel()[cases]
            inputs = [np.where((at == anchors.times[rows])[:, None], findings[rows], 1.0)]
            inputs += [block.weights(rows, at, filtered) for block in blocks]
            values[cases] = self._circuit.posteriors(np.hstack(inputs))[0][:, : self._layout.width]
        return values.reshape(*moments.shape, -1), logs, trusted

    def _looks(self, anchors: Anchors) -> tuple[Floats, list[Floats], Floats]:
        """At each anchor: the findings, and their scaled likelihood for each block's states."""
        findings = np.ones((len(anchors.times), self._layout.width))
        for history, moments, first in zip(
            anchors.histories, anchors.moments, anchors.firsts, strict=True
        ):
            for row, time in enumerate(moments, first):
                for node, weights in history.looks.get(time, {}).items():
                    findings[row, self._layout.spans[node]] = weights
        numbers: dict[bytes, int] = {}
        rows = np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in findings])
        distinct, sizes = findings[np.unique(rows, return_index=True)[1]], np.diff(self._edges)
        even = np.broadcast_to(np.repeat(1 / sizes, sizes), (len(distinct), sizes.sum()))
        # The blocks are independent, so each one's posterior is in proportion to its likelihood.
        found, totals = self._circuit.posteriors(np.hstack([distinct, even]))
        logs = np.add.reduceat(totals[rows] + np.log(sizes).sum(), anchors.firsts)
        logs += [history.log_scale for history in anchors.histories]
        return findings, np.split(found[rows], self._edges, axis=1)[1:-1], logs


def _units(persistence: Persistence, carried: set[int]) -> list[Unit] | None:
    """None if a process starts from parents, or is coupled in a way that depends on the time."""
    units = []
    for numbers in persistence.groups(carried):
        nodes = [persistence.nodes[number] for number in numbers]
        if any(node.dynamics and node.parents for node in nodes):
            return None
        if not Lone.suits(nodes) and (
            math.prod(len(node.states) for node in nodes) > MOST_MATRIX
            or not all(isinstance(node.dynamics, Intensities | None) for node in nodes)
        ):
            return None
        units.append(unit_of(persistence, History(persistence.layout, []), numbers))
    return units


def _block(persistence: Persistence, units: list[Unit]) -> _Block:
    scope, sizes = tuple(n for unit in units for n in unit.numbers), list(persistence.layout.sizes)
    ageless = [n for n in scope if not isinstance(persistence.nodes[n].dynamics, Lifetime)]
    if not ageless:
        return _Block(units, scope, np.ones(math.prod(unit.size for unit in units)))
    factors = persistence.network.factors(ageless, {}, sizes, persistence.rank)
    return _Block(units, scope, np.exp(log_likelihood(factors, scope, sizes)))
