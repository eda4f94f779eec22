"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import secrets
import shutil
from pathlib import Path

from anticip.errors import FileError


def replace_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file all at once or not at all, through any symlink, keeping its permissions."""
    target = Path(os.path.realpath(Path(path).expanduser()))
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
