"""`diagnoses`: the likeliest combinations of faults."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from anticip.explanation.assignments import likeliest, log_total
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.results import Result, count_of
from anticip.inference.choices import Chosen, faults_of
from anticip.inference.evidence import Evidence, describe
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd

MOST_DIAGNOSES = 1000


class Diagnosis(NamedTuple):
    """These `faults` are present, in these states, and the others that were asked about are not."""

    faults: dict[str, str]
    probability: float
    prior: float
    ratio: float

    def __str__(self) -> str:
        return ", ".join(describe(*pair) for pair in self.faults.items()) or "no fault"


@dataclass(frozen=True, repr=False)
class Diagnoses(Result):
    """A list of `Diagnosis`, the likeliest first.

    `exact` is False if the search gave up: the probabilities are still right, but a likelier
    combination may be missing.
    """

    ranked: tuple[Diagnosis, ...]
    exact: bool

    def __len__(self) -> int:
        return len(self.ranked)

    def __iter__(self) -> Iterator[Diagnosis]:
        return iter(self.ranked)

    def __getitem__(self, rank: int) -> Diagnosis:
        return self.ranked[rank]

    @property
    def covered(self) -> float:
        """The probability that one of these is the truth."""
        return min(math.fsum(each.probability for each in self.ranked), 1)

    @property
    def title(self) -> str:
        kind = "likeliest combinations of faults" + " that were found" * (not self.exact)
        doubt = "; the search gave up, and may have missed some" * (not self.exact)
        return f"The {kind}, with probability {self.covered:.4g} in all{doubt}"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each combination, with its `probability`, its `prior` and their `ratio`."""
        import pandas as pd

        rows = [(str(each), *each[1:]) for each in self.ranked]
        frame = pd.DataFrame(rows, pd.RangeIndex(1, 1 + len(rows), name="rank"), Diagnosis._fields)
        frame.attrs["exact"] = self.exact
        return frame


def diagnoses(
    model: Model,
    evidence: Case = None,
    *,
    k: int = 5,
    faults: Chosen = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Diagnoses:
    """The k most probable joint states of the `faults`, by default every cause and fault.

    The other nodes are summed out. Impossible combinations are left out, so there may be fewer
    than k. The evidence and the other keywords are those of `infer`.
    """
    question = Question("diagnoses", model, evidence, at, do, single_fault)
    nodes = {question.number(node.name): node for node in faults_of(model, faults)}
    found, proven = likeliest(question, list(nodes), count_of(k, MOST_DIAGNOSES))
    assumed, spans, ranked = log_total(question, question.assumed), question.layout.spans, []
    asked = np.r_[tuple(spans[number] for number in nodes)]
    for weight, states in found:
        likelihoods = question.assumed.copy()
        likelihoods[asked] = 0
        likelihoods[[spans[number].start + state for number, state in states.items()]] = 1
        prior = log_total(question, likelihoods) - assumed
        pairs = ((node, node.states[states[number]]) for number, node in nodes.items())
        present = {node.name: state for node, state in pairs if state != node.healthy}
        with np.errstate(over="ignore"):
            ranked.append(Diagnosis(present, *np.exp([weight, prior, weight - prior]).tolist()))
    return Diagnoses(tuple(ranked), proven)
