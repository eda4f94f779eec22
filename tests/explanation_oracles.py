"""Random cases for the tests of explanations, and their weights by enumeration."""

import numpy as np
import oracles


def weighted(model, evidence):
    """The joint distribution times the likelihoods, with one axis a node."""
    weights = oracles.joint(model)
    for axis, (name, node) in enumerate(model.nodes.items()):
        finding = evidence.get(name, np.ones(len(node.states)))
        if isinstance(finding, str):
            finding = [state == finding for state in node.states]
        weights = weights * np.reshape(finding, (-1, *[1] * (weights.ndim - 1 - axis)))
    return weights


def with_findings(seed, size=8, most_parents=4):
    """A random model, and possible findings on three nodes. One is soft, with a greatest of 1."""
    model, rng = oracles.random_model(seed, size, most_parents), np.random.default_rng(seed)
    weights = oracles.joint(model)
    drawn = np.unravel_index(rng.choice(weights.size, p=weights.ravel()), weights.shape)
    soft, *hard = (model.nodes[f"n{i}"] for i in rng.choice(range(2, size), 3, replace=False))
    likelihoods = rng.uniform(0.1, 1, len(soft.states))
    evidence = {node.name: node.states[drawn[int(node.name[1:])]] for node in hard}
    return model, evidence | {soft.name: (likelihoods / likelihoods.max()).tolist()}
