"""One state of a session."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from anticip.errors import ImpossibleEvidence
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.model import Model, Node, Snapshot, Table
from anticip.model.distributions import Floats
from anticip.model.model import Nodes
from anticip.temporal.look import single_fault_gate
from anticip.ui.chronicle import (
    Chronicle,
    Entry,
    events,
    in_order,
    is_one_visit,
    just_after,
    observations,
)
from anticip.ui.findings import Finding, Findings, checked


@dataclass(frozen=True)
class Moment:
    """A model and what is said of it, at one time: a question to answer, and a step to undo."""

    snapshot: Snapshot
    findings: Findings = field(default_factory=dict)
    """What is seen at the time cursor, and what is forced throughout."""
    chronicle: Chronicle = field(default_factory=Chronicle)

    @classmethod
    def of(cls, model: Model, evidence: object = None, do: object = None) -> "Moment":
        with model.lock:
            findings = checked(model.nodes, evidence, forced=False)
            return cls(model.snapshot(), findings | checked(model.nodes, do, forced=True))

    def has_numbers_of(self, other: "Moment") -> bool:
        """Whether the models differ only in what bears on no probability, such as positions."""
        ours, theirs = self.snapshot.nodes, other.snapshot.nodes
        return self.snapshot.now == other.snapshot.now and (
            ours is theirs or (len(ours) == len(theirs) and all(map(_same_numbers, ours, theirs)))
        )

    def asks_as(self, other: "Moment") -> bool:
        """Whether the beliefs at the cursor are the same."""
        ours, theirs = self.chronicle, other.chronicle
        return (
            self.findings == other.findings
            and (ours.entries, ours.options) == (theirs.entries, theirs.options)
            and self.time == other.time
            and self.has_numbers_of(other)
        )

    def tells_as(self, other: "Moment") -> bool:
        """Whether the beliefs at every time are the same."""
        return self._story == other._story and self.has_numbers_of(other)

    @property
    def time(self) -> float:
        """Where the cursor is."""
        return self.snapshot.now if self.chronicle.cursor is None else self.chronicle.cursor

    @property
    def is_timed(self) -> bool:
        return bool(self.elsewhen) or any(node.dynamics for node in self.snapshot.nodes)

    def is_of_visit(self, entry: Entry) -> bool:
        """Whether an entry was made, at the cursor's time, before the present findings."""
        return self.visit_time <= entry.start == entry.end < self.time

    @cached_property
    def visit_time(self) -> float:
        """The cursor's time as the user knows it, without the hair that each repair has added."""
        repairs = (step.start for step in self.chronicle.steps if step.act != "seen")
        return min([self.time, *(time for time in repairs if is_one_visit(self.time, time))])

    @cached_property
    def elsewhen(self) -> tuple[Entry, ...]:
        """The entries of other times than the cursor's."""
        return tuple(entry for entry in self.chronicle.entries if not self.is_of_visit(entry))

    @cached_property
    def nodes(self) -> Mapping[str, Node]:
        return Nodes({node.name: node for node in self.snapshot.nodes})

    @cached_property
    def forced(self) -> Findings:
        return {name: each for name, each in self.findings.items() if each.kind == "do"}

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """All that is seen and done, at the cursor too, in the order of time."""
        here = (
            Entry(self.time, self.time, name, "seen", finding)
            for name, finding in self.findings.items()
            if finding.kind != "do"
        )
        return in_order([*self.chronicle.entries, *here])

    @property
    def single_fault_time(self) -> float | None:
        """When exactly one fault is assumed: at the last observation, or else at the cursor."""
        if not self.chronicle.single_fault:
            return None
        return max((entry.end for entry in self.entries if entry.finding), default=self.time)

    @property
    def _story(self) -> object:
        return self.entries, self.forced, self.chronicle.options, self.single_fault_time

    def changed(self, **changes: Any) -> "Moment":
        """The moment with other fields of its chronicle. `entries` stands for all of them."""
        entries = in_order(changes.pop("entries", self.entries))
        moved = Moment(self.snapshot, {}, replace(self.chronicle, **changes))
        here = {
            entry.node: entry.finding
            for entry in entries
            if entry.finding and entry.when == moved.time and entry.node not in self.forced
        }
        rest = (e for e in entries if not (e.finding and e.when == moved.time and e.node in here))
        chronicle = replace(moved.chronicle, entries=tuple(rest))
        return Moment(self.snapshot, {**self.forced, **here}, chronicle)

    def at(self, cursor: float | None) -> "Moment":
        """The moment with another cursor. At a time of troubleshooting, it is after the repairs."""
        time = self.snapshot.now if cursor is None else cursor
        done = set(self.chronicle.entries).intersection(self.chronicle.steps)
        times = [step.start for step in done if is_one_visit(time, step.start)]
        return self.changed(cursor=just_after(max(times)) if times else cursor)

    def with_findings(self, changes: Mapping[str, Finding | None]) -> "Moment":
        """The moment with other findings on some nodes; `None` releases one."""
        merged = {**self.findings, **changes}
        moment = replace(self, findings={name: each for name, each in merged.items() if each})
        if self.chronicle.steps:
            released = self.findings.keys() - moment.findings.keys()
            steps = tuple(step for step in self.chronicle.steps if not self._gave(step, released))
            moment = replace(moment, chronicle=replace(self.chronicle, steps=steps))
        return moment.changed() if self.chronicle.entries else moment

    def _gave(self, step: Entry, names: Collection[str]) -> bool:
        """Whether a step is the test behind the present finding on one of these nodes."""
        return (
            step.act == "seen"
            and step.node in names
            and is_one_visit(self.time, step.start)
            and not any(
                entry.node == step.node and step.start <= entry.start < self.time
                for entry in self.chronicle.entries
            )
        )

    def followed(
        self, snapshot: Snapshot, old: Mapping[str, Node], now: Mapping[str, Node]
    ) -> "Moment":
        """The same story of another model, in which each `old` node became the one in `now`."""
        findings = {
            now[name].name: moved
            for name, finding in self.findings.items()
            if name in now and (moved := finding.moved(old[name], now[name]))
        }
        moment = Moment(snapshot, findings, self.chronicle.moved(old, now))
        # The model's `now` may have brought the cursor to one of the entries.
        return moment.changed() if moment.chronicle.entries else moment

    def around(self, names: Iterable[str]) -> "Moment":
        """The story with only the nodes that bear on these, so that it is quicker to tell."""
        kept, front = set[str](), {*names, *self.findings, *(e.node for e in self.entries)}
        if self.chronicle.single_fault:
            front |= {node.name for node in self.snapshot.nodes if node.is_health}
        while front:
            kept |= front
            nodes = [self.nodes[name] for name in front]
            front = {name for node in nodes for name in node.parents + node.drivers} - kept
        nodes = [node for node in self.snapshot.nodes if node.name in kept]
        return replace(self, snapshot=replace(self.snapshot, nodes=tuple(nodes)))

    def question(self) -> tuple[Model, dict[str, Any]]:
        """A model of its own and the keywords with which `forecast` tells this story."""
        nodes = [
            _forced(node, self.forced[node.name]) if node.name in self.forced else node
            for node in self.snapshot.nodes
        ]
        seen = observations(self.entries, self.nodes)
        if (time := self.single_fault_time) is not None:
            gate = single_fault_gate(Layout(self.snapshot.nodes), True)
            nodes.append(gate)
            seen.append((time, {gate.name: "True"}))
        return Model.from_snapshot(replace(self.snapshot, nodes=tuple(nodes))), {
            "observations": seen,
            "repairs": events(self.entries, "repair"),
            "replacements": events(self.entries, "replacement"),
            "punish": self.chronicle.punish,
        }

    def forecast(self, times: Floats) -> Beliefs:
        from anticip.temporal.forecast import forecast

        model, keywords = self.question()
        try:
            found = forecast(model, times, filtered=self.chronicle.filtered, **keywords)
        except ImpossibleEvidence as error:
            # The timeline marks a conflict by its labels, and the canvas by the names of nodes.
            known = error.conflict
            error.conflict = known | {
                e.node: known[e.label] for e in self.entries if e.label in known
            }
            raise
        total = found.log_evidence
        if self.chronicle.single_fault:  # as for `infer`, the evidence is given the assumption
            keywords["observations"] = keywords["observations"][-1:]
            total -= forecast(model, [0], **keywords).log_evidence
        layout = Layout(self.snapshot.nodes)
        errors = None if found.error is None else found.error[:, : layout.width]
        values = found.values[:, : layout.width]
        return Beliefs(layout, values, total, errors, times, found.time_unit)


def _forced(node: Node, finding: Finding) -> Node:
    """The node, held in one state for all time."""
    table = Table(np.array(finding.weights))
    return replace(node, parents=(), distribution=table, dynamics=None, role="other")


def _same_numbers(a: Node, b: Node) -> bool:
    return a is b or (
        a.distribution is b.distribution
        and a.dynamics is b.dynamics
        and (a.name, a.states, a.parents, a.healthy, a.role)
        == (b.name, b.states, b.parents, b.healthy, b.role)
    )
