"""The state that all the panels of a workbench share."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anticip.errors import AnticipError, ImpossibleEvidence
from anticip.model import Model, Snapshot
from anticip.temporal.history import time_of
from anticip.ui.answering import Answering
from anticip.ui.arguments import Arguments
from anticip.ui.findings import Finding, successors
from anticip.ui.history import History
from anticip.ui.jobs import Job
from anticip.ui.keeping import Draft, Keeper
from anticip.ui.marks import Mark
from anticip.ui.notices import Notice, explain
from anticip.ui.solver import Answer, Moment
from anticip.ui.stories import Stories

if TYPE_CHECKING:
    from anticip.inference.beliefs import Beliefs
    from anticip.ui.monitoring.playback import Playback

Source = Model | str | os.PathLike[str] | None
_REST = 0.015  # seconds between refreshes; the server drops messages above 1,000 a second
_COURTESY = 0.3  # seconds at most, since the command may be waiting for the work
_LOCKED = "This model is locked. You can observe states and ask questions, but not edit it."


class Session:
    """A model with its findings, beliefs, selection, undo history and file.

    The model's lock guards all of it. Observers are called in the background, with that lock held,
    once for each burst of changes. `answer` lags behind `moment` while beliefs are worked out.
    """

    def __init__(
        self,
        source: Source = None,
        evidence: Mapping[str, Any] | None = None,
        do: Mapping[str, Any] | None = None,
        *,
        locked: bool | None = None,
    ) -> None:
        if isinstance(source, str | os.PathLike):
            self.keeper = Keeper.open(Path(source))
        elif source is None or isinstance(source, Model):
            self.keeper = Keeper.of(source or Model())
        else:
            raise AnticipError(
                f"Expected a Model or a file's path, not a {type(source).__name__}. "
                "Convert a pgmpy network with from_pgmpy."
            )
        self.model = self.keeper.model
        self.lock = self.model.lock
        self._locked = locked
        self.moment = Moment.of(self.model, evidence, do)
        self.playback: Playback | None = None
        """Telemetry that is being replayed. It then has the cursor, and gives the answers."""
        self.bring_up: Callable[[str], object] = lambda title: None
        """Shows a tab or a sheet by its title, if the session is in a workbench."""
        self.marks: dict[object, tuple[Mark, ...]] = {}
        """What each panel in view marks on the canvas."""
        self.cell: tuple[str, int, int] | None = None
        """A node, row and column that the inspector is yet to put its cursor in."""
        self.selection: tuple[str, ...] = ()
        self._renamed: dict[str, str] = {}
        self.revealed = 0
        """Grows whenever the canvas should bring the selection into view."""
        self.notice: Notice | None = None
        self._drafts = self.keeper.drafts()
        self.stories = Stories(self.keeper, self.moment)
        self._history = History()
        self._steps_open = 0
        self._observers: list[Callable[[], None]] = []
        self.answering = Answering(self)
        self.solver = self.answering.solver
        self._telling = Job(self._tell, rest=_REST)
        self.keeper.listeners.append(self._telling)
        self._stop_observing = self.model.observe(self._model_edited)
        self.answering.ask()

    @property
    def evidence(self) -> MutableMapping[str, Any]:
        """The findings, as `infer` takes them. Change an item, or assign a new mapping."""
        return Arguments(self, forced=False)

    @evidence.setter
    def evidence(self, findings: Mapping[str, Any] | None) -> None:
        Arguments(self, forced=False).replace(findings)

    @property
    def do(self) -> MutableMapping[str, Any]:
        """The states that nodes are forced into."""
        return Arguments(self, forced=True)

    @do.setter
    def do(self, states: Mapping[str, Any] | None) -> None:
        Arguments(self, forced=True).replace(states)

    @property
    def beliefs(self) -> "Beliefs":
        """The beliefs given the evidence. Waits for them, and raises what `infer` raises."""
        answer = self.solved()
        if answer.beliefs is None:
            raise answer.error or AssertionError
        return answer.beliefs

    def solved(self) -> Answer:
        """The answer to the present moment, waited for."""
        return self.answering.solved()

    @property
    def answer(self) -> Answer | None:
        return self.answering.answer

    @property
    def is_solving(self) -> bool:
        return self.answering.is_solving

    def explain_beside(self, error: Exception | None) -> str:
        """An error's text for a panel, which doesn't repeat a conflict that the canvas names."""
        shown = self.answer and self.answer.error
        if isinstance(error, ImpossibleEvidence) and isinstance(shown, ImpossibleEvidence):
            return "Nothing to show while the findings conflict."
        return explain(error) if error else ""

    @property
    def time(self) -> float:
        """Where the cursor is: on the telemetry's axis in a replay, or else on the model's."""
        if self.playback is None:
            return self.moment.time
        if self.playback.time is not None:
            return self.playback.time
        watched = self.answer and self.answer.watched
        return watched.end if watched else 0.0

    def play(self, playback: "Playback | None") -> None:
        """Enter a replay, move in it or leave it. This is no step to undo."""
        with self.lock:
            self.playback = playback
            self._moved()

    def set_findings(self, changes: Mapping[str, Finding | None]) -> None:
        """Set the findings of some nodes; `None` releases one."""
        self.revise(lambda moment: moment.with_findings(changes))

    def set_chronicle(self, gesture: object = None, **changes: Any) -> None:
        """Change fields of the moment's `Chronicle`, as a step to undo."""
        self.revise(lambda moment: moment.changed(**changes), gesture)

    def revise(self, change: Callable[[Moment], Moment], gesture: object = None) -> None:
        """Change what is said of the model, as a step to undo."""
        with self.step(gesture):
            self._enter(self.model.snapshot())  # inside a step, the model's news is still to come
            self.moment = change(self.moment)

    def move_cursor(self, time: float | None) -> None:
        """Look at another time, or with `None` at `model.now`. This is no step to undo."""
        with self.lock:
            cursor = None if time is None else time_of(time, "The cursor")
            if self.playback:
                return self.play(replace(self.playback, time=cursor))
            self.moment = self.moment.at(cursor)
            self._moved()

    def present_name(self, name: str) -> str:
        """The name of a node that may have been renamed since a panel took note of it."""
        return name if name in self.model.nodes else self._renamed.get(name, name)

    def select(self, names: Iterable[str], *, reveal: bool = False) -> None:
        """Select nodes. With `reveal`, the canvas opens their groups and moves to them."""
        with self.lock:
            self.selection = tuple(dict.fromkeys(self.model.nodes[name].name for name in names))
            self.revealed += reveal
            self.changed()

    @contextmanager
    def step(self, gesture: object = None) -> Iterator[None]:
        """Make changes as one step to undo. Steps in a row with the same `gesture` are one."""
        with self.lock:
            before, selection = self.moment, self.selection
            self._steps_open += 1
            try:
                with self.model.transaction():
                    yield
            except BaseException:
                self.moment, self.selection = before, selection
                self._moved()
                raise
            finally:
                self._steps_open -= 1
                self._remember(before, gesture)

    @contextmanager
    def reporting(self, *, clear: bool = True) -> Iterator[None]:
        """Show errors in the workbench. Wrap every handler of a widget in this.

        The last notice is taken down, unless `clear` is false.
        """
        with self.lock:
            self.notice = None if clear else self.notice
            try:
                yield
            except Exception as error:
                self.notice = Notice("error", explain(error))
            self.changed()

    @property
    def locked(self) -> bool:
        """Whether the front end may only give findings and ask. Python can always edit."""
        return self.model.locked if self._locked is None else self._locked

    @contextmanager
    def guarding(self, *, edits: bool) -> Iterator[None]:
        """In a locked session, refuse a command that `edits`, and take back one that turns out to.

        The model's observers, and so its file, never see such an edit.
        """
        if not self.locked:
            yield
            return
        if edits:
            raise AnticipError(_LOCKED)
        with self.model.transaction():
            before = self.moment, self.selection, self._history
            try:
                yield
                if self.model.snapshot() != before[0].snapshot:
                    raise AnticipError(_LOCKED)
            except BaseException:
                self.moment, self.selection, self._history = before
                self._moved()
                raise

    @property
    def can_undo(self) -> bool:
        return bool(self._history.past)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.future)

    def undo(self) -> None:
        """Take back the last edit or change of evidence, whether a click or Python made it."""
        with self.lock:
            if self.can_undo:
                self._travel(*self._history.back(self.moment))

    def redo(self) -> None:
        with self.lock:
            if self.can_redo:
                self._travel(*self._history.forth(self.moment))

    @property
    def draft(self) -> Draft | None:
        """Unsaved work from before, if it differs from the model."""
        return next((d for d in self._drafts if d.snapshot != self.moment.snapshot), None)

    def settle_draft(self, *, restore: bool) -> None:
        """Restore or discard the draft on offer."""
        with self.lock:
            if draft := self.draft:
                if restore:
                    self.keeper.restore(draft)
                self._drafts.remove(draft)
                if not (restore and self.keeper.failure):
                    self.keeper.discard(draft)
                self.changed()

    def observe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back after changes. Returns a function that stops this."""
        self._observers.append(callback)
        return lambda: self._observers.remove(callback)

    def changed(self) -> None:
        """Have the observers called soon."""
        self._telling.request()

    def make_way(self) -> None:
        """For slow work with news: have it shown, and leave the interpreter to a command."""
        self.changed()
        self._telling.wait_while_held(_COURTESY)

    def untold(self) -> AbstractContextManager[None]:
        """Call no observer meanwhile."""
        return self._telling.held()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the beliefs are worked out and the observers have been told."""
        return self.answering.wait(timeout) and self._telling.wait(timeout)

    def close(self) -> None:
        """Stop following the model. Its edits are still saved."""
        with self.lock:
            if self._telling in self.keeper.listeners:
                self.keeper.listeners.remove(self._telling)
                self._stop_observing()
            self.answering.close()
        self.stories.note(self.moment)
        self.keeper.flush()

    def _model_edited(self) -> None:
        before = self.moment
        self._enter(self.model.snapshot())
        self._remember(before, None)

    def _enter(self, snapshot: Snapshot, moment: Moment | None = None) -> None:
        """Move to a state of the model. Findings follow their nodes, unless a moment is given."""
        old = {node.name: node for node in self.moment.snapshot.nodes}
        now = successors(self.moment.snapshot.nodes, snapshot.nodes)
        if moment is None:
            moment = self.moment.followed(snapshot, old, now)
        present = {node.name for node in snapshot.nodes}
        if moves := {name: node.name for name, node in now.items() if name != node.name}:
            self._renamed = {was: moves.get(to, to) for was, to in self._renamed.items()} | moves
        renamed = (now[name].name if name in now else name for name in self.selection)
        self.selection = tuple(name for name in renamed if name in present)
        self.moment = moment

    def _remember(self, before: Moment, gesture: object) -> None:
        if self._steps_open or self.moment == before:
            return
        self._history = self._history.after(before, gesture)
        self._moved()

    def _travel(self, moment: Moment, history: History) -> None:
        self._history = history
        # Entered first, so that the model's news of it is no change and no step.
        self._enter(moment.snapshot, moment)
        self.model.restore(moment.snapshot)
        self._moved()

    def _moved(self) -> None:
        self.answering.ask()
        self.changed()

    def _tell(self) -> None:
        self.answering.linger()
        with self.lock:
            self.stories.note(self.moment)
            for callback in list(self._observers):
                try:
                    callback()
                except Exception as error:
                    # Told once only, or a panel that always fails would never let this rest.
                    if self.notice != (notice := Notice("error", explain(error))):
                        self.notice = notice
                        self.changed()
