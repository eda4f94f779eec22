"""Units: sets of persistent nodes that move independently of all others.

A unit moves from a `start` to an `end` with none of its `stops` between them. A repair takes effect
just after its time, so it belongs to the span that starts there.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import ModelError
from anticip.model import Intensities, Lifetime, MarkovChain, Node
from anticip.temporal.history import ROUNDING, Allowed, Record
from anticip.temporal.persistence import aged

_MOST_LOSS = 200.0  # a held node loses at most exp(-200) of its probability between stops


def moves_by(chain: MarkovChain, times: Floats) -> Floats:
    """How many times a chain has moved."""
    with np.errstate(over="ignore"):
        moves = np.floor(times / chain.step * (1 + ROUNDING))
    if (np.isinf(moves) & np.isfinite(times)).any():
        raise ModelError(
            f"A MarkovChain with a step of {chain.step:g} moves more often by then than can be "
            "counted. Give it a longer step, or ask about an earlier time."
        )
    return moves


def hazard(node: Node, record: Record, span_start: float, times: Floats) -> Floats:
    """The cumulative hazard of a node with a Lifetime, on the clock that it has in a span."""
    assert isinstance(node.dynamics, Lifetime)
    offset, power = record.clock(span_start, node.dynamics.age)
    return power * node.dynamics.curve.cumulative_hazard(times + offset)


def wear(node: Node, before: Floats, after: Floats) -> Floats:
    """The transition matrices of a node with a Lifetime, between cumulative hazards."""
    added = after - np.where(before < np.inf, before, 0)
    matrices = np.tile(np.eye(len(node.states)), (len(added), 1, 1))
    matrices[:, node.axis.healthy] = aged(node, np.maximum(added, 0))
    return matrices


def _fastest_exit(node: Node, allowed: Allowed) -> float:
    match node.dynamics:
        case Intensities():
            return float(node.dynamics.rates[..., allowed, :][..., ~allowed].sum(-1).max(initial=0))
        case MarkovChain(matrix=matrix, step=step):
            stays = matrix[allowed][:, allowed].sum(axis=1)
            return float(-np.log(stays.min(initial=1, where=stays > 0)) / step)
    return 0.0


def _wear_marks(node: Node, record: Record, start: float, end: float) -> list[float]:
    """The times at which a Lifetime has gathered each further `_MOST_LOSS` of hazard."""
    if not isinstance(node.dynamics, Lifetime):
        return []
    first, last = hazard(node, record, start, np.array([start, end]))
    if last == np.inf:
        return []
    offset, power = record.clock(start, node.dynamics.age)
    hazards = np.arange(first + _MOST_LOSS, min(last, first + 1e4 * _MOST_LOSS), _MOST_LOSS)
    return [
        float(t) for t in node.dynamics.curve.age_at(hazards / power) - offset if start < t < end
    ]


class Unit(ABC):
    """Joint states are numbered with the first node slowest."""

    def __init__(
        self, numbers: Sequence[int], nodes: Sequence[Node], records: Sequence[Record]
    ) -> None:
        self.numbers, self.nodes, self.records = tuple(numbers), nodes, records
        self.shape = tuple(len(node.states) for node in nodes)
        self.size = math.prod(self.shape)
        self.is_still = not any(
            n.dynamics or r.resets or r.holds for n, r in zip(nodes, records, strict=True)
        )
        self.last_held = max((end for r in records for _, end, _ in r.holds), default=0.0)
        self.stops = {0.0}
        for node, record in zip(nodes, records, strict=True):
            self.stops.update(record.resets)
            for start, end, allowed in record.holds:
                loss = _fastest_exit(node, allowed) * (end - start) * len(nodes)
                parts = 1 + int(min(loss / _MOST_LOSS, 1e5))
                self.stops.update(np.linspace(start, end, parts + 1).tolist())
                self.stops.update(_wear_marks(node, record, start, end))

    def states_of(self, position: int) -> np.ndarray:
        """One node's state in each joint state."""
        stride = math.prod(self.shape[position + 1 :])
        return np.arange(self.size, dtype=np.int32) // stride % self.shape[position]

    def allowed(self, start: float) -> Allowed | None:
        found = None
        for position, record in enumerate(self.records):
            if (mask := record.allowed(start)) is not None:
                joint = mask[self.states_of(position)]
                found = joint if found is None else found & joint
        return found

    def repaired(self, time: float) -> np.ndarray | None:
        """The joint state that each becomes just after a time, if anything is repaired then."""
        found = None
        for position, (node, record) in enumerate(zip(self.nodes, self.records, strict=True)):
            if time in record.resets:
                change = node.axis.healthy - self.states_of(position)
                found = np.arange(self.size) if found is None else found
                found = found + change * math.prod(self.shape[position + 1 :])
        return found

    @abstractmethod
    def ahead(self, start: float, ends: Floats) -> Floats:
        """The transition matrices from a start to each end. They lose what breaks a hold."""

    @abstractmethod
    def behind(self, start: float, times: Floats, end: float) -> Floats:
        """The transition matrices to the end of a span, from times inside it."""


class Lone(Unit):
    """One node whose transitions have a closed form."""

    @staticmethod
    def suits(nodes: Sequence[Node]) -> bool:
        first = nodes[0]
        return len(nodes) == 1 and (
            len(first.states) == 2 or not isinstance(first.dynamics, Intensities)
        )

    def ahead(self, start: float, ends: Floats) -> Floats:
        matrices = self.moves(start, np.array([start]), ends)
        repaired = self.repaired(start)
        return matrices if repaired is None else matrices[:, repaired]

    def behind(self, start: float, times: Floats, end: float) -> Floats:
        return self.moves(start, times, np.array([end]))

    def moves(self, span_start: float, starts: Floats, ends: Floats) -> Floats:
        """The transition matrices between pairs of times in a span."""
        node, allowed = self.nodes[0], self.allowed(span_start)
        kept = 1.0 if allowed is None else np.outer(allowed, allowed)
        matrices = np.tile(np.eye(self.size), (max(len(starts), len(ends)), 1, 1))
        match node.dynamics:
            case Lifetime():
                before, after = (
                    hazard(node, self.records[0], span_start, t) for t in (starts, ends)
                )
                matrices = wear(node, before, after)
            case MarkovChain() as chain:
                moves, power = moves_by(chain, ends) - moves_by(chain, starts), chain.matrix * kept
                while moves.any():
                    moves, odd = np.divmod(moves, 2)
                    matrices[odd > 0] @= power
                    power = power @ power
                    power /= power.sum(axis=1, keepdims=True) if allowed is None else 1
            case Intensities(matrices=rates) if allowed is not None and not allowed.all():
                matrices *= np.exp(np.diag(rates) * (ends - starts)[:, None, None])
            case Intensities(matrices=rates) if total := rates[0, 1] + rates[1, 0]:
                with np.errstate(over="ignore"):  # it has settled then
                    decay = -total * (ends - starts)[:, None, None]
                settled = np.array([rates[1, 0], rates[0, 1]]) / total
                matrices = matrices * np.exp(decay) - np.expm1(decay) * settled
        return matrices * kept
