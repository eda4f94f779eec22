"""Keeping nodes' dynamics valid across edits, with the numbers that still apply."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from anticip.errors import ModelError, listing, suggestion
from anticip.model import reshape
from anticip.model.distributions import Floats
from anticip.model.dynamics import Dynamics, Intensities, Lifetime, MarkovChain
from anticip.model.keywords import names
from anticip.model.node import Node


def check(node: Node, nodes: Mapping[str, Node]) -> None:
    """Refuse dynamics that don't fit their node."""
    name, dynamics, size = node.name, node.dynamics, len(node.states)
    if isinstance(dynamics, Lifetime | MarkovChain) and node.parents:
        raise ModelError(
            f"A {type(dynamics).__name__} goes on a node with no parents, and {name} would have "
            f"{listing(node.parents)}. Put it on a cause, or use Intensities, or dynamics=None.",
            name,
        )
    if isinstance(dynamics, Lifetime) and size < 2:
        raise ModelError(f"{name} needs a fault state for its Lifetime. Add one.", name)
    if isinstance(dynamics, MarkovChain) and len(dynamics.matrix) != size:
        raise ModelError(
            f"{name} has {size} states, so its MarkovChain must be {size} by {size}.", name
        )
    if isinstance(dynamics, Intensities):
        if name in names(node.drivers, "rate parent", name):
            raise ModelError(
                f"The rates of {name} depend on its own state already: unlist it.", name
            )
        if missing := [driver for driver in node.drivers if driver not in nodes]:
            raise ModelError(
                f"The rates of {name} depend on {listing(missing)}, which the model lacks."
                + (suggestion(missing[0], nodes) or " For a loop, add the nodes and then update."),
                name,
            )
        shape = (*(len(nodes[driver].states) for driver in node.drivers), size, size)
        if dynamics.matrices.shape != shape:
            raise ModelError(
                f"The Intensities of {name} have shape {dynamics.matrices.shape}; they need "
                f"{shape}, with axes {listing([*node.drivers, 'from', 'to'])}."
                + " For rates that depend on nothing, pass parents=[]."
                * bool(node.drivers),
                name,
            )


def carried(old: Node, new: Node, nodes: Mapping[str, Node]) -> Dynamics | None:
    """The dynamics of `old` for the states and parents of `new`.

    A new state is never entered or left. A rate ignores a new parent, and takes a removed one to
    be healthy.
    """
    mapping = reshape.match_states(old.states, new.states)
    match dynamics := old.dynamics:
        case MarkovChain() if old.states != new.states:
            matrix = _restated(dynamics.matrix, mapping)
            if None in mapping or len(mapping) < len(old.states):
                np.fill_diagonal(matrix, 0)
                np.fill_diagonal(matrix, np.maximum(1 - matrix.sum(axis=1), 0))
            return MarkovChain(matrix, dynamics.step)
        case Intensities() if (old.states, old.drivers) != (new.states, new.drivers):
            rates = _regridded(new, _restated(dynamics.rates, mapping), old.drivers, nodes)
            return Intensities(rates, dynamics.parents)
    return dynamics


def _restated(matrices: Floats, mapping: reshape.StateMapping) -> Floats:
    return reshape.take(reshape.take(matrices, -1, mapping, 0.0), -2, mapping, 0.0)


def _regridded(node: Node, rates: Floats, was: Iterable[str], nodes: Mapping[str, Node]) -> Floats:
    old, new = ([nodes[name] for name in side] for side in (was, node.drivers))
    flat = reshape.regrid(node, rates.reshape(*rates.shape[:-2], -1), old, new)
    return flat.reshape(*flat.shape[:-1], *rates.shape[-2:])


def after_restating(node: Node, old: Node, new: Node) -> Node:
    """The node once the driver `old` has the states of `new`. A new state acts as healthy."""
    assert isinstance(node.dynamics, Intensities)
    mapping = reshape.match_states(old.states, new.states)
    like = [old.axis.healthy if index is None else index for index in mapping]
    rates = np.take(node.dynamics.rates, like, axis=node.drivers.index(old.name))
    return replace(node, dynamics=Intensities(rates, node.dynamics.parents))


def without(node: Node, gone: set[str], nodes: Mapping[str, Node]) -> Intensities:
    """The node's intensities, for when these of its listed drivers are removed."""
    assert isinstance(node.dynamics, Intensities)
    kept = [name for name in node.drivers if name not in gone]
    after = replace(node, dynamics=Intensities(node.dynamics.matrices, kept))
    return Intensities(_regridded(after, node.dynamics.rates, node.drivers, nodes), kept)


def pinned(node: Node) -> Node:
    """The node with its drivers listed, so that they stay when its parents change."""
    if not isinstance(node.dynamics, Intensities):
        return node
    return replace(node, dynamics=Intensities(node.dynamics.matrices, node.drivers))


def redirected(node: Node, gone: str, kept: str) -> Dynamics | None:
    """The node's dynamics once `kept` stands for `gone`: the rates where the two agree."""
    dynamics = node.dynamics
    if not isinstance(dynamics, Intensities) or not {gone, kept} <= set(node.drivers):
        return renamed(node, gone, kept).dynamics
    rates = reshape.agreeing(dynamics.rates, *map(node.drivers.index, (kept, gone)))
    return Intensities(rates, dynamics.parents and [n for n in node.drivers if n != gone])


def self_driven(node: Node) -> Node:
    """A node that has become its own driver leaves each state at the rates for that state."""
    if not isinstance(node.dynamics, Intensities) or node.name not in node.drivers:
        return node
    rates = reshape.agreeing(node.dynamics.rates, len(node.drivers), node.drivers.index(node.name))
    return replace(node, dynamics=Intensities(rates, [n for n in node.drivers if n != node.name]))


def renamed(node: Node, old: str, new: str) -> Node:
    dynamics = node.dynamics
    if isinstance(dynamics, Intensities) and old in (dynamics.parents or ()):
        parents = [new if name == old else name for name in node.drivers]
        return replace(node, dynamics=Intensities(dynamics.matrices, parents))
    return node
