"""What a rating means: the default tables, and the scales that a user can state."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from anticip.errors import FileError, listing
from anticip.formats.dmatrix.parts import checked
from anticip.tables import Cell, Figure, fold

Stated = str | Mapping[Any, float]
ONE_IN = (1_500_000, 150_000, 15_000, 2_000, 400, 80, 20, 8, 3, 2)
CHOICES = {
    "occurrence": ("1-10", "1-5", "1-4", "5-1", "A-E", "E-A", "relative", "probability", "percent"),
    "detection": ("1-10", "1-5", "1-4", "5-1", "probability", "percent"),
    "severity": ("as written", "5-1", "4-1", "IV-I"),
}
_ROMAN = ["i", "ii", "iii", "iv", "v"]
_FROM_RATING: dict[str, Callable[[float], float]] = {
    "occurrence": lambda r: (
        float(np.exp(-np.interp(r, range(1, 11), np.log(ONE_IN))))
        if r % 1
        else 1 / ONE_IN[int(r) - 1]
    ),
    "detection": lambda r: 1 - (r - 0.5) / 10,
}


@dataclass(frozen=True)
class Scale:
    """Either a `table` of ratings, or any number up to `most`, divided by `per`."""

    name: str
    table: Mapping[str, float] | None = None
    most: float = float("inf")
    per: float = 1

    def value(self, cell: Cell, figure: Figure | None) -> float | None:
        """What the cell means, if it is on the scale."""
        percent = figure is not None and figure.unit == "%"
        if self.table is not None:
            number = fold(figure.value) if figure and not percent else ""
            return self.table.get(fold(cell), self.table.get(number))
        if figure is None:
            return None
        value = figure.value / (100 if percent and self.most == 1 else self.per)
        return value if 0 <= value <= self.most else None


def _steps(first: str, last: str) -> list[str]:
    """The ratings of a range such as 5-1, A-E or IV-I."""
    ladders = ([str(n) for n in range(101)], _ROMAN, list("abcdefghij"))
    for ladder in ladders:
        if first in ladder and last in ladder and first != last:
            a, b = ladder.index(first), ladder.index(last)
            return ladder[min(a, b) : max(a, b) + 1][:: 1 if a < b else -1]
    return []


def scale_of(rating: str, stated: Stated | None) -> Scale:
    """A range runs from the least to the most serious rating, and is spread over 1 to 10."""
    stated = CHOICES[rating][0] if stated is None else stated
    if isinstance(stated, Mapping):
        most = float("inf") if rating == "severity" else 1
        table = {
            fold(key if isinstance(key, str) else float(key)): checked(value, rating, most)
            for key, value in stated.items()
        }
        return Scale("given", table)
    if stated in CHOICES[rating] and stated in ("as written", "relative"):
        return Scale(stated)
    if stated in CHOICES[rating] and stated in ("probability", "percent"):
        return Scale(stated, most=1, per=100 if stated == "percent" else 1)
    ends = re.fullmatch(r"(\w+) ?[-–] ?(\w+)", fold(str(stated)))
    if not ends or not (steps := _steps(ends[1], ends[2])):
        raise FileError(
            f"{rating}= cannot be {stated!r}. Pass a dict from rating to value, "
            f"or a scale such as {listing(CHOICES[rating], 12)}."
        )
    if rating == "severity":
        lowest = min(map(int, steps)) if steps[0].isdigit() else 1
        return Scale(stated, {step: float(lowest + i) for i, step in enumerate(steps)})
    spread = (1 + 9 * i / (len(steps) - 1) for i in range(len(steps)))
    return Scale(stated, dict(zip(steps, map(_FROM_RATING[rating], spread), strict=True)))
