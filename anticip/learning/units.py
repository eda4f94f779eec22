"""Telling a row of units, under the header of a table of cases, from the first case."""

import re
from collections.abc import Sequence

from anticip.tables import Cell, is_blank, readings

_UNIT = re.compile(r"[-–—:]+|\[[^\[\]]*\]|\([^()]*\)|units?:?", re.IGNORECASE)


def is_unit(cell: Cell, below: Sequence[Cell]) -> bool:
    """Whether a cell is a dash, something in brackets, "Unit", or a word above numbers only."""
    if not isinstance(cell, str):
        return False
    if _UNIT.fullmatch(cell):
        return True
    values = [each for each in below if not is_blank(each)]
    is_word = not (is_blank(cell) or _is_number(cell))
    return is_word and bool(values) and all(map(_is_number, values))


def _is_number(cell: Cell) -> bool:
    return any(not figure.unit for figure in readings(cell).values())
