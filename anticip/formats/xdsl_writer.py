"""Writing XDSL, the format of GeNIe and SMILE."""

from dataclasses import replace
from graphlib import TopologicalSorter
from xml.etree.ElementTree import Element

import numpy as np

from anticip.formats.reading import DIAGNOSIS_ROLES, MAX_NESTING
from anticip.formats.splitting import table_size
from anticip.formats.writing import Export, distinct, identifier, rows
from anticip.formats.xdsl import APP, ORDER
from anticip.formats.xmltree import add, document, legal
from anticip.model import Deterministic, Gate, Model, Node, NoisyMax, NoisyOr
from anticip.model.node import usual_healthy

_SMALL_TABLE = 2**12
_DIAGNOSIS_TYPES = {role: kind for kind, role in DIAGNOSIS_ROLES.items()} | {"cause": "target"}
_HOLDS = ("labels", "notes", "positions", "roles", "healthy states", "groups", "costs")


def _as_noisy_max(model: Model, node: Node) -> NoisyMax | None:
    """The node as SMILE's noisy-MAX, in which each parent has a state that does nothing."""
    own = node.axis
    match found := node.distribution:
        case NoisyOr(miss=0):
            found = found.as_noisy_max(own)
        case Gate("or" | "nor" | "not" | "and" | "nand" as kind):
            # One active input settles an "or", and one inactive input an "and".
            by_active = kind not in ("and", "nand")
            inputs = (model.nodes[parent].axis.active == by_active for parent in node.parents)
            idle = own.healthy if kind in ("or", "nand") else 1 - own.healthy
            noisy = NoisyOr(tuple(each.astype(float) for each in inputs))
            found = noisy.as_noisy_max(own._replace(healthy=idle))
    if not isinstance(found, NoisyMax):
        return None
    idle_rows = (np.delete(link, found.order[0], axis=1).sum(axis=1) == 0 for link in found.links)
    return found if all(each.any() for each in idle_rows) else None


def _compact(export: Export) -> dict[str, NoisyMax]:
    """The nodes to write as noisy-MAX, which wants their states from severe to mild.

    States are reordered only where the full table would be large.
    """
    model, chosen, turned = export.model, [], []
    for node in export.nodes:
        if not (noisy := _as_noisy_max(model, node)):
            continue
        states = tuple(node.states[index] for index in reversed(noisy.order))
        size = table_size(node, model.nodes)
        if size > _SMALL_TABLE and states != node.states:
            turned.append(model.update(node.name, states=states))
        elif size <= _SMALL_TABLE and (
            states != node.states or isinstance(node.distribution, Gate)
        ):
            continue
        chosen.append(node.name)
    export.lose("the states of {} are reordered, as GeNIe's noisy-MAX needs", turned)
    return {name: noisy for name in chosen if (noisy := _as_noisy_max(model, model.nodes[name]))}


def _noisy_max(element: Element, noisy: NoisyMax) -> None:
    # GeNIe takes the last strength of each parent to be the state that does nothing.
    orders = [np.argsort(-link[:, :-1].sum(axis=1), kind="stable") for link in noisy.links]
    add(element, "strengths", " ".join(str(index) for order in orders for index in order))
    links = (link[order] for link, order in zip(noisy.links, orders, strict=True))
    add(element, "parameters", " ".join(rows(np.vstack([*links, noisy.leak]))))


