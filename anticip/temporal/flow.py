"""exp(Q·t) for an intensity matrix Q, by sums of non-negative terms only.

Nothing cancels, so a probability of 1e-30 has as many good digits as one of 0.3.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from anticip.circuit.factors import Floats
from anticip.errors import TooWide

_MOST_SQUARED = 2048  # states
_MOST_SECONDS = 20  # estimated, for one span of time
_HELD_NUMBERS = 2**22


def _by_rows(matrix: Any) -> Any:
    return matrix if isinstance(matrix, np.ndarray) else matrix.tocsr()


class Flow:
    """`moves` holds the rates between states, dense or sparse, and `exits` those of leaving each.

    Exits above the row sums lose probability. `depth` is the most moves that a path needs.
    """

    def __init__(self, moves: Any, exits: Floats, depth: int, *, conserves: bool) -> None:
        self._rate = float(exits.max()) or 1.0
        stays = 1 - exits / self._rate
        diagonal = sparse.diags_array(stays) if sparse.issparse(moves) else np.diag(stays)
        self._steps = {True: _by_rows(moves / self._rate + diagonal)}
        self._size, self._depth, self._conserves = len(exits), depth, conserves
        self._powers: list[Floats] = []

    def apply(self, rows: Floats, times: Floats, backward: bool) -> Floats:
        """`rows @ exp(Q·t)` for each time, or with the transpose. Axes: time, row, state."""
        jumps = times * self._rate
        most, size = float(jumps.max()), self._size
        # Both in seconds, roughly. Squaring wins when rates are stiff, if the matrix is small.
        series = most * (5e-6 + 1e-9 * len(rows) * self._steps[True].size)
        levels = int(most).bit_length()
        new = max(0, levels + 20 * (not self._powers) - len(self._powers))
        squaring = levels * 1e-5 + 5e-11 * size**2 * (new * size + levels * len(rows) * len(times))
        if size > _MOST_SQUARED or series <= squaring:
            if series > _MOST_SECONDS:
                raise TooWide(
                    f"{size:,} joint states with such fast rates would take about {series:.0f} "
                    "seconds for each span of time. Ask about a shorter time, or use simulate.",
                    size,
                )
            return self._series(rows, jumps, backward)
        whole, part = np.divmod(jumps, 1)
        found = self._series(rows, part, backward)
        for level in range(levels):
            whole, odd = np.divmod(whole, 2)
            power = self._power(level)
            chosen = found[odd > 0].reshape(-1, size) @ (power.T if backward else power)
            found[odd > 0] = chosen.reshape(-1, len(rows), size)
        return found

    def _power(self, level: int) -> Floats:
        powers = self._powers
        while len(powers) <= level:
            if powers:
                power = powers[-1] @ powers[-1]
            else:
                power = self._series(np.eye(self._size), np.ones(1), False)[0]
            # Squaring doubles the rounding error of the row sums, so it is taken out each time.
            powers.append(power / power.sum(axis=1, keepdims=True) if self._conserves else power)
        return powers[level]

    def _series(self, rows: Floats, jumps: Floats, backward: bool) -> Floats:
        """Uniformization: one series of matrix-vector products serves all the times."""
        if backward not in self._steps:
            self._steps[False] = _by_rows(self._steps[True].T)
        most = float(jumps.max())
        count = int(most + 8 * math.sqrt(most)) + 10 + self._depth
        step, term = self._steps[backward], np.ascontiguousarray(rows.T)
        terms = np.empty(
            (min(count, max(1, _HELD_NUMBERS // max(rows.size, len(jumps)))), rows.size)
        )
        found, totals = np.zeros((len(jumps), rows.size)), np.zeros((len(jumps), 1))
        for first in range(0, count, len(terms)):
            ks = np.arange(first, min(first + len(terms), count))
            for index in range(len(ks)):
                terms[index] = term.ravel()
                term = step @ term
            logs = xlogy(ks, jumps[:, None]) - jumps[:, None] - gammaln(ks + 1)
            weights = np.where(logs > -400, np.exp(logs), 0)  # subnormal numbers are very slow
            found += weights @ terms[: len(ks)]
            totals += weights.sum(axis=1, keepdims=True)
        found /= totals
        return found.reshape(len(jumps), self._size, len(rows)).mT
