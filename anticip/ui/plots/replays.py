"""Figures of a replay and of verdicts. Long ones are thinned, so that a notebook stays small."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr

from anticip.errors import AnticipError, listing, suggestion
from anticip.model.distributions import Floats
from anticip.monitors.tape import Array
from anticip.telemetry.result import Replay
from anticip.ui.lines import Choice, chosen_lines, label_of, trace, usual_lines
from anticip.ui.plots import bands, charts, style
from anticip.ui.plots.thinning import Span, end_to_end, isolated, thinned

Names = str | Iterable[str] | None
MOST_SIGNALS, MOST_BANDS = 3, 30  # unless more are asked for by name


def of_replay(
    replay: Replay,
    *,
    signals: Names = None,
    monitors: Names = None,
    nodes: Choice | None = None,
    between: Span | None = None,
    log: bool = False,
) -> Any:
    x, x_label = _axis(replay.verdicts, "time" if replay.timed else "sample")
    window, beliefs = _window(x, between), replay.beliefs
    numeric = {str(k): v.values for k, v in replay.signals.items() if v.dtype.kind == "f"}
    shown = _picked(numeric, signals, "signals", MOST_SIGNALS)
    figures = [_quantity(name, x, values, window) for name, values in shown.items()]
    if signals is None and len(shown) < len(numeric):
        figures[0].title.text += f" ({len(shown)} of {len(numeric)} signals; choose with signals=)"
    impossible = replay.impossible.values
    figures += _verdicts(replay.verdicts, monitors, x, window, impossible)
    known = beliefs.nodes
    lines = usual_lines(beliefs, causes=False) if nodes is None else chosen_lines(known, nodes)
    series = []
    for line in lines:
        values, error = trace(beliefs, line)
        sides = () if error is None else style.band(values, error)
        bounds = [thinned(x, side, window)[1] for side in sides]
        curve = thinned(x, values, window)
        series.append(
            charts.Series(label_of(line, known), *curve, (bounds[0], bounds[1]) if bounds else None)
        )
    if series:
        title = "Beliefs" + ("" if replay.exact else style.APPROXIMATE)
        figures.append(charts.lines(series, title, "", log))
    return _stacked(figures, window, x_label)


def of_verdicts(
    verdicts: xr.Dataset, *, monitors: Names = None, between: Span | None = None
) -> Any:
    if not all("formula" in v.attrs and v.dims == ("time",) for v in verdicts.values()):
        raise AnticipError(
            "plot draws a Dataset only if it holds verdicts over 'time', as monitor gives. "
            "Plot one of its variables, or the result that it came from."
        )
    unit = verdicts.attrs.get("time_unit")
    x, x_label = _axis(verdicts, f"time ({unit})" if unit else "time")
    window = _window(x, between)
    return _stacked(_verdicts(verdicts, monitors, x, window, np.zeros(0, bool)), window, x_label)


def _axis(data: xr.Dataset, label: str) -> tuple[Floats, str]:
    x = data["time"].values
    if not len(x):
        raise AnticipError("There are no samples to plot.")
    if x.dtype.kind in "Mm":
        x, label = (x - x[0]) / np.timedelta64(1, "s"), f"seconds since {x[0]}"
    if "run" not in data.coords:
        return x.astype(float), label
    runs = data["run"].values
    starts = np.flatnonzero(np.r_[True, runs[1:] != runs[:-1], True]).tolist()
    rows = map(slice, starts, starts[1:])
    label = "seconds" if label.startswith("seconds") else label
    return end_to_end(x.astype(float), rows), f"{label}, with the runs end to end"


def _window(x: Floats, between: Span | None) -> Span:
    if between is None:
        return float(x[0]), float(x[-1] if x[-1] > x[0] else x[0] + 1)
    with suppress(TypeError, ValueError):
        start, end = map(float, between)
        if -np.inf < start < end < np.inf:
            return start, end
    raise AnticipError(f"between= is (start, end), within {x[0]:g} to {x[-1]:g}, not {between!r}.")


def _picked(known: Mapping[str, Array], names: Names, option: str, most: int) -> dict[str, Array]:
    if names is None:
        return dict(list(known.items())[:most])
    names = [names] if isinstance(names, str) else list(names)
    for name in (name for name in names if name not in known):
        hint = suggestion(name, known)
        raise AnticipError(f"{option}= takes some of {listing(known)}, not {name!r}.{hint}")
    return {name: known[name] for name in names}


def _quantity(name: str, x: Floats, values: Floats, window: Span) -> Any:
    figure = style.blank(title=style.plain(name), height=120)
    figure.yaxis.ticker.desired_num_ticks = 3
    x, y = thinned(x, values, window)
    figure.line(x, y, color=style.SIGNAL, line_width=1.4)
    figure.scatter(x[alone := isolated(y)], y[alone], color=style.SIGNAL, size=2.5)
    return figure


def _verdicts(
    verdicts: xr.Dataset, monitors: Names, x: Floats, window: Span, impossible: Array
) -> list[Any]:
    known = {str(name): each.values for name, each in verdicts.items()}
    shown = _picked(known, monitors, "monitors", MOST_BANDS)
    conditions = {name: each for name, each in shown.items() if bands.is_condition(each)}
    figures = [_quantity(n, x, each, window) for n, each in shown.items() if n not in conditions]
    count = int(np.count_nonzero(impossible))
    if not (labels := [*conditions, *[f"{count:,} impossible"] * bool(count)]):
        return figures
    title = "Verdicts: true is orange, unknown grey, and false a line"
    title += f"; {len(shown)} of {len(known)}" * (len(shown) < len(known))
    title += "; from approximate beliefs" * bool(verdicts.attrs.get("approximate"))
    figure = style.blank(
        title=title, height=44 + 18 * len(labels), y_range=(len(labels) - 0.5, -0.5)
    )
    columns = bands.columns(x, list(conditions.values()), impossible if count else None, window)
    bands.add_to(figure, columns)
    charts.label_rows(figure, labels)
    return [*figures, figure]


def _stacked(figures: Sequence[Any], window: Span, x_label: str) -> Any:
    from bokeh.layouts import gridplot
    from bokeh.models import Range1d

    if not figures:
        raise AnticipError("There is nothing to plot. Name a monitor with monitors=.")
    shared = Range1d(start=window[0], end=window[1])
    for figure in figures:
        figure.x_range, figure.xaxis.visible = shared, figure is figures[-1]
    figures[-1].xaxis.axis_label = style.plain(x_label)
    figures[-1].height += 30
    options: dict[str, Any] = {"toolbar_options": {"logo": None}, "toolbar_location": "right"}
    return gridplot([[each] for each in figures], sizing_mode="stretch_width", **options)
