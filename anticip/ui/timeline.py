"""The timeline: rows of plots under one time axis and cursor, and the marks of what was seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import traitlets

from anticip.errors import EvidenceError
from anticip.inference.beliefs import Beliefs
from anticip.model.curves import positive
from anticip.ui import pasting
from anticip.ui.chronicle import Window
from anticip.ui.happenings import Happenings, typed_time
from anticip.ui.horizon import horizon, step_of, times_in
from anticip.ui.jobs import Job
from anticip.ui.lines import Choice, chosen_lines
from anticip.ui.panel import command, json_trait
from anticip.ui.plots.embedding import encoded, serialised, serve_bokeh
from anticip.ui.readings import conflict_of
from anticip.ui.rows import BeliefRow, Drawing, Row
from anticip.ui.scene import title_of
from anticip.ui.session import Session


@dataclass
class _Slot:
    """A row, the question that it was last put and the one that it has answered."""

    row: Row
    asked: object = None
    answered: object = None
    drawing: Drawing | None = None
    figure: str = ""
    sources: bytes = b"{}"
    error: Exception | None = None


class Timeline(Happenings):
    """Shows a session over time. Its properties can be set, and all but `cursor` undone."""

    view = traitlets.Unicode("timeline").tag(sync=True)
    axis = json_trait()
    marks = json_trait()
    nodes = json_trait()
    legends = json_trait()
    figures = json_trait()
    columns = json_trait()

    def __init__(self, session: Session) -> None:
        self._beliefs = BeliefRow(session)
        self._slots = [_Slot(self._beliefs)]
        self._horizon: float | None = None
        self._drawing = Job(self._draw, daemon=False)  # JAX aborts if Python exits under it
        super().__init__(session)
        self._stop_edits: Callable[[], None] | None = session.model.observe(self._model_edited)

    @property
    def cursor(self) -> float:
        """The time that the canvas shows. Set `None` to follow `model.now`."""
        return self.session.time if self.session.playback else self.session.moment.visit_time

    @cursor.setter
    def cursor(self, time: float | None) -> None:
        self.session.move_cursor(time)

    @property
    def punish(self) -> float:
        """After a repair, a part survives as S to this power."""
        return self.session.moment.chronicle.punish

    @punish.setter
    def punish(self, power: float) -> None:
        self.session.set_chronicle(punish=positive(power, "The power after a repair"))

    @property
    def filtered(self) -> bool:
        """Whether each time uses only the observations up to it."""
        return self.session.moment.chronicle.filtered

    @filtered.setter
    def filtered(self, filtered: bool) -> None:
        self.session.set_chronicle(filtered=bool(filtered))

    @property
    def log_scale(self) -> bool:
        return self.session.moment.chronicle.log_scale

    @log_scale.setter
    def log_scale(self, log: bool) -> None:
        self.session.set_chronicle(log_scale=bool(log))

    @property
    def plotted(self) -> tuple[tuple[str, Any], ...]:
        """(node, state) for each line. Assign such pairs or names, or `None` for the usual."""
        self.wait()
        nodes = self.session.moment.nodes
        return tuple((name, each.value(nodes[name])) for name, each in self._beliefs.lines())

    @plotted.setter
    def plotted(self, choice: Choice | None) -> None:
        nodes = self.session.moment.nodes
        self.session.set_chronicle(lines=None if choice is None else chosen_lines(nodes, choice))

    @property
    def window(self) -> Window:
        """The first and the last time shown. Set `None` for the usual ones."""
        moment = self.session.moment
        if moment.chronicle.window:
            return moment.chronicle.window
        if extents := [extent for slot in self._slots if (extent := slot.row.extent())]:
            return min(start for start, _ in extents), max(end for _, end in extents)
        self._horizon = horizon(moment, self._horizon)
        return 0.0, self._horizon

    @window.setter
    def window(self, window: Window | None) -> None:
        self.frame(window)

    @property
    def forecast(self) -> Beliefs:
        """The beliefs of every node at the plotted times. Raises what `forecast` raises."""
        with self.session.lock:
            moment, window = self.session.moment, self.window
        return self.session.solver.course(moment, times_in(window, moment), moment.nodes)

    def add_row(self, row: Row, index: int | None = None) -> None:
        """Put a row under the axis, by default below the others."""
        with self.session.lock:
            self._slots.insert(len(self._slots) if index is None else index, _Slot(row))
            self.session.changed()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until every row is drawn."""
        return self.session.wait(timeout) and self._drawing.wait(timeout)

    def refresh(self) -> None:
        session, moment, window = self.session, self.session.moment, self.window
        for slot in self._slots:
            self._ask(slot, window)
        shown = {n: slot for n, slot in enumerate(self._slots) if slot.asked is not None}
        if not shown:
            self.show(axis=None)
            return
        chronicle, conflict = moment.chronicle, conflict_of(session.answer)
        watched = session.answer.watched if session.answer and session.playback else None
        self.show(
            axis={
                "window": window,
                "step": step_of(window),
                "cursor": self.cursor,
                "now": moment.snapshot.now,
                "unit": watched.unit if watched else moment.snapshot.time_unit,
                "stamp": watched and watched.place_of(watched.sample_at(session.time)),
                "runs": watched.run_starts if watched else [],
                "isFitted": chronicle.window is None,
                "selected": session.selection[0] if len(session.selection) == 1 else None,
                **{key: getattr(chronicle, key) for key in ("filtered", "log_scale", "punish")},
            },
            marks=[
                {
                    "key": entry.key,
                    "act": entry.act,
                    "label": f"{title_of(node)}: {entry.words(node)}",
                    "conflict": entry.act == "seen"
                    and (entry.label if moment.elsewhen else entry.node) in conflict,
                }
                for entry in moment.entries
                for node in [moment.nodes[entry.node]]
            ],
            nodes=[
                (n.name, title_of(n), n.states, n.healthy, n.role) for n in moment.nodes.values()
            ],
            legends=[
                {
                    "id": number,
                    "title": slot.row.title,
                    "height": slot.row.height,
                    "keys": slot.row.legend(session.time),
                    "handles": slot.row.handles(),
                    "kind": slot.row.kind,
                    "caption": slot.row.caption,
                    "note": slot.drawing.note if slot.drawing else "",
                    "problem": session.explain_beside(slot.error),
                    "isStale": slot.asked is not slot.answered,
                }
                for number, slot in shown.items()
            ],
            figures={number: slot.figure for number, slot in shown.items()},
            columns={
                number: (msgspec.Raw(slot.sources), slot.drawing.y_range)
                for number, slot in shown.items()
                if slot.drawing
            },
        )

    def close(self) -> None:
        if stop := getattr(self, "_stop_edits", None):
            stop()
            self._stop_edits = None
        super().close()

    def _ask(self, slot: _Slot, window: Window) -> None:
        if (question := slot.row.question(window)) != slot.asked:
            slot.asked = question
            self._drawing.request()

    def _model_edited(self) -> None:
        """Whoever drags an age watches the curves, so they don't wait for the bars."""
        self._ask(next(slot for slot in self._slots if slot.row is self._beliefs), self.window)

    def _draw(self) -> None:
        for slot in list(self._slots):
            if (question := slot.asked) is None or question is slot.answered:
                continue
            try:
                drawing = slot.row.draw(question)
                is_known = slot.drawing and slot.drawing.figure is drawing.figure
                figure = slot.figure if is_known else serialised(drawing.figure)
                found = drawing, figure, encoded(drawing.sources), None
            except Exception as error:  # on this thread it would be seen nowhere
                found = slot.drawing, slot.figure, slot.sources, error  # type: ignore[assignment]
            with self.session.reporting(clear=False):
                slot.drawing, slot.figure, slot.sources, slot.error = found
                slot.answered = question
                if self._stop:
                    self._refresh()

    def _received(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if not serve_bokeh(self, message):
            super()._received(_, message, buffers)

    @command
    def scrub(self, time: float | str) -> None:
        self.cursor = typed_time(time)

    @command
    def make_now(self) -> None:
        self.session.model.now = self.cursor

    @command
    def frame(self, window: Sequence[float | str] | None, gesture: object = None) -> None:
        """Show the times from one to another."""
        if window is not None:
            if not isinstance(window, Sequence) or len(window) != 2:
                raise EvidenceError(f"A window is (start, end), not {window!r}.")
            start, end = window = typed_time(window[0]), typed_time(window[1])
            if end - start <= max(1e-9 * end, 1e-300):
                raise EvidenceError(f"The timeline must end after it starts, at {start:g}.")
        self.session.set_chronicle(gesture, window=window)

    @command
    def choose(self, option: str, value: Any) -> None:
        if option == "punish":
            self.punish = pasting.required(value, "The power after a repair")
        elif option in ("filtered", "log_scale"):
            setattr(self, option, value)

    @command
    def add_line(self, name: str) -> None:
        added = chosen_lines(self.session.moment.nodes, name)
        self.session.set_chronicle(lines=tuple(dict.fromkeys(self._beliefs.lines() + added)))

    @command
    def toggle(self, row: int, index: int) -> None:
        self._slots[row].row.toggle(index)

    @command
    def click(self, row: int, time: float, y: float) -> None:
        self._slots[row].row.clicked(time, y)

    @command
    def drag(self, row: int, index: int, value: float) -> None:
        self._slots[row].row.dragged(index, value)

    @command
    def reveal(self, name: str) -> None:
        self.session.select([name], reveal=True)
