"""Sequential Monte Carlo, looking ahead by belief propagation.

Variables are drawn one at a time. Each factor counts at what propagation expects of it, given its
variables drawn so far, and a particle's weight corrects for the difference. So the estimates tend
to the exact values, however good propagation is.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Factor, Floats, Reduced
from anticip.circuit.propagation import Propagation
from anticip.circuit.swarm import States, Swarm
from anticip.progress import counted

_RARE = 5  # a state drawn fewer times than this is left to propagation, if that agrees


class Draws(NamedTuple):
    """Weighted states of some variables, and the messages that guided them."""

    swarm: Swarm
    states: dict[int, States]
    guide: Propagation

    def posterior(self, variable: int) -> tuple[Floats, Floats]:
        """The estimate and its standard error."""
        guess = self.guide.belief(variable)
        mean, error = self.swarm.mean(self.swarm.counts(self.states[variable], len(guess)), guess)
        mean = np.where(np.maximum(mean, guess) * self.swarm.count < _RARE, guess, mean)
        return mean / mean.sum(), error


def draw(
    sizes: Sequence[int],
    reduced: Reduced,
    order: Sequence[int],
    asked: Collection[int],
    swarm: Swarm,
) -> Draws | None:
    """Draw every variable of `reduced`, or return None if its product is provably zero.

    Those in `order` come in that order, and any other as soon as the rest of its first factor.
    """
    order = _completed(order, reduced)
    rank = {variable: index for index, variable in enumerate(order)}
    factors = [_in_order(factor, rank) for factor in reduced.joint]
    guide = Propagation(sizes, factors, reduced.own)
    if guide.is_impossible or reduced.constant == -np.inf:
        return None
    guide.settle()
    outlooks = guide.outlooks()
    meetings: dict[int, list[tuple[int, int]]] = {variable: [] for variable in order}
    for number, factor in enumerate(factors):
        for position, variable in enumerate(factor.scope):
            meetings[variable].append((number, position))

    rows: dict[int, States] = {}  # for each factor that is partly drawn, its states as one index
    kept: dict[int, States] = {}
    swarm.weigh(reduced.constant)
    for variable in counted("Sampling", order):
        logs = guide.own(variable)[:, None]
        for number, position in meetings[variable]:
            ahead = outlooks[number][position].T
            if position:
                # Where the outlook so far is zero the particle is dead, and stays so.
                before = outlooks[number][position - 1].ravel()
                ahead = ahead - np.where(before > -np.inf, before, 0)
                ahead = ahead.take(rows[number], axis=1)
            logs = logs + ahead
        states = swarm.draw_from_logs(logs)
        if variable in asked:
            kept[variable] = states.astype(np.min_scalar_type(sizes[variable]))
        for number, position in meetings[variable]:
            if position == len(factors[number].scope) - 1:
                del rows[number]
            else:
                row = rows[number] * sizes[variable] + states if position else states
                rows[number] = row
        if (chosen := swarm.resample()) is not None:
            rows, kept = ({key: x[chosen] for key, x in each.items()} for each in (rows, kept))
    swarm.finish()
    if kept:
        swarm.calibrate(np.hstack([swarm.counts(states, sizes[v]) for v, states in kept.items()]))
    return Draws(swarm, kept, guide)


def _completed(order: Sequence[int], reduced: Reduced) -> list[int]:
    rank = {variable: (index, 0) for index, variable in enumerate(order)}
    for scope in [*(factor.scope for factor in reduced.joint), *zip(reduced.own)]:
        for variable in scope:
            if variable not in rank:
                rank[variable] = max((rank[v][0] for v in scope if v in rank), default=-1), variable
    return sorted(rank, key=rank.__getitem__)


def _in_order(factor: Factor, rank: dict[int, int]) -> Factor:
    axes = sorted(range(len(factor.scope)), key=lambda axis: rank[factor.scope[axis]])
    return Factor(tuple(factor.scope[axis] for axis in axes), factor.table.transpose(axes))
