"""What the D-matrix and FMEA importers share: names, rates, placeholders and the report."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

from anticip.errors import FileError, listing
from anticip.model import Remark, Report
from anticip.model.report import RemarkKind
from anticip.tables import Question, Sheet, as_text, fold

PLACEHOLDER = 0.01
EXPECTED_FAULTS = 0.1
_LABEL = 44
_HOURS = {"second": 1 / 3600, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168}
_HOURS |= {"month": 730, "year": 8760}
_SPELT = {
    "second": r"sec|seconds?|^s$",
    "minute": r"mins?|minutes?",
    "hour": r"h|hrs?|hours?|heures?|std|stunden?|horas?|小时",
    "day": r"days?|jours?|tagen?|tage?|dias?|^d$|天",
    "week": r"weeks?",
    "month": r"months?|mois|monate?|mes|meses",
    "year": r"yrs?|years?|ans?|jahre?|anos?|^y$|年",
}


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
        self.unit, self.log = time_unit, log
        self.rate_per = None if rate_per is None else checked(rate_per, "rate_per")

    def _length(self, text: str) -> float | None:
        """How many of the model's units the unit in the text lasts."""
        text = fold(text)
        unit = next((u for u, s in _SPELT.items() if re.search(rf"\b(?:{s})\b", text)), None)
        if re.search(r"\b(fits?|fpmh)\b", text):
            unit = "hour"
        own = _HOURS.get(self.unit.removesuffix("s"))
        if unit and own is None:
            raise FileError(f"time_unit= must be one of {listing(_HOURS)} to convert {text!r}.")
        return _HOURS[unit] / own if unit and own else None

    def read(self, field: str, sheet: Sheet, row: int, column: int, title: str) -> float:
        """A rate, MTBF or MTTR, in the unit that its cell or title gives."""
        figure = sheet.figure(row, column)
        own = self._length(figure.unit) if figure else None
        if not figure or (figure.unit and not own) or figure.value < 0:
            cell = as_text(sheet.rows[row][column])
            raise sheet.error(row, column, f"{cell!r} is no {field}. Write a number, 0 or more.")
        length = own or self._length(title)
        if field != "rate":
            if not figure.value and field != "mission_time":
                raise sheet.error(row, column, f"the {field} is 0. Correct it or leave it empty.")
            if not length:
                self.log.add("assumed", f"{title} is in {self.unit}s, the model's time_unit.")
            return figure.value * (length or 1)
        per = self.rate_per or _multiple(fold(f"{figure.unit} {title}"))
        if not per and not length and figure.value >= 1:
            raise Question(
                f"{sheet.place(row, column)}: a rate of {figure.value:g} has no unit. Pass "
                f"rate_per=1e6 if it is per million {self.unit}s, or rate_per=1.",
                "rate_per",
                (1, 1e6, 1e9),
            )
        span = (per or 1) * (length or 1)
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


def _multiple(text: str) -> float | None:
    if power := re.search(r"(?:\b10\s?\^?\s?|\b1?e)[-−+]?0?([3-9])(?!\d)", text):
        return float(10 ** int(power[1]))
    if re.search(r"\bfits?\b|billion", text):
        return 1e9
    if re.search(r"fpmh|million|millon|milh|\bmio\b|百万", text):
        return 1e6
    count = re.search(r"\b1(?:[, .]?000)+\b", text)
    return float(re.sub(r"\D", "", count[0])) if count else None


def rate_of(figures: Mapping[str, float]) -> float | None:
    return figures.get("rate", 1 / figures["mtbf"] if figures.get("mtbf") else None)


def failed_at(time: float, rate: float, mttr: float | None) -> float:
    """P(failed) for a part that started new, and is repaired if it has an MTTR."""
    total = rate + (1 / mttr if mttr else 0)
    return -math.expm1(-total * time) * rate / total if total else 0.0
