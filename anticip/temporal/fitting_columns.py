"""Telling which column of a table of lives holds what."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypedDict

from anticip.errors import listing, suggestion
from anticip.tables import Cell, Question, Sheet, Vocabulary, as_text, fold, is_blank


class Columns(TypedDict, total=False):
    """The titles of the columns, where they are not the usual ones."""

    time: str
    lower: str
    upper: str
    entry: str
    event: str
    censored: str
    status: str
    count: str | None
    failures: str
    suspensions: str


AGES = ("time", "lower", "upper", "entry")
FLAGS = ("event", "censored", "status")
TOTALS = ("total", "totals", "sum", "summe", "合计")
MEANINGS = {
    "time": "the age",
    "lower": "the last age seen working",
    "upper": "the first age seen failed",
    "entry": "the age at entry",
    "event": "whether it failed",
    "censored": "whether it was still working",
    "status": "the outcome",
    "count": "the number of parts",
    "failures": "the number failed",
    "suspensions": "the number still working",
}

# Model-labelled. "censor" and "cens" are a status: data sets use their 1 in both senses.
_TITLES = {
    "filler": "of, the, in, at, to, is, ha, has, was, or, de, la, du, zum, bis",
    "time": """time, age, life, lifetime, duration, ttf, =t, =x, time failure, failure time,
        time event, event time, survival time, state end time, exit, exit age, exit time, futime,
        hour, =hr, =h, day, week, month, year, minute, cycle, mile, mileage, km, distance, runtime,
        hour failure, cycle failure, day failure, operating hour, temps, durée, durée vie, zeit,
        lebensdauer, ausfallzeit, betriebsstunden, tiempo, tempo, 时间, 寿命""",
    "lower": """=lower, =left, =low, =xl, =l, lower bound, left bound, lower time, time lower,
        interval start, last inspected, last inspection, last good, last seen working""",
    "upper": """=upper, =right, =high, =xr, =r, upper bound, right bound, upper time, time upper,
        interval end, found failed, first seen failed""",
    "start": "=start, =from, =begin, start time, start age, tstart",
    "end": "=end, =stop, =until, =to, end time, stop time, end age, tstop",
    "entry": """entry, entry age, age entry, entry time, time entry, =enter, =tl, truncation,
        left truncation, truncation time, truncated""",
    "event": """=event, =failed, =failure, =fail, =observed, event observed, =dead, =death, =broken,
        =delta, failure flag, event flag, failure indicator, event indicator, =défaillance, =panne,
        =ausfall, =ausgefallen, =fallo, =falla, =falha, =失效""",
    "censored": """=censored, right censored, =suspended, =suspension, =survived, =survivor,
        =running, still running, still working, censored flag, =censuré, =zensiert, =censurado""",
    "status": """status, =state, state f s, =f s, =category, outcome, =result, censor, =cens,
        censoring, =c, event type, =état, statut, zustand, estado, 状态""",
    "count": """=count, quantity, qty, =n, frequency, freq, =weight, number state, number unit,
        number part, number item, =how many,
        unit count, anzahl, quantité, cantidad, quantidade, 数量""",
    "failures": "number failed, number failure, n failed, n failure, n event, failure count",
    "suspensions": """number censored, number suspended, number suspension, n censored, n censor,
        number survived, number survivor, censored count, suspension count""",
    "other": "id, serial, date, repair, downtime, name, mode, note, comment, model, calendar",
}
_WORDS = Vocabulary({field: {"all": titles} for field, titles in _TITLES.items()})
_OUTCOMES = {
    word.strip(): outcome
    for outcome, listed in {
        "failed": """f, fail, failed, failure, event, exact, observed, broken, dead, died, death,
            uncensored, not censored, defaillance, defaillant, panne, ausfall, ausgefallen, fallo,
            falla, falha, 失效, 故障""",
        "censored": """c, s, r, rc, censored, right, right censored, suspended, suspension, running,
            still running, working, still working, ok, operating, in service, survived, survivor,
            alive, not failed, unfailed, runout, run out, censure, zensiert, intakt, censurado""",
        "left": "l, lc, left, left censored",
        "interval": "i, ic, interval, interval censored",
    }.items()
    for word in listed.split(",")
}
_COUNTING = re.compile(r"number|units|items|parts|(?:number|no\.?|#) of \w+")
_HEADER_SEARCH = 50


def outcome_of(cell: Cell) -> str | None:
    """What a word such as F, S or "right-censored" says of a part."""
    return _OUTCOMES.get(fold(cell).replace("-", " ").replace("_", " "))


def _fields(sheet: Sheet, row: int, given: Mapping[str, str]) -> dict[str, dict[int, float]]:
    """For each field, the columns that may hold it, and how well their titles say so."""
    named = {fold(title): field for field, title in given.items()}
    found: dict[str, dict[int, float]] = {}
    for column, title in enumerate(sheet.rows[row]):
        if fold(title) in named:
            found.setdefault(named[fold(title)], {})[column] = 1.0
        elif title == "" or sheet.figure(row, column):
            continue
        elif field := _WORDS.whole(title):
            if field not in given:
                found.setdefault(field, {})[column] = 1.0
        elif "other" not in _WORDS.mentions(title) and (match := _WORDS.match(title)):  # noqa: SIM102
            if match.field not in given:
                found.setdefault(match.field, {})[column] = 0.5
    found.pop("other", None)
    return found


def find_header(sheet: Sheet, given: Mapping[str, str]) -> int | None:
    """The row that names an age and the most else, above the first row of numbers."""
    scores: dict[int, float] = {}
    for row in islice(sheet.used_rows(), _HEADER_SEARCH):
        found = _fields(sheet, row, given)
        if found.keys() & {"time", "upper", "end"}:
            scores[row] = sum(max(columns.values()) for columns in found.values())
    # Of equals, the one with a number right under it: the other is the sheet's title.
    return max(scores, key=lambda row: (scores[row], _tops_numbers(sheet, row)), default=None)


def _tops_numbers(sheet: Sheet, row: int) -> bool:
    below = next(sheet.used_rows(row + 1), None)
    return below is not None and any(sheet.figure(below, c) for c in range(sheet.width))


def header_row(sheet: Sheet, given: Mapping[str, str], number: int | None) -> int:
    if number is not None:
        return sheet.row_numbered(number)
    found = find_header(sheet, given)
    return next(sheet.used_rows()) if found is None else found


def assign(
    sheet: Sheet, header: int, rows: Sequence[int], given: Mapping[str, str], single: bool = False
) -> dict[str, int]:
    """The column of each field. With `single`, each row is one part."""
    titles = [as_text(cell) for cell in sheet.rows[header]]
    named, place = list(filter(None, titles)), sheet.place(header)
    found = _fields(sheet, header, given)
    for field in given.keys() - found.keys():
        hint = suggestion(given[field], named) or f" The columns are {listing(named)}."
        raise Question(f"{place}: no column {given[field]!r} for {field}=.{hint}", field, named)
    if given.keys() & {*FLAGS, "failures"}:  # the user has said which column tells the outcome
        others = {*FLAGS, "failures"} - given.keys() - {"censored" * ("failures" in given)}
        found = {field: columns for field, columns in found.items() if field not in others}
    at = {}
    for field, columns in found.items():
        most = max(columns.values())
        best = [column for column, score in columns.items() if score == most]
        if len(best) > 1:
            choices = [titles[column] for column in best]
            keyword = {"start": "entry", "end": "time"}.get(field, field)
            message = f"{listing(choices)} may each be {MEANINGS[keyword]}. Name one with"
            raise Question(f"{place}: {message} {keyword}=.", keyword, choices)
        at[field] = best[0]
    if "end" in at and not at.keys() & {"time", "upper"}:
        at["upper" if "lower" in at else "time"] = at["end"]
    if "start" in at and not at.keys() & {"lower", "entry"}:
        start = titles[at["start"]]
        raise Question(
            f"{place}: pass entry={start!r} if that is the age from which a part was watched, "
            f"or lower={start!r} if the part failed at some age after it. If neither, delete it.",
            "entry",
            [start],
        )
    at = {field: column for field, column in at.items() if field in MEANINGS}
    if not at.keys() & {"time", "upper"}:
        message = f"no column of ages is among {listing(named)}. Name it with time=."
        raise Question(f"{place}: {message}", "time", named)
    if single:
        at.pop("count", None)
    else:
        _ask_for_count(sheet, rows, titles, at)
    return _with_outcomes(sheet, rows, at)


def _ask_for_count(
    sheet: Sheet, rows: Sequence[int], titles: list[str], at: dict[str, int]
) -> None:
    """A column such as "Number of pumps" may count the parts, or be something else."""
    if at.keys() & {"count", "failures", "suspensions"}:
        return
    for column, title in enumerate(titles):
        if column in at.values() or not _COUNTING.fullmatch(fold(title)):
            continue
        numbers = [found.value for row in rows if (found := sheet.figure(row, column))]
        if len(numbers) == len(rows) and numbers != [i + 1 for i in range(len(rows))]:
            raise Question(
                f"{sheet.title}: pass count={title!r} if that is how many parts a row stands for, "
                "or count=None if each row is one part.",
                "count",
                [title, None],
            )


def _with_outcomes(sheet: Sheet, rows: Sequence[int], at: dict[str, int]) -> dict[str, int]:
    """What the cells settle: whether flags are counts, and which column says "failed"."""

    def cells(column: int) -> set[str]:
        return {fold(cell) for row in rows if not is_blank(cell := sheet.rows[row][column])}

    def counts(column: int) -> bool:
        return any((found := sheet.figure(row, column)) and found.value > 1 for row in rows)

    failed, kept = (
        next((field for field in pair if field in at), None)
        for pair in (("failures", "event"), ("suspensions", "censored"))
    )
    both = [at[field] for field in (failed, kept) if field]
    if at.keys() & {"failures", "suspensions"} or (len(both) == 2 and any(map(counts, both))):
        if not failed:
            raise Question(f"{sheet.title} counts no failures. Name them with failures=.")
        if "count" in at and not kept:
            raise Question(
                f"{sheet.title} counts both parts and failures. Give the number still working "
                "in a column of its own, and name it with suspensions=."
            )
        ages = {field: column for field, column in at.items() if field in AGES}
        return ages | dict(zip(("failures", "suspensions"), both, strict=False))
    if "status" in at and both and not all(map(outcome_of, cells(at["status"]))):
        del at["status"]  # some other status, since the outcome has a column of its own
    if not at.keys() & set(FLAGS):
        free = (column for column in range(sheet.width) if column not in at.values())
        for column in free:
            words = cells(column)
            if all(map(outcome_of, words)) and any(len(word) > 2 for word in words):
                return at | {"status": column}
    return at
