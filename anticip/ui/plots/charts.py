"""Kinds of chart, which know nothing of results: lines, bars and lanes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import ColumnDataSource, FixedTicker, HoverTool
from bokeh.models.annotations.legends import Legend, LegendItem

from anticip.model.distributions import Floats
from anticip.model.node import HEALTHY_NAMES
from anticip.ui.plots import style
from anticip.ui.readings import probability

Bounds = tuple[Floats, Floats]


class Series(NamedTuple):
    label: str
    x: Floats
    y: Floats
    bounds: Bounds | None = None


def titled(title: str, x_label: str, **options: Any) -> Any:
    return style.blank(title=style.plain(title), x_axis_label=style.plain(x_label), **options)


def legend(plot: Any, items: Iterable[tuple[str, Any]]) -> None:
    keys = Legend(
        items=[(style.plain(label), [renderer]) for label, renderer in items],
        location="top_left",
        click_policy="hide",
        border_line_color=None,
        background_fill_alpha=0,
        inactive_fill_color=style.GREY,
        inactive_fill_alpha=0.3,
        label_text_font=style.FONT,
        label_text_font_size="11px",
    )
    plot.add_layout(keys, "right")


def add_key(plot: Any, label: str, renderer: Any) -> None:
    plot.legend[0].items.append(LegendItem(label=style.plain(label), renderers=[renderer]))


def label_axis(axis: Any, labels: Sequence[str]) -> None:
    """Put the labels at 0, 1, 2 and so on."""
    axis.ticker = FixedTicker(ticks=list(range(len(labels))))
    axis.major_label_overrides = dict(enumerate(map(style.plain, labels)))


def label_rows(plot: Any, labels: Sequence[str]) -> None:
    label_axis(plot.yaxis, labels)
    plot.ygrid.visible = False


def hover(plot: Any, renderers: list[Any], **tips: str) -> None:
    """Users' text goes in by a column, which Bokeh escapes, and never into the template."""
    plot.add_tools(HoverTool(renderers=renderers, tooltips=list(tips.items()), visible=False))


def _span(lines: Sequence[Floats], log: bool) -> tuple[float, float]:
    low, high = style.probability_range(lines, log)
    if log:
        return low, high * 1.2
    if all(line.min() > 0.5 for line in lines):  # an availability is read from the top
        low = 1 - style.probability_range([1 - line for line in lines], log)[1]
    return low - 0.015 * (high - low), high + 0.015 * (high - low)


def lines(series: Sequence[Series], title: str, x_label: str, log: bool = False) -> Any:
    """Probabilities along an axis, with a band for those that have bounds."""
    span = _span([np.nan_to_num(each.y) for each in series], log)
    plot = titled(title, x_label, y_range=span, y_axis_type="log" if log else "linear")
    plot.x_range.range_padding, floor, drawn = 0, span[0] / 100 if log else 0, []
    style.in_percent(plot.yaxis)
    for index, (label, x, y, bounds) in enumerate(series):
        colour, order = style.colour(index), np.argsort(x, kind="stable")
        if bounds:
            low, high = (np.maximum(side[order], floor) for side in bounds)
            plot.varea(x[order], low, high, color=colour, alpha=0.2)
        source = ColumnDataSource({"x": x[order], "y": np.maximum(y[order], floor), "p": y[order]})
        draw = plot.line if len(x) > 1 else plot.scatter
        drawn.append(draw("x", "y", source=source, color=colour, line_width=2, name=label))
    hover(plot, drawn, line="$name", at="@x{%.6g}", probability="@p{%.4g}")
    plot.hover.formatters = {"@x": "printf", "@p": "printf"}
    if len(series) > 1 or title != series[0].label:
        legend(plot, ((each.label, line) for each, line in zip(series, drawn, strict=True)))
    return plot


def bars(
    labels: Sequence[str], values: Floats, bounds: Bounds | None, title: str, log: bool = False
) -> Any:
    """A bar for each probability, the first on top."""
    span, rows = _span(list(values[:, None]), log), np.arange(len(labels))
    plot = titled(
        title,
        "",
        height=70 + 22 * len(labels),
        x_range=span if log else (0, span[1]),
        y_range=(len(labels) - 0.4, -0.6),
        x_axis_type="log" if log else "linear",
        min_border_right=24,
    )
    left = span[0] if log else 0
    columns: Mapping[str, Any] = {"row": rows, "p": np.maximum(values, left), "label": list(labels)}
    source = ColumnDataSource({**columns, "text": [probability(each) for each in values]})
    drawn = plot.hbar("row", 0.7, "p", left, source=source, color=style.colour(0), alpha=0.75)
    if bounds:
        plot.segment(np.maximum(bounds[0], left), rows, bounds[1], rows, color=style.colour(1))
    style.in_percent(plot.xaxis)
    label_rows(plot, labels)
    hover(plot, [drawn], belief="@label", probability="@text")
    return plot


def lanes(
    rows: Sequence[tuple[str, Sequence[str]]], times: Floats, title: str, x_label: str
) -> Any:
    """For each (label, states), a strip that is coloured by the state at or after each time."""
    order = np.argsort(times, kind="stable")
    edges = times[order]
    edges = np.append(edges, edges[-1] + (np.ptp(edges) / max(len(edges) - 1, 1) or 1))
    spells: dict[str, list[tuple[int, str, float, float]]] = {}
    for row, (label, given) in enumerate(rows):
        states = np.asarray(given, object)[order]
        starts = np.flatnonzero(np.r_[True, states[1:] != states[:-1]])
        for first, last in zip(starts, [*starts[1:], len(states)], strict=True):
            spells.setdefault(states[first], []).append((row, label, edges[first], edges[last]))
    height = max(90 + 20 * len(rows), 60 + 24 * len(spells))
    plot = titled(title, x_label, height=height, y_range=(len(rows) - 0.4, -0.6))
    plot.x_range.range_padding, drawn = 0, {}
    faults = [state for state in spells if state.casefold() not in HEALTHY_NAMES]
    for state, held in spells.items():
        fields = zip(("row", "label", "start", "end"), zip(*held, strict=True), strict=True)
        columns: Mapping[str, Any] = {key: list(values) for key, values in fields}
        is_fault = state in faults
        drawn[state] = plot.hbar(
            *("row", 0.72, "end", "start"),
            source=ColumnDataSource(dict(columns)),
            fill_color=style.colour(faults.index(state) + 1) if is_fault else style.GREY,
            fill_alpha=0.9 if is_fault else 0.3,
            line_color=None,
            name=state,
        )
    label_rows(plot, [label for label, _ in rows])
    hover(plot, list(drawn.values()), row="@label", state="$name", since="@start")
    legend(plot, drawn.items())
    return plot
