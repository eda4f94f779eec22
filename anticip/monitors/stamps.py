"""Time stamps: which column holds them, what they say, and the ticks between them."""

import datetime
import re
import warnings
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from anticip.errors import AnticipWarning, listing
from anticip.monitors.durations import MAX_TICKS, SECOND, UNITS, unit_ticks
from anticip.monitors.recording import Recording, SignalError, Title
from anticip.monitors.tape import Array
from anticip.tables import Question, as_text

# Model-labelled, the likeliest first.
_TITLES = (
    "timestamp|datetime|dateandtime|zeitstempel|horodatage",
    "time|zeit|uhrzeit|temps|heure|tiempo|hora|时间|timeutc|utctime",
    "elapsed(?:time)?|timeelapsed|stamp|epoch|unixtime|utc|date|datum|fecha|日期",
    "t|ts",
)
_TIME = [re.compile(f"(?:{names})(?:in)?({'|'.join(UNITS)})?") for names in _TITLES]
_DATE = ("date", "datum", "fecha", "日期")
_SERIAL_ORIGIN = np.datetime64("1899-12-30", "ms")
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d\d?):(\d\d(?:[.,]\d+)?) ?([AaPp][Mm])?")
_DATED = re.compile(r"\d+([-/.])\d+\1\d+|\d.*[^\W\d_]{3}.*\d|[^\W\d_]{3}.* \d+,? \d|\d{8}T\d")
TimeColumn = str | Sequence[str]


class Stamps(NamedTuple):
    """Numbers in a unit of `unit` ticks, or NumPy times. `place` names a row for an error."""

    values: Array
    unit: int
    place: Callable[[int], str]


@lru_cache(maxsize=1024)
def _likeness(name: str) -> tuple[int, str | None] | None:
    """How far down the list of titles for time this one is, and the unit that it states."""
    words, aside = Title.of(name)
    aside = aside.replace("μ", "u")
    if words in UNITS and len(words) > 5 and words.endswith("s"):
        return len(_TIME), words
    for rank, pattern in enumerate(_TIME):
        # T is a temperature.
        if (found := pattern.fullmatch(words)) and (rank < 3 or name.startswith("t")):
            return rank, found[1] or (aside if aside in UNITS else None)
    return None


def time_columns(
    recording: Recording, time: TimeColumn | None, signals: Collection[Any]
) -> list[Any]:
    """The column of stamps, or one of dates and one of times of day, or none."""
    if time:
        return [
            recording.named(n, "time") for n in (time if isinstance(time, list | tuple) else [time])
        ]
    columns, index = recording.columns, recording.index
    if index is not None and columns[index].dtype.kind in "Mm":
        return [index]
    names = [n for n in columns if isinstance(n, str) and not (recording.r2u2 and n in signals)]
    ranks = {name: found[0] for name in names if (found := _likeness(name))}
    best = [name for name in ranks if ranks[name] == min(ranks.values())]
    best = best or [name for name in names if columns[name].dtype.kind in "Mm"]
    if len(best) > 1:
        raise Question(
            f"{recording.title} may have its time stamps in {listing(best)}. "
            f"Choose one, as with time={best[0]!r}.",
            "time",
            best,
        )
    if best:
        dates = [name for name in ranks if name != best[0] and Title.of(name).words in _DATE]
        clock = dates and _CLOCK.fullmatch(_first_text(columns[best[0]]))
        return [dates[0], best[0]] if clock else best
    if index is not None and columns[index].dtype.kind in "iuf":
        return (
            [index]
            if pd.Index(columns[index]).is_monotonic_increasing or columns[index].dtype.kind == "f"
            else []
        )
    firsts = [name for name in [index, *names[:1]] if name is not None and name not in signals]
    return [name for name in firsts if _is_dated(_first_text(columns[name]))][:1]


def _first_text(cells: Array) -> str:
    return next((str(cell) for cell in cells if cell != ""), "")[:100]


def _is_dated(text: str) -> bool:
    return bool(_DATED.match(text) or _CLOCK.fullmatch(text))


