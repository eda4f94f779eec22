"""Recent history, addressed by sample number, that is cheap both to extend and to copy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Tape(NamedTuple):
    """The values of samples `start` up to `stop`, along the first axis.

    A tape never changes: `extended` returns another, which shares the storage as long as nobody
    else has written past `stop`. So a copy of the evaluator's state copies no history.
    """

    data: Array = np.empty(0)
    base: int = 0
    start: int = 0
    stop: int = 0
    filled: list[int] | None = None

    def view(self, start: int, stop: int) -> Array:
        return self.data[start - self.base : stop - self.base]

    def take(self, samples: Array) -> Array:
        """The values at these samples, or at the nearest that the tape holds."""
        return self.view(self.start, self.stop).take(samples - self.start, 0, mode="clip")

    def extended(self, values: Array) -> "Tape":
        data, base, start, stop, filled = self
        end = stop + len(values)
        if start == stop:
            return Tape(values, stop, stop, end)
        if end == stop:
            return self
        if filled is None or filled[0] != stop or end - base > len(data):
            data = np.empty((2 * (end - start) + 32, *data.shape[1:]), data.dtype)
            data[: stop - start] = self.view(start, stop)
            base, filled = start, [stop]
        data[stop - base : end - base] = values
        filled[0] = end
        return Tape(data, base, start, end, filled)

    def widened(self, values: Array) -> "Tape":
        """As `extended`, for values whose type may be wider than that of those held."""
        if not len(values) or self.start == self.stop or values.dtype == self.data.dtype:
            return self.extended(values)
        kind = np.result_type(values, self.data)
        held = self if kind == self.data.dtype else self._replace(data=self.data.astype(kind))
        return held.extended(values.astype(kind))

    def since(self, sample: int) -> "Tape":
        """The tape without what came before this sample."""
        data, base, start, stop, filled = self
        return Tape(data, base, min(max(start, int(sample)), stop), stop, filled)


class Clock:
    """The positions of the samples: their ticks if `timed`, else their numbers.

    One clock serves all the terms for one chunk, so they share its searches.
    """

    def __init__(self, ticks: Tape, closing: bool) -> None:
        self.ticks, self.closing, self.stop = ticks, closing, ticks.stop
        self._kept: dict[tuple[object, ...], Array] = {}

    def span(self, timed: bool, start: int, stop: int) -> Array:
        if timed:
            return self.ticks.view(start, stop)
        if (start, stop) not in self._kept:
            self._kept[start, stop] = np.arange(start, stop, dtype=np.int64)
        return self._kept[start, stop]

    def at(self, timed: bool, samples: Array) -> Array:
        return self.ticks.take(samples) if timed else samples

    def position(self, timed: bool, sample: int) -> int:
        """`at`, for one sample."""
        data, base, start, _, _ = self.ticks
        return int(data.item(max(sample, start) - base)) if timed else sample

    def count(self, timed: bool, position: int) -> int:
        """How many samples lie at or before a position."""
        if not timed:
            return min(max(position + 1, 0), self.stop)
        held = self.ticks.view(self.ticks.start, self.stop)
        return self.ticks.start + int(held.searchsorted(position, "right"))

    def first(self, timed: bool, start: int, stop: int, offset: int) -> Array:
        """For each of these samples, the first whose position is at least `offset` further on."""
        key = (timed, start, stop, offset)
        if key not in self._kept:
            wanted = self.span(timed, start, stop) + offset
            if timed:
                low = self.count(True, wanted[0] - 1)
                high = self.count(True, wanted[-1] - 1) if stop - start > 1 else low
                self._kept[key] = self.ticks.view(low, high).searchsorted(wanted) + low
            else:
                self._kept[key] = np.maximum(wanted, 0) if start + offset < 0 else wanted
        return self._kept[key]
