"""A file or a pipe of any length, as blocks of whole lines. A live pipe's come as they arrive."""

import codecs
import os
import re
import select
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from typing import Literal

from anticip.errors import FileError
from anticip.saving import expanded
from anticip.tables.cells import tidy
from anticip.tables.reading import MAX_FILE_BYTES
from anticip.tables.sheet import Question, Sheet
from anticip.tables.workbooks import SIGNATURES, read_workbook

Stream = str | os.PathLike[str] | BufferedIOBase
BLOCK = 2**21
LONGEST_LINE = 2**24
_PAUSE, _PATIENCE = 0.002, 0.05  # seconds that a block waits for a pipe: at a time, and in all
COMMENTS = ("#", "//", "```")
_PREAMBLE = re.compile(rf"(?:[\s\ufeff]|(?:{'|'.join(COMMENTS)})[^\r\n]*)*+")
_LOOKED_AT = 2**16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Inflow:
    """Text with a byte-order mark or a given `encoding` comes as UTF-8, and lines end in "\\n"."""

    def __init__(self, stream: BufferedIOBase, file: str, encoding: str | None) -> None:
        self._stream, self.file, self.ended = stream, file, False
        self._raw, start = b"", ""
        while not self.ended and len(self._raw) < LONGEST_LINE:
            self._raw += self._gathered()
            marked = (name for mark, name in _MARKS.items() if self._raw.startswith(mark))
            self._encoding = encoding or next(marked, None)
            try:
                text = self._raw[:_LOOKED_AT].decode(self._encoding or "utf-8", "ignore")
            except LookupError:
                raise Question(f"There is no encoding {encoding!r}. Try 'cp1252'.") from None
            start = _PREAMBLE.sub("", text, count=1)
            if "\n" in start or "\r" in start or len(self._raw) >= _LOOKED_AT:
                break
        self.kind: Literal["workbook", "json", "delimited"] = "delimited"
        if self._raw.startswith(SIGNATURES):
            self.kind = "workbook"
        elif re.match(r"(\[\s*)?\{", start):
            self.kind = "json"

    def _gathered(self) -> bytes:
        """Up to a block: what is there now, or else the next to come."""
        parts, size, deadline = [], 0, None
        while size < BLOCK and not self.ended:
            if deadline and not self._is_ready(deadline):
                break
            try:
                parts.append(self._stream.read1(BLOCK - size))
            except OSError as error:
                raise FileError(f"Cannot read {self.file}: {error.strerror}.") from None
            size, self.ended = size + len(parts[-1]), not parts[-1]
            deadline = deadline or time.monotonic() + _PATIENCE
        return b"".join(parts)

    def _is_ready(self, deadline: float) -> bool:
        if self._stream.seekable():
            return True
        with suppress(OSError, ValueError):  # on Windows, only sockets can be asked
            return time.monotonic() < deadline and any(
                select.select([self._stream], [], [], _PAUSE)
            )
        return False

    def workbook(self) -> list[Sheet]:
        """A workbook is an archive, which can only be read whole."""
        data = self._raw + self._stream.read(MAX_FILE_BYTES)
        if len(data) > MAX_FILE_BYTES:
            raise FileError(
                f"{self.file} is past the limit of {MAX_FILE_BYTES >> 20} MiB for a workbook. "
                "Save it as CSV, which has none."
            )
        self.ended = True
        return read_workbook(self.file, data)

    def blocks(self) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(self._encoding)() if self._encoding else None
        raw, self._raw, rest, after_return = self._raw, b"", b"", False
        while True:
            try:
                data = decoder.decode(raw, self.ended).encode() if decoder else raw
            except UnicodeError:
                raise Question(
                    f"{self.file} is not text in {self._encoding}. Pass its encoding=.", "encoding"
                ) from None
            if data:  # a block may end between the two characters of a Windows line end
                data, after_return = data.removeprefix(b"\n" * after_return), data.endswith(b"\r")
            rest += data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if self.ended:
                yield from [rest + b"\n" * (not rest.endswith(b"\n"))] if rest else []
                return
            if cut := rest.rfind(b"\n") + 1:
                block, rest = rest[:cut], rest[cut:]
                yield block
            elif len(rest) > LONGEST_LINE:
                raise FileError(
                    f"{self.file} has a line of over {LONGEST_LINE >> 20} MiB, the limit. "
                    "Put each row on a line of its own."
                )
            raw = self._gathered()


@contextmanager
def inflow_of(source: Stream, encoding: str | None = None) -> Iterator[Inflow]:
    """Open a path. A stream, which is taken to be standard input, is left open."""
    if not isinstance(source, str | os.PathLike):
        yield Inflow(source, "Standard input", encoding)
        return
    path = expanded(source)
    try:
        stream = path.open("rb")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise FileError(f"Cannot read {path}: {reason}. Check the path.") from None
    with stream:
        yield Inflow(stream, str(tidy(path.name)), encoding)


def can_reread(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and expanded(source).is_file()
