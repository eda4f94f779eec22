"""How each test responds to each fault alone, and how much each fault weighs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from anticip.errors import AnticipError, EvidenceError, ModelError, listing, suggestion
from anticip.inference.evidence import Evidence, likelihood
from anticip.model import Intensities, Lifetime, Model, Node, Table
from anticip.model.curves import Exponential, positive
from anticip.model.distributions import Floats
from anticip.temporal.look import static_view
from anticip.temporal.persistence import fault_shares
from anticip.troubleshooting.rules import Chosen, Prices, faults_of, is_assumed, tests_of
from anticip.troubleshooting.testability_forcing import (
    FREE,
    ancestors,
    check_size,
    follow,
    marginals,
)

Weights = Literal["rate", "probability", "single_fault", "equal"] | Mapping[str, float]
_BASES = {
    "rate": "failure rate",
    "probability": "probability",
    "single_fault": "probability of being the only fault",
    "equal": "count",
}


class Mode(NamedTuple):
    """A fault in one of its unhealthy states."""

    node: Node
    state: int

    @property
    def label(self) -> str:
        name, states = self.node.name, self.node.states
        return name if len(states) == 2 else f"{name}: {states[self.state]}"


@dataclass(frozen=True)
class Responses:
    """The rows of the arrays are the modes, and then the system with no fault."""

    modes: list[Mode]
    tests: list[Node]
    outcomes: Floats
    """P(outcome | that fault alone). Axes: row, test, state; padded with zeros."""
    findings: Floats
    """The likelihood of each finding. Axes: row, finding."""
    weights: Floats
    """Of the modes. They sum to 1."""
    basis: str
    costs: Floats
    exact: bool
    independent: bool
    """Whether a fault's outcomes and findings are independent, and the weights fit the findings."""
    notes: tuple[str, ...]


def responses(
    model: Model,
    evidence: Evidence,
    faults: Chosen,
    tests: Chosen,
    weights: Weights | None,
    usual: tuple[Weights, Weights],
    at: float | None,
) -> Responses:
    """Without `weights`, the first of the `usual` ones that the model has is taken."""
    with model.lock:
        nodes, prices = dict(model.nodes), Prices(model)
        chosen, sensors = faults_of(model, faults), tests_of(model, tests)
        findings = {name: likelihood(model.nodes[name], each) for name, each in evidence.items()}
        static = dict(static_view(model, at)[0].nodes)
    sensors = [node for node in sensors if evidence.get(node.name) is None]
    if faults is None:
        chosen = _failure_modes(nodes, chosen, sensors)
    check_size(sum(len(node.states) - 1 for node in chosen), list(static.values()))
    # A finding on any other root is a setting, which the weights and the tests then depend on.
    picked = {node.name for node in chosen}
    settings = [name for name in findings if name not in picked and not nodes[name].parents]
    parts = {name for name, node in nodes.items() if node.is_health}.difference(settings) | picked
    for name, node in nodes.items():
        if name in settings or (node.dynamics and not node.parents and name not in parts):
            nodes[name] = _set(static, node, findings.pop(name, 1.0))
    coupled = [name for name in settings if static[name].parents]  # with others, through time
    static |= {name: nodes[name] for name in settings if name not in coupled}
    above = {name: ancestors(nodes, [name]) & parts for name in parts}

    chances, exact = _chances(list(static.values()), chosen, above)
    if faults is None:  # a fault that only ever follows from others is a name for them
        chosen = [
            node
            for node in chosen
            if node.dynamics
            or not above[node.name] & picked
            or chances[node.name] @ node.axis.active
        ] or chosen
    modes = [
        Mode(node, int(state)) for node in chosen for state in np.flatnonzero(node.axis.active)
    ]
    if not modes:
        raise ModelError("The faults have no unhealthy states. Give them a second state.")
    shares, basis, notes = _weigh(nodes, modes, chances, weights, usual)

    forced = _alone(nodes, modes, above)
    asked = [*(node.name for node in sensors), *findings]
    found, is_exact, shared = follow(list(nodes.values()), forced, len(modes) + 1, asked)
    most = max((len(node.states) for node in sensors), default=2)
    outcomes = np.zeros((len(modes) + 1, len(sensors), most))
    for column, node in enumerate(sensors):
        outcomes[:, column, : len(node.states)] = found[node.name].T
    seen = np.array([each @ found[name] for name, each in findings.items()])
    unweighed = coupled + _unweighed(nodes, findings, picked, settings)
    if shared:
        notes.append(f"Tests that depend on {listing(shared, 4)} in fact err together.")
    if unweighed:
        notes.append(f"The weights leave out what {listing(unweighed, 4)} says of the causes.")
    return Responses(
        modes,
        sensors,
        outcomes,
        seen.reshape(-1, len(outcomes)).T,
        shares,
        basis,
        np.array([prices.of(node) for node in sensors]),
        exact and is_exact,
        not (shared or unweighed),
        (*notes, *_caveats(nodes.values(), parts, sensors, exact and is_exact)),
    )


def _set(static: Mapping[str, Node], node: Node, finding: Floats | float) -> Node:
    """A root as it is at the time, given its finding."""
    prior = marginals(list(static.values()), {}, 1, [node.name])[0][node.name][:, 0]
    if not (table := prior * finding).any():
        raise EvidenceError(f"The finding on {node.name} has probability 0. Retract it.")
    return replace(node, dynamics=None, distribution=Table(table / table.sum()))


def _unweighed(
    nodes: Mapping[str, Node], findings: Iterable[str], faults: set[str], settings: list[str]
) -> list[str]:
    """The findings that bear on what leads to the faults. Forcing a fault cuts that link."""
    behind = ancestors(nodes, faults).difference(faults, settings)
    return [name for name in findings if behind & {name, *ancestors(nodes, [name], faults)}]


