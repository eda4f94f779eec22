"""Putting a diagnoser to the test: its beliefs beside the truth, on runs or on cases."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.deployment.evaluation_truth import Column, Marks, Samples, Watched, marks_of
from anticip.errors import AnticipError, EvidenceError, ImpossibleEvidence, listing
from anticip.inference import wide
from anticip.inference.cases import Cases
from anticip.inference.choices import Chosen, named
from anticip.inference.compiled import compiled
from anticip.inference.evidence import encode
from anticip.learning.table import CaseTable, read_table
from anticip.model import Model
from anticip.monitors.durations import SECOND, UNITS
from anticip.monitors.logs import from_file
from anticip.monitors.program import Program
from anticip.monitors.recording import Recording, from_memory
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Reading, read_telemetry
from anticip.progress import counted
from anticip.telemetry.replay import replay
from anticip.telemetry.result import Replay
from anticip.temporal.look import infer, static_view

_LONGEST_STEPS = 10  # a gap in the log counts as at most this many usual steps of watching


@dataclass(frozen=True)
class Clock:
    """For each sample, the position of its run among `runs`, and the time since that began."""

    runs: list[Any]
    run: NDArray[np.intp]
    elapsed: Floats
    unit: str

    @property
    def hours(self) -> float | None:
        """The hours in one unit, if that is a unit of time."""
        return UNITS[self.unit] / UNITS["h"] if self.unit in UNITS else None

    @cached_property
    def steps(self) -> Floats:
        """How long each sample stands for: until the next, and a usual step at the end of a run."""
        steps, within = np.diff(self.elapsed, append=0), np.diff(self.run, append=-1) == 0
        counted = within & (steps > 0)
        medians = pd.Series(steps[counted]).groupby(self.run[counted]).median()
        usual = medians.reindex(range(len(self.runs)), fill_value=0).to_numpy()[self.run]
        return np.where(within, np.minimum(steps, _LONGEST_STEPS * usual), usual)


@dataclass(frozen=True)
class Trials:
    """Arrays have axes (sample, fault). A belief is NaN where the evidence was impossible."""

    watched: Watched
    beliefs: Floats
    truth: Marks
    exact: bool
    clock: Clock | None = None
    verdicts: Mapping[int, NDArray[np.bool_]] = field(default_factory=dict)
    """For the faults whose alarm is a monitor, when it was true."""


def tests_in(table: CaseTable, watched: Watched, tests: Chosen) -> list[str]:
    """The columns that the diagnoser may see: the tests if there are any, else all but faults."""
    model = watched.model
    if tests is not None:
        shown = [node.name for node in named(model, tests, "tests=")]
        if lacking := [name for name in shown if name not in table.states]:
            raise EvidenceError(f"{table.title} has no column for {listing(lacking)} in tests=.")
        if leaked := [name for name in shown if name in watched.nodes]:
            raise EvidenceError(f"{listing(leaked)} is being diagnosed. Take it out of tests=.")
        return shown
    others = [model.nodes[str(name)] for name in table.states if name not in watched.nodes]
    shown = [node.name for node in others if node.role == "test"]
    if not (shown := shown or [node.name for node in others if not node.is_health]):
        raise EvidenceError(f"{table.title} has no column of findings. Name some with tests=.")
    return shown


def _own_marks(table: CaseTable, watched: Watched) -> Marks:
    return watched.of_states(lambda name: table.codes([name])[0])


def on_cases(
    table: CaseTable, watched: Watched, truth: object, tests: Chosen, options: Mapping[str, Any]
) -> Trials:
    used = []

    def column(title: str) -> Column:
        cells = table.states[title] if title in table.states else table.other(title, "truth")
        used.append(cells.name)
        return Column(str(cells.name), cells.to_numpy(object), table.place)

    if table.states.empty:
        raise EvidenceError(f"{table.title}: there are no cases under the header. Add some.")
    if truth is None:
        marks = _own_marks(table, watched)
    else:
        marks = marks_of(truth, watched, Samples(table.title, len(table.states), column))
        if isinstance(truth, Mapping):  # a fault that it leaves out may have its own column
            told = {line for aim in truth for line in watched.lines(aim)}
            own = [
                line
                for line, each in enumerate(watched.targets)
                if line not in told and each.node.name in table.states
            ]
            marks[:, own] = _own_marks(table, watched)[:, own]
    table.warn_of_others(watched.model, used)
    shown = [name for name in tests_in(table, watched, tests) if name not in used]
    beliefs, exact = _diagnosed(watched, table.states[shown], options)
    return Trials(watched, beliefs, marks, exact)


def _diagnosed(
    watched: Watched, findings: pd.DataFrame, options: Mapping[str, Any]
) -> tuple[Floats, bool]:
    """The beliefs, which are NaN in the cases that the model rules out; and whether exact."""
    model, exact = watched.model, True
    with suppress(ImpossibleEvidence):
        found = infer(model, findings, **options)
        return watched.beliefs(found.of), found.exact
    static, assumed = static_view(model, options.get("at"), options.get("single_fault", False))
    if wide.is_narrow(ready := compiled(static, frozenset())):
        likelihoods = Cases(ready.layout, findings).likelihoods * encode(ready.layout, assumed)[0]
        batches = [np.flatnonzero(ready.circuit.log_totals(likelihoods) > -np.inf)]
    else:
        batches = list(np.arange(len(findings))[:, None])
    beliefs = np.full((len(findings), len(watched.targets)), np.nan)
    for rows in counted("Diagnosing", batches):
        with suppress(ImpossibleEvidence):
            found = infer(model, findings.iloc[rows], **options)
            beliefs[rows], exact = watched.beliefs(found.of), exact and found.exact
    return beliefs, exact


def on_simulation(
    states: xr.DataArray, watched: Watched, tests: Chosen, options: Mapping[str, Any]
) -> Trials:
    """As in a replay, each moment is inferred by itself, with the priors of that moment."""
    model, states = watched.model, states.sortby("time").transpose("run", "time", "node")
    times, (runs, steps, _) = states["time"].values.astype(float), states.shape
    frame = pd.DataFrame(states.values.reshape(runs * steps, -1), columns=states["node"].values)
    table = read_table(frame, model)
    findings = table.states[tests_in(table, watched, tests)]
    beliefs, exact = np.zeros((runs * steps, len(watched.targets))), True
    for step, time in enumerate(counted("Diagnosing", times)):
        found, is_exact = _diagnosed(watched, findings.iloc[step::steps], {**options, "at": time})
        beliefs[step::steps], exact = found, exact and is_exact
    run, elapsed = np.arange(runs).repeat(steps), np.tile(times, runs)
    clock = Clock(states["run"].values.tolist(), run, elapsed, model.time_unit)
    return Trials(watched, beliefs, _own_marks(table, watched), exact, clock)


class Recorded:
    """Labelled telemetry, which is read once and can be replayed through several models."""

    def __init__(
        self, runs: object, truth: object, model: Model, options: Mapping[str, Any]
    ) -> None:
        self._options = options
        wanted = [key for key in Program(dict(model.monitors)).inputs if isinstance(key, str)]
        wanted += [truth] if isinstance(truth, str) else []
        self._sources = {label: self._read(each, wanted) for label, each in _labelled(runs).items()}
        if isinstance(truth, list | tuple):
            if len(truth) != len(self._sources):
                raise AnticipError(
                    f"truth= lists {len(truth)} truths for {len(self._sources)} tables. "
                    "Give one for each, with {} for a run that has no fault."
                )
            self._truths = list(truth)
        elif _is_by_run(truth, model) and options.get("run") is None:
            self._truths = [_of_run(truth, label) for label in self._sources]
        else:
            self._truths = [truth] * len(self._sources)

    def _read(self, source: object, wanted: list[str]) -> Recording:
        if not isinstance(source, str | os.PathLike):
            return from_memory(source)
        keywords = map(self._options.get, ["sheet", "header", "decimal", "encoding"])
        return from_file(source, wanted, *keywords)

    def named(self, model: Model) -> Iterator[str]:
        """The nodes that the truth names."""
        for truth in self._truths:
            for each in truth.values() if _is_by_run(truth, model) else [truth]:
                yield from nodes_in(each, model)

    def trials(self, model: Model, watched: Watched, alarms: Mapping[int, str]) -> Trials:
        beliefs, marks, verdicts, elapsed, labels, lengths = [], [], [], [], [], []
        exact, timed = True, set[bool]()
        sources = counted("Replaying", self._sources.items())
        for (label, recording), truth in zip(sources, self._truths, strict=True):
            if not recording.length:
                raise EvidenceError(f"{recording.title} has no samples. Leave it out.")
            found = replay(model, recording, **self._options)
            beliefs.append(watched.beliefs(found.beliefs.of))
            verdicts.append([_fired(found, name) for name in alarms.values()])
            parts = [(truth, slice(0, len(found)))]
            if _is_by_run(truth, model):
                parts = [(_of_run(truth, run), rows) for run, rows in found.runs]
            rows = self._rows(recording, found)
            marks += [marks_of(t, watched, _samples(recording, found, rows, s)) for t, s in parts]
            for run, span in found.runs:
                alone = len(self._sources) == 1
                labels.append(label if run is None else run if alone else f"{label}, {run}")
                lengths.append(span.stop - span.start)
            elapsed.append(found.beliefs.ticks / (SECOND if found.timed else 1))
            exact, timed = exact and found.exact, timed | {found.timed}
        if len(timed) > 1:
            raise EvidenceError("Only some of the runs have time stamps. Name them with time=.")
        run = np.arange(len(labels)).repeat(lengths)
        clock = Clock(labels, run, np.concatenate(elapsed), "s" if timed.pop() else "sample")
        fired = dict(zip(alarms, map(np.concatenate, zip(*verdicts, strict=True)), strict=True))
        return Trials(watched, np.concatenate(beliefs), np.concatenate(marks), exact, clock, fired)

    def _rows(self, recording: Recording, found: Replay) -> NDArray[np.intp]:
        """For each sample, the row that labels it: its own, or the last before it if resampled."""
        options, rows = self._options, np.arange(recording.length)
        if options.get("run") is not None:
            runs = pd.factorize(recording.columns[recording.named(options["run"], "run")])[0]
            rows = np.argsort(runs, kind="stable")
        if options.get("resample") is None:
            return rows
        kept = Reading.__optional_keys__ - {"resample"} | {"time", "run"}
        keywords = {key: value for key, value in options.items() if key in kept}
        given, ticks = (
            read_telemetry(recording, Program({"any": "true"}), **keywords),
            found.beliefs.ticks,
        )
        return np.concatenate(
            [
                rows[old][given.ticks[old].searchsorted(ticks[new], "right") - 1]
                for (_, old), (_, new) in zip(given.runs, found.runs, strict=True)
            ]
        )


def _fired(found: Replay, monitor: str) -> NDArray[np.bool_]:
    if (values := found.verdicts[monitor].values).dtype != np.float32:  # as verdicts come
        raise AnticipError(f"alarms= names {monitor}, a quantity. Compare it with a limit first.")
    return np.asarray(values == 1)


def _samples(recording: Recording, found: Replay, rows: Array, span: slice) -> Samples:
    rows = rows[span]

    def column(title: str) -> Column:
        name = recording.named(title, "truth")
        return Column(
            name, recording.columns[name][rows], lambda at: recording.place(int(rows[at]), name)
        )

    return Samples(recording.title, len(rows), column, found.time[span], found.beliefs.ticks[span])


def _labelled(runs: object) -> dict[Any, object]:
    """The tables by name: their keys in a dict, the names of their files, or their positions."""
    tables = (str, os.PathLike, pd.DataFrame, xr.Dataset)
    if isinstance(runs, Mapping) and runs and all(isinstance(x, tables) for x in runs.values()):
        return dict(runs)
    listed = (
        list(runs)
        if isinstance(runs, Sequence | Iterator) and not isinstance(runs, str)
        else [runs]
    )
    if not listed:
        raise AnticipError("There are no runs to evaluate. Check the paths.")
    stems = [Path(x).stem if isinstance(x, str | os.PathLike) else i for i, x in enumerate(listed)]
    return dict(
        zip(stems if len(set(stems)) == len(stems) else range(len(stems)), listed, strict=True)
    )


def nodes_in(truth: object, model: Model) -> list[str]:
    keys = (
        [k[0] if isinstance(k, tuple) else k for k in truth] if isinstance(truth, Mapping) else []
    )
    return [key for key in keys if key in model.nodes]


def _is_by_run(truth: Any, model: Model) -> bool:
    """Whether the keys are runs. Those of one run's truth are nodes, and its values never dicts."""
    if not isinstance(truth, Mapping) or nodes_in(truth, model):
        return False
    return any(isinstance(each, Mapping) for each in truth.values())


def _of_run(truth: Any, run: object) -> object:
    if run not in truth:
        raise AnticipError(
            f"truth= has nothing for the run {run!r}, only for {listing(truth)}. "
            "Give it {} if it has no fault."
        )
    return truth[run]
