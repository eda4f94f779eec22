"""What the D-matrix and FMEA importers share: names, rates, placeholders and the report."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

from anticip.errors import FileError
from anticip.formats.dmatrix.units import HOURS, Unit, is_unit, unit_of
from anticip.model import Remark, Report
from anticip.model.report import RemarkKind
from anticip.tables import Question, Sheet, as_text, fold, is_blank

PLACEHOLDER = 0.01
EXPECTED_FAULTS = 0.1
_LABEL = 44
_UNIT_TITLES = ("unit", "units", "uom", "unite", "einheit", "unidad", "unidade", "单位")


class Log:
    """The remarks of one import."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.remarks: list[Remark] = []
        if sheet.encoding:
            self.add("assumed", f"The text is {sheet.encoding}. If it looks wrong, pass encoding=.")

    def add(self, kind: RemarkKind, text: str, place: str = "", nodes: Iterable[str] = ()) -> None:
        self.remarks.append(Remark(kind, text, place, tuple(nodes)))

    def report(self) -> Report:
        order = ("summary", "conflict", "assumed", "left out", "suggestion")
        remarks = sorted(dict.fromkeys(self.remarks), key=lambda each: order.index(each.kind))
        return Report(self.sheet.title, tuple(remarks))


def qualified(paths: Sequence[Sequence[str]]) -> list[str]:
    """Name each (subsystem, item, fault) by as few of its last parts as tell it from the rest."""
    counts = Counter(tuple(map(fold, path[i:])) for path in paths for i in range(len(path)))

    def name(path: Sequence[str]) -> str:
        tails = (path[i:] for i in reversed(range(len(path))))
        return ": ".join(next((t for t in tails if counts[tuple(map(fold, t))] == 1), path))

    return [name(path) for path in paths]


def unused(name: str, role: str, taken: Mapping[str, object]) -> str:
    """The name, with its role if another node has it."""
    while name in taken:
        name = f"{name} ({role})"
    return name


def label(name: str) -> str:
    """A long name's start and end, since like names mostly differ at one of them."""
    if len(name) <= _LABEL:
        return ""
    return f"{name[:26].rsplit(' ', 1)[0]} … {name[-17:].split(' ', 1)[-1]}"


def placeholder(known: Iterable[float]) -> float:
    """A stand-in probability that neither swamps the known ones nor hides among them."""
    return statistics.median([each for each in known if each > 0] or [PLACEHOLDER])


