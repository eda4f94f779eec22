"""The look that all the figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anticip.model.distributions import Floats

# Apart for colour-blind readers, and legible on both themes.
COLOURS = ("#2f7ed8", "#e8801a", "#12a07a", "#c65ba0", "#a08a12", "#4db4d8", "#d9453a", "#8a7be0")
GREY = "#8a95a1"
SIGNAL = "#5f8fb4"
FONT = "system-ui, sans-serif"
BAND = 2  # standard errors on each side of an approximate belief
APPROXIMATE = f" (approximate; ±{BAND} standard errors)"
LEFT, RIGHT = 58, 18  # pixels beside the frame of a timeline's row; timeline.css has the same
DECADES = 12  # the most that a log scale shows

_PERCENT = """
return tick > 0 && tick < 1e-4 ? tick.toExponential(0) : +(100 * tick).toPrecision(10) + "%"
"""


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def plain(text: str) -> str:
    """Text that Bokeh does not take for mathematics, whatever its dollars and brackets."""
    return text.replace("$$", "$\u200b$").replace("\\[", "\\\u200b[").replace("\\(", "\\\u200b(")


def blank(**options: Any) -> Any:
    """An empty figure, with the keywords of `bokeh.plotting.figure`."""
    from bokeh.plotting import figure

    usual = {"height": 280, "sizing_mode": "stretch_width", "tools": "pan,box_zoom,reset,save"}
    plot: Any = figure(**{**usual, **options})
    plot.toolbar.logo, plot.toolbar.autohide = None, True
    plot.outline_line_color = None
    for grid in plot.grid:
        grid.update(grid_line_color=GREY, grid_line_alpha=0.2)
    for axis in plot.axis:
        axis.update(
            axis_line_color=None,
            major_tick_line_color=None,
            minor_tick_line_color=None,
            major_tick_out=0,
            major_label_text_font=FONT,
            major_label_text_font_size="11px",
            axis_label_text_font=FONT,
            axis_label_text_font_size="11px",
            axis_label_text_font_style="normal",
        )
    if plot.title:
        plot.title.update(text_font=FONT, text_font_size="12px")
    return plot


def row_figure(height: int, **options: Any) -> Any:
    """An empty figure for a row of the timeline, which sets its x range and draws the axis."""
    margins = {"min_border_left": LEFT, "min_border_right": RIGHT}
    margins |= {"min_border_top": 8, "min_border_bottom": 8}
    fixed = {"x_range": (0, 1), "x_axis_location": None, "toolbar_location": None}
    plot = blank(height=height, **{"tools": "", **margins, **fixed, **options})
    plot.xgrid.visible = False
    plot.yaxis.ticker.desired_num_ticks = max(2, height // 36)
    return plot


def in_percent(axis: Any) -> None:
    from bokeh.models import CustomJSTickFormatter

    axis.formatter = CustomJSTickFormatter(code=_PERCENT)


def band(values: Floats, errors: Floats) -> tuple[Floats, Floats]:
    return (values - BAND * errors).clip(0, 1), (values + BAND * errors).clip(0, 1)


def probability_range(lines: Sequence[Floats], log: bool) -> tuple[float, float]:
    """A range that fits the lines, and changes only in steps as they do."""
    peak = max((float(line.max()) for line in lines), default=0) or 1.0
    decade = 10.0 ** int(np.ceil(np.log10(peak) - 1e-9))
    if not log:
        return 0.0, next(decade * part for part in (0.2, 0.5, 1) if decade * part >= peak * 0.999)
    # A line that rises from 0 passes through every decade, so its very lowest part is left out.
    lows = [np.quantile(line[line > 0], 0.05, method="higher") for line in lines if line.any()]
    least = 10.0 ** np.floor(np.log10(min(lows, default=peak)))
    return float(np.clip(least, decade / 10**DECADES, decade / 10)), decade
