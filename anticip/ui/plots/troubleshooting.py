"""Plots of recommendations and experiments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from bokeh.layouts import column, gridplot
from bokeh.models import ColumnDataSource

from anticip.troubleshooting.experiment import Experiment
from anticip.troubleshooting.recommend import Recommendation
from anticip.troubleshooting.session import Troubleshooter
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw

_MOST_ROWS = 12
# The paper's baselines are dashed. The colours of the repair policies are those of a repair plan.
_LOOKS = {
    "random": (style.GREY, "dashed"),
    "network": (style.colour(0), "solid"),
    "survival": (style.colour(1), "solid"),
    "hybrid": (style.colour(2), "solid"),
    "probability_over_cost": (style.colour(3), "solid"),
    "look_ahead": (style.colour(7), "solid"),
    "always_fix": (style.colour(0), "solid"),
    "always_replace": (style.colour(1), "solid"),
    "dr1": (style.GREY, "dashed"),
    "optimal": (style.colour(2), "solid"),
}


def _title(what: str, table: pd.DataFrame) -> str:
    rows = f", the first {_MOST_ROWS} of {len(table):,}" * (len(table) > _MOST_ROWS)
    return what + rows + " (approximate)" * (not table.attrs["exact"])


@draw.register
def _recommendation(found: Recommendation, *, log: bool = False) -> Any:
    faults = found.faults.head(_MOST_ROWS)
    labels = [f"{name}  ×{ratio:.3g}" for name, ratio in faults.ratio.items()]
    title = _title("Faults, with the ratio to their prior", found.faults)
    top = charts.bars(labels, faults.probability.to_numpy(), None, title, log)
    if found.best is None:
        return top
    tests = found.tests.head(_MOST_ROWS)
    value = tests.value.to_numpy()
    most = 1.1 * value[np.isfinite(value)].max(initial=0) or 1  # a free test fills its row
    bottom = style.blank(
        title=_title("What to observe next", found.tests),
        x_axis_label="bits for each unit of cost",
        height=90 + 22 * len(tests),
        x_range=(0, most),
        y_range=(len(tests) - 0.4, -0.6),
    )
    drawn = {}
    for index, kind in enumerate(("test", "inspection")):
        rows = np.flatnonzero(tests.kind == kind)
        columns: Mapping[str, Any] = {
            "row": rows,
            "value": value[rows].clip(0, most),
            **{
                name: list(each)
                for name, each in tests.reset_index().iloc[rows].items()
                if name in ("node", "information", "cost")
            },
        }
        if len(rows):
            source, colour = ColumnDataSource(dict(columns)), style.colour(2 - index)
            drawn[kind] = bottom.hbar("row", 0.7, "value", source=source, color=colour, alpha=0.75)
    charts.label_rows(bottom, list(tests.index))
    charts.hover(bottom, list(drawn.values()), observe="@node", bits="@information", cost="@cost")
    charts.legend(bottom, drawn.items())
    return column(top, bottom, sizing_mode="stretch_width")


@draw.register
def _job(job: Troubleshooter, *, log: bool = False) -> Any:
    return _recommendation(job.recommend(), log=log)


@draw.register
def _experiment(experiment: Experiment) -> Any:
    mean, error = experiment.mean, experiment.error
    title = f"{experiment.title}, with 95% intervals"
    if mean.index.nlevels == 1:
        return _means(mean, error, title, has_legend=True)
    name, levels = mean.index.names[0], mean.index.unique(0)
    panels = [
        _means(mean.loc[level], error.loc[level], f"{name} {level:g}", index == 0)
        for index, level in enumerate(levels)
    ]
    panels[0].title.text = style.plain(f"{panels[0].title.text}. {title}")
    for panel in panels:
        panel.update(height=230, y_range=panels[0].y_range)
    return gridplot(panels, ncols=2, sizing_mode="stretch_width", toolbar_location=None)


def _means(mean: Any, error: Any, title: str, has_legend: bool) -> Any:
    """A line with a band for each policy. The settings are evenly spaced, as in the paper."""
    plot = style.blank(
        title=style.plain(title), x_axis_label=mean.index.name, y_axis_label="mean cost"
    )
    x, labels, lines = np.arange(len(mean)), [f"{level:g}" for level in mean.index], {}
    for policy in mean.columns:
        (colour, dash), y, half = _LOOKS[policy], mean[policy].to_numpy(), error[policy].to_numpy()
        source = ColumnDataSource({"x": x, "y": y, "half": half, "at": labels})
        plot.varea(x, y - half, y + half, color=colour, alpha=0.15)
        plot.segment(x, y - half, x, y + half, color=colour)
        plot.scatter(x, y, color=colour, size=5)
        look = {"color": colour, "line_dash": dash, "line_width": 2, "name": policy}
        lines[policy] = plot.line("x", "y", source=source, **look)
    charts.label_axis(plot.xaxis, labels)
    charts.hover(plot, list(lines.values()), policy="$name", at="@at", cost="@y ± @half")
    if has_legend:
        charts.legend(plot, lines.items())
    return plot