def checked(value: object, keyword: str, most: float = math.inf) -> float:
    """A keyword's number, which must be from 0 to `most`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not 0 <= float(value) <= most:
        span = f"from 0 to {most:g}" if most < math.inf else "of 0 or more"
        raise FileError(f"{keyword}= must be a number {span}, not {value!r}.")
    return float(value)


class Times:
    """Reads rates and times in the model's unit, and settles the model's `now`."""

    def __init__(self, time_unit: str, rate_per: float | None, log: Log) -> None:
        if not isinstance(time_unit, str):
            raise FileError(f"time_unit= must be a name such as 'hour', not {time_unit!r}.")
        self.unit, self.log = time_unit, log
        self.rate_per = None if rate_per is None else checked(rate_per, "rate_per")
        self._heads: dict[tuple[str, int, str], int | None] = {}

    def titled(self, sheet: Sheet, row: int, column: int, title: str) -> str:
        """A figure's title, with the unit from a row of units or from a column of them."""
        key, rows = (sheet.title, column, title), sheet.rows
        if key not in self._heads:
            above = (r for r in reversed(range(row)) if as_text(rows[r][column]) == title)
            self._heads[key] = next(above, None)
        if (head := self._heads[key]) is None:  # the title starts the row
            at = next((c for c in range(column - 1) if rows[row][c] == title), None)
            said = "" if at is None else rows[row][at + 1]
        else:
            said = rows[head + 1][column]
            beside = column + 1 < sheet.width and fold(rows[head][column + 1]) in _UNIT_TITLES
            if beside and not is_blank(own := rows[row][column + 1]):
                if not unit_of(as_text(own)).name and not unit_of(title).name and own != "%":
                    raise sheet.error(row, column + 1, f"{own!r} is no known unit of {title}.")
                said = own if is_unit(own) else f"per {own}" if unit_of(str(own)).name else said
        return f"{title} ({said})" if is_unit(said) and not unit_of(title).name else title

    def _length(self, unit: Unit, place: str) -> float | None:
        """How many of the model's units this one lasts."""
        own = unit_of(self.unit).name
        if unit.name is None or unit.name == own:
            return 1 if unit.name else None
        if unit.name in HOURS and own in HOURS:
            return HOURS[unit.name] / HOURS[str(own)]
        raise Question(
            f"{place}: {unit.name}s cannot be converted to {self.unit}s. Pass "
            f"time_unit={unit.name!r}, or restate the figures in {self.unit}s.",
            "time_unit",
            [unit.name],
        )

    def read(self, field: str, sheet: Sheet, row: int, column: int, title: str) -> float:
        """A rate, MTBF or MTTR, in the unit that its cell or title gives."""
        figure, place = sheet.figure(row, column), sheet.place(row, column)
        unit = unit_of(figure.unit if figure else "")
        known = unit.name or unit.multiple or (unit.percent and field == "rate")
        if not figure or (figure.unit and not known) or figure.value < 0:
            cell = as_text(sheet.rows[row][column])
            raise sheet.error(row, column, f"{cell!r} is no {field}. Write a number, 0 or more.")
        if not unit.name:
            said = unit_of(title)
            percent = unit.percent or (said.percent and not sheet.is_fraction(row, column))
            unit = Unit(said.name, unit.multiple or said.multiple, percent)
        length = self._length(unit, place)
        if field != "rate":
            if not figure.value and field != "mission_time":
                raise sheet.error(row, column, f"the {field} is 0. Correct it or leave it empty.")
            span = (unit.multiple or 1) * (length or 1)
            if unit.multiple:
                self.log.add("assumed", f"{title} counts steps of {span:,.10g} {self.unit}(s).")
            elif not length:
                self.log.add("assumed", f"{title} is in {self.unit}s, the model's time_unit.")
            return figure.value * span
        per = self.rate_per or unit.multiple
        if not per and not length and (figure.value >= 1 or unit.percent):
            raise Question(
                f"{place}: a rate of {figure.value:g} has no unit. Pass "
                f"rate_per=1e6 if it is per million {self.unit}s, or rate_per=1.",
                "rate_per",
                (1, 1e6, 1e9),
            )
        span = (per or 1) * (length or 1) * (100 if unit.percent else 1)
        self.log.add("assumed", f"{title} counts failures in {span:,.10g} {self.unit}(s).")
        return figure.value / span

    def mission(self, given: float | None, rates: Sequence[float]) -> float:
        """The model's `now`, at which rates give priors."""
        if given is not None:
            return checked(given, "mission_time")
        time = usual_mission(rates)
        if time:
            self.log.add(
                "assumed",
                f"model.now is {time:.4g} {self.unit}s, by when {EXPECTED_FAULTS} "
                "failures are expected. Pass mission_time= to change it.",
            )
        return time


def usual_mission(rates: Sequence[float]) -> float:
    """The time assumed where none is given. It is the same in any unit."""
    return EXPECTED_FAULTS / sum(rates) if any(rates) else 0.0


def rate_of(figures: Mapping[str, float]) -> float | None:
    return figures.get("rate", 1 / figures["mtbf"] if figures.get("mtbf") else None)


def failed_at(time: float, rate: float, mttr: float | None) -> float:
    """P(failed) for a part that started new, and is repaired if it has an MTTR."""
    total = rate + (1 / mttr if mttr else 0)
    return -math.expm1(-total * time) * rate / total if total else 0.0
