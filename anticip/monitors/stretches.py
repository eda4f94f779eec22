"""Telemetry in memory that does not grow: stretches of runs, as `read_telemetry` has them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from anticip.monitors.durations import duration_ticks
from anticip.monitors.piecewise import recordings
from anticip.monitors.program import Input, Program
from anticip.monitors.recording import Recording, SignalError
from anticip.monitors.resampling import Resampler, grid_stamps
from anticip.monitors.stamps import Stamps, elapsed, read_stamps
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import (
    Options,
    Signals,
    check_texts,
    counted,
    input_columns,
    runs_of,
    select,
    stamp_columns,
)
from anticip.tables import Question, label_text
from anticip.tables.inflow import Stream, can_reread


class Stretch(NamedTuple):
    """The next samples of a run. `rows` rise in the order of the log."""

    label: str | None
    rows: Array
    stamps: Array
    ticks: Array
    columns: dict[Input, Array]


class End(NamedTuple):
    """A run has no more samples."""

    label: str | None


class _Clock:
    """Where a run has got to."""

    def __init__(self, label: str | None, period: int | None, step: int, longest: int) -> None:
        self._label, self._period, self._step = label, period, step
        self._resampler = Resampler(step, longest) if step else None
        self._count, self._unit = 0, 1
        self._origin = self._previous = None

    def take(
        self, rows: Array, stamps: Stamps | None, columns: dict[Input, Array]
    ) -> Iterator[Stretch]:
        if stamps is None:
            stamps = counted(self._count, self._count + len(rows), self._period)
        ticks = elapsed(stamps, self._origin, self._previous)
        if not self._count:
            self._origin, self._unit = stamps.values[0], stamps.unit
        self._previous, self._count = stamps.values[-1], self._count + len(rows)
        if self._resampler:
            yield from self._on_grid(self._resampler.push(ticks, columns))
        else:
            yield Stretch(self._label, rows, stamps.values, ticks, columns)

    def finish(self) -> Iterator[list[Stretch | End]]:
        if self._resampler:
            for stretch in self._on_grid(self._resampler.finish()):
                yield [stretch]
        yield [End(self._label)]

    def _on_grid(self, parts: Iterator[tuple[Array, dict[Input, Array]]]) -> Iterator[Stretch]:
        for grid, columns in parts:
            stamps = grid_stamps(self._origin, grid, self._step, self._unit)
            yield Stretch(self._label, grid, stamps, grid, columns)


class Stretches:
    """Batches of about `size` samples at most. The `P(...)` terms are left to the caller.

    A run ends when the next begins. If they are `units`, they may take turns, and all end last.
    `inspect` is shown each piece before it is read.
    """

    def __init__(
        self,
        source: Stream | Signals,
        program: Program,
        options: Options,
        size: int,
        units: bool = False,
        inspect: Callable[[Recording], None] | None = None,
    ) -> None:
        self._source, self._program, self._options = source, program, options
        self._size, self._units, self._inspect = size, units, inspect
        self._period, self._step, self._longest = (
            0 if given is None else duration_ticks(given, keyword)
            for keyword, given in [
                ("period", options.get("period")),
                ("resample", options.get("resample")),
                ("max_gap", options.get("max_gap")),
            ]
        )
        if self._step and not self._longest:
            raise SignalError(
                "A log that is read in pieces does not show its usual step in time. "
                "With resample=, say how long a value holds, as in max_gap='30s'."
            )
        self._names: list[Any] | None = None
        self._open: dict[str | None, _Clock] = {}
        self._ended: set[str | None] = set()

    @property
    def timed(self) -> bool:
        """Whether the samples so far have had stamps or a period."""
        return bool(self._names or self._period)

    def __iter__(self) -> Iterator[list[Stretch | End]]:
        passed = 0
        for recording in recordings(self._source, self._program, self._options):
            if self._inspect:
                self._inspect(recording)
            columns, stamps = self._settled(recording)
            if not passed:
                check_texts(recording, self._program, columns)
            labels, owners = self._owners(recording)
            for start in range(0, recording.length, self._size):
                batch: list[Stretch | End] = []
                part = owners[start : start + self._size]
                order = np.argsort(part, kind="stable")
                for rows in np.split(start + order, 1 + np.flatnonzero(np.diff(part[order]))):
                    label = labels[owners[rows[0]]]
                    if not self._units and label not in self._open:
                        yield batch
                        yield from self._finish()
                        batch = []
                    own = {key: column[rows] for key, column in columns.items()}
                    for stretch in self._clock(label).take(
                        passed + rows, stamps and select(stamps, rows), own
                    ):
                        if self._step:  # a gap may make many samples
                            yield [stretch]
                        else:
                            batch.append(stretch)
                yield batch
            passed += recording.length
        yield from self._finish()

    def _clock(self, label: str | None) -> _Clock:
        if label not in self._open:
            self._open[label] = _Clock(label, self._period or None, self._step, self._longest)
        return self._open[label]

    def _finish(self) -> Iterator[list[Stretch | End]]:
        for label, clock in self._open.items():
            self._ended.add(label)
            yield from clock.finish()
        self._open = {}

    def _owners(self, recording: Recording) -> tuple[list[str | None], Array]:
        """The runs in a piece, and each sample's place among them."""
        column = self._options.get("run")
        order, runs = runs_of(recording, column, "unit" if self._units else "run")
        labels = [None if label is None else label_text(label) for label, _ in runs]
        owners = np.repeat(np.arange(len(runs)), [rows.stop - rows.start for _, rows in runs])
        if order is not None:
            owners[order] = owners.copy()
        if not self._units:
            # Only the first of them may go on from the piece before.
            over = [x in self._ended or (x in self._open and i > 0) for i, x in enumerate(labels)]
            if (back := (np.diff(owners, prepend=0) < 0) | np.array(over)[owners]).any():
                row = int(back.argmax())
                raise SignalError(
                    f"{recording.place(row, recording.find(column))}: the run "
                    f"{labels[owners[row]]!r} comes back after another. Sort the rows by run, or "
                    f"pass unit={column!r}, which keeps them all open."
                )
        return labels, owners

    def _read(self, recording: Recording) -> tuple[dict[Input, Array], Stamps | None]:
        columns = input_columns(recording, self._program, supplied=True)
        if self._names is None:
            self._names = stamp_columns(recording, self._program, self._options)
        if not self._names:
            return columns, None
        names = [recording.named(name, "time") for name in self._names]
        unit, dayfirst = self._options.get("time_unit"), self._options.get("dayfirst")
        return columns, read_stamps(recording, names, unit, dayfirst)

    def _settled(self, recording: Recording) -> tuple[dict[Input, Array], Stamps | None]:
        """What one piece leaves open, such as the order of day and month, another may show."""
        try:
            return self._read(recording)
        except Question as question:
            if question.keyword not in ("dayfirst", "decimal") or not can_reread(self._source):
                raise
        for other in recordings(self._source, self._program, self._options):
            with suppress(Question):
                self._read(replace(other, habits=recording.habits))
                return self._read(recording)
        return self._read(recording)
