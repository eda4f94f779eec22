"""The free-text properties of BIF and XMLBIF, such as `position = (73, 165)`."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

# Other tools' own bookkeeping, which means nothing to a reader of the notes.
_IGNORED = ("weight", "fast", "software", "varsize")
_NOTES = ("notes", "description")


def position(point: tuple[float, float]) -> str:
    return f"position = ({point[0]!r}, {point[1]!r})"


def parse(properties: Iterable[str]) -> dict[str, Any]:
    """The position, label and notes that some properties give. Unknown ones become notes."""
    found: dict[str, Any] = {}
    notes = []
    for text in properties:
        key, _, value = (part.strip() for part in text.partition("="))
        if key == "position":
            with suppress(ValueError):  # pgmpy writes "position = None"
                x, y = map(float, value.strip("()").replace(",", " ").split())
                if math.isfinite(x + y):
                    found[key] = x, y
        elif key == "label":
            found[key] = value
        elif key and key.split()[0] not in _IGNORED:
            notes.append(value if key in _NOTES else text.strip())
    return found | {"notes": "\n".join(notes)} if notes else found
