"""Time ranking every test of hepar2 beside pyAgrum, with new evidence each time.

ANTICIP_CORPUS=folder python benchmarks/recommend.py

The peer keeps one engine, asks only for the nodes that it needs, and makes as few inferences as we
make lanes. It takes the faster of its two engines, and of supposing faults or supposing outcomes.
Our turn has 50 cases, so that it is about as long as the peer's one, and as much of it runs cold.
"""

import statistics
import time

import numpy as np
import pyagrum
import targets
from peers import bnlearn, leaves, sampled_evidence, to_pyagrum
from scipy.special import rel_entr

import anticip as ac

DISEASES = [
    *("THepatitis", "ChHepatitis", "PBC", "fibrosis", "Steatosis"),
    *("Cirrhosis", "Hyperbilirubinemia", "RHepatitis", "carcinoma"),
]
ENGINES = [pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference]
TARGET = 50
TURN = 50  # our cases in a turn, which then lasts about as long as one case of the peer
ROUNDS, SEEN = 7, 5


def ours(model, evidence):
    return ac.recommend(model, evidence).tests


def theirs(engine, evidence, given, asked):
    """The mutual information of each pair. Axes: the given nodes, the asked ones."""

    def posteriors(names):
        engine.makeInference()
        return [engine.posterior(name).toarray() for name in names]

    engine.setEvidence(evidence)
    chances, before = posteriors(given), posteriors(asked)
    starts, before = np.cumsum([0, *map(len, before)])[:-1], np.concatenate(before)
    found = []
    for name, own in zip(given, chances, strict=True):
        joint = np.zeros((len(own), len(before)))
        for state in range(len(own) - 1):  # the last state has what the others leave
            (engine.chgEvidence if state else engine.addEvidence)(name, state)
            joint[state] = own[state] * np.concatenate(posteriors(asked))
        engine.eraseEvidence(name)
        joint[-1] = (before - joint.sum(axis=0)).clip(0)
        found.append(np.add.reduceat(rel_entr(joint, np.outer(own, before)).sum(axis=0), starts))
    return np.array(found) / np.log(2)


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    model = ac.read(bnlearn("hepar2"))
    findings = [name for name in leaves(model) if name not in DISEASES]
    for name in DISEASES + findings:
        model.update(name, role="fault" if name in DISEASES else "test")
    cases = sampled_evidence(model, findings[:SEEN], 1 + ROUNDS * TURN)
    left, network = findings[SEEN:], to_pyagrum(model)
    peers = {}
    for kind in ENGINES:
        for side in ("faults", "outcomes"):
            peers[kind.__name__, side] = engine = kind(network)
            engine.setTargets({*DISEASES, *left})
    times = {name: [] for name in ["anticip", *peers]}
    ours(model, cases[0])
    for turn in range(ROUNDS):  # they take turns, so that a busy spell slows them all
        for case in cases[1 + turn :: ROUNDS]:
            seconds, expected = timed(ours, model, case)
            times["anticip"].append(seconds)
        for (kind, side), engine in peers.items():
            given, asked = (DISEASES, left) if side == "faults" else (left, DISEASES)
            seconds, found = timed(theirs, engine, case, given, asked)
            np.testing.assert_allclose(
                found.sum(axis=int(side != "faults")), expected.information[left], atol=1e-9
            )
            times[kind, side].append(seconds)
    own = statistics.median(times.pop("anticip"))
    print(f"| {len(left)} tests, for {len(DISEASES)} diseases | Time | Ratio |\n|---|--:|--:|")
    print(f"| anticip, with the inspections too | {own * 1e3:.3g} ms | |")
    for (kind, side), each in times.items():
        seconds = statistics.median(each)
        print(f"| {kind}, supposing {side} | {seconds * 1e3:.3g} ms | {seconds / own:.0f}× |")
    least = min(map(statistics.median, times.values())) / own
    print()
    targets.at_least("Ranking every test of hepar2, against pyAgrum", least, TARGET)
    targets.finish()
