"""`infer`: the posterior of every node."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError, listing, suggestion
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


def infer(
    model: Model,
    evidence: "Evidence | pd.DataFrame | pd.Series | None" = None,
    *,
    do: Evidence | None = None,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
) -> Beliefs:
    """P(node | evidence) for every node.

    `evidence` maps nodes to findings. A finding is a state, `Not(state, ...)`, or a likelihood for
    each state, as a list or a dict. A DataFrame holds a case in each row and a node in each column;
    an empty cell is not observed.

    `do` maps nodes to states that are forced on them. That says nothing about their causes.

    `method="auto"` is exact unless the model is too wide for this evidence. It then approximates
    with `samples` seeded samples, and `Beliefs.exact` is False. `"exact"` raises `TooWide` instead.

    Raises `ImpossibleEvidence`, which names the findings at fault, if P(evidence) is zero.
    """
    if not isinstance(model, Model):
        raise AnticipError(f"infer takes a Model, not {model!r}. Open a file with read(path).")
    if method not in _METHODS:
        hint = suggestion(method, _METHODS)
        raise AnticipError(f"There is no method {method!r}. They are {listing(_METHODS)}.{hint}")
    if do is not None and not isinstance(do, Mapping):
        raise EvidenceError(f"do= must be a dict from nodes to states, not {do!r}.")
    do = do or {}
    ready = compiled(model, frozenset(do) if do else _NOTHING)
    question = _Question(ready, do, wide.Settings(method, samples, seed))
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
        raise impossible(cases.findings(row), question.is_impossible, do, cases.label(row))
    return Beliefs(ready.layout, values, logs + cases.log_scales, error, cases.labels)


class _Question:
    """A compiled model under its interventions, to which evidence is put."""

    def __init__(self, ready: Compiled, do: Evidence, settings: wide.Settings) -> None:
        self.ready, self.do, self.settings = ready, do, settings
        self.forced: Any = None
        if do:
            nodes = ready.layout.nodes
            states = {name: nodes[name].states[nodes[name].index(do[name])] for name in do}
            self.forced = encode(ready.layout, states)[0]

    def one(self, evidence: Evidence) -> Beliefs:
        likelihoods, log_scale = encode(self.ready.layout, evidence)
        values, logs, error = self.answer(likelihoods[None])
        log_evidence = logs.item() + log_scale if evidence else 0.0
        if log_evidence == -np.inf:
            raise impossible(evidence, self.is_impossible, self.do)
        return Beliefs(
            self.ready.layout, values[0], log_evidence, None if error is None else error[0]
        )

    def answer(self, likelihoods: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The posteriors, log P(evidence) and errors of some cases."""
        if self.do:
            likelihoods *= self.forced
        if (
            wide.is_narrow(self.ready)
            and self.settings.method != "approximate"
            and len(likelihoods)
        ):
            return *self.ready.circuit.posteriors(likelihoods), None
        return wide.answer(self.ready, likelihoods, self.settings)

    def is_impossible(self, evidence: Evidence) -> bool:
        likelihoods = encode(self.ready.layout, evidence)[0]
        if self.do:
            likelihoods *= self.forced
        if wide.is_narrow(self.ready):
            return bool(self.ready.circuit.log_totals(likelihoods[None])[0] == -np.inf)
        return wide.is_impossible(self.ready, likelihoods)
