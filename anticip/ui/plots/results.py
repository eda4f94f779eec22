"""`plot`: a Bokeh figure of any result."""

import inspect
import math
from typing import Any

import numpy as np
import xarray as xr

from anticip.errors import AnticipError, listing
from anticip.inference.beliefs import Beliefs
from anticip.model import Lifetime
from anticip.model.curves import Curve, Exponential, KaplanMeier, Lognormal, Weibull, positive
from anticip.model.distributions import Floats
from anticip.telemetry.result import Replay
from anticip.temporal.fitting import Fit
from anticip.temporal.trajectories import Trajectories
from anticip.temporal.wait import Wait
from anticip.ui import shaping
from anticip.ui.lines import Choice, chosen_lines, label_of, lines_of, trace, usual_lines
from anticip.ui.plots import (  # noqa: F401  each registers its types with `draw`
    cases,
    charts,
    evaluations,
    explanations,
    fleets,
    repairs,
    replays,
    style,
    troubleshooting,
)
from anticip.ui.plots.charts import Series
from anticip.ui.plots.drawing import draw
from anticip.ui.plots.embedding import BokehView

MOST_ROWS = 30  # bars or lanes, unless more are asked for by name


def plot(result: object, *others: object, **options: Any) -> Any:
    """A Bokeh figure of a result, which a notebook shows offline and with no set-up.

    It takes beliefs or a forecast (`nodes=`, `log=`), a curve, a `Lifetime` or a fit (`until=`), a
    `Wait` (`until=`), an availability or one node's beliefs (`log=`), sample trajectories
    (`nodes=`, `runs=`), temporal diagnoses, or a Bokeh figure or layout of your own.
    It takes the verdicts of `monitor` (`monitors=`, `between=`), and a replay (also `signals=`,
    `nodes=`, `log=`). Several results are stacked.
    """
    figures = [_drawn(each, options) for each in (result, *others)]
    figure = figures[0]
    if others:
        from bokeh.layouts import column

        figure = column(*figures, sizing_mode="stretch_width")
    figure._ipython_display_ = lambda: BokehView(figure).show()
    return figure


def _drawn(result: object, options: dict[str, Any]) -> Any:
    drawer = draw.dispatch(type(result))
    known = list(inspect.signature(drawer).parameters)[1:]
    if (odd := options.keys() - known) and drawer is not draw.dispatch(object):
        takes = f"It takes {listing(known)}." if known else "It takes none."
        raise AnticipError(
            f"The plot of a {type(result).__name__} has no option {listing(sorted(odd))}. {takes}"
        )
    return drawer(result, **options)


draw.register(Replay, replays.of_replay)
draw.register(xr.Dataset, replays.of_verdicts)


def _time_label(unit: str | None, what: str = "time") -> str:
    return f"{what} ({unit})" if unit else what


@draw.register
def _beliefs(beliefs: Beliefs, *, nodes: Choice | None = None, log: bool = False) -> Any:
    known, note = beliefs.nodes, "" if beliefs.exact else style.APPROXIMATE
    if nodes is not None:
        lines = chosen_lines(known, nodes)
    elif beliefs.dim:
        lines = usual_lines(beliefs)
    else:
        faults = [node for node in known.values() if node.is_health] or known.values()
        every = [line for node in faults for line in lines_of(node)]
        lines = tuple(sorted(every, key=lambda line: -float(trace(beliefs, line)[0]))[:MOST_ROWS])
        note = f", the likeliest {len(lines)} of {len(every):,}" * (every[MOST_ROWS:] != []) + note
    if not lines:
        raise AnticipError("There is no belief to plot. Name some nodes with nodes=.")
    labels, traces = [label_of(x, known) for x in lines], [trace(beliefs, x) for x in lines]
    if beliefs.dim is None:
        values, errors = (np.array(column) for column in zip(*traces, strict=True))
        bounds = None if beliefs.exact else style.band(values, errors)
        return charts.bars(labels, values, bounds, "Beliefs" + note, log)
    is_time = beliefs.dim == "time"
    x = np.asarray(beliefs.index if is_time else range(len(beliefs.values)), float)
    series = [
        Series(label, x, y, None if error is None else style.band(y, error))
        for label, (y, error) in zip(labels, traces, strict=True)
    ]
    x_label = _time_label(beliefs.time_unit) if is_time else "case, by its row"
    return charts.lines(series, ("Forecast" if is_time else "Beliefs") + note, x_label, log)


def _last(until: float | None, usual: float) -> float:
    return usual if until is None else positive(until, "until=")


@draw.register
def _curve(curve: Curve, *, until: float | None = None) -> Any:
    return _survival(curve, curve.fit, _last(until, shaping.reach(curve)))


@draw.register
def _lifetime(life: Lifetime, *, until: float | None = None) -> Any:
    last = _last(until, shaping.reach(life.curve, life.age))
    figure = _survival(life.curve, life.curve.fit, last)
    figure.vspan(x=[life.age], line_color=style.GREY, line_dash="dashed")
    return figure


