"""Reading a table of lives: when each part failed, or was last seen working."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anticip.errors import FileError, listing, suggestion
from anticip.model.distributions import Floats
from anticip.tables import (
    Question,
    Sheet,
    Source,
    as_text,
    choose_sheet,
    fold,
    is_blank,
    read_sheets,
)
from anticip.temporal import fitting_columns as columns
from anticip.temporal.fitting_columns import FLAGS, Columns

MAX_COUNT = 1e12  # in a row, so that sums of counts stay exact
_OPEN = ("*", "inf", "+inf", "-inf", "infinity", "∞", "nan")  # the missing end of an interval
_UNIT_TITLE = re.compile(r"(?:\w+ )?(?:units?|uom|unite|einheit|unidade?)")
_UNITS = {
    word: spellings.split()[0]
    for spellings in (
        *("seconds second sec", "minutes minute min", "hours hour hrs hr h std stunden heures"),
        *("days day d tage jours", "weeks week", "months month monate mois"),
        *("years year yrs yr y jahre ans", "cycles cycle", "km", "miles mile"),
    )
    for word in spellings.split()
}
_TRUTHS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "x", "oui", "ja", "si", "sim", "是"], True),
    **dict.fromkeys(["0", "false", "no", "n", "non", "nein", "nao", "否"], False),
    **{"vrai": True, "wahr": True, "faux": False, "falsch": False},
}


class Reading(Columns, total=False):
    """How to read the table."""

    codes: Mapping[object, str]
    all_failed: bool
    sheet: str | int
    header: int
    encoding: str
    decimal: str


@dataclass(frozen=True)
class LifeData:
    """`count` parts were watched from the age `entry`, and failed between `low` and `high`.

    The two are equal for a failure that was seen, and `high` is infinite for a survivor.
    """

    low: Floats
    high: Floats
    entry: Floats
    count: Floats
    source: str
    reading: str
    """Which columns were taken for what."""
    failed_new: str
    """The place of a failure at age 0, if there is one."""

    @property
    def tally(self) -> dict[str, float]:
        """How many parts there are of each kind."""
        bounded = (self.low < self.high) & (self.high < math.inf)
        kinds = {
            "failed": self.low == self.high,
            "right-censored": self.high == math.inf,
            "left-censored": bounded & (self.low == 0),
            "interval-censored": bounded & (self.low > 0),
            "left-truncated": self.entry > 0,
        }
        return {kind: float(self.count[rows].sum()) for kind, rows in kinds.items()}


def read_life_data(source: Source, options: Reading) -> LifeData:
    for keyword in options.keys() - Reading.__annotations__.keys():
        hint = suggestion(keyword, Reading.__annotations__) or " See help(fit_lifetime)."
        raise FileError(f"fit_lifetime has no keyword {keyword!r}.{hint}")
    sheets = read_sheets(source, encoding=options.get("encoding"), decimal=options.get("decimal"))
    given = {
        k: str(v) for k, v in options.items() if k in Columns.__annotations__ and v is not None
    }

    def has_lives(sheet: Sheet) -> bool:
        return columns.find_header(sheet, given) is not None

    sheet = choose_sheet(sheets, options.get("sheet"), has_lives, "lifetimes")
    return _Table(sheet, given, options).data()


class _Table:
    def __init__(self, sheet: Sheet, given: Mapping[str, str], options: Reading) -> None:
        self.sheet, self.unit = sheet, ""
        self.header = columns.header_row(sheet, given, options.get("header"))
        for row, why in sheet.ragged(self.header).items():
            if sheet.fields[row] > sheet.fields[self.header]:
                raise sheet.error(row, None, f"it {why}. Quote any number with a comma in it.")
        self.rows = [row for row in sheet.used_rows(self.header + 1) if not self._is_aside(row)]
        self.at = columns.assign(
            sheet, self.header, self.rows, given, options.get("count", "") is None
        )
        if not isinstance(options.get("codes", {}), Mapping):
            raise FileError("codes= must be a dict, as in codes={2: 'failed', 1: 'censored'}.")
        self.codes = {
            fold(str(code) if isinstance(code, bool | str) else float(code)): outcome  # type: ignore[arg-type]
            for code, outcome in options.get("codes", {}).items()
        }
        if odd := set(self.codes.values()) - {"failed", "censored", "left"}:
            raise FileError(f"codes= maps to 'failed', 'censored' or 'left', not {listing(odd)}.")
        self.titles = [as_text(cell) for cell in sheet.rows[self.header]]
        self.unused = [t for c, t in enumerate(self.titles) if t and c not in self.at.values()]
        self._check_units()
        sheet.require_results(self.header, self.at.values())
        if options.get("all_failed"):
            self.at = {field: column for field, column in self.at.items() if field not in FLAGS}
        elif self.unused and self._all_failed:
            raise Question(
                f"{sheet.title}: no column says which parts failed. Name one of "
                f"{listing(self.unused)} with event= or censored=, or pass all_failed=True.",
                "event",
                self.unused,
            )

    def _check_units(self) -> None:
        """Nothing is converted, so the titles and a column of units must name only one."""
        sheet = self.sheet
        units: dict[str, None] = {}
        ages = [column for field, column in self.at.items() if field in columns.AGES]
        places = [(self.header, column) for column in ages]
        for column, title in enumerate(self.titles):
            if _UNIT_TITLE.fullmatch(fold(title)):
                # Under "Unit", D and H may also be the names of two machines.
                cells = {fold(sheet.rows[row][column]) for row in self.rows} - {""}
                if cells <= _UNITS.keys() and any(len(cell) > 1 for cell in cells):
                    places += [(row, column) for row in self.rows]
        for row, column in places:
            words = re.findall(r"[^\W\d_]+", fold(sheet.rows[row][column]))
            if unit := next((_UNITS[word] for word in words if word in _UNITS), None):
                units[unit] = None
            if len(units) > 1:
                message = f"the ages are in both {listing(units)}. Restate them in one unit."
                raise sheet.error(row, column, message)

    @property
    def _all_failed(self) -> bool:
        return self.at.keys().isdisjoint([*FLAGS, "failures", "lower", "upper"])

    def _is_aside(self, row: int) -> bool:
        """A repeated header, a row of units under the header, or a line of totals."""
        cells = self.sheet.rows[row]
        filled = [fold(cell).strip("()[]") for cell in cells if not is_blank(cell)]
        if row == self.header + 1 and len({_UNITS.get(each, "") for each in filled} - {""}) == 1:
            return all(each in _UNITS for each in filled)
        first = next(cell for cell in cells if cell != "")
        return cells == self.sheet.rows[self.header] or fold(first).rstrip(":") in columns.TOTALS

    def data(self) -> LifeData:
        found = [(row, life) for row in self.rows for life in self._lives(row) if life[-1]]
        if not found:
            raise FileError(f"{self.sheet.title} has no lives under its header. Add some rows.")
        low, high, entry, count = np.array([life for _, life in found]).T
        new = next((self.sheet.place(row) for row, life in found if not life[1]), "")
        said = [f"{self.titles[c]!r} as {columns.MEANINGS[field]}" for field, c in self.at.items()]
        unused = f" Not used: {listing(self.unused)}." if self.unused else ""
        reading = f"Read {', '.join(said)}.{unused}"
        reading += " Every part is taken to have failed." * self._all_failed
        return LifeData(low, high, entry, count, self.sheet.title, reading, new)

    def _number(self, row: int, field: str) -> float | None:
        if (column := self.at.get(field)) is None:
            return None
        cell = self.sheet.rows[row][column]
        if is_blank(cell) or (field in ("lower", "upper") and fold(cell) in _OPEN):
            return None
        figure = self.sheet.figure(row, column)
        counted = field in ("count", "failures", "suspensions")
        if not figure or figure.value < 0 or (counted and figure.value % 1):
            wanted = "a whole number of parts" if counted else "an age: the time since new"
            message = f"{as_text(cell)!r} is not {wanted}, 0 or more. Correct it."
            raise self.sheet.error(row, column, message)
        if counted and figure.value > MAX_COUNT:
            message = f"{figure.value:g} parts is past the limit of {MAX_COUNT:g}. Correct it."
            raise self.sheet.error(row, column, message)
        unit = fold(figure.unit)
        if unit and not (unit[0].isalpha() and (counted or self._is_the_unit(unit))):
            message = f"{as_text(cell)!r} has a mark, or a second unit. Write plain numbers."
            raise self.sheet.error(row, column, message)
        return figure.value

    def _is_the_unit(self, unit: str) -> bool:
        unit = unit.removesuffix("s") if len(unit) > 2 else unit
        self.unit = self.unit or unit
        return self.unit == unit

    def _outcome(self, row: int, field: str) -> str:
        column = self.at[field]
        cell, title = self.sheet.rows[row][column], self.titles[column]
        figure = self.sheet.figure(row, column)
        word = fold(figure.value if figure and not figure.unit else cell)
        if word in self.codes:
            return self.codes[word]
        if word == "f" and self._spells_true_as_t:
            word = "false"
        if word in _TRUTHS and field != "status":
            return "failed" if _TRUTHS[word] == (field == "event") else "censored"
        if outcome := columns.outcome_of(word):
            return outcome
        if word in _TRUTHS:
            raise Question(
                f"{self.sheet.place(row, column)}: {as_text(cell)!r} under {title!r} may mean "
                f"failed or still working. Pass event={title!r} if 1 means failed, "
                f"censored={title!r} if 0 does, or else codes=.",
                "event",
                [title],
            )
        counts = f" If these are numbers of parts, pass failures={title!r}." * bool(figure)
        raise self.sheet.error(
            row,
            column,
            f"{as_text(cell)!r} does not say whether the part failed. Correct it, or pass "
            f"codes={{{as_text(cell)!r}: 'failed'}}, or 'censored' or 'left'.{counts}",
        )

    @cached_property
    def _spells_true_as_t(self) -> bool:
        """Beside a T, an F is false, and not a failure."""
        flags = [self.at[field] for field in FLAGS if field in self.at]
        return any(fold(self.sheet.rows[r][c]) == "t" for r in self.rows for c in flags)

    def _groups(self, row: int) -> dict[str, float]:
        """How many of the row's parts had each outcome; "" where only the ages tell."""
        if "failures" in self.at:
            numbers = (self._number(row, field) or 0.0 for field in ("failures", "suspensions"))
            return dict(zip(("failed", "censored"), numbers, strict=True))
        count = self._number(row, "count") if "count" in self.at else 1.0
        if count is None:
            raise self.sheet.error(row, self.at["count"], "the count is empty. Fill it in.")
        outcome, *others = {self._outcome(row, f) for f in FLAGS if f in self.at} or {""}
        if others:
            titles = listing(self.titles[self.at[field]] for field in FLAGS if field in self.at)
            message = (
                f"{titles} disagree on whether the part failed. Correct one, or if they are "
                "numbers of parts, name them with failures= and suspensions=."
            )
            raise self.sheet.error(row, None, message)
        return {outcome: count}

    def _lives(self, row: int) -> Iterator[tuple[float, float, float, float]]:
        if all(is_blank(self.sheet.rows[row][column]) for column in self.at.values()):
            return
        time, lower, upper, entry = (self._number(row, field) for field in columns.AGES)
        last = next((age for age in (upper, time, lower) if age is not None), None)
        if last is None:
            raise self.sheet.error(row, None, "it has no age. Fill it in, or delete the row.")
        if max(lower or 0, entry or 0) > last:
            message = f"the watch ends at {last:g}, before it starts. Give ages since new."
            raise self.sheet.error(row, None, message)
        open_ended = upper is None and time is None
        for outcome, count in self._groups(row).items():
            if outcome == "censored" or (open_ended and (not outcome or "failures" in self.at)):
                low, high = last, math.inf
            elif outcome == "left":
                low, high = 0.0, last
            elif lower is not None:
                low, high = lower, last
            elif outcome == "interval":
                raise self.sheet.error(row, None, "an interval needs lower= and upper= columns.")
            else:
                low, high = last if upper is None else 0.0, last
            if count and entry and entry == high:
                message = "the part fails as it enters, so it was never watched. Correct an age."
                raise self.sheet.error(row, None, message)
            yield max(low, entry or 0), high, entry or 0, count
