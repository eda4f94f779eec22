"""`replay`: the loop on recorded or live signals."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard, Unpack, cast, overload

import numpy as np
import pandas as pd
import xarray as xr

from anticip.errors import AnticipError, listing
from anticip.inference.evidence import Evidence
from anticip.inference.static import Method
from anticip.inference.wide import Settings
from anticip.model import Model
from anticip.monitors.stamps import TimeColumn
from anticip.monitors.stream import Samples
from anticip.monitors.telemetry import Options, Reading, Signals, read_telemetry
from anticip.telemetry.fleet import FleetReplay, is_by_unit, replay_fleet
from anticip.telemetry.loop import Loop, Wiring
from anticip.telemetry.result import Replay
from anticip.telemetry.stream import ReplayStream
from anticip.temporal.ages import AgeTable

_TABLES = (str, bytes, os.PathLike, pd.DataFrame, pd.Series, xr.DataArray, np.ndarray, Mapping)
_LIVE_OPTIONS = ("time", "time_unit", "period", "dayfirst")


def is_live(signals: object) -> TypeGuard[Iterable[Samples]]:
    return isinstance(signals, Iterable) and not isinstance(signals, _TABLES)


@overload
def replay(
    model: Model,
    signals: Signals | Iterable[Samples],
    time: TimeColumn | None = None,
    run: str | None = None,
    *,
    unit: None = None,
    ages: None = None,
    **options: Any,
) -> Replay: ...
@overload
def replay(
    model: Model, signals: Signals, time: TimeColumn | None = None, *, unit: str, **options: Any
) -> FleetReplay: ...
@overload
def replay(
    model: Model,
    signals: Signals,
    time: TimeColumn | None = None,
    *,
    ages: AgeTable,
    **options: Any,
) -> FleetReplay: ...
def replay(  # type: ignore[misc]
    model: Model,
    signals: Signals | Iterable[Samples],
    time: TimeColumn | None = None,
    run: str | None = None,
    *,
    evidence: Evidence | None = None,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
    unit: str | None = None,
    ages: AgeTable | None = None,
    client: Any = None,
    **options: Unpack[Reading],
) -> Replay | FleetReplay:
    """At each sample: the monitors, the evidence bound to them, the posteriors, their monitors.

    `signals` is a table or a path, as for `monitor`, whose keywords apply. Or it is an iterable of
    samples or chunks, which is read to its end; `ReplayStream` answers as they come.

    Each sample is inferred by itself, with the priors at `model.now` plus the time since its run's
    first sample. `evidence` holds at every sample, and overrides the bindings of its nodes.
    `method`, `samples` and `seed` are as for `infer`.

    `unit` makes it a fleet, over "unit" too: it names the column or the dimension that tells the
    units apart. The signals may also be a dict with a table for each unit. `ages` has a row for
    each unit and a column for each node with a Lifetime. `client` is a Dask one.
    """
    settings = Settings(method, samples, seed)
    if unit is not None or ages is not None or is_by_unit(signals):
        reading: Options = {"time": time, "run": run, **options}
        return replay_fleet(model, signals, evidence, settings, reading, unit, ages, client)
    if client is not None:
        raise AnticipError("client= shares out the units of a fleet. Give unit= too.")
    if is_live(signals):
        given: dict[str, Any] = {"time": time, "run": run, **options}
        given = {keyword: value for keyword, value in given.items() if value is not None}
        if others := [f"{keyword}=" for keyword in given if keyword not in _LIVE_OPTIONS]:
            raise AnticipError(
                f"Live samples do not take {listing(others)}. Collect them in a DataFrame first."
            )
        stream = ReplayStream(
            model, evidence=evidence, method=method, samples=samples, seed=seed, **given
        )
        for each in signals:
            stream.push(each)
        return stream.result()

    wiring = Wiring(model, evidence, settings)
    table = cast(Signals, signals)  # or the reader says what it is instead
    telemetry = read_telemetry(table, wiring.program, supplied=True, time=time, run=run, **options)
    wiring.check_timed(telemetry.timed)
    # The result outlives this call, and these may be views of the caller's table.
    telemetry.columns = {key: column.copy() for key, column in telemetry.columns.items()}
    return Replay(wiring, telemetry, *Loop(wiring).run(telemetry))
