"""Finding the matrix in a sheet: its names, its figures and which way round it is."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from typing import Literal, NamedTuple

from anticip.errors import FileError
from anticip.formats.dmatrix.links import is_entry, is_mark
from anticip.formats.dmatrix.parts import Log
from anticip.formats.dmatrix.units import is_unit
from anticip.tables import Cell, Question, Sheet, Vocabulary, as_text, fold, is_blank

Faults = Literal["rows", "columns"]
WORDS = Vocabulary(tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8")))
OF_FAULTS = (
    "prior",
    "rate",
    "mtbf",
    "mttr",
    "mission_time",
    "severity",
    "replace_cost",
    "item",
    "subsystem",
)
COMPLEMENTS = {"detection": "non_detect", "specificity": "false_alarm"}
OF_TESTS = ("false_alarm", "non_detect", "misses", "test_time", *COMPLEMENTS)
FIGURES = (*OF_FAULTS, *OF_TESTS, "cost")
_SEARCHED_ROWS = 40
# Model-labelled. These name a figure even within a longer title.
_TELLING = {
    "mtbf": re.compile(r"^(?:\w+ )?mt[bt]f(?![a-z])"),
    "mttr": re.compile(r"^(?:\w+ )?mttr(?![a-z])"),
    "rate": re.compile(r"^(?:\w+ )?(?:failure[ _]rate|ausfallrate|afr \(?%|故障率|失效率)"),
    "prior": re.compile(r"^(?:pr?\((?:f|fault|failure)\)|(?:fault|failure)[ _]prob\w*)(?: \(.*)?$"),
}
_LEGEND = re.compile(r"(?:legende?|key|notes?)\s?:|(?:x|1|0|blank|empty)\s?[=:]\s")
_HEALTHY = ("no fault", "no faults", "no failure", "fault free", "fault-free", "healthy", "nominal")


def kind_of(title: Cell) -> str | None:
    """What a title names: a figure, the faults, the tests or something else."""
    told = (kind for kind, spelt in _TELLING.items() if spelt.match(fold(title)))
    kind = WORDS.whole(title)
    return kind if kind in FIGURES else next(told, kind)


def _kind(title: str, cells: list[Cell]) -> str | None:
    """A test too may be called "Sensitivity" or "Packet failure rate", but then it has marks."""
    kind = kind_of(title)
    if kind != WORDS.whole(title) and any(is_mark(cell) or fold(cell) == "1" for cell in cells):
        bare = all(is_blank(cell) or is_mark(cell) or fold(cell) in ("0", "1") for cell in cells)
        return None if bare else kind
    if kind in COMPLEMENTS:
        own = [cell for cell in cells if not is_blank(cell) and fold(cell) != "1"]
        marked = any(is_mark(cell) or fold(cell) in ("0", "0.0") for cell in own)
        return None if marked or len(own) * 2 < len(cells) else kind
    return kind


def _holds_units(cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell) and WORDS.whole(cell) != "other"]
    return bool(filled) and all(map(is_unit, filled))


class Line(NamedTuple):
    """A row or a column with its title, and the figure that it holds, if it holds one."""

    at: int
    title: str
    figure: str | None = None


@dataclass
class Layout:
    """`names` is the column that names the rows. A second table has its header in row `below`."""

    sheet: Sheet
    header: int
    names: int
    rows: list[Line]
    columns: list[Line]
    below: int | None

    def orientation(self) -> Faults | None:
        """Where the faults are, if the figures, the corner cell or the names tell."""
        sides = [{line.figure for line in lines} for lines in (self.columns, self.rows)]
        votes = [
            sign * (bool(side & {*OF_FAULTS}) - bool(side & {*OF_TESTS}))
            for sign, side in zip((1, -1), sides, strict=True)
        ]
        corner = as_text(self.sheet.rows[self.header][self.names])
        if leaning := _leaning([corner]):
            votes.append(-leaning if corner.startswith("\\") else leaning)
        if not any(votes):
            down, across = (
                _leaning([line.title for line in lines if not line.figure])
                for lines in (self.rows, self.columns)
            )
            votes = [down, -across]
        if not any(votes):  # as in "Fault \ Test", which names the rows first
            votes = [{"fault": 1, "test": -1}.get(f, 0) for f in WORDS.mentions(corner)[:1]]
        told = set(votes) - {0}
        return None if len(told) != 1 else "rows" if told == {1} else "columns"


def _leaning(titles: list[str]) -> int:
    """1 if most of these are named like faults, -1 if like tests."""
    sample = [set(WORDS.mentions(title)) for title in titles[:60]]
    net = sum(("fault" in each) - ("test" in each) for each in sample)
    return 0 if abs(net) * 2 < len(sample) or not net else 1 if net > 0 else -1


def _header(sheet: Sheet) -> int:
    """The first row that is about as full as any; titles and group names are emptier."""
    top = list(islice(sheet.used_rows(), _SEARCHED_ROWS))
    if not top:
        raise FileError(f"{sheet.title} is empty. Choose another sheet=.")
    left = min(next(c for c, cell in enumerate(sheet.rows[row]) if cell != "") for row in top)
    cells = [[cell for cell in sheet.rows[row][left + 1 :] if not is_blank(cell)] for row in top]
    fullest = max(map(len, cells))
    at = next(i for i, each in enumerate(cells) if len(each) >= 0.7 * fullest)
    if at + 2 < len(top) and len(cells[at + 1]) >= len(cells[at]) > 0:
        corner = WORDS.whole(sheet.rows[top[at + 1]][left])
        units = _holds_units(sheet.rows[top[at + 1]])
        at += corner not in FIGURES and not units and not any(map(is_entry, cells[at + 1]))
    return top[at]


def _is_text(cells: list[Cell]) -> bool:
    """Whether these are words, rather than entries or unknown marks."""
    filled = [cell for cell in cells[:200] if not is_blank(cell)]
    return sum(not is_entry(cell) for cell in filled) * 2 > len(filled)


def find_layout(sheet: Sheet, header: int | None, log: Log) -> Layout:
    top = _header(sheet) if header is None else sheet.row_numbered(header)
    titles = [as_text(cell) for cell in sheet.rows[top]]
    body: list[int] = []
    below = None
    for row in sheet.used_rows(top + 1):
        cells = [cell for cell in sheet.rows[row][:20] if cell != ""]
        if sheet.rows[row] == sheet.rows[top]:
            log.add("left out", "It repeats the header.", sheet.address(row))
        elif not body and _holds_units(sheet.rows[row]):
            continue
        elif any(kind_of(c) in FIGURES for c in set(cells[1:]) if _is_text([c])) and not any(
            map(is_entry, cells)
        ):
            below = row
            break
        elif not all(map(is_blank, sheet.rows[row])):
            body.append(row)
    down = {c: [sheet.rows[row][c] for row in body] for c in range(sheet.width)}
    down = {c: cells for c, cells in down.items() if titles[c] or any(cells)}
    if not body or len(down) < 2:
        raise sheet.error(top, None, "no matrix lies under this row. Check the file, or header=.")
    kinds = {c: _kind(titles[c], down[c]) for c in down}
    texts = [c for c in down if _is_text(down[c])]
    rank = {"fault": 0, "test": 0, None: 1}
    names = min(texts or down, key=lambda c: rank.get(kinds[c], 2) if texts else c)
    columns = []
    for c in (c for c in down if c != names):
        wordy = c in texts and max(len(as_text(cell)) for cell in down[c]) > 4
        if kinds[c] in FIGURES:
            columns.append(Line(c, titles[c], kinds[c]))
        elif kinds[c] == "other" or wordy:
            log.add("left out", f"The column {titles[c]!r} is no part of the matrix.")
        elif not titles[c]:
            raise sheet.error(top, c, "this column has entries and no name. Name it.")
        else:
            columns.append(Line(c, titles[c]))
    inner = [line.at for line in columns if not line.figure]
    named = [titles[c] for c in inner]
    if not inner or (all(map(is_entry, named)) and ("0" in named or len(set(named)) < len(named))):
        message = "this row names no tests or faults. Put their names above the matrix."
        raise Question(f"{sheet.place(top)}: {message} Or pass header=.", "header")
    return Layout(sheet, top, names, _rows(sheet, top, body, names, inner, log), columns, below)


def _rows(
    sheet: Sheet, top: int, body: list[int], names: int, inner: list[int], log: Log
) -> list[Line]:
    ragged = sheet.ragged(top)
    fill = Counter(sheet.rows[row][c] == "" for row in body[:50] for c in inner)
    zeros = fill[False] > fill[True] and any(
        fold(sheet.rows[row][c]) in ("0", "0.0") for row in body[:50] for c in inner
    )
    rows = []
    for row in body:
        title, cells = as_text(sheet.rows[row][names]), [sheet.rows[row][c] for c in inner]
        kind = _kind(title, cells)
        alone = sheet.rows[row].count("") == sheet.width - 1
        unlinked = all(is_blank(cell) or fold(cell) in ("0", "0.0") for cell in cells)
        if unlinked and (fold(title) in _HEALTHY or (alone and _LEGEND.match(fold(title)))):
            kind = "other"
        if kind in FIGURES:
            rows.append(Line(row, title, kind))
        elif kind == "other" or (alone and zeros) or (not title and _is_text(cells)):
            log.add("left out", f"The row {title!r} is no part of the matrix.", sheet.address(row))
        elif row in ragged and (zeros or sheet.fields[row] > sheet.fields[top]):
            raise sheet.error(row, None, f"it {ragged[row]}. Give it one for each column.")
        elif not title:
            raise sheet.error(row, names, "this row has entries and no name. Name it.")
        else:
            rows.append(Line(row, title))
    if all(line.figure for line in rows):
        raise sheet.error(top, None, "no matrix lies under this row. Check the file, or header=.")
    return rows


def holds_matrix(sheet: Sheet, header: int | None = None) -> bool:
    try:
        layout = find_layout(sheet, header, Log(sheet))
    except FileError:
        return False
    rows, columns = ([e.at for e in s if not e.figure] for s in (layout.rows, layout.columns))
    cells = [sheet.rows[r][c] for r in rows[:50] for c in columns]
    return any(map(is_entry, cells)) and not _is_text(cells)
