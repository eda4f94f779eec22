"""Workbooks: xlsx, xls and ods."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from functools import lru_cache

import python_calamine as calamine

from anticip.errors import FileError
from anticip.tables.appearance import mark
from anticip.tables.archives import Merge, inspect
from anticip.tables.cells import tidy
from anticip.tables.sheet import Sheet, check_extent

ZIP, OLE = b"PK", b"\xd0\xcf\x11\xe0"
SIGNATURES = (ZIP + b"\x03\x04", OLE)
_DAMAGE = (
    *(calamine.CalamineError, zipfile.BadZipFile, zlib.error),
    *(EOFError, LookupError, OSError, OverflowError, RuntimeError, SyntaxError, ValueError),
)


def read_workbook(file: str, data: bytes) -> list[Sheet]:
    try:
        merges = inspect(file, data) if data.startswith(ZIP) else None
        with calamine.load_workbook(io.BytesIO(data)) as book:
            sheets = [
                _sheet(file, book, about, merges)
                for about in book.sheets_metadata
                if about.typ == calamine.SheetTypeEnum.WorkSheet
            ]
        if data.startswith(ZIP):
            mark(sheets, data)
        return sheets
    except BaseException as error:
        # A panic in the reader's Rust code is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise FileError(
            f"{file} is damaged or has a password ({error}). "
            "Open it in a spreadsheet and save it again, without a password."
        ) from None


def _sheet(
    file: str,
    book: calamine.CalamineWorkbook,
    about: calamine.SheetMetadata,
    merges: dict[str, list[Merge]] | None,
) -> Sheet:
    found = book.get_sheet_by_name(about.name, load_merged_cells=merges is None)
    sheet = Sheet(file, [], about.name, hidden=about.visible != calamine.SheetVisibleEnum.Visible)
    sheet.percents = None
    if found.end is None:
        return sheet
    check_extent(sheet.title, found.end[0] + 1, found.end[1] + 1)
    cell = lru_cache(maxsize=None, typed=True)(tidy)
    sheet.rows = [
        [cell(each.value if isinstance(each, calamine.CellError) else each) for each in row]
        for row in found.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    _fill(sheet, found.merged_cell_ranges if merges is None else merges[about.name])
    return sheet


def _fill(sheet: Sheet, merges: Sequence[Merge]) -> None:
    for (top, left), (bottom, right) in merges:
        if top >= len(sheet.rows) or left >= sheet.width or sheet.rows[top][left] == "":
            continue
        if right > left:
            sheet.spans[top, left] = right - left + 1
        for row in range(top + 1, min(bottom + 1, len(sheet.rows))):
            if sheet.rows[row][left] != "":
                break
            sheet.rows[row][left] = sheet.rows[top][left]