def _nodes(export: Export, into: Element) -> None:
    compact = _compact(export)
    export.narrow(keep=compact)
    model = export.model
    rest = [node for node in export.nodes if node.name not in compact]
    certain = {n.name for n in rest if isinstance(n.distribution, Gate | Deterministic)}
    tables = export.tables([node for node in rest if node.name not in certain])
    gates = (node for node in export.nodes if isinstance(node.distribution, Gate))
    export.lose(
        "the gates {} become deterministic or noisy-MAX nodes, with the same answers", gates
    )
    for name in TopologicalSorter({n.name: n.parents for n in export.nodes}).static_order():
        node = model.nodes[name]
        tag = "noisymax" if name in compact else "deterministic" if name in certain else "cpt"
        element = add(into, tag, id=name)
        if node.role in _DIAGNOSIS_TYPES:
            element.attrib |= {"diagtype": _DIAGNOSIS_TYPES[node.role], "ranked": "true"}
        for state in node.states:
            fault = {"fault": "true"} if node.is_health and state != node.healthy else {}
            add(element, "state", id=state, **fault)
        if node.parents:
            add(element, "parents", " ".join(node.parents))
        if name in compact:
            _noisy_max(element, compact[name])
        elif name in certain:
            outcomes = model.table(name).argmax(axis=-1).flat
            add(element, "resultingstates", " ".join(node.states[index] for index in outcomes))
        else:
            add(element, "probabilities", " ".join(rows(tables[name])))


def _icon(element: Element, label: str, position: tuple[float, float]) -> None:
    add(element, "name", label)
    add(element, "interior", color="e5f6f7")
    add(element, "outline", color="000080")
    add(element, "font", color="000000", name="Arial", size="8")
    left, top = map(round, position)
    add(element, "position", f"{left} {top} {left + 100} {top + 40}")


def _drawing(export: Export, genie: Element) -> None:
    if export.model.notes:
        add(genie, "comment", export.model.notes)
    deepest = MAX_NESTING - 10
    export.lose(
        "the innermost groups of {} are left out", (n for n in export.nodes if n.group[deepest:])
    )
    nodes = [replace(node, group=node.group[:deepest]) for node in export.nodes]
    groups = dict.fromkeys(n.group[: i + 1] for n in nodes for i in range(len(n.group)))
    # A submodel's id must differ from those of the nodes.
    keys = {group: f"group {index + 1}" for index, group in enumerate(groups)}
    ids = distinct([*export.model.nodes, *keys.values()], identifier)
    pages: dict[tuple[str, ...], Element] = {(): genie}
    for index, node in enumerate(nodes):
        # GeNIe has no automatic place for a node, so those without one go on a grid.
        position = node.position or (20 + 220 * (index % 8), 20 + 140 * (index // 8))
        for group in (node.group[: i + 1] for i in range(len(node.group))):
            if group not in pages:
                pages[group] = add(pages[group[:-1]], "submodel", id=ids[keys[group]])
                _icon(pages[group], group[-1], position)
        element = add(pages[node.group], "node", id=node.name)
        _icon(element, node.label or node.name, position)
        if node.notes:
            add(element, "comment", node.notes)


def write(model: Model) -> tuple[str, list[str]]:
    export = Export(model, [*_HOLDS, "model notes"], identifier, identifier, legal)
    for sentence, concerns in {
        "the roles of {} become GeNIe's target or auxiliary": lambda n: (
            n.role in ("cause", "effect")
        ),
        "the costs to fix and replace {} are left out": lambda n: (
            (n.costs.fix, n.costs.replace) != (None, None)
        ),
        "the healthy states of {} are left out": lambda n: (
            not n.is_health and n.healthy != usual_healthy(n.states)
        ),
        "GeNIe wants two states or more, and {} have one": lambda n: len(n.states) == 1,
    }.items():
        export.lose(sentence, filter(concerns, export.nodes))
    root = Element("smile", version="1.0", id=identifier(model.name))
    order = add(add(root, "properties"), "property", id=ORDER)
    _nodes(export, add(root, "nodes"))
    order.text = " ".join(export.model.nodes)
    if priced := [node for node in export.nodes if node.costs.sense is not None]:
        costs = add(root, "observationcost")
        for node in priced:
            add(add(costs, "node", id=node.name), "cost", repr(node.costs.sense))
    genie = add(add(root, "extensions"), "genie", version="1.0", app=APP, name=export.model.name)
    _drawing(export, genie)
    return document(root), export.losses
