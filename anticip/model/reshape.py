"""Carrying a distribution's numbers across a change of parents or of states.

A *mapping* lists, for each new state, the position that it had before, or `None` if it is new.
"""

from collections.abc import Sequence

import numpy as np

from anticip.model.distributions import (
    Axis,
    Deterministic,
    Distribution,
    Floats,
    Gate,
    NoisyMax,
    NoisyOr,
    Table,
    check_table_size,
)
from anticip.model.node import Node

StateMapping = Sequence[int | None]
NEW_STRENGTH = 0.8  # of a link drawn into a noisy-OR; the node is then marked as a placeholder


def match_states(old: Sequence[str], new: Sequence[str]) -> StateMapping:
    """Match by name. If as many names came as went, they were renamed, in order."""
    gone = [index for index, state in enumerate(old) if state not in new]
    renamed = iter(gone if len(old) == len(new) else [])
    return [old.index(state) if state in old else next(renamed, None) for state in new]


def take(array: Floats, axis: int, mapping: StateMapping, fill: float | Floats) -> Floats:
    taken = np.take(array, [index or 0 for index in mapping], axis=axis)
    np.moveaxis(taken, axis, 0)[[index is None for index in mapping]] = fill
    return taken


def agreeing(array: Floats, kept: int, gone: int) -> Floats:
    """The entries where two axes have the same index, without the axis `gone`."""
    both = np.diagonal(array, axis1=kept, axis2=gone)
    return np.moveaxis(both, -1, kept - (gone < kept)).copy()


def _take_columns(rows: Floats, mapping: StateMapping) -> Floats:
    """New states get no probability; that of removed ones is shared out in proportion."""
    kept = take(rows, -1, mapping, 0.0)
    if sum(index is not None for index in mapping) == rows.shape[-1]:
        return kept
    kept[kept.sum(axis=-1) == 0] = 1.0
    return np.asarray(kept / kept.sum(axis=-1, keepdims=True))


def with_parents(node: Node, old: Sequence[Node], new: Sequence[Node]) -> Distribution:
    """A removed parent is taken to be healthy. A table ignores a new parent until it is edited."""
    was = {parent.name: index for index, parent in enumerate(old)}
    match node.distribution:
        case Gate(kind, k):
            kind = "nor" if kind == "not" and len(new) != 1 else kind
            return Gate(kind, max(1, min(k, len(new))))
        case NoisyOr(strengths, leak, miss):
            kept = (
                strengths[was[p.name]]
                if p.name in was
                else np.where(p.axis.active, NEW_STRENGTH, 0)
                for p in new
            )
            return NoisyOr(tuple(kept), leak, miss)
        case NoisyMax(links, leak, order):
            nothing = np.eye(len(order))[[order[0]]]
            kept = (
                links[was[p.name]] if p.name in was else nothing.repeat(len(p.states), 0)
                for p in new
            )
            return NoisyMax(tuple(kept), leak, order)
        case Table(values):
            return Table(regrid(node, values, old, new))
        case Deterministic(outcomes):
            return Deterministic(regrid(node, outcomes[..., None], old, new)[..., 0])


def regrid(node: Node, array: np.ndarray, old: Sequence[Node], new: Sequence[Node]) -> np.ndarray:
    sizes = {parent.name: len(parent.states) for parent in new}
    check_table_size([*sizes.values(), len(node.states)], node.name)
    kept = [parent.name for parent in old if parent.name in sizes]
    array = array[tuple(slice(None) if p.name in sizes else p.axis.healthy for p in old)]
    array = array.transpose([*(kept.index(name) for name in sizes if name in kept), len(kept)])
    array = array[tuple(slice(None) if name in kept else None for name in sizes)]
    return np.broadcast_to(array, (*sizes.values(), array.shape[-1])).copy()


def with_own_states(node: Node, parents: Sequence[Node], mapping: StateMapping) -> Distribution:
    """The node's distribution over its new states."""
    distribution, own = node.distribution, node.axis
    all_kept = sum(index is not None for index in mapping) == own.size
    if isinstance(distribution, Gate | NoisyOr) and all_kept and len(mapping) == 2:
        return distribution
    if isinstance(distribution, NoisyOr) and not distribution.miss:
        distribution = distribution.as_noisy_max(own)
    if isinstance(distribution, NoisyMax):
        order = [mapping.index(index) for index in distribution.order if index in mapping]
        order += [index for index, was in enumerate(mapping) if was is None]
        links = tuple(_take_columns(link, mapping) for link in distribution.links)
        return NoisyMax(links, _take_columns(distribution.leak, mapping), tuple(order))
    axes = [parent.axis for parent in parents]
    check_table_size([*(axis.size for axis in axes), max(own.size, len(mapping))], node.name)
    table = _take_columns(distribution.expand(axes, own), mapping)
    if isinstance(distribution, Gate | Deterministic) and (table.max(axis=-1) == 1).all():
        return Deterministic(np.asarray(table.argmax(axis=-1)))
    return Table(table)


def with_parent_states(child: Node, parent: Node, mapping: StateMapping, now: Axis) -> Distribution:
    """The child's distribution once `parent` has the states of `mapping` and the axis `now`."""
    position = child.parents.index(parent.name)

    def resized(shape: Sequence[int]) -> None:
        sizes = [*shape[: len(child.parents)], len(child.states)]
        sizes[position] = now.size
        check_table_size(sizes, child.name)

    match child.distribution:
        case Gate():
            return child.distribution
        case Table(values):
            resized(values.shape)
            return Table(take(values, position, mapping, 1 / values.shape[-1]))
        case Deterministic(outcomes):
            resized(outcomes.shape)
            like = [parent.axis.healthy if index is None else index for index in mapping]
            return Deterministic(np.take(outcomes, like, axis=position))
        case NoisyOr(strengths, leak, miss):
            before = strengths[position]
            strength = take(before, 0, mapping, before.max())
            # Strengths belong to the unhealthy states, so they follow a change of healthy state.
            if mapping[now.healthy] != parent.axis.healthy:
                if parent.axis.healthy in mapping:
                    strength[mapping.index(parent.axis.healthy)] = strength[now.healthy]
                strength[now.healthy] = before[parent.axis.healthy]
            return NoisyOr(
                (*strengths[:position], strength, *strengths[position + 1 :]), leak, miss
            )
        case NoisyMax(links, leak, order):
            link = take(links[position], 0, mapping, np.eye(len(order))[order[0]])
            return NoisyMax((*links[:position], link, *links[position + 1 :]), leak, order)
