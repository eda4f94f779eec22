"""Where a command writes: standard output, or a file that appears whole or not at all."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from anticip.errors import FileError, listing
from anticip.saving import expanded

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".nc": "netcdf", ".txt": "text"}


def is_standard(name: str | None) -> bool:
    return name in (None, "-")


def format_of(options: argparse.Namespace, formats: list[str], usual: str) -> str:
    if is_standard(options.output):
        if options.format == "netcdf":
            options.error("netCDF cannot go through a pipe: name a file with -o")
        return str(options.format or usual)
    known = {suffix: name for suffix, name in _SUFFIXES.items() if name in formats}
    if not (found := options.format or known.get(Path(options.output).suffix.lower())):
        options.error(f"end the output's name in one of {listing(known)}, or give --format")
    return str(found)


@contextmanager
def staged(name: str, force: bool, inputs: Iterable[str | None]) -> Iterator[Path]:
    """A path to write to, whose file takes the real name if all goes well."""
    given = expanded(name)
    if given.exists() and not given.is_file() and not given.is_dir():
        yield given  # a device or a named pipe
        return
    target = Path(os.path.realpath(given))
    _check_free(target, name, force, inputs)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".anticip-") as folder:
            yield (draft := Path(folder) / given.name)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            _check_free(target, name, force, ())  # a long run gives others time to take the name
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise FileError(
            f"Cannot write {name}: {error.strerror or error}. Check the folder, its permissions "
            "and its free space."
        ) from None


def _is_same(target: Path, source: str) -> bool:
    """Standard input may come from a file too."""
    with suppress(OSError, AttributeError, ValueError):
        found = os.fstat(sys.stdin.fileno()) if source == "-" else expanded(source).stat()
        return os.path.samestat(target.stat(), found)
    return False


def _check_free(target: Path, name: str, force: bool, inputs: Iterable[str | None]) -> None:
    if not target.exists():
        return
    if any(each and _is_same(target, each) for each in inputs):
        raise FileError(f"{name} is an input of this command. Give the output another name.")
    if target.is_dir() or not os.access(target, os.W_OK):
        raise FileError(f"{name} is a folder, or read-only. Give the output another name.")
    if not force:
        raise FileError(f"{name} exists already. Choose another name, or replace it with --force.")


@contextmanager
def opened(options: argparse.Namespace, inputs: Iterable[str | None]) -> Iterator[BinaryIO]:
    if is_standard(options.output):
        yield sys.stdout.buffer
        return
    with staged(options.output, options.force, inputs) as path, path.open("wb") as file:
        yield file
