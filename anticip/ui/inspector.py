"""The inspector: the selected node's numbers and properties, or an overview of the model."""

import math
from collections.abc import Sequence
from typing import Any

import traitlets

from anticip.errors import EvidenceError, ModelError
from anticip.inference.evidence import Not
from anticip.model import ROLES, Gate, Node, NoisyMax
from anticip.model.distributions import GATES
from anticip.model.merging import merge_nodes
from anticip.ui import kinds, pasting
from anticip.ui.figures import Figures, figures_of
from anticip.ui.findings import Finding
from anticip.ui.grids import Drafts, Grid, grid_of
from anticip.ui.notices import Notice
from anticip.ui.panel import command, json_trait
from anticip.ui.readings import conflict_of, movers, probability, suspects
from anticip.ui.scene import title_of
from anticip.ui.session import Session
from anticip.ui.timing import TimingEditor

PAGE_CELLS, PAGE_ROWS = 600, 64
MOST_SUSPECTS = 8


class Inspector(TimingEditor, Figures):
    """Edits the selected node."""

    view = traitlets.Unicode("inspector").tag(sync=True)
    subject = json_trait()
    grid = json_trait()
    overview = json_trait()
    names = json_trait()
    cursor = json_trait()

    def __init__(self, session: Session) -> None:
        self._drafts: dict[str, tuple[object, Drafts]] = {}
        self._page = ("", 0)
        self._pointed = session.selection
        self._sheet = ("", 0)  # a node, and a number that stays when it is renamed
        super().__init__(session)

    def refresh(self) -> None:
        session, nodes = self.session, self.session.model.nodes
        if cell := session.cell:
            session.cell, self._page = None, cell[:2]
            self.show(cursor=(*cell, session.revealed))
        elif self._pointed != session.selection:
            self.show(cursor=None)
        self._pointed = session.selection
        if len(session.selection) == 1:
            node = nodes[session.selection[0]]
            self.show(subject=self._subject(node), grid=self._page_of(node), overview=None)
            self.show(names=[(name, title_of(each)) for name, each in nodes.items()])
            self.show_timing(node)
        else:
            self.show_timing(None)
            self.show(subject=None, grid=None, overview=self._overview())

    def _subject(self, node: Node) -> dict[str, Any]:
        finding, kind = self.session.moment.findings.get(node.name), node.distribution
        name, number = self._sheet
        self._sheet = node.name, number + (self.session.present_name(name) != node.name)
        fields = ("name", "label", "notes", "role", "states", "healthy", "parents", "placeholder")
        return {
            **{field: getattr(node, field) for field in (*fields, "group", "source")},
            "key": self._sheet[1],
            "figures": figures_of(node),
            "roles": ROLES,
            "kind": kinds.KINDS[type(kind)],
            "gate": {"kind": kind.kind, "k": kind.k, "kinds": GATES}
            if type(kind) is Gate
            else None,
            "order": [node.states[i] for i in kind.order] if isinstance(kind, NoisyMax) else None,
            "dynamics": type(node.dynamics).__name__ if node.dynamics else "",
            "finding": finding,
        }

    def _page_of(self, node: Node) -> dict[str, Any] | None:
        grid = grid_of(self.session.model, node.name)
        if grid is None:
            return None
        drafts, total = self._drafts_of(node), len(grid.values)
        size = max(1, min(PAGE_ROWS, PAGE_CELLS // len(grid.columns)))
        start = min(self._page[1], total - 1) // size * size if self._page[0] == node.name else 0
        rows = []
        for index in range(start, min(start + size, total)):
            values = drafts.get(index, grid.values[index])
            rows.append(
                {
                    "labels": grid.labels(index),
                    "cells": grid.texts(values, 6),
                    "sum": f"{values.sum():.7g}" if index in drafts else "",
                }
            )
        return {
            **{key: getattr(grid, key) for key in ("heads", "columns", "choices", "sums")},
            **{"rows": rows, "start": start, "size": size, "total": total, "drafts": len(drafts)},
        }

    def _overview(self) -> dict[str, Any]:
        session, model = self.session, self.session.model
        findings, answer = session.moment.findings, session.answer
        monitored = answer.monitored if answer else {}
        solved = answer.by_node().values() if answer else ()
        unseen = [each for each in solved if each[0].name not in {*findings, *monitored}]
        faults = [each for each in unseen if each[0].is_health]
        moment = session.moment
        beliefs = answer.beliefs if answer and (findings or moment.chronicle.entries) else None
        conflict = conflict_of(answer)
        return {
            **{key: getattr(model, key) for key in ("name", "notes", "time_unit")},
            "time": moment.visit_time if moment.is_timed and not session.playback else None,
            "elsewhen": len(moment.elsewhen),
            "singleFault": moment.chronicle.single_fault,
            "nodes": len(model.nodes),
            "arcs": len(model.arcs),
            "roles": ROLES,
            "selected": [(name, title_of(model.nodes[name])) for name in session.selection],
            "findings": [
                (name, title_of(node), finding.words(node), name in conflict)
                for name, finding in findings.items()
                for node in [model.nodes[name]]
            ],
            "monitored": [
                (name, title_of(node), finding.words(node))
                for name, finding in monitored.items()
                if (node := answer and answer.moment.nodes[name])
            ],
            "chance": _chance(float(beliefs.log_evidence)) if beliefs is not None else "",
            "suspects": suspects(faults, MOST_SUSPECTS),
            "movers": [] if faults else movers(unseen, MOST_SUSPECTS),
            "placeholders": [name for name, node in model.nodes.items() if node.placeholder],
        }

    def _outline(self, node: Node) -> object:
        nodes = self.session.model.nodes
        return node.states, type(node.distribution), [nodes[p].states for p in node.parents]

    def _drafts_of(self, node: Node) -> Drafts:
        outline, drafts = self._drafts.get(node.name, (None, {}))
        return drafts if drafts and outline == self._outline(node) else {}

    def _grid(self, name: str) -> tuple[Grid, Drafts]:
        grid = grid_of(self.session.model, name)
        if grid is None:
            raise ModelError(f"{name} is a gate, which has no numbers. Change its kind.", name)
        return grid, self._drafts_of(grid.node)

    def _store(self, grid: Grid, rows: Drafts, gesture: object = None) -> None:
        with self.session.step(gesture):
            waiting = grid.apply(self.session.model, rows)
        self._drafts[grid.node.name] = self._outline(grid.node), waiting

    @command
    def enter(self, name: str, row: int, column: int, text: str, gesture: object = None) -> None:
        """Type or paste at a cell. A row that doesn't sum to 1 waits until it does."""
        grid, drafts = self._grid(name)
        self._store(grid, drafts | grid.entered(drafts, row, column, text), gesture)

    @command
    def normalise(self, name: str) -> None:
        grid, drafts = self._grid(name)
        self._store(grid, grid.normalised(drafts))

    @command
    def complement(self, name: str, column: int) -> None:
        grid, drafts = self._grid(name)
        self._store(grid, grid.complemented(drafts, column))

    @command
    def revert(self, name: str) -> None:
        self._drafts.pop(name, None)

    @command
    def copy_grid(self, name: str) -> str:
        return self._grid(name)[0].as_text()

    @command
    def turn_to(self, name: str, row: int) -> None:
        self._page = name, max(0, row)

    @command
    def update(self, names: Sequence[str], keywords: dict[str, Any]) -> None:
        with self.session.step():
            for name in names:
                self.session.model.update(self.session.present_name(name), **keywords)

    @command
    def rename(self, name: str, to: str) -> None:
        self.session.model.rename(name, to.strip())

    @command
    def convert(self, name: str, kind: str) -> None:
        was_filled = not self.session.model.nodes[name].placeholder
        with self.session.step():
            if not kinds.convert(self.session.model, name, kind) and was_filled:
                text = f"The probabilities of {name} changed with its kind. Undo brings them back."
                self.session.notice = Notice("info", text)

    @command
    def merge(self) -> None:
        """Merge the selected nodes into the first of them."""
        merge_nodes(self.session.model, self.session.selection)

    @command
    def describe(self, keywords: dict[str, Any]) -> None:
        self.session.model.describe(**keywords)

    @command
    def observe_node(self, name: str, kind: str, values: Sequence[str] = ()) -> None:
        """Set a finding from states, or from typed likelihoods. No values release the node."""
        node = self.session.model.nodes[name]
        given: object = Not(*values) if kind == "not" and values else next(iter(values), None)
        if kind == "likelihood":
            given = [pasting.number(value) for value in values]
            if None in given:
                raise EvidenceError(f"{name}: a likelihood is a number, such as 0.25 or 3.")
        finding = Finding.of(node, given, forced=kind == "do") if values else None
        self.session.set_findings({name: finding})

    @command
    def assume_single_fault(self, assumed: bool) -> None:
        self.session.set_chronicle(single_fault=assumed)

    @command
    def reveal(self, names: Sequence[str]) -> None:
        self.session.select(names, reveal=bool(names))


def _chance(log: float) -> str:
    """A probability from its logarithm, which may be far below what a float holds."""
    if not math.isfinite(log):
        return ""
    if log > -700:
        return probability(math.exp(log)) if log <= 0 else f"{math.exp(min(log, 700)):.3g}"
    return f"1e{round(log / math.log(10))}"
