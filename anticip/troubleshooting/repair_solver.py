"""The dynamic program of fix or replace, over the time left.

With V(t) the cost from a failure with t left, an action costs its price plus E[V(t - life)] over
the lives that end in time. V is held on a grid and is linear between its points. That keeps each
life's mean, so the count of failures is right even where many fall in one cell.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.model.curves import Curve, KaplanMeier
from anticip.model.distributions import Floats

POLICIES = ("always_fix", "always_replace", "dr1", "optimal")
_TOLERANCE = 2e-4  # the grid is refined until the costs move by less than this share
_FEWEST, _MOST = 256, 8192  # cells
_ZOOM, _DEEPEST = 16, 8  # the last moments get finer grids of their own
_THIN = 1e-10  # the width given to a step of a curve, as a share of its age


class Life(NamedTuple):
    """The rest of a life that follows S^power. With an `age`, the part is known to work at it."""

    curve: Curve
    power: float = 1.0
    age: float | None = None

    def hazard(self, waits: Floats) -> Floats:
        if self.age is None:
            return self.power * np.minimum(self.curve.cumulative_hazard(waits), 1e100)
        return self.curve.cumulative_hazard(self.age + waits) - self.curve.cumulative_hazard(
            self.age
        )

    def fails(self, waits: Floats) -> Floats:
        return -np.expm1(-self.hazard(waits))

    def steps(self, horizon: float) -> Floats:
        """The waits at which S drops."""
        ages = self.curve.ages if isinstance(self.curve, KaplanMeier) else ()
        waits = np.array(ages) - (self.age or 0.0)
        return np.asarray(waits[(waits > 0) & (waits <= horizon * (1 + _THIN))])


@dataclass(frozen=True)
class Dilemma:
    """One part: its three lives, the two prices, and the rate of discount."""

    present: Life
    fixed: Life
    new: Life
    fix: float
    replace: float
    discount: float

    @property
    def is_stepped(self) -> bool:
        return all(isinstance(life.curve, KaplanMeier) for life in (self.fixed, self.new))

    def dr1_saving(self, left: Floats) -> Floats:
        """What replacing saves if the part fails at most once more, and is then replaced."""
        spared = self.fixed.fails(left) - self.new.fails(left)
        return np.asarray(self.fix + spared * self.replace - self.replace)

    def dr1(self, left: Floats) -> NDArray[np.bool_]:
        """Whether the rule replaces."""
        return np.asarray(self.dr1_saving(left) >= 0)


class Solution(NamedTuple):
    """Figures at each time left. The last axis of `working` is the policy."""

    left: Floats
    working: Floats
    """The expected cost with the present part working."""
    failed: Floats
    """The expected cost of fixing and of replacing, with the best choices afterwards."""


class _Weights(NamedTuple):
    """E[V(t_i - life)] is `lag[k]·V[i - k]` summed over k < i, plus `last[i]·V[0]`."""

    lag: Floats
    last: Floats
    rest: float
    """1 - lag[0], with its digits."""


def _weights(life: Life, grid: Floats, discount: float) -> _Weights:
    """Cut the life into thin pieces, and share each between the grid points on its two sides."""
    horizon, size = grid[-1], len(grid)
    steps, least = life.steps(horizon), grid[1] * 1e-9
    early = np.geomspace(least, horizon, 2500)
    before = steps - _THIN * (steps + (life.age or 0.0))
    cuts = np.unique(np.r_[grid, (grid[1:] + grid[:-1]) / 2, early, steps, before].clip(0, horizon))
    hazard = np.maximum.accumulate(np.r_[0, life.hazard(cuts).clip(0, 800)])
    mass = np.exp(-hazard[:-1]) * -np.expm1(-np.diff(hazard))
    at = np.r_[0, (cuts[1:] + cuts[:-1]) / 2]  # the first piece is dead on arrival
    cell = np.searchsorted(grid, at).clip(1)
    far = ((at - grid[cell - 1]) / grid[1]).clip(0, 1)
    worth = mass * np.exp(-discount * at)
    last = np.bincount(cell, worth * far, size).astype(float)
    lag = last + np.bincount(cell - 1, worth * (1 - far), size)
    lost = math.exp(-hazard[-1]) + mass @ -np.expm1(-discount * at)
    return _Weights(lag, last, float(lost + lag[1:].sum()))


def _dr1_shares(part: Dilemma, grid: Floats) -> Floats:
    """How much of the time around each grid point DR1 replaces: its cost jumps where it flips."""
    shares = part.dr1(grid).astype(float)
    if part.is_stepped:
        return shares
    for cell in np.flatnonzero(np.diff(shares)):
        around = np.linspace(-0.5, 0.5, 64) * grid[1]
        for point in (cell, cell + 1):
            shares[point] = part.dr1((grid[point] + around).clip(0)).mean()
    return shares


def _solve(part: Dilemma, horizon: float, cells: int, depth: int = 0) -> tuple[Floats, Solution]:
    """V for each policy at the grid's points, and the solution with any finer grids joined on."""
    grid = np.linspace(0, horizon, cells + 1)
    lives = (part.present, part.fixed, part.new)
    present, fixed, new = (_weights(life, grid, part.discount) for life in lives)
    shares, values = _dr1_shares(part, grid).tolist(), np.zeros((cells + 1, len(POLICIES)))

    finer, known = None, 0
    if depth < _DEEPEST and any(np.diff(life.fails(grid[:2]))[0] > 0.03 for life in lives):
        early, finer = _solve(part, horizon / _ZOOM, cells, depth + 1)
        known = cells // _ZOOM + 1
        values[:known] = early[::_ZOOM]

    # Reversed, so that the lags of a point meet the earlier values in one product.
    lags = np.array([fixed.lag[::-1], new.lag[::-1]])
    ends = np.array([fixed.last - fixed.lag, new.last - new.lag]).T
    prices = np.array([part.fix, part.replace])
    if not known:
        at_once = np.array([life.fails(grid[:1])[0] for life in lives[1:]])
        fixing, replacing = prices[:, None].repeat(len(POLICIES), 1).tolist()
        values[0] = _choose(fixing, replacing, 1 - at_once[0], 1 - at_once[1], shares[0])
    base = prices[:, None] + ends[:, :, None] * values[0]
    for i in range(max(known, 1), cells + 1):
        fixing, replacing = (lags[:, cells - i : cells] @ values[:i] + base[i]).tolist()
        values[i] = _choose(fixing, replacing, fixed.rest, new.rest, shares[i])

    def ahead(weights: _Weights, value: Floats) -> Floats:
        total = np.convolve(weights.lag, value)[: cells + 1]
        return np.asarray(total + (weights.last - weights.lag) * value[0])

    working = np.column_stack([ahead(present, value) for value in values.T])
    failed = prices + np.column_stack([ahead(each, values[:, -1]) for each in (fixed, new)])
    if not known:
        failed[0] = prices + at_once * values[0, -1]
    found = Solution(grid, working, failed)
    if finer:
        pairs = zip(finer, found, strict=True)
        found = Solution(*(np.concatenate([fine, coarse[known:]]) for fine, coarse in pairs))
    return values, found


