"""The figures of faults and tests: beside the matrix, in a second table, or as keywords."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, get_args

import pandas as pd

from anticip.errors import FileError, suggestion
from anticip.formats.dmatrix.layout import FIGURES, OF_FAULTS, OF_TESTS, WORDS
from anticip.formats.dmatrix.links import Misses
from anticip.formats.dmatrix.parts import Times, checked
from anticip.tables import Sheet, as_text, fold, is_blank

_PROBABILITIES = ("prior", "false_alarm", "non_detect")
_DURATIONS = ("mtbf", "mttr", "test_time")


@dataclass
class Entry:
    """A fault or a test."""

    name: str
    role: str
    source: str
    figures: dict[str, Any] = field(default_factory=dict)

    def takes(self, figure: str) -> bool:
        return figure not in (OF_TESTS if self.role == "fault" else OF_FAULTS)

    def read(
        self, figure: str, sheet: Sheet, at: tuple[int, int], title: str, times: Times
    ) -> None:
        cell = sheet.rows[at[0]][at[1]]
        if is_blank(cell):
            return
        if not self.takes(figure):
            raise sheet.error(*at, f"{self.name} is a {self.role}, with no {title}. Check faults=.")
        if figure in ("item", "subsystem"):
            self.figures[figure] = as_text(cell)
        elif figure == "misses":
            if fold(cell) not in get_args(Misses):
                raise sheet.error(*at, f"{cell!r} must be independent, shared or line.")
            self.figures[figure] = fold(cell)
        elif figure in ("rate", "mission_time", *_DURATIONS):
            self.figures[figure] = times.read(figure, sheet, *at, title)
        else:
            found, chance = sheet.figure(*at), figure in _PROBABILITIES
            value = found.value / (100 if "%" in found.unit + title else 1) if found else -1
            if value < 0 or (chance and value > 1):
                wanted = "a probability from 0 to 1, or add %" if chance else "a number, 0 or more"
                raise sheet.error(*at, f"{as_text(cell)!r} is no {title}. Write {wanted}.")
            self.figures[figure] = value


def read_tables(sheet: Sheet, start: int, entries: Sequence[Entry], times: Times) -> bool:
    """Take figures from the tables in a sheet that have a name in each row. True if it has any."""
    named = {fold(entry.name): entry for entry in entries}
    columns: dict[int, tuple[str, str]] = {}
    found, unknown = False, []
    for row in sheet.used_rows(start):
        cells = sheet.rows[row]
        entry = next((named[fold(cell)] for cell in cells if fold(cell) in named), None)
        if entry:
            for column, (figure, title) in columns.items():
                entry.read(figure, sheet, (row, column), title, times)
                found = True
            continue
        kinds = {c: WORDS.whole(cell) for c, cell in islice(enumerate(cells), 50) if cell}
        if heads := {c: (k, as_text(cells[c])) for c, k in kinds.items() if k and k in FIGURES}:
            columns = heads
        elif columns:
            unknown.append(row)
    for row in unknown if found or start else ():
        name = as_text(next(cell for cell in sheet.rows[row] if cell != ""))
        times.log.add("left out", f"{name!r} is not in the matrix.", sheet.place(row))
    return found


def apply_keywords(entries: Iterable[Entry], keywords: Mapping[str, Any]) -> None:
    """A number serves where the table has none; figures by name replace the table's."""
    named = {entry.name: entry for entry in entries}
    for figure, given in keywords.items():
        most = 1 if figure in _PROBABILITIES else float("inf")
        takers = {name: entry for name, entry in named.items() if entry.takes(figure)}
        if isinstance(given, Mapping | pd.Series):
            for name, value in given.items():
                if name not in takers:
                    hint = suggestion(name, takers)
                    raise FileError(f"{figure}= names {name!r}, which cannot have one.{hint}")
                takers[str(name)].figures[figure] = checked(value, figure, most)
                if figure == "mtbf":
                    takers[str(name)].figures.pop("rate", None)
        elif given is not None:
            for entry in takers.values():
                entry.figures.setdefault(figure, checked(given, figure, most))
        if figure in _DURATIONS and any(e.figures.get(figure) == 0 for e in takers.values()):
            raise FileError(f"{figure}= must be above 0.")
