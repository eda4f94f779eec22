"""A belief as a function of each parameter, which is one straight line over another."""

from functools import cached_property

import numpy as np

from anticip.circuit.factors import Floats
from anticip.explanation.parameters import parameters_of
from anticip.explanation.question import Question
from anticip.inference import wide
from anticip.inference.choices import Target
from anticip.inference.derivatives import Derivatives, derivatives

_ROUNDING = 1e-12  # a difference that is this small a part of its terms is zero


def _difference(a: Floats | float, b: Floats) -> Floats:
    found = a - b
    return np.asarray(found * (np.abs(found) > _ROUNDING * np.abs(b)))


class Response:
    """P(target, evidence) and P(not target, evidence), over the present P(evidence)."""

    def __init__(self, question: Question, target: Target) -> None:
        self.target, self.nodes = target, dict(question.model.nodes)
        if wide.is_narrow(question.ready):
            self.derivatives = derivatives(question.static, question.cut)
        else:
            nodes = question.ancestry([question.number(target.node.name)])
            cut = {question.number(name) for name in question.cut}
            self.derivatives = Derivatives(question.network, nodes, question.fixed(nodes), cut)
        self.parameters = parameters_of(self.derivatives)
        rows = question.sides(target) * question.likelihoods
        (self._true, self._false), shares = self.derivatives.shares(rows)
        self.belief, self.rest = shares.tolist()
        if not (self.belief or self.rest):
            question.refuse()
        self.slopes = self.parameters.along(
            _difference(self._true * self.rest, self._false * self.belief)
        )
        """The derivative of the belief by each parameter."""

    @cached_property
    def ends(self) -> Floats:
        """Axes: true or false, the parameter at 0 or at 1, and the parameter."""
        values, found = self.parameters.values, []
        for now, slopes in ((self.belief, self._true), (self.rest, self._false)):
            along = self.parameters.along(slopes)
            found.append([_difference(now, along * values), _difference(now, along * (values - 1))])
        return np.array(found).clip(0)

    def at(self, values: Floats) -> Floats:
        """For each parameter, the belief if it alone took its value here."""
        true, false = self.ends[:, 0] * (1 - values) + self.ends[:, 1] * values
        # Where an end makes the evidence impossible, the belief is the same all the way to it.
        moves = (true + false > 0) & (self.slopes != 0)
        beliefs = np.full(len(values), self.belief)
        np.divide(true, true + false, out=beliefs, where=moves)
        return beliefs

    def solve(self, wanted: float) -> Floats:
        """For each parameter, the value that gives the wanted belief, or -1 if none does."""
        true, false = self.ends
        first, last = wanted * false - (1 - wanted) * true
        crosses = (np.sign(first) != np.sign(last)) & (self.slopes != 0)
        values = np.divide(first, first - last, out=np.zeros(len(first)), where=crosses)
        possible = (true[0] + false[0]) * (1 - values) + (true[1] + false[1]) * values > 0
        return np.where(crosses & possible, np.abs(values), -1.0)
