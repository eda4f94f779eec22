"""Time reading BIF files, beside pgmpy and pyAgrum, and saving a model after an edit.

ANTICIP_CORPUS=folder python benchmarks/reading.py [NETWORK ...]
"""

import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyagrum
from pgmpy.readwrite import BIFReader
from targets import at_least, finish

import anticip as ac

ROUNDS = 5
TARGET = 20  # times faster than pgmpy, on munin2


def medians(jobs):
    """Each job's median time. They take turns, so that a busy spell slows them all."""
    times = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            gc.collect()  # no job pays for another's garbage
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each) for name, each in times.items()}


def compare(path):
    model, peer = ac.read(path), BIFReader(str(path)).get_model()
    for cpd in peer.get_cpds():
        assert np.allclose(np.moveaxis(cpd.values, 0, -1), model.table(cpd.variable), atol=1e-6)
    jobs = {"anticip": lambda: ac.read(path), "pgmpy": lambda: BIFReader(str(path)).get_model()}
    took = medians(jobs | {"pyAgrum": lambda: pyagrum.loadBN(str(path))})
    ratios = [took[peer] / took["anticip"] for peer in ("pgmpy", "pyAgrum")]
    cells = [f"{seconds * 1000:,.1f} ms" for seconds in took.values()]
    print(f"| {path.stem} | {' | '.join(cells)} | {ratios[0]:.0f} | {ratios[1]:.1f} |")
    return ratios[0]


def saving(path):
    model = ac.read(path)
    name = next(iter(model.nodes))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "model.anticip.json"

        def edit_and_save():
            model.update(name, position=(model.revision, 0))
            ac.write(model, file)

        jobs = {"first save": lambda: ac.write(model.copy(), file), "edit and save": edit_and_save}
        took = medians(jobs | {"read": lambda: ac.read(file)})
    figures = "; ".join(f"{job}, {seconds * 1000:.1f} ms" for job, seconds in took.items())
    print(f"\n{path.stem} as `.anticip.json`: {figures}.")


def main():
    if "ANTICIP_CORPUS" not in os.environ:
        sys.exit("Set ANTICIP_CORPUS to a folder that holds networks/bnlearn/*.bif.")
    folder = Path(os.environ["ANTICIP_CORPUS"]) / "networks" / "bnlearn"
    print("| Network | anticip | pgmpy | pyAgrum | pgmpy / anticip | pyAgrum / anticip |")
    print("|---|---|---|---|---|---|")
    names = sys.argv[1:] or ["alarm", "andes", "munin2"]
    ratios = {name: compare(folder / f"{name}.bif") for name in names}
    saving(folder / f"{names[-1]}.bif")
    if "munin2" in ratios:
        at_least("Reading munin2.bif, against pgmpy", ratios["munin2"], TARGET)


if __name__ == "__main__":
    main()
    finish()
