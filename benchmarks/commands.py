"""The command line: a replay's memory at 1x and 10x, and its speed.

python benchmarks/commands.py [SAMPLES]

The log is synthetic: the powertrain's scenarios, flight after flight, as one run. Each command is
a process of its own, which reports every verdict and the causes' and faults' beliefs. Its peer is
the script that one would write instead: pandas around `ac.replay`. Needs a Unix.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import targets
from replay import recording

MOST_GROWTH, LEAST_SPEEDUP = 1.15, 2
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


def replays(folder, count=60_000):
    flights = recording(5000)[0].drop(columns="time").round(3)
    logs = [folder / "short.csv", folder / "long.csv"]
    for log, length in zip(logs, (count, 10 * count), strict=True):
        frame = pd.concat([flights] * -(-length // len(flights))).head(length)
        frame.assign(time=10 * np.arange(length)).to_csv(log, index=False)
    print(f"| Output | Peak at {count:,} samples | At {10 * count:,} | Growth | Time at 10x |")
    print("|---|---|---|---|---|")
    growths, seconds = [], {}
    for form, output in (("csv", os.devnull), ("jsonl", os.devnull), ("netcdf", folder / "out")):
        words = "--faults", "--format", form, "-o", output, "--force"
        (short, _), (long, seconds[form]) = (
            measured("-m", "anticip.cli", "replay", "example:powertrain", log, *words)
            for log in logs
        )
        growths.append(long / short)
        print(
            f"| {form} | {short:.0f} MiB | {long:.0f} MiB | "
            f"{long / short:.2f} | {seconds[form]:.1f} s |"
        )
    (short, _), (long, peer) = (measured("-c", SCRIPT, log) for log in logs)
    print(
        f"| csv, by pandas | {short:.0f} MiB | {long:.0f} MiB | {long / short:.2f} | {peer:.1f} s |"
    )
    print()
    targets.at_most("A replay's peak memory, at ten times the log", max(growths), MOST_GROWTH)
    targets.at_least(
        "`anticip replay` to CSV, against pandas", peer / seconds["csv"], LEAST_SPEEDUP
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        replays(Path(folder), *map(int, sys.argv[1:]))
    targets.finish()
