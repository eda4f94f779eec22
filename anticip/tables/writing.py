"""Tables for spreadsheets to open. Text stays text, and never becomes a formula."""

import csv
import io

import pandas as pd

from anticip.errors import FileError
from anticip.tables.cells import Cell, guarded, tidy


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """The content of a .csv, .tsv or .xlsx file that holds the frame, with its index."""
    rows = [
        [tidy("" if pd.isna(value) else value) for value in row]
        for row in [(frame.index.name, *frame.columns), *frame.itertuples(name=None)]
    ]
    match suffix.lower():
        case ".csv":
            return _delimited(rows, ",")
        case ".tsv":
            return _delimited(rows, "\t")
        case ".xlsx":
            return _workbook(rows)
    raise FileError(f"A table cannot be saved as {suffix!r}. End its name in .xlsx, .csv or .tsv.")


def _delimited(rows: list[list[Cell]], separator: str) -> bytes:
    text = io.StringIO()
    # Quoting all text keeps a spreadsheet that expects semicolons from cutting a name at one.
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [guarded(c) if isinstance(c, str) else int(c) if c.is_integer() else c for c in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a code page


def _workbook(rows: list[list[Cell]]) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped]

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 1)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                if cell != "" and write(row, column, cell):
                    raise FileError("The table is too large for xlsx. Save it as .csv.")
    return content.getvalue()
