"""Troubleshooting, told in a moment's own findings and timeline, so that nothing can disagree.

A repair is an entry of the timeline at the cursor, which then moves on by a hair. The findings that
it makes stale stay behind as entries, and the others go along. All that is a hair apart is one
visit. The chronicle's `steps` add only which findings were paid for, and in what order.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anticip.errors import ModelError
from anticip.model import Model, Table
from anticip.temporal.still import frozen
from anticip.troubleshooting.actions import Action, downstream
from anticip.troubleshooting.rules import Chosen, Kind
from anticip.troubleshooting.session import Troubleshooter
from anticip.ui.chronicle import Act, Entry, is_one_visit, just_after
from anticip.ui.findings import Finding
from anticip.ui.moment import Moment

KINDS: dict[Act, Kind] = {"seen": "sense", "repair": "fix", "replacement": "replace"}


class Deed(NamedTuple):
    """An entry as the log has it. A finding that was not paid for was given, for free."""

    entry: Entry
    is_paid: bool
    is_stale: bool
    is_present: bool
    """Whether it belongs to the visit at the cursor."""


def sensed(moment: Moment, name: str, finding: Finding) -> Moment:
    """The moment after a test or an inspection."""
    moment = moment.with_findings({name: None}).with_findings({name: finding})
    return moment.changed(steps=(*moment.chronicle.steps, Entry(moment.time, moment.time, name)))


def repaired(moment: Moment, part: str, act: Act) -> Moment:
    """The moment after a repair or a replacement."""
    if not moment.nodes[part].is_health:
        raise ModelError(f"{part} is not a part. Give it the role 'fault' or 'cause'.", part)
    if part in moment.forced:
        raise ModelError(f"{part} is forced into a state. Release it before a repair.", part)
    time, after = moment.time, just_after(moment.time)
    before = [e.node for e in moment.entries if not e.finding and moment.is_of_visit(e)]
    stale = downstream(moment.nodes, part, [*before, *moment.forced])
    entries = [
        entry._replace(start=after, end=after)
        if entry.finding and entry.when == time and entry.node not in stale
        else entry
        for entry in moment.entries
    ]
    step = Entry(time, time, part, act)
    steps = (*moment.chronicle.steps, step)
    return moment.changed(entries=[*entries, step], cursor=after, steps=steps)


def afresh(moment: Moment) -> Moment:
    """The moment as it was before the first paid step of the visit at the cursor."""
    start, log = moment.visit_time, deeds(moment)
    given = [
        d.entry._replace(start=start, end=start) for d in log if d.is_present and not d.is_paid
    ]
    steps = tuple(step for step in moment.chronicle.steps if not is_one_visit(start, step.start))
    cursor = None if start == moment.snapshot.now else start
    return moment.changed(entries=[*moment.elsewhen, *given], cursor=cursor, steps=steps)


def deeds(moment: Moment) -> list[Deed]:
    """Every entry of the timeline and finding at the cursor, in the order in which it was made."""
    visits: list[list[Entry]] = []
    for entry in sorted(moment.entries, key=lambda entry: (entry.start, not entry.finding)):
        if not (visits and is_one_visit(entry.start, visits[-1][0].start)):
            visits.append([])
        visits[-1].append(entry)
    return [deed for visit in visits for deed in _of_visit(moment, visit)]


def _of_visit(moment: Moment, entries: list[Entry]) -> list[Deed]:
    steps = [step for step in moment.chronicle.steps if is_one_visit(entries[0].start, step.start)]
    parts, changes = list(moment.forced), list[tuple[float, set[str]]]()
    for entry in entries:
        if not entry.finding:
            changes.append((entry.start, downstream(moment.nodes, entry.node, parts)))
            parts.append(entry.node)
    elsewhen, found = set(moment.elsewhen), []
    for entry in entries:
        times = [time for time, changed in changes if entry.node in changed]
        since = max((time for time in times if time < entry.start), default=-np.inf)
        places = (
            (step.start, False, index)
            for index, step in enumerate(steps)
            if (step.node, step.act) == (entry.node, "seen") and since < step.start <= entry.start
        )
        # Looking again after a repair is a test, wherever the click was made.
        unlisted = (just_after(since), False, len(steps)) if since > -np.inf else None
        place = next(places, unlisted) if entry.finding else (entry.start, True, 0)
        is_stale = bool(entry.finding) and any(time >= entry.start for time in times)
        found.append((place or (), Deed(entry, bool(place), is_stale, entry not in elsewhen)))
    return [deed for _, deed in sorted(found, key=lambda each: each[0])]


def troubleshooter(model: Model, moment: Moment, faults: Chosen = None) -> Troubleshooter:
    """The visit at the cursor. `model` is the moment's, and is used if nothing has to change it."""
    evidence, actions, start = {}, [], moment.visit_time
    for entry, is_paid, _, is_present in deeds(moment):
        seen = entry.finding and entry.finding.value(moment.nodes[entry.node])
        if is_present and is_paid:
            actions.append(Action(KINDS[entry.act], entry.node, seen))
        elif is_present:
            evidence[entry.node] = seen
    if moment.forced:
        model = Moment(moment.snapshot, moment.forced).question()[0]
    if moment.elsewhen:
        model = _after_other_events(model, moment, start)
    single = moment.chronicle.single_fault
    return Troubleshooter(model, evidence, actions, faults=faults, at=start, single_fault=single)


def _after_other_events(model: Model, moment: Moment, time: float) -> Model:
    """The static network at a time, with each root as the rest of the timeline leaves it.

    That is exact after repairs of roots. Observations can also tie roots together, which is lost.
    """
    chronicle = replace(moment.chronicle, entries=moment.elsewhen, single_fault=False)
    beliefs = Moment(moment.snapshot, moment.forced, chronicle).forecast(np.array([time]))
    still = frozen(model.snapshot(), time)
    nodes = (
        replace(node, distribution=Table(beliefs.of(node.name)[0]))
        if node.is_health and not node.parents
        else node
        for node in still.nodes
    )
    return Model.from_snapshot(replace(still, nodes=tuple(nodes)))
