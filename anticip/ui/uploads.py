"""Files from the user's computer. They come in pieces, since a large message drops the socket."""

import filecmp
import itertools
import re
import shutil
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from anticip.errors import FileError
from anticip.tables.reading import MAX_FILE_BYTES
from anticip.ui.panel import Panel, command
from anticip.ui.session import Session

FOLDER = "uploads"
_LONGEST_NAME = 200  # bytes; file systems stop at 255, and a copy's name gets a number


def plain_name(name: str) -> str:
    """The name without its folders, and with nothing that a file system refuses."""
    last = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(" .")
    return last.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore") or "upload"


class Receiver(Panel):
    """A panel to which `upload` of upload.ts can send files. It holds the latest one."""

    def __init__(self, session: Session) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._ticket, self._file, self._size = "", Path(), 0
        super().__init__(session)

    @command
    def begin_upload(self, name: str, size: int) -> str:
        """Make room for a file, or refuse it before any of it is sent. Returns its ticket."""
        name = plain_name(name)
        if size > MAX_FILE_BYTES:
            raise FileError(
                f"{name} is past the limit of {MAX_FILE_BYTES // 2**20} MiB. "
                "Save the part that you need by itself, or split it."
            )
        if size <= 0:
            raise FileError(f"{name} is empty, or is a folder. Choose a file with something in it.")
        self._drop_upload()
        self._folder = tempfile.TemporaryDirectory(prefix="anticip-")
        self._ticket, self._size = uuid.uuid4().hex, size
        self._file = Path(self._folder.name) / name
        self._file.touch()
        return self._ticket

    @command
    def continue_upload(self, ticket: str, offset: int, buffers: Sequence[memoryview]) -> None:
        (piece,) = buffers
        file = self._holding(ticket, offset)
        if offset + piece.nbytes > self._size:
            raise FileError(f"{file.name} grew while it was sent. Choose it again.")
        with file.open("ab") as stream:
            stream.write(piece)

    def uploaded(self, ticket: str) -> Path:
        """The whole file, under its own name. It lasts until the next upload; see `keep`."""
        return self._holding(ticket, self._size)

    def _holding(self, ticket: str, size: int) -> Path:
        if not ticket or ticket != self._ticket:
            raise FileError("Another file has taken this one's place. Choose it again.")
        if self._file.stat().st_size != size:
            raise FileError(f"A part of {self._file.name} was lost on the way. Choose it again.")
        return self._file

    def _drop_upload(self) -> None:
        if folder := getattr(self, "_folder", None):
            folder.cleanup()
        self._folder, self._ticket = None, ""

    def close(self) -> None:
        self._drop_upload()
        super().close()


def home_for(file: Path) -> Path:
    """Where `keep` puts an upload: under the working folder, in place of no other content."""
    stem, dot, suffixes = file.name.partition(".")
    names = (f"{stem}-{n}{dot}{suffixes}" if n > 1 else file.name for n in itertools.count(1))
    paths = (Path(FOLDER, name) for name in names)
    return next(p for p in paths if not p.exists() or filecmp.cmp(p, file, shallow=False))


def keep(file: Path) -> Path:
    """Copy an upload to where Python code can read it again."""
    home = home_for(file)
    try:
        if not home.exists():
            home.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, home)
    except OSError as error:
        raise FileError(
            f"Cannot keep a copy at {home}: {error.strerror}. Work in a folder that you can write."
        ) from None
    return home
