"""Answers for a session, worked out on a copy of its model so that drawing never waits."""

import itertools
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from anticip.model import Model, Node, Snapshot
from anticip.model.distributions import Floats
from anticip.temporal.look import infer
from anticip.ui.findings import Findings, arguments, checked

if TYPE_CHECKING:
    from anticip.inference.beliefs import Beliefs


@dataclass(frozen=True)
class Moment:
    """A model and what is said of it, at one time: a question to answer, and a step to undo."""

    snapshot: Snapshot
    findings: Findings = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model, evidence: object = None, do: object = None) -> "Moment":
        with model.lock:
            findings = checked(model.nodes, evidence, forced=False)
            return cls(model.snapshot(), findings | checked(model.nodes, do, forced=True))

    def has_numbers_of(self, other: "Moment") -> bool:
        """Whether the models differ only in what bears on no probability, such as positions."""
        ours, theirs = self.snapshot.nodes, other.snapshot.nodes
        return self.snapshot.now == other.snapshot.now and (
            ours is theirs or (len(ours) == len(theirs) and all(map(_same_numbers, ours, theirs)))
        )

    def asks_as(self, other: "Moment") -> bool:
        return self.findings == other.findings and self.has_numbers_of(other)


def _same_numbers(a: Node, b: Node) -> bool:
    return a is b or (
        a.distribution is b.distribution
        and a.dynamics is b.dynamics
        and (a.name, a.states, a.parents, a.healthy, a.role)
        == (b.name, b.states, b.parents, b.healthy, b.role)
    )


@dataclass(frozen=True)
class Answer:
    """Beliefs with and without the findings, or the error that stopped them."""

    moment: Moment
    beliefs: "Beliefs | None" = None
    prior: "Beliefs | None" = None
    error: Exception | None = None

    def by_node(self) -> dict[str, tuple[Node, list[float], list[float]]]:
        """Each node with its posterior and its prior."""
        if self.beliefs is None or self.prior is None:
            return {}
        nodes = self.moment.snapshot.nodes
        ends = list(itertools.accumulate(len(node.states) for node in nodes))

        def split(values: Floats) -> list[list[float]]:
            flat = values.tolist()
            return [flat[start:end] for start, end in itertools.pairwise([0, *ends])]

        rows = zip(nodes, split(self.beliefs.values), split(self.prior.values), strict=True)
        return {row[0].name: row for row in rows}


class Solver:
    """Remembers its last answer and its prior, so that a click costs one query."""

    def __init__(self) -> None:
        self._model = Model()
        self._lock = threading.Lock()
        self._last: Answer | None = None

    def solve(self, moment: Moment) -> Answer:
        with self._lock:
            last, prior = self._last, None
            if last and last.moment.asks_as(moment):
                return last
            if last and last.moment.has_numbers_of(moment):
                prior = last.prior
            else:
                self._model.restore(moment.snapshot)
            try:
                beliefs = prior = infer(self._model) if prior is None else prior
                if moment.findings:
                    evidence = arguments(moment.findings, self._model.nodes, forced=False)
                    do = arguments(moment.findings, self._model.nodes, forced=True)
                    beliefs = infer(self._model, evidence, do=do)
                self._last = Answer(moment, beliefs, prior)
            except Exception as error:  # on this thread it would be seen nowhere
                self._last = Answer(moment, None, prior, error)
            return self._last
