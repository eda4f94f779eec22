"""Notebook forms of the objects that live below this package.

`import anticip` runs this module, so it imports nothing heavy until something is displayed.
"""

import sys
from collections.abc import Callable
from typing import Any

_FORMS = [
    ("image/svg+xml", "anticip.model.model", "Model", "model_svg"),
    ("text/html", "anticip.model.node", "Node", "node_html"),
    ("text/html", "anticip.model.report", "Report", "report_html"),
]


def install() -> None:
    """Give models and results their notebook displays, if this is a notebook."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is not None:
        for mime, module, name, form in _FORMS:
            shell.display_formatter.formatters[mime].for_type_by_name(module, name, _late(form))


def _late(form: str) -> Callable[[object], Any]:
    def show(value: object) -> Any:
        from anticip.ui import forms

        return getattr(forms, form)(value)

    return show
