"""`infer`: one look at a model, at one time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from anticip.errors import EvidenceError, TooWide
from anticip.inference.beliefs import Beliefs
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.inference.single import ExactlyOne
from anticip.inference.static import Method, check_question, infer_static
from anticip.inference.wide import Settings
from anticip.model import Model, Node, Snapshot
from anticip.model.keywords import names
from anticip.temporal.history import time_of
from anticip.temporal.still import frozen

if TYPE_CHECKING:
    import pandas as pd

_SINGLE = "single_fault"


@dataclass(frozen=True)
class _View:
    """What a model looks like at a time. The static network may have helper nodes after its own."""

    key: tuple[int, float | None, object]
    static: Model | None
    layout: Layout | None = None
    assumed: Evidence | None = None
    dynamic: Snapshot | None = None
    """Set instead, where no static network fits."""


def infer(
    model: Model,
    evidence: "Evidence | pd.DataFrame | pd.Series | None" = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: bool | Iterable[str] = False,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
) -> Beliefs:
    """P(node | evidence) for every node, at the time `at`, by default `model.now`.

    `evidence` maps nodes to findings. A finding is a state, `Not(state, ...)`, or a likelihood for
    each state, as a list or a dict. A DataFrame holds a case in each row and a node in each column;
    an empty cell is not observed.

    `do` maps nodes to states that are forced on them. That says nothing about their causes.

    `single_fault=True` assumes that exactly one root cause or fault is present; a list names other
    nodes instead. `log_evidence` is then given that assumption.

    `method="auto"` is exact unless the model is too wide for this evidence. It then approximates
    with `samples` seeded samples, and `Beliefs.exact` is False. `"exact"` raises `TooWide` instead.

    Raises `ImpossibleEvidence`, which names the findings at fault, if P(evidence) is zero.
    """
    check_question("infer", model, method)
    view, settings = _view_of(model, at, single_fault), Settings(method, samples, seed)
    if view.layout is None:
        return infer_static(model, evidence, do, settings)
    if view.static is not None:
        found = infer_static(view.static, evidence, do, settings, view.assumed)
    elif do or not isinstance(evidence, Mapping | None):
        raise TooWide(
            "Too many processes depend on one another for do= or a table of cases. "
            "Give one case at a time, as a dict."
        )
    else:
        found = _by_forecast(view, evidence or {}, settings)
    width = view.layout.width
    error = None if found.error is None else found.error[..., :width]
    labels = found.index if found.dim else None
    return Beliefs(view.layout, found.values[..., :width], found.log_evidence, error, labels)


def static_view(
    model: Model, at: float | None = None, single_fault: bool | Iterable[str] = False
) -> tuple[Model, Evidence]:
    """The static network that `infer` asks, and the findings that it assumes. Don't edit it.

    Its nodes are the model's, in order, and then any helpers. It is kept with its circuits.
    """
    view = _view_of(model, at, single_fault)
    if view.dynamic is not None:
        raise TooWide(
            "Too many processes depend on one another to be seen as one static network. "
            "infer and forecast still answer."
        )
    return view.static or model, view.assumed or {}


def checked_single(single_fault: bool | Iterable[str]) -> bool | tuple[str, ...]:
    """`single_fault=` in a form that can be compared, and passed on more than once."""
    if isinstance(single_fault, bool):
        return single_fault
    return names(single_fault, "node", "single_fault=")


def _view_of(model: Model, at: float | None, single_fault: bool | Iterable[str]) -> _View:
    single_fault = checked_single(single_fault)
    at = None if at is None else time_of(at, "at=")
    view: _View | None = model.derived.get(__name__)
    if view is None or view.key != (model.revision, at, single_fault):
        view = model.derived[__name__] = _view(model, at, single_fault, view)
    return view


def _view(
    model: Model, at: float | None, single: bool | tuple[str, ...], previous: _View | None
) -> _View:
    with model.lock:
        snapshot, key = model.snapshot(), (model.revision, at, single)
    time = snapshot.now if at is None else at
    if single is False and not any(node.dynamics for node in snapshot.nodes):
        return _View(key, None)
    layout, assumed = Layout(snapshot.nodes), {}
    if single is not False:
        gate = single_fault_gate(layout, single)
        snapshot, assumed = replace(snapshot, nodes=(*snapshot.nodes, gate)), {gate.name: "True"}
    try:
        static = Model.from_snapshot(frozen(snapshot, time))
    except TooWide:
        return _View(key, None, layout, assumed, replace(snapshot, now=time))
    if previous and previous.static:  # only numbers change with the time, so its circuits serve
        static.derived = dict(previous.static.derived)
        static.revision = previous.static.revision + 1
    return _View(key, static, layout, assumed)


def single_fault_gate(layout: Layout, listed: bool | tuple[str, ...]) -> Node:
    """A node that is "True" when exactly one of the listed nodes, or of the root faults, is."""
    if isinstance(listed, bool):
        listed = tuple(n.name for n in layout.nodes.values() if n.is_health and not n.parents)
    if not listed:
        raise EvidenceError(
            "single_fault= needs some faults. Give roots the role 'fault' or 'cause', or list them."
        )
    name = _SINGLE
    while name in layout.nodes:
        name += "'"
    parents = tuple(layout.nodes[each].name for each in listed)
    return Node(name, ("False", "True"), parents, ExactlyOne("k_of_n"), "False")


def _by_forecast(view: _View, evidence: Evidence, settings: Settings) -> Beliefs:
    from anticip.temporal.forecast import forecast

    assert view.dynamic is not None
    model, assumed = Model.from_snapshot(view.dynamic), view.assumed or {}

    def look(findings: Evidence) -> Beliefs:
        return forecast(model, [model.now], [(model.now, findings)], **settings._asdict())

    found = look({**evidence, **assumed})
    total = found.log_evidence - (look(assumed).log_evidence if assumed else 0.0)
    error = None if found.error is None else found.error[0]
    return Beliefs(Layout(view.dynamic.nodes), found.values[0], total, error)
