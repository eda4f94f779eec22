"""`conflict`: whether the findings agree, and which one to doubt."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from anticip.circuit.factors import Floats
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.results import Result, wording
from anticip.explanation.subsets import Subsets
from anticip.inference.evidence import Evidence, describe
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd

SUSPICIOUS = 2.0  # bits: the other findings make a suspect at least 4 times less likely


@dataclass(frozen=True, repr=False, eq=False)
class Conflict(Result):
    """`measure` is log2 of Π P(finding) / P(findings), which is above 0 if they disagree.

    For each finding, `prior` is its probability and `expected` that given all the others. `bits` is
    log2 of the first over the second. The suspects come first, the least expected leading.
    """

    measure: float
    findings: dict[str, object]
    prior: Floats
    expected: Floats
    bits: Floats
    exact = True

    @property
    def suspects(self) -> list[str]:
        """The nodes whose findings the others make at least 4 times less likely."""
        return [name for name, x in zip(self.findings, self.bits, strict=True) if x >= SUSPICIOUS]

    @property
    def suspect(self) -> str | None:
        """The node to check first, if there is a suspect."""
        return next(iter(self.suspects), None)

    @property
    def title(self) -> str:
        if self.suspect is None:
            return f"No finding is much at odds with the others; conflict {self.measure:.3g} bits"
        finding = describe(self.suspect, self.findings[self.suspect])
        if self.measure == math.inf:
            return f"Suspect {finding}: the findings cannot hold together, and do without it"
        return (
            f"Suspect {finding}: the other findings give it probability {self.expected[0]:.2g}, "
            f"against {self.prior[0]:.2g} without them; conflict {self.measure:.3g} bits"
        )

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each finding."""
        import pandas as pd

        columns = {
            "finding": [wording(finding) for finding in self.findings.values()],
            "prior": self.prior,
            "expected": self.expected,
            "bits": self.bits,
            "suspect": self.bits >= SUSPICIOUS,
        }
        return pd.DataFrame(columns, pd.Index(list(self.findings), name="node"))


def conflict(
    model: Model,
    evidence: Case = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Conflict:
    """Measure how far the findings disagree, and point at the suspect sensor.

    Impossible evidence has an infinite measure. Only the findings that cause it are then listed:
    those whose retraction makes it possible. If no one finding does, `ImpossibleEvidence` is
    raised. The evidence and the keywords are those of `infer`.
    """
    question = Question("conflict", model, evidence, at, do, single_fault)
    if not question.findings:
        return Conflict(0.0, {}, *np.zeros((3, 0)))
    together, nothing, without, alone = Subsets(question).totals()
    if max([together, *without]) == -math.inf or -math.inf in alone:
        question.refuse()
    listed = np.flatnonzero(without > -math.inf)
    prior, expected = alone[listed] - nothing, together - without[listed]
    bits = ((prior - expected) / math.log(2)).round(10) + 0.0
    # If a sensor is broken, the others explain the case without it: the better, the likelier.
    order = np.lexsort((-without[listed], -bits.clip(max=SUSPICIOUS)))
    pairs = list(question.findings.items())
    measure = ((alone - nothing).sum() - (together - nothing)) / math.log(2)
    return Conflict(
        round(float(measure), 10) + 0.0,
        dict(pairs[index] for index in listed[order]),
        np.exp(prior[order]),
        np.exp(expected[order]),
        bits[order],
    )
