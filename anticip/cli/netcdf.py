"""Answers as netCDF-4, along a dimension that grows as they come."""

import errno
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5netcdf
import h5py  # type: ignore[import-untyped]
import numpy as np

from anticip.cli.answers import STATUSES, Answers, Heading
from anticip.errors import FileError
from anticip.monitors.tape import Array

_CHUNK_NUMBERS, _CHUNK_ROWS = 2**15, 2**12
_CACHE, _RESERVE = 2**19, 2**24
_UNITS = {"M": "nanoseconds since 1970-01-01", "m": "nanoseconds"}


def write_netcdf(path: Path, heading: Heading, answers: Iterable[Answers]) -> None:
    """Users' names go into coordinates, where any text is allowed."""
    along = "time" if heading.row == "sample" else heading.row
    outcomes = [(node.name, state) for node in heading.nodes for state in node.states]
    if path.exists() and not path.is_file():
        raise FileError(f"netCDF cannot go to a device or a pipe, as {path} is. Name a file.")
    _check_room(path, 0)
    with h5netcdf.File(path, "w", rdcc_nbytes=_CACHE) as file:
        file.dimensions = {along: None, "outcome": len(outcomes)}
        file.attrs["model"], count, approximate = heading.model, 0, False
        _texts(file, "node", "outcome", [node for node, _ in outcomes])
        _texts(file, "state", "outcome", [state for _, state in outcomes])
        if heading.monitors:
            file.dimensions["monitor"] = len(heading.monitors)
            _texts(file, "monitor", "monitor", list(heading.monitors))
            _texts(file, "formula", "monitor", list(heading.monitors.values()))
        variables: list[Any] = []
        for rows in _gathered(answers):
            columns = {"status": rows.status, "standard_error": rows.errors}
            columns |= {"log_evidence": rows.log_evidence, "probability": rows.values}
            if heading.monitors:
                columns["verdict"] = np.column_stack(rows.verdicts).astype(np.float64)
            labels = list(rows.labels.items())
            if not variables:
                variables = [_variable(file, name, along, x) for name, x in columns.items()]
                variables += [_label(file, name, along, column) for name, column in labels]
                _describe(
                    file, along, [each.name.lstrip("/") for each in variables[len(columns) :]]
                )
            texts = (each for _, column in labels if column.dtype.kind == "O" for each in column)
            _check_room(path, sum(x.nbytes for x in columns.values()) + 4 * sum(map(len, texts)))
            file.resize_dimension(along, stop := count + len(rows.values))
            every = [*columns.values(), *(column for _, column in labels)]
            for variable, column in zip(variables, every, strict=True):
                variable[count:stop] = _stored(column)
            count, approximate = stop, approximate or not rows.exact.all()
        file.attrs["approximate"] = int(approximate)


def _check_room(path: Path, more: int) -> None:
    """HDF5 cannot close a file after a failed write, and takes the process down with it.

    So a scratch file meets a full disk, a quota or a limit on the size of files first.
    """
    size, more = path.stat().st_size if path.exists() else 0, more + _RESERVE
    with tempfile.TemporaryFile(dir=path.parent, buffering=0) as scratch:
        scratch.truncate(size + more)
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(scratch.fileno(), size, more)
        elif shutil.disk_usage(path.parent).free < more:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _gathered(answers: Iterable[Answers]) -> Iterator[Answers]:
    """Short runs together, since each write costs HDF5 time, and leaves holes in the heap."""
    parts: list[Answers] = []
    count = 0
    for each in itertools.chain(answers, [None]):
        if each is not None:
            parts.append(each)
            count += len(each.values)
        if parts and (
            each is None or count >= _CHUNK_ROWS or count * each.values[0].size >= _CACHE
        ):
            labels, values, logs, errors, exact, verdicts = zip(*parts, strict=True)
            yield Answers(
                {name: np.concatenate([part[name] for part in labels]) for name in labels[0]},
                np.concatenate(values),
                np.concatenate(logs),
                np.concatenate(errors),
                np.concatenate(exact),
                [np.concatenate(column) for column in zip(*verdicts, strict=True)],
            )
            parts, count = [], 0


def _texts(file: Any, name: str, dimension: str, texts: list[str]) -> None:
    file.create_variable(name, (dimension,), h5py.string_dtype())[:] = _stored(
        np.array(texts, object)
    )


def _stored(column: Array) -> Array:
    if (kind := column.dtype.kind) == "O":  # HDF5's text is UTF-8, and ends at a NUL
        known = {each: each.replace("\0", " ").encode(errors="replace") for each in set(column)}
        return np.array([known[each] for each in column], object)
    return column.astype(f"{kind}8[ns]").view(np.int64) if kind in _UNITS else column


def _variable(file: Any, name: str, along: str, column: Array) -> Any:
    dimensions = (along, "monitor" if name == "verdict" else "outcome")[: column.ndim]
    rows = min(_CHUNK_ROWS, max(1, _CHUNK_NUMBERS // column[:1].size))
    options: dict[str, Any] = {"chunks": (rows, *column.shape[1:])}
    if column.dtype.kind == "O":
        return file.create_variable(name, dimensions, h5py.string_dtype(), **options)
    options |= {"compression": "gzip", "compression_opts": 1}
    variable = file.create_variable(name, dimensions, _stored(column).dtype, **options)
    if column.dtype.kind in _UNITS:
        variable.attrs["units"] = _UNITS[column.dtype.kind]
    return variable


def _label(file: Any, title: str, along: str, column: Array) -> Any:
    name = "".join(c if c.isalnum() else "_" for c in title) or "_"
    while name in file.variables or (name in file.dimensions and (name, along) != ("time",) * 2):
        name += "_"
    return _variable(file, name, along, column)


def _describe(file: Any, along: str, labels: list[str]) -> None:
    file["status"].attrs["flag_values"] = np.arange(len(STATUSES), dtype=np.int8)
    file["status"].attrs["flag_meanings"] = " ".join(STATUSES)
    file["probability"].attrs["coordinates"] = " ".join(
        ["node", "state", *(name for name in labels if name != along)]
    )
    if "verdict" in file.variables:
        file["verdict"].attrs["coordinates"] = "formula"
