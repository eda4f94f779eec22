"""Separated text of any length, as one sheet after another, each under the same header."""

import csv
import io

from anticip.errors import FileError
from anticip.tables.columnar import Columnar, columnar
from anticip.tables.delimited import SEPARATORS, read_delimited
from anticip.tables.inflow import LONGEST_LINE, Inflow
from anticip.tables.sheet import Sheet


class Pieces:
    """A window on the text. `more` widens it, and `drop` closes it behind finished rows."""

    def __init__(self, inflow: Inflow) -> None:
        self._file, self._blocks = inflow.file, inflow.blocks()
        self._header = self._data = self._rest = b""
        self._passed, self._separator = 0, ""

    def more(self) -> bool:
        """Wait for further rows. False if there are none."""
        if len(self._data) > LONGEST_LINE:
            raise FileError(
                f"{self._file} has no row of data in the {LONGEST_LINE >> 20} MiB after line "
                f"{self._passed + 1}. Check that it is the right file."
            )
        for block in self._blocks:
            self._rest += block
            if size := min(_closed(self._rest, each) for each in self._separator or SEPARATORS):
                self._data, self._rest = self._data + self._rest[:size], self._rest[size:]
                return True
        self._data, found, self._rest = self._data + self._rest, bool(self._rest), b""
        return found

    def _arguments(self) -> tuple[str, bytes, None, str, int]:
        skipped = self._passed - self._header.count(b"\n")
        return self._file, self._header + self._data, None, self._separator, skipped

    def sheet(self) -> Sheet:
        """The window, under the header if one is kept, with the line numbers of the whole."""
        return read_delimited(*self._arguments())

    def columnar(self) -> Columnar | None:
        """The same, if it is long and nearly all plain."""
        return columnar(*self._arguments())

    def drop(self, sheet: Sheet, header: int, kept: int | None = None) -> None:
        """Keep the row `header` for the sheets to come, and the rows from `kept` on."""
        if not self._header:
            following = sheet.lines[header + 1] if header + 1 < len(sheet.rows) else None
            self._header = self._data[self._start(sheet.lines[header]) : self._start(following)]
            self._separator = sheet.separator
        cut = self._start(None if kept is None else sheet.lines[kept])
        self._passed += self._data.count(b"\n", 0, cut)
        self._data = self._data[cut:]

    def _start(self, line: int | None) -> int:
        if line is None:
            return len(self._data)
        return len(self._data) - len(self._data.split(b"\n", line - self._passed - 1)[-1])


def _closed(data: bytes, separator: str) -> int:
    """The length of the rows that are complete: a quoted cell may go on over several lines."""
    if b'"' not in data:
        return len(data)
    lines = io.StringIO(data.decode("latin-1"), newline="\n").readlines()
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    try:
        ends = [reader.line_num for _ in reader if reader.line_num <= len(lines)]
    except csv.Error:
        return len(data)  # for `read_delimited` to report
    return sum(map(len, lines[: max(ends, default=0)]))