def read_stamps(
    recording: Recording, names: list[Any], unit: str | None, dayfirst: bool | None
) -> Stamps:
    name = names[-1]
    values = recording.columns[name]

    def place(row: int) -> str:
        return recording.place(row, name)

    if len(names) > 1:
        days = _dates(recording, names[0], dayfirst)
        values = days + (values if values.dtype.kind == "m" else _durations(values))
    elif values.dtype.kind in "OU" and len(values):
        values = _parsed(recording, name, dayfirst)
    elif values.dtype == np.float32:
        values = values.astype(str).astype(np.float64)  # 0.1 as it was typed, not 0.100000001
    elif values.dtype in ("M8[M]", "M8[Y]"):
        values = values.astype("M8[D]")
    elif values.dtype.kind not in "fMm":
        values = values.astype(np.int64)
    if not (valid := np.isfinite(values)).all():
        row = int(valid.argmin())
        cell = recording.columns[name][row]
        said = (
            "is missing"
            if pd.isna(cell) or cell == ""
            else f"{str(cell)[:40]!r} is not like the others"
        )
        raise SignalError(f"{place(row)}: the time stamp {said}. Correct it, or delete the row.")
    if unit is None and isinstance(name, str):
        beneath = recording.units.get(name)
        unit = (_likeness(name) or (0, None))[1] or (beneath if beneath in UNITS else None)
    if values.dtype.kind in "if" and len(values):
        if recording.habits.serial is None:
            recording.habits.serial = _are_day_counts(recording, name, values, unit)
        if recording.habits.serial:
            values = _SERIAL_ORIGIN + np.rint(values * 86_400_000.0).astype("m8[ms]")
    return Stamps(values, SECOND if unit is None else unit_ticks(unit), place)


def _are_day_counts(recording: Recording, name: Any, values: Array, unit: str | None) -> bool:
    """In a spreadsheet, a column of dates that loses its format counts days from 1900."""
    in_range = bool(values.min() > 25_000 and values.max() < 75_000)
    if unit is not None:
        return in_range and unit_ticks(unit) == UNITS["d"]
    if in_range and Title.of(str(name)).words.startswith(_DATE):
        return True
    if in_range and _are_seconds_in_days(values):
        raise Question(
            f"{recording.place(0, name)}: {values[0]} may be a spreadsheet's date, or seconds. "
            "Pass time_unit='d' for the first or time_unit='s' for the second.",
            "time_unit",
            "ds",
        )
    if values[0] > 1e11:
        warnings.warn(
            f"{recording.title} has time stamps above 1e11, which are taken as seconds. "
            "If they are not, pass time_unit='ms', 'us' or 'ns'.",
            AnticipWarning,
            stacklevel=3,
        )
    return False


def _are_seconds_in_days(values: Array) -> bool:
    """Whether stamps that are not round as seconds all fall on whole seconds as days."""

    def whole(numbers: Array, within: float) -> bool:
        return bool((abs(numbers - np.rint(numbers)) < within).all())

    return len(values) > 4 and whole(values * 86_400, 0.05) and not whole(values * 1e4, 1e-4)


def _parsed(recording: Recording, name: Any, dayfirst: bool | None) -> Array:
    cells = recording.columns[name]
    if isinstance(cells[0], datetime.timedelta):
        return pd.to_timedelta(cells, errors="coerce").to_numpy()
    text = _first_text(cells)
    if _CLOCK.fullmatch(text):
        return _durations(cells)
    if _DATED.match(text):
        return _dates(recording, name, dayfirst)
    if text.isdigit() and len(text) > 15:
        try:
            return cells.astype(np.int64)  # nanoseconds since 1970 have more digits than a float
        except (ValueError, TypeError, OverflowError):
            pass
    try:
        return recording.numbers(name)
    except Question as error:
        if error.keyword:
            raise
        reason = str(error).partition(" is not a number")[0]
        raise SignalError(f"{reason} is not a time stamp. Correct it, or pass time=.") from None


def _durations(cells: Array) -> Array:
    """Times of day, or elapsed hours, minutes and seconds."""
    result = np.full(len(cells), np.timedelta64("NaT", "ns"))
    for row, cell in enumerate(cells):
        if found := _CLOCK.fullmatch(str(cell)):
            hours = int(found[1] or 0)
            if found[4]:
                if not found[1]:
                    found = _CLOCK.fullmatch(f"{found[2]}:{found[3][:2]}:00{found[4]}") or found
                hours = int(found[1]) % 12 + 12 * (found[4].lower() == "pm")
            elif not found[1] and found[3].isdigit():
                # In a spreadsheet 13:30 is hours and minutes, and 13:30.5 minutes and seconds.
                result[row] = (int(found[2]) * 60 + int(found[3])) * 60 * SECOND
                continue
            seconds = round(float(found[3].replace(",", ".")) * SECOND)
            result[row] = (hours * 60 + int(found[2])) * 60 * SECOND + seconds
    return result


