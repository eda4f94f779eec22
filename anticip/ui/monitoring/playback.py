"""Telemetry with a cursor on it, which answers a session in place of its solver."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from anticip.errors import EvidenceError
from anticip.model import Model
from anticip.monitors.recording import Recording, SignalError
from anticip.monitors.stream import Samples
from anticip.monitors.telemetry import read_telemetry
from anticip.telemetry.replay import replay
from anticip.telemetry.stream import ReplayStream
from anticip.ui.chronicle import Chronicle
from anticip.ui.findings import Finding, arguments
from anticip.ui.moment import Moment
from anticip.ui.monitoring.watched import Watched, idle
from anticip.ui.solver import Answer, Solver

_STREAMED = {"time", "time_unit", "period", "dayfirst"}  # the options that ReplayStream has


class _Memory:
    """The last replay, so that moving the cursor costs a look-up."""

    def __init__(self) -> None:
        self.lock, self.solver = threading.Lock(), Solver()
        self.last: tuple[Playback, Moment, Watched | Exception] | None = None
        self.stream: ReplayStream | None = None
        """That of the last replay, if its source is live."""


@dataclass(frozen=True, eq=False)
class Playback:
    """`options` are the keywords of `replay`. A `time` of None is the last sample's."""

    recording: Recording
    options: Mapping[str, Any]
    time: float | None
    is_live: bool = False
    """Whether each recording goes on from the one before, so that only its end is new."""
    memory: _Memory = field(default_factory=_Memory)

    def answer(self, moment: Moment) -> Answer:
        try:
            watched = self.watched(moment)
        except Exception as error:  # on this thread it would be seen nowhere
            return Answer(moment, error=error, playback=self)
        found = watched.replay
        assert found is not None
        sample = len(found) - 1 if self.time is None else watched.sample_at(self.time)
        then = Moment(moment.snapshot, chronicle=Chronicle(cursor=found.model_time(sample)))
        prior, evidence = self.memory.solver.solve(then).prior, {}
        for name, given in found.evidence_at(sample).items():
            with suppress(EvidenceError):  # two of its formulas are true, as the conflict says
                if name not in moment.findings:
                    evidence[name] = Finding.of(moment.nodes[name], given)
        conflict = found.conflict_at(sample)
        beliefs = None if conflict else found.beliefs_at(sample)
        return Answer(moment, beliefs, prior, conflict, self, watched, evidence, then.time)

    def watched(self, moment: Moment) -> Watched:
        """The replay of a moment's model, with its findings in place of their nodes' bindings."""
        with self.memory.lock:
            last = self.memory.last
            is_asked_again = last and self._repeats(last[0], last[1], moment)
            if not (last and is_asked_again and last[0].recording is self.recording):
                if not is_asked_again:
                    self.memory.stream = None
                try:
                    last = self, moment, self._replayed(moment)
                except Exception as error:
                    last = self, moment, error
                self.memory.last = last
        if isinstance(last[2], Exception):
            raise last[2].with_traceback(None)
        return last[2]

    def _repeats(self, other: "Playback", before: Moment, moment: Moment) -> bool:
        return (
            other.options == self.options
            and before.findings == moment.findings
            and before.snapshot.watch == moment.snapshot.watch
            and before.snapshot.time_unit == moment.snapshot.time_unit
            and before.has_numbers_of(moment)
        )

    def _replayed(self, moment: Moment) -> Watched:
        if not self.recording.length:
            raise SignalError(f"{self.recording.title} has no samples yet.")
        model: Model = Moment(moment.snapshot, moment.forced).question()[0]
        watch, recording, options = moment.snapshot.watch, self.recording, self.options
        evidence = arguments(moment.findings, moment.nodes, forced=False)
        evidence |= arguments(moment.findings, moment.nodes, forced=True)
        model = model if watch else idle(model)
        if self.is_live and options.keys() <= _STREAMED:
            stream = self.memory.stream
            if stream is None or stream.count > recording.length:
                stream = ReplayStream(model, evidence=evidence, **options)
            if stream.count < recording.length:
                stream.push(_since(recording, stream.count))
            self.memory.stream, found = stream, stream.result()
        else:
            found = replay(model, recording, evidence=evidence, **options)
        return Watched.of_replay(
            found,
            watch,
            lambda program: read_telemetry(recording, program, supplied=True, **options),
        )


def _since(recording: Recording, start: int) -> Samples:
    columns = {name: column[start:] for name, column in recording.columns.items()}
    return pd.DataFrame(columns).set_index(recording.index) if recording.index else columns
