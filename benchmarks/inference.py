"""Time exact inference beside pyAgrum, with new evidence on all leaves each time.

ANTICIP_CORPUS=folder python benchmarks/inference.py [NETWORK ...]
"""

import gc
import statistics
import sys
import time

import numpy as np
import pandas as pd
import pyagrum
from peers import bnlearn, leaves, posteriors, sampled_evidence, to_pyagrum
from targets import at_least, at_most, finish

import anticip as ac

MAIN = ["alarm", "hepar2", "win95pts", "pathfinder", "andes", "pigs", "water", "munin2"]
# pyAgrum does not finish link and munin1.
OTHERS = ["cancer", "earthquake", "survey", "asia", "sachs", "child", "insurance", "hailfinder"]
OTHERS += ["mildew", "barley", "diabetes", "munin", "munin3", "munin4"]
BATCHED = MAIN[:3]
ENGINES = [pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference]
ROUNDS = 3
CASES = 10_000
LARGE = 200  # nodes


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def beginnings(model, peer, cases):
    """Our first and second answers on a model that is only loaded, and pyAgrum's first."""
    gc.collect()
    fresh = model.copy()
    ours = [timed(ac.infer, fresh, case)[0] for case in cases[:2]]
    return *ours, min(timed(posteriors, kind(peer), cases[0], model.nodes)[0] for kind in ENGINES)


def compare(name):
    """The ratios for a query, for a case of a batch, and for the first answer of a large model."""
    model = ac.read(bnlearn(name))
    peer, cases = to_pyagrum(model), sampled_evidence(model, leaves(model), 2 + ROUNDS * 15)
    first, second, peer_first = np.median([beginnings(model, peer, cases) for _ in range(3)], 0)
    jobs = [lambda case: ac.infer(model, case).values]
    jobs += [lambda case, e=kind(peer): posteriors(e, case, model.nodes) for kind in ENGINES]  # noqa: B008
    for case in cases[:2]:
        jobs[0](case)
    cases = cases[2 : 2 + ROUNDS * int(np.clip(0.3 / peer_first, 1, 15))]
    times = [[] for _ in jobs]
    for turn in range(ROUNDS):  # they take turns, so that a busy spell slows them all
        answers = []
        for job, each in zip(jobs, times, strict=True):
            seconds, found = zip(*(timed(job, c) for c in cases[turn::ROUNDS]), strict=True)
            each += seconds
            answers.append(found)
        np.testing.assert_allclose(answers[0], answers[1], atol=1e-9)
    ours, *theirs = map(statistics.median, times)
    batch = None
    if name in BATCHED:
        frame = pd.DataFrame(sampled_evidence(model, leaves(model), CASES))
        batch = statistics.median(timed(ac.infer, model, frame)[0] for _ in range(5)) / CASES
    cells = [name, f"{len(model.nodes):,}", *(f"{t * 1e3:.3g} ms" for t in (ours, min(theirs)))]
    cells += [f"{min(theirs) / ours:.0f}×", f"{first * 1e3:.3g} / {peer_first * 1e3:.3g} ms"]
    cells += [f"{second * 1e3:.3g} ms"]
    cells += [f"{batch * 1e6:.1f} µs ({min(theirs) / batch:,.0f}×)" if batch else ""]
    print("|", " | ".join(cells), "|", flush=True)
    lateness = first / peer_first if len(model.nodes) > LARGE else None
    return min(theirs) / ours, batch and min(theirs) / batch, lateness


if __name__ == "__main__":
    ac.infer(ac.examples.load("powertrain"))  # so that no network pays for starting JAX
    print("| Network | Nodes | anticip | pyAgrum | Ratio |", end="")
    print(" First answer, ours / theirs | Our second | In a batch |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    found = {name: compare(name) for name in sys.argv[1:] or MAIN + OTHERS}
    mean = statistics.geometric_mean
    for check, title, names, column, summary, target in [
        (at_least, "A query on the first eight networks, geometric mean", MAIN, 0, mean, 25),
        (at_least, "A query on each of them", MAIN, 0, min, 8),
        (at_least, "A query on each other network that pyAgrum can do", OTHERS, 0, min, 5),
        (at_least, "A case in a batch of 10,000, geometric mean", BATCHED, 1, mean, 200),
        (at_most, f"Time to a first answer, on each over {LARGE} nodes", found, 2, max, 3),
    ]:
        if ratios := [found[n][column] for n in names if n in found and found[n][column]]:
            check(f"{title}, against pyAgrum", summary(ratios), target)
    finish()
