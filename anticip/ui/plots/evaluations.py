"""Figures of evaluations, sweeps and learning."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from bokeh.layouts import column, row
from bokeh.models import ColumnDataSource, Range1d

from anticip.deployment.evaluation_result import Evaluation
from anticip.deployment.sweeps import Sweep
from anticip.errors import AnticipError, listing, suggestion
from anticip.learning.result import Learning
from anticip.model.distributions import Floats
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw
from anticip.ui.plots.thinning import end_to_end, stretches, thinned

MOST_CLASSES, MOST_COURSES = 30, 4  # unless more courses are asked for by name


@draw.register
def _evaluation(evaluation: Evaluation, *, faults: str | list[str] | None = None) -> Any:
    labels = evaluation.trials.watched.labels
    matrix = _confusion(evaluation.confusion, "" if evaluation.exact else " (approximate)")
    pair = [matrix, _calibration(evaluation)]
    figures = pair if matrix.height > 420 else [row(*pair, sizing_mode="stretch_width")]
    if faults is not None:
        faults = [faults] if isinstance(faults, str) else list(faults)
        for name in (name for name in faults if name not in labels):
            hint = suggestion(name, labels)
            raise AnticipError(f"faults= takes some of {listing(labels)}, not {name!r}.{hint}")
    elif evaluation.trials.clock:
        counts = evaluation.by_sample.iloc[: len(labels)]
        errors, hits = (counts["missed"] + counts["false"]).to_numpy(), counts["hit"].to_numpy()
        worst = np.lexsort([-hits, -errors])[:MOST_COURSES]
        faults = [labels[line] for line in sorted(worst) if errors[line] or hits[line]]
    if faults:
        figures += _courses(evaluation, [labels.index(name) for name in faults])
    return column(*figures, sizing_mode="stretch_width")


def _confusion(counts: pd.DataFrame, note: str) -> Any:
    """A cell is shaded by its share of its row. Classes that never occur are left out."""
    whole = counts.to_numpy()
    used = whole.sum(axis=0) + whole.sum(axis=1)
    kept = np.sort(np.argsort(-used, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(used))])
    note += f", the commonest {len(kept)}" * bool(np.count_nonzero(used) > len(kept))
    labels, size = counts.index[kept].tolist(), len(kept)
    slanted = size * max(map(len, labels), default=0) > 36
    plot = style.blank(
        title=f"Confusion{note}",
        x_axis_label="diagnosed",
        y_axis_label="true",
        height=max(300, 90 + 70 * slanted + 24 * size),
        x_range=(-0.5, size - 0.5),
        y_range=(size - 0.5, -0.5),
    )
    true, said = np.nonzero(cells := whole[np.ix_(kept, kept)])
    shares = cells[true, said] / whole.sum(axis=1)[kept[true]]
    columns: Mapping[str, Any] = {
        "x": said,
        "y": true,
        "true": [labels[each] for each in true],
        "said": [labels[each] for each in said],
        "count": [f"{each:,}" for each in cells[true, said]],
        "share": [f"{each:.1%}" for each in shares],
        "colour": [style.colour(int(wrong)) for wrong in true != said],
        "alpha": 0.4 + 0.6 * shares,
    }
    source = ColumnDataSource(dict(columns))
    # On a white tile, dark figures are legible in either theme.
    plot.rect("x", "y", 0.96, 0.94, source=source, color="white", line_color=None)
    drawn = plot.rect("x", "y", 0.96, 0.94, source=source, color="colour", line_color=None)
    drawn.glyph.fill_alpha = "alpha"
    font = {"text_font": {"value": style.FONT}, "text_font_size": "11px", "text_color": "#111"}
    plot.text("x", "y", "count", source=source, anchor="center", **font)
    charts.label_rows(plot, labels)
    charts.label_axis(plot.xaxis, labels)
    plot.xgrid.visible, plot.xaxis.major_label_orientation = False, 0.6 * slanted
    charts.hover(plot, [drawn], true="@true", diagnosed="@said", count="@count (@share of the row)")
    return plot


def _calibration(evaluation: Evaluation) -> Any:
    table, span = evaluation.calibration, (-0.04, 1.04)
    plot = style.blank(
        title=f"Calibration; Brier score {evaluation.brier:.3g}",
        x_axis_label="believed",
        y_axis_label="how often present",
        height=300,
        x_range=span,
        y_range=span,
    )
    plot.line([0, 1], [0, 1], color=style.GREY, line_dash="dashed")
    sizes = 6 + 14 * np.sqrt(table["count"] / table["count"].max())
    columns: Any = table.assign(size=sizes).reset_index().to_dict("list")
    source = ColumnDataSource(columns)
    plot.line("believed", "observed", source=source, color=style.colour(0), alpha=0.5)
    dots = plot.scatter("believed", "observed", size="size", source=source, color=style.colour(0))
    style.in_percent(plot.axis)
    charts.hover(plot, [dots], belief="@belief", present="@observed{0.0%}", count="@count{0,0}")
    return plot


def _courses(evaluation: Evaluation, lines: list[int]) -> list[Any]:
    """For each fault, its belief along the runs, over its truth and under its alarm."""
    trials, clock = evaluation.trials, evaluation.clock
    edges = np.flatnonzero(np.diff(clock.run, prepend=-1, append=-1)).tolist()
    x = end_to_end(clock.elapsed.astype(float), map(slice, edges, edges[1:]))
    window, plots = (0.0, float(x[-1]) or 1.0), []
    shared = Range1d(start=window[0], end=window[1])
    for line in lines:
        title = style.plain(trials.watched.labels[line])
        plot = style.blank(title=title, height=130, x_range=shared, y_range=(-0.04, 1.2))
        present = stretches(x, trials.truth[:, line] == 1, window)
        alarm = stretches(x, evaluation.alarms[:, line], window)
        keys = {
            "present": plot.quad(*present, 1, 0, color=style.GREY, alpha=0.3, line_color=None),
            "alarm": plot.quad(*alarm, 1.18, 1.08, color=style.colour(1), line_color=None),
            "belief": plot.line(*thinned(x, trials.beliefs[:, line], window), line_width=1.6),
        }
        keys["belief"].glyph.line_color = style.colour(0)
        empty = {"present": not len(present[0]), "alarm": not len(alarm[0])}
        if len(edges) <= 60:
            plot.vspan(x[edges[1:-1]], line_color=style.GREY, line_dash="dotted")
        plot.xgrid.visible = plot.xaxis.visible = False
        plot.yaxis.ticker = [0, 0.5, 1]
        style.in_percent(plot.yaxis)
        charts.legend(plot, (pair for pair in keys.items() if not empty.get(pair[0])))
        plots.append(plot)
    label = f"time ({clock.unit})" + ", with the runs end to end" * (len(clock.runs) > 1)
    plots[-1].xaxis.update(visible=True, axis_label=style.plain(label))
    plots[-1].height += 40
    return plots


@draw.register
def _sweep(sweep: Sweep) -> Any:
    table = sweep.table
    numeric = pd.api.types.is_numeric_dtype(table.index)
    table = table.sort_index() if numeric else table
    x = np.asarray(table.index if numeric else range(len(table)), float)
    title = "By sample" if sweep.time_unit else "By case"
    title += "" if sweep.exact else " (approximate)"
    panels = {title: ["recall", "precision", "F1"]}
    if sweep.time_unit:
        rate = str(table.columns[-1])
        panels |= {rate.capitalize(): [rate], "Events detected": ["detected"]}
        panels[f"Median delay ({sweep.time_unit})"] = ["median delay"]
    plots = []
    for heading, names in panels.items():
        plots.append(
            plot := _dotted({n: table[n].to_numpy() for n in names}, x, heading, sweep.title)
        )
        plot.y_range.start = 0
        if names == ["detected"]:
            plot.yaxis.ticker.min_interval = 1
        if not numeric:
            charts.label_axis(plot.xaxis, list(map(str, table.index)))
    style.in_percent(plots[0].yaxis)
    rest = [row(*plots[1:], sizing_mode="stretch_width")] if plots[1:] else []
    return column(plots[0], *rest, sizing_mode="stretch_width")


@draw.register
def _learning(learning: Learning) -> Any:
    x, title = (
        np.arange(len(learning.objective), dtype=float),
        "log P(cases), less the prior's pull",
    )
    return _dotted({"objective": learning.objective}, x, title, "iteration")


def _dotted(series: Mapping[str, Floats], x: Floats, title: str, x_label: str) -> Any:
    plot, keys = charts.titled(title, x_label, height=230, min_border_right=16), {}
    for index, (name, y) in enumerate(series.items()):
        source, colour = ColumnDataSource({"x": x, "y": y}), style.colour(index)
        keys[name] = plot.line("x", "y", source=source, color=colour, line_width=2, name=name)
        plot.scatter("x", "y", source=source, color=colour, size=5)
    charts.hover(plot, list(keys.values()), line="$name", at="@x", value="@y")
    if len(series) > 1:
        charts.legend(plot, keys.items())
    return plot
