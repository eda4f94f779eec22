"""Time an iteration of EM beside pyAgrum's, on cases with 30% of their values missing.

ANTICIP_CORPUS=folder python benchmarks/learning.py

pyAgrum runs on fewer cases, and its time is scaled. Ours is a whole run from uniform tables, with
reading and compiling, over its iterations. Times are of the processor, over all threads.
"""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pyagrum
from peers import bnlearn, to_pyagrum
from targets import at_least, finish

import anticip as ac

CASES, PEER_CASES, MISSING = 10_000, 100, 0.3


def timed(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def peer_iteration(model, cases):
    """The difference of a long run and a short one, so that its start is not held against it."""
    with tempfile.TemporaryDirectory() as folder:
        cases.to_csv(path := Path(folder) / "cases.csv", index=False, na_rep="?")
        runs = []
        for most in (1, 3):
            learner = pyagrum.BNLearner(str(path), network := to_pyagrum(model), ["?"])
            learner.useSmoothingPrior(0.1)
            learner.useEM(1e-12)
            learner.EMsetMaxIter(most)
            seconds = timed(lambda: learner.learnParameters(network.dag()))[0]  # noqa: B023
            runs.append((seconds, learner.EMnbrIterations()))
    (short, few), (long, many) = runs
    return (long - short) / (many - few)


if __name__ == "__main__":
    truth = ac.read(bnlearn("alarm"))
    outlines = {n: {"states": x.states, "parents": x.parents} for n, x in truth.nodes.items()}
    blank, cases = ac.Model.build(outlines), ac.sample(truth, CASES, blank=MISSING)
    with warnings.catch_warnings(action="ignore"):
        ac.learn(blank, cases, iterations=2, progress=False)  # so that JAX has started
    seconds, found = timed(lambda: ac.learn(blank, cases, progress=False))
    ours = seconds / found.iterations  # with reading the cases and compiling
    theirs = peer_iteration(truth, cases[:PEER_CASES]) * CASES / PEER_CASES
    print(
        f"| EM on alarm, {CASES:,} cases | anticip | pyAgrum, scaled | Ratio |\n|---|--:|--:|--:|"
    )
    print(f"| An iteration | {ours * 1e3:.0f} ms | {theirs:.0f} s | {theirs / ours:,.0f}× |")

    fresh = ac.sample(truth, 50_000, seed=1)
    true, learnt = (ac.infer(model, fresh).log_evidence for model in (truth, found.model))
    assert found.converged
    print(f"\nFrom uniform tables it converged in {found.iterations} iterations, ", end="")
    print(f"{np.mean(true - learnt):.3f} nats a case from the true network.")
    at_least("An iteration of EM, against pyAgrum", theirs / ours, 100, unit="×")
    finish()
