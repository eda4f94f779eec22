"""Recorded signals as the evaluator takes them: runs of samples, each with its ticks."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from anticip.errors import AnticipError, AnticipWarning, listing, suggestion
from anticip.monitors.durations import SECOND, Duration, duration_ticks, slack
from anticip.monitors.logs import from_file
from anticip.monitors.program import Input, Program
from anticip.monitors.recording import Habits, Recording, SignalError, from_memory
from anticip.monitors.resampling import check_count, grid_stamps, held
from anticip.monitors.stamps import Stamps, TimeColumn, elapsed, read_stamps, time_columns
from anticip.monitors.tape import Array
from anticip.monitors.texts import code
from anticip.tables import as_text

Signals = str | os.PathLike[str] | pd.DataFrame | xr.Dataset | Mapping[Any, Any] | Recording
NO_STAMPS = "Name their column with time=, or give the time between samples, as in period='1s'."


class Reading(TypedDict, total=False):
    """How to read telemetry. docs/telemetry.md describes each."""

    time_unit: str | None
    period: Duration | None
    resample: Duration | None
    max_gap: Duration | None
    dayfirst: bool | None
    decimal: str | None
    encoding: str | None
    sheet: str | int | None
    header: int | None


class Options(Reading, total=False):
    time: TimeColumn | None
    run: str | None


class Run(NamedTuple):
    label: Any
    rows: slice


@dataclass
class Telemetry:
    """Samples in time order, run after run. `ticks` count from the first sample of each run."""

    stamps: Array
    ticks: Array
    columns: dict[Input, Array]
    runs: list[Run]
    timed: bool
    """False if there are no stamps, and `stamps` number the samples."""
    texts: Mapping[float, str]
    """The text that each code in the columns stands for."""

    def spelled(self, key: Input) -> Array:
        """A column with text in place of its codes."""
        column = self.columns[key]
        if not self.texts or not np.isin(column, list(self.texts)).any():
            return column
        distinct, rows = np.unique(column, return_inverse=True)
        return np.array([self.texts.get(each, each) for each in distinct.tolist()], object)[rows]

    def coordinates(self) -> dict[str, Any]:
        """For an xarray object over "time"."""
        found: dict[str, Any] = {"time": self.stamps}
        if self.runs[0].label is not None:
            lengths = [rows.stop - rows.start for _, rows in self.runs]
            found["run"] = ("time", np.repeat([label for label, _ in self.runs], lengths))
        return found

    def part(self, rows: slice) -> tuple[Array, dict[Input, Array]]:
        """The arguments of `Evaluator.push`, for rows of one run."""
        return self.ticks[rows], {key: column[rows] for key, column in self.columns.items()}


def check_options(options: Mapping[str, object]) -> None:
    for keyword in options.keys() - Options.__optional_keys__:
        hint = suggestion(keyword, Options.__optional_keys__)
        raise AnticipError(f"There is no option {keyword}=.{hint}")


def recording_of(signals: Signals, program: Program, options: Options) -> Recording:
    decimal = options.get("decimal")
    if isinstance(signals, str | os.PathLike):
        sheet, header = options.get("sheet"), options.get("header")
        return from_file(signals, program.signals, sheet, header, decimal, options.get("encoding"))
    recording = signals if isinstance(signals, Recording) else from_memory(signals)
    return replace(recording, decimal=decimal or recording.decimal, habits=Habits())


def read_telemetry(
    signals: Signals,
    program: Program,
    *,
    supplied: bool = False,
    split_by: str = "run",
    **options: Unpack[Options],
) -> Telemetry:
    """The signals that a program reads. With `supplied`, the caller adds the `P(...)` terms.

    `split_by` is what the caller calls the keyword `run`.
    """
    check_options(options)
    recording = recording_of(signals, program, options)
    columns = input_columns(recording, program, supplied)
    check_texts(recording, program, columns)

    period = options.get("period")
    names = stamp_columns(recording, program, options)
    stamps = (
        read_stamps(recording, names, options.get("time_unit"), options.get("dayfirst"))
        if names
        else None
    )
    timed = stamps is not None or period is not None
    order, runs = runs_of(recording, options.get("run"), split_by)
    if order is not None:
        columns = {key: column[order] for key, column in columns.items()}
    step = None if period is None else duration_ticks(period, "period")
    parts = [
        counted(0, rows.stop - rows.start, step)
        if stamps is None
        else select(stamps, range(recording.length)[rows] if order is None else order[rows])
        for _, rows in runs
    ]
    values, ticks = (
        np.concatenate([p.values for p in parts]),
        np.concatenate([*map(elapsed, parts)]),
    )
    telemetry = Telemetry(values, ticks, columns, runs, timed, recording.codes)
    if (resample := options.get("resample")) is None or not recording.length:
        return telemetry
    gap = options.get("max_gap")
    longest = None if gap is None else duration_ticks(gap, "max_gap")
    return _resampled(telemetry, duration_ticks(resample, "resample"), longest, parts[0].unit)


def stamp_columns(recording: Recording, program: Program, options: Options) -> list[Any]:
    """The columns of the stamps. There are none if there is a period, or no need of time."""
    if options.get("period") is not None:
        if options.get("time") is not None:
            raise SignalError("Give time= or period=, not both.")
        return []
    if not (names := time_columns(recording, options.get("time"), program.inputs)):
        program.refuse_timed(NO_STAMPS)
        if options.get("resample") is not None and recording.length:
            raise SignalError(f"resample= needs time stamps, and there are none. {NO_STAMPS}")
    return names


def input_columns(
    recording: Recording, program: Program, supplied: bool = False
) -> dict[Input, Array]:
    columns = {}
    for key in program.inputs:
        if supplied and not isinstance(key, str):
            continue
        if (name := recording.find(key)) is None:
            raise program.lacks(key, recording.columns)
        columns[key] = recording.numbers(name, text=key not in program.numeric)
    return columns


def counted(start: int, stop: int, period: int | None) -> Stamps:
    """Stamps for samples that have none: seconds if the period is known, else their numbers."""
    numbers = np.arange(start, stop)
    if period is None:
        return Stamps(numbers, 1, "Sample {}".format)
    return Stamps(numbers * float(period) / SECOND, SECOND, "Sample {}".format)


def select(stamps: Stamps, rows: range | Array) -> Stamps:
    values = stamps.values[slice(rows.start, rows.stop) if isinstance(rows, range) else rows]
    return Stamps(values, stamps.unit, lambda row: stamps.place(int(rows[row])))


def runs_of(
    recording: Recording, column: str | None, what: str = "run"
) -> tuple[Array | None, list[Run]]:
    """The order that puts each run's rows together, if they are not, and the runs in it."""
    if column is None or not recording.length:
        return None, [Run(None, slice(0, recording.length))]
    name = recording.named(column, what)
    cells = recording.columns[name]
    numbers, found = pd.factorize(cells)
    if (empty := (numbers < 0) | np.isin(numbers, np.flatnonzero(found == ""))).any():
        place = recording.place(int(empty.argmax()), name)
        raise SignalError(f"{place}: the sample belongs to no {what}. Fill in the cell.")
    labels = list(found)
    if cells.dtype.kind in "OU":
        texts = [as_text(each) if isinstance(each, float) else str(each) for each in labels]
        whole = all(
            text.isdecimal() and len(text) < 19 and text == str(int(text)) for text in texts
        )
        labels = list(map(int, texts)) if whole else list(texts)
    stops = np.bincount(numbers).cumsum().tolist()
    runs = [
        Run(label, slice(a, b)) for label, a, b in zip(labels, [0, *stops], stops, strict=False)
    ]
    return (np.argsort(numbers, kind="stable") if (np.diff(numbers) < 0).any() else None), runs


