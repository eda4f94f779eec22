"""Exact forecasts for many units of a fleet at once, which share their circuits.

The nodes that carry a state fall into blocks, tied by whatever any unit has had observed. Once the
blocks are smoothed, a circuit takes their weights, with a case for each unit and time.
"""

import math
from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Floats, components, pad
from anticip.errors import TooWide
from anticip.model import Intensities, Lifetime
from anticip.monitors.tape import Array
from anticip.temporal.convoy_smoothing import Anchors, Block, Smoothed
from anticip.temporal.history import History
from anticip.temporal.joint import MOST_MATRIX, log_likelihood
from anticip.temporal.persistence import Persistence
from anticip.temporal.problem import unit_of
from anticip.temporal.units import Lone, Unit

_MOST_STATES = 2**12
_MOST_PRODUCTS = 2**22
_SHARED_PRODUCTS = 2**16  # nodes share a circuit while it stays this small
_WORKING_NUMBERS, _MOST_ROWS = 2**22, 2**13
_PLANNED_RUNS = 100


def fits(persistence: Persistence, history: History) -> bool:
    """Whether a unit is observed only at instants, and has only parts with a Lifetime repaired."""
    return all(
        not record.holds and isinstance(persistence.nodes[node].dynamics, Lifetime)
        for node, record in history.records.items()
    )


class _Query(NamedTuple):
    """A circuit whose inputs are the states of some nodes, at these `places`, then some blocks."""

    circuit: Circuit
    nodes: list[int]
    places: Array
    blocks: list[int]


