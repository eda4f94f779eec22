"""`draw`: the figure of one result. `draw.register` adds a type."""

from functools import singledispatch
from typing import Any

from anticip.errors import AnticipError


@singledispatch
def draw(result: Any, **_: Any) -> Any:
    """The figure of one result. The keywords of a registered function are options of `plot`."""
    from bokeh.models import LayoutDOM

    if isinstance(result, LayoutDOM):
        return result
    raise AnticipError(
        f"plot cannot draw a {type(result).__name__}. Give it the result of a question, such as "
        "infer, forecast, remaining_life or fit_lifetime; a model draws itself when displayed."
    )
