"""The one reader of users' tables: CSV, TSV, xlsx, xls, ods and DataFrames."""

from anticip.tables.cells import Cell, Figure, as_text, fold, is_blank, label_text, readings
from anticip.tables.headers import Match, Vocabulary
from anticip.tables.reading import Source, choose_sheet, read_sheets
from anticip.tables.sheet import Question, Sheet, column_letter
from anticip.tables.writing import table_bytes

__all__ = [
    "Cell",
    "Figure",
    "Match",
    "Question",
    "Sheet",
    "Source",
    "Vocabulary",
    "as_text",
    "choose_sheet",
    "column_letter",
    "fold",
    "is_blank",
    "label_text",
    "read_sheets",
    "readings",
    "table_bytes",
]
