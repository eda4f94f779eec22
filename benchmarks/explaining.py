"""Time explanations beside one query and beside pyAgrum, and count how well conflicts are found.

ANTICIP_CORPUS=folder python benchmarks/explaining.py
"""

import statistics
import time

import numpy as np
import pyagrum
import synthetic
import targets
from peers import bnlearn, leaves, posteriors, sampled_evidence, to_pyagrum

import anticip as ac

FEW_QUERIES = 5
ROUNDS, CASES = 9, 20


def medians(jobs, cases):
    """The jobs take turns, so that a busy spell slows them all. The first case warms them up."""
    times = {name: [] for name in jobs}
    for job in jobs.values():
        job(cases[0])
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.perf_counter()
            for case in cases:
                job(case)
            times[name].append((time.perf_counter() - start) / len(cases))
    return {name: statistics.median(each) for name, each in times.items()}


def hepar2():
    model, target = ac.read(bnlearn("hepar2")), ("Cirrhosis", "decompensate")
    cases = sampled_evidence(model, leaves(model), CASES)
    roots = [name for name, node in model.nodes.items() if not node.parents]
    engine = pyagrum.LazyPropagation(to_pyagrum(model))
    count = len(ac.sensitivity(model, cases[0], target=target).to_pandas())
    every = f"`sensitivity`: the derivatives by all {count:,} parameters"
    jobs = {
        "`infer`": lambda case: ac.infer(model, case),
        every: lambda case: ac.sensitivity(model, case, target=target),
        "The same, and the tornado's bars": lambda c: ac.sensitivity(model, c, target=target).top(),
        "`tune`": lambda case: ac.tune(model, case, target=target, to=0.5),
        "`explain`": lambda case: ac.explain(model, case, target=target),
        "`conflict`": lambda case: ac.conflict(model, case),
        "`most_probable`": lambda case: ac.most_probable(model, case),
        f"`diagnoses` of the {len(roots)} roots": lambda c: ac.diagnoses(model, c, faults=roots),
        "pyAgrum, one query": lambda case: posteriors(engine, case, model.nodes),
    }
    times = medians(jobs, cases)
    print(f"| hepar2, {len(cases[0])} findings | Time | Queries |\n|---|--:|--:|")
    for name, seconds in times.items():
        print(f"| {name} | {seconds * 1e3:.3g} ms | {seconds / times['`infer`']:.3g} |")
    return times[every] / times["`infer`"]


def wide():
    matrix, fmea = synthetic.wide_dmatrix(), synthetic.wide_fmea()
    questions = {
        "1,000 × 500 D-matrix, 30 tests failed": (matrix, synthetic.outcomes(matrix, 30)),
        "500-row FMEA, 3 effects seen": (fmea, dict.fromkeys(["E1", "E2", "E9"], "failed")),
    }
    verbs = [ac.infer, ac.diagnoses, ac.explain, ac.conflict, ac.sensitivity]
    print(f"\n| Model | {' | '.join(f'`{verb.__name__}`' for verb in verbs)} |")
    print("|---|" + "--:|" * len(verbs))
    for name, (model, evidence) in questions.items():
        ac.infer(model)
        cells = []
        for verb in verbs:
            start = time.perf_counter()
            note = "" if verb(model, evidence).exact else " (not exact)"
            cells.append(f"{time.perf_counter() - start:.2g} s{note}")
        print(f"| {name} | {' | '.join(cells)} |")


def wrong_sensors(name, count=1000):
    """Cases are drawn from the model. In each, one finding is then changed to another state."""
    model, rng = ac.read(bnlearn(name)), np.random.default_rng(0)
    sensors, alarms, found = leaves(model), 0, []
    for case in sampled_evidence(model, sensors, count):
        alarms += ac.conflict(model, case).suspect is not None
        wrong = sensors[rng.integers(len(sensors))]
        state = rng.choice([each for each in model.nodes[wrong].states if each != case[wrong]])
        suspect = ac.conflict(model, case | {wrong: str(state)}).suspect
        found += [suspect == wrong] if suspect else []
    shares = alarms / count, len(found) / count, statistics.mean(found)
    print(f"| {name}, {len(sensors)} findings | {' | '.join(f'{x:.0%}' for x in shares)} |")


if __name__ == "__main__":
    queries = hepar2()
    wide()
    print("\n| Network | Suspect in a sound case | With one wrong finding | Then the right one |")
    print("|---|--:|--:|--:|")
    for network in ("alarm", "win95pts"):
        wrong_sensors(network)
    print()
    targets.at_most("All sensitivities of hepar2, in queries", queries, FEW_QUERIES, "")
    targets.finish()
