"""The distribution of a waiting time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError, TooWide
from anticip.temporal.history import ROUNDING, times_of

Chances = Callable[[Floats], Floats]
"""For rising waits, three columns: P(not yet), P(already), and a lower bound on P(never)."""

_NEVER = 1e18  # time units


@dataclass(frozen=True, repr=False)
class Wait:
    """The exact distribution of the time from `start` until an `event`, in `time_unit`."""

    event: str
    start: float
    time_unit: str
    _chances: Chances = field(compare=False)

    def _at(self, waits: ArrayLike) -> Floats:
        distinct, rows = np.unique(times_of(np.ravel(waits)), return_inverse=True)
        return self._chances(distinct)[rows].T.reshape(3, *np.shape(waits))

    def survival(self, waits: ArrayLike) -> Floats:
        """P(it has not happened after each wait)."""
        found: Floats = self._at(waits)[0]
        return found

    def probability(self, waits: ArrayLike) -> Floats:
        """P(it has happened within each wait)."""
        found: Floats = self._at(waits)[1]
        return found

    def quantile(self, probability: ArrayLike) -> Floats:
        """The least wait within which it happens with this probability, or infinity."""
        wanted = np.asarray(probability)
        if wanted.dtype.kind not in "fiu" or not ((wanted >= 0) & (wanted <= 1)).all():
            raise EvidenceError(f"A quantile is a probability from 0 to 1, not {probability!r}.")
        goal = wanted.reshape(-1, 1)
        rest = (1 - goal) * (1 + ROUNDING)

        def is_short(chances: Floats) -> np.ndarray:
            """Whichever of the two probabilities is small has the digits."""
            early = chances[1] < goal * (1 - ROUNDING)
            return np.asarray(np.where(goal > 0.5, chances[0] > rest, early))

        grid = np.array([0, *4.0 ** np.arange(-20, 1)])
        found = self._at(grid)
        while (is_short(found[:, -1]) & (found[2, -1] <= rest)).any() and grid[-1] < _NEVER:
            grid = np.append(grid, 4 * grid[-1])
            found = np.hstack([found, self._at(grid[-1:])])
        index, rows = is_short(found).sum(axis=1), np.arange(len(goal))
        low, high = grid[np.maximum(index - 1, 0)], grid[np.minimum(index, len(grid) - 1)]
        for _ in range(7):  # each round narrows all the brackets 32 times, in one call
            points = np.linspace(low, high, 33).T
            below = is_short(self._at(points))[:, 1:-1].sum(axis=1)
            low, high = points[rows, below], points[rows, below + 1]
        faded = (goal[:, 0] == 1) & (self.survival(low) < 1e-250) & (high > 0)  # only by underflow
        return np.where((index == len(grid)) | faded, np.inf, high).reshape(wanted.shape)[()]

    @property
    def median(self) -> float:
        return float(self.quantile(0.5))

    def __repr__(self) -> str:
        title = f"Wait from time {self.start:g} until {self.event}, in {self.time_unit}"
        try:
            waits = self.quantile([0.05, 0.5, 0.95])
        except TooWide:
            return f"<{title}: its quantiles are too far off to work out>"
        low, median, high = (f"{wait:.4g}" if wait < math.inf else "never" for wait in waits)
        return f"<{title}: median {median}; 5% {low}, 95% {high}>"
