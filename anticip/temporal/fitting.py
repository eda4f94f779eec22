"""`fit_lifetime`: a survival curve from field data."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Unpack

import numpy as np
import pandas as pd
from scipy.special import ndtri

from anticip.errors import AnticipError, listing, suggestion
from anticip.markup import shielded
from anticip.model.curves import Curve, Exponential, KaplanMeier, Lognormal, Weibull
from anticip.tables import Source
from anticip.temporal.fitting_likelihood import EXTREME_VALUE, NORMAL, maximise
from anticip.temporal.life_data import LifeData, Reading, read_life_data

KINDS = ("weibull", "exponential", "lognormal", "kaplan_meier")


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """How a curve was fitted, and how far to trust it."""

    kind: str
    intervals: pd.DataFrame
    """"estimate", "lower" and "upper": for each parameter, or for Kaplan-Meier's S at each age."""
    confidence: float
    data: LifeData
    log_likelihood: float | None = None
    caution: str = ""

    @property
    def counts(self) -> Mapping[str, float]:
        """How many parts failed, were censored in each way, and entered late."""
        return self.data.tally

    @property
    def aic(self) -> float | None:
        """Akaike's criterion. Of fits to the same data, the lowest is the best."""
        free = 1 if self.kind == "exponential" else 2
        return None if self.log_likelihood is None else 2 * (free - self.log_likelihood)

    def _lines(self) -> list[str]:
        counts = ", ".join(f"{count:,.0f} {kind}" for kind, count in self.counts.items() if count)
        parts = f"{self.data.count.sum():,.0f} parts in {self.data.source}"
        score = f"Log likelihood {self.log_likelihood:.7g}. " if self.aic is not None else ""
        lines = [f"{self.kind} fit to {parts}: {counts}.", self.data.reading, self.caution]
        return [*filter(None, lines), f"{score}Intervals at {100 * self.confidence:g}%:"]

    def __repr__(self) -> str:
        table = self.intervals.to_string(max_rows=12, float_format="{:.5g}".format)
        return "\n".join([*self._lines(), table])

    def _repr_html_(self) -> str:
        table = self.intervals.to_html(max_rows=12, float_format="{:.5g}".format)
        return shielded(f"<p>{'<br>'.join(map(html.escape, self._lines()))}</p>", table)


def fit_lifetime(
    source: Source, kind: str = "weibull", *, confidence: float = 0.95, **reading: Unpack[Reading]
) -> Curve:
    """Fit a survival curve to a table of lives: a CSV file, a workbook or a DataFrame.

    `kind` is "weibull", "exponential" or "lognormal", by maximum likelihood, or "kaplan_meier".
    The curve is in the table's unit of time. `curve.fit` holds the intervals, and says how the
    table was read. Columns are found by their usual titles, or named with these keywords:

    - `time`: the age at failure, or when last seen working.
    - `event` (1 = failed), `censored` (1 = still working) or `status` (words such as F and S).
      `codes={2: "failed", 1: "censored"}` reads other marks; `all_failed=True` needs none.
    - `lower` and `upper`: the ages between which it failed. An empty one leaves that end open.
    - `entry`: the age from which the part was watched.
    - `count`: how many parts the row stands for; or `failures` and `suspensions`, a number of each.

    `sheet`, `header` (a row's number, from 1), `encoding` and `decimal` settle an unclear file.
    """
    name = str(kind).lower().replace("-", "_").replace(" ", "_")
    if name not in KINDS:
        raise AnticipError(f"The kinds of fit are {listing(KINDS)}.{suggestion(kind, KINDS)}")
    if not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise AnticipError(f"confidence must be between 0 and 1, as 0.95 is, not {confidence!r}.")
    data = read_life_data(source, reading)
    if not (data.high < math.inf).any():
        raise AnticipError(
            f"No part in {data.source} failed, so any long enough life fits. {data.reading} "
            "Check that reading, or set a curve from a handbook."
        )
    fitter = kaplan_meier if name == "kaplan_meier" else _parametric
    curve, fit = fitter(data, name, confidence)
    object.__setattr__(curve, "fit", fit)
    return curve


