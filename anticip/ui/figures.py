"""The part of the inspector for a node's severity, ratings, costs and source row."""

from dataclasses import asdict, replace
from typing import Any

from anticip.errors import ModelError
from anticip.model import Node
from anticip.ui.importing import sources
from anticip.ui.panel import Panel, command
from anticip.ui.pasting import optional_number

_USUAL_RATINGS = ("severity", "occurrence", "detection", "rpn")
_FACTORS = _USUAL_RATINGS[:3]


def _product(ratings: dict[str, float]) -> float | None:
    severity, occurrence, detection = (ratings.get(name) for name in _FACTORS)
    if severity is None or occurrence is None or detection is None:
        return None
    return severity * occurrence * detection


def figures_of(node: Node) -> dict[str, Any]:
    def texts(values: dict[str, float | None]) -> list[tuple[str, str]]:
        return [(key, "" if value is None else f"{value:.10g}") for key, value in values.items()]

    usual = dict.fromkeys(_USUAL_RATINGS if node.is_health else ())
    return {
        "node": texts({"severity": node.severity}),
        "ratings": texts({**usual, **node.ratings}),
        "costs": texts(asdict(node.costs)),
        "hasRow": sources.has_row(node),
    }


class Figures(Panel):
    """The commands of Figures.tsx."""

    @command
    def set_figure(self, name: str, part: str, key: str, text: str) -> None:
        """Type a figure of `figures_of`. An empty text says that it is not known."""
        model = self.session.model
        node, value = model.nodes[name], optional_number(text, f"{name}, {key}")
        if part == "costs" and key in asdict(node.costs):
            model.update(name, costs=replace(node.costs, **{key: value}))
        elif part == "ratings":
            old = dict(node.ratings)
            new = {k: v for k, v in {**old, key: value}.items() if v is not None}
            # What merely followed from the ratings goes on following; what was stated stays.
            rpn = _product(new)
            if key in _FACTORS and old.get("rpn") == _product(old) and rpn is not None:
                new["rpn"] = rpn
            follows = key == "severity" and node.severity == old.get(key)
            model.update(name, ratings=new, severity=value if follows else node.severity)
        elif (part, key) == ("node", "severity"):
            model.update(name, severity=value)
        else:
            raise ModelError(f"A node has no figure {key!r}.", name)

    @command
    def source_row(self, name: str) -> list[tuple[str, str]]:
        return sources.row_of(self.session.model, self.session.model.nodes[name])
