"""`explain`: how much each finding moves a belief."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from anticip.circuit.factors import Floats
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.results import Result, wording
from anticip.explanation.subsets import Subsets
from anticip.inference.choices import Aim, Target
from anticip.inference.evidence import Evidence
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-11  # of log odds


@dataclass(frozen=True, repr=False, eq=False)
class Impact(Result):
    """The findings, those that move the odds of the `target` most coming first.

    For each, `without` is the belief if it is retracted, and `alone` the belief if the others are.
    `factor` is what it multiplies the odds by, given the others: inf if it proves the target.
    """

    target: Target
    belief: float
    prior: float
    findings: dict[str, object]
    without: Floats
    alone: Floats
    factor: Floats
    exact = True

    @property
    def title(self) -> str:
        if not self.findings:
            return f"P({self.target}) = {self.belief:.4g}, with no findings"
        return f"P({self.target}) = {self.belief:.4g}, from {self.prior:.4g} before the findings"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each finding. Its `change` is the belief less the belief `without` it."""
        import pandas as pd

        columns = {
            "finding": [wording(finding) for finding in self.findings.values()],
            "without": self.without,
            "change": np.where(self.factor == 1, 0, self.belief - self.without),
            "factor": self.factor,
            "alone": self.alone,
        }
        return pd.DataFrame(columns, pd.Index(list(self.findings), name="node"))


def explain(
    model: Model,
    evidence: Case = None,
    *,
    target: Aim | None = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Impact:
    """How much each finding moves a belief.

    `target` is a node, for its being unhealthy, or `(node, state)`; by default the likeliest fault.
    The evidence and the other keywords are those of `infer`.
    """
    question = Question("explain", model, evidence, at, do, single_fault)
    aim = question.target(target)
    subsets = Subsets(question, [question.number(aim.node.name)])
    true, false = (subsets.totals(side) for side in question.sides(aim))
    if max(true.together, false.together) == -np.inf:
        question.refuse()
    odds, prior = np.subtract(true[:2], false[:2])
    without, alone = true.without - false.without, true.alone - false.alone
    weights = np.abs(shifts := _shift(odds, without))
    order = np.lexsort((-np.abs(_shift(alone, prior)), -weights.round(9)))
    pairs = list(question.findings.items())
    with np.errstate(over="ignore"):
        factor = np.exp(shifts[order])
    return Impact(
        aim,
        float(_probability(odds)),
        float(_probability(prior)),
        dict(pairs[index] for index in order),
        _probability(without[order]),
        _probability(alone[order]),
        factor,
    )


def _shift(after: Floats, before: Floats) -> Floats:
    """The change of log odds, which is none from certain to certain."""
    same = np.isclose(after, before, rtol=0, atol=_ROUNDING)
    return np.asarray(np.subtract(after, before, out=np.zeros(same.shape), where=~same))


def _probability(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
