"""Bokeh in a widget. BokehJS is sent on request, so it is in no output and no widget's state."""

from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import anywidget
import msgspec
import numpy as np
import traitlets

from anticip.ui.panel import STATIC

Sources = Mapping[str, Mapping[str, Any]]
"""Columns, for each ColumnDataSource by its name."""


def serve_bokeh(widget: anywidget.AnyWidget, message: Mapping[str, Any]) -> bool:
    """Answer the message if it is `loadBokeh`'s request for the library; see bokeh.ts."""
    if "bokeh" not in message:
        return False
    script = files("bokeh").joinpath("server/static/js/bokeh.min.js").read_bytes()
    widget.send({"bokeh": version("bokeh")}, [script])
    return True


def serialised(figure: Any) -> str:
    """A figure or a layout, as `embed` of bokeh.ts takes it."""
    from bokeh.core.json_encoder import serialize_json
    from bokeh.embed import json_item

    return serialize_json(json_item(figure))


def encoded(sources: Sources) -> bytes:
    """JSON of columns, which may be arrays. What is not finite becomes null."""
    return msgspec.json.encode(sources, enc_hook=lambda array: np.asarray(array).tolist())


class BokehView(anywidget.AnyWidget):
    """Shows a Bokeh figure, or a layout of figures, offline and in the notebook's theme."""

    item = traitlets.Unicode().tag(sync=True)

    def __init__(self, figure: Any) -> None:
        self._esm = (STATIC / "plot.js").read_text("utf-8")
        super().__init__(item=serialised(figure))
        self.on_msg(lambda _, message, __: serve_bokeh(self, message))

    def __repr__(self) -> str:
        return "<A plot, drawn when the notebook runs>"
