"""Models and evidence in the forms that peers take. The tests use these too."""

import graphlib
import os
import sys
from pathlib import Path

import numpy as np
import pyagrum


def bnlearn(name):
    folder = os.environ.get("ANTICIP_CORPUS") or sys.exit("Set ANTICIP_CORPUS: see the README.")
    return Path(folder) / "networks" / "bnlearn" / f"{name}.bif"


def to_pyagrum(model):
    """Filled from arrays, because pyAgrum reads text files in single precision."""
    network = pyagrum.BayesNet()
    for node in model.nodes.values():
        network.add(pyagrum.LabelizedVariable(node.name, "", list(node.states)))
    for node in model.nodes.values():
        for parent in reversed(node.parents):
            network.addArc(parent, node.name)
        network.cpt(node.name).fillWith(model.table(node.name).ravel().tolist())
    return network


def leaves(model):
    inner = {parent for parent, _ in model.arcs}
    return [name for name in model.nodes if name not in inner]


def sampled_evidence(model, names, count, seed=0):
    """The states of some nodes in seeded draws from the model, so that each is possible."""
    rng, drawn = np.random.default_rng(seed), {}
    parents = {name: node.parents for name, node in model.nodes.items()}
    for name in graphlib.TopologicalSorter(parents).static_order():
        rows = model.table(name)[tuple(drawn[parent] for parent in parents[name])]
        drawn[name] = (rows.cumsum(axis=-1)[..., :-1] <= rng.random((count, 1))).sum(axis=-1)
    return [
        {name: model.nodes[name].states[drawn[name][i]] for name in names} for i in range(count)
    ]


def posteriors(engine, evidence, names):
    """What a pyAgrum engine gives for new evidence, laid out like `Beliefs.values`."""
    engine.setEvidence(evidence)
    engine.makeInference()
    return np.concatenate([engine.posterior(name).toarray() for name in names])
