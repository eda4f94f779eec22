"""The figures of faults and tests: beside the matrix, in a second table, or as keywords."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, get_args

import pandas as pd

from anticip.errors import FileError, suggestion
from anticip.formats.dmatrix.layout import COMPLEMENTS, FIGURES, OF_FAULTS, OF_TESTS, kind_of
from anticip.formats.dmatrix.links import Misses
from anticip.formats.dmatrix.parts import Times, checked
from anticip.formats.dmatrix.units import is_unit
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
        self,
        figure: str,
        sheet: Sheet,
        at: tuple[int, int],
        title: str,
        times: Times,
        replace: bool = False,
    ) -> None:
        """Take a figure from a cell. Of two that differ the first stands, unless `replace`."""
        if at in sheet.unsaved:
            sheet.require_results(at[0], [at[1]])
        if is_blank(sheet.rows[at[0]][at[1]]):
            return
        if not self.takes(figure):
            raise sheet.error(
                *at, f"{self.name} is a {self.role}, with no {title}. Check faults_in=."
            )
        value = _value(figure, sheet, at, title, times)
        figure = COMPLEMENTS.get(figure, figure)
        if replace:
            self.figures[figure] = value
            if figure == "mtbf":
                self.figures.pop("rate", None)
        elif (first := self.figures.setdefault(figure, value)) != value:
            text = f"{self.name} already has the {figure} {as_text(first)}, so this is not used."
            times.log.add("conflict", text, sheet.place(*at))


def _value(figure: str, sheet: Sheet, at: tuple[int, int], title: str, times: Times) -> Any:
    cell = sheet.rows[at[0]][at[1]]
    if figure in ("item", "subsystem"):
        return as_text(cell)
    if figure == "misses":
        if fold(cell) not in get_args(Misses):
            raise sheet.error(*at, f"{cell!r} must be independent, shared or line.")
        return fold(cell)
    if figure in ("rate", "mission_time", *_DURATIONS):
        return times.read(figure, sheet, *at, times.titled(sheet, *at, title))
    found, chance = sheet.figure(*at), figure in (*_PROBABILITIES, *COMPLEMENTS)
    title = times.titled(sheet, *at, title) if chance else title
    title_says = "%" in title and not sheet.is_fraction(*at)
    value = found.value / (100 if title_says or "%" in found.unit else 1) if found else -1
    if value < 0 or (chance and value > 1):
        wanted = "a probability from 0 to 1, or add %" if chance else "a number, 0 or more"
        raise sheet.error(*at, f"{as_text(cell)!r} is no {title}. Write {wanted}.")
    return round(1 - value, 15) if figure in COMPLEMENTS else value


def read_tables(
    sheet: Sheet, start: int, entries: Sequence[Entry], times: Times, replace: bool = False
) -> bool:
    """Take figures from a sheet's tables, with names down or across. True if it has any."""
    named = {fold(entry.name): entry for entry in entries}
    columns: dict[int, tuple[str, str]] = {}
    across: dict[int, Entry] = {}
    found, unknown = False, []
    for row in sheet.used_rows(start):
        cells = sheet.rows[row]
        names = {c: named[fold(cell)] for c, cell in enumerate(cells) if fold(cell) in named}
        if names and columns:
            entry = next(iter(names.values()))
            for column, (figure, title) in columns.items():
                entry.read(figure, sheet, (row, column), title, times, replace)
                found = True
            continue
        if names:
            across = names
            continue
        kinds = {c: kind_of(cell) for c, cell in islice(enumerate(cells), 50) if cell}
        heads = {c: (k, as_text(cells[c])) for c, k in kinds.items() if k and k in FIGURES}
        if len(heads) == 1 and any(sheet.figure(row, column) for column in across):
            [(figure, title)] = heads.values()
            for column, entry in across.items():
                entry.read(figure, sheet, (row, column), title, times, replace)
            found = True
        elif columns and any(map(is_unit, cells)) and all(is_unit(c) or is_blank(c) for c in cells):
            continue
        elif heads:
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
