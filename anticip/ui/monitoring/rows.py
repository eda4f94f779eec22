"""The timeline's rows for signals with their thresholds, and for verdicts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from anticip.errors import AnticipError
from anticip.monitors.syntax import quote
from anticip.ui.chronicle import Window
from anticip.ui.horizon import step_of
from anticip.ui.monitoring.watched import Watched
from anticip.ui.monitoring.watcher import MOST_PLOTS, Limit, Quantity, Watcher
from anticip.ui.plots import bands, style
from anticip.ui.plots.thinning import isolated, thinned
from anticip.ui.rows import Drawing, Handle, Key, Row

MOST_BANDS = 7
_BAND = 17  # pixels; monitoring.css has the same


def rows_of(watcher: Watcher) -> list[Row]:
    return [*(SignalRow(watcher, rank) for rank in range(MOST_PLOTS)), VerdictRow(watcher)]


class SignalRow(Row):
    """The watcher's quantity of some rank, with a handle for each threshold on it."""

    height = 80
    kind = "signal"

    def __init__(self, watcher: Watcher, rank: int) -> None:
        self._watcher, self._rank = watcher, rank
        self._quantity = Quantity("", "")
        self._limits: list[Limit] = []
        self._drawn: tuple[Watched, Quantity, Any, Window] | None = None
        self._figure: Any = None

    def question(self, window: Window) -> object:
        quantities = self._watcher.quantities()
        if self._rank >= len(quantities):
            return None
        self._quantity = quantity = quantities[self._rank]
        self.title, self._limits = f"Signal {quantity.text}", self._watcher.limits(quantity)
        levels = tuple(limit.threshold.value for limit in self._limits)
        return self._watcher.watched, quantity, window, levels

    def draw(self, question: tuple[Watched, Quantity, Window, tuple[float, ...]]) -> Drawing:
        watched, quantity, window, levels = question
        values = watched.quantity(*quantity)
        x, y = thinned(watched.x, values, window)
        seen = [*y[np.isfinite(y)].tolist(), *levels] or [0.0]
        low, high = min(seen), max(seen)
        room = 0.12 * (high - low) or 0.1 * abs(high) or 1.0
        y_range = low - room, high + room
        if self._figure is None:
            from bokeh.models import ColumnDataSource

            self._figure = style.row_figure(self.height, y_range=(0, 1))
            line, dots = (ColumnDataSource({"x": [], "y": []}, name=n) for n in ("line", "dots"))
            self._figure.line("x", "y", source=line, color=style.SIGNAL, line_width=1.4)
            self._figure.scatter("x", "y", source=dots, color=style.SIGNAL, size=2.5)
        alone = isolated(y)
        self._drawn = watched, quantity, values, y_range
        sources = {"line": {"x": x, "y": y}, "dots": {"x": x[alone], "y": y[alone]}}
        return Drawing(self._figure, sources, y_range)

    def legend(self, time: float) -> Sequence[Key]:
        key = Key(self._quantity.text, style.SIGNAL, "–")
        if self._drawn and self._drawn[1] == self._quantity:
            value = self._drawn[2][self._drawn[0].sample_at(time)]
            key.value = "missing" if np.isnan(value) else f"{value:.5g}"
        if self._quantity.text in map(quote, self._watcher.pinned):
            key.action = "remove"
        return [key]

    def handles(self) -> Sequence[Handle]:
        if not (self._drawn and self._drawn[1] == self._quantity):
            return ()
        low, high = span = self._drawn[3]
        step = 10.0 ** math.floor(math.log10((high - low) / 30))
        return [Handle(name, each.operator, each.value, span, step) for name, each in self._limits]

    def dragged(self, index: int, value: float) -> None:
        if index >= len(self._limits):
            raise AnticipError("That threshold is no longer in its formula.")
        name, threshold = self._limits[index]
        with self._watcher.session.step():
            self._watcher.rewrite(name, threshold.moved(value, 12))

    def toggle(self, index: int) -> None:
        watcher = self._watcher
        watcher.pinned = tuple(s for s in watcher.pinned if quote(s) != self._quantity.text)


