"""Figures of explanations and sensitivities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource

from anticip.errors import AnticipError
from anticip.explanation.conflict import SUSPICIOUS, Conflict
from anticip.explanation.diagnoses import Diagnoses
from anticip.explanation.impact import Impact
from anticip.explanation.results import count_of
from anticip.explanation.sensitivity import Sensitivity
from anticip.inference.evidence import describe
from anticip.model.distributions import Floats
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw
from anticip.ui.scene import shortened

_LABEL_WIDTH = 380  # pixels
Side = tuple[str, str, Floats, Sequence[str]]  # its key, its colour, the bars' ends, their tips


def _diverging(
    labels: Sequence[str], centre: float, sides: Sequence[Side], title: str, x_label: str
) -> Any:
    """Bars that start from one line, the first on top."""
    if not labels:
        raise AnticipError(f"There is nothing to draw. {title}.")
    rows, drawn = np.arange(len(labels)), []
    height, span = 110 + 22 * len(labels), (len(labels) - 0.4, -0.6)
    plot = charts.titled(title, x_label, height=height, y_range=span)
    for key, colour, ends, tips in sides:
        columns: dict[str, Any] = {"row": rows, "end": ends, "label": [*labels], "tip": [*tips]}
        source = ColumnDataSource(columns)
        bars = plot.hbar("row", 0.7, "end", centre, source=source, color=colour, line_color=None)
        drawn.append((key, bars))
    plot.vspan(x=[centre], line_color=style.GREY)
    charts.label_rows(plot, [shortened(label, _LABEL_WIDTH) for label in labels])
    charts.hover(plot, [bars for _, bars in drawn], what="@label", effect="@tip")
    charts.legend(plot, drawn)
    return plot


@draw.register
def _tornado(found: Sensitivity, *, k: int = 15) -> Any:
    swings = found.top(k)
    sides: list[Side] = []
    for key, column, colour in (("lowered", "low", 0), ("raised", "high", 1)):
        ends = [(x.parameter.value, getattr(x, column), getattr(x, key)) for x in swings]
        tips = [f"from {old:.4g} to {new:.4g} gives {belief:.4g}" for old, new, belief in ends]
        sides.append((key, style.colour(colour), np.array([end for *_, end in ends]), tips))
    labels = [str(swing.parameter) for swing in swings]
    title = f"Sensitivity of P({found.target})" if swings else "No parameter moves this belief"
    plot = _diverging(labels, found.belief, sides, title, f"belief when {found.varied}")
    style.in_percent(plot.xaxis)
    return plot


@draw.register
def _impact(found: Impact, *, k: int = 15) -> Any:
    labels = [describe(*pair) for pair in found.findings.items()][: count_of(k)]
    without, belief = found.without[:k], found.belief
    tips = [f"without it {each:.4g}" for each in without]
    sides: list[Side] = [
        ("it raises the belief", style.colour(1), np.minimum(without, belief), tips),
        ("it lowers the belief", style.colour(0), np.maximum(without, belief), tips),
    ]
    plot = _diverging(labels, belief, sides, found.title, "belief if the finding is retracted")
    style.in_percent(plot.xaxis)
    return plot


@draw.register
def _conflict(found: Conflict, *, k: int = 15) -> Any:
    labels = [describe(*pair) for pair in found.findings.items()][: count_of(k)]
    if found.measure == np.inf:
        raise AnticipError(f"The conflict is infinite, so it cannot be drawn. {found.title}.")
    bits, pairs = found.bits[:k], zip(found.prior[:k], found.expected, strict=False)
    tips = [f"{prior:.3g} alone, {expected:.3g} given the others" for prior, expected in pairs]
    sides: list[Side] = [
        ("suspect", style.colour(6), bits * (bits >= SUSPICIOUS), tips),
        ("other", style.GREY, bits * (bits < SUSPICIOUS), tips),
    ]
    x_label = "bits: below 0 the other findings support it, above 0 they speak against it"
    return _diverging(labels, 0, sides, "Conflict of each finding with the others", x_label)


@draw.register
def _diagnoses(found: Diagnoses, *, log: bool = False) -> Any:
    labels = [f"{shortened(str(each), _LABEL_WIDTH)} (×{each.ratio:.3g})" for each in found]
    values = np.array([each.probability for each in found])
    return charts.bars(labels, values, None, found.title, log)
