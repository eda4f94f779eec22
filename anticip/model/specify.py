"""From the numbers that a user gives to a checked distribution."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from anticip.errors import ModelError, listing, suggestion
from anticip.model.distributions import (
    GATES,
    Deterministic,
    Distribution,
    Floats,
    Gate,
    NoisyMax,
    NoisyOr,
    Table,
    check_table_size,
)
from anticip.model.keywords import names
from anticip.model.node import Node

KINDS = ("table", "noisy_or", "noisy_max", "gate", "deterministic")
MODIFIERS = {
    "leak": ("noisy_or", "noisy_max"),
    "miss": ("noisy_or",),
    "order": ("noisy_max",),
    "k": ("gate",),
}
_ROUNDING = 1e-14  # rows this near to 1 are left alone, so that saving and reading changes no bit


def parents_named(name: str, keywords: Mapping[str, Any]) -> tuple[str, ...] | None:
    """The parents that the keywords list or imply, if they do."""
    listed = names(keywords["parents"], "parent", name) if "parents" in keywords else None
    for kind in ("noisy_or", "noisy_max"):
        if kind not in keywords:
            continue
        if not isinstance(keywords[kind], Mapping):
            raise ModelError(f"{name}: {kind}= must be a dict with a key for each parent.", name)
        linked = names(keywords[kind], "parent", name)
        if listed is not None and set(listed) != set(linked):
            odd = listing(sorted(set(listed) ^ set(linked)))
            raise ModelError(f"{name}: parents= and {kind}= differ on {odd}. Drop parents=.", name)
        return listed or linked
    return listed


def specify(
    node: Node, parents: Sequence[Node], keywords: Mapping[str, Any], tolerance: float
) -> Distribution:
    """The distribution that the keywords give a node; a uniform table if they give none.

    Rows within `tolerance` of summing to 1 are normalised, and others refused.
    """
    name = node.name
    kind, *others = [kind for kind in KINDS if kind in keywords] or ["table"]
    if others:
        raise ModelError(f"{name} was given both {kind}= and {others[0]}=. Keep one.", name)
    for modifier, kinds in MODIFIERS.items():
        if modifier in keywords and kind not in kinds:
            raise ModelError(f"{name}: {modifier}= goes only with {'= or '.join(kinds)}=.", name)
    if kind in ("gate", "noisy_or") and len(node.states) != 2:
        raise ModelError(
            f"{name} has {len(node.states)} states, and {kind}= needs two. "
            f"Use {'deterministic' if kind == 'gate' else 'noisy_max'}= instead.",
            name,
        )
    if kind == "gate":
        return _gate(name, len(parents), keywords["gate"], keywords.get("k"))
    if kind == "noisy_or":
        return _noisy_or(node, parents, keywords)
    if kind == "noisy_max":
        return _noisy_max(node, parents, keywords, tolerance)
    shape = tuple(len(each.states) for each in (*parents, node))
    check_table_size(shape, name)
    if kind == "deterministic":
        return _deterministic(node, parents, keywords[kind])
    if "table" not in keywords:
        return Table(np.full(shape, 1 / shape[-1]))
    return Table(_rows(node, parents, keywords["table"], "table", tolerance))


def _given(parents: Sequence[Node], row: Sequence[int]) -> str:
    pairs = zip(parents, row, strict=False)
    return " given " * bool(parents) + ", ".join(f"{p.name}={p.states[i]}" for p, i in pairs)


def _rows(node: Node, parents: Sequence[Node], values: Any, what: str, tolerance: float) -> Floats:
    """Check probabilities whose axes are the parents, then the node. One row a line will do."""
    name, shape = node.name, tuple(len(each.states) for each in (*parents, node))
    wanted = f"shape {shape}: its axes are {listing(each.name for each in (*parents, node))}"
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ModelError(f"The {what} of {name} must be numbers with {wanted}.", name) from None
    if array.shape not in (shape, (np.prod(shape[:-1]), shape[-1])):
        raise ModelError(f"The {what} of {name} has shape {array.shape}; it needs {wanted}.", name)
    array = array.reshape(shape)
    if not (array.min() >= 0 and array.max() <= 1 + tolerance):
        cell = tuple(np.argwhere(~((array >= 0) & (array <= 1 + tolerance)))[0])
        raise ModelError(
            f"The {what} of {name}{_given(parents, cell)} has {array[cell]:g} for "
            f"{node.states[cell[-1]]!r}. A probability is between 0 and 1.",
            name,
        )
    totals = array.sum(axis=-1, keepdims=True)
    off = np.abs(totals - 1)
    if off.max() > tolerance + _ROUNDING:
        row = tuple(np.argwhere(off > tolerance + _ROUNDING)[0])
        raise ModelError(
            f"The {what} of {name}{_given(parents, row)} sums to {totals[row]:.9g}. "
            "Make the row sum to 1.",
            name,
        )
    np.divide(array, totals, out=array, where=off > _ROUNDING)
    return array


def _probability(value: Any, what: str, name: str) -> float:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ModelError(f"{name}: {what} must be a probability from 0 to 1, not {value!r}.", name)


def _gate(name: str, inputs: int, kind: Any, k: Any) -> Gate:
    if not isinstance(kind, str) or kind not in GATES:
        hint = suggestion(kind, GATES)
        raise ModelError(f"{name}: no gate {kind!r}. The gates are {listing(GATES)}.{hint}", name)
    if kind == "not" and inputs != 1:
        raise ModelError(f"{name}: a 'not' gate takes one parent, not {inputs}. Use 'nor'.", name)
    if kind != "k_of_n":
        if k is not None:
            raise ModelError(f"{name}: k= goes only with gate='k_of_n'.", name)
        return Gate(GATES[GATES.index(kind)])
    if not isinstance(k, Integral) or not 1 <= int(k) <= max(inputs, 1):
        raise ModelError(f"{name}: k= must be a whole number from 1 to {inputs}, not {k!r}.", name)
    return Gate("k_of_n", int(k))


def _noisy_or(node: Node, parents: Sequence[Node], keywords: Mapping[str, Any]) -> NoisyOr:
    strengths = []
    given = {str(key): value for key, value in keywords["noisy_or"].items()}
    for parent in parents:
        what, value = f"the strength of {parent.name}", given[parent.name]
        if isinstance(value, Mapping):
            strength = np.zeros(len(parent.states))
            for state, each in value.items():
                strength[parent.index(state)] = _probability(each, f"{what}={state}", node.name)
        else:
            strength = np.full(len(parent.states), _probability(value, what, node.name))
            strength[parent.axis.healthy] = 0
        strengths.append(strength)
    leak, miss = (_probability(keywords.get(key, 0), key, node.name) for key in ("leak", "miss"))
    return NoisyOr(tuple(strengths), leak, miss)


def _noisy_max(
    node: Node, parents: Sequence[Node], keywords: Mapping[str, Any], tolerance: float
) -> NoisyMax:
    size, healthy = node.axis
    if "order" in keywords:
        order = [node.index(state) for state in names(keywords["order"], "order state", node.name)]
        if len(order) != size:
            raise ModelError(f"{node.name}: order= must list every state once.", node.name)
    else:
        order = sorted(range(size), key=lambda i: (i != healthy, -i if healthy == size - 1 else i))
    nothing = np.eye(1, size, order[0])[0]
    links = []
    given = {str(key): value for key, value in keywords["noisy_max"].items()}
    for parent in parents:
        rows = given[parent.name]
        if isinstance(rows, Mapping):
            by_index = {parent.index(state): row for state, row in rows.items()}
            rows = [by_index.get(index, nothing) for index in range(len(parent.states))]
        links.append(_rows(node, [parent], rows, "noisy-MAX link", tolerance))
    leak = _rows(node, [], keywords.get("leak", nothing), "leak", tolerance)
    return NoisyMax(tuple(links), leak, tuple(order))


def _deterministic(
    node: Node, parents: Sequence[Node], outcomes: Callable[..., object] | Any
) -> Deterministic:
    shape = tuple(len(parent.states) for parent in parents)
    if callable(outcomes):
        outcomes = [outcomes(*row) for row in itertools.product(*(p.states for p in parents))]
    array = np.array(outcomes, dtype=object)
    if array.shape not in (shape, (np.prod(shape),)):
        raise ModelError(
            f"{node.name}: deterministic= has shape {array.shape}; it needs shape {shape}, "
            "with one state for each combination of the parents' states.",
            node.name,
        )
    return Deterministic(np.array([node.index(s) for s in array.flat], np.intp).reshape(shape))
