"""The half of the timeline that places, moves and erases observations and repairs."""

from collections.abc import Iterable, Sequence
from typing import Any

from anticip.errors import EvidenceError
from anticip.temporal.history import Events, Observations, When, sightings, time_of
from anticip.temporal.story import Story
from anticip.ui import pasting
from anticip.ui.chronicle import Act, Entry, events, observations
from anticip.ui.findings import Finding
from anticip.ui.panel import Panel, command


class Happenings(Panel):
    """The commands of Lane.tsx, and the same for Python."""

    @property
    def observations(self) -> tuple[tuple[When, dict[str, Any]], ...]:
        """All that was seen, as `forecast` takes it. Assign a new list, or call `see`."""
        return tuple(observations(self.session.moment.entries, self.session.moment.nodes))

    @observations.setter
    def observations(self, given: Observations) -> None:
        self._replace("seen", self._seen(given))

    def see(self, when: When, findings: dict[str, Any]) -> None:
        """Add findings at a time, or over `(start, end)`."""
        with self.session.lock:
            self._enter([*self.session.moment.entries, *self._seen([(when, findings)])])

    @property
    def repairs(self) -> tuple[tuple[float, str], ...]:
        return tuple(events(self.session.moment.entries, "repair"))

    @repairs.setter
    def repairs(self, given: Events) -> None:
        self._replace("repair", self._done("repair", given))

    @property
    def replacements(self) -> tuple[tuple[float, str], ...]:
        return tuple(events(self.session.moment.entries, "replacement"))

    @replacements.setter
    def replacements(self, given: Events) -> None:
        self._replace("replacement", self._done("replacement", given))

    def _seen(self, given: Observations) -> list[Entry]:
        nodes = self.session.model.nodes
        return [
            Entry(each.start, each.end, each.node, "seen", Finding.of(nodes[each.node], each[1]))
            for each in sightings(given)
        ]

    def _done(self, act: Act, given: Events) -> list[Entry]:
        history = Story(self.session.model, None, replacements=given).history
        names = list(self.session.model.nodes)
        return [
            Entry(time, time, names[node], act)
            for node, record in history.records.items()
            for time in record.resets
        ]

    def _replace(self, act: Act, entries: Iterable[Entry]) -> None:
        with self.session.lock:
            self._enter([*(e for e in self.session.moment.entries if e.act != act), *entries])

    def _enter(self, entries: Sequence[Entry], gesture: object = None) -> None:
        """Make these the entries, unless a new one is of a kind that its node cannot have."""
        before = set(self.session.moment.entries)
        new = [entry for entry in entries if entry not in before and entry.when != entry.start]
        new += [entry for entry in entries if entry not in before and not entry.finding]
        if new:
            model = self.session.model
            done = events(new, "repair") + events(new, "replacement")
            Story(model, observations(new, model.nodes), replacements=done)
        self.session.set_chronicle(gesture, entries=entries)

    def _without(self, key: Sequence[object]) -> tuple[Entry, list[Entry]]:
        entries = list(self.session.moment.entries)
        for index, entry in enumerate(entries):
            if entry.key == tuple(key):
                return entries.pop(index), entries
        raise EvidenceError("That mark is no longer on the timeline.")

    @command
    def place(self, node: str, act: Act, state: str, start: float, end: float) -> None:
        if act == "seen" and start == end == self.session.moment.visit_time:
            start = end = self.session.moment.time  # after the repairs, as the canvas has it
        if act == "seen":
            return self.see((start, end), {node: state})
        self._enter([*self.session.moment.entries, *self._done(act, [(start, node)])])

    @command
    def shift(
        self, key: Sequence[object], start: float | str, end: float | str, gesture: object = None
    ) -> object:
        """Move a mark, and return its new key."""
        entry, others = self._without(key)
        first, last = typed_time(start), typed_time(end if entry.finding else start)
        entry = entry._replace(start=min(first, last), end=max(first, last))
        if any(other.key == entry.key for other in others):
            return key  # a mark that is dragged across another must not wipe it out
        self._enter([*others, entry], gesture)
        return entry.key

    @command
    def erase(self, key: Sequence[object]) -> None:
        self._enter(self._without(key)[1])


def typed_time(given: float | str) -> float:
    return time_of(pasting.required(given, "A time"), "A time")
