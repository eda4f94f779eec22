"""The columns of a long file, which are put together only when they are asked for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from anticip.monitors.recording import Recording, shown_mark
from anticip.monitors.tape import Array
from anticip.tables import as_text, column_letter
from anticip.tables.columnar import END_LINES, LONGEST_CELL, Columnar

_NUMERIC = b"0123456789+-.,eEnaNA\0"


def fits(file: Columnar, top: int, rows: list[int]) -> bool:
    """Whether the lines that the sheet lacks are all samples, as those around them are."""
    sheet = file.sheet
    return (
        sheet.fields[top] == file.width
        and not any(re.match(r"[-\d]", as_text(cell).lstrip("# ")) for cell in sheet.rows[top])
        and sum(row < END_LINES for row in rows) >= END_LINES // 4
        and sheet.number(rows[-1]) > file.lines[-1]
        and not any(as_text(sheet.rows[row][0]).startswith("@") for row in rows[:2])
    )


class LongColumns(Mapping[Any, Array]):
    """The cells of the sheet's rows and of the other lines, in the order of the file."""

    def __init__(self, file: Columnar, names: list[str], rows: list[int], grid: Array) -> None:
        self._file, self._names, self._grid = file, names, grid
        self._columns = {name: at for at, name in enumerate(names)}
        listed = np.array([file.sheet.number(row) for row in rows])
        self._before = file.lines.searchsorted(listed)
        self.lines: Array = np.insert(file.lines, self._before, listed)
        self._latest: dict[Any, Array] = {}

    def __iter__(self) -> Iterator[Any]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: Any) -> Array:
        if name not in self._latest:
            listed = self._grid[:, self._columns[name]].astype(str)
            rest = self._file.cells(self._columns[name])
            rest = rest.view(np.uint8).astype(np.uint32).view(f"U{rest.itemsize}")
            # One long cell would make every cell of a fixed-width array as long.
            kind = object if listed.itemsize > 4 * LONGEST_CELL else np.result_type(listed, rest)
            self._latest = {name: np.insert(rest.astype(kind, copy=False), self._before, listed)}
        return self._latest[name]

    def first_cells(self, name: Any) -> Array:
        return np.asarray(self._grid[self._before == 0, self._columns[name]])

    def bare_numbers(self, name: Any, mark: str | None) -> Array | None:
        """The column as floats, if it has only numbers and empty cells, with one decimal mark."""
        listed, rest = self._grid[:, self._columns[name]], self._file.cells(self._columns[name])
        texts = np.strings.encode(listed.astype(str))
        if texts.itemsize > LONGEST_CELL:
            return None
        kind = np.result_type(texts, rest, "S3")
        cells = np.insert(rest.astype(kind, copy=False), self._before, texts)
        content = cells.tobytes()
        others = {".": b",", ",": b"."}.get(mark or "", b".,")
        if content.translate(None, _NUMERIC.translate(None, others)):
            return None
        if mark == ",":
            cells = np.frombuffer(content.replace(b",", b"."), kind).copy()
        cells[cells == b""] = b"nan"
        try:
            return cells.astype(np.float64)
        except ValueError:
            return None

    def place(self, row: int, name: Any) -> str:
        column = column_letter(self._names.index(name))
        return f"{self._file.sheet.title}, line {self.lines[row]}, column {column} ({name})"


@dataclass
class LongRecording(Recording):
    columns: LongColumns

    def numbers(self, name: Any, *, text: bool = False) -> Array:
        first = self.columns.first_cells(name)
        mark = self.decimal or self.habits.marks.get(name) or shown_mark(first) or self.usual_mark
        if (found := self.columns.bare_numbers(name, mark)) is None:
            return super().numbers(name, text=text)
        self.mark(name, first)  # only now is it one to keep to
        return found
