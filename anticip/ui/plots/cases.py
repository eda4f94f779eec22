"""Plots of recalled cases."""

from typing import Any

import numpy as np

from anticip.cases.evaluation import RecallEvaluation
from anticip.cases.result import Recall
from anticip.errors import AnticipError
from anticip.model.case import spelt
from anticip.ui.plots import charts, style
from anticip.ui.plots.drawing import draw

_MOST_ROWS = 12


@draw.register
def _recall(found: Recall) -> Any:
    if not (rows := found.suspects[:_MOST_ROWS]):
        raise AnticipError("There is no fault to plot. Pass faults= to recall.")
    fused, own = np.array([(each.fused, each.network) for each in rows]).T
    title = "With the cases (bars), and by the network alone (dots)"
    labels = [spelt(each[:2]) for each in rows]
    plot = charts.bars(labels, fused, None, title + ("" if found.exact else style.APPROXIMATE))
    plot.x_range.end = max(plot.x_range.end, 1.05 * own.max())
    plot.scatter(own, np.arange(len(rows)), size=9, color=style.colour(1))
    return plot


@draw.register
def _evaluation(found: RecallEvaluation) -> Any:
    table = found.to_pandas()
    accuracy, low, high = table[["accuracy", "low", "high"]].to_numpy().T
    title = f"Accuracy on {len(found.hits):,} cases, with 95% intervals"
    title += "" if found.exact else style.APPROXIMATE
    plot = charts.bars(list(table.index), accuracy, (low, high), title)
    plot.x_range.end = 1.0
    return plot
