"""A contraction of two tensors, seen as a stack of matrix products."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Scope


class Tensor(NamedTuple):
    """An array with an axis for each variable of the scope."""

    scope: Scope
    array: NDArray[Any]


class Stack(NamedTuple):
    """A tensor's variables as the three axes of a stack of matrices."""

    layers: Scope
    rows: Scope
    columns: Scope


class Contraction:
    """`result = left @ right`, once each is folded into its stack."""

    def __init__(self, left: Tensor, right: Tensor, kept: Scope) -> None:
        self.sizes = dict(zip(left.scope + right.scope, left.array.shape + right.array.shape))  # noqa: B905
        larger = left if left.array.size >= right.array.size else right
        shared = [v for v in larger.scope if v in left.scope and v in right.scope]
        layers = tuple([v for v in shared if v in kept])
        summed = tuple([v for v in shared if v not in kept])
        rows = tuple([v for v in left.scope if v not in shared])
        columns = tuple([v for v in right.scope if v not in shared])
        self.left = Stack(layers, rows, summed)
        self.right = Stack(layers, summed, columns)
        self.result = Stack(layers, rows, columns)

    def size(self, scope: Scope) -> int:
        return math.prod([self.sizes[variable] for variable in scope])

    def fold(self, tensor: Tensor, stack: Stack, layers_last: bool = False) -> NDArray[Any]:
        """The tensor with three axes. With `layers_last`, the layers are adjacent in memory."""
        groups = (*stack[1:], stack[0]) if layers_last else stack
        axes = [tensor.scope.index(variable) for group in groups for variable in group]
        array = tensor.array.transpose(axes).reshape([self.size(group) for group in groups])
        return np.ascontiguousarray(array).transpose(2, 0, 1) if layers_last else array

    def unfold(self, array: NDArray[Any], stack: Stack) -> Tensor:
        scope = stack.layers + stack.rows + stack.columns
        return Tensor(scope, array.reshape([self.sizes[variable] for variable in scope]))
