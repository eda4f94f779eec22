"""A pass over a plan that maximises some variables and sums the others, in logarithms.

A sum that is taken after a maximum can only be too great. So whatever the plan's order, the result
bounds the best assignment from above; it is exact if nothing is summed, or nothing is left open.
"""

import heapq
import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats, Scope, log, peak
from anticip.circuit.plan import Plan

_CASE = -1  # the variable that runs over a batch


class Tensor(NamedTuple):
    """Logarithms, with an axis for each variable of the scope."""

    scope: Scope
    array: Floats


def _log_sum(terms: Floats) -> Floats:
    """Over the first axis."""
    if len(terms) == 1:
        return np.asarray(terms[0])
    top = peak(terms, 0)
    return np.asarray(log(np.exp(terms - top).sum(axis=0)) + top[0])


def _folded(tensor: Tensor, *groups: list[int]) -> Floats:
    """With an axis for each group of variables."""
    scope, array = tensor
    axes = [[scope.index(variable) for variable in group] for group in groups]
    shape = [math.prod([array.shape[axis] for axis in group]) for group in axes]
    return array.transpose([axis for group in axes for axis in group]).reshape(shape)


def _contract(left: Tensor, right: Tensor, kept: Scope, maximised: Container[int]) -> Tensor:
    sizes = dict(zip(left.scope + right.scope, left.array.shape + right.array.shape, strict=True))
    shared = [variable for variable in left.scope if variable in right.scope]
    layers = [variable for variable in shared if variable in kept]
    summed = [v for v in shared if v not in kept and v not in maximised]
    gone = summed + [v for v in shared if v not in kept and v in maximised]
    rows, columns = ([v for v in each.scope if v not in shared] for each in (left, right))
    a = _folded(left, gone, rows, [], layers)
    b = _folded(right, gone, [], columns, layers)
    # NumPy is quick only along a long last axis, so the longest goes there.
    lengths = a.shape[1], b.shape[2], a.shape[3]
    order = sorted(range(3), key=lengths.__getitem__)
    axes = 0, *(1 + axis for axis in order)
    terms = np.add(a.transpose(axes), b.transpose(axes), order="C")
    terms = terms.reshape(math.prod([sizes[v] for v in summed]), -1, math.prod(lengths))
    scope = tuple([v for axis in order for v in (rows, columns, layers)[axis]])
    return Tensor(scope, _log_sum(terms).max(axis=0).reshape([sizes[v] for v in scope]))


class Bounds:
    """The plan's inputs are a mask over each variable to assign, then the tensors."""

    def __init__(self, plan: Plan, tensors: Sequence[Tensor], maximised: Container[int]) -> None:
        self.plan, self._tensors, self._maximised = plan, tensors, maximised
        self._asked = [scope[0] for scope in plan.inputs[: len(plan.inputs) - len(tensors)]]
        self.sizes = np.array([plan.sizes[variable] for variable in self._asked])
        self.starts = np.cumsum(self.sizes) - self.sizes

    def run(self, masks: Floats, *, each: bool) -> Floats:
        """A bound for each row of log masks; with `each`, for each state too, given that state."""
        parts = np.split(masks.T, self.starts[1:])
        values = [Tensor((v, _CASE), part) for v, part in zip(self._asked, parts, strict=True)]
        values += self._tensors
        for left, right, scope in self.plan.steps:
            values.append(_contract(values[left], values[right], (*scope, _CASE), self._maximised))
        if not each:
            return values[-1].array
        around = {len(values) - 1: Tensor((_CASE,), np.zeros(len(masks)))}
        for left, right, _ in reversed(self.plan.steps):
            values.pop()
            if (outside := around.pop(len(values), None)) is None:
                continue
            for side, other in ((left, right), (right, left)):
                if _CASE in (scope := values[side].scope):
                    around[side] = _contract(outside, values[other], scope, self._maximised)
        found = [around[index] for index in range(len(self._asked))]
        return masks + np.hstack([x.array if x.scope[0] == _CASE else x.array.T for x in found])


def sum_out(
    sizes: Sequence[int], tensors: Sequence[Tensor], kept: Container[int], most: int
) -> list[Tensor]:
    """Sum out the variables that are not kept, as far as that leaves tensors of `most` entries."""
    left = dict(enumerate(tensors))
    users: dict[int, set[int]] = {}
    for number, tensor in left.items():
        for variable in tensor.scope:
            users.setdefault(variable, set()).add(number)

    def around(variable: int) -> Scope:
        return tuple(sorted({v for user in users[variable] for v in left[user].scope} - {variable}))

    def cost(variable: int) -> int:
        return math.prod([sizes[v] for v in around(variable)])

    queue = sorted((cost(variable), variable) for variable in users if variable not in kept)
    while queue and queue[0][0] <= most:
        size, variable = heapq.heappop(queue)
        if variable not in users or size != cost(variable):
            continue
        scope, merged = around(variable), users.pop(variable)
        axes, terms = (variable, *scope), np.zeros(())
        for own, array in map(left.pop, sorted(merged)):
            ordered = array.transpose([own.index(v) for v in axes if v in own])
            terms = terms + ordered.reshape([sizes[v] if v in own else 1 for v in axes])
        left[min(merged)] = Tensor(scope, _log_sum(terms))
        for other in scope:
            users[other] = users[other] - merged | {min(merged)}
        for other in scope:
            if other not in kept:
                heapq.heappush(queue, (cost(other), other))
    return list(left.values())
