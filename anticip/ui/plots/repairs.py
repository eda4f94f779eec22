"""Plots of repair plans, testability and decision trees."""

from typing import Any

import numpy as np

from anticip.model.curves import positive
from anticip.troubleshooting.repair import RepairPlan
from anticip.troubleshooting.repair_solver import POLICIES
from anticip.troubleshooting.testability import Testability
from anticip.troubleshooting.tree import SHOWN_TESTS, DecisionTree
from anticip.troubleshooting.tree_drawing import baselines, extent, lay_out
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw

_FIX, _REPLACE = style.colour(0), style.colour(1)
_INK = "#76818d"  # legible on both themes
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
    charts.hover(figure, [line for _, line in keys[:lines]], line="$name", left="@x", cost="@y")
    charts.legend(figure, keys)
    figure.legend.label_width = 90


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
        _line(top, left, saving, "optimal", color=style.colour(2)),
        _line(
            top,
            left,
            table["dr1_saving"].to_numpy(),
            "by DR1",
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


@draw.register
def _testability(report: Testability) -> Any:
    figures, note = report.figures, "" if report.exact else " (approximate)"
    title = f"Testability, weighted by {report.weighted_by}{note}"
    return charts.bars(list(figures), np.array(list(figures.values())), None, title)


@draw.register
def _tree(tree: DecisionTree, *, k: int = SHOWN_TESTS) -> Any:
    boxes = lay_out(tree.steps, round(positive(k, "k=")))
    width, height = extent(boxes)
    figure = style.blank(
        title=f"Expected cost {tree.expected_cost:.4g}",
        frame_width=max(width, 320),
        frame_height=height,
        height=None,
        sizing_mode=None,
        x_range=(0, max(width, 320)),
        y_range=(height, 0),
        tools="save",
    )
    figure.axis.visible = figure.grid.visible = False
    edges = [(b.x, b.x + b.width, b.y, b.y + b.height) for b in boxes]
    colours = [box.colour for box in boxes]
    figure.quad(*np.array(edges).T, color=colours, fill_alpha=0.1, border_radius=5)
    ways = [np.array(box.way) for box in boxes[1:]]
    figure.multi_line([way[:, 0] for way in ways], [way[:, 1] for way in ways], color=style.GREY)
    left, right = [(*box.tag, box.outcome) for box in boxes], []
    for box in boxes:
        for line, y in zip(box.lines, baselines(box), strict=True):
            left.append((box.x + 8, box.y + y, line.shown(k)))
            right.append((box.x + box.width - 8, box.y + y, line.figure))
    for align, texts in (("left", left), ("right", right)):
        xs, ys, words = map(list, zip(*texts, strict=True))
        look = {"text_font": {"value": style.FONT}, "text_font_size": "11px", "color": _INK}
        figure.text(xs, ys, words, text_align=align, text_baseline="bottom", y_offset=2, **look)
    return figure
