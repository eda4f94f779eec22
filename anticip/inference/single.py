"""A single fault among roots as one variable, the culprit, which unties a wide network.

Tests that share faults tangle a network. Given the culprit, every one of those faults is known.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats, log
from anticip.inference.layout import Layout
from anticip.model.distributions import Deterministic, Gate, NoisyOr, Table
from anticip.model.node import Node

_MOST_ENTRIES = 2**24


class ExactlyOne(Gate):
    """The gate that `single_fault=` adds, and assumes to be true."""

    def fires(self, active: NDArray[np.intp], inputs: int) -> NDArray[np.bool_]:
        return np.asarray(active == 1)


def with_culprit(layout: Layout, gate: Node) -> tuple[Layout, float] | None:
    """The same network given that the gate is true, with the culprit last; and log P(that).

    None if the gate's inputs are not roots, or are too many, or no single fault is possible.
    """
    roots = [layout.nodes[name] for name in gate.parents]
    count = sum(len(root.states) - 1 for root in roots)
    if any(root.parents for root in roots) or not 0 < count * layout.width <= _MOST_ENTRIES:
        return None
    states: dict[str, NDArray[np.intp]] = {}
    logs, start = np.zeros(count), 0
    for root in roots:
        faulty = np.flatnonzero(root.axis.active)
        states[root.name] = np.full(count, root.axis.healthy)
        states[root.name][start : start + len(faulty)] = faulty
        start += len(faulty)
        logs += log(root.distribution.expand([], root.axis))[states[root.name]]
    if (total := float(np.logaddexp.reduce(logs))) == -np.inf:
        return None

    name = max(layout.nodes, key=len) + "'"
    culprit = Node(name, tuple(map(str, range(count))), (), Table(np.exp(logs - total)), "0")
    nodes = dict(layout.nodes) | {name: culprit}
    nodes[gate.name] = replace(gate, parents=(), distribution=Table(np.array([0.0, 1.0])))
    for node in layout.nodes.values():
        if node.name in states:
            outcomes = Deterministic(states[node.name])
            nodes[node.name] = replace(node, parents=(name,), distribution=outcomes)
        elif isinstance(node.distribution, NoisyOr) and states.keys() & node.parents:
            links = dict(zip(node.parents, node.distribution.strengths, strict=True))
            fired: Floats = np.zeros(count)
            for parent in [parent for parent in links if parent in states]:
                fired += (1 - fired) * links.pop(parent)[states[parent]]
            strengths = replace(node.distribution, strengths=(fired, *links.values()))
            nodes[node.name] = replace(node, parents=(name, *links), distribution=strengths)
    return Layout(nodes.values()), total
