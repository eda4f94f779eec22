"""From a path or a DataFrame to sheets, and choosing among them."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import pandas as pd

from anticip.errors import FileError, listing, suggestion
from anticip.saving import read_file
from anticip.tables.cells import fold, tidy
from anticip.tables.delimited import read_delimited
from anticip.tables.sheet import Question, Sheet, check_extent
from anticip.tables.workbooks import SIGNATURES, read_workbook

Source = str | os.PathLike[str] | pd.DataFrame
MAX_FILE_BYTES = 100 * 2**20


def read_sheets(
    source: Source, *, encoding: str | None = None, decimal: str | None = None
) -> list[Sheet]:
    """Every sheet of a table file, whose content tells its format, or a DataFrame as one sheet."""
    if decimal not in (None, ".", ","):
        raise FileError(f"decimal= must be '.' or ',', not {decimal!r}.")
    if isinstance(source, pd.DataFrame):
        sheets = [_from_frame(source)]
    elif isinstance(source, str | os.PathLike):
        sheets = _from_file(Path(source), encoding)
    else:
        raise FileError(f"A table is a path or a DataFrame, not a {type(source).__name__}.")
    for sheet in sheets:
        sheet.decimal = decimal
    if not any(True for sheet in sheets for _ in sheet.used_rows()):
        raise FileError(f"{sheets[0].file if sheets else source} is empty. Save the table again.")
    return sheets


def _from_file(path: Path, encoding: str | None) -> list[Sheet]:
    data = read_file(path, MAX_FILE_BYTES, "Save the table by itself, or split it.")
    file = str(tidy(path.name))
    if data.startswith(SIGNATURES):
        return read_workbook(file, data)
    return [read_delimited(file, data, encoding)]


def _from_frame(frame: pd.DataFrame) -> Sheet:
    check_extent("The DataFrame", *frame.shape)
    labels, index = frame.index.tolist(), frame.index
    # A filtered or sorted table has row numbers for an index; those name nothing.
    named = index.name is not None or not pd.api.types.is_integer_dtype(index)
    levels = [index.get_level_values(level) for level in range(index.nlevels)] if named else []
    titles = [level.name or "" for level in levels]
    titles += [each[-1] if isinstance(each, tuple) else each for each in frame.columns]
    if frame.columns.name is not None and titles[:1] == [""]:
        titles[0] = f"\\ {frame.columns.name}"
    titles = ["" if str(each).startswith("Unnamed: ") else each for each in titles]
    values = pd.concat(
        [*(pd.Series(level) for level in levels), frame.reset_index(drop=True)], axis=1
    ).to_numpy(dtype=object, copy=True)
    values[pd.isna(values)] = ""
    cell = lru_cache(maxsize=None, typed=True)(tidy)
    rows = [
        [cell("\n".join(map(str, each)) if isinstance(each, list) else each) for each in row]
        for row in [titles, *values.tolist()]
    ]
    return Sheet("DataFrame", rows, labels=labels)


def choose_sheet(
    sheets: Sequence[Sheet], wanted: str | int | None, qualifies: Callable[[Sheet], bool], what: str
) -> Sheet:
    """The sheet with that name or position, else the one that holds `what`.

    If none does, the fullest, so that the caller can say what it lacks.
    """
    names = [sheet.name for sheet in sheets if sheet.name is not None]
    if wanted is None:
        found = list(sheets if len(sheets) == 1 else filter(qualifies, sheets))
        found = [sheet for sheet in found if not sheet.hidden] or found
        if len(found) > 1:
            choices = [sheet.name for sheet in found]
            raise Question(
                f"{found[0].file} has {what} in the sheets {listing(choices)}. "
                f"Choose one, as with sheet={choices[0]!r}.",
                "sheet",
                choices,
            )
        return found[0] if found else max(sheets, key=lambda sheet: len(sheet.rows) * sheet.width)
    if isinstance(wanted, int) and 0 <= wanted < len(sheets):
        return sheets[wanted]
    for sheet in sheets:
        if sheet.name is not None and fold(sheet.name) == fold(str(wanted)):
            return sheet
    known = f"Its sheets are {listing(names)}." if names else "It is one table: drop sheet=."
    raise Question(
        f"{sheets[0].file} has no sheet {wanted!r}. {known}{suggestion(wanted, names)}",
        "sheet",
        names,
    )