def _resampled(telemetry: Telemetry, step: int, longest: int | None, unit: int) -> Telemetry:
    """At each multiple of the step, each signal's last value, unless that is too old."""
    counts = [
        (int(telemetry.ticks[rows.stop - 1]) + slack(step)) // step + 1
        for _, rows in telemetry.runs
    ]
    check_count(sum(counts))
    stamps, grids, runs = [], [], list[Run]()
    columns: dict[Input, list[Array]] = {key: [] for key in telemetry.columns}
    for (label, rows), count in zip(telemetry.runs, counts, strict=True):
        ticks, given = telemetry.part(rows)
        grid, origin = np.arange(count) * step, telemetry.stamps[rows.start]
        for key, values in given.items():
            columns[key].append(held(ticks, values, grid, step, longest))
        stamps.append(grid_stamps(origin, grid, step, unit))
        grids.append(grid)
        start = runs[-1].rows.stop if runs else 0
        runs.append(Run(label, slice(start, start + count)))
    joined = {key: np.concatenate(parts) for key, parts in columns.items()}
    return Telemetry(
        np.concatenate(stamps), np.concatenate(grids), joined, runs, True, telemetry.texts
    )


def check_texts(recording: Recording, program: Program, columns: dict[Input, Array]) -> None:
    """A misspelt mode would silently never match, so warn if a signal has one that is close."""
    for term in program.terms:
        sides = {program.terms[arg].op: program.terms[arg].value for arg in term.args}
        if (
            sides.keys() != {"input", "text"}
            or (columns[sides["input"]] == code(sides["text"])).any()
        ):
            continue
        seen = recording.texts(sides["input"])[:1000]
        if hint := suggestion(sides["text"], seen):
            warnings.warn(
                f"{sides['input']} is never {sides['text']!r}. It is {listing(seen)}.{hint}",
                AnticipWarning,
                stacklevel=4,
            )
