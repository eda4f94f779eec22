"""Time 30 formulas on a million samples, beside reelay called from Python.

python benchmarks/monitors.py [SAMPLES]

reelay's cost for a sample does not depend on how many follow, so it runs on the first 20,000.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import reelay
from targets import at_least, finish

from anticip import monitor
from anticip.monitors.stream import MonitorStream

ROUNDS = 5
REELAY_SAMPLES = 20_000
TARGETS = {"regular": 100, "irregular": 50}
SHAPES = (
    ("O[0,{w}] {p}", "once[0:{w}] {p}"),
    ("H[0,{w}] {p}", "historically[0:{w}] {p}"),
    ("{p} S[0,{w}] {q}", "{p} since[0:{w}] {q}"),
    ("{p} -> O[{a},{w}] {q}", "{p} implies (once[{a}:{w}] {q})"),
    ("{p} && !O[0,{w}] {q}", "{p} and (not (once[0:{w}] {q}))"),
    ("H[0,{w}] ({p} || O[0,{a}] {q})", "historically[0:{w}] ({p} or (once[0:{a}] {q}))"),
)


def formulas(window, unit="", for_reelay=False):
    """No two share a threshold or an upper bound, so no work is saved by sharing."""
    found = {}
    for n in range(30):
        atoms = (f"x{n % 5} > {n / 40:.3f}", f"x{(n + 1) % 5} < {-0.5 - n / 40:.3f}")
        p, q = (f"({{{atom}}})" if for_reelay else f"({atom})" for atom in atoms)
        bounds = {"w": f"{window + n}{unit}", "a": f"{window // 5 + n}{unit}"}
        found[f"f{n}"] = SHAPES[n % len(SHAPES)][for_reelay].format(p=p, q=q, **bounds)
    return found


def signals(count):
    rng = np.random.default_rng(0)
    steps = np.arange(count)
    waves = {f"x{k}": np.sin(steps / (7 + 30 * k)) + rng.normal(0, 0.3, count) for k in range(5)}
    regular = pd.DataFrame(waves)
    rough = regular.mask(rng.random(regular.shape) < 0.02)
    return regular, rough.assign(time=1.7e9 + rng.uniform(0.2, 1.8, count).cumsum())


def with_reelay(window, samples):
    patterns = formulas(window, for_reelay=True).values()
    monitors = [reelay.discrete_timed_monitor(pattern=p, condense=False) for p in patterns]
    return [[each.update(sample)["value"] for sample in samples] for each in monitors]


def medians(jobs):
    """Each job's median time. They take turns, so that a busy spell slows them all."""
    times = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            times[name].append(time.process_time() - start)
    return {name: statistics.median(each) for name, each in times.items()}


def live(texts, frame):
    """The median time of one sample, once the windows are full."""
    stream, times = MonitorStream(texts), []
    stream.push(frame.iloc[:-1000])
    for sample in frame.iloc[-1000:].to_dict("records"):
        start = time.perf_counter()
        stream.push(sample)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(count=1_000_000):
    regular, rough = signals(count)
    samples = regular.head(REELAY_SAMPLES).to_dict("records")
    ours = monitor(formulas(10), regular.head(REELAY_SAMPLES)).to_dataarray().values
    assert np.array_equal(ours, with_reelay(10, samples)), "the verdicts differ from reelay's"
    print("| Window | reelay | Regular | Irregular, 2% missing | A live sample: 1 formula | 30 |")
    print("|--:|--:|--:|--:|--:|--:|")
    ratios = {name: [] for name in TARGETS}
    for window in (10, 100_000):
        times = medians(
            {
                "reelay": lambda w=window: with_reelay(w, samples),
                "regular": lambda w=window: monitor(formulas(w), regular),
                "irregular": lambda w=window: monitor(formulas(w, "s"), rough),
            }
        )
        theirs = times.pop("reelay") / len(samples) / 30
        cells = [f"{window:,}", f"{theirs * 1e9:,.0f} ns"]
        for name, seconds in times.items():
            ratios[name].append(theirs / (seconds / count / 30))
            cells.append(f"{seconds / count / 30 * 1e9:.1f} ns ({ratios[name][-1]:.0f}×)")
        texts = formulas(window, "s")
        one, thirty = (live(each, rough.head(150_000)) for each in ({"f": texts["f0"]}, texts))
        print(f"| {' | '.join(cells)} | {one * 1e6:.0f} µs | {thirty * 1e6:.0f} µs |")
    for name, target in TARGETS.items():
        at_least(f"Monitors on {name} samples, against reelay", min(ratios[name]), target)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        rough.to_csv(path, index=False, float_format="%.4f")
        start = time.process_time()
        monitor(formulas(10, "s"), path)
        print(f"\nFrom a CSV file of {count:,} rows it takes {time.process_time() - start:.1f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    finish()
