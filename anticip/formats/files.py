"""`read` and `write`, which choose a format by the file's suffix."""

import os
import warnings
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType

from anticip.errors import AnticipWarning, FileError, ModelError, listing
from anticip.formats.reading import FilePath, opened, warn_of_placeholders
from anticip.model import Model
from anticip.saving import replace_file

# The module for each suffix. They are imported on demand: loading them all takes longer than
# reading most files.
READERS = {
    ".json": "native",
    ".bif": "bif",
    **dict.fromkeys([".xdsl", ".xmlbif", ".bifxml", ".xml"], "xmlroots"),
    ".net": "hugin",
    **dict.fromkeys([".dne", ".dnet"], "netica"),
    ".uai": "uai",
}
WRITERS = {
    ".json": "native",
    ".bif": "bif",
    ".xdsl": "xdsl_writer",
    **dict.fromkeys([".xmlbif", ".bifxml", ".xml"], "xmlbif"),
    ".net": "hugin",
}
SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def is_sheet(path: FilePath) -> bool:
    return Path(path).suffix.lower() in SHEETS


def _by_suffix(handlers: Mapping[str, str], path: FilePath, verb: str) -> ModuleType:
    if not isinstance(path, str | os.PathLike):
        usage = "read(path)" if verb == "read" else "write(model, path)"
        raise FileError(f"Expected a file's path, not a {type(path).__name__}. Call {usage}.")
    suffix = Path(path).suffix.lower()
    if suffix not in handlers:
        known = listing((".anticip.json" if s == ".json" else s for s in handlers), most=20)
        sheet = " For a sheet, use read_fmea or read_dmatrix."
        raise FileError(
            f"Cannot {verb} {Path(path).name}: the suffix must be one of {known}."
            + sheet * (verb == "read" and is_sheet(path))
        )
    return import_module(f"anticip.formats.{handlers[suffix]}")


def read(path: FilePath, *, encoding: str | None = None) -> Model:
    """Read a model, in the format that the suffix names. Node names are the file's ids.

    The suffixes are .anticip.json, .bif, .xdsl (GeNIe), .net (Hugin, SamIam), .dne (Netica),
    .xmlbif, .uai, and .xml (XMLBIF or an Open-PSA fault tree). Text is taken as UTF-8, or as an
    XML file declares, unless `encoding` is given. `model.report` lists anything assumed.
    """
    reader = _by_suffix(READERS, path, "read")
    with opened(path, encoding) as source:
        model: Model = reader.read(source)
    if Path(path).suffix.lower() != ".json":  # there, the modeler has marked them already
        warn_of_placeholders(model, source.name)
    return model


def write(model: Model, path: FilePath) -> None:
    """Write a model at full precision, in the format that the suffix names.

    Only .anticip.json holds everything. For .xdsl, .net, .xmlbif (or .xml) and .bif, an
    `AnticipWarning` says what was left out or respelt. A failed write leaves the old file whole.
    """
    writer = _by_suffix(WRITERS, path, "write")
    name = Path(path).name
    try:
        with model.lock:
            text, losses = writer.write(model)
    except ModelError as error:
        raise FileError(
            f"Cannot write {name}, whose format needs full tables; .anticip.json does not. {error}"
        ) from None
    if losses:
        warnings.warn(
            f"The format of {name} cannot hold all of the model: {'; '.join(losses)}. "
            "Write .anticip.json to keep everything.",
            AnticipWarning,
            stacklevel=2,
        )
    replace_file(path, text.encode())
