"""Setting up a game: its parts, its prices and its symptom."""

import statistics
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from anticip.errors import EvidenceError, listing
from anticip.inference.evidence import Evidence, likelihood
from anticip.model import Costs, Gate, Model, Node
from anticip.temporal.look import infer
from anticip.troubleshooting.actions import downstream, upstream
from anticip.troubleshooting.coach import Choice, chances
from anticip.troubleshooting.rules import Chosen, Prices, faults_of, is_assumed

_MOST_PARTS, _PARTS_OF_A_CORNER = 36, 18
# Stand-ins for a model with no such costs. With all of them alike, no test would be worth running.
_TESTS_AN_INSPECTION = 5
_INSPECTIONS_A_REPAIR = 2
_SYMPTOMS_TRIED = 8


def as_states(model: Model, evidence: Evidence) -> dict[str, str]:
    found = {}
    for name, finding in evidence.items():
        node = model.nodes[name]
        (possible,) = likelihood(node, finding).nonzero()
        if len(possible) != 1:
            raise EvidenceError(
                f"A symptom is one state, not {finding!r}. Those of {name} are "
                f"{listing(node.states)}."
            )
        found[name] = node.states[possible[0]]
    return found


def parts_of(model: Model, faults: Chosen) -> dict[str, Node]:
    """The chosen nodes, or else the health nodes that no other one causes."""
    found = {node.name: node for node in faults_of(model, faults)}
    if faults is not None:
        return found
    nodes = model.nodes
    return {
        name: node
        for name, node in found.items()
        if not node.parents or upstream(nodes, node.parents).isdisjoint(found)
    }


def corner(
    model: Model, parts: list[str], given: list[str], tests: list[str], random: np.random.Generator
) -> tuple[Model, list[str]]:
    """Of a model with too many parts for a board: those around one sign, with the rest healthy."""
    if len(parts) <= _MOST_PARTS:
        return model, parts
    nodes = model.nodes
    signs = tests or [name for name, node in nodes.items() if node.role == "effect"] or parts
    near = upstream(nodes, given or [signs[random.integers(len(signs))]])
    shuffled = [parts[place] for place in random.permutation(len(parts))]
    kept = set(sorted(shuffled, key=lambda name: name not in near)[:_PARTS_OF_A_CORNER])
    inside = set(given).union(*(downstream(nodes, name) for name in kept))
    small = Model.build({name: model.keywords(name) for name in nodes})
    small.describe(name=model.name, time_unit=model.time_unit, now=model.now)
    sound = {name for name, node in nodes.items() if node.is_health or name in parts} - inside
    # To lose an input is to find it healthy, but for a gate that counts its inputs.
    counted = {
        parent
        for node in nodes.values()
        if isinstance(node.distribution, Gate) and node.distribution.kind != "or"
        for parent in node.parents
    }
    small.remove(*sound - counted)
    for name in sound & counted:
        small.update(name, parents=[], dynamics=None, table=1.0 - nodes[name].axis.active)
    small.remove(*small.nodes.keys() - upstream(small.nodes, inside))
    return small, [name for name in parts if name in kept]


def symptom(
    model: Model,
    parts: Mapping[str, Node],
    tests: Collection[str],
    at: float | None,
    random: np.random.Generator,
) -> dict[str, str]:
    """A sign that the faults often cause, and that leaves much doubt about which one did."""
    faulty = infer(model, at=at, single_fault=list(parts))
    sound = infer(model, at=at, do={name: node.healthy for name, node in parts.items()})
    signs = {
        (name, state): excess
        for name, node in model.nodes.items()
        if name in tests or (node.role == "effect" and name not in parts)
        for state, excess in zip(node.states, faulty.of(name) - sound.of(name), strict=True)
        if state != node.healthy and excess > 1e-9
    }
    if not signs:
        return {}
    weights = np.array(list(signs.values()))
    tried = np.argsort(random.exponential(size=len(signs)) / weights)[:_SYMPTOMS_TRIED]
    cases = [dict([sign]) for sign in map(list(signs).__getitem__, tried)]
    odds = chances(infer(model, pd.DataFrame(cases), at=at, single_fault=list(parts)), parts)
    worth = weights[tried] * np.maximum(1 / (odds**2).sum(axis=-1) - 1, 1e-9)
    return cases[random.choice(len(cases), p=worth / worth.sum())]


def prices_of(
    model: Model, parts: Mapping[str, Node], tests: Mapping[str, Node]
) -> tuple[dict[Choice, float], bool]:
    """The price of each move, and whether any is a stand-in."""
    given = Prices(model)
    found: dict[Choice, float] = {("test", n): given.of(tests[n]) for n in tests}
    usual = _TESTS_AN_INSPECTION * statistics.median([p for p in found.values() if p] or [1])
    unsensed = [is_assumed(node) for node in (*parts.values(), *tests.values())]
    unmended = [is_assumed(node, "fix") and is_assumed(node, "replace") for node in parts.values()]
    no_inspections, no_repairs = all(unsensed[: len(parts)]), all(unmended)
    for name, node in parts.items():
        look = found["inspect", name] = usual if no_inspections else given.of(node)
        cheaper = min(given.of(node, "fix"), given.of(node, "replace"))
        found["repair", name] = _INSPECTIONS_A_REPAIR * look if no_repairs else cheaper
    return found, any(unsensed) or any(unmended)


def priced(model: Model, prices: Mapping[Choice, float], symptoms: Evidence) -> Model:
    """A copy with the game's prices. To see whether a repair has cured the symptoms is free."""

    def with_costs(node: Node) -> Node:
        name = node.name
        look = 0 if name in symptoms else prices.get(("inspect", name), prices.get(("test", name)))
        return replace(node, costs=Costs(look, replace=prices.get(("repair", name))))

    snapshot = model.snapshot()
    return Model.from_snapshot(replace(snapshot, nodes=tuple(map(with_costs, snapshot.nodes))))
