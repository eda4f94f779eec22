"""The game's moves, and the coach who plays and values them.

The coach is the look-ahead policy. It decides from the findings alone: the truth only answers its
moves.
"""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from anticip.circuit.factors import Floats
from anticip.inference.beliefs import Beliefs
from anticip.model import Node
from anticip.troubleshooting.session import Troubleshooter

Kind = Literal["test", "inspect", "repair"]
Choice = tuple[Kind, str]
_NEGLIGIBLE = 1e-9  # the probability of an outcome


@dataclass(frozen=True)
class Move:
    """A test, an inspection or a repair. `state` is the state in which it found the node."""

    kind: Kind
    node: str
    state: str
    is_healthy: bool
    cost: float
    by_coach: bool = False

    @property
    def is_cure(self) -> bool:
        return self.kind == "repair" and not self.is_healthy

    @property
    def outcome(self) -> str:
        if self.kind != "repair":
            return self.state
        return "that cured it" if self.is_cure else "no better"

    def __repr__(self) -> str:
        return f"<{self.kind} {self.node}: {self.outcome}; cost {self.cost:g}>"


def chances(beliefs: Beliefs, parts: Mapping[str, Node]) -> Floats:
    """P(not healthy), with the parts along the last axis."""
    return np.stack([beliefs.of(name) @ node.axis.active for name, node in parts.items()], axis=-1)


class Coach:
    """A repair that cures nothing clears its part, so a job here is only ever told findings."""

    def __init__(
        self, start: Troubleshooter, parts: Mapping[str, Node], prices: Mapping[Choice, float]
    ) -> None:
        self.start, self.parts, self._prices = start, parts, prices
        self._still_to_pay: dict[frozenset[object], float] = {}

    def take(self, job: Troubleshooter, kind: Kind, name: str) -> tuple[Move, Troubleshooter]:
        """A move against the truth, and the job after it."""
        if name not in job.findings:
            job = copy.copy(job).sense(name)
        state, healthy = job.findings[name], job.model.nodes[name].healthy
        return Move(kind, name, state, state == healthy, self._prices[kind, name]), job

    def expects(self, job: Troubleshooter, kind: Kind, name: str) -> float:
        """The average cost of this move and of all that the policy would then need."""
        total, node = self._prices[kind, name], job.model.nodes[name]
        for state, chance in zip(node.states, job.beliefs.of(name).tolist(), strict=True):
            if chance > _NEGLIGIBLE and (kind != "repair" or state == node.healthy):
                key = frozenset([*((each.node, each.state) for each in job.actions), (name, state)])
                if key not in self._still_to_pay:
                    self._still_to_pay[key] = copy.copy(job).sense(name, state).expected_cost()
                total += chance * self._still_to_pay[key]
        return total

    def choose(self, job: Troubleshooter) -> Choice:
        action = job.next_action("look_ahead")
        assert action is not None  # the job is never told of the cure
        if action.kind != "sense":
            return "repair", action.node
        return "inspect" if action.node in self.parts else "test", action.node

    def finish(self, job: Troubleshooter) -> Iterator[Move]:
        while True:
            move, job = self.take(job, *self.choose(job))
            yield move
            if move.is_cure:
                return
