"""Working on a joint distribution one axis at a time. Arrays are (time, joint state)."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from anticip.circuit.factors import Floats

_BAND = 300.0  # the product of two numbers above exp(-300) does not underflow
_BUNDLE = 32


def bands(logs: Floats) -> Iterator[tuple[float, Floats]]:
    """exp(logs) as a sum of exp(shift) × numbers, so that no entry underflows. Mostly one term."""
    while (top := float(logs.max())) > -math.inf:
        inside = logs > top - _BAND
        if inside.all():
            yield top, np.exp(logs - top)
            return
        yield top, np.exp(logs - top, where=inside, out=np.zeros_like(logs))
        logs = np.where(inside, -np.inf, logs)


def turn(joint: Floats, matrices: Sequence[Floats]) -> Floats:
    """Multiply the leading axes by their matrices (time, from, to), moving each to the back."""
    merged: list[Floats] = []
    for matrix in matrices:
        # Several small axes in one pass: on a large joint, the time goes to memory, not arithmetic.
        if merged and joint.shape[1] > 2**13 and merged[-1].shape[1] * matrix.shape[1] <= _BUNDLE:
            both = merged.pop()[:, :, None, :, None] * matrix[:, None, :, None, :]
            matrix = both.reshape(len(both), both.shape[1] * both.shape[2], -1)
        merged.append(matrix)
    for matrix in merged:
        joint = joint.reshape(len(joint), matrix.shape[1], -1).mT @ matrix
        joint = joint.reshape(len(joint), -1)
    return joint


def _runs(shape: Sequence[int], kept: Collection[int]) -> list[tuple[bool, int]]:
    runs = itertools.groupby(range(len(shape)), kept.__contains__)
    return [(keep, math.prod(shape[axis] for axis in axes)) for keep, axes in runs]


def marginal(joint: Floats, shape: Sequence[int], kept: Collection[int]) -> Floats:
    """Sum out the axes that are not kept."""
    times = before = len(joint)
    for keep, size in _runs(shape, kept):
        if keep:
            before *= size
        elif joint.size == before * size:
            joint = joint.reshape(before, size) @ np.ones(size)
        else:
            joint = np.ones(size) @ joint.reshape(before, size, -1)
    return joint.reshape(times, -1)


def gather(joint: Floats, shape: Sequence[int], kept: Collection[int]) -> Floats:
    """One joint distribution as a matrix: the kept axes by the others."""
    runs = _runs(shape, kept)
    order = sorted(range(len(runs)), key=lambda index: not runs[index][0])
    array = joint.reshape([size for _, size in runs]).transpose(order)
    return array.reshape(math.prod(shape[axis] for axis in kept), -1)
