"""Fewer points for a plot, with every spike kept."""

from collections.abc import Iterable

import numpy as np

from anticip.model.distributions import Floats
from anticip.monitors.tape import Array

BINS = 800  # about one for each pixel
Span = tuple[float, float]


def visible(x: Floats, window: Span) -> slice:
    """The samples in a window, and one on each side so that a line reaches its edges."""
    first, last = int(x.searchsorted(window[0])), int(x.searchsorted(window[1], "right"))
    return slice(max(first - 1, 0), last + 1)


def _bin_starts(x: Floats, window: Span) -> Array:
    starts = np.unique(np.r_[0, x.searchsorted(np.linspace(*window, BINS + 1))])
    return starts[starts < len(x)]


def thinned(x: Floats, y: Floats, window: Span) -> tuple[Floats, Floats]:
    """The line within a window, as the least and the greatest value of each bin if it is long."""
    rows = visible(x, window)
    x, y = x[rows], np.where(np.isfinite(y[rows]), y[rows], np.nan)
    if len(x) <= 2 * BINS:
        return x, y
    starts = _bin_starts(x, window)
    ends = np.append(starts[1:], len(x)) - 1
    low, high = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
    pairs = np.where(y[starts] > y[ends], [high, low], [low, high])
    return np.c_[x[starts], x[ends]].ravel(), pairs.T.ravel()


def isolated(y: Floats) -> Array:
    """The values between two missing ones, which make no line."""
    missing = np.r_[True, np.isnan(y), True]
    return np.asarray(missing[:-2] & missing[2:] & ~missing[1:-1])


def end_to_end(x: Floats, runs: Iterable[slice]) -> Floats:
    """Shift each run's times in place, to start one usual step after the run before."""
    offset = 0.0
    for rows in runs:
        run = x[rows]
        run += offset - run[0]
        offset = run[-1] + ((run[-1] - run[0]) / max(len(run) - 1, 1) or 1.0)
    return x


def stretches(x: Floats, holds: Array, window: Span) -> tuple[Floats, Floats]:
    """From when to when something holds. A bin counts if it does at any of the bin's samples.

    A sample lasts until the next one, and a stretch is never too short to be seen.
    """
    rows = visible(x, window)
    x, holds = x[rows], holds[rows]
    edges = np.append(x, x[-1:])
    if len(x) > BINS:
        starts = _bin_starts(x, window)
        edges, holds = np.append(x[starts], x[-1]), np.logical_or.reduceat(holds, starts)
    changes = edges[np.flatnonzero(np.diff(np.r_[False, holds, False]))]
    left, right = changes[::2], changes[1::2]
    least = 2 * (window[1] - window[0]) / BINS
    right = np.maximum(right, np.minimum(left + least, window[1]))
    return np.minimum(left, right - least), right
