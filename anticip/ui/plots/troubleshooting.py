"""Plots of recommendations and experiments."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from bokeh.layouts import column
from bokeh.models import ColumnDataSource, FactorRange

from anticip.troubleshooting.experiment import Experiment
from anticip.troubleshooting.recommend import Recommendation
from anticip.troubleshooting.session import Troubleshooter
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw

_MOST_ROWS = 12
# The colours of the repair policies are those of a repair plan.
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
        if len(rows):
            shown = tests.reset_index().iloc[rows].assign(row=rows, value=value[rows].clip(0, most))
            source, colour = (
                ColumnDataSource({str(k): list(v) for k, v in shown.items()}),
                style.colour(2 - index),
            )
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
    """A line with a band for each policy. The settings are evenly spaced, as in the paper."""
    *outer, inner = experiment.settings.names
    places: list[Any] = [
        (f"{outer[0]} {each[0]:.12g}", f"{each[1]:.12g}") if outer else f"{each:.12g}"
        for each in experiment.settings
    ]
    plot = style.blank(
        title=style.plain(f"{experiment.title}, with 95% intervals"),
        x_range=FactorRange(factors=places),
        x_axis_label=inner,
        y_axis_label="mean cost",
        height=320,
    )
    plot.xgrid.visible, plot.y_range.start = False, 0
    plot.xaxis.update(
        group_text_font=style.FONT, group_text_color=style.GREY, separator_line_color=None
    )
    groups = np.array([place[0] if outer else "" for place in places])
    drawn: dict[str, list[Any]] = {policy: [] for policy in experiment.policies}
    for policy, group in itertools.product(drawn, dict.fromkeys(groups)):
        rows, (colour, dash) = np.flatnonzero(groups == group), _LOOKS[policy]
        y, half = (each[policy].to_numpy()[rows] for each in (experiment.mean, experiment.error))
        x = [places[row] for row in rows]
        source = ColumnDataSource({"x": x, "y": y, "low": y - half, "high": y + half})
        look = {"source": source, "color": colour}
        drawn[policy] += [
            plot.scatter("x", "y", size=5, name=policy, **look),
            plot.line("x", "y", line_dash=dash, line_width=2, **look),
            plot.varea("x", "low", "high", alpha=0.15, **look),
            plot.segment("x", "low", "x", "high", **look),
        ]
    points = [each for renderers in drawn.values() for each in renderers if each.name]
    charts.hover(plot, points, policy="$name", cost="@y", interval="@low to @high")
    charts.legend(plot, ((policy, renderers[0]) for policy, renderers in drawn.items()))
    for item, renderers in zip(plot.legend[0].items, drawn.values(), strict=True):
        item.renderers = renderers
    return plot