def _choose(
    fixing: list[float], replacing: list[float], fix_rest: float, new_rest: float, share: float
) -> tuple[float, float, float, float]:
    """V for each policy, from V = cost + (1 - rest)·V: a life may end in its first cell."""
    mixed = share * replacing[2] + (1 - share) * fixing[2]
    return (
        fixing[0] / fix_rest,
        replacing[1] / new_rest,
        mixed / (share * new_rest + (1 - share) * fix_rest),
        min(fixing[3] / fix_rest, replacing[3] / new_rest),
    )


def _lattice(steps: Floats, horizon: float) -> int | None:
    """The fewest cells that put every step on a grid point."""
    cells = 1
    for share in (steps / horizon).tolist():
        near = Fraction(share).limit_denominator(_MOST)
        cells = math.lcm(cells, near.denominator)
        if abs(near - share) > 1e-13 or cells > _MOST // 2:
            return None
    return cells


def solve(part: Dilemma, horizon: float) -> tuple[Solution, float]:
    """The solution, and the share by which its costs moved when the grid was last refined."""
    steps = np.r_[part.fixed.steps(horizon), part.new.steps(horizon)]
    lattice = _lattice(np.r_[steps, part.present.steps(horizon)], horizon)
    cells = math.lcm(lattice or _lattice(steps, horizon) or 1, _ZOOM)
    while cells < _FEWEST:
        cells *= 2
    if cells > _MOST:
        cells = _FEWEST
    found = _solve(part, horizon, cells)[1]
    while True:
        cells, rough = 2 * cells, found
        found = _solve(part, horizon, cells)[1]
        old, new = (np.r_[each.working[-1], each.failed[-1]] for each in (rough, found))
        error = float((np.abs(new - old) / np.where(new > 0, new, 1)).max())
        if error < _TOLERANCE or cells >= _MOST:
            return found, error
