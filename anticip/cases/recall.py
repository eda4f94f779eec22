"""`recall`: the network's posterior, improved by those of the most similar past cases.

After Hoda Nikpour, "Prediction and Explanation by Combined Model-Based and Case-Based Reasoning".
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from anticip.cases.result import Match, Recall
from anticip.cases.retrieval import Index, Query, seen_in, semantics_of
from anticip.cases.suspects import suspects_of
from anticip.errors import AnticipError, ImpossibleEvidence
from anticip.inference.beliefs import Beliefs
from anticip.inference.choices import Chosen
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.inference.one_case import one_case
from anticip.inference.static import check_question
from anticip.model import Case, Model
from anticip.model.node import is_finite
from anticip.temporal.look import checked_single, infer

if TYPE_CHECKING:
    import pandas as pd

THRESHOLD = 0.3
MOST_CASES = 1000


def recall(
    model: Model,
    evidence: "Evidence | pd.Series | None" = None,
    *,
    k: int = 3,
    network_weight: float = 1.0,
    threshold: float = THRESHOLD,
    faults: Chosen = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: bool | Iterable[str] = False,
) -> Recall:
    """Find the `k` cases most like the evidence, and fuse what they say with the network.

    1. Infer from the evidence. `at`, `do` and `single_fault` are as in `infer`.
    2. Score each case: the mean, weighted by relevance, of how alike each of its findings is to
       the best present one. That is 1 if it is shared. Otherwise it is 1 - Π(1 - strength) over
       the loop-free paths of relations between the two that are stronger than `threshold`.
    3. Average the network's posterior, with `network_weight`, and those of the best cases, each
       with its similarity as weight. A case's posterior is P(node | its findings, what it
       confirmed), by the model as it is now. A node that is observed or forced keeps its belief.

    `faults` are the nodes to rank: by default the health nodes, and any that a case confirms.
    """
    check_question("recall", model)
    check_settings(k, network_weight, threshold)
    evidence, ask = one_case("recall", model, evidence), asking(model, at, single_fault)
    with model.lock:
        suspects = suspects_of(model, faults)
        prior, network = ask(), ask(evidence, do=do)
        query = Query(seen_in(model.nodes, evidence), semantics_of(model, threshold))
        index = Index.of(model, model.cases)
        scores = index.similarities(query.likeness)
        matches = []
        for row in index.best(scores, k).tolist():
            case = index.cases[row]
            matches.append(Match(case, scores.item(row), query.reasons(case), *recorded(ask, case)))
    layout = Layout(network.nodes.values())
    held = {*(node for node, _ in query.seen), *(do or ())}
    beliefs = _fused(layout, network, network_weight, matches, held)
    return Recall(tuple(matches), beliefs, network, prior, tuple(suspects), len(index.cases))


def asking(
    model: Model, at: float | None, single_fault: bool | Iterable[str]
) -> Callable[..., Beliefs]:
    """`infer` with these settings, which may be asked many times."""
    return partial(infer, model, at=at, single_fault=checked_single(single_fault))


def check_settings(k: object, network_weight: object, threshold: object) -> None:
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= int(k) <= MOST_CASES:
        raise AnticipError(f"k must be a whole number from 1 to {MOST_CASES:,}, not {k!r}.")
    if not is_finite(network_weight) or network_weight < 0:
        raise AnticipError(f"network_weight must be a number, 0 or more, not {network_weight!r}.")
    if not is_finite(threshold) or not 0 <= threshold <= 1:
        raise AnticipError(f"threshold must be a number from 0 to 1, not {threshold!r}.")


def recorded(ask: Callable[..., Beliefs], case: Case) -> tuple[Beliefs | None, bool]:
    """A case's posterior, and whether the network holds the case possible.

    If it doesn't, what was confirmed still counts: it is forced, and the findings are set aside.
    """
    with suppress(ImpossibleEvidence):
        return ask({**case.findings, **case.confirmed}), True
    return ask(do=case.confirmed, single_fault=False) if case.confirmed else None, False


def _fused(
    layout: Layout, network: Beliefs, weight: float, matches: Sequence[Match], held: Iterable[str]
) -> Beliefs:
    parts = [(match.similarity, match.beliefs) for match in matches if match.beliefs is not None]
    if not parts:
        return network
    parts.append((weight, network))
    weights = np.array([weight for weight, _ in parts])
    weights /= weights.sum()
    values = np.minimum(weights @ [beliefs.values for _, beliefs in parts], 1)
    for name in held:
        values[layout.span(name)] = network.of(name)
    errors = [w * each.error for w, (_, each) in zip(weights, parts, strict=True) if not each.exact]
    return Beliefs(layout, values, network.log_evidence, np.sum(errors, 0) if errors else None)
