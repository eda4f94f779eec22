"""Running formulas on samples as they arrive."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from anticip.monitors.durations import Duration, duration_ticks
from anticip.monitors.evaluator import Evaluator
from anticip.monitors.pointwise import as_number
from anticip.monitors.program import Formulas, Input, Program
from anticip.monitors.recording import Habits, as_array, from_memory
from anticip.monitors.stamps import Stamps, TimeColumn, elapsed, read_stamps, time_columns
from anticip.monitors.tape import Array, Tape
from anticip.monitors.telemetry import NO_STAMPS, counted, input_columns

Samples = Mapping[Any, Any] | pd.Series | pd.DataFrame | xr.Dataset
_NUMBERS = np.array([np.nan, 1, 0], np.float32)
_FEW = 256


class Verdicts(NamedTuple):
    """A formula's values (1, 0, NaN) for consecutive samples, the first numbered `start`."""

    start: int
    time: Array
    values: Array


class Intake:
    """Turns one run's live samples into the arguments of `Evaluator.push`.

    With `supplied`, the program's `P(...)` terms are left to the caller.
    """

    def __init__(
        self,
        program: Program,
        *,
        time: TimeColumn | None = None,
        time_unit: str | None = None,
        period: Duration | None = None,
        dayfirst: bool | None = None,
        supplied: bool = False,
    ) -> None:
        self._program, self._supplied = program, supplied
        self._read = set(program.signals if supplied else program.inputs)
        self._time, self._unit, self._dayfirst = time, time_unit, dayfirst
        self._period = None if period is None else duration_ticks(period, "period")
        self._names: list[Any] | None = None if period is None else []
        self._origin = self._previous = None
        self._count, self._habits = 0, Habits()
        self.texts: dict[float, str] = {}
        """With `supplied`, the text of each code in the columns so far."""

    @property
    def timed(self) -> bool:
        """Whether the samples so far have had stamps or a period."""
        return bool(self._names) or self._period is not None

    def take(self, samples: Samples, time: Any = None) -> tuple[Array, Array, dict[Input, Array]]:
        """The stamps, ticks and columns of these samples. After an error, nothing has changed."""
        row = samples.to_dict() if isinstance(samples, pd.Series) else samples
        recording = from_memory(row, self._count)
        if self._count:
            recording.habits = self._habits
            # A live source often sends only the signals that it has just measured.
            for key in self._read - recording.columns.keys():
                if recording.find(key) is None:
                    recording.columns = {
                        **recording.columns,
                        key: np.full(recording.length, np.nan),
                    }
        columns = input_columns(recording, self._program, self._supplied)
        names = self._names
        if time is not None:
            given = {"time": as_array(time), "the data": np.empty(recording.length)}
            recording = replace(from_memory(given, self._count), habits=recording.habits)
            names = ["time"]
        elif names is None:
            names = time_columns(recording, self._time, self._program.inputs)
            if not names:
                self._program.refuse_timed(NO_STAMPS)
        stamps: Stamps
        if names:
            found = [recording.named(name, "time") for name in names]
            stamps = read_stamps(recording, found, self._unit, self._dayfirst)
        else:
            stamps = counted(self._count, self._count + recording.length, self._period)
        ticks = elapsed(stamps, self._origin, self._previous)
        if self._supplied and not recording.codes.keys() <= self.texts.keys():
            self.texts = recording.codes | self.texts
        if len(ticks):
            if not self._count:
                self._origin, self._names = stamps.values[0], names
                self._habits = recording.habits
            self._previous, self._count = stamps.values[-1], self._count + len(ticks)
        # The evaluator keeps some of these, and a live source may reuse its buffers.
        return stamps.values.copy(), ticks, {key: each.copy() for key, each in columns.items()}


class Ledger:
    """Gives the evaluator's results their places and stamps, which it holds until then."""

    def __init__(self, names: Iterable[str]) -> None:
        self._stamps = Tape()
        self._reported = dict.fromkeys(names, 0)

    def settle(self, stamps: Array, parts: list[Array]) -> dict[str, Verdicts]:
        """Take the stamps of new samples, and the values that these settled."""
        self._stamps = self._stamps.widened(stamps)  # 0 may be followed by 0.5
        verdicts = self.label(parts)
        self._reported = {name: each.start + len(each.values) for name, each in verdicts.items()}
        self._stamps = self._stamps.since(min(self._reported.values(), default=self._stamps.stop))
        return verdicts

    def label(self, parts: list[Array]) -> dict[str, Verdicts]:
        return {
            name: Verdicts(
                start, self._stamps.view(start, start + len(values)).copy(), numbers(values)
            )
            for (name, start), values in zip(self._reported.items(), parts, strict=True)
        }


class MonitorStream:
    """Monitors one run, a sample or a chunk at a time, with the verdicts that `monitor` gives.

    Its memory is bounded by the formulas' windows. `outputs` names the formulas to report, by
    default all; the other keywords are those of `monitor`.
    """

    def __init__(
        self,
        formulas: Formulas,
        *,
        outputs: Iterable[str] | None = None,
        time: TimeColumn | None = None,
        time_unit: str | None = None,
        period: Duration | None = None,
        dayfirst: bool | None = None,
    ) -> None:
        self.program = Program(formulas, outputs)
        self._intake = Intake(
            self.program, time=time, time_unit=time_unit, period=period, dayfirst=dayfirst
        )
        self._evaluator = Evaluator(self.program)
        self._ledger = Ledger(self.program.outputs)

    def __repr__(self) -> str:
        formulas, samples = len(self.program.outputs), self._evaluator.count
        return f"<MonitorStream: {formulas} formulas, {samples:,} samples>"

    def push(self, samples: Samples, time: Any = None) -> dict[str, Verdicts]:
        """Take a dict of values, or a chunk, and return the verdicts that it settles.

        `time` is the stamp or stamps, if the samples do not hold them. A formula about the past
        answers for each sample at once. One that looks ahead answers when its window has closed.
        """
        stamps, ticks, columns = self._intake.take(samples, time)
        return self._ledger.settle(stamps, self._evaluator.push(ticks, columns))

    def pending(self) -> dict[str, Verdicts]:
        """The verdicts that `push` still owes, as they stand. A true or false one is final.

        After the last sample, these complete the run. The stream can also go on afterwards.
        """
        return self._ledger.label(self._evaluator.pending())

    def copy(self) -> "MonitorStream":
        """A stream that goes on separately from here."""
        twin = copy.copy(self)
        twin._intake, twin._evaluator = copy.copy(self._intake), self._evaluator.copy()
        twin._ledger = copy.copy(self._ledger)
        return twin


def numbers(values: Array) -> Array:
    """The evaluator's values as results show them: conditions as 1, 0 and NaN."""
    if values.dtype != np.int8:
        return values.copy()
    return (
        _NUMBERS[values] if len(values) < _FEW else as_number(values, np.empty(len(values), "f4"))
    )