def _failure_modes(nodes: Mapping[str, Node], health: list[Node], tests: list[Node]) -> list[Node]:
    """The faults, and the causes that no fault stands for."""
    stops = {node.name for node in health if node.role == "fault"}
    behind = ancestors(nodes, stops)
    seen = ancestors(nodes, (test.name for test in tests), stops)
    return [n for n in health if n.role == "fault" or n.name in seen or n.name not in behind]


def _alone(
    nodes: Mapping[str, Node], modes: list[Mode], above: Mapping[str, set[str]]
) -> dict[str, np.ndarray]:
    """Each case has one fault. The other parts are healthy, unless it can spread to them."""
    rows: dict[str, list[int]] = {}
    for row, mode in enumerate(modes):
        rows.setdefault(mode.node.name, []).append(row)
    forced = {}
    for name, causes in above.items():
        states = forced[name] = np.full(len(modes) + 1, nodes[name].axis.healthy, np.int16)
        states[[row for cause in causes for row in rows.get(cause, ())]] = FREE
        states[rows.get(name, [])] = [modes[row].state for row in rows.get(name, ())]
    return forced


def _chances(
    static: list[Node], chosen: list[Node], above: Mapping[str, set[str]]
) -> tuple[dict[str, Floats], bool]:
    """Priors. What a fault owes to another chosen one is left out, so nothing counts twice."""
    by_name = {node.name: node for node in chosen}
    cases: dict[frozenset[str], int] = {frozenset(): 0}
    case_of = {
        node.name: cases.setdefault(frozenset(above[node.name] & by_name.keys()), len(cases))
        for node in chosen
        if not node.dynamics
    }
    forced: dict[str, np.ndarray] = {}
    for causes, case in cases.items():
        for name in causes:
            states = forced.setdefault(name, np.full(len(cases), FREE, np.int16))
            states[case] = by_name[name].axis.healthy
    found, exact = marginals(static, forced, len(cases), list(by_name))
    return {name: values[:, case_of.get(name, 0)] for name, values in found.items()}, exact


def _rate(nodes: Mapping[str, Node], mode: Mode) -> float | None:
    """The constant rate at which the fault strikes a healthy system, if it has one."""
    node = mode.node
    match node.dynamics:
        case Lifetime(Exponential(rate)):
            return float(rate * fault_shares(node)[mode.state])
        case Intensities(matrices):
            well = [nodes[name].axis.healthy for name in (*node.drivers, node.name)]
            return float(matrices[(*well, mode.state)])
    return None


def _weigh(
    nodes: Mapping[str, Node],
    modes: list[Mode],
    chances: Mapping[str, Floats],
    weights: Weights | None,
    usual: tuple[Weights, Weights],
) -> tuple[Floats, str, list[str]]:
    if isinstance(weights, Mapping):
        return _given_weights(modes, weights), "the given weights", []
    if weights is not None and (not isinstance(weights, str) or weights not in _BASES):
        raise AnticipError(
            f"weights= is {listing(_BASES)}, or a dict from faults to numbers; not {weights!r:.80}."
            + suggestion(weights, _BASES)
        )
    rates = [_rate(nodes, mode) for mode in modes]
    unrated = [mode.label for mode, rate in zip(modes, rates, strict=True) if rate is None]
    prior = np.array([chances[node.name][state] for node, state in modes])
    well = np.array([chances[node.name][node.axis.healthy] for node, _ in modes])
    figures = {
        "rate": np.zeros(len(modes)) if unrated else np.array(rates),
        "probability": prior,
        "single_fault": prior / well.clip(1e-12),
        "equal": np.ones(len(modes)),
    }
    if weights and not figures[weights].any():
        reason = f"There is no constant failure rate for {listing(unrated)}."
        if weights != "rate" or not unrated:
            reason = f"Every fault has a {_BASES[weights]} of 0."
        raise ModelError(f"{reason} Leave out weights=, or give weights='equal'.")
    basis = next(str(b) for b in (weights or usual[0], usual[1], "equal") if figures[str(b)].any())
    notes = []
    if basis == "equal" and not weights:
        notes.append("No fault can have happened yet, so all weigh the same. Pass a later at=.")
    elif basis != "equal" and (count := sum(node.placeholder for node, _ in modes)):
        notes.append(f"The weights of {count:,} of the {len(modes):,} faults are placeholders.")
    return figures[basis] / figures[basis].sum(), _BASES[basis], notes


def _given_weights(modes: list[Mode], weights: Mapping[str, float]) -> Floats:
    labels = [mode.label for mode in modes]
    if missing := [label for label in labels if label not in weights]:
        raise AnticipError(f"weights= leaves out {listing(missing)}. Give every fault a number.")
    found = np.array([positive(weights[x], f"The weight of {x}", or_zero=True) for x in labels])
    if not found.any():
        raise AnticipError("weights= gives every fault 0. Make at least one of them positive.")
    found /= found.max()
    return np.asarray(found / found.sum())


def _caveats(
    nodes: Iterable[Node], parts: set[str], tests: Sequence[Node], exact: bool
) -> list[str]:
    notes = (
        [] if tests else ["There are no tests. Give the nodes that can be seen the role 'test'."]
    )
    if slow := [n.name for n in nodes if n.name not in parts and {*n.drivers} - {*n.parents}]:
        notes.append(f"What reaches {listing(slow)} only through its rates is not followed.")
    if 0 < (count := sum(map(is_assumed, tests))) < len(tests):
        notes.append(f"{count:,} of the {len(tests):,} tests have no cost, and take a usual one.")
    if not exact:
        notes.append("The model is too wide for exact figures, so these are approximate.")
    return notes
