"""Actions, and the network that holds what was seen before and after each repair.

A repair makes a part healthy and cuts it from its causes. The part and everything downstream of it
get new values, so the findings there go stale. They stay attached to copies of the nodes as they
were, and so keep what they taught about the parts that were not repaired.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from anticip.errors import AnticipError, listing, suggestion
from anticip.inference.evidence import Evidence, describe
from anticip.model import Deterministic, Model, Node, Table
from anticip.troubleshooting.rules import KINDS, Kind
from anticip.troubleshooting.testability_forcing import ancestors

_MOST_KEPT = 8  # networks for different lists of repairs


@dataclass(frozen=True)
class Action:
    """To sense, fix or replace a node. `state` is the finding, once it has been sensed."""

    kind: Kind
    node: str
    state: Any = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            hint = suggestion(self.kind, KINDS)
            raise AnticipError(
                f"There is no action {self.kind!r}. They are {listing(KINDS)}.{hint}"
            )
        if not isinstance(self.node, str):
            raise AnticipError(f"An action takes the name of one node, not {self.node!r:.80}.")

    def __str__(self) -> str:
        return f"{self.kind} {self.node if self.state is None else describe(self.node, self.state)}"


def upstream(nodes: Mapping[str, Node], names: Collection[str]) -> set[str]:
    """Some nodes and their ancestors."""
    return {*names, *ancestors(nodes, names)}


def downstream(nodes: Mapping[str, Node], part: str, repaired: Collection[str] = ()) -> set[str]:
    """A part and its descendants: what its repair makes stale. `repaired` parts have no causes."""
    children: dict[str, list[str]] = {}
    for name, node in nodes.items():
        for parent in () if name in repaired else node.parents:
            children.setdefault(parent, []).append(name)
    found, stack = {part}, [part]
    while stack:
        new = set(children.get(stack.pop(), ())) - found
        found |= new
        stack += new
    return found


class Aftermath(NamedTuple):
    """A static network, whose first nodes are those of the model as they are after the actions."""

    static: Model
    findings: dict[str, Any]
    """On those nodes, and on their copies."""
    stale: list[tuple[str, Any]]
    """The findings that repairs have overtaken, oldest first."""


def aftermath(
    static: Model, assumed: Evidence, evidence: Evidence, actions: Sequence[Action]
) -> Aftermath:
    """What is `assumed`, such as a single fault, is about the time before the first repair."""
    findings, stale = dict(evidence), []
    nodes, repairs = dict(static.nodes), list[str]()
    live = nodes.keys() - assumed.keys()
    for action in actions:
        if action.kind == "sense":
            findings[action.node] = action.state
            continue
        changed = downstream(static.nodes, action.node, repairs) & live
        repairs.append(action.node)
        stale += [pair for pair in findings.items() if pair[0] in changed]
        nodes, copies = _repaired(static.nodes, nodes, action.node, changed, len(repairs))
        findings = {copies.get(name, name): seen for name, seen in findings.items()}
    if not repairs:
        return Aftermath(static, findings, stale)
    key = static.revision, tuple(repairs), frozenset(findings.keys() - live)
    kept = static.derived.get(__name__, {})
    if key not in kept:
        needed = upstream(nodes, {*live, *findings, *assumed})
        twin = tuple(node for name, node in nodes.items() if name in needed)
        kept = dict(list(kept.items())[1 - _MOST_KEPT :])
        kept[key] = Model.from_snapshot(replace(static.snapshot(), nodes=twin))
        static.derived[__name__] = kept
    return Aftermath(kept[key], findings, stale)


def _repaired(
    first: Mapping[str, Node], nodes: dict[str, Node], part: str, changed: set[str], number: int
) -> tuple[dict[str, Node], dict[str, str]]:
    """The nodes after a repair, and the name of each changed node's copy from before it."""

    def unused(name: str) -> str:
        return unused(f"{name}'") if name in nodes else name

    copies = {name: unused(f"{name} (before repair {number})") for name in changed}
    found, added = dict(nodes), []
    for name, node in nodes.items():
        if name in changed or not changed.isdisjoint(node.parents):
            parents = tuple(copies.get(parent, parent) for parent in node.parents)
            added.append(replace(node, name=copies.get(name, name), parents=parents))
        if name == part:
            found[name] = replace(
                node, parents=(), distribution=Table(np.where(node.axis.active, 0.0, 1))
            )
        elif name in changed and node.is_health:
            # Changing a part that was healthy leaves the parts downstream as they were.
            added.append(
                anew := replace(first[name], name=unused(f"{name} (after repair {number})"))
            )
            was, old, new = np.indices([len(nodes[part].states), *[len(node.states)] * 2])
            choice = Deterministic(np.where(was == nodes[part].axis.healthy, old, new))
            parents = copies[part], copies[name], anew.name
            found[name] = replace(node, parents=parents, distribution=choice)
    return found | {node.name: node for node in added}, copies
