"""Finding an FMEA's header, and which column holds what."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice

from anticip.errors import FileError, listing, suggestion
from anticip.formats.dmatrix.links import is_entry, is_mark
from anticip.formats.dmatrix.units import is_unit
from anticip.tables import (
    Cell,
    Question,
    Sheet,
    Vocabulary,
    as_text,
    column_letter,
    fold,
    is_blank,
    readings,
)

_DATA = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
CUES = Vocabulary({key: _DATA.pop(key) for key in ("identifier", "after", "total", "ditto")})
WORDS = Vocabulary(_DATA)

LEVELS = ("system", "subsystem", "item")
LISTS = ("cause", "effect", "symptom", "controls")
RATINGS = ("severity", "occurrence", "detection", "rpn")
RATES = ("rate", "mtbf", "mttr")
FRACTIONS = ("share", "effect_probability")
SEVERAL = (*LISTS, "tests")
FIELDS = (*LEVELS, "mode", *SEVERAL, *RATINGS, *(f"{r}_after" for r in RATINGS), *RATES, *FRACTIONS)
_SEARCHED_ROWS, _SEARCHED_COLUMNS, _SAMPLED_ROWS = 50, 300, 200

Column = str | int
Columns = Mapping[str, Column | Sequence[Column] | None]


@dataclass
class Header:
    """The header's rows, each column's title, and the columns of each field."""

    rows: tuple[int, ...]
    titles: list[str]
    fields: dict[str, list[int]]

    @property
    def qualifies(self) -> bool:
        return "mode" in self.fields and len(self.fields) > 1


def find_header(sheet: Sheet, header: int | None, columns: Columns | None) -> Header:
    """The likeliest header, which may lack a failure mode."""
    rows = list(islice(sheet.used_rows(), _SEARCHED_ROWS))
    if not rows:
        raise FileError(f"{sheet.title} is empty. Choose another sheet=.")
    asked = {fold(str(each)) for given in (columns or {}).values() for each in _listed(given)}

    def score(row: int) -> float:
        best: dict[str, float] = defaultdict(float)
        for cell in sheet.rows[row][:_SEARCHED_COLUMNS]:
            if isinstance(cell, str) and cell:
                match = (cell, 2.0) if fold(cell) in asked else WORDS.match(cell)
                if match and match[1] >= 0.55:
                    best[match[0]] = max(best[match[0]], match[1])
        return sum(best.values()) + 2 * best["mode"] if len(best) > 1 else 0.0

    main = max(rows, key=score) if header is None else sheet.row_numbered(header)
    if header is None and not score(main):
        main = max(rows, key=lambda row: sheet.width - sheet.rows[row].count(""))
    found = _guess(sheet, _header_rows(sheet, main))
    _override(sheet, found, columns or {})
    return found


def _header_rows(sheet: Sheet, main: int) -> tuple[int, ...]:
    own = sheet.rows[main]
    if main + 1 < len(sheet.rows):
        below = sheet.rows[main + 1]
        new = [cell for cell, above in zip(below, own, strict=True) if cell not in ("", above)]
        modes = [c for c, cell in enumerate(own) if "mode" in (WORDS.match(cell) or ())]
        # Subtitles such as "Local" and "End" stand under a title that spans their columns.
        spanned = any(cell != "" and above == "" for cell, above in zip(below, own, strict=True))
        beside = all(below[c] in ("", own[c]) for c in modes)
        if modes and beside and spanned and not any(isinstance(cell, float) for cell in new):
            return main, main + 1
    above = [c for c, cell in enumerate(sheet.rows[main - 1]) if cell != ""] if main else []
    first = next(c for c, cell in enumerate(own) if cell != "")
    return (main - 1, main) if above and above != [first] else (main,)


def _guess(sheet: Sheet, rows: tuple[int, ...]) -> Header:
    body = [sheet.rows[row] for row in islice(sheet.used_rows(rows[-1] + 1), _SAMPLED_ROWS)]
    titles, marked = [], []
    found: dict[str, list[tuple[bool, float, int]]] = defaultdict(list)
    group, reach = "", 0
    for c in range(sheet.width):
        upper, title = (as_text(sheet.rows[row][c]) for row in (rows[0], rows[-1]))
        if upper != title and is_unit(title) and WORDS.whole(upper) in RATES:
            upper = title = f"{upper} ({title})"
        if len(rows) > 1 and upper:
            group, reach = upper, c + sheet.spans.get((rows[0], c), 1 if sheet.spans else 8)
        group = group if c < reach else ""
        hint = upper if upper.startswith("(") and upper != title else ""
        titles.append(f"{title} {hint}".strip() or upper)
        cells = [cells[c] for cells in body if not is_blank(cells[c])]
        field, score = _field(title or upper, group if title else "", cells)
        if field:
            found[field].append(("after" in CUES.mentions(f"{group} {title}"), -score, c))
        elif titles[c] and _marks_links(sheet, c, cells, len(body)):
            marked.append(c)
    fields: dict[str, list[int]] = {}
    for field, candidates in found.items():
        first, *rest = sorted(candidates, key=lambda e: e if field in RATINGS else e[1:])
        if field in SEVERAL and field != "cause":
            fields[field] = [c for _, _, c in candidates]
        elif field in RATINGS:
            # Of two columns that both plainly name a rating, the later is after the actions.
            alike = [first[2], *(c for after, s, c in rest if not after and s <= -0.6)]
            later = [*(c for after, _, c in rest if after), *sorted(alike)[1:]]
            fields[field] = [min(alike) if len(alike) > 1 and _plain(titles, alike) else first[2]]
            if later := [c for c in later if c > first[2] or c not in alike]:
                fields[f"{field}_after"] = later[:1]
        else:
            fields[field] = [first[2]]
    if block := [c for c in marked if c - 1 in marked or c + 1 in marked]:
        fields["tests"] = sorted([*fields.get("tests", []), *block])
    fields.pop("other", None)
    if (of_modes := fields.pop("mode_rate", None)) and not fields.keys() & {"rate", "mtbf"}:
        fields["rate"] = of_modes
    function = fields.pop("function", None)
    if "item" not in fields and (item := function or fields.pop("subsystem", None)):
        fields["item"] = item
    return Header(rows, titles, fields)


def _marks_links(sheet: Sheet, column: int, cells: list[Cell], rows: int) -> bool:
    """Whether a column reads as a test's: it has marks, or percentages in only some rows."""
    shown = any(c == column for _, c in sheet.percents or ())
    percentages = len(cells) < rows and (shown or any("%" in as_text(cell) for cell in cells))
    return (percentages or any(map(is_mark, cells))) and all(map(is_entry, cells))


