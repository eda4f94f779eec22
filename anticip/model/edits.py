"""What adding or updating a node changes, worked out before the model is touched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from anticip.errors import ModelError
from anticip.model import reshape, retiming
from anticip.model.distributions import Gate, NoisyMax, NoisyOr, check_table_size
from anticip.model.keywords import check_known, descriptive_fields, keywords_of, names, text
from anticip.model.node import Node, state_index, usual_healthy
from anticip.model.specify import KINDS, MODIFIERS, parents_named, specify

TOLERANCE = 1e-6
MAX_STATES = 10_000


def check_acyclic(parents: Mapping[str, Sequence[str]]) -> None:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        path = error.args[1]
        raise ModelError(
            f"That would make a cycle: {' → '.join(path)}. Remove one of these arcs.", path[0]
        ) from None


def _states(name: str, values: object) -> tuple[str, ...]:
    states = names(values, "state", name)
    if not 1 <= len(states) <= MAX_STATES:
        raise ModelError(f"{name} has {len(states):,} states. Give it 1 to {MAX_STATES:,}.", name)
    return states


def outline(name: str, keywords: Mapping[str, Any]) -> Node:
    """A new node with all but its distribution, which needs its parents' states."""
    name = text(name, "A node's name", blank=False)
    check_known(name, keywords)
    states = _states(name, keywords.get("states", ("ok", "failed")))
    healthy = states[state_index(name, states, keywords.get("healthy", usual_healthy(states)))]
    numbered = any(kind in keywords for kind in KINDS) or keywords.get("dynamics") is not None
    fields = {"placeholder": not numbered}
    fields |= descriptive_fields(name, keywords)
    parents = parents_named(name, keywords) or ()
    return Node(name, states, parents, Gate("or"), healthy, **fields)  # type: ignore[arg-type]


def completed(
    node: Node, nodes: Mapping[str, Node], keywords: Mapping[str, Any], tolerance: float = TOLERANCE
) -> Node:
    """The node with the distribution that the keywords give."""
    try:
        parents = [nodes[parent] for parent in node.parents]
    except ModelError as error:
        raise ModelError(
            f"{node.name} needs a parent that is missing. {error}", node.name
        ) from None
    if node.dynamics and not any(kind in keywords for kind in KINDS):  # a process starts healthy
        start = ~node.axis.active
        shape = [*(len(parent.states) for parent in parents), len(start)]
        check_table_size(shape, node.name)
        keywords = {**keywords, "table": np.broadcast_to(start, shape)}
    return replace(node, distribution=specify(node, parents, keywords, tolerance))


def updated(nodes: Mapping[str, Node], name: str, keywords: Mapping[str, Any]) -> list[Node]:
    """The node after `Model.update`, and those of its children that change with it."""
    check_known(name, keywords)
    node = nodes[name]
    replaced = any(kind in keywords for kind in KINDS)
    children: list[Node] = []
    if "states" in keywords or "healthy" in keywords:
        node, children = _restated(nodes, node, keywords, carry=not replaced)
    parents = parents_named(name, keywords)
    if parents is not None and parents != node.parents:
        if gained := set(parents) - set(node.parents):
            check_acyclic({each.name: each.parents for each in nodes.values()} | {name: parents})
        if not replaced:
            was, now = ([nodes[each] for each in side] for side in (node.parents, parents))
            node = replace(node, distribution=reshape.with_parents(node, was, now))
            if gained and isinstance(node.distribution, NoisyOr):
                node = replace(node, placeholder=True)
        node = replace(node, parents=parents)
    if replaced or any(modifier in keywords for modifier in MODIFIERS):
        numbers = {
            **_still_applying(nodes, nodes[name] if replaced else node, keywords),
            **keywords,
        }
        node = replace(completed(node, nodes, numbers), placeholder=False)
    old, fields = nodes[name], descriptive_fields(name, keywords)
    if "dynamics" not in fields:
        fields["dynamics"] = retiming.carried(old, node, nodes)
    elif fields["dynamics"] and node.placeholder and not node.parents:
        # The dynamics are the numbers now, and the stand-in table must not say "half are failed".
        if not old.dynamics:
            node = completed(replace(node, **fields), nodes, {})
        node = replace(node, placeholder=False)
    elif old.dynamics and not (fields["dynamics"] or replaced or node.parents):
        # A table that only said "it starts healthy" is no estimate of how often it has failed.
        certain = node.distribution.expand([], node.axis)[node.axis.healthy] == 1
        node = replace(node, placeholder=node.placeholder or bool(certain))
    node = replace(node, **fields)
    retiming.check(node, nodes)
    changed = {each.name: each for each in (node, *children)}
    for each in nodes.values() if node.states != old.states else ():
        if name in each.drivers:
            changed[each.name] = retiming.after_restating(changed.get(each.name, each), old, node)
    return list(changed.values())


def renamed(nodes: Iterable[Node], old: str, new: str) -> list[Node]:
    """The nodes with one name changed. Those that don't use it stay the same objects."""

    def changed(node: Node) -> Node:
        if old in node.parents:
            return replace(node, parents=tuple(new if p == old else p for p in node.parents))
        return replace(node, name=new) if node.name == old else node

    return [retiming.renamed(changed(node), old, new) for node in nodes]


def _still_applying(
    nodes: Mapping[str, Node], node: Node, keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """New strengths keep the leak, and a new leak keeps the strengths."""
    if not isinstance(node.distribution, Gate | NoisyOr | NoisyMax):
        return {}
    old: dict[str, Any] = {**keywords_of(node, [nodes[parent] for parent in node.parents])}
    if any(kind in keywords and kind not in old for kind in KINDS):
        return {}
    if keywords.get("gate", "k_of_n") != "k_of_n":
        return {}
    if "noisy_max" in keywords and list(keywords.get("states", node.states)) != list(node.states):
        return {}
    return {key: value for key, value in old.items() if key in KINDS or key in MODIFIERS}


def _restated(
    nodes: Mapping[str, Node], node: Node, keywords: Mapping[str, Any], *, carry: bool
) -> tuple[Node, list[Node]]:
    states = _states(node.name, keywords.get("states", node.states))
    mapping = reshape.match_states(node.states, states)
    children = [each for each in nodes.values() if node.name in each.parents]
    # Renaming states must not change an answer, so a healthy state that is read stays put.
    is_read = any(isinstance(each.distribution, Gate | NoisyOr) for each in (node, *children))
    was_chosen = node.healthy != usual_healthy(node.states)
    if "healthy" in keywords:
        healthy = states[state_index(node.name, states, keywords["healthy"])]
    elif node.axis.healthy in mapping and (is_read or was_chosen or node.healthy in states):
        healthy = states[mapping.index(node.axis.healthy)]
    else:
        healthy = usual_healthy(states)
    new = replace(node, states=states, healthy=healthy)
    if carry:
        parents = [nodes[parent] for parent in node.parents]
        new = replace(new, distribution=reshape.with_own_states(node, parents, mapping))
    return new, [
        replace(
            child,
            distribution=reshape.with_parent_states(child, node, mapping, new.axis),
            placeholder=child.placeholder
            or (None in mapping and not isinstance(child.distribution, Gate)),
        )
        for child in children
    ]
