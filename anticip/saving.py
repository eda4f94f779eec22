"""Whole files: reading one within a limit, and writing so that a failure leaves the old one."""

import errno
import os
import secrets
import shutil
from pathlib import Path

from anticip.errors import FileError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With "~" spelt out. `Path.expanduser` raises on a name such as Excel's "~$book.xlsx"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_file(path: str | os.PathLike[str], limit: int, remedy: str = "Split it.") -> bytes:
    """A file's content. One of more than `limit` bytes is refused, unread if it tells its size."""
    file = expanded(path)
    try:
        with file.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # of a pipe, 0
            if size <= limit and len(data := stream.read(limit + 1)) <= limit:
                return data
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise FileError(f"Cannot read {file}: {reason}. Check the path.") from None
    most = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    raise FileError(f"{file.name} is past the limit of {most}. {remedy}")


def replace_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file all at once or not at all, through any symlink, keeping its permissions."""
    target = Path(os.path.realpath(expanded(path)))
    temporary = target.parent / f".anticip-{secrets.token_hex(8)}.tmp"
    try:
        # Renaming would get round a read-only file's protection.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        file = temporary.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, temporary)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {error.strerror}. Check the folder and its permissions."
        ) from error
