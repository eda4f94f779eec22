"""Circuits so small that listing their joint states is quicker than a call into JAX."""

import math
from collections.abc import Sequence

import numpy as np

from anticip.circuit.factors import Factor, Floats
from anticip.circuit.plan import Plan

_MOST_STATES = 256


def is_tiny(plan: Plan) -> bool:
    used = {variable for scope in plan.inputs for variable in scope}
    return len(used) <= 8 and math.prod(plan.sizes[variable] for variable in used) <= _MOST_STATES


class Enumeration:
    """The plan's inputs are the likelihoods, then the factors."""

    def __init__(self, plan: Plan, factors: Sequence[Factor]) -> None:
        sizes = {variable: plan.sizes[variable] for scope in plan.inputs for variable in scope}
        count = math.prod(sizes.values())
        states = dict(zip(sizes, np.indices([*sizes.values()]).reshape(-1, count), strict=True))
        entries = np.zeros((len(plan.inputs), count), np.intp)
        for entry, scope in zip(entries, plan.inputs, strict=True):
            for variable in scope:
                entry[:] = entry * plan.sizes[variable] + states[variable]
        asked, joint = len(entries) - len(factors), np.ones(count)
        for entry, factor in zip(entries[asked:], factors, strict=True):
            joint *= factor.table.take(entry)
        widths = entries[:asked, -1] + 1
        self._places = entries[:asked] + (widths.cumsum() - widths)[:, None]
        self._sums = np.zeros((count, 1 + widths.sum()))
        self._sums[:, 0] = self._sums[np.arange(count), 1 + self._places] = joint

    def run(self, likelihoods: Floats) -> Floats:
        """For one case: the total, then the part of it that each asked entry has."""
        found: Floats = np.multiply.reduce(likelihoods.take(self._places)).dot(self._sums)
        return found[None]
