"""Running formulas on recorded signals."""

import numpy as np
import xarray as xr

from anticip.errors import AnticipError
from anticip.monitors.evaluator import CHUNK, Evaluator
from anticip.monitors.pointwise import as_number
from anticip.monitors.program import Program
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Telemetry


def evaluate(program: Program, telemetry: Telemetry) -> xr.Dataset:
    """The program's outputs at each sample."""
    coordinates = telemetry.coordinates()
    for name in coordinates.keys() & program.outputs:
        raise AnticipError(f"The result has a coordinate {name!r}. Give the formula another name.")
    variables = {
        name: ("time", values, {"formula": program.texts[name]})
        for name, values in zip(program.outputs, _values(program, telemetry), strict=True)
    }
    return xr.Dataset(variables, coordinates)


def _values(program: Program, telemetry: Telemetry) -> list[Array]:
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
