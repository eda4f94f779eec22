"""Plots of repair plans, testability and decision trees."""

from typing import Any

import numpy as np

from anticip.troubleshooting.repair import RepairPlan
from anticip.troubleshooting.repair_solver import POLICIES
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw

_FIX, _REPLACE = style.colour(0), style.colour(1)
_MOST_POINTS = 600


def _costs(title: str, x_label: str, y_label: str, horizon: float) -> Any:
    return style.blank(
        title=style.plain(title),
        x_axis_label=style.plain(x_label),
        y_axis_label=y_label,
        x_range=(0, horizon),
        height=230,
    )


def _line(figure: Any, x: Any, y: Any, label: str, **look: Any) -> tuple[str, Any]:
    return label, figure.line(x, y, name=label, **{"line_width": 2, **look})


def _explain(figure: Any, keys: list[tuple[str, Any]], lines: int) -> None:
    charts._hover(figure, [line for _, line in keys[:lines]], line="$name", left="@x", cost="@y")
    charts._legend(figure, keys)
    figure.legend.label_width = 100


@draw.register
def _plan(plan: RepairPlan, *, policies: bool = True) -> Any:
    from bokeh.layouts import column

    table = plan.to_pandas()
    table = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_POINTS).astype(int))]
    left, x_label = table.index.to_numpy(), f"time left ({plan.time_unit})"
    note = "" if plan.exact else " (approximate)"
    top = _costs(f"{plan.part}{note}. {plan.rule}", x_label, "saved by replacing", plan.horizon)
    saving = (table["fix"] - table["replace"]).to_numpy()
    keys = [
        _line(top, left, saving, "in truth", color=style.colour(2)),
        _line(
            top,
            left,
            table["dr1_saving"].to_numpy(),
            "as DR1 sees it",
            color=style.GREY,
            line_dash="dashed",
        ),
    ]
    top.hspan(y=[0], line_color=style.GREY)
    edges = np.array([0, *plan.flips, plan.horizon])
    replaces = plan.replaces(edges[:-1])
    for label, colour, where in (("fix", _FIX, ~replaces), ("replace", _REPLACE, replaces)):
        if where.any():
            ends = edges[:-1][where], edges[1:][where]
            strip = top.vstrip(*ends, fill_color=colour, fill_alpha=0.14, line_color=None)
            keys.append((label, strip))
    _explain(top, keys, 2)
    if not policies:
        return top
    bottom = _costs(
        "Each policy, with the part working now", x_label, "expected cost", plan.horizon
    )
    looks = [
        (_FIX, "solid"),
        (_REPLACE, "solid"),
        (style.GREY, "dashed"),
        (style.colour(2), "solid"),
    ]
    keys = [
        _line(bottom, left, table[name].to_numpy(), name, color=colour, line_dash=dash)
        for name, (colour, dash) in zip(POLICIES, looks, strict=True)
    ]
    bottom.x_range, bottom.y_range.start = top.x_range, 0
    _explain(bottom, keys, len(keys))
    return column(top, bottom, sizing_mode="stretch_width")
