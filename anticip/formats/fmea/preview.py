"""What an import wizard shows of an FMEA or a D-matrix before it is imported."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, NamedTuple

from anticip.errors import AnticipError
from anticip.formats.dmatrix.layout import WORDS, Faults, find_layout, holds_matrix
from anticip.formats.dmatrix.parts import Log
from anticip.formats.dmatrix.reading import read_dmatrix
from anticip.formats.fmea.columns import FIELDS, find_header
from anticip.formats.fmea.ratings import Ratings
from anticip.formats.fmea.reading import holds_fmea, read_fmea
from anticip.formats.fmea.rows import read_rows
from anticip.formats.fmea.scales import CHOICES
from anticip.model import Model
from anticip.tables import Sheet, Source, as_text, choose_sheet, read_sheets

Kind = Literal["fmea", "dmatrix"]
READERS = {"fmea": read_fmea, "dmatrix": read_dmatrix}
_SHOWN_ROWS = 15


class ScalePreview(NamedTuple):
    """A rating's scale. Any of `choices`, or a dict over `seen`, is a value for its keyword."""

    name: str
    fits: bool
    seen: list[str]
    table: dict[str, float]
    choices: tuple[str, ...]


@dataclass
class Preview:
    """What was guessed. `sheet`, `header`, `columns`, `faults_in` and each scale are keywords.

    `model` is the import's result. If there is none, `problem` says why; a `Question` names the
    keyword that settles it. `faults_in` is None where the orientation is ambiguous.
    """

    kind: Kind
    sheets: dict[str | None, Kind | None]
    sheet: str | None
    rows: dict[int, list[str]]
    header: int | None = None
    titles: list[str] = field(default_factory=list)
    columns: dict[str, list[int]] = field(default_factory=dict)
    fields: tuple[str, ...] = ()
    scales: dict[str, ScalePreview] = field(default_factory=dict)
    faults_in: Faults | None = None
    model: Model | None = None
    problem: AnticipError | None = None


def _kind(sheet: Sheet) -> Kind | None:
    if not holds_fmea(sheet, None, None):
        return "dmatrix" if holds_matrix(sheet) else None
    head = find_header(sheet, None, None)
    # A matrix too may have a column of probabilities, or a test that is called A or F.
    rated = [head.titles[c] for c in head.fields.get("occurrence", [])]
    telling = {"cause", "effect"} & {*head.fields} or [
        title for title in rated if len(title) > 2 and not WORDS.whole(title)
    ]
    return "dmatrix" if not telling and holds_matrix(sheet) else "fmea"


def preview(source: Source, kind: Kind | None = None, **keywords: Any) -> Preview:
    """Try `read_fmea` or `read_dmatrix` with these keywords. Only an unreadable file raises."""
    sheets = read_sheets(source, encoding=keywords.get("encoding"), decimal=keywords.get("decimal"))
    kinds = {sheet.name: _kind(sheet) for sheet in sheets}
    likely = [s for s in sheets if kinds[s.name] and kind in (None, kinds[s.name])]
    sheet = min(likely or sheets, key=lambda each: (each.hidden, kinds[each.name] != "fmea"))
    if keywords.get("sheet") is not None:
        with suppress(AnticipError):
            sheet = choose_sheet(sheets, keywords["sheet"], bool, "")
    found = Preview(kind or kinds[sheet.name] or "fmea", kinds, sheet.name, {})
    header = 0
    with suppress(AnticipError):  # the import below meets the same problem, and keeps it
        if found.kind == "fmea":
            header = _of_fmea(found, sheet, keywords)
        else:
            layout = find_layout(sheet, keywords.get("header"), Log(sheet))
            header, found.header = layout.header, sheet.number(layout.header)
            found.titles = [as_text(cell) for cell in sheet.rows[header]]
            found.faults_in = keywords.get("faults_in") or layout.orientation()
    for row in islice(sheet.used_rows(), header + _SHOWN_ROWS):
        found.rows[sheet.number(row)] = [as_text(cell) for cell in sheet.rows[row]]
    try:
        found.model = READERS[found.kind](source, **keywords)  # type: ignore[operator]
    except AnticipError as problem:
        found.problem = problem
    return found


def _of_fmea(found: Preview, sheet: Sheet, keywords: dict[str, Any]) -> int:
    found.fields = FIELDS
    head = find_header(sheet, keywords.get("header"), keywords.get("columns"))
    found.header, found.titles, found.columns = (
        sheet.number(head.rows[-1]),
        head.titles,
        head.fields,
    )
    if "mode" in head.fields:
        log = Log(sheet)
        rows = read_rows(sheet, head, False, log)
        ratings = Ratings(sheet, head, rows, keywords.get("revised", False), log)
        for rating in (rating for rating in CHOICES if rating in head.fields):
            read = ratings.read(rating, keywords.get(rating))
            table = dict(read.scale.table or {})
            found.scales[rating] = ScalePreview(
                read.scale.name, not read.doubt, read.seen, table, CHOICES[rating]
            )
    return head.rows[-1]
