"""`most_probable`: the likeliest state of the whole model."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from anticip.explanation.assignments import likeliest
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.results import Result
from anticip.inference.evidence import Evidence
from anticip.model import Model
from anticip.model.model import Nodes

if TYPE_CHECKING:
    import pandas as pd


class Explanation(Result, Mapping[str, str]):
    """A state for every node: a mapping, which can be given as evidence.

    `probability` is that of all these states together, given the findings. `exact` is False if the
    search gave up: the probability is still right, but there may be a likelier explanation.
    """

    _shown = 40

    def __init__(
        self, question: Question, states: dict[str, str], log_probability: float, exact: bool
    ) -> None:
        self.states, self.log_probability, self.exact = states, log_probability, exact
        self._nodes = Nodes(question.model.nodes)
        self._observed = {*question.findings, *question.cut}

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    @property
    def faults(self) -> dict[str, str]:
        """The causes and faults that are present."""
        pairs = ((self._nodes[name], state) for name, state in self.states.items())
        return {node.name: s for node, s in pairs if node.is_health and s != node.healthy}

    def __getitem__(self, name: str) -> str:
        return self.states[self._nodes[name].name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def title(self) -> str:
        kind = "The most probable explanation" if self.exact else "The best explanation found"
        size = f"{self.probability:.4g}" if self.probability else f"e^{self.log_probability:.5g}"
        return f"{kind}, with probability {size}" + "; there may be a better" * (not self.exact)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each node: first the faults that are present, and last the observed nodes."""
        import pandas as pd

        faults, observed = self.faults, self._observed
        healthy = {name: state == self._nodes[name].healthy for name, state in self.states.items()}
        names = sorted(self.states, key=lambda n: (n not in faults, n in observed, healthy[n]))
        rows = [(self.states[name], healthy[name], name in observed) for name in names]
        return pd.DataFrame(rows, pd.Index(names, name="node"), ["state", "healthy", "observed"])


def most_probable(
    model: Model,
    evidence: Case = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Explanation:
    """The most probable explanation: the x that maximises P(all nodes = x | evidence).

    For the faults alone, with the other nodes summed out, use `diagnoses`. The evidence and the
    keywords are those of `infer`.
    """
    question = Question("most_probable", model, evidence, at, do, single_fault)
    nodes = list(model.nodes.values())
    (best, *_), proven = likeliest(question, range(len(nodes)), 1)
    states = {node.name: node.states[best.states[index]] for index, node in enumerate(nodes)}
    return Explanation(question, states, best.log_weight, proven)
