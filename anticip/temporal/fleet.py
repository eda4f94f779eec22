"""`forecast` for a fleet: each unit has its own ages, observations and repairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError, TooWide, listing
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.model import Model, Snapshot
from anticip.tables import label_text
from anticip.temporal import convoy
from anticip.temporal.ages import Ages, AgeTable, read_ages, with_ages
from anticip.temporal.convoy import Convoy
from anticip.temporal.convoy_smoothing import Anchors
from anticip.temporal.fleet_beliefs import MOST_VALUES, FleetBeliefs, Units, distinct
from anticip.temporal.history import History, aligned, resets_of, sightings
from anticip.temporal.persistence import Persistence
from anticip.temporal.sharing import blaming, shared_out

Answer = tuple[Floats, float, Floats | None]


class Member(NamedTuple):
    """A unit. `events` are its `observations`, `repairs` and `replacements`."""

    label: Any
    ages: Ages
    events: dict[str, Any]


class Request(NamedTuple):
    """What the units share. `alone` is `forecast`, and `options` are its other keywords."""

    snapshot: Snapshot
    times: Floats
    options: dict[str, Any]
    alone: Callable[..., Beliefs]


def forecast_fleet(
    request: Request, events: dict[str, Any], ages: AgeTable | None, unit: str | None, client: Any
) -> FleetBeliefs:
    snapshot, times = request.snapshot, request.times
    members, layout = _members(snapshot, events, ages, unit), Layout(snapshot.nodes)
    if (size := len(members) * len(times) * layout.width) > MOST_VALUES:
        raise TooWide(
            f"The answer would hold over {MOST_VALUES:,} numbers. Ask for fewer times or units.",
            size,
        )
    answers = shared_out(partial(_answers, request), members, client)
    return FleetBeliefs(
        Units([member.label for member in members], [times] * len(members)),
        [Beliefs(layout, v, log, error, times, snapshot.time_unit) for v, log, error in answers],
    )


def _members(
    snapshot: Snapshot, events: dict[str, Any], ages: AgeTable | None, unit: str | None
) -> list[Member]:
    own = {
        keyword: found
        for keyword, given in events.items()
        if (found := _by_unit(keyword, given, unit)) is not None
    }
    shared = {k: _listed(given) for k, given in events.items() if k not in own}
    named = {label_text(label): label for each in own.values() for label in each}
    own = {k: dict(zip(distinct(x), map(_listed, x.values()), strict=True)) for k, x in own.items()}
    table = None if ages is None else read_ages(ages, snapshot, unit)
    if table:
        for keyword, given in shared.items():
            _check_times(keyword, given, table.labels)
        for label in named.values():
            table.of(label)  # a misspelt unit would lose its observations
    if not (labels := table.labels if table else list(named.values())):
        raise AnticipError("The fleet has no units. Give ages=, or observations for each unit.")
    return [
        Member(
            label,
            table.of(label) if table else {},
            shared | {keyword: each.get(label_text(label)) for keyword, each in own.items()},
        )
        for label in labels
    ]


def _check_times(keyword: str, given: Any, labels: Sequence[Any]) -> None:
    """A dict whose keys are taken for times must not be one whose keys are units."""
    if isinstance(given, Mapping) and given and {*map(label_text, given)} <= {*distinct(labels)}:
        unit, event = next(iter(given.items()))
        raise EvidenceError(
            f"The keys of the {keyword} are units, but they have no times. Give each unit a list, "
            f"as in {{{unit!r}: [(time, {event!r:.60})]}}, or give one such list for all."
        )


def _listed(events: Any) -> Any:
    """The same events, in a form that can be read twice."""
    return list(events) if isinstance(events, Iterable) and iter(events) is events else events


def _by_unit(keyword: str, given: Any, unit: str | None) -> Mapping[Any, Any] | None:
    """Each unit's own events, or None if these are for all."""
    if isinstance(given, pd.DataFrame):
        return _from_frame(keyword, given, unit or "unit")
    if not isinstance(given, Mapping) or not given:
        return None
    # A dict may also go from times to findings, or to the nodes that were repaired.
    timed = all(
        isinstance(each, str) or (isinstance(each, Mapping) and all(type(k) is str for k in each))
        for each in given.values()
    )
    return None if timed else given


