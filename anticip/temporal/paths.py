"""Sample paths of a model's persistent nodes, event by event."""

import numpy as np

from anticip.circuit.factors import Floats, log
from anticip.circuit.swarm import States, pick
from anticip.errors import TooWide
from anticip.model import Intensities, Lifetime, MarkovChain
from anticip.temporal.history import ROUNDING, History, Record
from anticip.temporal.persistence import Persistence, fault_shares
from anticip.temporal.units import moves_by

_MOST_ROUNDS = 200_000


class Paths:
    """`states[node, path]` at `time`. Each process has the time of its next move drawn ahead."""

    def __init__(
        self, persistence: Persistence, history: History, count: int, random: np.random.Generator
    ) -> None:
        self.persistence, self.history, self.random = persistence, history, random
        self.time, self._rounds = 0.0, 0
        kind = np.min_scalar_type(max(persistence.layout.sizes, default=1))
        self.states: States = np.zeros((len(persistence.nodes), count), kind)
        self._all = np.arange(count)
        self._processes = sorted(persistence.processes)
        self._rows = {node: row for row, node in enumerate(self._processes)}
        self._due = np.full((len(self._processes) + 1, count), np.inf)
        self._driven: dict[int, list[int]] = {node: [node] for node in range(len(self.states))}
        for node in self._processes:
            for driver in persistence.drivers[node]:
                self._driven[driver].append(node)

    def instant(self) -> Floats:
        """Draw the nodes that are fresh now, given any findings. Returns their log likelihood."""
        persistence, findings = self.persistence, self.history.looks.get(self.time, {})
        logs = np.zeros(len(self._all))
        for node in persistence.order:
            if self.time and persistence.persists(node):
                logs += log(findings[node])[self.states[node]] if node in findings else 0
                continue
            parents = [self.states[parent] for parent in persistence.network.parents[node]]
            weights = persistence.network.families[node].given(parents)
            weights = weights if parents else weights[:, None]
            if node in findings:
                weights = weights * findings[node][:, None]
                logs += log(weights.sum(axis=0))
            self.states[node] = pick(weights, self.random.random(len(self._all)))
        if not self.time:
            self.follow(self._all)
        return logs

    def follow(self, chosen: np.ndarray) -> None:
        """Go on with these paths. Their futures are drawn again, so that copies part ways."""
        self.states = self.states[:, chosen]
        for node in self._processes:
            self._schedule(node, self._all, np.full(len(chosen), self.time))

    def advance(self, end: float) -> Floats:
        """Move on to a time, with no moment of the history before it. -inf marks a broken hold."""
        start, logs = self.time, np.zeros(len(self._all))
        held = {}
        for node, record in self.history.records.items():
            if start in record.resets:
                self.states[node] = self.persistence.nodes[node].axis.healthy
                for each in filter(self._rows.__contains__, self._driven[node]):
                    self._schedule(each, self._all, np.full(len(logs), start))
            if (allowed := record.allowed(start)) is not None:
                held[node] = log(allowed.astype(np.float64))
                logs += held[node][self.states[node]]
        paths = self._all
        while len(paths := paths[self._due[:, paths].min(axis=0) <= end * (1 + ROUNDING)]):
            self._count_round()
            rows = self._due[:, paths].argmin(axis=0)
            for row in np.unique(rows):
                node, moving = self._processes[row], paths[rows == row]
                now = self._due[row, moving]
                self._move(node, moving)
                logs[moving] += held[node][self.states[node, moving]] if node in held else 0
                for each in self._driven[node]:
                    self._schedule(each, moving, now)
        self.time = end
        return logs

    def _count_round(self) -> None:
        self._rounds += 1
        if self._rounds > _MOST_ROUNDS:
            raise TooWide(
                f"The processes move over {_MOST_ROUNDS:,} times on a path. "
                "Ask for a shorter time, or drop the dynamics of the fastest nodes."
            )

    def _rates(self, node: int, paths: np.ndarray, intensities: Intensities) -> Floats:
        nodes = [*self.persistence.drivers[node], node]
        return np.asarray(intensities.rates[tuple(self.states[each, paths] for each in nodes)])

    def _move(self, node: int, paths: np.ndarray) -> None:
        match dynamics := self.persistence.nodes[node].dynamics:
            case Intensities():
                weights = self._rates(node, paths, dynamics).T
            case MarkovChain():
                weights = dynamics.matrix[self.states[node, paths]].T
            case _:
                weights = fault_shares(self.persistence.nodes[node])[:, None]
        self.states[node, paths] = pick(weights, self.random.random(len(paths)))

    def _schedule(self, node: int, paths: np.ndarray, now: Floats) -> None:
        wait, own = self.random.standard_exponential(len(paths)), self.persistence.nodes[node]
        match dynamics := own.dynamics:
            case Intensities():
                with np.errstate(divide="ignore"):
                    due = now + wait / self._rates(node, paths, dynamics).sum(axis=1)
            case MarkovChain():
                due = (moves_by(dynamics, now) + 1) * dynamics.step
            case Lifetime(curve=curve, age=age):
                offset, power = self.history.records.get(node, Record()).clock(self.time, age)
                due = curve.age_at(curve.cumulative_hazard(now + offset) + wait / power) - offset
                due = np.where(self.states[node, paths] == own.axis.healthy, due, np.inf)
        self._due[self._rows[node], paths] = due
