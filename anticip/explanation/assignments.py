"""The likeliest joint states of some nodes, for `most_probable` and `diagnoses`."""

import math
from collections.abc import Sequence

from anticip.circuit.factors import Floats
from anticip.circuit.search import Assignment, Best, best_assignments
from anticip.errors import TooWide
from anticip.explanation.question import Question
from anticip.inference import wide
from anticip.inference.narrowing import Narrowed, Part

_TOO_WIDE = (
    "This model is too wide to search for this evidence. Name the faults that matter in "
    "diagnoses(faults=), or rank the faults one by one with rank_risk."
)


def log_total(question: Question, likelihoods: Floats) -> float:
    """The log probability of a row of likelihoods."""
    if wide.is_narrow(question.ready):
        return float(question.ready.circuit.log_totals(likelihoods[None])[0])
    narrowed = Narrowed(question.network, likelihoods, patient=True)
    if narrowed.too_wide:
        raise TooWide(_TOO_WIDE, narrowed.too_wide.size())
    return narrowed.solve_core()


def likeliest(question: Question, nodes: Sequence[int], k: int) -> Best:
    """The k best, each with its log probability given the evidence. Other nodes are summed out."""
    if not question.layout.width:
        return Best([Assignment(0.0, {})], True)
    if (total := log_total(question, question.likelihoods)) == -math.inf:
        question.refuse()
    part = Part(question.network, question.likelihoods, question.ancestry(nodes))
    if (best := best_assignments(part.sizes, part.reduced, nodes, k)) is None:
        raise TooWide(_TOO_WIDE)
    found = [
        Assignment(min(weight - total, 0), {n: states.get(n, part.fixed.get(n, 0)) for n in nodes})
        for weight, states in best.found
    ]
    return Best(found, best.proven)
