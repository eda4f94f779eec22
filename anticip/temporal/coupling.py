"""Processes whose rates depend on one another, moved together by their sparse generator."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from anticip.circuit.factors import Floats
from anticip.errors import TooWide
from anticip.model import Intensities, Lifetime, MarkovChain, Node
from anticip.model.curves import Exponential
from anticip.temporal.flow import Flow
from anticip.temporal.history import Allowed, Record
from anticip.temporal.persistence import fault_shares
from anticip.temporal.units import Unit, hazard, moves_by

MOST_STATES = 2**20
_MOST_DENSE = 64
_MOST_JUMPS = 100_000
_TOLERANCE = 2e-10  # relative, of one step, where a hazard changes with age
_CERTAIN = 750.0  # a cumulative hazard that nothing survives in float64


class Coupled(Unit):
    """The unit never leaves the joint states that are marked as `final`."""

    def __init__(
        self,
        numbers: Sequence[int],
        nodes: Sequence[Node],
        records: Sequence[Record],
        *,
        final: Allowed | None = None,
    ) -> None:
        super().__init__(numbers, nodes, records)
        if self.size > MOST_STATES:
            raise TooWide(
                f"{len(nodes):,} nodes, from {nodes[0].name} on, are coupled by their rates, and "
                f"have over {MOST_STATES:,} joint states.",
                min(self.size, 1e30),
            )
        self._final = final
        self._ageing = [i for i, n in enumerate(nodes) if isinstance(n.dynamics, Lifetime)]
        self._chains = [
            (i, n.dynamics) for i, n in enumerate(nodes) if isinstance(n.dynamics, MarkovChain)
        ]
        lives = [node.dynamics for node in nodes if isinstance(node.dynamics, Lifetime)]
        self._wears = not all(isinstance(life.curve, Exponential) for life in lives)
        self._latest: tuple[object, Flow] | None = None

    def _matrix(self, position: int, rates: Floats, drivers: Sequence[str] = ()) -> Any:
        """One node's moves, as a sparse matrix over the joint states."""
        names = [node.name for node in self.nodes]
        context = [self.states_of(names.index(driver)) for driver in drivers]
        size, stride = self.shape[position], math.prod(self.shape[position + 1 :])
        rows, own = np.arange(self.size, dtype=np.int32), self.states_of(position)
        values = rates[(*context, own)]
        columns = (rows - own * stride)[:, None] + np.arange(size, dtype=np.int32) * stride
        starts = np.arange(0, values.size + 1, size, dtype=np.int32)
        matrix = sparse.csr_array((values.ravel(), columns.ravel(), starts), (self.size,) * 2)
        matrix.eliminate_zeros()
        return matrix.toarray() if self.size <= _MOST_DENSE else matrix

    @cached_property
    def _rates(self) -> list[Any]:
        """The moves in a unit of time, then those of each ageing node in a unit of hazard."""
        found = [self._matrix(0, np.zeros((self.shape[0],) * 2))]
        for position, node in enumerate(self.nodes):
            if isinstance(node.dynamics, Intensities):
                found[0] = found[0] + self._matrix(position, node.dynamics.rates, node.drivers)
            elif isinstance(node.dynamics, Lifetime):
                found.append(
                    self._matrix(position, np.outer(~node.axis.active, fault_shares(node)))
                )
        return found if self._final is None else [each * ~self._final[:, None] for each in found]

    @cached_property
    def _jumps(self) -> list[Any]:
        return [self._matrix(position, chain.matrix) for position, chain in self._chains]

    @cached_property
    def links(self) -> Any:
        """Positive where one node's move leads from a joint state to another."""
        return sum([*self._rates, *self._jumps])

    def _moves(self, amounts: Sequence[float]) -> Any:
        return sum(amount * rates for amount, rates in zip(amounts, self._rates, strict=True))

    def steady_moves(self, start: float) -> Any:
        """The rates between joint states from a time on, or None if they don't stand still."""
        return None if self._chains or self._wears else self._moves(self._steady(start))

    def _flow(self, amounts: Sequence[float], allowed: Allowed | None) -> Flow:
        key = tuple(amounts), None if allowed is None else allowed.tobytes()
        if self._latest is None or self._latest[0] != key:
            moves = self._moves(amounts)
            exits = moves.sum(axis=1)
            if allowed is not None:
                moves, exits = moves * allowed[:, None] * allowed, exits * allowed
            depth = sum(self.shape) - len(self.shape)
            self._latest = key, Flow(moves, exits, depth, conserves=allowed is None)
        return self._latest[1]

    def ahead(self, start: float, ends: Floats) -> Floats:
        return self.forward(np.eye(self.size), start, ends)

    def behind(self, start: float, times: Floats, end: float) -> Floats:
        return self.backward(np.eye(self.size), start, times, end).mT

    def forward(self, rows: Floats, start: float, ends: Floats) -> Floats:
        """`rows @ ahead(start, ends)`, for rising ends."""
        if (repaired := self.repaired(start)) is not None:
            rows = np.array([np.bincount(repaired, row, self.size) for row in rows], np.float64)
        return self.travel(rows, start, start, ends)

    def backward(self, rows: Floats, start: float, times: Floats, end: float) -> Floats:
        """`rows @ behind(start, times, end).T`, for rising times, which may begin at the start."""
        found = self.travel(rows, start, end, times[::-1])[::-1]
        if times[0] == start and (repaired := self.repaired(start)) is not None:
            found[0] = found[0][:, repaired]
        return found

    def travel(self, rows: Floats, start: float, origin: float, times: Floats) -> Floats:
        """Carry rows from an origin to each time, in the span that begins at `start`."""
        allowed, backward = self.allowed(start), bool(times[-1] < origin)
        rows = rows if allowed is None else rows * allowed
        if not self._chains and not self._wears:
            return self._flow(self._steady(start), allowed).apply(
                rows, np.abs(times - origin), backward
            )
        low, high = sorted((origin, float(times[-1])))
        points = np.unique([origin, *times, *self._marks(start, low, high)])
        points = points[::-1] if backward else points
        wanted, found = set(times.tolist()), {origin: rows}
        for here, there in itertools.pairwise(points.tolist()):
            if backward:
                rows = self._glide(self._jump(rows, there, here, allowed, True), start, here, there)
            else:
                rows = self._jump(
                    self._glide(rows, start, here, there), here, there, allowed, False
                )
            if there in wanted:
                found[there] = rows
        return np.array([found[time] for time in times.tolist()])

    def _steady(self, start: float) -> list[float]:
        hazards = self._hazards(start, np.array([start, start + max(start, 1)]), np.inf)
        return [1.0, *(np.diff(hazards)[:, 0] / max(start, 1))]

    def _hazards(self, start: float, times: Floats, most: float = _CERTAIN) -> Floats:
        found = [hazard(self.nodes[i], self.records[i], start, times) for i in self._ageing]
        return np.minimum(np.reshape(found, (-1, len(times))), most)

    def _marks(self, start: float, low: float, high: float) -> list[float]:
        """The times between two others at which a chain moves or a hazard jumps."""
        found: list[float] = []
        for position, chain in self._chains:
            first, last = moves_by(chain, np.array([low, high]))
            if last - first > _MOST_JUMPS:
                raise TooWide(
                    f"{self.nodes[position].name} drives other processes, and moves over "
                    f"{_MOST_JUMPS:,} times. Give it Intensities or a longer step."
                )
            found += (np.arange(first + 1, last + 1) * chain.step).tolist()
        for position in self._ageing:
            life = self.nodes[position].dynamics
            assert isinstance(life, Lifetime)
            offset = self.records[position].clock(start, life.age)[0]
            found += [age * near - offset for age in life.curve.breaks for near in (1 - 2e-12, 1)]
        return [time for time in found if low < time < high]

    def _jump(
        self, rows: Floats, before: float, after: float, allowed: Allowed | None, backward: bool
    ) -> Floats:
        """The moves of the chains at the time `after`. They happen at once, so a hold sees all."""
        stopped = 0.0 if self._final is None else rows * self._final
        rows = rows - stopped
        for (_, chain), matrix in zip(self._chains, self._jumps, strict=True):
            for _ in range(int(np.diff(moves_by(chain, np.array([before, after])))[0])):
                rows = rows @ (matrix.T if backward else matrix)
        return np.asarray((rows + stopped) * (1 if allowed is None else allowed))

    def _glide(self, rows: Floats, start: float, here: float, there: float) -> Floats:
        """Move between two marks, halving the steps until they agree."""
        if not self._wears:
            flow = self._flow(self._steady(start), self.allowed(start))
            return np.asarray(flow.apply(rows, np.array([abs(there - here)]), there < here)[0])
        # A finding can make any state the one that counts, so each is held to its own size: now, or
        # roughly at the end, since a state that starts from nothing has no size to go by.
        step, eventual = there - here, self._magnus(rows, start, here, there) + 1e-290
        while here != there:
            end = there if abs(step) >= abs(there - here) else here + step
            middle = (here + end) / 2
            whole = self._magnus(rows, start, here, end)
            halves = self._magnus(self._magnus(rows, start, here, middle), start, middle, end)
            error = float((np.abs(whole - halves) / (halves + eventual)).max()) / _TOLERANCE
            step = (end - here) * min(max(0.85 * (error + 1e-9) ** -0.2, 0.1), 4)
            if error <= 1 or abs(end - here) <= 1e-13 * max(here, there):
                here, rows = end, halves
            step = math.copysign(max(abs(step), 5e-14 * max(here, there)), step)
        return rows

    def _magnus(self, rows: Floats, start: float, here: float, there: float) -> Floats:
        """A fourth-order step: two halves, each at constant rates, that share the added hazard."""
        low, high = sorted((here, there))
        first, middle, last = self._hazards(start, np.array([low, (low + high) / 2, high])).T
        added = np.maximum(last - first, 0)
        early = np.clip(added / 2 - (first + last - 2 * middle) * 2 / 3, 0, added)
        for amounts in [early, added - early][:: 1 if here < there else -1]:
            flow = self._flow([(high - low) / 2, *amounts], self.allowed(start))
            rows = flow.apply(rows, np.ones(1), there < here)[0]
        return rows
