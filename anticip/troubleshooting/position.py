"""Where a troubleshooting job stands after some actions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from anticip.errors import AnticipError, EvidenceError, ModelError
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence, likelihood
from anticip.model import Model
from anticip.temporal.look import static_view
from anticip.troubleshooting.actions import Action, aftermath
from anticip.troubleshooting.menu import menu_of
from anticip.troubleshooting.question import Question
from anticip.troubleshooting.recommend import Recommendation


class Job(NamedTuple):
    """What stays the same from one action to the next."""

    model: Model
    evidence: Evidence
    faults: Sequence[str] | None
    tests: Sequence[str] | None
    at: float | None
    single_fault: bool | tuple[str, ...]
    seed: int


class Position:
    """It is for one `revision` of the model, and never changes. Hold the model's lock to use it."""

    def __init__(self, job: Job, actions: tuple[Action, ...]) -> None:
        model = job.model
        self.job, self.actions, self.revision = job, actions, model.revision
        self.menu = menu = menu_of(model, job.faults, job.tests)
        self.layout, self.nodes, self.prices = menu.layout, menu.layout.nodes, menu.prices
        self.faults, self.parts = menu.faults.nodes, menu.parts
        for action in actions:
            self.check(action)
        self.repaired = [action.node for action in actions if action.kind != "sense"]
        static, assumed = static_view(model, job.at, job.single_fault)
        twin, findings, self._stale = aftermath(static, assumed, job.evidence, actions)
        self._first = Question(static, {}, assumed, seed=job.seed)
        self.question = Question(twin, findings, assumed, seed=job.seed)
        self.findings = {name: seen for name, seen in findings.items() if name in self.nodes}
        self.chances = menu.faults.faulty(self.question.beliefs.values)

    def check(self, action: Action) -> None:
        if not isinstance(action, Action):
            raise AnticipError(f"Each action must be an Action, not {action!r:.80}.")
        node = self.nodes[action.node]
        if action.kind == "sense" and action.state is None:
            raise EvidenceError(f"Say what was seen: sense({node.name!r}, {node.states[-1]!r}).")
        if action.kind != "sense" and node.name not in self.parts:
            raise ModelError(
                f"{node.name} is not a part, so it cannot be repaired. Give it the role 'fault' "
                "or 'cause', or name it in faults=.",
                node.name,
            )

    def cost_of(self, action: Action) -> float:
        return self.prices.of(self.nodes[action.node], action.kind)

    @property
    def beliefs(self) -> Beliefs:
        found, width = self.question.beliefs, self.layout.width
        error = None if found.error is None else found.error[:width]
        return Beliefs(self.layout, found.values[:width], found.log_evidence, error)

    @property
    def stale(self) -> dict[str, Any]:
        stale = (pair for pair in self._stale if pair[0] in self.nodes)
        return {name: seen for name, seen in stale if name not in self.findings}

    def is_seen(self, name: str) -> bool:
        """Whether a finding that still holds gives the node's state."""
        weights = likelihood(self.nodes[name], self.findings.get(name))
        return name in self.findings and np.count_nonzero(weights) == 1

    def _symptoms(self, findings: Sequence[tuple[str, Any]]) -> list[str]:
        """The nodes, other than parts, that these findings show not to be healthy."""
        found = {}
        for name, seen in findings:
            node = self.nodes.get(name)
            if node and name not in self.parts and not likelihood(node, seen)[node.axis.healthy]:
                found[name] = seen
        return list(found)

    @cached_property
    def symptoms(self) -> list[str]:
        return self._symptoms(list(self.findings.items()))

    @cached_property
    def past_symptoms(self) -> list[str]:
        """Those that were seen before a repair upstream of them."""
        return self._symptoms(self._stale)

    @property
    def is_solved(self) -> bool:
        past = self.past_symptoms
        are_gone = all(name in self.findings and name not in self.symptoms for name in past)
        return bool(self.chances.max() <= (0.5 if past and are_gone else 0))

    def recommend(self) -> Recommendation:
        return Recommendation(self.question, self._first.prior(), self.menu, self.repaired)
