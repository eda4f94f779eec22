"""The panel that shows and edits a model as a D-matrix, in the place of the drawing."""

from collections.abc import Sequence
from typing import Any

import traitlets

from anticip.errors import ModelError
from anticip.formats.dmatrix.editing import axes, column_of, set_cell
from anticip.formats.dmatrix.links import FALSE_ALARM, TEST_STATES, is_mark
from anticip.formats.dmatrix.parts import placeholder
from anticip.model import Node
from anticip.ui import pasting
from anticip.ui.canvas import Canvas
from anticip.ui.findings import Finding
from anticip.ui.panel import Panel, command, file_command, json_trait
from anticip.ui.readings import suspects
from anticip.ui.scene import title_of


def _value(text: str, place: str) -> bool | float | None:
    """A typed cell, as in a sheet: 1 is a mark, and 100% is certain."""
    if is_mark(text.strip()) or text.strip() == "1":
        return True
    value = pasting.number(text) if text.strip() else 0
    if value is None or not 0 <= value <= 1:
        raise ModelError(f"{place}: a cell is X, empty, or a probability such as 0.6 or 60%.")
    return value


class Matrix(Panel):
    """Faults in rows and tests in columns. Only the links are sent, since most cells are empty."""

    view = traitlets.Unicode("matrix").tag(sync=True)
    grid = json_trait()
    readings = json_trait()

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._revealed = canvas, canvas.session.revealed
        self._nodes: tuple[Node, ...] | None = None
        self._axes: tuple[list[Node], list[Node]] = [], []
        super().__init__(canvas.session)

    def set_visible(self, is_visible: bool) -> None:
        super().set_visible(is_visible)
        self._revealed = self.session.revealed
        if not is_visible:
            self._refresh()

    def refresh(self) -> None:
        session = self.session
        if self._revealed != session.revealed:
            self._revealed = session.revealed
            # What has no row or column can be shown only in the drawing.
            lines = {node.name for side in self._axes for node in side}
            if self.is_visible and self._nodes and not lines.issuperset(session.selection):
                self.cover(False)
        if not (self.is_visible and self._canvas.covered):
            self._nodes = None
            self.show(grid=None, readings=None)
            return
        if self._nodes is not (nodes := session.moment.snapshot.nodes):
            self._nodes, self._axes = nodes, axes(session.model)
            self.show(grid=self._grid())
        faults, tests = self._axes
        solved = session.answer.by_node() if session.answer else {}
        known = [solved[fault.name] for fault in faults if fault.name in solved]
        findings = session.moment.findings
        self.show(
            readings={
                "bars": suspects(known, len(known)),
                "results": [_result(test, findings.get(test.name)) for test in tests],
                "revealed": (self._revealed, next(iter(session.selection), None)),
                "canUndo": session.can_undo,
                "canRedo": session.can_redo,
            }
        )

    def _grid(self) -> dict[str, Any]:
        faults, tests = self._axes
        rows = {fault.name: row for row, fault in enumerate(faults)}
        return {
            "name": self.session.model.name,
            "faults": [(node.name, title_of(node)) for node in faults],
            "tests": [(node.name, title_of(node)) for node in tests],
            "links": [
                (
                    rows[name],
                    column,
                    "X" if cell == 1 else cell if isinstance(cell, str) else f"{cell:.4g}",
                )
                for column, test in enumerate(tests)
                for name, cell in self._cells(test).items()
                if name in rows
            ],
        }

    def _cells(self, test: Node) -> dict[str, Any]:
        try:
            return column_of(self.session.model, test)[0]
        except ModelError:  # a gate with too many inputs to be written out as a table
            return dict.fromkeys(test.parents, 1)

    @command
    def cover(self, on: bool = True) -> None:
        """Show the matrix, or with `on=False` the drawing again."""
        self.session.bring_up("D-matrix" if on else "Network")

    @command
    def enter(self, faults: Sequence[str], tests: Sequence[str], text: str) -> None:
        """Type in a cell, or paste a block. The names run from that cell to the matrix's end."""
        block = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
        if len(block) > len(faults) or max(map(len, block)) > len(tests):
            raise ModelError("The block reaches past the matrix. Add faults or tests first.")
        with self.session.step():
            for fault, cells in zip(faults, block, strict=False):
                for test, cell in zip(tests, cells, strict=False):
                    set_cell(self.session.model, fault, test, _value(cell, f"{fault}, {test}"))

    @command
    def add(self, role: str, name: str) -> None:
        """Add a fault, with a placeholder for its probability, or a test that sees nothing yet."""
        model, name = self.session.model, name.strip()
        with self.session.step():
            if role == "fault":
                prior = placeholder([])
                model.add(name, role="fault", table=[1 - prior, prior], placeholder=True)
            else:
                model.add(name, TEST_STATES, role="test", noisy_or={}, leak=FALSE_ALARM)
            self.session.select([name])

    @command
    def remove(self, name: str) -> None:
        self.session.model.remove(name)

    @command
    def select(self, name: str) -> None:
        self.session.select([name])

    @command
    def cycle(self, name: str) -> None:
        """Take a test from not observed through its other states to healthy, and back."""
        node, old = self.session.model.nodes[name], self.session.moment.findings.get(name)
        states = [None, *(each for each in node.states if each != node.healthy), node.healthy, None]
        seen = old.states(node)[0] if old and old.kind == "is" else None
        state = states[states.index(seen) + 1]
        self.session.set_findings({name: Finding.of(node, state) if state else None})

    @file_command
    def save_as(self, path: str) -> None:
        self._canvas.save_as(path)


def _result(test: Node, finding: Finding | None) -> tuple[str, str]:
    """Whether a test has passed or failed, and the finding in words."""
    if finding is None:
        return "", "not observed"
    if finding.kind != "is":
        return "other", finding.words(test)
    return "pass" if finding.states(test) == [test.healthy] else "fail", finding.words(test)