def _from_frame(keyword: str, frame: pd.DataFrame, unit: str) -> dict[Any, list[Any]]:
    needed = [unit, "time", *["node"] * (keyword != "observations")]
    if levels := [name for name in frame.index.names if name in needed and name not in frame]:
        frame = frame.reset_index(levels)
    if not frame.columns.is_unique or any(name not in frame for name in needed):
        raise EvidenceError(
            f"A table of {keyword} needs the columns {listing(needed)}, and no title twice. "
            f"It has {listing(frame.columns)}. unit= names the column of units."
        )
    if (empty := frame[unit].isna()).any():
        raise EvidenceError(f"Row {empty.idxmax()!r} of the {keyword} has no {unit}. Fill it in.")
    found: dict[Any, list[Any]] = {}
    labels: dict[str, Any] = {}  # 12 and "12" are one unit
    for row in frame.to_dict("records"):
        label, time = row.pop(unit), row.pop("time")
        label = labels.setdefault(label_text(label), label)
        seen = {
            node: cell
            for node, cell in row.items()
            if pd.isna(cell) is not True and not (isinstance(cell, str) and not cell)
        }
        found.setdefault(label, []).append((time, row["node"] if needed[2:] else seen))
    return found


def _answers(request: Request, members: Sequence[Member]) -> list[Answer]:
    """Together where the units can share a circuit, and else one by one."""
    persistence, options = Persistence(Layout(request.snapshot.nodes)), request.options
    histories, kinds = [], dict[frozenset[int], list[int]]()
    for at, (label, _, events) in enumerate(members):
        with blaming(label):
            resets = resets_of(events["repairs"], events["replacements"], options["punish"])
            history = History(
                persistence.layout, *aligned(sightings(events["observations"]), resets)
            )
        histories.append(history)
        if options["method"] != "approximate" and convoy.fits(persistence, history):
            kinds.setdefault(frozenset().union(*history.looks.values()), []).append(at)
    found: dict[int, Answer] = {}

    def together(observed: Iterable[int], places: list[int]) -> bool:
        try:
            ready = Convoy(persistence, set(observed), len(places) * len(request.times))
        except TooWide:
            return False
        loads = np.cumsum([len(histories[at].looks) + 1 for at in places]) // ready.room
        for part in np.split(np.array(places), 1 + np.flatnonzero(np.diff(loads))):
            anchors = Anchors([histories[at] for at in part], [members[at].ages for at in part])
            values, logs, trusted = ready.forecast(anchors, request.times, options["filtered"])
            for row, at in zip(np.flatnonzero(trusted), part[trusted].tolist(), strict=True):
                found[at] = values[row], float(logs[row]) if histories[at].looks else 0.0, None
        return True

    everyone = sorted(at for places in kinds.values() for at in places)
    if everyone and not together(frozenset().union(*kinds), everyone) and len(kinds) > 1:
        for observed, places in kinds.items():
            if places[1:]:
                together(observed, places)
    alike: dict[object, Answer] = {}
    for at, member in enumerate(members):
        if at not in found:
            key = tuple(member.ages.items()), tuple(map(id, member.events.values()))
            found[at] = alike[key] = alike.get(key) or _alone(request, member)
    return [found[at] for at in range(len(members))]


def _alone(request: Request, member: Member) -> Answer:
    model = Model.from_snapshot(with_ages(request.snapshot, member.ages))
    with blaming(member.label):
        beliefs = request.alone(model, request.times, **member.events, **request.options)
    return beliefs.values, beliefs.log_evidence, beliefs.error
