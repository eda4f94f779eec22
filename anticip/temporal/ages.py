"""The ages of a fleet's parts: a unit a row, a part a column."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd

from anticip.errors import AnticipError, AnticipWarning, listing, suggestion
from anticip.model import Lifetime, Snapshot
from anticip.model.curves import positive
from anticip.monitors.durations import UNITS
from anticip.tables import (
    Cell,
    Sheet,
    as_text,
    choose_sheet,
    fold,
    is_blank,
    label_text,
    read_sheets,
)
from anticip.tables.cells import is_total

AgeTable = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[Any, Any]
Ages = Mapping[str, float]
_EVERY_PART = "age"
_ASIDE = re.compile(r"(.*?) ?[(\[](\w+)[)\]]")
_HEADER_ROWS = 50


@dataclass(frozen=True)
class FleetAges:
    title: str
    labels: list[Any]
    _ages: dict[str, Ages]

    def of(self, label: object) -> Ages:
        if (text := label_text(label)) not in self._ages:
            raise AnticipError(
                f"{self.title} has no unit {text!r}. Give it a row; empty cells take the model's "
                f"ages. Its units are {listing(self._ages)}.{suggestion(text, self._ages)}"
            )
        return self._ages[text]


def with_ages(snapshot: Snapshot, ages: Ages) -> Snapshot:
    nodes = (
        replace(node, dynamics=Lifetime(node.dynamics.curve, ages[node.name]))
        if node.name in ages and isinstance(node.dynamics, Lifetime)
        else node
        for node in snapshot.nodes
    )
    return replace(snapshot, nodes=tuple(nodes))


def read_ages(source: AgeTable, snapshot: Snapshot, unit: str | None) -> FleetAges:
    """A column "age" stands for each part that has no cell of its own. `unit` names a column."""
    if not isinstance(unit, str | None):
        raise AnticipError(f"unit= is the title of the column of units, not {unit!r:.80}.")
    parts = [node.name for node in snapshot.nodes if isinstance(node.dynamics, Lifetime)]
    if not parts:
        raise AnticipError(
            f"ages= has no use: no node of {snapshot.name!r} has a Lifetime. Give one with "
            "model.update(name, dynamics=Lifetime(curve)), or leave ages= out."
        )
    names = [node.name for node in snapshot.nodes]
    known = {_EVERY_PART: _EVERY_PART} | {fold(n): n for n in names} | {n: n for n in names}

    def named(title: object) -> str | None:
        words = fold(str(title))
        if (aside := _ASIDE.fullmatch(words)) and _is_same_unit(aside[2], snapshot.time_unit):
            words = aside[1]
        return known.get(str(title)) or known.get(words)

    if isinstance(source, str | os.PathLike):
        title, frame, place = _from_file(source, named, snapshot.time_unit)
    else:
        title, frame = "ages=", _from_memory(source)

        def place(row: int, column: int) -> str:
            return f"ages=, unit {labels[row]!r}, column {frame.columns[column]!r}"

    columns = {at: name for at, each in enumerate(frame.columns) if (name := named(each))}
    labels, used = _labels(frame, unit, columns)
    columns.pop(used, None)
    _check_columns(title, frame, columns, used, parts)
    ages: dict[str, Ages] = {}
    for row, (label, cells) in enumerate(zip(labels, frame.to_numpy(object), strict=True)):
        if pd.isna(label) is True or (text := label_text(label)) == "":
            raise AnticipError(f"{title}: row {row + 1} of the ages names no unit. Fill it in.")
        if text in ages:
            raise AnticipError(f"{title} has the unit {text!r} twice. Keep one row.")
        own = {}
        for at, name in columns.items():
            if pd.isna(cell := cells[at]) is not True and not is_blank(str(cell)):
                try:
                    own[name] = positive(cell, f"an age in {snapshot.time_unit}s", or_zero=True)
                except AnticipError as error:
                    raise AnticipError(f"{place(row, at)}: {error}") from None
        usual = None if _EVERY_PART in parts else own.pop(_EVERY_PART, None)
        ages[text] = own if usual is None else dict.fromkeys(parts, usual) | own
    if not ages:
        raise AnticipError(f"{title} has no units. Give each a row.")
    return FleetAges(title, labels, ages)


def _from_memory(source: object) -> pd.DataFrame:
    if isinstance(source, pd.Series):
        source = source.to_frame(_EVERY_PART)
    elif isinstance(source, Mapping):
        rows = [x if isinstance(x, Mapping) else {_EVERY_PART: x} for x in source.values()]
        source = pd.DataFrame(rows, pd.Index(list(source), name="unit", tupleize_cols=False))
    if not isinstance(source, pd.DataFrame):
        raise AnticipError(
            "ages= must be a table with a row for each unit and a column for each part, or a "
            f"dict such as {{'A7': {{'bearing': 300}}}}, not {source!r:.80}."
        )
    return source


def _from_file(
    path: str | os.PathLike[str], named: Callable[[object], str | None], time_unit: str
) -> tuple[str, pd.DataFrame, Callable[[int, int], str]]:
    def header(sheet: Sheet) -> tuple[int, int]:
        rows = islice(sheet.used_rows(), _HEADER_ROWS)
        scores = ((sum(map(bool, map(named, sheet.rows[row]))), -row) for row in rows)
        score, row = max(scores, default=(0, 0))
        return score, -row

    def content(row: int, column: int) -> Cell:
        figure = sheet.figure(row, column) if named(sheet.rows[top][column]) else None
        if figure and (not figure.unit or _is_same_unit(figure.unit, time_unit)):
            return figure.value
        return as_text(sheet.rows[row][column])

    sheet = choose_sheet(read_sheets(path), None, lambda each: header(each)[0] > 0, "ages")
    top = header(sheet)[1]
    rows = [row for row in sheet.used_rows(top + 1) if sheet.rows[row] != sheet.rows[top]]
    while rows and is_total(sheet.rows[rows[-1]][0]):
        rows.pop()
    for row, why in sheet.ragged(top).items():
        raise sheet.error(row, None, f"this {why}. Give each column a field, even an empty one.")
    sheet.require_results(top, range(sheet.width))
    used = [c for c in range(sheet.width) if any(sheet.rows[r][c] != "" for r in (top, *rows))]
    cells = [[content(row, column) for column in used] for row in rows]
    frame = pd.DataFrame(cells, columns=[as_text(sheet.rows[top][c]) for c in used], dtype=object)
    return sheet.title, frame, lambda row, column: sheet.place(rows[row], used[column])


def _is_same_unit(given: str, wanted: str) -> bool:
    given, wanted = fold(given), fold(wanted)
    return bool(UNITS.get(given, given.removesuffix("s")) == UNITS.get(wanted, wanted))


def _labels(frame: pd.DataFrame, unit: str | None, ages: dict[int, str]) -> tuple[list[Any], int]:
    """The units, and their column: the one so named, else the index, else the first of no ages."""
    titles = [fold(str(each)) for each in frame.columns]
    found = [titles.index(fold(each)) for each in (unit, "unit") if each and fold(each) in titles]
    if frame.index.name is None and pd.api.types.is_integer_dtype(frame.index):
        found += [0] if titles and 0 not in ages else []
    return (frame.iloc[:, found[0]].tolist(), found[0]) if found else (frame.index.tolist(), -1)


def _check_columns(
    title: str, frame: pd.DataFrame, columns: dict[int, str], used: int, parts: list[str]
) -> None:
    others = [each for at, each in enumerate(frame.columns) if at not in columns and at != used]
    hint = next(filter(None, (suggestion(each, parts) for each in others[:20])), "")
    if not columns:
        raise AnticipError(
            f"{title} has no column of ages. Title one 'age', or by a part: {listing(parts)}.{hint}"
        )
    names = list(columns.values())
    for name in names:
        if name not in (*parts, _EVERY_PART):
            raise AnticipError(
                f"{title}: {name} has no Lifetime, so no age. Give it one, or drop the column."
            )
        if names.count(name) > 1:
            raise AnticipError(f"{title} has two columns for {name}. Keep one.")
    if others:
        message = f"{title}: no part is called {listing(others)}, so left out.{hint}"
        warnings.warn(message, AnticipWarning, stacklevel=5)
