"""Signals on a fixed step: each has its last value, unless that is too old."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from anticip.monitors.durations import slack
from anticip.monitors.evaluator import CHUNK
from anticip.monitors.logs import MAX_STEPS
from anticip.monitors.program import Input
from anticip.monitors.recording import SignalError
from anticip.monitors.tape import Array

_USUAL_STEPS_HELD = 3


def check_count(count: int) -> None:
    if count > MAX_STEPS:
        raise SignalError(
            f"resample= would make {count:,} samples, past the limit of {MAX_STEPS:,}. "
            "Use a longer step."
        )


def grid_stamps(origin: Any, grid: Array, step: int, unit: int) -> Array:
    # Nanoseconds reach only the years 1678 to 2262, so they are used only where needed.
    offsets = grid.view("m8[ns]") if step % 1000 else (grid // 1000).view("m8[us]")
    return np.asarray(origin + (offsets if origin.dtype.kind in "Mm" else grid / unit))


def held(ticks: Array, values: Array, grid: Array, step: int, longest: int | None) -> Array:
    present = ~np.isnan(values)
    ticks, values = ticks[present], values[present]
    if not len(ticks):
        return np.full(len(grid), np.nan)
    if longest is None:
        usual = np.median(np.diff(ticks)) if len(ticks) > 1 else 0
        longest = max(step, int(_USUAL_STEPS_HELD * usual))
    last = ticks.searchsorted(grid + slack(step), "right") - 1
    return np.where(
        (last >= 0) & (grid - ticks[last] <= longest + slack(longest)), values[last], np.nan
    )


class Resampler:
    """One run, a chunk at a time. A new sample comes once no later stamp can change it."""

    def __init__(self, step: int, longest: int) -> None:
        self._step, self._longest, self._made, self._last = step, longest, 0, 0
        self._known: dict[Input, tuple[Array, Array]] = {}

    def push(
        self, ticks: Array, columns: Mapping[Input, Array]
    ) -> Iterator[tuple[Array, dict[Input, Array]]]:
        for key, values in columns.items():
            times, earlier = self._known.get(key, (ticks[:0], values[:0]))
            present = ~np.isnan(values)
            self._known[key] = (
                np.append(times[-1:], ticks[present]),
                np.append(earlier[-1:], values[present]),
            )
        self._last = int(ticks[-1])
        return self._up_to(self._last - slack(self._step) - 1)

    def finish(self) -> Iterator[tuple[Array, dict[Input, Array]]]:
        return self._up_to(self._last + slack(self._step))

    def _up_to(self, tick: int) -> Iterator[tuple[Array, dict[Input, Array]]]:
        count, rule = tick // self._step + 1, (self._step, self._longest)
        check_count(count - self._made)
        while self._made < count:
            grid = np.arange(self._made, min(self._made + CHUNK, count)) * self._step
            self._made += len(grid)
            yield grid, {key: held(*known, grid, *rule) for key, known in self._known.items()}
