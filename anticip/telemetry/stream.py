"""The loop on samples as they arrive."""

import copy
from typing import Any, NamedTuple

import numpy as np

from anticip.errors import AnticipError
from anticip.inference.evidence import Evidence
from anticip.inference.static import Method
from anticip.inference.wide import Settings
from anticip.model import Model
from anticip.monitors.durations import Duration
from anticip.monitors.stamps import TimeColumn
from anticip.monitors.stream import Intake, Ledger, Samples, Verdicts
from anticip.monitors.tape import Array, Tape
from anticip.monitors.telemetry import Run, Telemetry
from anticip.telemetry.beliefs import ReplayBeliefs
from anticip.telemetry.loop import Loop, Wiring
from anticip.telemetry.result import Replay


class Step(NamedTuple):
    """The beliefs at some new samples, the first numbered `start`, and the verdicts they settle."""

    start: int
    time: Array
    beliefs: ReplayBeliefs
    verdicts: dict[str, Verdicts]
    impossible: Array


class ReplayStream:
    """Replays one run, a sample or a chunk at a time, with the answers that `replay` gives.

    Without `keep` it has no `result`, and holds only the monitors' windows and the patterns of
    evidence that have occurred. The other keywords are those of `replay`.
    """

    def __init__(
        self,
        model: Model,
        *,
        evidence: Evidence | None = None,
        keep: bool = True,
        time: TimeColumn | None = None,
        time_unit: str | None = None,
        period: Duration | None = None,
        dayfirst: bool | None = None,
        method: Method = "auto",
        samples: int = 4096,
        seed: int = 0,
    ) -> None:
        self._wiring = wiring = Wiring(model, evidence, Settings(method, samples, seed))
        self._intake = Intake(
            wiring.program,
            time=time,
            time_unit=time_unit,
            period=period,
            dayfirst=dayfirst,
            supplied=True,
        )
        self._loop, self._ledger, self._keep = Loop(wiring), Ledger(wiring.monitors), keep
        self._signals = wiring.program.signals
        nothing = np.empty(0, np.int64)
        empty = [nothing, nothing, nothing, np.empty((0, len(wiring.kept)))]
        empty += [*(np.empty(0) for _ in self._signals), *self._loop.pending()]
        self._tapes = [Tape(each) for each in empty]
        self.count = 0
        """How many samples have been pushed."""
        self.impossible = 0
        """How many of them had impossible evidence."""

    def __repr__(self) -> str:
        name = self._wiring.model.name
        return f"<ReplayStream of {name!r}: {self.count:,} samples, {self.impossible:,} impossible>"

    def override(self, evidence: Evidence) -> None:
        """From the next sample on, use these findings in place of those given as `evidence=`."""
        self._wiring.patterns.override(evidence)

    def push(self, samples: Samples, time: Any = None) -> Step:
        """Take a dict of values, or a chunk. `time` is the stamps, if the samples do not hold them.

        After an error, nothing has changed.
        """
        intake, loop = copy.copy(self._intake), self._loop.copy()
        stamps, ticks, columns = intake.take(samples, time)
        self._wiring.check_timed(intake.timed or not len(ticks))
        patterns, kept, values = loop.push(ticks, columns)
        self._intake, self._loop = intake, loop
        if self._keep:
            new = [stamps, ticks, patterns, kept, *(columns[k] for k in self._signals), *values]
            self._tapes = [tape.widened(each) for tape, each in zip(self._tapes, new, strict=True)]
        # The tapes may share these arrays, and the caller is free to change its own.
        beliefs = ReplayBeliefs(
            self._wiring, stamps.copy(), ticks, patterns, kept.copy(), None, intake.timed
        )
        impossible, start = beliefs.log_evidence == -np.inf, self.count
        self.count += len(ticks)
        self.impossible += int(np.count_nonzero(impossible))
        return Step(start, stamps.copy(), beliefs, self._ledger.settle(stamps, values), impossible)

    def pending(self) -> dict[str, Verdicts]:
        """The verdicts that `push` still owes, as they stand. A true or false one is final."""
        return self._ledger.label(self._loop.pending())

    def result(self) -> Replay:
        """The replay of the samples so far. The stream can go on afterwards."""
        if not self._keep:
            raise AnticipError("This stream keeps no history. Make it with keep=True.")
        stamps, ticks, patterns, kept, *rest = (tape.view(0, tape.stop) for tape in self._tapes)
        columns: dict[Any, Array] = dict(zip(self._signals, rest, strict=False))
        runs, intake = [Run(None, slice(0, self.count))], self._intake
        telemetry = Telemetry(stamps, ticks, columns, runs, intake.timed, intake.texts)
        owed = zip(rest[len(columns) :], self._loop.pending(), strict=True)
        return Replay(self._wiring, telemetry, patterns, kept, list(map(np.concatenate, owed)))
