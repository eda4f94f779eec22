"""`tune`: the smallest change of one parameter that brings a belief to a wanted value."""

from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from anticip.circuit.factors import log
from anticip.errors import AnticipError, ModelError
from anticip.explanation.parameters import Parameter
from anticip.explanation.question import Case, Question, SingleFault
from anticip.explanation.response import Response
from anticip.explanation.results import Result
from anticip.inference.choices import Aim, Chosen, named
from anticip.inference.evidence import Evidence
from anticip.model import Model, Node

if TYPE_CHECKING:
    import pandas as pd


class Change(NamedTuple):
    """Set the parameter to `new`. `factor` is what that multiplies or divides its odds by."""

    parameter: Parameter
    new: float
    factor: float

    def __str__(self) -> str:
        return f"{self.parameter} from {self.parameter.value:.4g} to {self.new:.4g}"


class Tuning(Result):
    """A list of `Change`, the smallest first. Any one of them brings the `belief` `to` its value.

    `reach` is the least and the greatest belief that one parameter can give.
    """

    exact = True
    _shown = 8

    def __init__(self, model: Model, response: Response, to: float, nodes: list[Node]) -> None:
        self._model, self._response, self.to = model, response, to
        self.target, self.belief = response.target, response.belief
        editable = {node.name: node for node in nodes if not node.dynamics}
        chosen = response.parameters.select(editable, distinct=True)
        old = response.parameters.values
        ends = [response.at(np.full(len(old), end))[chosen] for end in (0.0, 1.0)]
        beliefs = np.concatenate([[self.belief], *ends])
        self.reach = float(beliefs.min()), float(beliefs.max())
        self.is_met = abs(to - self.belief) <= 1e-12 * min(to, 1 - to)
        self._new = response.solve(to)
        chosen = chosen[(self._new[chosen] >= 0) & (self._new != old)[chosen] & (not self.is_met)]
        old, new = old[chosen], self._new[chosen]
        distances = np.abs(log(new * (1 - old)) - log(old * (1 - new)))
        order = np.lexsort((np.abs(new - old), distances.astype(np.float32)))
        self._indices, self._factors = chosen[order].tolist(), np.exp(distances[order]).tolist()

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, rank: int) -> Change:
        index = self._indices[rank]
        parameter = self._response.parameters[index]
        return Change(parameter, float(self._new[index]), self._factors[rank])

    def __iter__(self) -> Iterator[Change]:
        return (self[rank] for rank in range(len(self)))

    @property
    def best(self) -> Change | None:
        return self[0] if self else None

    def apply(self, rank: int = 0, model: Model | None = None) -> Change:
        """Make one change, by default the smallest, in the model that was asked or in a copy."""
        if not self:
            raise ModelError(f"There is no change to apply. {self.title}.")
        if not isinstance(rank, int | np.integer) or not 0 <= rank < len(self):
            raise ModelError(f"The changes are numbered from 0 to {len(self) - 1}, not {rank!r}.")
        model, response, index = model or self._model, self._response, self._indices[rank]
        change, node = self[rank], response.parameters.block(index).node
        values = response.parameters.moved(index, change.new)
        with model.lock:
            if list(map(_numbers, model.nodes.values())) != [
                *map(_numbers, response.nodes.values())
            ]:
                raise ModelError("The model has changed since it was tuned. Call tune again.")
            for name, keywords in response.derivatives.keywords(values, {node}).items():
                model.update(name, **keywords)
        return change

    @property
    def title(self) -> str:
        if self.is_met:
            return f"P({self.target}) is {self.to:.4g} already"
        aim = f"P({self.target}) from {self.belief:.4g} to {self.to:.4g}"
        if self:
            return f"To bring {aim}, change {self.best}"
        low, high = self.reach
        return f"No one parameter brings {aim}; one can reach from {low:.4g} to {high:.4g}"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each change, by the rank that `apply` takes."""
        import pandas as pd

        rows = [(str(x.parameter), x.parameter.node, x.parameter.value, *x[1:]) for x in self]
        columns = ["parameter", "node", "value", "new", "factor"]
        return pd.DataFrame(rows, pd.RangeIndex(len(rows), name="rank"), columns)


def _numbers(node: Node) -> object:
    return node.name, node.states, node.healthy, node.parents, node.distribution, node.dynamics


def tune(
    model: Model,
    evidence: Case = None,
    *,
    to: float,
    target: Aim | None = None,
    nodes: Chosen = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> Tuning:
    """The changes of one parameter that bring a belief `to` a value. `apply` makes one of them.

    The smallest changes its parameter's odds by the least factor, so that making a zero possible
    comes last. The rest of the row makes up for it, in proportion. `nodes` lists those that may
    change. A node with dynamics has its numbers from them, and is left alone.

    `target` is a node, for its being unhealthy, or `(node, state)`; by default the likeliest fault.
    The evidence and the other keywords are those of `infer`.
    """
    question = Question("tune", model, evidence, at, do, single_fault)
    if not (isinstance(to, Real) and 0 <= float(to) <= 1):
        raise AnticipError(f"to= must be a probability from 0 to 1, not {to!r}.")
    chosen = list(model.nodes.values()) if nodes is None else named(model, nodes, "nodes=")
    return Tuning(model, Response(question, question.target(target)), float(to), chosen)
