"""Lengths of time, and the windows that they bound. A tick is a nanosecond."""

import re
from datetime import timedelta
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

from anticip.errors import AnticipError, suggestion

SECOND = 10**9
MAX_TICKS = 4 * 10**18
"""126 years. The sum of a time and a bound then fits in 64 bits."""

_DAY = 86_400 * SECOND
_SPELLINGS = {
    1: "ns nanosecond nanoseconds",
    10**3: "us µs μs usec microsecond microseconds",
    10**6: "ms msec millis millisecond milliseconds",
    SECOND: "s sec secs second seconds",
    60 * SECOND: "min mins minute minutes",
    3600 * SECOND: "h hr hrs hour hours",
    _DAY: "d day days",
    7 * _DAY: "week weeks",
    _DAY * 1461 // 48: "month months",
    _DAY * 1461 // 4: "year years",
}
UNITS = {name: ticks for ticks, names in _SPELLINGS.items() for name in names.split()}
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
Duration = str | float | timedelta


class Window(NamedTuple):
    """A closed interval of distances, in ticks if `timed`, else in samples. `far` may be open."""

    near: int = 0
    far: int | None = None
    timed: bool = False

    def least(self, bound: int) -> int:
        """The shortest distance that counts as reaching a bound."""
        return bound - slack(bound) * self.timed

    def most(self, bound: int) -> int:
        """The longest distance that counts as within a bound."""
        return bound + slack(bound) * self.timed


def slack(ticks: int) -> int:
    """How far rounding may have moved a stamp that should lie this far from another."""
    # Seconds since 1970, as floats, are off by up to 240 ns; a true microsecond still counts.
    return min(500, ticks // 1000)


def unit_ticks(unit: str) -> int:
    if not isinstance(unit, str) or unit not in UNITS:
        raise AnticipError(
            f"{unit!r} is not a unit of time. Use ns, us, ms, s, min, h, d, week, month or year."
            + suggestion(unit, UNITS)
        )
    return UNITS[unit]


def duration_ticks(duration: Duration, keyword: str) -> int:
    """The ticks in "100ms", a timedelta or a number of seconds, given for `keyword`."""
    ticks = 0.0
    if isinstance(duration, timedelta):
        ticks = duration / timedelta(seconds=1) * SECOND
    elif isinstance(duration, Real):
        ticks = float(duration) * SECOND
    elif found := re.fullmatch(rf"\s*({NUMBER})\s*(\w*)\s*", str(duration)[:100]):
        ticks = float(found[1]) * unit_ticks(found[2] or "s")
    if not 1 <= ticks <= MAX_TICKS:
        raise AnticipError(f"{keyword}= must be a length of time such as '10s', not {duration!r}.")
    return round(ticks)


def spelled(bound: int, timed: bool) -> str:
    """A bound in words: "90 s", "2 h", "3 samples"."""
    if not timed:
        return f"{bound:,} sample{'' if bound == 1 else 's'}"
    for unit in ("d", "h", "min"):
        if bound and bound % UNITS[unit] == 0:
            return f"{bound // UNITS[unit]} {unit}"
    return f"{float(Fraction(bound, SECOND)):.15g} s"
