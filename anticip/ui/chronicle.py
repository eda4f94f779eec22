"""What was seen and done over time, and how the timeline shows it. It survives edits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from anticip.model import Node
from anticip.temporal.history import Seen, When
from anticip.ui.findings import Finding

Act = Literal["seen", "repair", "replacement"]
Window = tuple[float, float]


def just_after(time: float) -> float:
    """Where the cursor goes after a repair, since a finding at the same time precedes it."""
    return time + 1e-12 * max(time, 1)


def is_one_visit(time: float, other: float) -> bool:
    """Whether two times differ only by `just_after`, up to a thousand times over."""
    return abs(time - other) <= 1e-9 * max(time, 1)


class Entry(NamedTuple):
    """A finding from `start` to `end`, or a repair or replacement at that time."""

    start: float
    end: float
    node: str
    act: Act = "seen"
    finding: Finding | None = None

    @property
    def key(self) -> tuple[float, float, str, bool]:
        """An entry takes the place of one with the same key."""
        return self.start, self.end, self.node, self.act != "seen"

    @property
    def when(self) -> When:
        return self.start if self.start == self.end else (self.start, self.end)

    @property
    def label(self) -> str:
        """What a conflict of observations calls it."""
        return Seen(self.node, None, self.start, self.end).label

    def words(self, node: Node) -> str:
        if self.finding:
            return self.finding.words(node)
        return "repaired" if self.act == "repair" else "replaced"


class Line(NamedTuple):
    """A belief to plot: that a node is in the states that the finding allows."""

    node: str
    finding: Finding


def in_order(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    latest = {entry.key: entry for entry in entries}
    return tuple(latest[key] for key in sorted(latest))


@dataclass(frozen=True)
class Chronicle:
    """The part of a moment that concerns time. `None` leaves a choice to the workbench.

    `entries` leaves out what is seen at the cursor itself, which is the moment's `findings`.
    """

    entries: tuple[Entry, ...] = ()
    cursor: float | None = None
    filtered: bool = False
    single_fault: bool = False
    punish: float = 1.0
    lines: tuple[Line, ...] | None = None
    window: Window | None = None
    log_scale: bool = False
    steps: tuple[Entry, ...] = ()
    """The tests and repairs of troubleshooting, in order and without outcomes; see visits.py."""

    @property
    def options(self) -> tuple[bool, bool, float]:
        return self.filtered, self.single_fault, self.punish

    def moved(self, old: Mapping[str, Node], now: Mapping[str, Node]) -> "Chronicle":
        """The chronicle after an edit, in which each `old` node became the one in `now`."""

        def follow(items: Iterable[Any]) -> Iterable[Any]:
            for item in items:
                if node := now.get(item.node):
                    finding = item.finding and item.finding.moved(old[item.node], node)
                    if finding or not item.finding:
                        yield item._replace(node=node.name, finding=finding)

        lines = self.lines and (tuple(follow(self.lines)) or None)
        entries, steps = in_order(follow(self.entries)), tuple(follow(self.steps))
        return replace(self, entries=entries, lines=lines, steps=steps)


def observations(
    entries: Iterable[Entry], nodes: Mapping[str, Node]
) -> list[tuple[When, dict[str, Any]]]:
    """The findings among the entries, as `forecast` takes them."""
    found: dict[When, dict[str, Any]] = {}
    for entry in entries:
        if entry.finding:
            found.setdefault(entry.when, {})[entry.node] = entry.finding.value(nodes[entry.node])
    return list(found.items())


def events(entries: Iterable[Entry], act: Act) -> list[tuple[float, str]]:
    return [(entry.start, entry.node) for entry in entries if entry.act == act]
