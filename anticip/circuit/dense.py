"""Running a plan as NumPy matrix products. It starts at once, and suits big cliques."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from anticip.circuit.factors import Floats, log, peak
from anticip.circuit.plan import Plan
from anticip.circuit.tensors import Contraction, Fold, Stack
from anticip.progress import counted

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


class _Route:
    """How the arrays of a batch of some size are folded, on the way up and back.

    Working this out takes longer than most steps' products, so it is kept.
    """

    def __init__(self, plan: Plan, asked: int, cases: int) -> None:
        sizes = [*plan.sizes, cases]
        scopes = [*((*scope, _CASE) for scope in plan.inputs[:asked]), *plan.inputs[asked:]]
        self.up: list[tuple[int, Fold, int, Fold]] = []
        shapes = []
        for left, right, kept in plan.steps:
            shape = Contraction(sizes, scopes[left], scopes[right], (*kept, _CASE))
            # BLAS is slow on many tiny matrices, so those are multiplied across the layers.
            matrices = shape.left.rows + shape.right.rows + shape.right.columns
            across = math.prod([sizes[v] for v in matrices]) <= 128
            across = across and math.prod([sizes[v] for v in shape.left.layers]) >= 32
            a = Fold(sizes, scopes[left], shape.left, across)
            self.up.append((left, a, right, Fold(sizes, scopes[right], shape.right, across)))
            scopes.append(shape.result.scope)
            shapes.append((shape, across))

        self.varies = [_CASE in scope for scope in scopes]
        self.back: list[tuple[int, Fold, int, int]] = []
        for number in reversed(range(len(plan.inputs), len(scopes))):
            left, right, _ = plan.steps[number - len(plan.inputs)]
            shape, across = shapes.pop()
            if self.varies[number]:
                fold = Fold(sizes, scopes[number], shape.result, across)
                self.back.append((number, fold, left, right))
                scopes[left], scopes[right] = shape.left.scope, shape.right.scope
        self.out = [
            Fold(sizes, scopes[number], Stack((), (_CASE,), scope))
            for number, scope in enumerate(plan.inputs[:asked])
        ]


class Dense:
    """The plan's inputs are the likelihoods, then the tables."""

    def __init__(self, plan: Plan, widths: Sequence[int]) -> None:
        self._batch = max(1, _BATCH_NUMBERS // plan.numbers)
        ends = itertools.accumulate(widths)
        self._spans = [slice(end - width, end) for width, end in zip(widths, ends, strict=True)]
        self._route = functools.lru_cache(4)(functools.partial(_Route, plan, len(widths)))

    def run(
        self, tables: Sequence[Floats], likelihoods: Floats, in_logs: bool, derivatives: bool
    ) -> Floats:
        """For each case: the total, then its derivative by each likelihood, if these are wanted."""
        tables = [log(table) for table in tables] if in_logs else tables
        return np.concatenate(
            [
                self._run(tables, likelihoods[start : start + self._batch], in_logs, derivatives)
                for start in counted("Inferring", range(0, len(likelihoods), self._batch))
            ]
        )

    def _run(
        self, tables: Sequence[Floats], likelihoods: Floats, in_logs: bool, derivatives: bool
    ) -> Floats:
        multiply = _log_product if in_logs else _product
        route, columns = self._route(len(likelihoods)), np.ascontiguousarray(likelihoods.T)
        values = dict(enumerate([*(columns[span] for span in self._spans), *tables]))
        varies, folded = route.varies, {}
        for number, (left, fold_left, right, fold_right) in enumerate(route.up, len(values)):
            a, b = fold_left(values.pop(left)), fold_right(values.pop(right))
            values[number] = multiply(a, b)
            if derivatives and varies[number]:
                folded[number] = a, b
        root, total = values.popitem()
        totals = np.broadcast_to(total.reshape(-1, 1), (len(likelihoods), 1))
        if not derivatives:
            return totals

        slopes = {root: np.full(total.shape, 0.0 if in_logs else 1.0)}
        for number, fold, left, right in route.back:
            slope, (a, b) = fold(slopes.pop(number)), folded.pop(number)
            if varies[left]:
                slopes[left] = multiply(slope, b.mT)
            if varies[right]:
                slopes[right] = multiply(a.mT, slope)
        found = [fold(slopes[number])[0] for number, fold in enumerate(route.out)]
        return np.concatenate([totals, *found], axis=1)
