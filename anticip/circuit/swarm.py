"""Weighted particles, in independent groups whose spread gives the error."""

from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats, log, peak
from anticip.errors import AnticipError, TooWide

States = NDArray[np.integer]
GROUPS = 16
_MOST_SAMPLES = 2**20


def generator(seed: object) -> np.random.Generator:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise AnticipError(f"seed= must be a whole number, 0 or more, not {seed!r}.")
    return np.random.default_rng(int(seed))


def pick(weights: Floats, uniform: Floats) -> States:
    """A state for each uniform number, from weights whose first axis is the state."""
    sums = list(weights)
    for state in range(1, len(sums)):
        sums[state] = sums[state - 1] + sums[state]
    mark = (1 - uniform) * sums[-1]
    states = np.zeros(mark.shape, np.min_scalar_type(len(sums)))
    for below in sums[:-1]:
        states += below < mark
    return states


class Swarm:
    """The log weights of `count` particles, group after group. Estimates follow `finish`."""

    def __init__(self, samples: int, seed: int) -> None:
        if not isinstance(samples, int | np.integer) or not GROUPS**2 <= samples <= _MOST_SAMPLES:
            raise AnticipError(
                f"samples= must be a whole number from {GROUPS**2} to {_MOST_SAMPLES:,}."
            )
        self.size, self.random = samples // GROUPS, generator(seed)
        self.count = GROUPS * self.size
        self._logs = np.zeros((GROUPS, self.size))

    def weigh(self, logs: Floats | float) -> None:
        self._logs.reshape(-1)[:] += logs

    def draw_from_logs(self, logs: Floats) -> States:
        """Draw by log weights with axes (state, particle), and weigh each particle by their sum."""
        top = peak(logs, 0)
        weights = np.exp(logs - top)
        self.weigh(log(weights.sum(axis=0)) + top[0])
        return pick(weights, self.random.random(self.count)).astype(np.intp)

    def _weights(self) -> tuple[Floats, Floats]:
        """Weights that sum to 1 in each group that is alive, and each group's log mean weight."""
        top = peak(self._logs, 1)
        weights = np.exp(self._logs - top)
        totals = weights.sum(axis=1, keepdims=True)
        return weights / np.maximum(totals, 1), log(totals / self.size) + top

    def choose(self, size: int) -> NDArray[np.intp]:
        """This many particles from each group, in proportion to their weights."""
        edges = np.cumsum(self._weights()[0], axis=1)[:, :-1]
        marks = (np.arange(size) + self.random.random((GROUPS, 1))) / size
        found = (np.searchsorted(*pair, "right") for pair in zip(edges, marks, strict=True))
        return np.concatenate([group * self.size + each for group, each in enumerate(found)])

    def resample(self) -> NDArray[np.intp] | None:
        """If the weights are uneven, level them, and return the particles that go on."""
        weights, means = self._weights()
        if np.vdot(weights, weights) * self.size < 2 * GROUPS:
            return None
        chosen = self.choose(self.size)
        self._logs[:] = means
        return chosen

    def finish(self) -> None:
        self._within, means = self._weights()
        self._alive = means[:, 0] > -np.inf
        if self._alive.sum() < 2:
            raise TooWide(
                "This model is too wide for an exact answer to this evidence, and sampling found "
                "no way for the findings to hold together. They may be impossible. "
                "Retract some, or raise samples=."
            )
        shares = np.exp(means[self._alive, 0] - means.max())
        self.log_total = float(np.log(shares.sum() / GROUPS) + means.max())
        self._shares = shares / shares.sum()
        self.effective = 1 / float(self._shares**2 @ (self._within[self._alive] ** 2).sum(axis=1))

    def counts(self, states: States, size: int) -> Floats:
        """The weight of each state in each group."""
        cells = np.repeat(np.arange(GROUPS) * size, self.size) + states
        counts = np.bincount(cells, self._within.ravel(), GROUPS * size)
        return counts.reshape(GROUPS, size).astype(np.float64)

    def _spread(self, by_group: Floats) -> tuple[Floats, Floats]:
        by_group, shares = by_group[self._alive], self._shares
        mean = np.tensordot(shares, by_group, 1)
        # Unweighted, so that the error stays large when one group outweighs the rest.
        return mean, ((by_group - mean) ** 2).sum(axis=0) / (len(shares) - 1) * (shares @ shares)

    def calibrate(self, by_group: Floats) -> None:
        """Lower `effective` to what the groups' disagreement on these probabilities shows.

        After resampling, many particles are copies of a few. A state that all groups have missed
        has no spread, so its error comes from this number alone.
        """
        mean, spread = self._spread(by_group)
        if (common := mean * (1 - mean) * self.effective > 1).any():
            share = np.quantile(spread[common] / (mean * (1 - mean))[common], 0.9)
            self.effective = 1 / max(float(share), 1 / self.effective)

    def mean(
        self, by_group: Floats, guess: Floats | float = 0.0, thinning: int = 1
    ) -> tuple[Floats, Floats]:
        """The mean of the groups' probabilities, and its standard error."""
        mean, spread = self._spread(by_group)
        one = thinning / self.effective
        least = np.maximum(mean * (1 - mean), guess * (1 - guess)) * one + one**2
        return mean, np.sqrt(np.maximum(spread, least)).clip(0, 0.5)
