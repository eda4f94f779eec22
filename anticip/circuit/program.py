"""Lowering a plan to a list of instructions, `v[o] += v[a] * v[b]`, without its zero terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.plan import Plan
from anticip.circuit.tensors import Contraction, Fold
from anticip.progress import counted

Slots = NDArray[np.int32]
Terms = tuple[Slots, Slots, Slots]


@dataclass(frozen=True)
class Program:
    """Computes the total, and its derivative by each of `width` likelihoods.

    The slots of `v` hold, in order: the likelihoods, the `parameters` (positions in the tables
    laid end to end), the number 1, then what starts at zero: the total, the derivatives, and
    working space. The first `forward` instructions give the total alone.
    """

    instructions: NDArray[np.uint32]
    forward: int
    width: int
    parameters: NDArray[np.intp]
    slots: int

    @property
    def total(self) -> int:
        return self.width + len(self.parameters) + 1


def lower(
    plan: Plan, widths: Sequence[int], nonzero: NDArray[np.bool_], most: int
) -> Program | None:
    """The program for tables that are zero outside `nonzero`, if it is at most `most` long."""
    width = sum(widths)
    inputs = width + len(nonzero)
    steps = _terms(plan, np.concatenate([np.ones(width, bool), nonzero]), most // 2)
    if steps is None:
        return None
    varies = [True] * len(widths) + [False] * (len(plan.inputs) - len(widths))
    for step in plan.steps:
        varies.append(varies[step.left] or varies[step.right])

    # A derivative takes the place `count` above its value, until all are renumbered.
    count = 1 + inputs + plan.numbers
    root = count - 1
    used = np.zeros(2 * count, bool)
    used[root] = True
    forward: list[Terms] = []
    backward: list[Terms] = []
    for step in reversed(plan.steps):
        o, a, b = steps.pop()
        if not (live := used[o]).all():
            o, a, b = o[live], a[live], b[live]
        used[a] = used[b] = True
        forward.append((o, a, b))
        for side, slot, other in ((step.left, a, b), (step.right, b, a)):
            if varies[side]:
                backward.append((slot + count, o + count, other))
    length = sum(len(o) for o, _, _ in forward + backward)
    if length > most:
        return None

    parameters = np.flatnonzero(used[1 + width : 1 + inputs])
    likelihoods = np.arange(1, 1 + width)
    work = 1 + inputs + np.flatnonzero(used[1 + inputs : root])
    given = [likelihoods, 1 + width + parameters, np.array([count + root])]
    order = np.concatenate([*given, np.array([root]), count + likelihoods, work, count + work])
    slot_of = np.empty(2 * count, np.uint32)
    slot_of[order] = np.arange(len(order))
    instructions = np.empty((length, 3), np.uint32)
    for column, parts in enumerate(zip(*reversed(forward), *backward, strict=True)):
        instructions[:, column] = slot_of[np.concatenate(parts)]
    return Program(instructions, sum(len(o) for o, _, _ in forward), width, parameters, len(order))


def _terms(plan: Plan, nonzero: NDArray[np.bool_], most: int) -> list[Terms] | None:
    """Each step's products. Every entry of every tensor has a place, from 1; 0 marks a zero."""
    places = np.arange(1, 1 + len(nonzero), dtype=np.int32) * nonzero
    tensors, start = {}, 0
    for number, scope in enumerate(plan.inputs):
        size = math.prod([plan.sizes[variable] for variable in scope])
        tensors[number] = scope, places[start : start + size]
        start += size
    start += 1
    steps = []
    for number, step in enumerate(counted("Compiling", plan.steps), len(tensors)):
        (left, a), (right, b) = tensors.pop(step.left), tensors.pop(step.right)
        shape = Contraction(plan.sizes, left, right, step.scope)
        a, b = Fold(plan.sizes, left, shape.left)(a), Fold(plan.sizes, right, shape.right)(b)
        layer, row, inner = a.nonzero()
        partners = b[layer, inner]
        entry, column = partners.nonzero()
        if (most := most - len(entry)) < 0:
            return None
        result = np.zeros((*a.shape[:2], b.shape[2]), np.int32)
        target = ((layer * a.shape[1] + row) * b.shape[2])[entry] + column
        result.reshape(-1)[target] = o = (target + start).astype(np.int32)
        steps.append((o, a[layer, row, inner][entry], partners[entry, column]))
        tensors[number] = shape.result.scope, result
        start += result.size
    return steps
