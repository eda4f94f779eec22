"""The rows under an FMEA's header, with blanks filled from above and lists split."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from anticip.formats.dmatrix.parts import Log
from anticip.formats.fmea.columns import CUES, LEVELS, LISTS, Header
from anticip.tables import Cell, Sheet, as_text, fold, is_blank

_BULLET = re.compile(r"^(?:[-*–]\s+|[•·▪●]\s*|\(?\d{1,2}[.)]\s+|\d{1,2}、|[a-z]\)\s+)")
_NUMBERED = re.compile(r"(?:^|(?<=[\s;；,，。]))\(?(\d{1,2})(?:、|[.)）](?!\d))\s*")
_NO_EFFECT = ("no effect", "no effects", "sans effet", "keine auswirkung", "sin efecto", "无影响")


@dataclass
class Row:
    """One row. `path` is the mode's system, subsystem and item, then the mode."""

    at: int
    path: tuple[str, ...]
    lists: dict[str, list[str]]
    probability: float | None = None
    detection: float | None = None
    effect_probability: float | None = None
    severity: float | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    rates: dict[str, float] = field(default_factory=dict)


def entries(cell: Cell, split: bool | Sequence[str]) -> list[str]:
    """The entries of a list in a cell: lines, numbered points, or parts between separators."""
    if isinstance(cell, float) or split is False:
        return [] if is_blank(cell) else [as_text(cell)]
    lines: list[str] = []
    for line in cell.split("\n"):
        wrapped = lines and lines[-1][:1].isupper() and (line[0].islower() or line[0] == "(")
        if wrapped and not _BULLET.match(line):
            lines[-1] += " " + line
        else:
            lines.append(line)
    marks = [
        ";",
        "；",
        "•",
        *([] if split is True else [split] if isinstance(split, str) else split),
    ]
    between = rf"(?:{'|'.join(re.escape(mark) for mark in marks if mark)})(?![^()]{{0,200}}\))"
    found: dict[str, str] = {}
    for line in lines:
        pieces = _NUMBERED.split(line)
        counted = len(pieces) > 3 and pieces[1::2] == [str(i + 1) for i in range(len(pieces) // 2)]
        for point in pieces[::2] if counted else [line]:
            parts = re.split(between, point)
            # "Reads zero; the loop stalls" is one sentence, whereas a list's entries start alike.
            prose = point[:1].isupper() and any(p.strip()[:1].islower() for p in parts[1:])
            for part in [point] if prose and split is True else parts:
                text = _BULLET.sub("", part.strip()).strip(" ,，。")
                if not is_blank(text):
                    found.setdefault(fold(text), text)
    return list(found.values())


def _cue(cell: Cell) -> str | None:
    if isinstance(cell, float) or not 0 < len(cell) < 15:
        return None
    return "ditto" if cell in ('"', "〃", "''") else CUES.whole(cell)


def read_rows(sheet: Sheet, header: Header, split: bool | Sequence[str], log: Log) -> list[Row]:
    """The rows that say something of a failure mode. The others go into the report."""
    fields = header.fields
    levels = [fields[level][0] for level in (*LEVELS, "mode") if level in fields]
    wordy = [c for name in LISTS for c in fields.get(name, [])]
    used = [c for columns in fields.values() for c in columns]
    described = [c for c in used if c not in levels]
    ragged = sheet.ragged(header.rows[-1])
    titles = {fold(cell) for row in header.rows for cell in sheet.rows[row]} - {""}
    body = list(sheet.used_rows(header.rows[-1] + 1))
    filled = {at for at in body if not all(is_blank(sheet.rows[at][c]) for c in described)}
    mostly_filled = len(filled) * 2 > len(body)
    path = [""] * len(levels)
    rows: list[Row] = []
    beside: list[str] = []
    heading = ""
    listed = cache(lambda cell: entries(cell, split))  # a merged cell or a ditto repeats a long one
    under: dict[tuple[str, ...], str] = {}
    for at, following in zip(body, [*body[1:], None], strict=False):
        cells = sheet.rows[at]
        for c in used if rows else ():
            if _cue(cells[c]) == "ditto":
                cells[c] = sheet.rows[rows[-1].at][c]
        own = ["" if is_blank(cells[c]) else as_text(cells[c]) for c in levels]
        says = any(not is_blank(cells[c]) for c in wordy)
        continued = following is not None and is_blank(sheet.rows[following][levels[-1]])
        reason = ragged.get(at)
        if sum(fold(cell) in titles for cell in cells) >= max(2, min(4, len(titles))):
            reason = "repeats the header"
            if any(fold(cells[c]) not in (*titles, "") or cells[c] == "" for c in used):
                reason += ", with other columns. The rows below are read by the first header"
        elif not reason and all(is_blank(cells[c]) for c in used):
            if not all(map(is_blank, cells)):
                beside.append(str(sheet.number(at)))
            continue
        elif not says and any(_cue(cell) == "total" for cell in cells):
            reason = "holds totals"
        elif own[-1] and not any(own[:-1]) and at not in filled and not continued and mostly_filled:
            if not reason:
                heading = own[-1]
            reason = reason or f"has only {own[-1]!r}, so it is taken for a heading"
        if not reason:
            for depth, text in enumerate(own):
                if text and fold(text) != fold(path[depth]):
                    # A new subsystem ends the item above it, but a mode may go on for a new item.
                    path[depth:-1] = [""] * (len(path) - 1 - depth)
                    path[depth] = text
            if not path[-1] or not (own[-1] or says):
                reason = "names no failure mode"
        if reason:
            log.add("left out", f"The row {reason}.", sheet.address(at))
            continue
        if (first := under.setdefault(tuple(map(fold, path)), heading)) != heading and own[-1]:
            text = (
                f"{path[-1]!r} is under both {first or 'no heading'!r} and {heading!r}, and is one "
                "mode. If the headings name items, give them a column of their own."
            )
            log.add("conflict", text, sheet.address(at))
        lists = {
            name: [text for c in fields.get(name, []) for text in listed(cells[c])]
            for name in LISTS
        }
        lists["effect"] = [text for text in lists["effect"] if fold(text) not in _NO_EFFECT]
        rows.append(Row(at, tuple(filter(None, path)), lists))
    if beside:
        log.add("left out", f"Rows with nothing in the columns read: {', '.join(beside)}.")
    return rows
