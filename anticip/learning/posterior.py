"""Exact, independent draws given evidence: sum the plan upwards, then choose states downwards."""

import math
from typing import Any

import numpy as np

from anticip.circuit.circuit import plan_for
from anticip.circuit.factors import Factor, Floats, Scope, pad
from anticip.circuit.swarm import States, pick
from anticip.errors import TooWide
from anticip.inference.narrowing import Part

_BLOCK = 2**22  # weights held at once
_MOST_PRODUCTS = 2**31


def draw_given(part: Part, count: int, random: np.random.Generator) -> dict[int, States] | None:
    """A state of each node of the part for each case, or None if its evidence is impossible."""
    if part.reduced.constant == -np.inf:
        return None
    drawn: dict[int, States] = {node: np.full(count, state) for node, state in part.fixed.items()}
    for node in part.nodes:
        if node not in drawn and node not in part.leaders:
            drawn[node] = pick(part.alone(node)[0][:, None], random.random(count))
    factors = [*part.reduced.joint, *part.reduced.factors(part.leaders)]
    if not factors:
        return drawn
    factors += pad(part.sizes, [factor.scope for factor in factors])
    if (plan := plan_for(part.sizes, [], factors, _MOST_PRODUCTS)) is None:
        raise TooWide("This model is too wide to draw cases given this evidence. Give less of it.")
    tensors = [
        Factor(scope, factor.table.reshape([part.sizes[v] for v in scope]))
        for scope, factor in zip(plan.inputs, factors, strict=True)
    ]
    for step in plan.steps:
        product = _contracted(tensors[step.left], tensors[step.right], step.scope)
        if not (top := product.max()):
            return None
        tensors.append(Factor(step.scope, product / top))
    for step in reversed(plan.steps):
        _choose([tensors[step.left], tensors[step.right]], part.sizes, drawn, count, random)
    # Variables of one state are in no plan.
    return {node: drawn.get(node, np.zeros(count, np.uint8)) for node in part.nodes}


def _contracted(left: Factor, right: Factor, kept: Scope) -> Floats:
    axes = list({*left.scope, *right.scope})
    a, b, result = ([axes.index(v) for v in scope] for scope in (left.scope, right.scope, kept))
    operands: list[Any] = [left.table, a, right.table, b, result]
    return np.asarray(np.einsum(*operands, optimize=len(axes) > 6))


def _choose(
    pair: list[Factor],
    sizes: list[int],
    drawn: dict[int, States],
    count: int,
    random: np.random.Generator,
) -> None:
    """Draw the variables that a step summed out, which are in both tensors, given the rest."""
    if not (fresh := [v for v in pair[0].scope if v not in drawn]):
        return
    shape = [sizes[v] for v in fresh]
    size, uniform, chosen = math.prod(shape), random.random(count), np.zeros(count, np.intp)
    tables = [_fresh_first(tensor, fresh, size) for tensor in pair]
    for start in range(0, count, stride := max(1, _BLOCK // size)):
        block = slice(start, start + stride)
        weights: Floats = np.ones((size, 1))
        for scope, table in tables:
            cells: tuple[Any, ...] = (slice(None), *(drawn[v][block] for v in scope))
            weights = weights * table[cells].reshape(size, -1)
        chosen[block] = pick(weights, uniform[block])
    for variable, states in zip(fresh, np.unravel_index(chosen, shape), strict=True):
        drawn[variable] = states.astype(np.min_scalar_type(sizes[variable]))


def _fresh_first(tensor: Factor, fresh: list[int], size: int) -> Factor:
    rest = tuple(v for v in tensor.scope if v not in fresh)
    array = tensor.table.transpose([tensor.scope.index(v) for v in (*fresh, *rest)])
    return Factor(rest, array.reshape(size, *array.shape[len(fresh) :]))
