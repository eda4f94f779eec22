"""Text files with separated fields, as spreadsheets save them and people type them."""

import csv
import io
import re
from collections import Counter
from functools import cache
from itertools import islice

from bs4.dammit import UnicodeDammit

from anticip.errors import FileError
from anticip.tables.cells import Cell, tidy
from anticip.tables.sheet import Question, Sheet, check_extent

# What Excel writes without a byte-order mark. Statistical detectors misread short tables.
_ENCODINGS = ["utf-8", "windows-1252"]
SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 200
_SAYS_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def decode(file: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """A table's text, and the encoding that it is in."""
    if not data:
        return "", "utf-8"
    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=_ENCODINGS)
    misfit = decoded.contains_replacement_characters or (encoding and decoded.tried_encodings[1:])
    if decoded.unicode_markup is None or misfit:
        raise Question(
            f"{file} is not a workbook, nor text in {encoding or 'a usual encoding'}. "
            "Save it as xlsx or as CSV UTF-8, or pass its encoding=.",
            "encoding",
        )
    return decoded.unicode_markup, decoded.original_encoding or "utf-8"


def read_delimited(
    file: str, data: bytes, encoding: str | None, separator: str = "", skipped: int = 0
) -> Sheet:
    """For a later piece of a file, the `separator` is known and some lines were `skipped`."""
    if not data:
        return Sheet(file, [])
    text, used = decode(file, data, encoding)
    lines = io.StringIO(text, newline=None).readlines() or [""]
    if re.match(r"\s*<(!doctype|html|table|\?xml)", lines[0], re.IGNORECASE):
        raise FileError(f"{file} holds HTML or XML. Open it in a spreadsheet and save it as xlsx.")
    said = _SAYS_SEPARATOR.fullmatch(lines[0])
    # Blanking a line, rather than dropping it, keeps the others' numbers.
    lines = ["\n" if line.startswith("```") else line for line in lines]
    if said:
        lines[0] = "\n"
        separator = said[1]
    separator = separator or max(SEPARATORS, key=lambda each: _regularity(lines, each))
    rows, starts = _records(file, lines, separator, skipped)
    fields = [len(row) for row in rows]
    width = max(fields, default=0)
    for row in rows:
        row.extend([""] * (width - len(row)))
    guessed = "" if encoding or used.startswith("utf") else used
    return Sheet(file, rows, lines=starts, fields=fields, separator=separator, encoding=guessed)


def _regularity(lines: list[str], separator: str) -> float:
    """How well a separator cuts the lines into rows of one length.

    `csv.Sniffer` is misled by titles, ragged rows and decimal commas.
    """
    reader = csv.reader(filter(str.strip, lines), delimiter=separator, skipinitialspace=True)
    widths: Counter[int] = Counter()
    try:
        widths.update(map(len, islice(reader, _SAMPLE_ROWS)))
    except csv.Error:
        return 0.0
    return max((count * (1 - 1 / width) for width, count in widths.items()), default=0.0)


def _records(
    file: str, lines: list[str], separator: str, skipped: int
) -> tuple[list[list[Cell]], list[int]]:
    rows: list[list[Cell]] = []
    starts: list[int] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    cell = cache(tidy)
    done = width = 0
    try:
        for record in reader:
            if reader.line_num > done + 1 or (record and record[-1].endswith("\n")):
                # An unclosed quote swallows the next rows. Within one line it does no harm.
                own = lines[done : reader.line_num]
                list(csv.reader(own, delimiter=separator, skipinitialspace=True, strict=True))
            width = max(width, len(record), 1)
            check_extent(file, len(rows) + 1, width)
            rows.append(list(map(cell, record)))
            starts.append(skipped + done + 1)
            done = reader.line_num
    except csv.Error as error:
        raise FileError(
            f"{file}, line {skipped + done + 1}: a quote is not closed, or a field is too long "
            f'({error}). Close the quote, and write a quote inside a field as "".'
        ) from None
    return rows, starts
