"""Answers for a session, worked out on a copy of its model so that drawing never waits."""

import itertools
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from anticip.errors import AnticipError
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.model import Model, Node
from anticip.model.distributions import Floats
from anticip.temporal.look import infer
from anticip.ui.findings import Findings, arguments
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment

if TYPE_CHECKING:
    from anticip.ui.monitoring.playback import Playback
    from anticip.ui.monitoring.watched import Watched

__all__ = ["Answer", "Moment", "Solver"]

_HEAD_START = 0.2  # seconds that the answer at the cursor has before the whole course is begun


@dataclass(frozen=True)
class Answer:
    """Beliefs with and without the findings, or the error that stopped them."""

    moment: Moment
    beliefs: Beliefs | None = None
    prior: Beliefs | None = None
    error: Exception | None = None
    playback: "Playback | None" = None
    watched: "Watched | None" = None
    monitored: Findings = field(default_factory=dict)
    """In a replay, the findings that the monitors give at the cursor."""
    model_time: float | None = None
    """In a replay, the time at which the model is seen."""

    def by_node(self) -> dict[str, tuple[Node, list[float], list[float]]]:
        """Each node with its posterior and its prior."""
        if self.beliefs is None or self.prior is None:
            return {}
        nodes = self.moment.snapshot.nodes
        ends = list(itertools.accumulate(len(node.states) for node in nodes))

        def split(values: Floats) -> list[list[float]]:
            flat = values.tolist()
            return [flat[start:end] for start, end in itertools.pairwise([0, *ends])]

        rows = zip(nodes, split(self.beliefs.values), split(self.prior.values), strict=True)
        return {row[0].name: row for row in rows}


@dataclass(frozen=True)
class Course:
    """The forecast of a moment's story at some times, whatever its cursor."""

    moment: Moment
    times: Floats
    beliefs: Beliefs
    is_final: bool = False


class Solver:
    """Remembers its last answer and its prior, so that a click costs one query."""

    def __init__(self) -> None:
        self._model = Model()
        self._lock = threading.Lock()
        self._last: Answer | None = None
        self._course: Course | None = None
        self._completing = Job(self._complete_course, delay=_HEAD_START, daemon=False)

    def solve(self, moment: Moment) -> Answer:
        with self._lock:
            last, prior = self._last, None
            if last and last.moment.asks_as(moment):
                return last
            if not (last and last.moment.has_numbers_of(moment)):
                self._model.restore(moment.snapshot)
            elif last.moment.time == moment.time:
                prior = last.prior
            try:
                told = moment.findings or moment.chronicle.entries or moment.chronicle.single_fault
                if prior is None and not told:
                    prior = self._recalled(moment)
                if prior is None:
                    prior = infer(self._model, at=moment.chronicle.cursor)
                self._last = Answer(moment, self._given(moment) if told else prior, prior)
            except Exception as error:  # on this thread it would be seen nowhere
                self._last = Answer(moment, None, prior, error)
            return self._last

    def course(self, moment: Moment, times: Floats, names: Collection[str]) -> Beliefs:
        """The forecast at rising times, of the named nodes at least."""
        known = self._course
        if not (
            known
            and known.moment.tells_as(moment)
            and np.array_equal(known.times, times)
            and all(name in known.beliefs for name in names)
        ):
            known = self._course = Course(moment, times, moment.around(names).forecast(times))
        return known.beliefs

    def _recalled(self, moment: Moment) -> Beliefs | None:
        """The beliefs at the cursor, if the course has them. Scrubbing gets it completed."""
        known = self._course
        if not (known and known.moment.tells_as(moment)):
            return None
        if len(known.beliefs) == len(moment.nodes) and known.beliefs.exact:
            for index in np.flatnonzero(known.times == moment.time):
                return _row(known.beliefs, int(index))
        elif known.moment.time != moment.time and not known.is_final:
            self._completing.request()
        return None

    def _complete_course(self) -> None:
        known = self._course
        if known is None or known.is_final:
            return
        beliefs = known.beliefs
        with suppress(AnticipError):  # too large; each time is then solved by itself
            whole = known.moment.forecast(known.times)
            beliefs = whole if whole.exact else beliefs  # one time alone may still be exact
        if self._course is known:
            self._course = replace(known, beliefs=beliefs, is_final=True)

    def _given(self, moment: Moment) -> Beliefs:
        evidence = arguments(moment.findings, self._model.nodes, forced=False)
        do = arguments(moment.findings, self._model.nodes, forced=True)
        chronicle = moment.chronicle
        if not (chronicle.entries or (do and moment.is_timed)):
            single = chronicle.single_fault
            return infer(self._model, evidence, do=do, at=chronicle.cursor, single_fault=single)
        if chronicle.entries and not moment.elsewhen:
            from anticip.ui.visits import troubleshooter

            parts = [n for n, node in moment.nodes.items() if node.is_health]
            parts += [entry.node for entry in chronicle.entries if not entry.finding]
            return troubleshooter(self._model, moment, list(dict.fromkeys(parts))).beliefs
        known = self._recalled(moment)
        return _row(moment.forecast(np.array([moment.time])), 0) if known is None else known


def _row(course: Beliefs, index: int) -> Beliefs:
    error = None if course.error is None else course.error[index]
    return Beliefs(Layout(course.nodes.values()), course.values[index], course.log_evidence, error)
