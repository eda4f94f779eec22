"""`sensitivity`: how a belief depends on every parameter."""

import math
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError
from anticip.explanation.parameters import Parameter
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.response import Response
from anticip.explanation.results import Result, count_of
from anticip.inference.choices import Aim
from anticip.inference.evidence import Evidence
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-11


class Swing(NamedTuple):
    """The beliefs when a parameter is `lowered` and `raised`, to the values `low` and `high`."""

    parameter: Parameter
    derivative: float
    low: float
    high: float
    lowered: float
    raised: float


class Sensitivity(Result):
    """The `belief` in the `target`, and how each parameter moves it."""

    exact = True

    def __init__(self, response: Response, spread: float) -> None:
        self._response, self.spread = response, spread
        self.target, self.belief = response.target, response.belief

    @cached_property
    def _columns(self) -> Floats:
        """The figures of a `Swing`, for each parameter."""
        response, spread = self._response, self.spread
        values = response.parameters.values
        low, high = np.zeros(len(values)), np.ones(len(values))
        if spread < math.inf:
            low, high = (x * values / (x * values + (1 - values)) for x in (1 / spread, spread))
        return np.array([response.slopes, low, high, response.at(low), response.at(high)])

    def _ranked(self, *, distinct: bool) -> tuple[NDArray[np.intp], int]:
        """Parameters from the widest swing down, and how many of them have a swing."""
        chosen = self._response.parameters.select(self._response.nodes, distinct=distinct)
        slopes, _, _, lowered, raised = self._columns[:, chosen]
        widths = np.abs(raised - lowered)
        widths[widths <= _ROUNDING * min(self.belief, self._response.rest)] = 0
        # In single precision, parameters that differ only by rounding stay in the model's order.
        order = np.lexsort((-np.abs(slopes) * (widths == 0), -widths.astype(np.float32)))
        return chosen[order], int(np.count_nonzero(widths))

    def _swings(self, indices: NDArray[np.intp]) -> list[Swing]:
        rows = zip(indices.tolist(), self._columns[:, indices].T.tolist(), strict=True)
        return [Swing(self._response.parameters[index], *row) for index, row in rows]

    def top(self, k: int = 10) -> list[Swing]:
        """The bars of the tornado: the k widest swings. A row of two entries counts once."""
        ranked, moving = self._ranked(distinct=True)
        return self._swings(ranked[: min(count_of(k), moving)])

    @property
    def varied(self) -> str:
        if self.spread == math.inf:
            return "each parameter goes from 0 to 1"
        return f"each parameter's odds are divided and multiplied by {self.spread:g}"

    @property
    def title(self) -> str:
        return f"P({self.target}) = {self.belief:.4g}, when {self.varied}"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each parameter, from the widest swing down: see `Parameter` and `Swing`."""
        return _frame(self._swings(self._ranked(distinct=False)[0]))

    def _head(self) -> "tuple[pd.DataFrame, int]":
        frame = _frame(self.top(self._shown))[["value", "derivative", "lowered", "raised"]]
        return frame, len(self._ranked(distinct=False)[0]) - len(frame)


def _frame(swings: list[Swing]) -> "pd.DataFrame":
    import pandas as pd

    index = pd.Index([str(swing.parameter) for swing in swings], name="parameter")
    rows = [(*swing.parameter, *swing[1:]) for swing in swings]
    return pd.DataFrame(rows, index, [*Parameter._fields, *Swing._fields[1:]])


def sensitivity(
    model: Model,
    evidence: Case = None,
    *,
    target: Aim | None = None,
    spread: float = 2,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Sensitivity:
    """The derivative of a belief by every parameter, and the swing that each can cause.

    When a parameter changes, the rest of its row makes up for it, in proportion. For the swing, its
    odds are divided and multiplied by `spread`; `math.inf` takes it from 0 to 1. `plot` draws the
    swings as a tornado.

    `target` is a node, for its being unhealthy, or `(node, state)`; by default the likeliest fault.
    The evidence and the other keywords are those of `infer`.
    """
    question = Question("sensitivity", model, evidence, at, do, single_fault)
    if not (isinstance(spread, Real) and spread > 1):
        raise AnticipError(
            f"spread= multiplies the odds of each parameter, so it must be above 1, not {spread!r}."
        )
    return Sensitivity(Response(question, question.target(target)), float(spread))
