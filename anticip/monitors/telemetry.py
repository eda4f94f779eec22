"""Recorded signals as the evaluator takes them: runs of samples, each with its ticks."""

import copy
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from anticip.errors import AnticipError, AnticipWarning, listing, suggestion
from anticip.monitors.durations import SECOND, Duration, duration_ticks, slack
from anticip.monitors.logs import MAX_STEPS, from_file
from anticip.monitors.program import Input, Program
from anticip.monitors.recording import Recording, SignalError, from_memory
from anticip.monitors.stamps import Stamps, TimeColumn, elapsed, read_stamps, time_columns
from anticip.monitors.tape import Array
from anticip.monitors.texts import code
from anticip.tables import as_text

Signals = str | os.PathLike[str] | pd.DataFrame | xr.Dataset | Mapping[Any, Any] | Recording
NO_STAMPS = "Name their column with time=, or give the time between samples, as in period='1s'."
_USUAL_STEPS_HELD = 3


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


def read_telemetry(
    signals: Signals, program: Program, *, supplied: bool = False, **options: Unpack[Options]
) -> Telemetry:
    """The signals that a program reads. With `supplied`, the caller adds the `P(...)` terms."""
    check_options(options)
    wanted = [key for key in program.inputs if isinstance(key, str)]
    if isinstance(signals, Recording):
        recording = copy.copy(signals)
        recording.decimal = options.get("decimal") or signals.decimal
    elif isinstance(signals, str | os.PathLike):
        recording = from_file(
            signals,
            wanted,
            options.get("sheet"),
            options.get("header"),
            options.get("decimal"),
            options.get("encoding"),
        )
    else:
        recording = from_memory(signals)
        recording.decimal = options.get("decimal")
    columns = input_columns(recording, program, supplied)
    _check_texts(recording, program, columns)

    period = options.get("period")
    if period is not None and options.get("time") is not None:
        raise SignalError("Give time= or period=, not both.")
    names = [] if period is not None else time_columns(recording, options.get("time"), wanted)
    stamps = (
        read_stamps(recording, names, options.get("time_unit"), options.get("dayfirst"))
        if names
        else None
    )
    timed = stamps is not None or period is not None
    if not timed:
        program.refuse_timed(NO_STAMPS)
    order, runs = _runs(recording, options.get("run"))
    if order is not None:
        columns = {key: column[order] for key, column in columns.items()}
    step = None if period is None else duration_ticks(period, "period")
    parts = [
        counted(0, rows.stop - rows.start, step)
        if stamps is None
        else _select(stamps, range(recording.length)[rows] if order is None else order[rows])
        for _, rows in runs
    ]
    values, ticks = (
        np.concatenate([p.values for p in parts]),
        np.concatenate([*map(elapsed, parts)]),
    )
    telemetry = Telemetry(values, ticks, columns, runs, timed, recording.codes)
    if (resample := options.get("resample")) is None or not recording.length:
        return telemetry
    if not timed:
        raise SignalError(f"resample= needs time stamps, and there are none. {NO_STAMPS}")
    gap = options.get("max_gap")
    longest = None if gap is None else duration_ticks(gap, "max_gap")
    return _resampled(telemetry, duration_ticks(resample, "resample"), longest, parts[0].unit)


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


def _select(stamps: Stamps, rows: range | Array) -> Stamps:
    values = stamps.values[slice(rows.start, rows.stop) if isinstance(rows, range) else rows]
    return Stamps(values, stamps.unit, lambda row: stamps.place(int(rows[row])))


def _runs(recording: Recording, column: str | None) -> tuple[Array | None, list[Run]]:
    """The order that puts each run's rows together, if they are not, and the runs in it."""
    if column is None or not recording.length:
        return None, [Run(None, slice(0, recording.length))]
    name = recording.named(column, "run")
    cells = recording.columns[name]
    numbers, found = pd.factorize(cells)
    if (empty := (numbers < 0) | np.isin(numbers, np.flatnonzero(found == ""))).any():
        place = recording.place(int(empty.argmax()), name)
        raise SignalError(f"{place}: the sample belongs to no run. Fill in the cell.")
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
    if sum(counts) > MAX_STEPS:
        raise SignalError(
            f"resample= would make {sum(counts):,} samples, past the limit of {MAX_STEPS:,}. "
            "Use a longer step."
        )
    stamps, grids, runs = [], [], list[Run]()
    columns: dict[Input, list[Array]] = {key: [] for key in telemetry.columns}
    for (label, rows), count in zip(telemetry.runs, counts, strict=True):
        ticks, given = telemetry.part(rows)
        grid, origin = np.arange(count) * step, telemetry.stamps[rows.start]
        for key, values in given.items():
            columns[key].append(_held(ticks, values, grid, step, longest))
        # Nanoseconds reach only the years 1678 to 2262, so they are used only where needed.
        offsets = grid.view("m8[ns]") if step % 1000 else (grid // 1000).view("m8[us]")
        stamps.append(origin + (offsets if origin.dtype.kind in "Mm" else grid / unit))
        grids.append(grid)
        start = runs[-1].rows.stop if runs else 0
        runs.append(Run(label, slice(start, start + count)))
    joined = {key: np.concatenate(parts) for key, parts in columns.items()}
    return Telemetry(
        np.concatenate(stamps), np.concatenate(grids), joined, runs, True, telemetry.texts
    )


def _held(ticks: Array, values: Array, grid: Array, step: int, longest: int | None) -> Array:
    present = ~np.isnan(values)
    ticks, values = ticks[present], values[present]
    if not len(ticks):
        return np.full(len(grid), np.nan)
    if longest is None:
        usual = np.median(np.diff(ticks)) if len(ticks) > 1 else 0
        longest = max(step, int(_USUAL_STEPS_HELD * usual))
    last = ticks.searchsorted(grid + slack(step), "right") - 1
    return np.where(
        (last >= 0) & (grid - ticks[last] <= longest + slack(longest)), values[last], np.nan
    )


def _check_texts(recording: Recording, program: Program, columns: dict[Input, Array]) -> None:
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
