"""Running a plan as NumPy matrix products. It starts at once, and suits big cliques."""

from collections.abc import Sequence

import numpy as np

from anticip.circuit.factors import Floats, log, peak
from anticip.circuit.plan import Plan
from anticip.circuit.tensors import Contraction, Tensor

_CASE = -1  # the variable that runs over a batch
_BATCH_NUMBERS = 2**22
_SAFE_LOG_RANGE = 300.0  # the product of two numbers above exp(-300) does not underflow


def _product(a: Floats, b: Floats) -> Floats:
    if a.shape[2] == 1:
        return a * b
    if a.shape[0] > 1 and a.strides[0] == a.itemsize:
        return np.asarray(np.einsum("lik,lkj->lij", a, b))
    return a @ b


def _log_product(a: Floats, b: Floats) -> Floats:
    if a.shape[2] > 4:
        tops = peak(a, 2), peak(b, 1)
        shifted = a - tops[0], b - tops[1]
        if all(x.min(initial=0, where=x > -np.inf) > -_SAFE_LOG_RANGE for x in shifted):
            return log(_product(np.exp(shifted[0]), np.exp(shifted[1]))) + tops[0] + tops[1]
    total = a[:, :, :1] + b[:, :1]
    for k in range(1, a.shape[2]):
        np.logaddexp(total, a[:, :, k, None] + b[:, None, k], out=total)
    return total


class Dense:
    """The plan's inputs are the likelihoods, then the tables."""

    def __init__(self, plan: Plan, tables: Sequence[Floats], widths: Sequence[int]) -> None:
        self._plan, self._widths = plan, widths
        self._tables = [
            Tensor(scope, table.reshape([plan.sizes[variable] for variable in scope]))
            for scope, table in zip(plan.inputs[len(widths) :], tables, strict=True)
        ]

    def run(self, likelihoods: Floats, in_logs: bool, derivatives: bool) -> Floats:
        """For each case: the total, then its derivative by each likelihood, if these are wanted."""
        batch = max(1, _BATCH_NUMBERS // self._plan.numbers)
        return np.concatenate(
            [
                self._run(likelihoods[start : start + batch], in_logs, derivatives)
                for start in range(0, len(likelihoods), batch)
            ]
        )

    def _inputs(self, likelihoods: Floats, in_logs: bool) -> list[Tensor]:
        tensors, start, columns = [], 0, np.ascontiguousarray(likelihoods.T)
        for scope, width in zip(self._plan.inputs, self._widths, strict=False):
            shape = [self._plan.sizes[variable] for variable in scope]
            tensors.append(
                Tensor((*scope, _CASE), columns[start : start + width].reshape(*shape, -1))
            )
            start += width
        return tensors + [Tensor(t.scope, log(t.array)) if in_logs else t for t in self._tables]

    def _run(self, likelihoods: Floats, in_logs: bool, derivatives: bool) -> Floats:
        multiply = _log_product if in_logs else _product
        values = dict(enumerate(self._inputs(likelihoods, in_logs)))
        done = []
        for number, step in enumerate(self._plan.steps, len(values)):
            left, right = values.pop(step.left), values.pop(step.right)
            shape = Contraction(left, right, (*step.scope, _CASE))
            # BLAS is slow on many tiny matrices, so those are multiplied across the layers.
            matrices = shape.size(shape.left.rows + shape.right.rows + shape.right.columns)
            across = matrices <= 128 and shape.size(shape.left.layers) >= 32
            a, b = shape.fold(left, shape.left, across), shape.fold(right, shape.right, across)
            values[number] = shape.unfold(multiply(a, b), shape.result)
            if derivatives and _CASE in shape.sizes:
                done.append((number, step, shape, across, a, b))
        root, total = values.popitem()
        cases = len(likelihoods)
        totals = np.broadcast_to(total.array.reshape(-1, 1), (cases, 1))
        if not derivatives:
            return totals

        slopes = {root: Tensor(total.scope, np.full(total.array.shape, 0.0 if in_logs else 1.0))}
        while done:
            number, step, shape, across, a, b = done.pop()
            slope = shape.fold(slopes.pop(number), shape.result, across)
            if _CASE in shape.left.layers + shape.left.rows:
                slopes[step.left] = shape.unfold(multiply(slope, b.mT), shape.left)
            if _CASE in shape.right.layers + shape.right.columns:
                slopes[step.right] = shape.unfold(multiply(a.mT, slope), shape.right)
        columns = [totals]
        for index, scope in enumerate(self._plan.inputs[: len(self._widths)]):
            axes = [slopes[index].scope.index(variable) for variable in (_CASE, *scope)]
            columns.append(slopes[index].array.transpose(axes).reshape(cases, -1))
        return np.concatenate(columns, axis=1)
