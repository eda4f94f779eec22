"""The base of the panels whose answer takes a while."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from anticip.model import Model, Snapshot
from anticip.ui.chronicle import Chronicle
from anticip.ui.effort import Effort, Stopped
from anticip.ui.findings import Findings, arguments
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment
from anticip.ui.panel import Panel, command, json_trait
from anticip.ui.session import Session

Found = TypeVar("Found")


@dataclass(frozen=True)
class Question:
    """What a `SlowPanel` works on. Nothing in it changes meanwhile."""

    model: Model
    """The panel's own copy, which keeps its circuit from one click to the next. Don't edit it."""
    moment: Moment
    """In a replay, it has the findings that the monitors give at the cursor, and no timeline."""
    options: Any
    """What the panel's `options` returned."""

    @property
    def findings(self) -> Findings:
        return self.moment.findings

    @property
    def evidence(self) -> dict[str, Any]:
        return arguments(self.findings, self.moment.nodes, forced=False)

    @property
    def do(self) -> dict[str, Any]:
        return arguments(self.findings, self.moment.nodes, forced=True)

    @property
    def at(self) -> float | None:
        return self.moment.chronicle.cursor

    @property
    def single_fault(self) -> bool:
        return self.moment.chronicle.single_fault

    @property
    def elsewhen(self) -> int:
        """How many repairs and observations there are besides `evidence`. Say if you omit them."""
        return len(self.moment.chronicle.entries)


class SlowPanel(Panel, Generic[Found]):
    """A panel that works in the background, only while it is in view.

    A subclass writes `work`, which runs without the session's lock and must not touch the session.
    It runs again when the model, the findings or the panel's `options` change. Where it reports
    to `anticip.progress`, it may be left for good, as if by an exception. `<Slow>` of Slow.tsx
    shows the `result`, the progress, or the error.
    """

    result = json_trait()
    progress = json_trait()
    uses_findings = True
    """If false, only the model and the options make the panel work again."""

    def __init__(self, session: Session) -> None:
        self.found: Found | None = None
        """What `work` last returned, or None if it failed."""
        self._copy = Model()
        self._copied: Snapshot | None = None
        self._asked: Question | None = None
        self._answered: Question | None = None
        self._error: Exception | None = None
        self._effort = Effort(session.make_way)
        self._job = Job(self._answer, daemon=False)  # JAX aborts if Python exits under it
        super().__init__(session)

    def options(self) -> object:
        """The panel's own choices, and whatever else of the session `work` needs, for `==`."""
        return None

    def work(self, question: Question) -> Found:
        raise NotImplementedError

    def present(self, found: Found | None) -> None:
        """Show what `work` returned, with the lock held. By default it is sent as JSON."""
        self.show(result=found)

    def wait(self, timeout: float | None = 60) -> Found | None:
        """Wait until the panel has caught up with the session, and return `found`."""
        while self.session.wait(timeout) and self._job.wait(timeout):
            with self.session.lock:
                self._keep_up()
                if not self.is_visible or self._asked is self._answered:
                    break
        return self.found

    def refresh(self) -> None:
        question = Question(self._copy, present_moment(self.session), self.options())
        if self._asked is None or not self._is_same(question, self._asked):
            self._asked = question
            self._effort.renew()
        if self._asked is not self._answered:
            self._job.request()
        self._show_progress()

    @command
    def stop(self) -> None:
        """Do without an answer until the question changes."""
        if self._asked is not self._answered:
            self._effort.stop()
            self._settle(self._asked, None, Stopped())

    @command
    def resume(self) -> None:
        if isinstance(self._error, Stopped):
            self._asked = None

    def close(self) -> None:
        self.is_visible = False
        super().close()

    def _show_progress(self) -> None:
        is_busy, was_stopped = self._asked is not self._answered, isinstance(self._error, Stopped)
        self.show(
            progress={
                "busy": is_busy,
                "news": self._effort.news if is_busy else None,
                "stopped": was_stopped and not is_busy,
                "error": "" if was_stopped else self.session.explain_beside(self._error),
            }
        )

    def _is_same(self, a: Question, b: Question) -> bool:
        return (
            a.options == b.options
            and (not self.uses_findings or _is_told_alike(a.moment, b.moment))
            and _is_same_model(a.moment.snapshot, b.moment.snapshot)
        )

    def _answer(self) -> None:
        self.session.answering.linger()  # the bars come first
        question, found, error = self._asked, None, None
        if question is None or question is self._answered or not self.is_visible:
            return
        with self._effort.attempt(lambda: self.is_visible and question is self._asked):
            try:
                snapshot = question.moment.snapshot
                if self._copied is None or not _is_same_model(self._copied, snapshot):
                    self._copied = snapshot
                    self._copy.restore(snapshot)
                found = self.work(question)
            except Exception as failure:  # on this thread it would be seen nowhere
                error = failure
            with self.session.lock:
                if question is self._asked or self._will_do_meanwhile(question):
                    self._settle(question, found, error)

    def _will_do_meanwhile(self, question: Question) -> bool:
        """Whether a stale answer is worth showing, as during the drag of a slider."""
        asked = self._asked
        return (
            asked is not None
            and asked is not self._answered
            and asked.options == question.options
            and asked.moment.nodes.keys() == question.moment.nodes.keys()
        )

    def _settle(
        self, question: Question | None, found: Found | None, error: Exception | None
    ) -> None:
        self._answered, self.found, self._error = question, found, error
        with self.hold_sync():
            try:
                self.present(found)
            except Exception as failure:
                self._error = failure
            self._show_progress()


def present_moment(session: Session) -> Moment:
    """The session's moment, or in a replay that of the sample at the cursor."""
    moment, answer = session.moment, session.answer
    if not (session.playback and answer):
        return moment
    monitored = {
        name: finding
        for name, finding in answer.monitored.items()
        if name in moment.nodes and moment.nodes[name].states == answer.moment.nodes[name].states
    }
    cursor = answer.model_time if moment.is_timed else None
    return Moment(moment.snapshot, {**monitored, **moment.findings}, Chronicle(cursor=cursor))


def _is_told_alike(a: Moment, b: Moment) -> bool:
    ours, theirs = a.chronicle, b.chronicle
    return (a.findings, a.time, ours.entries) == (b.findings, b.time, theirs.entries) and (
        ours.options,
        ours.steps,
    ) == (theirs.options, theirs.steps)


def _is_same_model(a: Snapshot, b: Snapshot) -> bool:
    """Whether they differ at most in where the cards are."""
    return a is b or (
        len(a.nodes) == len(b.nodes)
        and all(
            x is y or replace(x, position=y.position) == y
            for x, y in zip(a.nodes, b.nodes, strict=True)
        )
        and replace(a, nodes=()) == replace(b, nodes=())
    )
