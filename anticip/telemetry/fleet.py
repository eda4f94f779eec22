"""`replay` for a fleet: each unit has its own signals and ages, and all share one circuit."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError
from anticip.inference.evidence import Evidence
from anticip.inference.wide import Settings
from anticip.model import Model, Snapshot
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Options, Run, Telemetry, read_telemetry
from anticip.telemetry.loop import Chunk, Loop, Wiring
from anticip.telemetry.result import Replay
from anticip.temporal.ages import Ages, AgeTable, read_ages
from anticip.temporal.fleet_beliefs import FleetBeliefs, Units
from anticip.temporal.sharing import blaming, shared_out


class FleetReplay:
    """A `Replay` with "unit" in front. `unit(label)` is one unit's own.

    Where the units differ in their stamps, results are over "sample", and filled up with NaN.
    """

    def __init__(self, labels: Sequence[Any], members: Sequence[Replay]) -> None:
        self._units, self.members = Units(labels, [each.time for each in members]), members
        self.units = self._units.index
        self.beliefs = FleetBeliefs(self._units, [each.beliefs for each in members])

    @property
    def exact(self) -> bool:
        return self.beliefs.exact

    def unit(self, label: object) -> Replay:
        return self.members[self._units.place(label)]

    def _dataset(self, columns: Callable[[Replay], Mapping[str, Array]]) -> xr.Dataset:
        units, parts = self._units, list(map(columns, self.members))
        variables = {
            f"{name}{'_' * (name in ('unit', 'time', 'sample'))}": (
                units.dims,
                units.stacked([each[name] for each in parts]),
            )
            for name in parts[0]
        }
        return xr.Dataset(variables, units.coordinates, {} if self.exact else {"approximate": 1})

    @cached_property
    def verdicts(self) -> xr.Dataset:
        return self._dataset(Replay.verdict_columns)

    @cached_property
    def signals(self) -> xr.Dataset:
        return self._dataset(Replay.signal_columns)

    @cached_property
    def impossible(self) -> xr.DataArray:
        marks = self.beliefs.log_evidence == -np.inf
        return xr.DataArray(marks, self._units.coordinates, self._units.dims, "impossible")

    def events(self) -> pd.DataFrame:
        """Each stretch in which a monitor is true, unit by unit."""
        parts = [each.events() for each in self.members]
        frame = pd.concat([each for each in parts if len(each)] or parts[:1], ignore_index=True)
        frame.insert(0, "unit", self.units.repeat([len(each) for each in parts]))
        return frame

    def summary(self) -> pd.DataFrame:
        """Each unit's chance of each fault at its last sample, the worst unit first."""
        return self.beliefs.summary()

    def _title(self) -> str:
        count = sum(np.count_nonzero(x.beliefs.log_evidence == -np.inf) for x in self.members)
        samples = f"{sum(map(len, self.members)):,} samples"
        return f"Replay of a fleet: {samples}{f', {count:,} of them impossible' * bool(count)}."

    def __repr__(self) -> str:
        return f"{self._title()} {self.beliefs!r}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._title())}</p>{self.beliefs._repr_html_()}"


class _Member(NamedTuple):
    ages: Ages
    telemetry: Telemetry


class _Found(NamedTuple):
    """A unit's run on a worker. There, patterns have other numbers, so it brings their `keys`."""

    keys: Array
    patterns: Array
    kept: Floats
    verdicts: list[Array]
    exact: bool


def replay_fleet(
    model: Model,
    signals: Any,
    evidence: Evidence | None,
    settings: Settings,
    options: Options,
    unit: str | None,
    ages: AgeTable | None,
    client: Any,
) -> FleetReplay:
    if options.get("run") is not None:
        raise AnticipError(
            "Give run= or unit=, not both. To age each run, make one column that names the unit "
            "and its run, and give ages= a row for each of those."
        )
    wiring = Wiring(model, evidence, settings)
    snapshot, read = wiring.model.snapshot(), _by_unit(signals, wiring, options, unit)
    table = None if ages is None else read_ages(ages, snapshot, unit)
    members = [_Member(table.of(label) if table else {}, own) for label, own in read.items()]
    wirings = [wiring.aged(member.ages) for member in members]
    if client is None:
        fresh = Loop(wiring)
        results = [fresh.rewired(w).run(m.telemetry) for w, m in zip(wirings, members, strict=True)]
    else:
        found = shared_out(partial(_on_worker, snapshot, evidence, settings), members, client)
        results = [
            Chunk(wiring.patterns.numbers(x.keys)[x.patterns], x.kept, x.verdicts) for x in found
        ]
        for own, each in zip(wirings, found, strict=True):
            own.solver.exact &= each.exact
    runs = zip(wirings, members, results, strict=True)
    return FleetReplay(list(read), [Replay(w, m.telemetry, *result) for w, m, result in runs])


def _on_worker(
    snapshot: Snapshot, evidence: Evidence | None, settings: Settings, members: Sequence[_Member]
) -> list[_Found]:
    wiring, found = Wiring(Model.from_snapshot(snapshot), evidence, settings), []
    fresh = Loop(wiring)
    for ages, telemetry in members:
        own = wiring.aged(ages)
        patterns, kept, verdicts = fresh.rewired(own).run(telemetry)
        numbers, places = np.unique(patterns, return_inverse=True)
        keys = wiring.patterns.verdicts(numbers)
        found.append(_Found(keys, places.astype(np.int32), kept, verdicts, own.solver.exact))
    return found


def _by_unit(
    signals: Any, wiring: Wiring, options: Options, unit: str | None
) -> dict[Any, Telemetry]:
    def read(table: Any, column: str | None) -> Telemetry:
        given: Options = {**options, "run": column}
        telemetry = read_telemetry(table, wiring.program, supplied=True, split_by="unit", **given)
        if not len(telemetry.ticks):
            raise AnticipError("There are no samples. Give each unit at least one.")
        wiring.check_timed(telemetry.timed)
        return telemetry

    found = {}
    if is_by_unit(signals):
        for label, table in signals.items():
            with blaming(label):
                found[label] = _part(read(table, None), slice(None))
        return found
    if isinstance(signals, xr.Dataset) and (unit or "unit") in signals.dims:
        others = [dim for dim in signals.dims if dim != (unit or "unit")]
        signals = signals.to_dataframe([unit or "unit", *others])
    whole = read(signals, unit or "unit")
    return {label: _part(whole, rows) for label, rows in whole.runs}


def is_by_unit(signals: object) -> bool:
    """Whether this is a dict with a table for each unit."""
    return isinstance(signals, dict) and bool(signals) and all(map(_is_table, signals.values()))


def _is_table(value: object) -> bool:
    if isinstance(value, str):  # or else a mode, in a dict that is one sample
        return Path(value).suffix[1:].isalpha()
    return isinstance(value, pd.DataFrame | xr.Dataset | os.PathLike)


def _part(whole: Telemetry, rows: slice) -> Telemetry:
    """A copy, since the result outlives the caller's table."""
    ticks, columns = whole.part(rows)
    return replace(
        whole,
        stamps=whole.stamps[rows],
        ticks=ticks,
        columns={key: column.copy() for key, column in columns.items()},
        runs=[Run(None, slice(0, len(ticks)))],
    )
