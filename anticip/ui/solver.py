"""Answers for a session, worked out on a copy of its model so that drawing never waits."""

import itertools
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from anticip.errors import AnticipError
from anticip.inference.beliefs import Beliefs
from anticip.inference.compiled import compiled
from anticip.inference.layout import Layout
from anticip.inference.wide import is_narrow
from anticip.model import Model, Node
from anticip.model.distributions import Floats
from anticip.temporal.look import infer, static_view
from anticip.ui.findings import Findings, arguments
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment

if TYPE_CHECKING:
    from anticip.ui.monitoring.playback import Playback
    from anticip.ui.monitoring.watched import Watched

__all__ = ["Answer", "Moment", "Solver"]

_INSTANT = 0.004  # seconds; a query this quick is not worth handing to another thread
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
        self._lock = threading.RLock()
        self._held: Moment | None = None  # what `_model` and `_prior` are of, answered or not
        self._prior: Beliefs | None = None
        self._prepared: Moment | None = None
        self._is_instant = False  # of the prepared circuit
        self._last: Answer | None = None
        self._course: Course | None = None
        self._completing = Job(self._complete_course, delay=_HEAD_START, daemon=False)

    def solve(self, moment: Moment) -> Answer:
        with self._lock:
            last, held = self._last, self._held
            if last and last.moment.asks_as(moment):
                return last
            if not (held and held.has_numbers_of(moment)):
                self._model.restore(moment.snapshot)
            if not (held and _share_prior(held, moment)):
                self._prior = self._prepared = None
            self._held = moment
            try:
                told = moment.findings or moment.chronicle.entries or moment.chronicle.single_fault
                if self._prior is None and not told:
                    self._prior = self._recalled(moment)
                if self._prior is None:
                    self._prior = infer(self._model, at=moment.chronicle.cursor)
                beliefs = self._given(moment) if told else self._prior
                self._last = Answer(moment, beliefs, self._prior)
            except Exception as error:  # on this thread it would be seen nowhere
                self._last = Answer(moment, None, self._prior, error)
            return self._last

    def at_once(self, moment: Moment) -> Answer | None:
        """The answer, if it is sure to take no time."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            is_ready = self._prepared and _share_circuit(self._prepared, moment)
            is_instant = is_ready and self._is_instant and not moment.chronicle.entries
            return self.solve(moment) if is_instant else None
        finally:
            self._lock.release()

    def serves(self, moment: Moment) -> bool:
        """Whether the work in hand is needed for a moment. Every click needs the prior."""
        held = self._held
        if held is None:
            return False
        return _share_prior(held, moment) if self._prior is None else held.asks_as(moment)

    def has_circuit_of(self, moment: Moment) -> bool:
        """Whether the last moment's circuit answers this one too."""
        return self._held is not None and _share_circuit(self._held, moment)

    def prepare(self) -> None:
        """Ask the last moment's circuit again: a large one is made fast for its second use."""
        with self._lock, suppress(AnticipError):
            held = self._held
            if held is None or (self._prepared and _share_circuit(self._prepared, held)):
                return
            static, _ = static_view(self._model, held.chronicle.cursor, held.chronicle.single_fault)
            ready = compiled(static, frozenset(held.forced))
            if is_narrow(ready):
                for _ in ("to lower it", "to time it"):
                    start = time.perf_counter()
                    ready.circuit.posteriors(np.ones((1, ready.layout.width)), promptly=True)
                self._prepared, self._is_instant = held, time.perf_counter() - start < _INSTANT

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


def _share_prior(a: Moment, b: Moment) -> bool:
    return a.time == b.time and a.has_numbers_of(b)


def _share_circuit(a: Moment, b: Moment) -> bool:
    ours, theirs = ((each.forced.keys(), each.chronicle.single_fault) for each in (a, b))
    return ours == theirs and _share_prior(a, b)


def _row(course: Beliefs, index: int) -> Beliefs:
    error = None if course.error is None else course.error[index]
    return Beliefs(Layout(course.nodes.values()), course.values[index], course.log_evidence, error)
