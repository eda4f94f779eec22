"""Verdicts as bands of colour along time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anticip.model.distributions import Floats
from anticip.monitors.tape import Array
from anticip.ui.plots import style
from anticip.ui.plots.thinning import Span, stretches

# Each is drawn over those before it. They differ in height too, so colour is not needed.
_LOOKS = {
    "false": (style.GREY, 0.45, 0.12),
    "unknown": (style.GREY, 0.35, 0.6),
    "true": (style.colour(1), 0.85, 0.6),
    "impossible": ("#d92f45", 1.0, 0.6),
}
SWATCHES = {said: colour for said, (colour, _, _) in _LOOKS.items()}


def is_condition(values: Array) -> bool:
    """Verdicts come in single precision, and quantities in double."""
    return bool(values.dtype == np.float32)


def columns(
    x: Floats, verdicts: Sequence[Array], impossible: Array | None, window: Span
) -> dict[str, list[Any]]:
    """A band for each monitor's values, at 0, 1, 2 and so on, and then one for `impossible`."""
    masks = [
        (row, said, holds)
        for row, values in enumerate(verdicts)
        for said, holds in zip(_LOOKS, (values == 0, np.isnan(values), values == 1), strict=False)
    ]
    masks += [] if impossible is None else [(len(verdicts), "impossible", impossible)]
    names = ("start", "end", "row", "verdict", "colour", "alpha", "height")
    found: dict[str, list[Any]] = {name: [] for name in names}
    for row, said, holds in masks:
        starts, ends = stretches(x, holds, window)
        found["start"] += starts.tolist()
        found["end"] += ends.tolist()
        for name, value in zip(names[2:], (row, said, *_LOOKS[said]), strict=True):
            found[name] += [value] * len(starts)
    return found


def add_to(figure: Any, data: Mapping[str, Any]) -> None:
    from bokeh.models import ColumnDataSource

    source = ColumnDataSource(dict(data), name="bands")
    looks = {"fill_color": "colour", "fill_alpha": "alpha", "line_color": None}
    figure.hbar("row", "height", "end", "start", source=source, **looks)
