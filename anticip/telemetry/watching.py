"""`monitor`: formulas on signals, or on beliefs along a forecast."""

from typing import Unpack

import xarray as xr

from anticip.errors import AnticipError, listing
from anticip.inference.beliefs import Beliefs
from anticip.model import Model
from anticip.model.model import Nodes
from anticip.model.watch import check_probabilities
from anticip.monitors.batch import evaluate
from anticip.monitors.durations import UNITS
from anticip.monitors.program import Formulas, Program
from anticip.monitors.syntax import Probability
from anticip.monitors.telemetry import Options, Signals, Telemetry, read_telemetry
from anticip.telemetry.beliefs import ReplayBeliefs
from anticip.telemetry.solver import unit_of


def monitor(
    formulas: Formulas | Model, signals: Signals | Beliefs, **options: Unpack[Options]
) -> xr.Dataset:
    """Each formula's verdict at each sample: 1 for true, 0 for false and NaN for unknown.

    `formulas` maps names to formulas, which may use each other's names. One that is a quantity,
    such as `mean(T, 30s)`, gives its values. `signals` is a DataFrame, a Dataset, a dict of
    columns, or the path of a table or an R2U2 trace. For formulas on `P(node = state)` alone, it
    may be the beliefs of a forecast or a replay.

    A model stands for those of its monitors that can run without the loop: on signals, those that
    read no posterior, and on beliefs, those that read no signal. `attrs["left_out"]` has the rest.

    `time=` names the column of stamps, if its title does not show it, and `time_unit=` their unit,
    if they are numbers but not seconds. Without stamps, `period=` is the time between samples.
    `run=` names a column that splits the samples into runs, each monitored from a fresh start.
    `resample=` puts the signals on a fixed step, holding each value for at most `max_gap=`.
    `dayfirst=`, `decimal=`, `encoding=`, `sheet=` and `header=` settle what a file leaves open.
    """
    left_out: list[str] = []
    if isinstance(formulas, Model):
        whole = Program(dict(formulas.monitors))
        for name in whole.outputs:
            needs = whole.needs(name)
            if needs.signals if isinstance(signals, Beliefs) else needs.probabilities:
                left_out.append(name)
        program = Program(whole.texts, [name for name in whole.outputs if name not in left_out])
    else:
        program = Program(formulas)
    if isinstance(signals, Beliefs):
        verdicts = _on_beliefs(program, signals, options)
    else:
        verdicts = evaluate(program, read_telemetry(signals, program, **options))
    return verdicts.assign_attrs(left_out=left_out) if left_out else verdicts


def belief_telemetry(program: Program, beliefs: Beliefs) -> Telemetry:
    """The `P(...)` terms of a program, along the times of a forecast or a replay."""
    if beliefs.dim != "time":
        raise AnticipError("These beliefs have no times. Give those of a forecast or a replay.")
    nodes = Nodes(beliefs.nodes)
    check_probabilities(program, nodes)
    columns: dict[object, object] = {"time": beliefs.index.to_numpy()}
    for key, term in program.inputs.items():
        if not isinstance(key, Probability):
            reason = f"{key!r} is a signal, and beliefs hold none. Use replay, or write P(...)."
            raise program.error(term, reason)
        columns[key] = beliefs.of(key.node)[:, nodes[key.node].index(key.state)]
    implied: Options = {"time": "time"}
    if isinstance(beliefs, ReplayBeliefs):
        columns["time"], implied["time_unit"] = beliefs.ticks, "ns"
        if beliefs.runs is not None:
            columns["run"], implied["run"] = beliefs.runs, "run"
    elif ticks := unit_of(beliefs.time_unit):
        implied["time_unit"] = next(name for name in UNITS if UNITS[name] == ticks)
    else:
        program.refuse_timed(
            f"The model counts in {beliefs.time_unit!r}, so count samples: [0,10]."
        )
        implied["time_unit"] = "ns"
    return read_telemetry(columns, program, **implied)


def _on_beliefs(program: Program, beliefs: Beliefs, options: Options) -> xr.Dataset:
    telemetry = belief_telemetry(program, beliefs)
    if options:
        raise AnticipError(f"Beliefs bring their own times. Leave out {listing(options)}.")
    verdicts = evaluate(program, telemetry)
    verdicts = verdicts.assign_coords(time=beliefs.index)
    attrs = {"time_unit": beliefs.time_unit, "approximate": int(not beliefs.exact)}
    return verdicts.assign_attrs({key: value for key, value in attrs.items() if value})