class VerdictRow(Row):
    """A band for the chosen monitor and for those that change, and one for impossible samples."""

    title = "Verdicts"
    kind = "verdicts"

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._names: tuple[str, ...] = ()
        self._window: Window = (0, 1)
        self._figures: dict[int, Any] = {}

    def extent(self) -> Window | None:
        watched = self._watcher.watched
        if self._watcher.session.playback is None:
            return None
        end = (watched.end if watched else 0.0) or 1.0
        unit = 10.0 ** (math.floor(math.log10(end)) - 3)  # four digits fit in the axis's field
        return 0.0, float(f"{math.ceil(round(end / unit, 6)) * unit:.5g}")

    def question(self, window: Window) -> object:
        watcher, watched = self._watcher, self._watcher.watched
        if watched is None or not (watched.replay or watcher.session.moment.is_timed):
            return None
        ranked = sorted(watched.conditions, key=lambda name: name != watcher.chosen)
        self._names = tuple(name for name in watched.verdicts if name in ranked[:MOST_BANDS])
        self.caption = f"{MOST_BANDS} of {len(ranked)}" if len(ranked) > MOST_BANDS else ""
        count = len(self._names) + bool(watched.impossible_count)
        self.height, self._window = count * _BAND + 16, window
        return (watched, self._names, window, self.height) if count else None

    def draw(self, question: tuple[Watched, tuple[str, ...], Window, int]) -> Drawing:
        watched, names, window, height = question
        impossible = watched.impossible if watched.impossible_count else None
        columns = bands.columns(watched.x, [watched.verdicts[n] for n in names], impossible, window)
        if height not in self._figures:
            self._figures[height] = figure = style.row_figure(height, y_range=(1, 0))
            figure.yaxis.visible = figure.ygrid.visible = False
            bands.add_to(figure, {name: [] for name in columns})
        count = len(names) + (impossible is not None)
        note = "" if watched.beliefs.exact else "from approximate beliefs"
        return Drawing(self._figures[height], {"bands": columns}, (count - 0.5, -0.5), note)

    def legend(self, time: float) -> Sequence[Key]:
        watched = self._watcher.watched
        if watched is None:
            return ()
        keys, sample = [], watched.sample_at(time)
        for name in self._names:
            said = watched.said(name, sample)
            action = "opened" if name == self._watcher.chosen else "open"
            keys.append(Key(name, bands.SWATCHES[said], said, action=action))
        if count := watched.impossible_count:
            label, colour = "impossible samples", bands.SWATCHES["impossible"]
            keys.append(Key(label, colour, f"{count:,}", action="open"))
        return keys

    def toggle(self, index: int) -> None:
        watcher, watched = self._watcher, self._watcher.watched
        if index < len(self._names):
            watcher.chosen, watcher.explaining = self._names[index], True
            watcher.reveal()
        elif watched and len(times := watched.x[watched.impossible]):
            following = times.searchsorted(watcher.session.time, "right")
            watcher.session.move_cursor(float(times[following % len(times)]))

    def clicked(self, time: float, y: float) -> None:
        watched, index = self._watcher.watched, max(round(y), 0)
        if watched is None:
            return
        # The cursor snaps to round times, and would miss a verdict that lasts one sample.
        step = step_of(self._window)
        rows = slice(*watched.x.searchsorted([time - step, time + step]))
        is_monitor = index < len(self._names)
        marked = watched.verdicts[self._names[index]] if is_monitor else watched.impossible
        near = watched.x[rows][marked[rows] == 1]
        if len(near) and len(watched.x[rows]) > 3 and marked[watched.sample_at(time)] != 1:
            self._watcher.session.move_cursor(float(near[abs(near - time).argmin()]))
        if is_monitor:
            self.toggle(index)
