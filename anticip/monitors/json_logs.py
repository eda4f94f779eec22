"""Samples that come as JSON objects."""

from typing import Any

import numpy as np

from anticip.monitors.recording import Recording
from anticip.monitors.tape import Array
from anticip.tables.records import Records
from anticip.tables.sheet import check_extent

_DEEPEST = 20


def from_records(file: str, records: Records, decimal: str | None) -> Recording:
    """An object lacks the signals that were not measured. `{"a": {"b": 1}}` gives `a.b`."""
    rows = [_flat(row) if dict in map(type, row.values()) else row for row in records.rows]
    names = dict.fromkeys(name for row in rows for name in row)
    check_extent(file, len(rows), len(names))
    return Recording(
        file,
        {name: _column([row.get(name) for row in rows]) for name in names},
        lambda row, name: f"{file}, line {records.lines[row]} ({name})",
        len(rows),
        decimal=decimal,
    )


def _flat(row: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            found |= {f"{name}.{key}": each for key, each in _flat(value, depth + 1).items()}
        else:
            found[name] = value
    return found


def _column(values: list[Any]) -> Array:
    """Numbers are floats, however a piece spells them, unless that would lose digits."""
    if set(map(type, values)) <= {int, float, bool, type(None)} and not any(
        type(value) is int and abs(value) > 2**53 for value in values
    ):
        return np.array(values, np.float64)
    return np.array(["" if value is None else str(value) for value in values], object)
