"""`evaluate_recall`: whether the cases improve on the network."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from html import escape
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.cases.reading import read_cases
from anticip.cases.recall import THRESHOLD, asking, check_settings, recorded
from anticip.cases.retrieval import Index, Query, semantics_of
from anticip.cases.suspects import places_of, suspects_of
from anticip.circuit.swarm import generator
from anticip.errors import AnticipError, ImpossibleEvidence, ModelError, TooWide
from anticip.inference.beliefs import Beliefs
from anticip.inference.choices import Chosen
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Case, Model
from anticip.model.case import Term
from anticip.model.distributions import Floats
from anticip.progress import counted, shown
from anticip.tables import Source

METHODS = ("network", "cases", "fused")
_BATCH = 256


@dataclass(frozen=True, repr=False, eq=False)
class RecallEvaluation:
    """How often each method ranks a confirmed fault first.

    `hits` has a row for each case that was tried, and a column for each method. `twins` counts
    the tried cases that recalled another with just the same findings.
    """

    hits: pd.DataFrame
    twins: int = 0
    synthetic: int = 0
    exact: bool = True

    @property
    def accuracy(self) -> "pd.Series[float]":
        return self.hits.mean().rename("accuracy")

    def to_pandas(self) -> pd.DataFrame:
        """Each accuracy with its 95% Wilson interval, and how the fusion compares with it.

        `fixed` counts the cases that only the fusion gets right and `spoilt` the reverse. `p` is
        the sign test on those two. Both it and the interval take the cases to be independent.
        """
        from scipy.stats import binomtest

        rows, fused = [], self.hits["fused"]
        for _, hits in self.hits.items():
            interval = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
            fixed, spoilt = int((fused & ~hits).sum()), int((hits & ~fused).sum())
            p = binomtest(fixed, fixed + spoilt).pvalue if fixed + spoilt else 1.0
            rows.append((hits.mean(), interval.low, interval.high, fixed, spoilt, p))
        columns = ["accuracy", "low", "high", "fixed", "spoilt", "p"]
        return pd.DataFrame(rows, self.hits.columns.rename("method"), columns)

    def _title(self) -> str:
        notes = {
            f"{self.synthetic:,} are synthetic": self.synthetic,
            f"{self.twins:,} recalled a twin, which twins=False would hide": self.twins,
            "the probabilities are approximate": not self.exact,
        }
        return "; ".join([f"Accuracy on {len(self.hits):,} cases", *filter(notes.get, notes)])

    def __repr__(self) -> str:
        scores = ", ".join(f"{method} {value:.3f}" for method, value in self.accuracy.items())
        return f"{self._title()}\n  {scores}"

    def _repr_html_(self) -> str:
        table = self.to_pandas().to_html(float_format="{:.3g}".format)
        return shielded(f"<p>{escape(self._title())}</p>", table)


def evaluate_recall(
    model: Model,
    cases: Iterable[Case] | Source | None = None,
    *,
    k: int = 3,
    network_weight: float = 1.0,
    threshold: float = THRESHOLD,
    faults: Chosen = None,
    at: float | None = None,
    single_fault: bool | Iterable[str] = False,
    twins: bool = True,
    most: int = 2000,
    seed: int = 0,
    progress: bool = True,
) -> RecallEvaluation:
    """Diagnose each case from its findings by the network, by the other cases, and by both.

    A method is right if its likeliest fault state is one that the case confirmed. The settings are
    those of `recall`. Cases that confirm no fault are not tried, and of more than `most`, a seeded
    sample is. With `twins=False`, cases with just the same findings are left out together.

    The network is not learnt anew without each case. If it was learnt from these cases, that
    flatters it: pass as `cases` some that neither it nor the case base has seen, or a table of
    them as `read_cases` takes it.
    """
    check_question("evaluate_recall", model)
    check_settings(k, network_weight, threshold)
    if not isinstance(most, Integral) or most < 1:
        raise AnticipError(f"most= must be a whole number, 1 or more, not {most!r}.")
    model = model.copy()
    pool = model.cases
    if cases is not None:
        holder = model.copy()
        holder.remove_case(*pool.names)
        if isinstance(cases, str | os.PathLike | pd.DataFrame):
            read_cases(holder, cases)
        else:
            holder.add_cases(cases)
        pool = holder.cases
    suspects = suspects_of(model, faults, pool)
    rows = np.unique(np.concatenate([[], *(pool.column("confirmed", s)[0] for s in suspects)]))
    if not len(rows):
        raise ModelError("No case confirms a fault. Give cases confirmed=, or choose faults=.")
    rows = np.sort(generator(seed).permutation(rows.astype(np.intp))[:most])
    tried = [pool[row] for row in rows.tolist()]
    own = rows if cases is None else None
    with shown() if progress else nullcontext():
        trials = Trials(model, tried, suspects, at=at, single_fault=single_fault)
        trials.retrieve(k, threshold, own, twins)
    hits = pd.DataFrame(
        trials.hits(k, network_weight), pd.Index([case.name for case in tried], name="case")
    )
    return RecallEvaluation(hits, trials.twins, sum(c.synthetic for c in tried), trials.exact)


class Trials:
    """Some cases put to a model. Once retrieved, any k and weight are scored at once."""

    def __init__(
        self,
        model: Model,
        tried: Sequence[Case],
        suspects: Sequence[Term],
        *,
        at: float | None = None,
        single_fault: bool | Iterable[str] = False,
    ) -> None:
        self._model, self._tried = model, tried
        self._ask = asking(model, at, single_fault)
        self._places = places_of(Layout(model.nodes.values()), suspects)
        self._right = np.array([[c.confirmed.get(n) == s for n, s in suspects] for c in tried])
        self._held = np.array([[node in c.findings for node, _ in suspects] for c in tried])
        self.exact, self.twins = True, 0
        self._network = self._posteriors([Case(case.name, case.findings) for case in tried])[0]

    def retrieve(
        self, k: int, threshold: float, own: NDArray[np.intp] | None = None, twins: bool = True
    ) -> None:
        """Find each one's best cases. `own` says where the tried cases are among the model's."""
        index, semantics = Index(self._model.cases), semantics_of(self._model, threshold)
        self._rows = np.full((len(self._tried), k), -1)
        self._weights = np.zeros(self._rows.shape)
        for number, case in enumerate(counted("Recalling", self._tried)):
            seen = dict.fromkeys(case.findings.items(), 1.0)
            scores = index.similarities(Query(seen, semantics).likeness)
            if own is not None:
                scores[own[number]] = 0
            same = index.twins(seen, np.flatnonzero(scores == 1))
            if not twins:
                scores[same] = 0
            best = index.best(scores, k)
            self.twins += bool(np.isin(best, same).any())
            self._rows[number, : len(best)], self._weights[number, : len(best)] = best, scores[best]
        needed, places = np.unique(self._rows, return_inverse=True)
        found = [index.cases[row] if row >= 0 else Case("", {}) for row in needed.tolist()]
        self._recorded, counts = self._posteriors(found)
        self._rows = places.reshape(self._rows.shape)
        self._weights *= counts[self._rows]

    def hits(self, k: int, network_weight: float) -> dict[str, NDArray[np.bool_]]:
        weights, network = self._weights[:, :k], self._network
        summed = sum(
            w[:, None] * self._recorded[r] for w, r in zip(weights.T, self._rows.T, strict=False)
        )
        total = weights.sum(axis=1, keepdims=True)
        summed = np.where(self._held, total * network, summed)
        fused = np.where(total > 0, summed + network_weight * network, network)
        return dict(zip(METHODS, map(self._is_right, (network, summed, fused)), strict=True))

    def _is_right(self, scores: Floats) -> NDArray[np.bool_]:
        """A method with nothing to say is wrong."""
        right: NDArray[np.bool_] = self._right[np.arange(len(scores)), scores.argmax(axis=1)]
        return right & scores.any(axis=1)

    def _posteriors(self, cases: Sequence[Case]) -> tuple[Floats, NDArray[np.bool_]]:
        """The suspects' recorded probabilities, and whether each case has any."""
        values, counts = np.zeros((len(cases), len(self._places))), np.ones(len(cases), bool)
        for start in counted("Inferring", range(0, len(cases), _BATCH)):
            batch = cases[start : start + _BATCH]
            frame = pd.DataFrame([{**c.findings, **c.confirmed} for c in batch], dtype=object)
            answers: list[tuple[slice, Beliefs | None]]
            try:
                answers = [(slice(start, start + _BATCH), self._ask(frame))]
            except (ImpossibleEvidence, TooWide):
                answers = [
                    (slice(row, row + 1), recorded(self._ask, case)[0])
                    for row, case in enumerate(batch, start)
                ]
            for span, beliefs in answers:
                counts[span] = beliefs is not None
                if beliefs is not None:
                    values[span] = beliefs.values[..., self._places]
                    self.exact &= beliefs.exact
        return values, counts
