"""What the workbench tells its user."""

import logging
from dataclasses import dataclass
from typing import Literal

from anticip.errors import AnticipError


@dataclass(frozen=True)
class Notice:
    """A line for the user about the last thing that they did."""

    kind: Literal["error", "info"]
    text: str


def explain(error: Exception) -> str:
    if isinstance(error, AnticipError):
        return str(error)
    logging.getLogger("anticip").debug("Unexpected error", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"
