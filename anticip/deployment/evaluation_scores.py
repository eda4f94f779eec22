"""The figures of merit, by sample and by event."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.deployment.evaluation_trials import Clock, Trials
from anticip.deployment.evaluation_truth import Marks

Flags = NDArray[np.bool_]
ALL = "all"
_BINS = 10


def alarms_of(trials: Trials, threshold: float | None) -> Flags:
    """With no threshold, the faults are states of one node, and the likeliest state is taken."""
    beliefs = trials.beliefs
    if threshold is None:
        top = beliefs.argmax(axis=1)[:, None] == np.arange(beliefs.shape[1])
        alarms = top & (beliefs > 1 - beliefs.sum(axis=1, keepdims=True))
    else:
        alarms = beliefs >= threshold
    for line, fired in trials.verdicts.items():
        alarms[:, line] = fired
    return np.asarray(alarms)


def _ratio(part: Any, whole: Any) -> Floats:
    """NaN where there is nothing to take a share of."""
    part, whole = np.asarray(part, float), np.asarray(whole, float)
    return np.asarray(np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0))


def _index(labels: list[str]) -> pd.Index:
    return pd.Index(labels + [ALL] * (len(labels) > 1), name="fault")


def _with_total(values: Any) -> Any:
    return np.append(values, np.sum(values)) if len(values) > 1 else np.asarray(values)


def by_sample(trials: Trials, alarms: Flags) -> pd.DataFrame:
    present, absent = trials.truth == 1, trials.truth == 0
    hit, missed, false, quiet = (
        _with_total([np.count_nonzero(column) for column in (truth & said).T])
        for truth in (present, absent)
        for said in (alarms, ~alarms)
    )
    columns = {"hit": hit, "missed": missed, "false": false, "quiet": quiet}
    columns |= {"recall": _ratio(hit, hit + missed), "precision": _ratio(hit, hit + false)}
    columns |= {"F1": _ratio(2 * hit, 2 * hit + missed + false)}
    columns |= {"false share": _ratio(false, false + quiet)}
    return pd.DataFrame(columns, _index(trials.watched.labels))


def confusion(trials: Trials, alarms: Flags) -> pd.DataFrame:
    """The diagnosis is the likeliest fault that alarms. It is right if that is one of the true."""
    present = trials.truth == 1
    known = present.any(axis=1) | (trials.truth == 0).all(axis=1)
    # Of faults that tie, the first is taken, and not the one that rounding happens to favour.
    likeliest = np.where(alarms, np.nan_to_num(trials.beliefs).round(12), -1).argmax(axis=1)
    said = (likeliest + 1) * alarms.any(axis=1)
    true = (present.argmax(axis=1) + 1) * present.any(axis=1)
    true = np.where((said > 0) & present[np.arange(len(said)), likeliest], said, true)
    labels = [trials.watched.healthy, *trials.watched.labels]
    counts = np.bincount((true * len(labels) + said)[known], minlength=len(labels) ** 2)
    rows, columns = pd.Index(labels, name="true"), pd.Index(labels, name="diagnosed")
    return pd.DataFrame(counts.reshape(len(labels), -1), rows, columns)


def scored(trials: Trials) -> tuple[Floats, Floats]:
    """Every belief that can be checked, and whether its fault was present."""
    known = (trials.truth >= 0) & ~np.isnan(trials.beliefs)
    return trials.beliefs[known], trials.truth[known].astype(float)


def calibration(trials: Trials) -> pd.DataFrame:
    beliefs, outcomes = scored(trials)
    bins = np.minimum((beliefs * _BINS).astype(np.intp), _BINS - 1)
    counts = np.bincount(bins, minlength=_BINS)
    believed, observed = (_ratio(np.bincount(bins, x, _BINS), counts) for x in (beliefs, outcomes))
    index = pd.Index(
        [f"{b / _BINS:.0%} to {(b + 1) / _BINS:.0%}" for b in range(_BINS)], name="belief"
    )
    frame = pd.DataFrame({"count": counts, "believed": believed, "observed": observed}, index)
    return frame[counts > 0]


class Episodes(NamedTuple):
    """One fault's events and false alarms, as columns, and how long it was watched while absent."""

    events: dict[str, Any]
    false_alarms: dict[str, Any]
    exposure: float


