"""Scoring every stored case against some findings, and saying why a case scores as it does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticip.cases.likeness import Path, Semantics
from anticip.inference.evidence import Evidence, likelihood
from anticip.model import Case, CaseBase, Model, Node
from anticip.model.case import Term
from anticip.model.distributions import Floats

Seen = Mapping[Term, float]
_DENSE = 8  # a finding of more than one case in this many is added as a whole vector
_DIGITS = 12  # to which similarities must agree to tie


def seen_in(nodes: Mapping[str, Node], evidence: Evidence) -> Seen:
    """How surely each state was seen: 1 for a plain finding, else its share of the likelihood."""
    seen = {}
    for name, finding in evidence.items():
        node = nodes[name]
        if isinstance(finding, str):
            seen[name, node.states[node.index(finding)]] = 1.0
        elif np.ptp(weights := likelihood(node, finding)):
            shares = zip(node.states, (weights / weights.sum()).tolist(), strict=True)
            seen |= {(name, state): share for state, share in shares if share}
    return seen


@dataclass(frozen=True)
class Reason:
    """What one stored finding adds to a case's similarity.

    `like` is the present finding that matches it best: itself if it is shared, and None if none
    does. `paths` lead from that one to it, and `now` is its node's present state, if that is known.
    """

    finding: Term
    relevance: float
    likeness: float
    like: Term | None
    paths: tuple[Path, ...]
    now: str | None

    @property
    def kind(self) -> str:
        """One of "shared", "related", "differs" and "not observed"."""
        if self.like:
            return "related" if self.paths else "shared"
        return "not observed" if self.now is None else "differs"


class Query:
    """Present findings, with the best match that they offer to each finding of a stored case."""

    def __init__(self, seen: Seen, semantics: Semantics) -> None:
        self.seen, self._semantics = seen, semantics
        self.likeness = dict(seen)
        self._like = {term: term for term in seen}
        for term, sureness in seen.items():
            for other, found in semantics.around(term).items():
                if sureness * found.value > self.likeness.get(other, 0):
                    self.likeness[other], self._like[other] = sureness * found.value, term

    def reasons(self, case: Case) -> tuple[Reason, ...]:
        now = {node: state for (node, state), sureness in self.seen.items() if sureness == 1}
        reasons = []
        for term in case.findings.items():
            like, node = self._like.get(term), term[0]
            paths = self._semantics.around(like)[term].paths if like and like != term else ()
            likeness = self.likeness.get(term, 0.0)
            reasons.append(Reason(term, case.relevance[node], likeness, like, paths, now.get(node)))
        return tuple(sorted(reasons, key=lambda r: (-r.likeness, r.now is None, -r.relevance)))


class Index:
    """For each finding that was asked for, its relevance in every case."""

    def __init__(self, cases: CaseBase) -> None:
        self.cases = cases
        self._totals = np.concatenate([np.zeros(0), *(block.totals for block in cases.blocks)])
        self._totals[self._totals == 0] = 1
        self._columns: dict[Term, tuple[NDArray[np.intp] | slice, NDArray[Any]]] = {}
        self._holders: dict[Term, NDArray[np.intp]] = {}

    @classmethod
    def of(cls, model: Model, cases: CaseBase) -> "Index":
        index: Index | None = model.derived.get(__name__)
        if index is None or index.cases is not cases:
            index = model.derived[__name__] = cls(cases)
        return index

    def _column(self, term: Term) -> tuple[NDArray[np.intp] | slice, NDArray[Any]]:
        if term not in self._columns:
            rows, relevance = self.cases.column("findings", term)
            if len(rows) * _DENSE > len(self.cases):
                whole = np.zeros(len(self.cases), np.uint8 if (relevance == 1).all() else float)
                whole[rows] = relevance
                self._columns[term] = slice(None), whole
            else:
                self._columns[term] = rows, relevance
        return self._columns[term]

    def similarities(self, likeness: Seen) -> Floats:
        """Σ likeness × relevance / Σ relevance, over each case's findings."""
        scores = np.zeros(len(self.cases))
        counts = np.zeros(len(self.cases), np.min_scalar_type(len(likeness)))  # far quicker to add
        for term, value in likeness.items():
            rows, relevance = self._column(term)
            if value == 1 and relevance.dtype == np.uint8:
                counts += relevance
            else:
                scores[rows] += relevance if value == 1 else value * relevance
        scores += counts
        scores /= self._totals
        return scores.round(_DIGITS, out=scores)

    def twins(self, terms: Collection[Term], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Those of the rows whose cases have just these findings."""
        rows = np.extract(self._counts[rows] == len(terms), rows)
        for term in terms if len(rows) else ():
            if term not in self._holders:
                self._holders[term] = np.append(self.cases.column("findings", term)[0], -1)
            holders = self._holders[term]
            rows = rows[holders[holders[:-1].searchsorted(rows)] == rows]
        return rows

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        counts = np.zeros(len(self.cases), np.intp)
        for term in self.cases.terms("findings"):
            counts[self.cases.column("findings", term)[0]] += 1
        return counts

    def best(self, scores: Floats, k: int) -> NDArray[np.intp]:
        """Where the k highest positive scores are. Ties go to the fuller case, then the later."""
        least = -np.partition(-scores, k - 1)[k - 1] if k < len(scores) else 0.0
        above = np.flatnonzero(scores > least)
        tied = np.flatnonzero(scores == least)[::-1] if least > 0 else above[:0]
        if len(tied) > k:
            totals = self._totals[tied]
            bar = np.sort(totals)[-k]
            tied = np.append(tied[totals > bar], tied[totals == bar][:k])
        rows = np.append(above, tied)
        return rows[np.lexsort((-rows, -self._totals[rows], -scores[rows]))[:k]]


def semantics_of(model: Model, threshold: float) -> Semantics:
    """The model's semantic network, kept until the model changes. Hold the model's lock."""
    key = model.revision, threshold
    kept: dict[object, Semantics] = model.derived.get(Semantics.__module__, {})
    if key not in kept:
        kept = {key: Semantics(model.nodes, model.relations, threshold)}
        model.derived[Semantics.__module__] = kept
    return kept[key]
