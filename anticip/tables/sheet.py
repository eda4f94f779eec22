"""A grid of cells that knows each cell's address."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from anticip.errors import FileError
from anticip.tables.cells import Cell, Figure, as_text, readings

MAX_CELLS = 10_000_000


class Question(FileError):
    """The table can be read in several ways. Passing `keyword` settles it, as with `choices`."""

    def __init__(self, message: str, keyword: str = "", choices: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.keyword = keyword
        self.choices = tuple(choices)


def column_letter(column: int) -> str:
    """A for 0, AA for 26."""
    before, last = divmod(column, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def check_extent(where: str, height: int, width: int) -> None:
    """Refuse a grid that is past the limit, before it is allocated."""
    if height * width > MAX_CELLS:
        raise FileError(
            f"{where} reaches to row {height:,} and column {column_letter(width - 1)}, which is "
            f"past the limit of {MAX_CELLS:,} cells. Delete stray cells far from the table, "
            "or save the table by itself."
        )


@dataclass
class Sheet:
    """Rows of equal length. Rows and columns count from 0 here, and as the user sees them in text.

    A cell that is merged over several rows has its value in each of them.
    """

    file: str
    rows: list[list[Cell]]
    name: str | None = None
    hidden: bool = False
    spans: dict[tuple[int, int], int] = field(default_factory=dict)
    """The width of each cell that is merged over several columns."""
    lines: Sequence[int] = ()
    """In a text file, the line on which each row starts."""
    fields: Sequence[int] = ()
    """In a text file, how many fields each row had."""
    labels: Sequence[object] = ()
    """In a DataFrame, the label of each row under the header."""
    separator: str = ""
    encoding: str = ""
    decimal: str | None = None
    percents: set[tuple[int, int]] | None = field(default_factory=set)
    """The cells that show their number as a percentage, 0.6 as 60%. Not known in xls and ods."""
    unsaved: set[tuple[int, int]] = field(default_factory=set)
    """In xlsx, the formulas that were saved without a result."""
    _marks: dict[int, set[str]] = field(default_factory=dict, repr=False)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    @property
    def title(self) -> str:
        """The file and the sheet, as messages name them."""
        return self.file if self.name is None else f"{self.file}, sheet {self.name}"

    @property
    def stem(self) -> str:
        return PurePath(self.file).stem

    def number(self, row: int) -> int:
        """The row's number in a spreadsheet, or its line in a text file."""
        return self.lines[row] if self.lines else row + 1

    def row_numbered(self, number: int) -> int:
        """The row that the `header=` keyword means."""
        for row in range(len(self.rows)):
            if self.number(row) == number and any(cell != "" for cell in self.rows[row]):
                return row
        raise Question(
            f"{self.title} has nothing in row {number!r}. Pass header= the number of the row "
            "with the column names, counting from 1.",
            "header",
        )

    def used_rows(self, start: int = 0) -> Iterator[int]:
        """The rows that hold anything."""
        rows = range(start, len(self.rows))
        return (row for row in rows if self.rows[row].count("") < self.width)

    def address(self, row: int, column: int | None = None) -> str:
        """A row or a cell within the sheet: "row 14", "cell G14", "line 14, column G"."""
        if self.labels:
            line = f"row {self.labels[row - 1]!r}" if row else "header"
            return line if column is None else f"{line}, column {as_text(self.rows[0][column])!r}"
        if column is None:
            return f"{'line' if self.lines else 'row'} {self.number(row)}"
        if self.lines:
            return f"line {self.number(row)}, column {column_letter(column)}"
        return f"cell {column_letter(column)}{row + 1}"

    def place(self, row: int, column: int | None = None) -> str:
        """The address with the file and the sheet."""
        return f"{self.title}, {self.address(row, column)}"

    def error(self, row: int, column: int | None, message: str) -> FileError:
        return FileError(f"{self.place(row, column)}: {message}")

    def is_fraction(self, row: int, column: int) -> bool:
        """Whether a cell that is said to be a percentage holds 0.6 for 60%, and not 60."""
        if self.percents is not None:
            return (row, column) in self.percents
        if isinstance(cell := self.rows[row][column], int | float) and 0 < cell <= 1:
            message = (
                f"{cell:g} may be {cell:g}% or {100 * cell:g}%, since the formats of xls and ods "
                "cells are not read. Save the file as xlsx."
            )
            raise self.error(row, column, message)
        return False

    def require_results(self, header: int, columns: Iterable[int]) -> None:
        """Refuse a formula with no result in these columns, where it would pass for empty."""
        wanted = set(columns)
        if found := [(row, c) for row, c in self.unsaved if row >= header and c in wanted]:
            message = (
                "this formula has no saved result. Open the file in a spreadsheet and save it."
            )
            raise self.error(*min(found), message)

    def ragged(self, header: int) -> dict[int, str]:
        """The rows of a text file that have another number of fields than the header, and why."""
        if not self.fields:
            return {}
        wanted, rows = self.fields[header], list(self.used_rows(header + 1))
        named = max(c for c, cell in enumerate(self.rows[header]) if cell != "") + 1
        usual = Counter(self.fields[row] for row in rows).most_common(1)

        def fits(row: int) -> bool:
            # Some programs end every row with a separator, but not the header, or the reverse.
            count = self.fields[row]
            spare = self.rows[row][named:]
            return count == wanted or (named <= count == usual[0][0] and not any(spare))

        return {
            row: f"has {self.fields[row]} fields where the header has {wanted}"
            for row in rows
            if not fits(row)
        }

    def figure(self, row: int, column: int) -> Figure | None:
        """The cell's number, if it holds one. Its column settles whether 1,234 is a thousand."""
        cell = self.rows[row][column]
        found = readings(cell)
        if self.decimal:
            return found.get(self.decimal)
        if len(set(found.values())) < 2:
            return next(iter(found.values()), None)
        if column not in self._marks:
            others = map(readings, {cells[column] for cells in self.rows})
            self._marks[column] = {mark for each in others if len(each) == 1 for mark in each}
        marks = self._marks[column] or ({"."} if self.separator == "," else set())
        if len(marks) == 1:
            return found[min(marks)]
        raise Question(
            f"{self.place(row, column)}: {cell!r} may be {found['.'].value:g} or "
            f"{found[','].value:g}. Pass decimal='.' for the first or decimal=',' for the second.",
            "decimal",
            ".,",
        )
