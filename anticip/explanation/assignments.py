"""The likeliest joint states of some nodes, for `most_probable` and `diagnoses`."""

import math
from collections.abc import Sequence

import numpy as np

from anticip.circuit.factors import Floats
from anticip.circuit.search import Assignment, Best, best_assignments
from anticip.errors import TooWide
from anticip.explanation.question import Question, padded
from anticip.inference import wide
from anticip.inference.narrowing import Narrowed, Part, observed

_GUESSES = (1e-2, 1e-3, 0.0)  # at the probability of the k-th best
_TOO_WIDE = (
    "This model is too wide to search for this evidence. Name the faults that matter in "
    "diagnoses(faults=), or rank the faults one by one with rank_risk."
)


def log_total(question: Question, likelihoods: Floats) -> float:
    """The log probability of a row of likelihoods."""
    if wide.is_narrow(question.ready):
        return float(question.ready.circuit.log_totals(likelihoods[None])[0])
    if untied := question.untied:
        circuit = untied.ready.circuit
        return (
            untied.log_single + circuit.log_totals(padded(likelihoods[None], circuit.width)).item()
        )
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
    if best := _search_by_culprit(question, nodes, k, total):
        return best
    if wide.is_narrow(question.ready) or (beliefs := _beliefs(question, nodes)) is None:
        best = _search(question, question.likelihoods, nodes, k, total)
    else:
        best = _search_among_likely(question, beliefs, nodes, k, total)
    if best is None:
        raise TooWide(_TOO_WIDE)
    return best


def _search(
    question: Question, likelihoods: Floats, nodes: Sequence[int], k: int, total: float
) -> Best | None:
    return _best(Part(question.network, likelihoods, question.ancestry(nodes)), nodes, k, total)


def _search_by_culprit(
    question: Question, nodes: Sequence[int], k: int, total: float
) -> Best | None:
    """If the nodes include all that a single fault is among, their states name the culprit."""
    if not (untied := question.untied):
        return None
    network, culprit = untied.ready.network, len(question.layout.sizes)
    gate = [span.start for span in question.layout.spans].index(untied.several)
    if not set(nodes).issuperset(question.network.parents[gate]):
        return None
    likelihoods = padded(question.likelihoods, network.layout.width)
    part = Part(network, likelihoods, network.ancestry([*observed(network, likelihoods), *nodes]))
    if best := _best(part, [culprit, *nodes], k, total - untied.log_single):
        for each in best.found:
            del each.states[culprit]
    return best


def _best(part: Part, nodes: Sequence[int], k: int, total: float) -> Best | None:
    if (best := best_assignments(part.sizes, part.reduced, nodes, k)) is None:
        return None
    found = [
        Assignment(min(weight - total, 0), {n: states.get(n, part.fixed.get(n, 0)) for n in nodes})
        for weight, states in best.found
    ]
    return Best(found, best.proven)


def _beliefs(question: Question, nodes: Sequence[int]) -> Floats | None:
    """The posteriors of the nodes' states, if they are exact, and 1 for the other states."""
    found, values = question.infer(question.findings), np.ones(question.layout.width)
    for span in (question.layout.spans[node] for node in nodes):
        if found.error is not None and found.error[span].any():
            return None
        values[span] = found.values[span]
    return values


def _search_among_likely(
    question: Question, beliefs: Floats, nodes: Sequence[int], k: int, total: float
) -> Best | None:
    """No assignment is likelier than any one of its states, so the unlikely states can wait.

    Most faults are then absent for certain, which makes a wide model narrow.
    """
    earlier, least = None, 0.0  # the k-th best is known to be at least this likely
    for guess in _GUESSES:
        kept = beliefs >= max(guess, least) * (1 - 1e-9)
        if (best := _search(question, question.likelihoods * kept, nodes, k, total)) is None:
            break
        if len(best.found) == k:
            least = max(least, math.exp(best.found[-1].log_weight))
        if least >= beliefs.max(initial=0, where=~kept):
            return best
        earlier = Best(best.found, False) if best.found else None
    return earlier
