"""JSON Lines: an object on each line."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from anticip.errors import FileError
from anticip.tables.inflow import COMMENTS, Inflow
from anticip.tables.sheet import check_extent

_COMMENTS = tuple(map(str.encode, COMMENTS))
_DECODER = msgspec.json.Decoder(dict[str, Any])


class Records(NamedTuple):
    rows: list[dict[str, Any]]
    lines: list[int]


def read_records(inflow: Inflow) -> Iterator[Records]:
    """The objects of each block that has any."""
    number = 0
    for block in inflow.blocks():
        found = Records([], [])
        for line in block.removeprefix(codecs.BOM_UTF8).splitlines():
            number += 1
            if line.strip() and not line.lstrip().startswith(_COMMENTS):
                found.rows.append(_record(line, f"{inflow.file}, line {number}"))
                found.lines.append(number)
        if found.rows:
            yield found


def all_records(inflow: Inflow) -> Records:
    whole = Records([], [])
    for rows, lines in read_records(inflow):
        whole.rows.extend(rows)
        whole.lines.extend(lines)
        check_extent(inflow.file, len(whole.rows), len(whole.rows[0]))
    if not whole.rows:
        raise FileError(f"{inflow.file} is empty. Save the table again.")
    return whole


def _record(line: bytes, place: str) -> dict[str, Any]:
    try:
        try:
            return _DECODER.decode(line)
        except msgspec.DecodeError:
            # This slower reader also takes NaN and Infinity, which Python writes.
            if isinstance(found := json.loads(line), dict):
                return found
        reason = "not an object"
    except (ValueError, RecursionError) as error:
        reason = f"not JSON ({getattr(error, 'msg', error)})"
    raise FileError(f'{place}: this is {reason}. Put one object on each line: {{"name": value}}.')
