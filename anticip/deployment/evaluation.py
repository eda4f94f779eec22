"""`evaluate`: how well a model diagnoses labelled or simulated runs, or a table of cases."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from anticip.deployment.evaluation_result import Evaluation
from anticip.deployment.evaluation_trials import (
    Clock,
    Recorded,
    Trials,
    nodes_in,
    on_cases,
    on_simulation,
)
from anticip.deployment.evaluation_truth import Watched
from anticip.errors import AnticipError, EvidenceError, ImpossibleEvidence, listing
from anticip.inference.choices import Aim, Chosen
from anticip.inference.static import check_question
from anticip.learning.table import read_table
from anticip.model import Model
from anticip.model.curves import positive
from anticip.monitors.durations import UNITS, Duration, duration_ticks
from anticip.progress import shown

_INFERRING = ("single_fault", "method", "samples", "seed")
_READING = ("sheet", "encoding", "missing")


def evaluate(
    model: Model,
    runs: Any,
    truth: Any = None,
    *,
    faults: Chosen = None,
    target: Aim | None = None,
    tests: Chosen = None,
    threshold: float | None = None,
    alarms: Mapping[Any, str] | None = None,
    grace: Duration = 0,
    progress: bool = True,
    **options: Any,
) -> Evaluation:
    """Diagnose, and compare with the truth: by sample, by event, and for calibration.

    `runs` is one of these:

    - Telemetry, or a list or dict of tables of it, with a `truth`, for a model with monitors. The
      other keywords are those of `replay`.
    - A table of cases, whose faults have their own columns or are named in the column `truth`. The
      diagnoser sees its `tests`. The other keywords are those of `infer`.
    - The result of `simulate`, whose `tests` it sees.

    `truth` is a column of 0 and 1, of states or of the names of faults. Or it is a dict with, for
    each fault that occurs, a column, an onset, a (start, end) or a list of those. A list of truths,
    or a dict by run, gives each run its own.

    `faults` are scored, by default the nodes with that role; `target` scores one belief. A fault
    alarms at a belief of `threshold`, by default 0.5, or while the monitor that `alarms` gives it
    is true. An alarm still counts as a detection up to `grace` after its fault has ended.
    """
    check_question("evaluate", model)
    model, replayed = model.copy(), None
    with shown() if progress else nullcontext():
        if truth is not None and tests is None and (model.monitors or model.bindings):
            recorded = Recorded(runs, truth, model, options)
            watched = Watched(model, faults, target, recorded.named(model))
            replayed = partial(recorded.trials, watched=watched, alarms=_monitors(alarms, watched))
            trials = replayed(model)
        elif alarms is not None:
            raise AnticipError("alarms= needs telemetry with a truth=, and a model with monitors.")
        elif isinstance(runs, xr.DataArray) and {"time", "node"} == set(runs.dims) - {"run"}:
            if truth is not None:
                raise AnticipError("A simulation holds its own truth. Leave out truth=.")
            _check(options, _INFERRING, "A simulation")
            runs = runs if "run" in runs.dims else runs.expand_dims("run")
            trials = on_simulation(runs, Watched(model, faults, target, ()), tests, options)
        else:
            trials = _cases(model, runs, truth, faults, target, tests, options)
    if not (trials.truth >= 0).any():
        raise EvidenceError(
            f"No label tells the truth about {listing(trials.watched.labels)}. "
            "Give the faults columns of their own, or name a column of labels with truth=."
        )
    if np.isnan(trials.beliefs).all():
        raise ImpossibleEvidence(
            "The model rules out the findings of every sample. Put one to infer to see why. "
            "Parts that age may need a later at=."
        )
    return Evaluation(trials, threshold, _grace(grace, trials.clock), replayed)


def _cases(
    model: Model,
    source: Any,
    truth: object,
    faults: Chosen,
    target: Aim | None,
    tests: Chosen,
    options: dict[str, Any],
) -> Trials:
    try:
        _check(options, ("at", *_INFERRING, *_READING), "A table of cases")
        reading = {key: options.pop(key) for key in _READING if key in options}
        table = read_table(source, model, **reading)
    except AnticipError as error:
        lack = "give its truth=" if truth is None else "the model needs monitors, and no tests="
        raise type(error)(f"{error} (If this is telemetry, {lack}.)") from None
    if truth is None and faults is None and target is None:
        known = [node for node in model.nodes.values() if node.name in table.states]
        faults = [node.name for node in known if node.role == "fault"] or None
    return on_cases(
        table, Watched(model, faults, target, nodes_in(truth, model)), truth, tests, options
    )


def _check(options: Mapping[str, object], known: tuple[str, ...], what: str) -> None:
    if odd := [f"{key}=" for key in options if key not in known]:
        raise AnticipError(f"{what} does not take {listing(odd)}. It takes {listing(known)}.")


def _monitors(alarms: Mapping[Any, str] | None, watched: Watched) -> dict[int, str]:
    if not isinstance(alarms, Mapping | None):
        raise AnticipError(f"alarms= must be a dict from faults to monitors, not {alarms!r:.80}.")
    found = {}
    for fault, monitor in (alarms or {}).items():
        if len(lines := watched.lines(fault)) != 1:
            raise AnticipError(f"alarms= names {fault!r}. Name one of {listing(watched.labels)}.")
        found[lines[0]] = watched.model.snapshot().watch.known(monitor)
    return found


def _grace(grace: Duration, clock: Clock | None) -> float:
    """In the clock's unit."""
    if isinstance(grace, Real):
        return positive(grace, "grace=", or_zero=True)
    if clock is None or clock.unit not in UNITS:
        raise AnticipError(f"grace={grace!r} needs samples with times. Give it as a plain number.")
    return duration_ticks(grace, "grace") / UNITS[clock.unit]
