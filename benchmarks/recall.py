"""Time `recall` on 100,000 synthetic cases, beside scikit-learn's search and pyAgrum's inference.

ANTICIP_CORPUS=folder python benchmarks/recall.py [NETWORK ...]

Each case has every leaf and confirms one root. Each query has every leaf, the slowest kind.
The peers do the same job: a search for neighbours, and a posterior for the query and for each.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyagrum
from peers import bnlearn, leaves, posteriors, to_pyagrum
from sklearn.neighbors import NearestNeighbors
from targets import at_least, finish

import anticip as ac

CASES, QUERIES, K = 100_000, 60, 3


def timed(job, *arguments, **keywords):
    start = time.perf_counter()
    result = job(*arguments, **keywords)
    return time.perf_counter() - start, result


def compare(name, folder):
    model = ac.read(bnlearn(name))
    seen, root = leaves(model), next(n for n, node in model.nodes.items() if not node.parents)
    drawn = ac.sample(model, CASES + QUERIES, nodes=[*seen, root])
    codes = np.column_stack([drawn[leaf].cat.codes for leaf in seen]).astype(float)
    peer = NearestNeighbors(n_neighbors=K, metric="hamming").fit(codes[:CASES])
    ac.infer(model)
    importing = timed(ac.read_cases, model, drawn[:CASES], confirmed=root)[0]
    engine = pyagrum.LazyPropagation(to_pyagrum(model))
    ours, searches, theirs = [], [], []
    for row in range(CASES, CASES + QUERIES):
        evidence = drawn.iloc[row][seen].to_dict()
        seconds, found = timed(ac.recall, model, evidence, k=K)
        ours.append(seconds)
        seconds, (distances, _) = timed(peer.kneighbors, codes[[row]])
        searches.append(seconds)
        asked = [evidence, *({**m.case.findings, **m.case.confirmed} for m in found.matches)]
        theirs.append(seconds + sum(timed(posteriors, engine, e, model.nodes)[0] for e in asked))
        np.testing.assert_allclose([each.similarity for each in found.matches], 1 - distances[0])
    ac.write(model, path := Path(folder, "model.anticip.json"))
    keeping = timed(model.add_case, found.matches[0].case.findings)[0]
    saving, opening = timed(ac.write, model, path)[0], timed(ac.read, path)[0]
    medians = [statistics.median(each) for each in (ours, theirs, searches)]
    ratio = medians[1] / medians[0]
    cells = [
        f"{1e3 * each:,.1f} ms" for each in (*medians, ours[0], importing, keeping, saving, opening)
    ]
    cells.insert(3, f"{ratio:.1f}×")
    print(f"| {name} | {len(seen)} | {' | '.join(cells)} |", flush=True)
    return ratio


if __name__ == "__main__":
    print(
        "| Network | Findings | recall | Peers | Their search alone | Ratio | First recall "
        "| Import | Add a case | Save again | Open |"
    )
    print("|---|" + "--:|" * 10)
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(name, folder) for name in sys.argv[1:] or ["alarm", "win95pts", "hepar2"]]
    at_least("Recall from 100,000 cases, against scikit-learn and pyAgrum", min(ratios), 2)
    finish()
