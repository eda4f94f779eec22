"""`replay`: the loop on recorded or live signals."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard, Unpack, cast

import numpy as np
import pandas as pd
import xarray as xr

from anticip.errors import AnticipError, listing
from anticip.inference.evidence import Evidence
from anticip.inference.static import Method
from anticip.inference.wide import Settings
from anticip.model import Model
from anticip.monitors.evaluator import CHUNK
from anticip.monitors.stamps import TimeColumn
from anticip.monitors.stream import Samples
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Reading, Signals, read_telemetry
from anticip.telemetry.loop import Loop, Wiring
from anticip.telemetry.result import Replay
from anticip.telemetry.stream import ReplayStream

_TABLES = (str, bytes, os.PathLike, pd.DataFrame, pd.Series, xr.DataArray, np.ndarray, Mapping)
_LIVE_OPTIONS = ("time", "time_unit", "period", "dayfirst")


def is_live(signals: object) -> TypeGuard[Iterable[Samples]]:
    return isinstance(signals, Iterable) and not isinstance(signals, _TABLES)


def replay(
    model: Model,
    signals: Signals | Iterable[Samples],
    time: TimeColumn | None = None,
    run: str | None = None,
    *,
    evidence: Evidence | None = None,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
    **options: Unpack[Reading],
) -> Replay:
    """At each sample: the monitors, the evidence bound to them, the posteriors, their monitors.

    `signals` is a table or a path, as for `monitor`, whose keywords apply. Or it is an iterable of
    samples or chunks, which is read to its end; `ReplayStream` answers as they come.

    Each sample is inferred by itself, with the priors at `model.now` plus the time since its run's
    first sample. `evidence` holds at every sample, and overrides the bindings of its nodes.
    `method`, `samples` and `seed` are as for `infer`.
    """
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

    wiring = Wiring(model, evidence, Settings(method, samples, seed))
    table = cast(Signals, signals)  # or the reader says what it is instead
    telemetry = read_telemetry(table, wiring.program, supplied=True, time=time, run=run, **options)
    wiring.check_timed(telemetry.timed)
    # The result outlives this call, and these may be views of the caller's table.
    telemetry.columns = {key: column.copy() for key, column in telemetry.columns.items()}
    count, fresh = len(telemetry.ticks), Loop(wiring)
    patterns, kept = np.empty(count, np.int32), np.empty((count, len(wiring.kept)))
    parts: list[list[Array]] = []
    for _, rows in telemetry.runs:
        loop = fresh.copy()
        for start in range(rows.start, rows.stop, CHUNK):
            piece = slice(start, min(start + CHUNK, rows.stop))
            patterns[piece], kept[piece], verdicts = loop.push(*telemetry.part(piece))
            parts.append(verdicts)
        parts.append(loop.pending())
    verdicts = [np.concatenate(each) for each in zip(*parts, strict=True)]
    return Replay(wiring, telemetry, patterns, kept, verdicts)
