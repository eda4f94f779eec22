"""Long text files of plain rows, read a column at a time.

A plain line is one that `read_delimited` would only cut at its separators. The file's ends and
every other line still go through that reader, which deals with titles, comments and mistakes.
"""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticip.errors import FileError
from anticip.saving import expanded
from anticip.tables.cells import tidy
from anticip.tables.delimited import read_delimited
from anticip.tables.sheet import Sheet
from anticip.tables.workbooks import SIGNATURES

MAX_BYTES = 2**30
MAX_LINES = 20_000_000
END_LINES = 1000
"""How many lines at each end of the file are in the sheet."""
LONGEST_CELL = 64

Array = NDArray[Any]
_BLOCK = 2**20
_NEWLINE, _SPACE = b"\n "
_PLAIN = bytes(set(range(32, 127)) - set(b"\"'#`@")) + b"\n"


def _marks(characters: bytes) -> Array:
    return np.isin(np.arange(256), list(characters))


_STARTS_NUMBER = _marks(b"-0123456789")


@dataclass
class Columnar:
    """A file as a `sheet` of some lines, and the rest, which are on the `lines` numbered from 1.

    Each of the rest has `width` cells, one of which starts with a digit or a minus.
    """

    sheet: Sheet
    lines: Array
    width: int
    _bytes: Array
    _starts: Array
    _lengths: Array

    def cells(self, column: int) -> Array:
        """A column of the lines that the sheet lacks, as ASCII bytes."""
        if column >= self.width:
            return np.zeros(len(self.lines), "S1")
        starts = self._starts + self._lengths[:, :column].sum(axis=1, dtype=np.intp) + column
        padded = self._bytes[starts] == _SPACE
        lengths = self._lengths[:, column] - padded
        size = max(int(lengths.max()), 1)
        cells = np.lib.stride_tricks.sliding_window_view(self._bytes, size)[starts + padded]
        cells *= np.arange(size, dtype=np.uint8) < lengths[:, None]
        return np.asarray(cells.view(f"S{size}")[:, 0])


def read_columnar(source: str | os.PathLike[str], encoding: str | None) -> Columnar | None:
    """The file, if it is long and nearly all plain. Otherwise `read_sheets` reads or refuses it."""
    try:
        path = expanded(source)
        if not path.is_file() or not 6 * END_LINES < path.stat().st_size <= MAX_BYTES:
            return None
        return columnar(str(tidy(path.name)), path.read_bytes(), encoding)
    except (OSError, ValueError):
        return None


def columnar(
    file: str, data: bytes, encoding: str | None, separator: str = "", skipped: int = 0
) -> Columnar | None:
    """The same for some text, with the arguments of `read_delimited`."""
    try:
        return _columnar(file, data, encoding, separator, skipped)
    except (ValueError, FileError):
        return None


def _columnar(
    file: str, data: bytes, encoding: str | None, separator: str, skipped: int
) -> Columnar | None:
    if data.startswith(SIGNATURES) or b"_x000D_" in data:
        return None
    if b"\r" in data and b"\r" in (data := data.replace(b"\r\n", b"\n")):
        return None
    data += b"" if data.endswith(b"\n") else b"\n"
    if not 3 * END_LINES < data.count(b"\n") <= MAX_LINES:
        return None
    head = 0
    for _ in range(END_LINES):
        head = data.index(b"\n", head) + 1
    top = read_delimited(file, data[:head], encoding, separator)
    if top.separator not in "\t;,|":
        return None
    width = int(np.bincount(top.fields).argmax())
    blocks, at, odd = [], 0, 0
    while at < len(data):
        stop = data.index(b"\n", min(at + _BLOCK, len(data) - 1)) + 1
        ends, plain, lengths = _scan(data[at:stop], top.separator.encode(), width)
        blocks.append((ends + at, plain, lengths))
        # In the sheet too, the plain rows must be the usual ones.
        if (odd := odd + int(np.count_nonzero(~plain))) > END_LINES // 2:
            return None
        at = stop
    ends, plain, lengths = map(np.concatenate, zip(*blocks, strict=True))
    starts, apart = np.append(0, ends[:-1]), plain.copy()
    apart[:END_LINES] = apart[-END_LINES:] = False
    listed = np.flatnonzero(~apart)
    text = b"".join(
        data[start:end] for start, end in zip(starts[listed], ends[listed], strict=True)
    )
    sheet = read_delimited(file, text, encoding, separator)
    if len(sheet.rows) != len(listed) or sheet.separator != top.separator:
        return None  # a quoted cell goes on over several lines
    sheet.lines = (listed + 1 + skipped).tolist()
    lines, content = np.flatnonzero(apart) + 1 + skipped, np.frombuffer(data, np.uint8)
    return Columnar(sheet, lines, width, content, starts[apart], lengths[apart[plain]])


def _scan(block: bytes, separator: bytes, width: int) -> tuple[Array, Array, Array]:
    """Where each line ends, which are plain, and the lengths of the cells in those."""
    content = np.frombuffer(block, np.uint8)
    is_edge = (content == separator[0]) | (content == _NEWLINE)
    edges = np.flatnonzero(is_edge)
    lasts = np.flatnonzero(content[edges] == _NEWLINE)
    ends, counts = edges[lasts] + 1, np.diff(lasts, prepend=-1)
    lengths = np.diff(edges, prepend=-1) - 1
    flaws, firsts = [edges[lengths > LONGEST_CELL]], edges - lengths
    if block.translate(None, _PLAIN + separator):
        flaws.append(np.flatnonzero(~_marks(_PLAIN + separator)[content]))
    if b" " in block:
        spaces = content == _SPACE
        flaws.append(np.flatnonzero(spaces[:-1] & (is_edge | spaces)[1:]))
        firsts += spaces[firsts]
    numbered = np.logical_or.reduceat(_STARTS_NUMBER[content[firsts]], lasts - counts + 1)
    plain = (counts == width) & numbered
    plain[ends.searchsorted(np.concatenate(flaws), "right")] = False
    return ends, plain, lengths[plain.repeat(counts)].astype(np.uint8).reshape(-1, width)
