"""Figures of fleets: for each belief, the spread of the units, and the worst of them by name."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from anticip.errors import AnticipError
from anticip.inference.beliefs import Beliefs
from anticip.model.distributions import Floats
from anticip.monitors.durations import SECOND
from anticip.telemetry.beliefs import ReplayBeliefs
from anticip.telemetry.fleet import FleetReplay
from anticip.temporal.fleet_beliefs import FleetBeliefs
from anticip.ui.lines import Choice, chosen_lines, label_of, lines_of, trace
from anticip.ui.plots import charts, style
from anticip.ui.plots.charts import Series
from anticip.ui.plots.drawing import draw
from anticip.ui.plots.thinning import BINS

_FIGURES, _NAMED = 3, 5
Chosen = Iterable[object] | str | int | None


@draw.register
def _replay(
    replay: FleetReplay, *, nodes: Choice | None = None, units: Chosen = None, log: bool = False
) -> Any:
    return _beliefs(replay.beliefs, nodes=nodes, units=units, log=log)


@draw.register
def _beliefs(
    fleet: FleetBeliefs, *, nodes: Choice | None = None, units: Chosen = None, log: bool = False
) -> Any:
    from bokeh.layouts import column

    known, members = fleet.nodes, fleet.members
    x_label = f"time ({fleet.time_unit})"
    if isinstance(members[0], ReplayBeliefs):
        x_label = f"{'seconds' if members[0].timed else 'samples'} since each unit's first sample"
    if nodes is None:
        lines = [lines_of(known[name], 1)[0] for name in fleet.summary().columns[:_FIGURES]]
    elif not (lines := list(chosen_lines(known, nodes))):
        raise AnticipError("There is no belief to plot. Name some nodes with nodes=.")
    chosen = [units] if isinstance(units, str | int) else units
    named = [members.index(fleet.unit(label)) for label in ([] if chosen is None else chosen)]
    names = [f"unit {each}" if str(each).isdigit() else str(each) for each in fleet.units]
    times, figures = list(map(_times, members)), []
    for line in lines:
        x, y = _on_one_axis(times, [trace(each, line)[0] for each in members])
        worst = np.argsort(-np.nan_to_num(y).mean(axis=1), kind="stable")
        usual = worst[:_NAMED].tolist() if len(y) > len(style.COLOURS) else range(len(y))
        series = [Series(names[at], x, y[at]) for at in named or usual]
        title = label_of(line, known) + ("" if fleet.exact else " (approximate)")
        if len(series) < len(y):
            with warnings.catch_warnings(action="ignore"):  # no unit may have a value
                low, middle, high = np.nan_to_num(np.nanquantile(y, [0.05, 0.5, 0.95], axis=0))
            series.insert(0, Series("median, and 5 to 95%", x, middle, (low, high)))
            title += f", over {len(y):,} units" + f", with the worst {_NAMED}" * (not named)
        figures.append(charts.lines(series, title, x_label, log))
        figures[-1].update(x_range=figures[0].x_range, height=280 if len(lines) == 1 else 230)
    return column(*figures, sizing_mode="stretch_width") if figures[1:] else figures[0]


def _times(beliefs: Beliefs) -> Floats:
    if isinstance(beliefs, ReplayBeliefs):
        return np.asarray(beliefs.ticks / (SECOND if beliefs.timed else 1))
    return np.asarray(beliefs.index, float)


def _on_one_axis(times: list[Floats], values: list[Floats]) -> tuple[Floats, Floats]:
    """A row for each unit. A point stands for the most since the one before, so spikes are kept."""
    x = np.unique(np.concatenate(times))
    if len(x) > BINS:
        x = np.linspace(x[0], x[-1], BINS)
    found = np.empty((len(times), len(x)))
    for row, own, y in zip(found, times, values, strict=True):
        order = np.argsort(own, kind="stable")
        own, y = own[order], y[order]
        row[:] = np.where(x <= own[-1], y[own.searchsorted(x, "right") - 1], np.nan)
        np.fmax.at(row, x.searchsorted(own), y)
    return x, found
