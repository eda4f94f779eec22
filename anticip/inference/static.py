"""The posterior of every node of a static network."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError, ImpossibleEvidence, listing, suggestion
from anticip.inference import wide
from anticip.inference.beliefs import Beliefs
from anticip.inference.compiled import Compiled, compiled
from anticip.inference.conflict import impossible
from anticip.inference.evidence import Evidence, encode
from anticip.model.model import Model

if TYPE_CHECKING:
    import pandas as pd

Method = Literal["auto", "exact", "approximate"]
_METHODS = get_args(Method)
_NOTHING: frozenset[str] = frozenset()


def check_question(verb: str, model: object, method: object = "auto") -> None:
    if not isinstance(model, Model):
        raise AnticipError(f"{verb} takes a Model, not {model!r:.80}. Open a file with read(path).")
    if not isinstance(method, str) or method not in _METHODS:
        hint = suggestion(method, _METHODS)
        raise AnticipError(f"There is no method {method!r}. They are {listing(_METHODS)}.{hint}")


def infer_static(
    model: Model,
    evidence: "Evidence | pd.DataFrame | pd.Series | None",
    do: Evidence | None,
    settings: wide.Settings,
    assumed: Evidence | None = None,
) -> Beliefs:
    """The posteriors by the tables alone, given the evidence and the `assumed` findings."""
    if do is not None and not isinstance(do, Mapping):
        raise EvidenceError(f"do= must be a dict from nodes to states, not {do!r}.")
    do = do or {}
    ready = compiled(model, frozenset(do) if do else _NOTHING)
    question = _Question(ready, do, settings, assumed or {})
    if evidence is None or isinstance(evidence, dict | Mapping):
        return question.one(evidence or {})

    import pandas as pd

    from anticip.inference.cases import Cases

    if isinstance(evidence, pd.Series):
        return question.one(Cases(ready.layout, evidence.to_frame().T).findings(0))
    if not isinstance(evidence, pd.DataFrame):
        raise EvidenceError(
            f"Evidence must be a dict from nodes to findings, or a DataFrame; got {evidence!r:.80}."
        )
    cases = Cases(ready.layout, evidence)
    values, logs, error = question.answer(cases.likelihoods)
    for row in np.flatnonzero(logs == -np.inf)[:1].tolist():
        raise impossible(
            cases.findings(row), question.is_impossible, question.context, cases.label(row)
        )
    return Beliefs(
        ready.layout, values, logs + cases.log_scales - question.log_assumed, error, cases.labels
    )


class _Question:
    """A compiled model under its interventions, to which evidence is put."""

    def __init__(
        self, ready: Compiled, do: Evidence, settings: wide.Settings, assumed: Evidence
    ) -> None:
        self.ready, self.settings = ready, settings
        self.forced: Floats | None = None
        self.context, self.log_assumed = "", 0.0
        if do or assumed:
            nodes = ready.layout.nodes
            states = {name: nodes[name].states[nodes[name].index(do[name])] for name in do}
            self.forced = encode(ready.layout, {**states, **assumed})[0]
            terms = [f"do({name}={state})" for name, state in states.items()] + list(assumed)
            self.context = f" under {', '.join(terms)}"
        if assumed:
            self.log_assumed = self.answer(np.ones((1, ready.layout.width)))[1].item()
            if self.log_assumed == -np.inf:
                raise ImpossibleEvidence(
                    f"Nothing is possible{self.context}: no fault can be present, or several must "
                    "be. New parts have not failed yet, so give them an age, or pass at=."
                )

    def one(self, evidence: Evidence) -> Beliefs:
        likelihoods, log_scale = encode(self.ready.layout, evidence)
        values, logs, error = self.answer(likelihoods[None])
        log_evidence = logs.item() + log_scale - self.log_assumed if evidence else 0.0
        if log_evidence == -np.inf:
            raise impossible(evidence, self.is_impossible, self.context)
        return Beliefs(
            self.ready.layout, values[0], log_evidence, None if error is None else error[0]
        )

    def answer(self, likelihoods: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The posteriors, log P(evidence) and errors of some cases."""
        if self.forced is not None:
            likelihoods *= self.forced
        if (
            wide.is_narrow(self.ready)
            and self.settings.method != "approximate"
            and len(likelihoods)
        ):
            return *self.ready.circuit.posteriors(likelihoods, promptly=True), None
        return wide.answer(self.ready, likelihoods, self.settings)

    def is_impossible(self, evidence: Evidence) -> bool:
        likelihoods = encode(self.ready.layout, evidence)[0]
        if self.forced is not None:
            likelihoods *= self.forced
        if wide.is_narrow(self.ready):
            return bool(self.ready.circuit.log_totals(likelihoods[None])[0] == -np.inf)
        return wide.is_impossible(self.ready, likelihoods)
