"""Time forecasts of seeded synthetic models, beside pyAgrum's CTBN module where it applies.

python benchmarks/forecast.py
"""

import itertools
import statistics
import time
import tracemalloc

import numpy as np
import pyagrum
from pyagrum import ctbn
from synthetic import repairable_dmatrix, ring_of_processes, timed_outcomes
from targets import at_least, at_most, finish

import anticip as ac

FEW = 5  # seconds


def timed(job, rounds=1):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def to_ctbn(model):
    network = ctbn.CTBN()
    for node in model.nodes.values():
        network.add(pyagrum.LabelizedVariable(node.name, "", list(node.states)))
    for node in model.nodes.values():
        for driver in node.drivers:
            network.addArc(driver, node.name)
        axes = [*node.drivers, f"{node.name}#i", f"{node.name}#j"]
        for cell in itertools.product(range(2), repeat=len(axes)):
            network.CIM(node.name)[dict(zip(axes, cell, strict=True))] = node.dynamics.matrices[
                cell
            ]
    return network


def against_pyagrum():
    model = ring_of_processes(8)
    for name in model.nodes:
        model.update(name, table=[0.5, 0.5])  # the only start that pyAgrum knows
    network = to_ctbn(model)

    def peer():
        engine = ctbn.SimpleInference(network)
        engine.makeInference(t=5)
        return np.concatenate([engine.posterior(name).toarray() for name in model.nodes])

    ours, found = timed(lambda: ac.forecast(model, [5]).values[0], 9)
    theirs, expected = timed(peer, 3)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    print(f"An 8-node CTBN takes {ours * 1e3:.1f} ms, and {theirs:.2f} s in `pyagrum.ctbn`.\n")
    at_least("An 8-node CTBN, against pyagrum.ctbn", theirs / ours, 100)


def row(title, model, times, seen, rounds=1, limit=None):
    seconds, beliefs = timed(lambda: ac.forecast(model, times, seen), rounds)
    kind = "exact" if beliefs.exact else f"approximate, ±{beliefs.error.max():.3f} at most"
    print(f"| {title} | {len(times):,} | {kind} | {seconds:.3g} s |", flush=True)
    if limit:
        at_most(f"An exact forecast: {title}", seconds if beliefs.exact else np.inf, limit, " s")
    return beliefs


def faulty_outcomes(model, times):
    """A run in which three tests that share no known cause also fail, so that there is doubt."""
    seen = timed_outcomes(model, times)
    for _, findings in seen[len(seen) // 2 :]:
        findings |= dict.fromkeys(["T0", "T1", "T2"], "fail")
    return seen


def sizes():
    print("| Model | Times | Answer | Time |\n|---|--:|---|--:|")
    ring, hundred = ring_of_processes(16), np.linspace(0, 100, 1000)
    row("16 coupled processes", ring, hundred, [], limit=FEW)
    row(
        "The same, observed 10 times",
        ring,
        hundred,
        [(t, {"P0": "failed"}) for t in range(5, 100, 10)],
    )
    times, looks = np.linspace(0, 1100, 1000), np.linspace(100, 1000, 10)
    small = repairable_dmatrix(20, 10, seen=5)
    seen = faulty_outcomes(small, looks)
    title = "20 faults, 10 tests, observed 10 times"
    exact = [(small, seen, row(title, small, times, seen, limit=FEW))]
    seen = [(time, dict.fromkeys(findings, "fail")) for time, findings in seen]
    exact += [(small, seen, row("The same, every test failing every time", small, times, seen))]
    large = repairable_dmatrix(500, 250, seen=10)
    row("500 faults, 250 tests, observed 10 times", large, times, faulty_outcomes(large, looks))
    parts = repairable_dmatrix(25, 25, seen=3)
    row(
        "50 nodes, 3 findings",
        parts,
        times[::5],
        [(100 * i, {f"T{i}": "fail"}) for i in (1, 2, 3)],
        9,
    )
    print("\n| 20 faults, sampled | Mean error | Largest | Largest estimate | Beyond 3 estimates |")
    print("|---|--:|--:|--:|--:|")
    titles = ["A simulated run, with three more tests failing", "Every test failing every time"]
    for title, (model, seen, beliefs) in zip(titles, exact, strict=True):
        rough = ac.forecast(model, times, seen, method="approximate")
        off = np.abs(rough.values - beliefs.values)
        beyond = (off > 3 * rough.error + 1e-12).mean()
        figures = f"{off.mean():.4f} | {off.max():.3f} | {rough.error.max():.3f} | {beyond:.1%}"
        print(f"| {title} | {figures} |")


def growth():
    print("\n| Observation times (10 faults) | Time | Peak memory |\n|--:|--:|--:|")
    model, times = repairable_dmatrix(10, 5), np.linspace(0, 1000, 200)
    costs = []
    for count in (100, 1000):
        seen = faulty_outcomes(model, np.linspace(1, 999, count))
        seconds, _ = timed(lambda seen=seen: ac.forecast(model, times, seen))
        tracemalloc.start()
        ac.forecast(model, times, seen)
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
        print(f"| {count:,} | {seconds:.2f} s | {costs[-1][1]:.0f} MB |")
    ratio = max(np.divide(costs[1], costs[0]))
    at_most("Time and memory of a forecast with 10 times the observations", ratio, 12)


if __name__ == "__main__":
    against_pyagrum()
    sizes()
    growth()
    finish()