def _parametric(data: LifeData, kind: str, confidence: float) -> tuple[Curve, Fit]:
    if data.failed_new:
        raise AnticipError(
            f"{data.failed_new}: a part failed at age 0, which this curve cannot give. Give the "
            "age by which it had failed as left-censored, leave it out, or fit 'kaplan_meier'."
        )
    failed, free = data.high < math.inf, kind != "exponential"
    if free and len(set(zip(data.low[failed], data.high[failed], strict=True))) < 2:
        raise AnticipError(
            f"The failures in {data.source} are all at one age, and a {kind} curve needs two to "
            "have a shape. Fit 'exponential', or add data."
        )
    found = maximise(data, NORMAL if kind == "lognormal" else EXTREME_VALUE, free_shape=free)
    if found is None:
        raise AnticipError(
            f"The lives in {data.source} don't settle a {kind} curve: ever more extreme ones fit "
            f"as well or better. {'Fit an exponential, or add' if free else 'Add'} parts whose "
            "age at failure is known more closely."
        )
    reach = ndtri((1 + confidence) / 2) * np.outer(found.errors, [0, -1, 1])
    with np.errstate(over="ignore", divide="ignore"):
        scale, shape = np.exp(found.logs[:, None] + reach)
        rate, spread = (1 / each[[0, 2, 1]] for each in (scale, shape))
    curve, rows = {
        "weibull": (Weibull(shape[0], scale[0]), {"shape": shape, "scale": scale}),
        "lognormal": (Lognormal(spread[0], scale[0]), {"shape": spread, "scale": scale}),
        "exponential": (Exponential(rate[0]), {"rate": rate, "scale": scale}),
    }[kind]
    oldest = max(data.low.max(), data.high[failed].max())
    share = 1 - float(curve.survival(oldest))
    caution = (
        f"Only {100 * share:.2g}% fail by {oldest:g}, the greatest age seen. "
        "Beyond it the curve is extrapolation."
    )
    intervals = pd.DataFrame.from_dict(rows, "index", columns=["estimate", "lower", "upper"])
    return curve, Fit(
        kind, intervals, confidence, data, found.log_likelihood, caution * (share < 0.5)
    )


def kaplan_meier(data: LifeData, kind: str, confidence: float) -> tuple[Curve, Fit]:
    seen = data.low == data.high
    if (data.high[~seen] < math.inf).any():
        raise AnticipError(
            f"Kaplan-Meier needs the age of each failure, and {data.source} has some only within "
            "an interval. Fit 'weibull', 'lognormal' or 'exponential'."
        )
    ages, which = np.unique(data.low[seen], return_inverse=True)
    failures = np.bincount(which, data.count[seen])

    def before(moments: np.ndarray) -> np.ndarray:
        order = np.argsort(moments)
        return np.append(0, data.count[order].cumsum())[np.searchsorted(moments[order], ages)]

    at_risk = before(np.where(data.entry > 0, data.entry, -1)) - before(data.low)
    survival = np.cumprod(1 - failures / at_risk)
    if not survival[-1] and data.low.max() > (emptied := ages[survival == 0][0]):
        raise AnticipError(
            f"Every part of {data.source} that was watched at age {emptied:g} failed then, so "
            "Kaplan-Meier drops to 0 and ignores the older ones. Fit 'weibull' instead."
        )
    # Greenwood's variance, on the scale of log(-log S), which keeps the band within 0 and 1.
    alive = survival > 0
    variance = np.cumsum(failures[alive] / (at_risk * (at_risk - failures))[alive])
    power = np.exp(ndtri((1 + confidence) / 2) * np.sqrt(variance) / -np.log(survival[alive]))
    lower, upper = np.zeros((2, len(ages)))
    lower[alive], upper[alive] = survival[alive] ** power, survival[alive] ** (1 / power)
    upper[~alive] = upper[alive][-1] if alive.any() else 1
    columns = {"estimate": survival, "lower": lower, "upper": upper, "at risk": at_risk}
    caution = f"The curve stays level after {ages[-1]:g}, the last failure. " * bool(survival[-1])
    if first := data.entry.min():
        caution += f"It takes no part to fail before {first:g}, the first entry."
    intervals = pd.DataFrame(columns, pd.Index(ages, name="age"))
    fit = Fit(kind, intervals, confidence, data, caution=caution.strip())
    return KaplanMeier(ages.tolist(), survival.tolist()), fit