def _plain(titles: list[str], columns: list[int]) -> bool:
    return all(WORDS.whole(titles[c]) for c in columns)


def _field(title: str, group: str, cells: list[Cell]) -> tuple[str | None, float]:
    """What a column holds, by its title and then by its cells."""
    match = WORDS.match(title)
    if group and (above := WORDS.whole(group)) in LISTS and (not match or match[0] in LEVELS):
        field, score = str(above), 0.5
    elif match:
        field, score = match
    else:
        return None, 0.0
    last = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[#№号]", title)[-1:]
    if not WORDS.whole(title) and last and CUES.whole(last[0]) == "identifier":
        return "other", 0.0
    if field == "symptom" and cells and sum(map(is_entry, cells)) * 2 > len(cells):
        return "tests", score
    numeric = sum(bool(readings(cell)) and is_entry(cell) for cell in cells) * 2 > len(cells)
    if numeric and field == "mode" and "%" in title:
        return "share", score
    if numeric and field in ("mode", *LISTS):
        return "other", 0.0
    wordy = sum(len(as_text(cell)) > 8 and not readings(cell) for cell in cells) * 2 > len(cells)
    if field == "detection" and wordy:
        return "controls", score
    return field, score / 2 if numeric and field in LEVELS else score


def _listed(given: Column | Sequence[Column] | None) -> list[Column]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]


def _override(sheet: Sheet, header: Header, columns: Columns) -> None:
    chosen = {}
    for field, given in columns.items():
        if field not in FIELDS:
            hint = suggestion(field, FIELDS) or f" The fields are {listing(FIELDS, 30)}."
            raise FileError(f"columns= has no field {field!r}.{hint}")
        chosen[field] = [_column(sheet, header, each) for each in _listed(given)]
        if len(chosen[field]) > 1 and field not in SEVERAL:
            raise FileError(f"columns= can give only one column for {field!r}.")
    taken = {c for each in chosen.values() for c in each}
    kept = {field: [c for c in cs if c not in taken] for field, cs in header.fields.items()}
    header.fields = {field: cs for field, cs in (kept | chosen).items() if cs}


def _column(sheet: Sheet, header: Header, given: Column) -> int:
    if isinstance(given, int) and 0 <= given < sheet.width:
        return given
    for names in (header.titles, sheet.rows[header.rows[-1]]):
        if fold(str(given)) in (folded := [fold(name) for name in names]):
            return folded.index(fold(str(given)))
    if given in (letters := [column_letter(c) for c in range(sheet.width)]):
        return letters.index(str(given))
    titles = [title for title in header.titles if title]
    raise Question(
        f"{sheet.title} has no column {given!r}. Its columns are {listing(titles)}."
        + suggestion(given, titles),
        "columns",
        titles,
    )
