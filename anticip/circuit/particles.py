"""Sequential Monte Carlo, looking ahead by belief propagation.

Variables are drawn one at a time. Each factor counts at what propagation expects of it, given its
variables drawn so far, and a particle's weight corrects for the difference. So the estimates tend
to the exact values, however good propagation is.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Factor, Floats, Reduced, log, peak
from anticip.circuit.propagation import Propagation

GROUPS = 16  # independent runs, whose spread gives the error
_RARE = 5  # a state drawn fewer times than this is left to propagation, if that agrees


class Estimate(NamedTuple):
    """Posteriors and their standard errors, by variable. The total may be zero, or not found."""

    posteriors: dict[int, Floats]
    errors: dict[int, Floats]
    log_total: float
    found: bool = True


def estimate(
    sizes: Sequence[int],
    reduced: Reduced,
    order: Sequence[int],
    asked: Collection[int],
    samples: int,
    seed: int,
) -> Estimate:
    """Estimate the posteriors of the asked variables. `order` lists every variable of `reduced`."""
    rank = {variable: index for index, variable in enumerate(order)}
    factors = [_in_order(factor, rank) for factor in reduced.joint]
    guide = Propagation(sizes, factors, reduced.own)
    if guide.is_impossible or reduced.constant == -np.inf:
        return Estimate({}, {}, -np.inf)
    guide.settle()
    outlooks = guide.outlooks()
    meetings: dict[int, list[tuple[int, int]]] = {variable: [] for variable in order}
    for number, factor in enumerate(factors):
        for position, variable in enumerate(factor.scope):
            meetings[variable].append((number, position))

    swarm = _Swarm(samples // GROUPS, seed)
    for variable in order:
        logs = guide.own(variable)[:, None]
        for number, position in meetings[variable]:
            ahead = outlooks[number][position].T
            if position:
                # Where the outlook so far is zero the particle is dead, and stays so.
                before = outlooks[number][position - 1].ravel()
                ahead = ahead - np.where(before > -np.inf, before, 0)
                ahead = ahead.take(swarm.rows[number], axis=1)
            logs = logs + ahead
        states = swarm.draw(logs)
        if variable in asked:
            swarm.kept[variable] = states.astype(np.min_scalar_type(sizes[variable]))
        for number, position in meetings[variable]:
            if position == len(factors[number].scope) - 1:
                del swarm.rows[number]
            else:
                row = swarm.rows[number] * sizes[variable] + states if position else states
                swarm.rows[number] = row
        swarm.resample_if_uneven()
    return swarm.summary(guide, reduced.constant)


def _in_order(factor: Factor, rank: dict[int, int]) -> Factor:
    axes = sorted(range(len(factor.scope)), key=lambda axis: rank[factor.scope[axis]])
    return Factor(tuple(factor.scope[axis] for axis in axes), factor.table.transpose(axes))


class _Swarm:
    """The particles of all groups, side by side."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.random = size, np.random.default_rng(seed)
        self.logs = np.zeros((GROUPS, size))
        self.rows: dict[int, NDArray[np.intp]] = {}
        """For each factor that is partly drawn, the states so far as one index."""
        self.kept: dict[int, NDArray[np.integer]] = {}

    def draw(self, logs: Floats) -> NDArray[np.intp]:
        """Draw a state for each particle from log weights with axes (state, particle)."""
        top = peak(logs, 0)
        sums = np.exp(logs - top)
        for state in range(1, len(sums)):
            sums[state] += sums[state - 1]
        self.logs.reshape(-1)[:] += log(sums[-1]) + top[0]
        mark = (1 - self.random.random(self.logs.size)) * sums[-1]
        return np.asarray((sums[:-1] < mark).sum(axis=0))

    def _weights(self) -> tuple[Floats, Floats]:
        """Weights that sum to 1 in each group that is alive, and each group's log mean weight."""
        top = peak(self.logs, 1)
        weights = np.exp(self.logs - top)
        totals = weights.sum(axis=1, keepdims=True)
        return weights / np.maximum(totals, 1), log(totals / self.size) + top

    def resample_if_uneven(self) -> None:
        weights, means = self._weights()
        if np.vdot(weights, weights) * self.size < 2 * GROUPS:
            return
        marks = (np.arange(self.size) + self.random.random((GROUPS, 1))) / self.size
        chosen = np.concatenate(
            [
                group * self.size
                + np.searchsorted(np.cumsum(weights[group])[:-1], marks[group], "right")
                for group in range(GROUPS)
            ]
        )
        self.logs[:] = means
        self.rows = {key: row[chosen] for key, row in self.rows.items()}
        self.kept = {key: states[chosen] for key, states in self.kept.items()}

    def summary(self, guide: Propagation, constant: float) -> Estimate:
        weights, means = self._weights()
        alive = means[:, 0] > -np.inf
        if alive.sum() < 2:
            return Estimate({}, {}, -np.inf, found=False)
        shares = np.exp(means[alive, 0] - means.max())
        log_total = float(np.log(shares.sum() / GROUPS) + means.max()) + constant
        shares /= shares.sum()
        groups = np.repeat(np.arange(GROUPS), self.size)
        effective = 1 / float(shares**2 @ (weights[alive] ** 2).sum(axis=1))
        posteriors, errors = {}, {}
        for variable, states in self.kept.items():
            guess = guide.belief(variable)
            counts = np.bincount(groups * len(guess) + states, weights.ravel(), GROUPS * len(guess))
            by_group = counts.reshape(GROUPS, -1)[alive]
            mean = shares @ by_group
            # Unweighted, so that the error stays large when one group outweighs the rest.
            spread = ((by_group - mean) ** 2).sum(axis=0) / (len(shares) - 1) * (shares @ shares)
            least = np.maximum(mean * (1 - mean), guess * (1 - guess)) / effective + effective**-2
            errors[variable] = np.sqrt(np.maximum(spread, least))
            mean = np.where(np.maximum(mean, guess) * effective < _RARE, guess, mean)
            posteriors[variable] = mean / mean.sum()
        return Estimate(posteriors, errors, log_total)
