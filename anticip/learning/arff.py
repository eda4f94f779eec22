"""Weka's ARFF files, as a DataFrame."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arff
import pandas as pd

from anticip.errors import FileError
from anticip.saving import read_file
from anticip.tables.delimited import decode
from anticip.tables.reading import MAX_FILE_BYTES
from anticip.tables.sheet import MAX_CELLS

_ATTRIBUTE = re.compile(r"""\S+ ("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^ {]++) ?(.*)""")


class _Decoder(arff.ArffDecoder):  # type: ignore[misc]
    def _decode_attribute(self, line: str) -> Any:
        """The library's pattern for a list of values takes exponential time on a faulty one."""
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise arff.BadAttributeFormat
        name, kind = found.groups()
        if "{" not in kind:
            return super()._decode_attribute(line)
        is_closed = kind.startswith("{") and kind.endswith("}")
        if not (is_closed and isinstance(values := arff._parse_values(kind[1:-1].strip()), list)):
            raise arff.BadAttributeType
        return name.strip("\"'"), values


def read_arff(path: Path, encoding: str | None) -> pd.DataFrame:
    """A nominal attribute is a categorical column, with its values in the order declared."""
    text, _ = decode(path.name, read_file(path, MAX_FILE_BYTES), encoding)
    line = 0

    def lines() -> Iterator[str]:
        """The library splits only at spaces, and a long run of them takes it quadratic time."""
        nonlocal line
        for each in text.splitlines():
            line += 1
            yield " ".join(each.split())

    rows = []
    try:
        content = _Decoder().decode(lines(), return_type=arff.DENSE_GEN)
        for row in content["data"]:
            rows.append(row)
            if len(rows) * len(row) > MAX_CELLS:  # a sparse row is short, and stands for a full one
                raise FileError(f"{path.name} is past the limit of {MAX_CELLS:,} cells. Split it.")
    except (arff.ArffException, csv.Error, ValueError, LookupError, TypeError, OverflowError) as e:
        # The library's own text is a template, which a % in the data would break.
        reason = re.split(r",? (?:at|in) line %d", getattr(e, "message", "") or str(e))[0]
        raise FileError(
            f"{path.name}, line {max(line, 1)} is not valid ARFF ({reason:.200}). "
            "Correct it, or save the table as CSV."
        ) from None
    cells = pd.DataFrame(rows, columns=range(len(content["attributes"])), dtype=object)
    columns = {
        name: pd.Categorical(cells[at], [value for value in dict.fromkeys(kind) if value])
        if isinstance(kind, list)
        else cells[at]
        for at, (name, kind) in enumerate(content["attributes"])
    }
    return pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(rows) + 1))
