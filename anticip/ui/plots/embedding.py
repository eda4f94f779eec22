"""Bokeh in a widget. BokehJS is sent on request, so it is in no output and no widget's state."""

import base64
from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import anywidget
import msgspec
import numpy as np
import traitlets
from IPython.display import DisplayHandle, display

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
    """Shows a Bokeh figure, or a layout of figures, offline and in the notebook's theme.

    Once the page has drawn it, a PNG follows it in the notebook, for readers without a kernel.
    """

    _css = "[data-anticip-plot] + .jp-OutputArea-child { display: none }"
    item = traitlets.Unicode().tag(sync=True)

    def __init__(self, figure: Any) -> None:
        from bokeh.models import Plot

        self._esm = (STATIC / "plot.js").read_text("utf-8")
        super().__init__(item=serialised(figure))
        titles = (getattr(plot.title, "text", "") for plot in figure.select({"type": Plot}))
        self._title = "; ".join(sorted(filter(None, titles)))
        self._still: DisplayHandle | None = None
        self.on_msg(self._received)

    def show(self) -> None:
        # The picture is an output of its own, because updating an output draws its widget anew.
        display(self)  # type: ignore[no-untyped-call]
        self._still = display(display_id=True)  # type: ignore[no-untyped-call]

    def _received(self, _: object, message: Mapping[str, Any], buffers: list[memoryview]) -> None:
        if not serve_bokeh(self, message) and self._still:
            still = {"image/png": base64.b64encode(buffers[0]).decode(), "text/plain": repr(self)}
            self._still.update(still, raw=True)  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"<Plot{': ' * bool(self._title)}{self._title}. Run the cell to draw it.>"
