"""Weka's ARFF files, as a DataFrame."""

import re
from pathlib import Path

import pandas as pd
from bs4.dammit import UnicodeDammit

from anticip.errors import FileError
from anticip.tables.reading import MAX_FILE_BYTES


def read_arff(path: Path, encoding: str | None) -> pd.DataFrame:
    """A nominal attribute is a categorical column, with its values in the order declared."""
    import arff

    try:
        with path.expanduser().open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise FileError(f"Cannot read {path}: {reason}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"{path.name} is past the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    tried = [encoding] if encoding else []
    text = UnicodeDammit(data, tried, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    try:
        content = arff.load(line.expandtabs(1) for line in (text or "").splitlines())
    except (arff.ArffException, ValueError, IndexError, TypeError) as error:
        # The library's own text is a template, which a % in the data would break.
        reason = re.split(r",? (?:at|in) line %d", getattr(error, "message", "") or str(error))[0]
        line = f", line {number}" if (number := getattr(error, "line", 0)) > 0 else ""
        raise FileError(
            f"{path.name}{line} is not valid ARFF ({reason:.200}). "
            "Correct it, or save the table as CSV."
        ) from None
    names = [name for name, _ in content["attributes"]]
    frame = pd.DataFrame(content["data"], columns=names, dtype=object)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    for name, kind in content["attributes"]:
        if isinstance(kind, list):
            frame[name] = pd.Categorical(frame[name], [v for v in dict.fromkeys(kind) if v])
    return frame
