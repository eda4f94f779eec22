"""Finding the samples in a sheet: under titles and comments, and in R2U2's trace files."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from anticip.errors import FileError
from anticip.monitors.json_logs import from_records
from anticip.monitors.long_logs import LongColumns, LongRecording, fits
from anticip.monitors.recording import Habits, Recording, Title, repeats, shown_mark
from anticip.monitors.tape import Array
from anticip.tables import Cell, Sheet, as_text, choose_sheet, column_letter, read_sheets
from anticip.tables.cells import is_total
from anticip.tables.columnar import Columnar, read_columnar
from anticip.tables.inflow import inflow_of
from anticip.tables.records import all_records

MAX_STEPS = 10_000_000
_LOOKED_AT = 200
_SURE_ROWS = 10
_VALUE = re.compile(r"[-+−@(]?[.,]?\d[\d\W_TZeE]*|true|false", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|#*$(?<=###))")  # not a spreadsheet's #REF! or ####
_STEP = re.compile(r"@(\d{1,18})\s+(.*)")


class LogFormat:
    """Finds a log's samples in its sheet, or in one piece of it after another.

    `wanted` are signals, which help to tell the header from a title.
    """

    def __init__(self, wanted: Collection[str], header: int | None, decimal: str | None) -> None:
        if decimal not in (None, ".", ","):
            raise FileError(f"decimal= must be '.' or ',', not {decimal!r}.")
        self._titles = {Title.of(name).words for name in wanted}
        self._header, self._decimal, self.habits = header, decimal, Habits()
        self._units: dict[str, str] | None = None
        self._usual_mark: str | None = None

    def choose(self, sheets: list[Sheet], wanted: str | int | None) -> Sheet:
        def holds_signals(sheet: Sheet) -> bool:
            return any(_mentions(sheet.rows[row], self._titles) for row in _top(sheet))

        return choose_sheet(sheets, wanted, holds_signals, "these signals")

    def header_of(self, sheet: Sheet) -> int:
        if self._header is None:
            return _header(sheet, self._titles)
        return sheet.row_numbered(self._header)

    def has_begun(self, sheet: Sheet) -> bool:
        """Whether the first lines of a live log show its header and a sample."""
        try:
            top = self.header_of(sheet)
        except FileError:
            return len(sheet.rows) >= max(_LOOKED_AT, self._header or 0)
        rows = _listed(sheet, top)
        valued = [row for row in rows[:_LOOKED_AT] if any(map(_is_value, sheet.rows[row]))]
        if _mentions(sheet.rows[top], self._titles) < len(self._titles):
            return len(valued) >= _SURE_ROWS or len(rows) >= _LOOKED_AT
        return bool(valued or rows[1:])

    def whole(self, sheet: Sheet, long: Columnar | None = None) -> Recording | None:
        """The samples of a sheet. If it is part of a `long` file, None if the rest is unlike it."""
        top = self.header_of(sheet)
        rows, _ = data_rows(sheet, top)
        if long and not fits(long, top, rows):
            return None
        if not rows:
            raise no_samples(sheet.title)
        return self.samples(sheet, top, rows, long)

    def samples(self, sheet: Sheet, top: int, rows: list[int], long: Columnar | None) -> Recording:
        names = [as_text(cell) for cell in sheet.rows[top]]
        r2u2, names[0] = names[0].startswith("#"), names[0].lstrip("# ")
        if self._units is None:
            self._units = {}
            if len(rows) > 1 and _are_units(sheet.rows[rows[0]], sheet.rows[rows[1]]):
                cells = (as_text(cell).strip("[]() ") for cell in sheet.rows[rows[0]])
                self._units, rows = dict(zip(names, cells, strict=True)), rows[1:]
        grid = np.array([sheet.rows[row] for row in rows], dtype=object)
        if str(grid[0, 0]).startswith("@") or self.habits.step >= 0:
            counts = _steps_covered(sheet, rows, grid, self.habits)
            grid, rows = grid.repeat(counts, axis=0), np.repeat(rows, counts).tolist()
        names = [name or f"column {column_letter(at)}" for at, name in enumerate(names)]
        self._usual_mark = self._usual_mark or (
            "." if sheet.separator == "," else shown_mark(grid[:_LOOKED_AT].flat)
        )
        recording = Recording(
            sheet.title,
            dict(zip(names, grid.T, strict=True)),
            lambda row, name: f"{sheet.place(rows[row], names.index(name))} ({name})",
            len(rows),
            decimal=self._decimal,
            usual_mark=self._usual_mark,
            units=self._units,
            repeated=repeats(names),
            r2u2=r2u2,
            habits=self.habits,
        )
        if long is None:
            return recording
        columns = LongColumns(long, names, rows, grid)
        whole = replace(recording, columns=columns, place=columns.place, length=len(columns.lines))
        return LongRecording(**vars(whole))


def from_file(
    path: str | os.PathLike[str],
    wanted: Collection[str],
    sheet_name: str | int | None,
    header: int | None,
    decimal: str | None,
    encoding: str | None,
) -> Recording:
    """The columns of a file, read whole."""
    if Path(path).suffix.lower() in (".jsonl", ".ndjson"):
        with inflow_of(path, encoding) as inflow:
            return from_records(inflow.file, all_records(inflow), decimal)
    form = LogFormat(wanted, header, decimal)
    # Whatever is wrong with a keyword, the general reader says it.
    usual = sheet_name is None and header in (None, *range(_LOOKED_AT))
    long = read_columnar(path, encoding) if usual else None
    if long and (recording := form.whole(long.sheet, long)):
        return recording
    sheets = read_sheets(path, encoding=encoding, decimal=decimal)
    recording = form.whole(form.choose(sheets, sheet_name))
    assert recording is not None
    return recording


def no_samples(title: str) -> FileError:
    return FileError(f"{title} has no samples under its header. Save the log again.")


def _top(sheet: Sheet) -> list[int]:
    return list(islice(sheet.used_rows(), _LOOKED_AT))


def _is_value(cell: Cell) -> bool:
    return isinstance(cell, float) or bool(_VALUE.fullmatch(cell))


def _mentions(cells: list[Cell], titles: set[str]) -> int:
    return len(titles & {Title.of(cell).words for cell in cells if isinstance(cell, str) and cell})


def _header(sheet: Sheet, titles: set[str]) -> int:
    def likeness(row: int) -> tuple[int, int]:
        cells = sheet.rows[row]
        words = sum(-1 if _is_value(cell) else 1 for cell in cells if cell != "")
        return (_mentions(cells, titles) if words > 0 else 0), words

    best = max(_top(sheet), key=likeness, default=None)
    if best is None or likeness(best)[1] <= 0:
        raise FileError(
            f"{sheet.title} has no row of signal names. Add one above the samples, "
            "or pass header= its number."
        )
    return best


def _are_units(cells: list[Cell], following: list[Cell]) -> bool:
    """Whether a row has words, and nothing else, where the next has values."""
    pairs = zip(cells, following, strict=True)
    above = [as_text(cell) for cell, below in pairs if _is_value(below)]
    return not any(map(_is_value, cells)) and any(
        cell.casefold() not in ("", "na", "nan", "n/a", "null") for cell in above
    )


def _listed(sheet: Sheet, top: int) -> list[int]:
    header = sheet.rows[top]
    plain = [as_text(header[0]).lstrip("# "), *header[1:]]
    return [
        row
        for row in sheet.used_rows(top + 1)
        # A logger that restarts writes its header again.
        if (cells := sheet.rows[row]) != plain and not _COMMENT.match(str(cells[0]))
    ]


def data_rows(sheet: Sheet, top: int) -> tuple[list[int], int | None]:
    """The rows of samples, and the first of any remarks that follow them."""
    header, rows, remark = sheet.rows[top], _listed(sheet, top), None
    while rows and sheet.width > 1 and _is_remark(sheet.rows[rows[-1]]):
        remark = rows.pop()
    if sheet.fields and len({sheet.fields[top], *(sheet.fields[row] for row in rows)}) > 1:
        ragged, named = sheet.ragged(top), max(at for at, cell in enumerate(header) if cell != "")
        for row in rows:
            # A short row lacks its last values, but in a long one the values have slipped.
            if row in ragged and any(cell != "" for cell in sheet.rows[row][named + 1 :]):
                reason = f"the row {ragged[row]}. Correct it, or quote numbers that hold a comma."
                raise sheet.error(row, None, reason)
    return rows, remark


def _is_remark(cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell != ""]
    return is_total(filled[0]) or (len(filled) == 1 and not _is_value(filled[0]))


def _steps_covered(sheet: Sheet, rows: list[int], grid: Array, habits: Habits) -> list[int]:
    """In a trace, a row that starts `@t` stands for the steps after the previous row, up to t."""
    counts, last = [], habits.step
    for at, row in enumerate(rows):
        found = _STEP.fullmatch(str(grid[at, 0]))
        if not found:
            raise sheet.error(row, 0, "the row must start with its step, as in '@12 '. Add it.")
        step, grid[at, 0] = int(found[1]), found[2]
        if step <= last:
            raise sheet.error(
                row, 0, f"time runs backwards, to @{step} after @{last}. Sort the rows."
            )
        if step * sheet.width > MAX_STEPS:
            reason = (
                f"@{step} makes over {MAX_STEPS:,} values, the limit. Count from the first step."
            )
            raise sheet.error(row, 0, reason)
        counts.append(step - last)
        habits.step = last = step
    return counts
