"""Numbers as people type them, and blocks of cells as spreadsheets copy them."""

import csv
import io
import math
import re
from collections.abc import Sequence

from anticip.errors import ModelError


def number(text: str) -> float | None:
    """Read `0.25`, `0,25`, `25%`, `1/4` or `2.5e-1`; `None` if it is none of these."""
    text = "".join(text.split())
    if re.fullmatch(r"[^/]+/[1-9]\d{0,2}(,\d{3})+", text):  # 1/15,000, as FMEA scales have it
        text = text.replace(",", "")
    top, slash, bottom = text.removesuffix("%").replace(",", ".").partition("/")
    try:
        value = float(top + "e-2" if text.endswith("%") and "e" not in top.lower() else top)
        value /= float(bottom) if slash else 1
    except (ValueError, ZeroDivisionError):
        return None
    value /= 100 if text.endswith("%") and "e" in top.lower() else 1
    return value if math.isfinite(value) else None


def required(given: str | float, what: str) -> float:
    """A number, typed or not, or an error that says `what` it was for."""
    value = number(given) if isinstance(given, str) else given
    if value is None:
        raise ModelError(f"{what} must be a number, such as 12, 0.5 or 1e-3, not {given!r}.")
    return value


def optional_number(text: str, what: str) -> float | None:
    """The number in a field, or `None` if the field is empty."""
    return required(text, what) if text.strip() else None


def cells(text: str) -> list[list[str]]:
    """Split copied text into rows and cells. Tabs divide cells, or else semicolons or spaces."""
    text = text.strip("\r\n")
    if "\t" in text:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
    else:
        rows = [_split(line.strip()) for line in text.splitlines()]
    return [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


def _split(line: str) -> list[str]:
    if number(line) is not None and not re.search(r"[\d,%]\s+[\d.]", line):
        return [line]
    divider = r";" if ";" in line else r",?\s+" if " " in line else ","
    parts = re.split(divider, line)
    return parts if any(number(part) is not None for part in parts) else [line]


def numbers(text: str, columns: Sequence[str], height: int, place: str) -> list[list[float]]:
    """The block of numbers in copied text, without any headings and row labels around it.

    Columns that are headed with the names in `columns` are put in that order.
    `height` is the number of rows in the whole grid.
    """
    rows = cells(text)
    width = len(columns)
    # States can be named 0 and 1, so such a row is a heading only if it is one too many.
    if len(rows) > 1 and (
        all(number(cell) is None for cell in rows[0])
        or (len(rows) == height + 1 and rows[0][-width:] == list(columns))
    ):
        heads, rows = rows[0][-width:], rows[1:]
        if sorted(heads) == sorted(columns) and all(len(row) >= width for row in rows):
            rows = [[row[-width:][heads.index(column)] for column in columns] for row in rows]
    while rows and all(len(row) > 1 and number(row[0]) is None and row[0] for row in rows):
        rows = [row[1:] for row in rows]
    block = [[number(cell) for cell in row] for row in rows]
    for row, values in zip(rows, block, strict=True):
        if None in values:
            raise ModelError(
                f"{place}: {row[values.index(None)]!r} is not a number. Write 0.25, 25% or 1/4."
            )
    if not block or len({len(row) for row in block}) > 1:
        raise ModelError(f"{place}: give a number, or rows of numbers that are equally long.")
    return [[value or 0.0 for value in row] for row in block]
