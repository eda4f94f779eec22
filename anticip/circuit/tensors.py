"""A contraction of two tensors, seen as a stack of matrix products."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Scope


class Stack(NamedTuple):
    """A tensor's variables as the three axes of a stack of matrices."""

    layers: Scope
    rows: Scope
    columns: Scope

    @property
    def scope(self) -> Scope:
        return self.layers + self.rows + self.columns


class Fold:
    """Turns an array, whose entries run over `scope`, into a stack.

    If it is to be multiplied `across` the layers, those are made adjacent in memory.
    """

    def __init__(
        self, sizes: Sequence[int], scope: Scope, stack: Stack, across: bool = False
    ) -> None:
        groups, size = (*stack[1:], stack[0]) if across else stack, sizes.__getitem__
        self._unfolded = tuple(map(size, scope))
        self._axes = tuple(map(scope.index, groups[0] + groups[1] + groups[2]))
        self._folded = [math.prod(map(size, group)) for group in groups]
        self._across = across

    def __call__(self, array: NDArray[Any]) -> NDArray[Any]:
        array = array.reshape(self._unfolded).transpose(self._axes).reshape(self._folded)
        return np.ascontiguousarray(array).transpose(2, 0, 1) if self._across else array


class Contraction:
    """`result = left @ right`, once each is folded into its stack."""

    def __init__(self, sizes: Sequence[int], left: Scope, right: Scope, kept: Scope) -> None:
        size = sizes.__getitem__
        larger = left if math.prod(map(size, left)) >= math.prod(map(size, right)) else right
        shared = [v for v in larger if v in left and v in right]
        layers = tuple([v for v in shared if v in kept])
        summed = tuple([v for v in shared if v not in kept])
        rows = tuple([v for v in left if v not in shared])
        columns = tuple([v for v in right if v not in shared])
        self.left = Stack(layers, rows, summed)
        self.right = Stack(layers, summed, columns)
        self.result = Stack(layers, rows, columns)
