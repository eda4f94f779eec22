"""Answers as CSV, JSON Lines or text. Numbers keep every digit, and text stays text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import msgspec
import numpy as np

from anticip.circuit.factors import Floats
from anticip.cli.answers import STATUSES, Answers, Heading
from anticip.monitors.syntax import Probability
from anticip.monitors.tape import Array
from anticip.tables.cells import guarded

Spelling = Callable[[str], str]
_STANDING = ("status", "standard_error", "log_evidence")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_json = partial(json.dumps, ensure_ascii=False)


def csv_cell(text: str) -> str:
    text = guarded(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _listed(values: Array) -> str:
    """As JSON, whose encoder spells floats many times faster than `repr`. NaN is null."""
    return msgspec.json.encode(values.tolist()).decode()


def _cells(column: Array, is_json: bool) -> list[str]:
    text: Spelling = _json if is_json else csv_cell
    if column.dtype == np.float32:  # verdicts
        words = np.array(["false", "true", "null"] if is_json else ["0", "1", ""], object)
        return list(words[np.nan_to_num(column, nan=2).astype(np.intp)])
    if column.dtype.kind == "O":
        known = {each: text(str(each)) for each in set(column)}
        return [known[each] for each in column]
    if column.dtype.kind == "M":
        fine = (column != column.astype("M8[us]")).any()
        stamps = np.datetime_as_string(column, "ns" if fine else "us").tolist()
        return [f'"{each}"' for each in stamps] if is_json else list(stamps)
    if column.dtype.kind == "m":
        column = column / np.timedelta64(1, "s")
    listed = _listed(column)[1:-1]
    cells = (listed if is_json else listed.replace("null", "")).split(",")
    for row in () if is_json else np.flatnonzero(np.isinf(column)):
        cells[row] = str(column[row])
    return cells


def _standing(rows: Answers, is_json: bool) -> list[list[str]]:
    columns = np.array(STATUSES, object)[rows.status], rows.errors, rows.log_evidence
    return [_cells(column, is_json) for column in columns]


def _beliefs(values: Floats, spell: Spelling) -> list[str]:
    """Each row from its numbers with commas between. A row like the one before is spelt once."""
    changed = np.r_[True, (values[1:] != values[:-1]).any(axis=1)]
    texts = np.array([*map(spell, _listed(values[changed])[2:-2].split("],["))], object)
    return list(texts[np.cumsum(changed) - 1])


def _apart(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A name that is taken gets a `_`."""
    used, found = set(taken), []
    for name in names:
        while name in used:
            name += "_"
        used.add(name)
        found.append(name)
    return found


def as_csv(heading: Heading, answers: Iterable[Answers]) -> Iterator[str]:
    beliefs = [str(Probability(n.name, state)) for n in heading.nodes for state in n.states]
    for number, rows in enumerate(answers):
        lines = []
        if not number:
            labels = _apart(rows.labels, [*_STANDING, *beliefs])
            monitors = _apart(heading.monitors, [*labels, *_STANDING, *beliefs])
            lines = [",".join(map(csv_cell, [*labels, *_STANDING, *monitors, *beliefs]))]
        columns = [_cells(each, False) for each in rows.labels.values()] + _standing(rows, False)
        columns += [_cells(each, False) for each in rows.verdicts]
        columns.append(_beliefs(rows.values, lambda row: row.replace("null", "")))
        yield "\n".join([*lines, *map(",".join, zip(*columns, strict=True)), ""])


def _template(names: Iterable[str], values: Sequence[str] = ()) -> str:
    """A JSON object with a `%s` for each value that is not given."""
    keys = [_json(name).replace("%", "%%") for name in names]
    pairs = zip(keys, values or ["%s"] * len(keys), strict=True)
    return "{" + ",".join(f"{key}:{value}" for key, value in pairs) + "}"


def as_json_lines(heading: Heading, answers: Iterable[Answers]) -> Iterator[str]:
    nodes, line = heading.nodes, ""
    beliefs = _template([n.name for n in nodes], [_template(n.states) for n in nodes])
    for rows in answers:
        if not line:
            fields = dict.fromkeys(_STANDING, "%s")
            fields |= {"verdicts": _template(heading.monitors)} if heading.monitors else {}
            fields["beliefs"] = "%s"
            fields = dict.fromkeys(_apart(rows.labels, fields), "%s") | fields
            line = _template(fields, list(fields.values())) + "\n"
        columns = [_cells(each, True) for each in rows.labels.values()] + _standing(rows, True)
        columns += [_cells(each, True) for each in rows.verdicts]
        columns.append(_beliefs(rows.values, lambda row: beliefs % tuple(row.split(","))))
        yield "".join([line % cells for cells in zip(*columns, strict=True)])


def as_text(heading: Heading, answers: Iterable[Answers]) -> Iterator[str]:
    """For people: a paragraph for each case."""
    width = max(len(node.name) for node in heading.nodes)
    for rows in answers:
        lines = []
        for row, status in enumerate(rows.status):
            said = [f"{name} {column[row]}" for name, column in rows.labels.items()]
            error = f" (±{rows.errors[row]:.1g})" * int(status == 1)
            said += [STATUSES[status] + error, f"log P(evidence) = {rows.log_evidence[row]:.6g}"]
            lines.append(", ".join(said))
            values = iter(rows.values[row])
            for node in heading.nodes if status < 2 else ():
                beliefs = ", ".join(f"{state} {next(values):.6g}" for state in node.states)
                lines.append(f"  {node.name:{width}}  {beliefs}")
        yield "\n".join([*lines, ""])


FORMS = {"csv": as_csv, "jsonl": as_json_lines, "text": as_text}
