"""What was seen and done, and when."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError
from anticip.inference.evidence import Evidence, likelihood, scaled
from anticip.inference.layout import Layout
from anticip.model.curves import positive
from anticip.model.keywords import text

When = float | tuple[float, float]
Observations = Iterable[tuple[When, Evidence]] | Mapping[When, Evidence] | None
Events = Iterable[tuple[float, str]] | None
Allowed = NDArray[np.bool_]
MAX_TIMES = 1_000_000
ROUNDING = 1e-12  # times this near, in ratio, are the same time


def time_of(value: object, what: str) -> float:
    if (
        isinstance(value, Real)
        and not isinstance(value, np.timedelta64)
        and 0 <= float(value) < math.inf
    ):
        return float(value)
    raise EvidenceError(f"{what} must be a finite number of time units, 0 or more, not {value!r}.")


def times_of(values: ArrayLike) -> Floats:
    try:
        times = np.atleast_1d(np.asarray(values))
    except ValueError:
        times = np.array(None)
    if times.dtype.kind not in "fiu" or times.ndim != 1 or not len(times):
        raise EvidenceError(
            f"times must list numbers in the model's time unit, as np.linspace(0, 100) does; "
            f"got {values!r:.80}."
        )
    if len(times) > MAX_TIMES:
        raise EvidenceError(f"There are {len(times):,} times; ask for at most {MAX_TIMES:,}.")
    for extreme in (times.min(), times.max()):
        time_of(extreme.item(), "Each time")
    return times.astype(np.float64)


class Seen(NamedTuple):
    """One finding, from `start` to `end`. They are equal for an instant."""

    node: str
    finding: Any
    start: float
    end: float

    @property
    def label(self) -> str:
        if self.start == self.end:
            return f"at {self.start:.12g}, {self.node}"
        return f"from {self.start:.12g} to {self.end:.12g}, {self.node}"


def _pairs(items: Any, what: str, form: str) -> list[tuple[Any, Any]]:
    try:
        listed = items.items() if isinstance(items, Mapping) else () if items is None else items
        return [(first, second) for first, second in listed]
    except (TypeError, ValueError):
        raise EvidenceError(f"{what} must be a list such as [{form}], not {items!r:.80}.") from None


def sightings(observations: Observations) -> list[Seen]:
    found = []
    form = '(100, {"T1": "fail"}), ((110, 130), {"F1": "ok"})'
    for when, findings in _pairs(observations, "observations", form):
        if not isinstance(findings, Mapping):
            raise EvidenceError(f"observations must be a list such as [{form}].")
        ends = when if isinstance(when, tuple | list) and len(when) == 2 else (when, when)
        start, end = (time_of(each, "The time of an observation") for each in ends)
        if end < start:
            raise EvidenceError(f"The interval {when!r} ends before it starts. Swap its ends.")
        found += [Seen(*pair, start, end) for pair in findings.items() if pair[1] is not None]
    return found


Resets = list[tuple[float, str, float]]
"""Repairs and replacements: the time, the node, and the power of its survival curve afterwards."""


def resets_of(repairs: Events, replacements: Events, punish: float) -> Resets:
    return [
        (time_of(time, f"The time of the repair of {name}"), text(name, "A repaired node"), power)
        for events, power in ((repairs, positive(punish, "punish=")), (replacements, 1.0))
        for time, name in _pairs(events, "Repairs and replacements", '(120, "pump")')
    ]


def aligned(seen: list[Seen], resets: Resets) -> tuple[list[Seen], Resets]:
    """With times that differ only by rounding made equal, so that rounding can't reorder them."""
    times = {time for each in seen for time in each[2:]} | {each[0] for each in resets}
    same, first = {}, -1.0
    for time in sorted(times):
        same[time] = first = first if first >= time * (1 - ROUNDING) else time
    seen = [each._replace(start=same[each.start], end=same[each.end]) for each in seen]
    return seen, [(same[time], name, power) for time, name, power in resets]


@dataclass
class Record:
    """One node's history. `resets` maps a time to the power of the survival curve after it."""

    holds: list[tuple[float, float, Allowed]] = field(default_factory=list)
    resets: dict[float, float] = field(default_factory=dict)

    def allowed(self, start: float) -> Allowed | None:
        """The states that the node keeps to just after a time, if it is held."""
        masks = [mask for begin, end, mask in self.holds if begin <= start < end]
        return np.logical_and.reduce(masks) if masks else None

    def clock(self, start: float, age: float) -> tuple[float, float]:
        """Just after a time: what to add to the time to get the age, and the curve's power."""
        last = max((time for time in self.resets if time <= start), default=None)
        return (age, 1.0) if last is None else (-last, self.resets[last])


class History:
    """`looks[time][node]` is a likelihood, and `records[node]` holds intervals and repairs."""

    def __init__(self, layout: Layout, seen: Iterable[Seen], resets: Resets | None = None) -> None:
        self.looks: dict[float, dict[int, Floats]] = {}
        self.records: dict[int, Record] = {}
        self.log_scale = 0.0
        for each in seen:
            try:
                self._add(layout, each)
            except AnticipError as error:
                raise EvidenceError(f"In the observation {each.label}: {error}") from None
        for time, name, power in resets or ():
            self.record(layout.numbers[layout.nodes[name].name]).resets[time] = power

    def record(self, node: int) -> Record:
        return self.records.setdefault(node, Record())

    def _add(self, layout: Layout, seen: Seen) -> None:
        weights, scale = scaled(likelihood(layout.nodes[seen.node], seen.finding))
        node = layout.numbers[seen.node]
        if seen.start == seen.end:
            look = self.looks.setdefault(seen.start, {})
            look[node] = look.get(node, 1) * weights
            self.log_scale += scale
        elif scale or not np.isin(weights, (0, 1)).all():
            raise EvidenceError("Over an interval, give a state or Not(...), and no likelihoods.")
        else:
            self.record(node).holds.append((seen.start, seen.end, weights > 0))

    @property
    def moments(self) -> list[float]:
        """Every time at which something is seen or done, or starts or stops being seen."""
        found = {0.0, *self.looks}
        for record in self.records.values():
            found.update(record.resets, *(hold[:2] for hold in record.holds))
        return sorted(found)

    def snapped(self, times: Floats) -> Floats:
        """The times, with those that miss a moment only by rounding moved onto it."""
        moments = np.array(self.moments)
        near = moments[np.searchsorted(moments, times * (1 + ROUNDING), "right") - 1]
        return np.where(near >= times * (1 - ROUNDING), near, times)
