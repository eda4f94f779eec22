"""The game's moves, and the coach who plays and values them.

The coach follows the look-ahead policy, but also tries a repair on a hunch where that is cheaper on
average. It decides from the findings alone: the truth only answers its moves.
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
        if not isinstance(job.findings.get(name), str):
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
        likeliest = list(self.parts)[int(chances(job.beliefs, self.parts).argmax())]
        action = job.next_action()
        if action is None or action.kind != "sense":
            return "repair", likeliest
        name = action.node
        options: list[Choice] = [("test", name)]
        if name in self.parts:
            options = [("inspect", name), ("repair", name)]
        return min([*options, ("repair", likeliest)], key=lambda each: self.expects(job, *each))

    def finish(self, job: Troubleshooter) -> Iterator[Move]:
        while True:
            move, job = self.take(job, *self.choose(job))
            yield move
            if move.is_cure:
                return