@draw.register
def _fit(fit: Fit, *, until: float | None = None) -> Any:
    found = fit.intervals["estimate"]
    curve: Curve
    if fit.kind == "kaplan_meier":
        curve = KaplanMeier(found.index.tolist(), found.tolist())
    elif fit.kind == "exponential":
        curve = Exponential(found["rate"])
    else:
        curve = (Weibull if fit.kind == "weibull" else Lognormal)(found["shape"], found["scale"])
    return _survival(curve, fit, _last(until, shaping.reach(curve)))


def _survival(curve: Curve, fit: Fit | None, last: float) -> Any:
    numbers = [f"{key} {v:.4g}" for key, v in curve.parameters.items() if isinstance(v, float)]
    label = ", ".join([getattr(curve, "name", type(curve).__name__), *numbers])
    series = [Series(label, *shaping.outline(curve, last))]
    if fit and (data := shaping.observed(fit)):
        ages, values = shaping.outline(data, min(last, float(fit.data.low.max())))
        table, rows = data.fit.intervals, np.searchsorted(data.ages, ages, "right")
        low, high = (np.append(1, table[side])[rows] for side in ("lower", "upper"))
        seen = Series(f"Kaplan-Meier, {fit.confidence:.0%} band", ages, values, (low, high))
        series = [seen] if isinstance(curve, KaplanMeier) else [*series, seen]
    return charts.lines(
        series, f"Survival, fitted to {fit.data.source}" if fit else "Survival", "age"
    )


@draw.register
def _wait(wait: Wait, *, until: float | None = None) -> Any:
    shares = np.array([0.05, 0.5, 0.95])
    *marks, late = wait.quantile([*shares, 0.99]).tolist()
    reached = [each for each in (*marks, late) if 0 < each < math.inf]
    usual = max(reached, default=wait.start or 1.0) * (1 if late < math.inf else 4)
    waits = np.linspace(0, _last(until, usual), 300)
    title = f"Time until {wait.event}"
    x_label = _time_label(wait.time_unit, f"wait from time {wait.start:g}")
    figure = charts.lines([Series("not yet", waits, wait.survival(waits))], title, x_label)
    for share, mark in zip(shares, marks, strict=True):
        if mark <= waits[-1]:
            dot = figure.scatter([mark], [wait.survival(mark)], size=8, color=style.colour(1))
            charts.add_key(figure, f"{share:.0%} by {mark:.4g}", dot)
    return figure


@draw.register
def _array(
    array: xr.DataArray,
    *,
    nodes: list[str] | str | None = None,
    runs: int | None = None,
    log: bool = False,
) -> Any:
    dims, x_label = set(array.dims), _time_label(array.attrs.get("time_unit"))
    title = str(array.name or "")
    if array.dtype.kind in "OU" and "time" in dims and dims <= {"run", "time", "node"}:
        return _samples(array, nodes, runs, x_label)
    if array.dtype.kind != "f" or not dims or not dims <= {"time", "state"}:
        raise AnticipError(
            f"plot draws probabilities over 'time' or 'state', and this array has the dimensions "
            f"{listing(map(str, array.dims))}. Select one value of the others with .sel."
        )
    error = array.attrs.get("error")
    title += "" if error is None else f" (approximate; ±{style.BAND} of the largest standard error)"

    def bounds(values: Floats) -> tuple[Floats, Floats] | None:
        return None if error is None else style.band(values, np.asarray(error))

    if "time" not in dims:
        return charts.bars(
            array["state"].values.tolist(), array.values, bounds(array.values), title, log
        )
    parts = [array.sel(state=state) for state in array["state"]] if "state" in dims else [array]
    labels = [str(part["state"].item()) if "state" in part.coords else title for part in parts]
    series = [
        Series(label, array["time"].values, part.values, bounds(part.values))
        for label, part in zip(labels, parts, strict=True)
    ]
    return charts.lines(series, title, x_label, log)


def _samples(
    array: xr.DataArray, nodes: list[str] | str | None, runs: int | None, x_label: str
) -> Any:
    array = array.expand_dims([dim for dim in ("run", "node") if dim not in array.dims])
    known = array["node"].values.tolist()
    names = known[:MOST_ROWS] if nodes is None else [nodes] if isinstance(nodes, str) else nodes
    if not names or set(names) - set(known):
        raise AnticipError(f"nodes= must list some of {listing(known)}, not {nodes!r}.")
    shown = array["run"].values[: runs or max(1, MOST_ROWS // len(names))]
    rows = [
        (f"{name}, run {run}", array.sel(node=name, run=run).values.tolist())
        for name in names
        for run in shown
    ]
    title = f"Sample trajectories: {len(shown):,} of {array.sizes['run']:,} runs"
    title += f", {len(names):,} of {len(known):,} nodes" * (len(names) < len(known))
    return charts.lanes(rows, array["time"].values, title, x_label)


@draw.register
def _diagnoses(found: Trajectories) -> Any:
    if not found:
        raise AnticipError("No trajectory is plausible, so none is drawn. Lower plausibility=.")
    rows = [
        (f"{rank} ({each.probability:.1%}): {name}", states)
        for rank, each in enumerate(found, 1)
        for name, states in each.states.items()
    ]
    times = found[0].times
    figure = charts.lanes(
        rows, np.arange(len(times), dtype=np.float64) - 0.5, "Temporal diagnoses", "observed time"
    )
    charts.label_axis(figure.xaxis, [f"{time:g}" for time in times])
    return figure
