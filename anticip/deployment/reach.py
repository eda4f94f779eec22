"""Which states of a model can ever occur."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.circuit import Circuit
from anticip.inference import wide
from anticip.inference.compiled import Compiled
from anticip.inference.layout import Layout
from anticip.inference.network import Family, Network
from anticip.model import Lifetime, Node, NoisyOr, Table
from anticip.temporal.modes import possible_moves
from anticip.temporal.persistence import aged, at_age

Marks = NDArray[np.bool_]
_EVER = 1e300


def reachable(layout: Layout) -> tuple[list[Marks], bool]:
    """For each node, the states that are possible at some time, and whether no more can be cut.

    A state that is cut is surely impossible. The processes are taken to reach their states
    independently, and in a very wide model so are a node's parents.
    """
    nodes = list(layout.nodes.values())
    start = Network(Layout(map(at_age, nodes)))
    marks = _family_by_family(start, {})
    processes = {number: marks[number] for number, node in enumerate(nodes) if node.dynamics}
    grown = True
    while grown:
        marks, grown = _family_by_family(start, processes), False
        for number, known in processes.items():
            node = nodes[number]
            moves = _moves(node, [marks[layout.numbers[name]] for name in node.drivers])
            while (more := known | moves[known].any(axis=0)).sum() > known.sum():
                known, grown = more, True
            processes[number] = known
    if all(map(_is_positive, start.families)):
        return marks, True
    for number, known in processes.items():
        even = Table(known / known.sum())
        nodes[number] = replace(nodes[number], parents=(), distribution=even, dynamics=None)
    ready = Compiled(Layout(nodes), 0, None)
    if not wide.is_narrow(ready):
        return marks, False
    assert ready.plan
    possible = Circuit(ready.plan, ready.factors).log_weights() > -np.inf
    return [possible[span] for span in layout.spans], True


def _family_by_family(network: Network, given: dict[int, Marks]) -> list[Marks]:
    marks = dict(given)
    for node in network.everything():
        if node not in marks:
            family, parents = network.families[node], [marks[p] for p in network.parents[node]]
            marks[node] = _possible(family, parents)
    return [marks[node] for node in range(len(marks))]


def _possible(family: Family, parents: list[Marks]) -> Marks:
    """In truth values, since a long gate's probability may underflow."""
    if chain := family.chain:
        summary = chain.start > 0
        for step, parent in zip(chain.steps, parents, strict=True):
            summary = np.asarray((step[summary][:, parent] > 0).any(axis=(0, 1)))
        return np.asarray((chain.finish[summary] > 0).any(axis=0))
    return np.asarray(family.marginal([each.astype(float) for each in parents]) > 0)


def _is_positive(family: Family) -> bool:
    """Whether no state of the node depends on its parents to be possible."""
    if isinstance(link := family.distribution, NoisyOr):
        certain = not link.miss and any((each == 1).any() for each in link.strengths)
        return 0 < link.leak < 1 and link.miss < 1 and not certain
    return len(family.axes) == 1 or (isinstance(link, Table) and bool(link.values.all()))


def _moves(node: Node, drivers: list[Marks]) -> Marks:
    moves = possible_moves(node, drivers)
    if isinstance(life := node.dynamics, Lifetime):
        moves &= aged(node, life.curve.cumulative_hazard(_EVER)) > 0
    return moves