class Convoy:
    """For units that `fit`, and in which only the `observed` nodes have findings.

    Raises `TooWide` if the model is of another kind, or these findings tie too much together.
    """

    def __init__(self, persistence: Persistence, observed: set[int], cases: int) -> None:
        self._persistence, self._layout = persistence, persistence.layout
        self._observed, self._cases = sorted(observed), cases
        self._blocks = _blocks(persistence, observed)
        self._holders = {n: at for at, block in enumerate(self._blocks) for n in block.scope}
        self._seen = self._query([], _MOST_PRODUCTS) if observed else None
        self._most = max(
            _SHARED_PRODUCTS, 4 * self._seen.circuit.plan.products if self._seen else 0
        )
        self._queries: list[_Query] = []
        self._cover(persistence.order[::-1], set())
        width = self._layout.width + sum(len(block.start) for block in self._blocks)
        self.room = max(1, min(_WORKING_NUMBERS // max(width, 1), _MOST_ROWS))
        """How many rows to work on at once."""

    def _cover(self, targets: list[int], done: set[int]) -> None:
        if not (targets := [node for node in targets if node not in done]):
            return
        try:
            self._queries.append(
                self._query(targets, self._most if targets[1:] else _MOST_PRODUCTS)
            )
            done.update(self._queries[-1].nodes)
        except TooWide:
            if not targets[1:]:
                raise
            self._cover(targets[: len(targets) // 2], done)
            self._cover(targets[len(targets) // 2 :], done)

    def _query(self, targets: list[int], most: int) -> _Query:
        network, sizes, holders = self._persistence.network, list(self._layout.sizes), self._holders
        nodes = network.ancestry([*self._observed, *targets], holders)
        blocks = sorted({holders[node] for node in nodes if node in holders})
        fresh = [node for node in nodes if node not in holders]
        factors = network.factors(fresh, {}, sizes, self._persistence.rank)
        asked = [*((node,) for node in nodes), *(self._blocks[at].scope for at in blocks)]
        factors += pad(sizes, asked + [factor.scope for factor in factors])
        if (plan := plan_for(sizes, asked, factors, most, min(self._cases, _PLANNED_RUNS))) is None:
            raise TooWide("No circuit serves all the units.")
        places = np.r_[tuple(self._layout.spans[node] for node in nodes)]
        return _Query(Circuit(plan, factors), nodes, places, blocks)

    @np.errstate(divide="ignore", invalid="ignore")  # those units are not trusted
    def forecast(
        self, anchors: Anchors, times: Floats, filtered: bool
    ) -> tuple[Floats, Floats, Array]:
        """Each unit's beliefs, its log P(evidence), and whether these can be trusted."""
        findings = self._findings(anchors)
        looks, logs = self._looks(findings)
        blocks = [Smoothed(b, anchors, own) for b, own in zip(self._blocks, looks, strict=True)]
        logs = np.add.reduceat(logs, anchors.firsts) + sum(block.logs for block in blocks)
        logs += [history.log_scale for history in anchors.histories]
        trusted = np.logical_and.reduce([logs > -np.inf, *(block.trusted for block in blocks)])
        moments = np.array([history.snapped(times) for history in anchors.histories])
        pairs = zip(anchors.moments, moments, strict=True)
        counts = np.array([np.searchsorted(own, asked, "right") for own, asked in pairs])
        spans = (counts + anchors.firsts[:, None] - 1).ravel()
        values = np.empty((moments.size, self._layout.width))
        wanted = np.flatnonzero(trusted.repeat(len(times)))
        for first in range(0, len(wanted), self.room):
            cases = wanted[first : first + self.room]
            rows, at = spans[cases], moments.ravel()[cases]
            given = np.where((at == anchors.times[rows])[:, None], findings[rows], 1.0)
            weights, found = [b.weights(rows, at, filtered) for b in blocks], np.empty_like(given)
            for circuit, _, places, own in self._queries:
                inputs = np.hstack([given[:, places], *(weights[block] for block in own)])
                found[:, places] = circuit.posteriors(inputs)[0][:, : len(places)]
            values[cases] = found
        return values.reshape(*moments.shape, self._layout.width), logs, trusted

    def _findings(self, anchors: Anchors) -> Floats:
        findings = np.ones((len(anchors.times), self._layout.width))
        for at, history in enumerate(anchors.histories):
            for row, time in enumerate(anchors.moments[at], anchors.firsts[at]):
                for node, weights in history.looks.get(time, {}).items():
                    findings[row, self._layout.spans[node]] = weights
        return findings

    def _looks(self, findings: Floats) -> tuple[list[Floats], Floats]:
        """The findings' likelihood for each block's states, and the log of its scale."""
        looks = [np.ones((len(findings), len(block.start))) for block in self._blocks]
        if self._seen is None:
            return looks, np.zeros(len(findings))
        circuit, _, places, own = self._seen
        numbers: dict[bytes, int] = {}
        rows = np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in findings])
        distinct = findings[np.unique(rows, return_index=True)[1]][:, places]
        sizes = np.array([len(self._blocks[at].start) for at in own], np.intp)
        even = np.broadcast_to(np.repeat(1 / sizes, sizes), (len(distinct), sizes.sum()))
        # The blocks are independent, so each one's posterior is in proportion to its likelihood.
        found, totals = circuit.posteriors(np.hstack([distinct, even]))
        for at, size, stop in zip(own, sizes, len(places) + sizes.cumsum(), strict=True):
            looks[at] = found[rows, stop - size : stop]
        return looks, totals[rows] + np.log(sizes).sum()


def _blocks(persistence: Persistence, observed: set[int]) -> list[Block]:
    bearing = persistence.bearing_on(observed | persistence.processes)
    units = [
        _unit(persistence, g)
        for g in persistence.groups(set(filter(persistence.persists, bearing)))
    ]
    ties = [(node, *persistence.network.parents[node]) for node in bearing]
    leaders, groups = (
        components([*ties, *(unit.numbers for unit in units)]),
        dict[int, list[Unit]](),
    )
    for unit in units:
        groups.setdefault(leaders[unit.numbers[0]], []).append(unit)
    if any(math.prod(unit.size for unit in group) > _MOST_STATES for group in groups.values()):
        raise TooWide("The units' findings tie too many nodes together.")
    return [_block(persistence, group) for group in groups.values()]


def _unit(persistence: Persistence, numbers: list[int]) -> Unit:
    nodes = [persistence.nodes[number] for number in numbers]
    is_steady = all(isinstance(node.dynamics, Intensities | None) for node in nodes)
    is_small = math.prod(len(node.states) for node in nodes) <= MOST_MATRIX
    if any(node.dynamics and node.parents for node in nodes):
        raise TooWide("A process starts from its parents.")
    if not Lone.suits(nodes) and not (is_steady and is_small):
        raise TooWide("Coupled processes are too many, or their rates change with time.")
    return unit_of(persistence, History(persistence.layout, []), numbers)


def _block(persistence: Persistence, units: list[Unit]) -> Block:
    scope, sizes = tuple(n for unit in units for n in unit.numbers), list(persistence.layout.sizes)
    ageless = [n for n in scope if not isinstance(persistence.nodes[n].dynamics, Lifetime)]
    if not ageless:
        return Block(units, scope, np.ones(math.prod(unit.size for unit in units)))
    factors = persistence.network.factors(ageless, {}, sizes, persistence.rank)
    return Block(units, scope, np.exp(log_likelihood(factors, scope, sizes)))
