"""Time exact inference beside pyAgrum, with new evidence on all leaves each time.

ANTICIP_CORPUS=folder python benchmarks/inference.py [NETWORK ...]
"""

import statistics
import sys
import time

import numpy as np
import pandas as pd
import pyagrum
from peers import bnlearn, leaves, posteriors, sampled_evidence, to_pyagrum

import anticip as ac

NETWORKS = ["alarm", "hepar2", "win95pts", "pathfinder", "andes", "pigs", "water", "munin2"]
ENGINES = [pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference]
TARGET_MEAN, TARGET_EACH = 10, 3
ROUNDS = 5
CASES = 10_000


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def compare(name):
    model = ac.read(bnlearn(name))
    peer, cases = to_pyagrum(model), sampled_evidence(model, leaves(model), 1 + ROUNDS * 3)
    first = timed(ac.infer, model, cases[0])[0]
    engines = [kind(peer) for kind in ENGINES]
    peer_first = min(timed(posteriors, engine, cases[0], model.nodes)[0] for engine in engines)
    jobs = [lambda case: ac.infer(model, case).values]
    jobs += [lambda case, e=engine: posteriors(e, case, model.nodes) for engine in engines]
    times = [[] for _ in jobs]
    for turn in range(ROUNDS):  # they take turns, so that a busy spell slows them all
        answers = []
        for job, each in zip(jobs, times, strict=True):
            seconds, found = zip(*(timed(job, c) for c in cases[1 + turn :: ROUNDS]), strict=True)
            each += seconds
            answers.append(found)
        np.testing.assert_allclose(answers[0], answers[1], atol=1e-9)
    ours, *theirs = map(statistics.median, times)
    batch = ""
    if ours < 1e-3:
        frame = pd.DataFrame(sampled_evidence(model, leaves(model), CASES))
        each = statistics.median(timed(ac.infer, model, frame)[0] for _ in range(3)) / CASES
        batch = f"{each * 1e6:.1f} µs ({min(theirs) / each:,.0f}×)"
    print(
        f"| {name} | {len(model.nodes):,} | {ours * 1e3:.3g} ms | {min(theirs) * 1e3:.3g} ms | "
        f"{min(theirs) / ours:.0f}× | {first * 1e3:.0f} ms / {peer_first * 1e3:.0f} ms | {batch} |",
        flush=True,
    )
    return min(theirs) / ours


if __name__ == "__main__":
    ac.infer(ac.examples.load("car"))  # so that no network pays for starting JAX
    print(
        "| Network | Nodes | anticip | pyAgrum | Ratio | First answer, ours / theirs | In a batch |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = [compare(name) for name in sys.argv[1:] or NETWORKS]
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.0f}× (target {TARGET_MEAN}); ", end="")
    print(f"least {min(ratios):.1f}× (target {TARGET_EACH})")
    sys.exit(mean < TARGET_MEAN or min(ratios) < TARGET_EACH)
