"""The posteriors for patterns of evidence, at the times of samples."""

import copy
from functools import cached_property

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import ModelError
from anticip.inference import wide
from anticip.inference.compiled import Compiled, compiled
from anticip.inference.layout import Layout
from anticip.model import Model
from anticip.monitors.durations import UNITS
from anticip.monitors.tape import Array, Tape
from anticip.telemetry.patterns import Patterns
from anticip.telemetry.priors import Priors, priors_of
from anticip.temporal.still import still

_BATCH_NUMBERS = 2**17  # stays in the processor's cache


class Solver:
    """An answer's columns are the posteriors, log P(evidence), and then any errors.

    An impossible case has NaN posteriors and a log of -inf. The model must not change.
    """

    def __init__(self, model: Model, patterns: Patterns, settings: wide.Settings) -> None:
        self._patterns, self._settings, self._now = patterns, settings, model.now
        self.width = self.log = patterns.layout.width
        self.ages = any(node.dynamics for node in model.nodes.values())
        self._model, self.exact = model, True
        self.forget()
        self._start: Compiled | None = None
        if not self.ages:
            self._ready = compiled(model, frozenset())
        else:
            self._unit = _unit(model)
            self._priors = priors_of(model)
            self._ready = self._priors.ready
            # A process's parents give its state at time 0, and are cut off from it afterwards.
            if not model.now and any(n.dynamics and n.parents for n in model.nodes.values()):
                self._start = compiled(still(model), frozenset())
        self.is_quick = all(map(self._is_quick, filter(None, [self._ready, self._start])))
        self.columns = self.width + 1 + self.width * (not self.is_quick)

    def aged(self, model: Model) -> "Solver":
        """For the same model at other ages. Nothing is planned again."""
        twin = copy.copy(self)
        twin.forget()
        twin._model = model
        vars(twin).pop("_priors", None)
        if self._start:
            twin._start = Compiled(Layout(still(model).nodes.values()), 0, self._start)
        return twin

    @cached_property
    def _priors(self) -> Priors:
        """Those of an `aged` twin wait to be needed, since a worker may do all its solving."""
        return Priors(self._model.snapshot(), self._ready)

    def forget(self) -> None:
        """Follow `Patterns.forget`."""
        self._solved = Tape()
        self._latest: tuple[object, Floats] = None, np.empty(0)

    def _is_quick(self, ready: Compiled) -> bool:
        return wide.is_narrow(ready) and self._settings.method != "approximate"

    def times(self, ticks: Array) -> Floats:
        """The model's time at some samples."""
        if not self.ages:
            return np.full(len(ticks), self._now)
        # To the microsecond, or the rounding of a stamp could delay a chain's move by a sample.
        return np.asarray(self._now + (ticks + 500) // 1000 * 1000 / self._unit)

    def unobserved(self, columns: Array) -> Floats:
        """The answer with no evidence, at the first sample."""
        nothing = np.ones((1, self.width))
        if not self.ages:
            return np.asarray(self._solve(self._ready, nothing)[0, columns])
        return np.asarray(self._aged(nothing, np.array([self._now]))[0, columns])

    def answer(self, numbers: Array, ticks: Array, columns: Array) -> Floats:
        """Some columns of the answer, for each pattern at its tick."""
        weights, scales = self._patterns.weights, self._patterns.log_scales
        if not self.ages and (known := self._solved.stop) < weights.stop:
            solved = self._solve(self._ready, weights.view(known, weights.stop))
            solved[:, self.log] += scales.view(known, weights.stop)
            self._solved = self._solved.extended(solved)
        if not len(numbers):
            return np.empty((0, len(columns)))
        if not self.ages:
            table = self._solved.view(0, weights.stop)
            if len(numbers) < len(table):
                return np.asarray(table[numbers][:, columns])
            return table.take(columns, axis=1).take(numbers, axis=0)
        # A live sample is asked about twice: by the loop, and then for its other nodes.
        key = (numbers.item(), ticks.item()) if len(numbers) == 1 else ()
        if (latest := self._latest)[0] == key:
            return latest[1].take(columns, axis=1)
        found = np.empty((len(numbers), len(columns)))
        step = max(1, _BATCH_NUMBERS // self._ready.layout.width)
        for rows in (slice(at, at + step) for at in range(0, len(numbers), step)):
            solved = self._aged(weights.take(numbers[rows]), self.times(ticks[rows]))
            solved[:, self.log] += scales.take(numbers[rows])
            found[rows] = solved.take(columns, axis=1)
        if key:
            self._latest = key, solved
        return found

    def _aged(self, evidence: Floats, times: Floats) -> Floats:
        solved = self._solve(self._ready, self._priors.likelihoods(evidence, times))
        if self._start and (first := times == 0).any():
            solved[first] = self._solve(self._start, evidence[first])
        return solved

    def _solve(self, ready: Compiled, likelihoods: Floats) -> Floats:
        width, solved = self.width, np.zeros((len(likelihoods), self.columns))
        if self._is_quick(ready):
            values, solved[:, self.log] = ready.circuit.posteriors(likelihoods)
            solved[:, :width] = values[:, :width]
        else:
            for case, row in zip(likelihoods, solved, strict=True):
                values, logs, errors = wide.answer(ready, case[None], self._settings)
                row[:width], row[self.log] = values[0, :width], logs.item()
                if errors is not None:
                    row[width + 1 :], self.exact = errors[0, :width], False
        solved[solved[:, self.log] == -np.inf, :width] = np.nan
        return solved


def unit_of(time_unit: str | None) -> int | None:
    """The ticks in a model's unit, if that is one of time."""
    return UNITS.get((time_unit or "").strip().casefold())


def _unit(model: Model) -> int:
    if (ticks := unit_of(model.time_unit)) is None:
        raise ModelError(
            f"The model's parts age by the {model.time_unit!r}, which time stamps cannot measure. "
            "Give it a time_unit such as 'hour', or replay still(model), whose priors stand still."
        )
    return ticks
