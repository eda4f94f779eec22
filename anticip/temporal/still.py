"""A model at one time, as a static network."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import TooWide
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.model import Deterministic, Lifetime, Model, Node, Snapshot, Table
from anticip.temporal.history import History, time_of
from anticip.temporal.persistence import Persistence, at_age

if TYPE_CHECKING:
    from anticip.temporal.problem import Block

_MOST_STATES = 2**18


def still(model: Model, at: float | None = None) -> Model:
    """The static network at a time, by default `model.now`, with nothing observed before.

    Processes that depend on one another become functions of one added node, their joint state.
    """
    check_question("still", model)
    snapshot = model.snapshot()
    return Model.from_snapshot(frozen(snapshot, snapshot.now if at is None else time_of(at, "at=")))


def frozen(snapshot: Snapshot, time: float) -> Snapshot:
    nodes = {node.name: node for node in snapshot.nodes}
    if time and any(not isinstance(node.dynamics, Lifetime | None) for node in snapshot.nodes):
        for moving, held, joint in blocks(snapshot):
            nodes |= _as_static(moving, held, joint(np.array([time]))[0], nodes)
    else:
        nodes = {name: at_age(node, time) for name, node in nodes.items()}
    return replace(snapshot, nodes=tuple(nodes.values()), now=0.0)


class Tied(NamedTuple):
    """Processes, the keepers that they depend on, and P(processes | keepers) at rising times."""

    moving: list[Node]
    held: list[Node]
    joint: Callable[[Floats], Floats]
    """Axes: the time, each keeper, and the joint state of the processes."""


def blocks(snapshot: Snapshot) -> list[Tied]:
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
    problem, found = Problem(part, History(layout, [])), []
    for block in problem.blocks:
        if (size := math.prod(unit.size for unit in block.units)) > _MOST_STATES:
            raise TooWide(
                f"{block.units[0].nodes[0].name} and the processes tied to it have over "
                f"{_MOST_STATES:,} joint states, too many for a static network.",
                min(size, 1e30),
            )
        scope = (number for unit in block.units for number in unit.numbers)
        order = sorted(scope, key=lambda n: (n in part.processes, n))
        held, moving = (
            [part.nodes[n] for n in order if (n in part.processes) == side]
            for side in (False, True)
        )
        found.append(Tied(moving, held, partial(_joint, block, problem.sizes, order, len(held))))
    return found


def _joint(block: "Block", sizes: list[int], order: list[int], held: int, times: Floats) -> Floats:
    from anticip.temporal.joint import Joint

    solved = Joint(block, sizes, times, False)
    scope = solved.scope
    joint = solved.marginals([scope], times)[scope].reshape(-1, *(sizes[n] for n in scope))
    joint = joint.transpose([0, *(1 + scope.index(n) for n in order)])
    joint = joint.reshape(*joint.shape[: 1 + held], -1)
    return np.asarray(joint / joint.sum(axis=-1, keepdims=True))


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
    return through_joint_state(moving, parents, joint, nodes)


def through_joint_state(
    moving: list[Node], parents: tuple[str, ...], joint: Floats, nodes: dict[str, Node]
) -> dict[str, Node]:
    """The processes as functions of an added node, which comes last and has the table `joint`.

    Its states run through the processes' joint states, once or several times.
    """
    name = f"joint state of {moving[0].name} and {len(moving) - 1} more"
    while name in nodes:
        name += "'"
    states = tuple(f"s{index}" for index in range(joint.shape[-1]))
    shape = [len(node.states) for node in moving]
    outcomes = np.unravel_index(np.arange(len(states)) % math.prod(shape), shape)
    return {
        node.name: replace(
            node, parents=(name,), distribution=Deterministic(own.copy()), dynamics=None
        )
        for node, own in zip(moving, outcomes, strict=True)
    } | {name: Node(name, states, parents, Table(joint), states[0])}
