"""Running formulas on recorded signals."""

from typing import Unpack

import numpy as np
import xarray as xr

from anticip.errors import AnticipError
from anticip.monitors.evaluator import CHUNK, Evaluator
from anticip.monitors.pointwise import as_number
from anticip.monitors.program import Formulas, Program
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Options, Signals, Telemetry, read_telemetry


def monitor(formulas: Formulas, signals: Signals, **options: Unpack[Options]) -> xr.Dataset:
    """Each formula's verdict at each sample: 1 for true, 0 for false and NaN for unknown.

    `formulas` maps names to formulas, which may use each other's names. One that is a quantity,
    such as `mean(T, 30s)`, gives its values. `signals` is a DataFrame, a Dataset, a dict of
    columns, or the path of a table or an R2U2 trace.

    `time=` names the column of stamps, if its title does not show it, and `time_unit=` their unit,
    if they are numbers but not seconds. Without stamps, `period=` is the time between samples.
    `run=` names a column that splits the samples into runs, each monitored from a fresh start.
    `resample=` puts the signals on a fixed step, holding each value for at most `max_gap=`.
    `dayfirst=`, `decimal=`, `encoding=`, `sheet=` and `header=` settle what a file leaves open.
    """
    program = Program(formulas)
    telemetry = read_telemetry(signals, program, **options)
    coordinates = telemetry.coordinates()
    for name in coordinates.keys() & program.outputs:
        raise AnticipError(f"The result has a coordinate {name!r}. Give the formula another name.")
    variables = {
        name: ("time", values, {"formula": program.texts[name]})
        for name, values in zip(program.outputs, _evaluate(program, telemetry), strict=True)
    }
    return xr.Dataset(variables, coordinates)


def _evaluate(program: Program, telemetry: Telemetry) -> list[Array]:
    fresh = Evaluator(program)
    kinds = [program.terms[term].kind for term in fresh.terms]
    results = [np.empty(len(telemetry.ticks), "f4" if kind == "truth" else "f8") for kind in kinds]
    filled = [0] * len(results)

    def store(parts: list[Array]) -> None:
        for at, values in enumerate(parts):
            target = results[at][filled[at] : filled[at] + len(values)]
            if kinds[at] == "truth":
                as_number(values, out=target)
            else:
                target[:] = values
            filled[at] += len(values)

    for _, rows in telemetry.runs:
        evaluator = fresh.copy()
        for start in range(rows.start, rows.stop, CHUNK):
            store(evaluator.push(*telemetry.part(slice(start, min(start + CHUNK, rows.stop)))))
        store(evaluator.pending())
    return results
