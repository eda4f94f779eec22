"""A model at one time, as a static network."""

import math
from dataclasses import replace

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import TooWide
from anticip.inference.layout import Layout
from anticip.model import Deterministic, Lifetime, Model, Node, Snapshot, Table
from anticip.temporal.history import History, time_of
from anticip.temporal.persistence import Persistence, at_age

_MOST_STATES = 2**18


def still(model: Model, at: float | None = None) -> Model:
    """The static network at a time, by default `model.now`, with nothing observed before.

    Processes that depend on one another become functions of one added node, their joint state.
    """
    snapshot = model.snapshot()
    return Model.from_snapshot(frozen(snapshot, snapshot.now if at is None else time_of(at, "at=")))


def frozen(snapshot: Snapshot, time: float) -> Snapshot:
    nodes = {node.name: node for node in snapshot.nodes}
    if time and any(not isinstance(node.dynamics, Lifetime | None) for node in snapshot.nodes):
        for moving, held, joint in _blocks(snapshot, time):
            nodes |= _as_static(moving, held, joint, nodes)
    else:
        nodes = {name: at_age(node, time) for name, node in nodes.items()}
    return replace(snapshot, nodes=tuple(nodes.values()), now=0.0)


def _blocks(snapshot: Snapshot, time: float) -> list[tuple[list[Node], list[Node], Floats]]:
    """Sets of processes, the keepers that they depend on, and P(processes | keepers)."""
    from anticip.temporal.joint import Joint
    from anticip.temporal.problem import Problem

    whole = Persistence(Layout(snapshot.nodes))
    drivers = {driver for node in whole.processes for driver in whole.drivers[node]}
    needed = whole.network.ancestry(sorted(whole.processes | drivers), whole.keepers)
    # Keepers are cut loose and made uniform: the static network has their true distribution.
    layout = Layout(
        replace(node, parents=(), distribution=Table(np.ones(len(node.states))))
        if number in whole.keepers
        else node
        for number, node in ((number, whole.nodes[number]) for number in needed)
    )
    part = Persistence(layout)
    problem, found, times = Problem(part, History(layout, [])), [], np.array([time])
    for block in problem.blocks:
        if (size := math.prod(unit.size for unit in block.units)) > _MOST_STATES:
            raise TooWide(
                f"{block.units[0].nodes[0].name} and the processes tied to it have over "
                f"{_MOST_STATES:,} joint states, too many for a static network.",
                min(size, 1e30),
            )
        solved = Joint(block, problem.sizes, times, False)
        scope = solved.scope
        joint = solved.marginals([scope], times)[scope].reshape([layout.sizes[n] for n in scope])
        order = sorted(scope, key=lambda n: (n in part.processes, n))
        held, moving = (
            [part.nodes[n] for n in order if (n in part.processes) == side]
            for side in (False, True)
        )
        joint = joint.transpose([scope.index(n) for n in order])
        joint = joint.reshape(*joint.shape[: len(held)], -1)
        found.append((moving, held, joint / joint.sum(axis=-1, keepdims=True)))
    return found


def _as_static(
    moving: list[Node], held: list[Node], joint: Floats, nodes: dict[str, Node]
) -> dict[str, Node]:
    parents = tuple(node.name for node in held)
    if len(moving) == 1:
        return {
            moving[0].name: replace(
                moving[0], parents=parents, distribution=Table(joint), dynamics=None
            )
        }
    name = f"joint state of {moving[0].name} and {len(moving) - 1} more"
    while name in nodes:
        name += "'"
    states = tuple(f"s{index}" for index in range(joint.shape[-1]))
    outcomes = np.unravel_index(np.arange(len(states)), [len(node.states) for node in moving])
    return {
        node.name: replace(
            node, parents=(name,), distribution=Deterministic(own.copy()), dynamics=None
        )
        for node, own in zip(moving, outcomes, strict=True)
    } | {name: Node(name, states, parents, Table(joint), states[0])}
