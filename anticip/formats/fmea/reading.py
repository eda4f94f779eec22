"""`read_fmea`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from anticip.errors import FileError, amount, listing
from anticip.formats.dmatrix.links import (
    FALSE_ALARM,
    NON_DETECT,
    Cells,
    Link,
    numbers_of_test,
    read_links,
)
from anticip.formats.dmatrix.parts import Log, Times, checked, label, unused
from anticip.formats.fmea.advice import report_islands, suggest_merges
from anticip.formats.fmea.columns import Columns, Header, find_header
from anticip.formats.fmea.numbers import Numbers
from anticip.formats.fmea.ratings import Ratings, apply_rates
from anticip.formats.fmea.rows import read_rows
from anticip.formats.fmea.scales import Stated
from anticip.formats.fmea.structure import Part, find_parts
from anticip.model import Model
from anticip.tables import Question, Sheet, Source, choose_sheet, read_sheets


def read_fmea(
    source: Source,
    sheet: str | int | None = None,
    *,
    header: int | None = None,
    columns: Columns | None = None,
    occurrence: Stated | None = None,
    detection: Stated | None = None,
    severity: Stated | None = None,
    revised: bool = False,
    controls: bool = False,
    split: bool | Sequence[str] = True,
    cells: Cells | None = None,
    false_alarm: float = FALSE_ALARM,
    non_detect: float = NON_DETECT,
    mission_time: float | None = None,
    time_unit: str = "hour",
    rate_per: float | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Model:
    """Make a model from an FMEA worksheet. `model.report` says what was assumed and left out.

    - `header`: the row of column names, from 1. `columns`: corrections such as
      `{"mode": "Problem", "effect": ["D", "E"], "item": None}`, by title, letter or position.
    - `occurrence`, `detection`, `severity`: the scale from least to most serious, such as "1-5",
      "5-1" or "A-E", or a dict from rating to value. Also "probability", "percent", and
      `occurrence="relative"`. `revised`: use the ratings after the actions.
    - `controls`: make tests of the current controls.
    - `split`: more separators of lists in a cell, such as `[","]`, or False to split none.
    - `cells`, `false_alarm`, `non_detect`: as in `read_dmatrix`, for a block of test columns.
    - `mission_time` becomes `model.now`. A rate, MTTF or MTBF gives the row's cause a `Lifetime`.
      `rate_per=1e6`: rates are per million time units.
    """
    if columns is not None and not isinstance(columns, Mapping):
        raise FileError("columns= must be a dict, as in columns={'mode': 'Problem'}.")
    if not isinstance(split, bool | Iterable):
        raise FileError(f"split= must be True, False or a list of separators, not {split!r}.")
    sheets = read_sheets(source, encoding=encoding, decimal=decimal)
    chosen = choose_sheet(sheets, sheet, lambda each: holds_fmea(each, header, columns), "an FMEA")
    log, head = Log(chosen), find_header(chosen, header, columns)
    _check_header(chosen, head, log)
    read = (c for name, each in head.fields.items() if "rpn" not in name for c in each)
    chosen.require_results(head.rows[-1], read)
    rows = read_rows(chosen, head, split, log)
    if not rows:
        left = (each for each in log.remarks if each.place and each.kind == "left out")
        first = next((f" See {each.place}. {each.text}" for each in left), " Check header=.")
        raise chosen.error(head.rows[-1], None, f"no failure mode lies under this header.{first}")
    if controls and "controls" not in head.fields:
        message = "has no column of controls. Name it with columns={'controls': ...}."
        raise Question(f"{chosen.title} {message}", "columns")
    parts = find_parts(rows, controls, log)
    stated = {"occurrence": occurrence, "detection": detection, "severity": severity}
    Ratings(chosen, head, rows, revised, log).apply(stated, any(p.role == "test" for p in parts))
    now = apply_rates(chosen, head, rows, mission_time, Times(time_unit, rate_per, log))
    roles = Counter(part.role.replace("fault", "mode") for part in parts)
    roles["test"] += len(head.fields.get("tests", []))
    counts = ", ".join(amount(count, role) for role, count in roles.items() if count)
    log.add("summary", f"{len(rows):,} rows give {counts}.")
    nodes = Numbers(parts, rows, log).nodes
    errors = checked(false_alarm, "false_alarm", 1), checked(non_detect, "non_detect", 1)
    _add_matrix(nodes, head, parts, cells, errors, log)
    if split is True and sum("," in text for row in rows for text in row.lists["cause"]) > 2:
        log.add("suggestion", "Some causes hold commas. If they are lists, pass split=[','].")
    model = Model.build(nodes, name=chosen.stem, time_unit=time_unit, now=now)
    report_islands(model, log)
    suggest_merges(model, log)
    model.describe(report=log.report())
    return model


def holds_fmea(sheet: Sheet, header: int | None, columns: Columns | None) -> bool:
    try:
        return (
            any(True for _ in sheet.used_rows()) and find_header(sheet, header, columns).qualifies
        )
    except Question:  # this sheet lacks the row or the column that was named
        return False


def _check_header(sheet: Sheet, head: Header, log: Log) -> None:
    titles = [title for title in head.titles if title]
    if "mode" not in head.fields:
        raise Question(
            f"{sheet.place(head.rows[-1])}: no column of failure modes is among {listing(titles)}. "
            "Name it with columns={'mode': ...}, or the row of column names with header=."
            + (" If the text looks wrong, pass its encoding=." if sheet.encoding else ""),
            "columns",
            titles,
        )
    read = {c: field for field, columns in head.fields.items() for c in columns}
    meanings = ", ".join(f"{head.titles[c]!r} as {field}" for c, field in sorted(read.items()))
    log.add("summary", f"Read {meanings}.", sheet.address(head.rows[-1]))
    if others := [title for c, title in enumerate(head.titles) if title and c not in read]:
        log.add("left out", f"The columns {listing(others, 30)} are not used.")


def _add_matrix(
    nodes: dict[str, Any],
    head: Header,
    parts: list[Part],
    cells: Cells | None,
    errors: tuple[float, float],
    log: Log,
) -> None:
    """Make a test of each column of marks or percentages."""
    columns = head.fields.get("tests", [])
    modes = {row.at: part.name for part in parts if part.role == "fault" for row in part.rows}
    seen: dict[int, dict[str, Link]] = {column: {} for column in columns}
    for (row, column), link in read_links(log.sheet, sorted(modes), columns, cells, log).items():
        rivals = (link, seen[column].get(modes[row], link))
        seen[column][modes[row]] = max(rivals, key=lambda each: each.detection or 1 - errors[1])
    for column, links in seen.items():
        name = unused(
            head.titles[column] or log.sheet.address(head.rows[-1], column), "test", nodes
        )
        nodes[name] = numbers_of_test(name, links, "independent", *errors)
        nodes[name] |= {"label": label(name), "source": log.sheet.place(head.rows[-1], column)}
        log.add(
            "assumed", "In the test columns, false_alarm is {} and non_detect {}.".format(*errors)
        )
