"""From each row's ratings and rates to its probabilities."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from anticip.formats.dmatrix.parts import EXPECTED_FAULTS, Log, Times, failed_at, rate_of
from anticip.formats.dmatrix.units import unit_of
from anticip.formats.fmea.columns import FRACTIONS, RATES, RATINGS, Header
from anticip.formats.fmea.rows import Row
from anticip.formats.fmea.scales import CHOICES, Scale, Stated, scale_of
from anticip.tables import Figure, Question, Sheet, as_text, fold, is_blank

_SLIPS = 0.1  # up to this share of ratings off the scale are slips; more are another scale
_SHORT_SCALE, _TELLING_ROWS = 5, 8


@dataclass
class Reading:
    """A rating read on a scale. `doubt` says why the scale seems to be the wrong one."""

    rating: str
    scale: Scale
    values: dict[int, float]
    off: list[tuple[int, int]]
    seen: list[str]
    doubt: str = ""


class Ratings:
    """The rating cells of the rows, apart from rows whose cells have slipped sideways."""

    def __init__(
        self, sheet: Sheet, header: Header, rows: list[Row], revised: bool, log: Log
    ) -> None:
        self.sheet, self.header, self.rows, self.log = sheet, header, rows, log
        self.cells: dict[str, dict[int, int]] = {rating: {} for rating in RATINGS}
        for rating, cells in self.cells.items():
            for name in (rating, f"{rating}_after")[: 1 + revised]:
                for c in header.fields.get(name, []):
                    cells.update({r.at: c for r in rows if not is_blank(sheet.rows[r.at][c])})
        self._drop_shifted()

    def _drop_shifted(self) -> None:
        shifted = {}
        for cells in self.cells.values():
            words = [at for at, c in cells.items() if not self.sheet.figure(at, c)]
            if len(words) * 4 <= len(cells):
                prose = (at for at in words if len(as_text(self.sheet.rows[at][cells[at]])) > 12)
                shifted.update({at: cells[at] for at in prose})
        for at, c in sorted(shifted.items()):
            text = "Text stands where a rating belongs, so the row's ratings seem shifted."
            self.log.add("left out", f"{text} They are not used.", self.sheet.address(at, c))
            for cells in self.cells.values():
                cells.pop(at, None)

    def numbers(self, rating: str) -> dict[int, float]:
        found = ((at, self.sheet.figure(at, c)) for at, c in self.cells[rating].items())
        return {at: figure.value for at, figure in found if figure}

    def _shown(self, row: int, column: int, stated: Stated | None) -> Figure | None:
        figure, known = self.sheet.figure(row, column), self.sheet.percents is not None
        stored = (known or stated == "percent") and self.sheet.is_fraction(row, column)
        return Figure(figure.value * 100, "%") if figure and not figure.unit and stored else figure

    def read(self, rating: str, stated: Stated | None) -> Reading:
        sheet, scale, cells = self.sheet, scale_of(rating, stated), self.cells[rating]
        meant = {
            a: scale.value(sheet.rows[a][c], self._shown(a, c, stated)) for a, c in cells.items()
        }
        off = [(at, cells[at]) for at, value in meant.items() if value is None]
        seen = sorted({as_text(sheet.rows[a][c]) for a, c in cells.items()}, key=_shortest_first)
        found = Reading(rating, scale, {a: v for a, v in meant.items() if v is not None}, off, seen)
        if len(off) > _SLIPS * len(cells):
            cell = as_text(sheet.rows[off[0][0]][off[0][1]])
            found.doubt = (
                f"{sheet.place(*off[0])}: {rating} {cell!r} is not on the {scale.name} scale"
            )
        elif stated is None and cells and rating != "severity":
            column = next(iter(cells.values()))
            place, title = sheet.place(self.header.rows[-1], column), self.header.titles[column]
            span = re.search(r"(\d+) ?(?:[-–~…]|\.{2,3}|to|bis|[aà]) ?(\d+)", title)
            unit = unit_of(title)
            if span and span.groups() != ("1", "10"):
                found.doubt = f"{place}: {title!r} is not the 1-10 scale"
            elif not span and unit.percent:
                found.doubt = f"{place}: {title!r} seems to hold percentages, not 1-10 ratings"
            elif not span and unit.name and rating == "occurrence":
                found.doubt = (
                    f"{place}: {title!r} seems to hold rates. If so, pass "
                    f"columns={{'rate': {title!r}}}. If it holds ratings, state their scale"
                )
            elif top := self._short_scale():
                found.doubt = f"{place}: no rating is above {top:g}, unlike on the 1-10 scale"
        return found

    def _short_scale(self) -> float | None:
        severities, *others = (self.numbers(rating) for rating in RATINGS[:3])
        top = max((v for each in (severities, *others) for v in each.values()), default=0)
        return top if len(severities) >= _TELLING_ROWS and top <= _SHORT_SCALE else None

    def _accept(self, rating: str, stated: Stated | None) -> dict[int, float]:
        found = self.read(rating, stated)
        if found.doubt and (rating != "severity" or stated is not None):
            raise Question(
                f"{found.doubt}. Pass {rating}= the scale from least to most serious, such as "
                f"{', '.join(map(repr, CHOICES[rating]))}, or a dict from rating to value. "
                "If severity runs backwards, pass severity= too.",
                rating,
                CHOICES[rating],
            )
        for at, c in found.off:
            text = f"{rating} {as_text(self.sheet.rows[at][c])!r} is not on the scale"
            self.log.add(
                "left out", f"{text}. Correct it, or pass {rating}=.", self.sheet.address(at, c)
            )
        if found.values and found.scale.table and rating != "severity":
            table = ", ".join(f"{k.upper()}: {v:.3g}" for k, v in found.scale.table.items())
            self.log.add("assumed", f"The {rating} ratings are the probabilities {table}.")
        return found.values

    def apply(self, stated: Mapping[str, Stated | None], tested: bool) -> None:
        """Give each row its probability, severity, detection and ratings as written."""
        chances = self._accept("occurrence", stated["occurrence"])
        if stated["occurrence"] == "relative":
            total = sum(chances.values()) or 1
            chances = {at: EXPECTED_FAULTS * weight / total for at, weight in chances.items()}
            self.log.add(
                "assumed", f"Occurrences are weights that sum to {EXPECTED_FAULTS} faults."
            )
        severities = self._accept("severity", stated["severity"])
        detections = self._accept("detection", stated["detection"]) if tested else {}
        written = {rating: self.numbers(rating) for rating in RATINGS}
        for row in self.rows:
            row.probability, row.severity = chances.get(row.at), severities.get(row.at)
            row.detection = detections.get(row.at)
            row.ratings = {name: each[row.at] for name, each in written.items() if row.at in each}
            if "rpn" not in row.ratings and len(row.ratings) == 3:
                row.ratings["rpn"] = math.prod(row.ratings.values())
            for name in (f"{rating}_after" for rating in RATINGS):
                for c in self.header.fields.get(name, []):
                    if figure := self.sheet.figure(row.at, c):
                        row.ratings[name] = figure.value


def _shortest_first(text: str) -> tuple[int, str]:
    return len(text), text


def _per(sheet: Sheet, rows: list[Row], column: int, title: str) -> int:
    """What a whole is written as. A spreadsheet stores 60% as 0.6, even under a title with %."""
    figures = (sheet.figure(row.at, column) for row in rows)
    return 100 if "%" in title and any(f and not f.unit and f.value > 1 for f in figures) else 1


def apply_rates(
    sheet: Sheet, header: Header, rows: list[Row], mission_time: float | None, times: Times
) -> float:
    """A row's failure rate or MTBF, times its mode's share, takes the place of its occurrence.

    Returns the time at which the rates give those probabilities.
    """
    columns = {n: header.fields[n][0] for n in (*RATES, *FRACTIONS) if n in header.fields}
    of_item: dict[tuple[str, ...], float] = {}
    of_mode = "rate" in columns and "mode" in fold(header.titles[columns["rate"]]).split()
    pers = {n: _per(sheet, rows, c, header.titles[c]) for n, c in columns.items() if n in FRACTIONS}
    for row in rows:
        fractions = {}
        for name, c in columns.items():
            if is_blank(sheet.rows[row.at][c]):
                continue
            if name in RATES:
                title = times.titled(sheet, row.at, c, header.titles[c])
                row.rates[name] = times.read(name, sheet, row.at, c, title)
                continue
            figure = sheet.figure(row.at, c)
            per = 100 if figure and "%" in figure.unit else pers[name]
            if not figure or not 0 <= figure.value <= per:
                raise sheet.error(
                    row.at, c, f"{header.titles[c]} must be from 0 to 1, or have a %."
                )
            fractions[name] = figure.value / per
        row.effect_probability = fractions.get("effect_probability")
        if (rate := rate_of(row.rates)) is not None:
            of_item[row.path[:-1]] = rate
        if "share" in fractions and row.path[:-1] in of_item and not of_mode:
            row.rates.pop("mtbf", None)
            row.rates["rate"] = of_item[row.path[:-1]] * fractions["share"]
    rates = {row.at: rate for row in rows if (rate := rate_of(row.rates)) is not None}
    time = times.mission(mission_time, list(rates.values()))
    for row in rows:
        if row.at in rates:
            row.probability = failed_at(time, rates[row.at], row.rates.get("mttr"))
    return time
