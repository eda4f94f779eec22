"""Time each question on fresh synthetic models of three shapes, at two sizes each.

    python benchmarks/verbs.py [VERB ...]

A time is that of the first call on a model, with Python's imports done. Three observable nodes are
seen in a bad state. The result's notebook display is included.
"""

import gc
import sys
import tempfile
import time
import warnings
from pathlib import Path

from synthetic import banded_network, wide_dmatrix, wide_fmea

import anticip as ac

SEED = 7
MODELS = {
    "Random, 100 nodes": lambda: banded_network(100, SEED),
    "1,000": lambda: banded_network(1000, SEED),
    "FMEA, 50 rows": lambda: wide_fmea(50, SEED),
    "500": lambda: wide_fmea(500, SEED),
    "D-matrix, 100 × 50": lambda: wide_dmatrix(100, 50, 4, seed=SEED),
    "1,000 × 500": lambda: wide_dmatrix(1000, 500, seed=SEED),
}


def questions(model, folder):
    seen = [node for node in model.nodes.values() if node.role in ("test", "effect")]
    evidence = {node.name: node.states[-1] for node in seen[:3]}
    faults = [name for name, node in model.nodes.items() if node.is_health]
    target = ac.recommend(model, evidence).faults.index[0]
    cases, file = ac.sample(model, 1000), folder / "model.anticip.json"
    ac.write(model, file)
    remembering = model.copy()
    ac.read_cases(remembering, cases)
    asked = [ac.infer, ac.recommend, ac.most_probable, ac.diagnoses, ac.conflict, ac.to_svg]
    return {verb.__name__: lambda m, verb=verb: verb(m, evidence) for verb in asked} | {
        "infer, to_pandas": lambda m: ac.infer(m, evidence).to_pandas(),
        "joint": lambda m: ac.joint(m, evidence, nodes=faults[:3]),
        "explain": lambda m: ac.explain(m, evidence, target=target),
        "sensitivity": lambda m: ac.sensitivity(m, evidence, target=target),
        "tune": lambda m: ac.tune(m, evidence, target=target, to=0.5),
        "Troubleshooter.next_action": lambda m: ac.Troubleshooter(m, evidence).next_action(),
        "testability": ac.testability,
        "decision_tree": ac.decision_tree,
        "check": ac.check,
        "sample, 1,000 cases": lambda m: ac.sample(m, 1000),
        "learn, from those": lambda m: ac.learn(m, cases, progress=False),
        "read_cases, those": lambda m: ac.read_cases(m, cases),
        "recall, from those": lambda _: ac.recall(remembering.copy(), evidence),
        "export_c": lambda m: ac.export_c(m, folder),
        "write": lambda m: ac.write(m, file),
        "read": lambda _: ac.read(file),
    }


def cell(job, model):
    fresh = model.copy()
    gc.collect()
    start = time.perf_counter()
    try:
        result = job(fresh)
        getattr(result, "_repr_html_", result.__repr__)()
        mark = "" if getattr(result, "exact", True) is not False else " ≈"
    except ac.TooWide:
        mark = " ✗"
    return f"{(time.perf_counter() - start) * 1e3:,.0f}{mark}"


def column(model, folder):
    jobs = questions(model, folder)
    chosen = [title for title in jobs if not sys.argv[1:] or title.split(",")[0] in sys.argv]
    return {title: cell(jobs[title], model) for title in chosen}


if __name__ == "__main__":
    warnings.simplefilter("ignore", ac.AnticipWarning)
    with tempfile.TemporaryDirectory() as scratch:
        column(banded_network(30), Path(scratch))  # for the imports
        columns = [column(make(), Path(scratch)) for make in MODELS.values()]
    print("| Milliseconds |", " | ".join(MODELS), "|\n|---|" + "--:|" * len(MODELS))
    for title in columns[0]:
        print(f"| `{title.replace(', ', '`, ')}{'`' * (', ' not in title)} |", end=" ")
        print(" | ".join(each[title] for each in columns), "|")
