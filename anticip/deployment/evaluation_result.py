"""The answer of `evaluate`."""

from collections.abc import Callable
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from anticip.deployment import evaluation_scores as scores
from anticip.deployment.evaluation_trials import Clock, Trials
from anticip.errors import AnticipError, amount
from anticip.markup import shielded
from anticip.model import Model
from anticip.model.node import is_finite

_SHOWN = 24


def table_html(frame: pd.DataFrame) -> str:
    return frame.to_html(max_rows=_SHOWN, max_cols=_SHOWN, float_format=figure, na_rep="–")


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


class Evaluation:
    """How well a diagnoser did. Times are in `time_unit`, since the start of the run.

    A share of nothing, such as the recall of a fault that never occurred, is NaN.
    """

    def __init__(
        self,
        trials: Trials,
        threshold: float | None,
        grace: float,
        replayed: Callable[[Model], Trials] | None = None,
    ) -> None:
        if threshold is None and not trials.watched.by_state:
            threshold = 0.5
        if threshold is not None and not (is_finite(threshold) and 0 <= threshold <= 1):
            raise AnticipError(f"A threshold is a probability from 0 to 1, not {threshold!r}.")
        self.trials, self.threshold, self.grace, self.replayed = trials, threshold, grace, replayed
        self.alarms = scores.alarms_of(trials, threshold)
        """Axes: (sample, fault)."""

    def at(self, threshold: float) -> "Evaluation":
        """The same beliefs, judged by another threshold. Nothing is inferred again."""
        return Evaluation(self.trials, threshold, self.grace, self.replayed)

    @property
    def exact(self) -> bool:
        return self.trials.exact

    @property
    def clock(self) -> Clock:
        if self.trials.clock is None:
            raise AnticipError("Cases have no times, so no events. Evaluate runs to get those.")
        return self.trials.clock

    @property
    def time_unit(self) -> str:
        return self.clock.unit

    @cached_property
    def impossible(self) -> int:
        """How many samples had impossible evidence. No belief alarms there."""
        return int(np.isnan(self.trials.beliefs).any(axis=1).sum())

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Samples or cases, by the true fault and the diagnosed one."""
        return scores.confusion(self.trials, self.alarms)

    @property
    def accuracy(self) -> float:
        counts = self.confusion.to_numpy()
        return float(counts.trace() / counts.sum()) if counts.any() else np.nan

    @cached_property
    def by_sample(self) -> pd.DataFrame:
        """For each fault, its alarm against its truth at every sample or case."""
        return scores.by_sample(self.trials, self.alarms)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """For each tenth of belief, the mean belief and how often the fault was present."""
        return scores.calibration(self.trials)

    @cached_property
    def brier(self) -> float:
        """The mean squared difference between a belief and the truth."""
        beliefs, outcomes = scores.scored(self.trials)
        return float(np.mean((beliefs - outcomes) ** 2)) if len(beliefs) else np.nan

    @cached_property
    def _episodes(self) -> list[scores.Episodes]:
        pairs = zip(self.trials.truth.T, self.alarms.T, strict=True)
        return [scores.episodes(self.clock, *pair, self.grace) for pair in pairs]

    @cached_property
    def by_event(self) -> pd.DataFrame:
        """For each fault: its events, how many were detected and how soon, and its false alarms."""
        return scores.by_event(self._episodes, self.trials.watched.labels, self.clock)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Each stretch in which a fault was present. An alarm that was already on has no delay."""
        parts = [each.events for each in self._episodes]
        return scores.listed(parts, self.trials.watched.labels, self.clock)

    @cached_property
    def false_alarms(self) -> pd.DataFrame:
        """Each alarm that began while its fault was absent."""
        parts = [each.false_alarms for each in self._episodes]
        return scores.listed(parts, self.trials.watched.labels, self.clock)

    def summary(self) -> dict[str, float]:
        """The main figures, over all the faults."""
        found: dict[Any, float] = {"accuracy": self.accuracy}
        found |= self.by_sample.iloc[-1, 4:].to_dict()
        if self.trials.clock:
            found |= self.by_event.iloc[-1, [0, 1, 2, 4, 6]].to_dict()
        return found

    def _title(self) -> str:
        trials = self.trials
        what = f"{len(trials.truth):,} {'samples' if trials.clock else 'cases'}"
        if trials.clock and len(self.clock.runs) > 1:
            what += f" in {len(self.clock.runs):,} runs"
        rule = (
            "the likeliest state"
            if self.threshold is None
            else f"beliefs of {self.threshold:g} or more"
        )
        if trials.verdicts:
            rule = "monitors" + f" and {rule}" * (len(trials.verdicts) < trials.truth.shape[1])
        title = f"Evaluation of {trials.watched.model.name!r} on {what}, by {rule}"
        title += ", from approximate beliefs" * (not self.exact)
        title += f": accuracy {self.accuracy:.1%}, Brier score {self.brier:.3g}."
        if trials.clock:
            events, detected, delay, _, false, _, rate, _ = self.by_event.iloc[-1]
            title += f" {detected:,.0f} of {events:,.0f} events detected"
            unit = self.time_unit + "s" * (
                len(self.time_unit) > 2 and self.time_unit[-1] != "s" and delay != 1
            )
            title += f", with a median delay of {figure(delay)} {unit}" * (delay >= 0)
            title += f"; {amount(int(false), 'false alarm')}"
            title += f", {figure(rate)} {scores.rate_title(self.clock)}" * (rate > 0) + "."
        return title + f" {self.impossible:,} samples had impossible evidence." * bool(
            self.impossible
        )

    def __repr__(self) -> str:
        return f"<{self._title()}>"

    def _repr_html_(self) -> str:
        counts = self.confusion
        used = (counts.sum(axis=0) + counts.sum(axis=1)).to_numpy() > 0
        tables = {"Confusion": counts.loc[used, used]}
        tables["By sample" if self.trials.clock else "By case"] = self.by_sample
        if self.trials.clock:
            tables[f"By event (delays in {self.time_unit})"] = self.by_event
        for name in list(tables)[1:] if len(self.by_sample) > _SHOWN else ():
            counted = self.by_sample[["hit", "missed", "false"]]
            tables[f"{name}, for the faults that occurred or alarmed"] = tables.pop(name)[
                counted.any(axis=1)
            ]
        parts = (f"<p><b>{escape(name)}</b></p>{table_html(each)}" for name, each in tables.items())
        body = f"<p>{escape(self._title())}</p>{''.join(parts)}"
        return shielded(body)