def stretches(flags: Flags, run: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last position of each stretch of true flags within a run."""
    joined = flags[1:] & flags[:-1] & (run[1:] == run[:-1])
    firsts, lasts = flags & ~np.append(False, joined), flags & ~np.append(joined, False)
    return np.flatnonzero(firsts), np.flatnonzero(lasts)


def episodes(clock: Clock, truth: Marks, alarm: Flags, grace: float) -> Episodes:
    """Samples without a label are passed over. An event's window ends `grace` after its end."""
    run, time, steps = clock.run, clock.elapsed, clock.steps
    if not (known := truth >= 0).all():
        run, time, steps = run[known], time[known], steps[known]
        truth, alarm = truth[known], alarm[known]
    firsts, lasts = stretches(truth == 1, run)
    starts, ends = stretches(alarm, run)
    # For each sample, the latest event that has begun; -1, which is no run's, before the first.
    latest = np.repeat(np.arange(-1, len(firsts)), np.diff([0, *firsts, len(run)]))
    closes = np.append(time[lasts] + steps[lasts] + grace, 0)[latest]
    window = (truth == 1) | ((np.append(run[firsts], -1)[latest] == run) & (time < closes))
    hits = np.append(np.flatnonzero(alarm & window), len(run))
    first_hit = hits[hits.searchsorted(firsts)]
    detected = first_hit < np.append(firsts[1:], len(run))
    early = alarm[firsts] & ~np.isin(firsts, starts)
    delays = np.where(detected & ~early, np.append(time, 0)[first_hit] - time[firsts], np.nan)
    false = ~window[starts]

    def spans(first: NDArray[np.intp], last: NDArray[np.intp]) -> dict[str, Any]:
        return {"run": run[first], "start": time[first], "end": time[last] + steps[last]}

    events = spans(firsts, lasts) | {"detected": detected, "already on": early, "delay": delays}
    return Episodes(events, spans(starts[false], ends[false]), float(steps[~window].sum()))


def listed(parts: list[dict[str, Any]], labels: list[str], clock: Clock) -> pd.DataFrame:
    """The rows of all the faults, in the order of time."""
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    faults = np.repeat(np.array(labels, object), [len(part["run"]) for part in parts])
    frame = pd.DataFrame({"fault": faults, **columns}).sort_values(["run", "start"], kind="stable")
    frame["run"] = pd.Series(clock.runs).to_numpy()[frame["run"]]
    return frame.reset_index(drop=True)


def rate_title(clock: Clock) -> str:
    return "an hour" if clock.hours else f"per {clock.unit}"


def by_event(found: list[Episodes], labels: list[str], clock: Clock) -> pd.DataFrame:
    from scipy.special import gammaincinv

    delays = [each.events["delay"][~np.isnan(each.events["delay"])] for each in found]
    exposures = [each.exposure * (clock.hours or 1) for each in found]
    if len(found) > 1:
        delays, exposures = (
            [*delays, np.concatenate(delays)],
            [*exposures, sum(exposures) / len(found)],
        )
    false = _with_total([len(each.false_alarms["run"]) for each in found])
    columns = {
        "events": _with_total([len(each.events["run"]) for each in found]),
        "detected": _with_total([each.events["detected"].sum() for each in found]),
        "median delay": [np.median(each) if len(each) else np.nan for each in delays],
        "longest delay": [each.max() if len(each) else np.nan for each in delays],
        "false alarms": false,
        f"healthy {'hours' if clock.hours else 'time'}": exposures,
        f"false alarms {rate_title(clock)}": _ratio(false, exposures),
        "at most (95%)": _ratio(gammaincinv(false + 1, 0.95), exposures),
    }
    return pd.DataFrame(columns, _index(labels))
