"""A matrix's cells, and the three test models that turn them into a noisy-OR."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from anticip.errors import FileError, ModelError, amount
from anticip.formats.dmatrix.parts import Log
from anticip.tables import Cell, Question, Sheet, as_text, fold, is_blank, readings

Misses = Literal["independent", "shared", "line"]
Cells = Literal["probability", "percent", "marks"]
FALSE_ALARM, NON_DETECT = 0.02, 0.05
TEST_STATES = ("pass", "fail")
ROUNDING = 1e-12

# Model-labelled.
_MARKS = {"x", "×", "✓", "✔", "✅", "√", "✗", "●", "•", "*", "y", "yes", "true", "oui", "ja", "si"}
_MARKS |= {"sim", "是", "wahr", "vrai"}
_UNMARKED = {"n", "no", "false", "non", "nein", "nao", "否", "falsch", "faux"}
_SIGNED = re.compile(r"[+±↑↓]|[-+±]1|[-+]1? ?[,/]? ?[-+]1?")
_WITH_FALSE_ALARM = re.compile(r"(\d[\d.e-]*) \(fa (\d[\d.e-]*)\)")


class Link(NamedTuple):
    """A fault that a test sees. A mark has no `detection` of its own."""

    detection: float | None = None
    false_alarm: float | None = None


def is_mark(cell: Cell) -> bool:
    return fold(cell) in _MARKS


def is_entry(cell: Cell) -> bool:
    """Whether a cell can stand in a matrix."""
    text = fold(cell)
    patterned = _SIGNED.fullmatch(text) or _WITH_FALSE_ALARM.fullmatch(text)
    numeric = any(each.unit in ("", "%") for each in readings(cell).values())
    return bool(text in _MARKS or text in _UNMARKED or patterned or numeric)


def read_links(
    sheet: Sheet, rows: Sequence[int], columns: Sequence[int], cells: Cells | None, log: Log
) -> dict[tuple[int, int], Link]:
    """The links in a block of cells, by (row, column). Each distinct cell is read once."""
    if cells not in (None, "probability", "percent", "marks"):
        raise FileError(f"cells= must be 'probability', 'percent' or 'marks', not {cells!r}.")
    counts = Counter(sheet.rows[row][column] for row in rows for column in columns)
    places = {sheet.rows[r][c]: (r, c) for r in reversed(rows) for c in reversed(columns)}
    meant: dict[Cell, Link] = {}
    bare: dict[Cell, float] = {}
    for cell in counts:
        text, place = fold(cell), places[cell]
        if is_blank(cell) or text in _UNMARKED:
            continue
        if _SIGNED.fullmatch(text):
            log.add("assumed", "A signed entry is a mark: a test fails in either direction.")
        if text in _MARKS or _SIGNED.fullmatch(text):
            meant[cell] = Link()
        elif both := _WITH_FALSE_ALARM.fullmatch(text):
            found = [readings(each).get(".") for each in both.groups()]
            if not all(each and each.value <= 1 for each in found):
                raise sheet.error(*place, f"{cell!r} needs two probabilities from 0 to 1.")
            meant[cell] = Link(*(each.value for each in found if each))
        else:
            figure = sheet.figure(*place)
            if not figure or figure.unit not in ("", "%") or not 0 <= figure.value <= 100:
                message = "is not a mark (1, X), a probability or a percentage. Correct it."
                raise sheet.error(*place, f"{as_text(cell)!r} {message}")
            if not figure.unit:
                bare[cell] = figure.value
            elif figure.value:
                meant[cell] = Link(figure.value / 100)
    large = [cell for cell, value in bare.items() if value > 1]
    if large and cells in (None, "probability"):
        small = sum(counts[cell] for cell, value in bare.items() if 0 < value <= 1)
        small += sum(counts[cell] for cell in meant)
        if cells or small >= sum(counts[cell] for cell in large) or max(bare.values()) <= 10:
            raise Question(
                f"{sheet.place(*places[large[0]])}: {as_text(large[0])} is above 1. Correct it, or "
                "pass cells='percent', or cells='marks' if any number but 0 is a mark.",
                "cells",
                ("percent", "marks"),
            )
        cells = "percent"
        log.add("assumed", "The numbers in the matrix are percentages of detection.")
    for cell, value in bare.items():
        if value and (cells == "marks" or (value == 1 and not cells)):
            meant[cell] = Link()
        elif value:
            meant[cell] = Link(value / 100 if cells == "percent" else value)
    if (gaps := [cell for cell in counts if is_blank(cell)]) and 0 in bare.values():
        count = sum(counts[cell] for cell in gaps)
        log.add(
            "assumed", f"{amount(count, 'empty cell')} taken as 0.", sheet.address(*places[gaps[0]])
        )
    return {
        (r, c): meant[cell] for r in rows for c in columns if (cell := sheet.rows[r][c]) in meant
    }


def strength(test: str, detection: float, false_alarm: float, miss: float) -> float:
    """The noisy-OR strength with which one fault alone fails the test this often."""
    if false_alarm + miss >= 1 or detection > 1 - miss + ROUNDING:
        raise ModelError(
            f"{test} cannot detect a fault with probability {detection:g}, with false alarms at "
            f"{false_alarm:g} and shared misses at {miss:g}. Lower those, or use "
            "misses='independent'.",
            test,
        )
    return min(max((detection - false_alarm) / (1 - miss - false_alarm), 0.0), 1.0)


def numbers_of_test(
    name: str, links: Mapping[str, Link], misses: str, false_alarm: float, non_detect: float
) -> dict[str, Any]:
    """The keywords of a test, under one of the three test models."""
    if false_alarm + non_detect >= 1:
        raise ModelError(
            f"{name} has false alarms at {false_alarm:g} and non-detects at {non_detect:g}, so it "
            "fails no more often with a fault than without. They must sum to less than 1.",
            name,
        )
    miss = 0.0 if misses == "independent" else non_detect
    strengths: dict[str, float | dict[str, float]] = {}
    for fault, (detection, own_alarm) in links.items():
        if misses == "line":
            fires = 1.0 if detection is None else detection
            strengths[fault] = {"ok": own_alarm, "failed": fires} if own_alarm else fires
        else:
            alone = 1 - non_detect if detection is None else detection
            strengths[fault] = strength(name, alone, false_alarm, miss)
    return {
        **{"states": TEST_STATES, "role": "test", "noisy_or": strengths},
        **{"leak": false_alarm, "miss": miss, "ratings": {"non_detect": non_detect}},
    }
