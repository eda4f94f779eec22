"""Keeps a session's answer up with its moment, in the background."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from anticip.ui.effort import Effort, Stopped
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment
from anticip.ui.solver import Answer, Solver

if TYPE_CHECKING:
    from anticip.ui.monitoring.playback import Playback
    from anticip.ui.session import Session

_QUICK = 0.025  # seconds; beliefs that come this quickly are shown with the change that caused them
_IDLE = 0.2  # seconds without a change, after which the next answer is prepared


class Answering:
    """`answer` lags behind the session's moment while beliefs are worked out."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.answer: Answer | None = None
        self.solver = Solver()
        self.effort = Effort(session.make_way)
        self._is_closed = False
        # JAX aborts if Python exits under it.
        self._solving = Job(self._solve, daemon=False)
        self._preparing = Job(self._prepare, delay=_IDLE, daemon=False)

    def solved(self) -> Answer:
        """The answer to the present moment, waited for."""
        return self._answer_to(self._session.moment, self._session.playback)

    @property
    def is_solving(self) -> bool:
        return self.answer is None or not self._is_current(self.answer)

    @property
    def is_stopped(self) -> bool:
        return bool(self.answer and isinstance(self.answer.error, Stopped)) and not self.is_solving

    def ask(self) -> None:
        """Catch up with the session, whose lock is held."""
        if self.is_solving:
            self.effort.renew()
            session = self._session
            if session.playback is None and (answer := self.solver.at_once(session.moment)):
                self.answer = answer
            else:
                self._solving.request()

    def stop(self) -> None:
        """Do without an answer until the question changes."""
        if self.is_solving:
            self.effort.stop()
            session = self._session
            self.answer = Answer(session.moment, error=Stopped(), playback=session.playback)

    def resume(self) -> None:
        if self.is_stopped:
            self.answer = None
            self.ask()

    def wait(self, timeout: float | None = None) -> bool:
        return self._solving.wait(timeout)

    def linger(self) -> None:
        """Give the beliefs a moment to come, so that the page is painted once and not twice."""
        self._solving.wait(max(_QUICK - self.effort.stillness, 0))

    def close(self) -> None:
        self._is_closed = True
        self.stop()

    def _answer_to(self, moment: Moment, playback: "Playback | None") -> Answer:
        return playback.answer(moment) if playback else self.solver.solve(moment)

    def _is_current(self, answer: Answer) -> bool:
        moment, playback = self._session.moment, self._session.playback
        return answer.playback is playback and _asks_alike(answer.moment, moment, playback)

    def _solve(self) -> None:
        session = self._session
        moment, playback = session.moment, session.playback

        def is_wanted() -> bool:
            now = session.playback
            if playback is None or now is None:
                return playback is now and self.solver.serves(session.moment)
            # One replay serves every cursor.
            return now.recording is playback.recording and _asks_alike(moment, session.moment, now)

        if not self.is_solving:
            return
        is_live = playback and playback.is_live  # a stream can't be left in the middle of a piece
        with nullcontext() if is_live else self.effort.attempt(is_wanted):
            self._take(self._answer_to(moment, playback))
        with session.lock:
            if self.is_solving:
                self._solving.request()

    def _take(self, answer: Answer) -> None:
        with self._session.lock:
            if self.is_solving or self._is_current(answer):
                self.answer = answer
                self._preparing.request()
            self._session.changed()

    def _prepare(self) -> None:
        session = self._session

        def is_wanted() -> bool:
            return not self._is_closed and self.solver.has_circuit_of(session.moment)

        if self.is_solving or self.is_stopped or session.playback or not is_wanted():
            return
        if self.effort.stillness < _IDLE:
            self._preparing.request()
            return
        with Effort().attempt(is_wanted):
            self.solver.prepare()


def _asks_alike(a: Moment, b: Moment, playback: "Playback | None") -> bool:
    return a.asks_as(b) and not (playback and a.snapshot.watch != b.snapshot.watch)
