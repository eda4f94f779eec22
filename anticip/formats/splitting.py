"""A wide gate or noisy node as a chain of narrow ones, for formats that hold only tables."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from anticip.model import Deterministic, Distribution, Gate, Model, Node, NoisyMax, NoisyOr

SPLIT = "the many parents of {} are gathered by added helper nodes, with the same answers"

_WIDE = 2**16  # numbers in a full table
_NARROW = 2**8  # combinations of the parents that one helper takes on


def narrowed(model: Model, keep: Collection[str] = ()) -> tuple[Model, list[Node]]:
    """A copy with the wide nodes split, but for those in `keep`; and the nodes that were split.

    The helpers come last, so the model's own nodes keep their places and their answers.
    """
    snapshot = model.snapshot()
    nodes = {node.name: node for node in snapshot.nodes}
    wide = [node for node in snapshot.nodes if node.name not in keep and _is_wide(node, nodes)]
    for node in wide:
        nodes |= {each.name: each for each in _split(node, nodes)}
    return Model.from_snapshot(replace(snapshot, nodes=tuple(nodes.values()))), wide


def _is_wide(node: Node, nodes: Mapping[str, Node]) -> bool:
    compact = isinstance(node.distribution, Gate | NoisyOr | NoisyMax) and len(node.parents) > 2
    return compact and table_size(node, nodes) > _WIDE


def table_size(node: Node, nodes: Mapping[str, Node]) -> int:
    return math.prod(len(nodes[name].states) for name in (node.name, *node.parents))


def _chunks(parents: Sequence[Node], most: int) -> Iterator[slice]:
    start, size = 0, 1
    for index, parent in enumerate(parents):
        size *= len(parent.states)
        if size > most and index > start:
            yield slice(start, index)
            start, size = index, len(parent.states)
    yield slice(start, None)


def _split(node: Node, nodes: Mapping[str, Node]) -> list[Node]:
    """The helpers, each of which sums up the one before and some parents, and then the node."""
    parents = [nodes[name] for name in node.parents]
    free = (name for i in itertools.count(1) if (name := f"{node.name}_part{i}") not in nodes)
    states, healthy = node.states, node.healthy
    if isinstance(node.distribution, Gate) and node.distribution.kind == "k_of_n":
        states, healthy = tuple(f"n{count}" for count in range(node.distribution.k + 1)), "n0"
    helpers: list[Node] = []
    for chunk in _chunks(parents, _NARROW // len(states)):
        family = (*(helper.name for helper in helpers[-1:]), *node.parents[chunk])
        step = _step(node, parents, chunk, carried=len(helpers[-1:]))
        helpers.append(Node(next(free), states, family, step, healthy, group=node.group))
    return [*helpers, replace(node, parents=(helpers[-1].name,), distribution=_last(node))]


def _step(node: Node, parents: Sequence[Node], chunk: slice, carried: int) -> Distribution:
    match node.distribution:
        case NoisyOr(strengths):
            return NoisyOr((node.axis.active.astype(float),) * carried + strengths[chunk])
        case NoisyMax(links, _, order):
            same = np.eye(len(order))
            return NoisyMax((same,) * carried + links[chunk], same[order[0]], order)
        case Gate("k_of_n", k):
            count = np.arange(k + 1) if carried else np.zeros((), np.intp)
            for parent in parents[chunk]:
                count = count[..., None] + parent.axis.active
            return Deterministic(np.minimum(count, k))
        case Gate("nand"):
            return Gate("and")
        case Gate("nor"):
            return Gate("or")
    return node.distribution


def _last(node: Node) -> Distribution:
    """What the node makes of the last helper: its leak, its threshold or its negation."""
    match node.distribution:
        case NoisyOr(_, leak, miss):
            return NoisyOr((node.axis.active.astype(float),), leak, miss)
        case NoisyMax(_, leak, order):
            return NoisyMax((np.eye(len(order)),), leak, order)
        case Gate("k_of_n", k):
            healthy = node.axis.healthy
            return Deterministic(np.array([healthy] * k + [1 - healthy], np.intp))
    return node.distribution
