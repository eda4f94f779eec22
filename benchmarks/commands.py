"""The command line: a replay's memory at 1x and 10x, its speed, and a live sample's.

python benchmarks/commands.py [SAMPLES]

The log is synthetic: the powertrain's scenarios, flight after flight, as one run. Each command is
a process of its own, which reports every verdict and the causes' and faults' beliefs. Its peer is
the script that one would write instead: pandas around `ac.replay`. Needs a Unix.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from replay import ageing, recording, with_peers

import anticip as ac

MOST_GROWTH, LEAST_SPEEDUP, LEAST_LIVE_SPEEDUP = 1.15, 2, 1
# A child's peak counts that of the process that started it, so a small one does the starting.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), sum(used[:2]))"""
SCRIPT = """import sys, pandas as pd, anticip as ac
model = ac.examples.load("powertrain")
replay = ac.replay(model, pd.read_csv(sys.argv[1]))
frame = replay.verdicts.to_dataframe()
for node in (node for node in model.nodes.values() if node.is_health):
    frame[[f"{node.name} {state}" for state in node.states]] = replay.beliefs.of(node.name)
frame.to_csv(sys.stdout)"""


def measured(*words):
    """The peak in MiB, and the processor's seconds."""
    command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, words)]
    return map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())


def replays(folder, count):
    flights = recording(5000)[0].drop(columns="time").round(3)
    logs = [folder / "short.csv", folder / "long.csv"]
    for log, length in zip(logs, (count, 10 * count), strict=True):
        frame = pd.concat([flights] * -(-length // len(flights))).head(length)
        frame.assign(time=10 * np.arange(length)).to_csv(log, index=False)
    print(f"| Output | Peak at {count:,} samples | At {10 * count:,} | Growth | Time at 10x |")
    print("|---|---|---|---|---|")
    missed, seconds = False, {}
    for form, output in (("csv", os.devnull), ("jsonl", os.devnull), ("netcdf", folder / "out")):
        words = "--faults", "--format", form, "-o", output, "--force"
        (short, _), (long, seconds[form]) = (
            measured("-m", "anticip.cli", "replay", "example:powertrain", log, *words)
            for log in logs
        )
        missed |= long / short > MOST_GROWTH
        print(
            f"| {form} | {short:.0f} MiB | {long:.0f} MiB | "
            f"{long / short:.2f} (target {MOST_GROWTH}) | {seconds[form]:.1f} s |"
        )
    (short, _), (long, peer) = (measured("-c", SCRIPT, log) for log in logs)
    print(
        f"| csv, by pandas | {short:.0f} MiB | {long:.0f} MiB | {long / short:.2f} | {peer:.1f} s |"
    )
    print(f"\nCSV is {peer / seconds['csv']:.1f} times as fast as pandas (target {LEAST_SPEEDUP}).")
    return missed or peer / seconds["csv"] < LEAST_SPEEDUP


def live():
    frame, few = recording(2000)
    samples, steady = frame.head(few).to_dict("records"), ac.examples.load("powertrain")

    def with_stream(model, samples):
        stream = ac.ReplayStream(model)
        for sample in samples:
            stream.push(sample).beliefs.at(0)

    def cost(job, model):
        start = time.process_time()
        job(model, samples)
        return (time.process_time() - start) / few * 1e6

    print("\n| A live sample | ReplayStream | reelay and pyAgrum | Faster by |\n|---|---|---|---|")
    missed = False
    for name, model in (("Steady priors", steady), ("Ageing parts", ageing(steady))):
        costs = [[cost(job, model) for job in (with_stream, with_peers)] for _ in range(3)]
        ours, theirs = np.min(costs, axis=0)
        missed |= theirs / ours < LEAST_LIVE_SPEEDUP
        print(
            f"| {name} | {ours:.0f} µs | {theirs:.0f} µs | "
            f"{theirs / ours:.2f} (target {LEAST_LIVE_SPEEDUP}) |"
        )
    return missed


def main(count=60_000):
    with tempfile.TemporaryDirectory() as folder:
        return int(replays(Path(folder), count) | live())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