def _dates(recording: Recording, name: Any, dayfirst: bool | None) -> Array:
    """Dates and times, in UTC if they state a zone, and NaT where a cell is none."""
    cells, habits = recording.columns[name], recording.habits
    if cells.dtype.kind == "M":
        return cells
    texts = pd.Series([as_text(str(cell)) for cell in cells], dtype=object)
    first = _first_text(cells)
    if re.search(r":\d\d,\d", first):
        texts = texts.str.replace(r"(?<=:\d\d),(?=\d)", ".", regex=True)
    year_first = re.match(r"\d{4}", first)

    def reading(day_leads: bool) -> Array:
        with warnings.catch_warnings(action="ignore"):
            layout = "ISO8601" if year_first else guess_datetime_format(texts.iloc[0], day_leads)
            found = pd.to_datetime(
                texts, format=layout or "mixed", dayfirst=day_leads, errors="coerce", utc=True
            )
            if found.isna().any():
                found = pd.to_datetime(
                    texts, format="mixed", dayfirst=day_leads, errors="coerce", utc=True
                )
        return pd.DatetimeIndex(found).tz_convert(None).to_numpy()

    leading = re.match(r"\d\d?([-/.])\d\d?\1", first)
    if not leading:
        return reading(False)
    pairs = texts.str.extract(r"^(\d\d?)\D(\d\d?)\D").astype(float).to_numpy()
    shown: Any = pairs > 12
    if habits.dayfirst is not None:
        shown[0, 0 if habits.dayfirst else 1] = True
    days = shown.any(axis=0)
    if days.all():
        place = recording.place(int(shown.argmax(axis=0).max()), name)
        raise SignalError(
            f"{place}: some dates start with the day and some with the month. Use one order."
        )
    if (pairs[:, 0] == pairs[:, 1]).all():
        return reading(True)
    if not days.any() and dayfirst is None and leading[1] != ".":
        raise Question(
            f"{recording.place(0, name)}: {first!r} may start with the day or with the month. "
            "Pass dayfirst=True or dayfirst=False.",
            "dayfirst",
            (True, False),
        )
    habits.dayfirst = bool(days[0]) if days.any() else dayfirst is not False
    return reading(habits.dayfirst)


def elapsed(stamps: Stamps, origin: Any = None, previous: Any = None) -> Array:
    """The ticks since `origin`, by default the first stamp. `previous` came before these."""
    values = stamps.values
    if not len(values):
        return np.empty(0, np.int64)
    if origin is None:
        origin = previous = values[0]
    if len({kind if kind in "Mm" else "" for kind in (values.dtype.kind, origin.dtype.kind)}) > 1:
        reason = (
            f"{values[0]} is not the same kind of time stamp as the first, {origin}. Use one kind."
        )
        raise SignalError(f"{stamps.place(0)}: {reason}")
    backwards = values[1:] < values[:-1]
    if values[0] < previous or backwards.any():
        row = 0 if values[0] < previous else int(backwards.argmax()) + 1
        raise SignalError(
            f"{stamps.place(row)}: time runs backwards, to {values[row]} after "
            f"{values[row - 1] if row else previous}. Sort the rows, or if a new run starts here, "
            "pass run= the column that tells the runs apart."
        )
    timely = values.dtype.kind in "Mm"
    if timely:
        length = (values[-1] - origin) / np.timedelta64(1, "s") * SECOND
    else:
        length = (float(values[-1]) - float(origin)) * stamps.unit
    if not 0 <= length <= MAX_TICKS:
        raise SignalError(
            f"{stamps.place(len(values) - 1)}: this is over 126 years after the first stamp. "
            "Correct it, or if the stamps are not in seconds, pass time_unit='ms', 'us' or 'ns'."
        )
    since: Array = values - origin
    if timely:
        return since.astype("m8[ns]").view(np.int64)
    ticks = since * stamps.unit
    return np.rint(ticks).astype(np.int64) if ticks.dtype.kind == "f" else ticks
