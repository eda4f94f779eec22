"""Independent answers, by enumeration, and seeded random models to ask them about."""

import itertools

import numpy as np

import anticip as ac


def joint(model):
    """The full joint distribution, with one axis a node."""
    axis = {name: index for index, name in enumerate(model.nodes)}
    operands = []
    for name, node in model.nodes.items():
        operands += [model.table(name), [axis[each] for each in (*node.parents, name)]]
    return np.einsum(*operands, list(axis.values()))


def brute_force(model, evidence=None):
    """Each node's posterior, and P(evidence). A finding is a state or a list of likelihoods."""
    weights = joint(model)
    for index, (name, node) in enumerate(model.nodes.items()):
        finding = (evidence or {}).get(name, np.ones(len(node.states)))
        if isinstance(finding, str):
            finding = [state == finding for state in node.states]
        weights = np.moveaxis(np.moveaxis(weights, index, -1) * np.array(finding), -1, index)
    total = weights.sum()
    if total == 0:
        return None, 0.0
    axes = range(weights.ndim)
    return {
        name: weights.sum(axis=tuple(other for other in axes if other != index)) / total
        for index, name in enumerate(model.nodes)
    }, total


def random_rows(rng, shape, zeros=0.2):
    rows = rng.random(shape) * (rng.random(shape) > zeros)
    rows[rows.sum(axis=-1) == 0, ...] = 1
    return rows / rows.sum(axis=-1, keepdims=True)


def random_model(seed, size=7, most_parents=4):
    """A small model with every kind of node, zeros, and healthy states in any position."""
    rng = np.random.default_rng(seed)
    model = ac.Model(f"random {seed}")
    for index in range(size):
        count = rng.integers(min(index, most_parents) + 1)
        parents = [model.nodes[f"n{i}"] for i in rng.choice(index, count, replace=False)]
        kind = rng.choice(["table", "table", "noisy_or", "noisy_max", "gate", "deterministic"])
        kind = kind if parents else "table"
        states = [f"s{i}" for i in range(2 if kind in ("noisy_or", "gate") else rng.integers(2, 5))]
        shape = [len(parent.states) for parent in parents]
        keywords = {"parents": [parent.name for parent in parents]}
        if kind == "table":
            keywords["table"] = random_rows(rng, (*shape, len(states)))
        elif kind == "noisy_or":
            strengths = (rng.choice([0, 1, *rng.random(4)], size=n) for n in shape)
            keywords["noisy_or"] = {
                p.name: dict(zip(p.states, s, strict=True)) if rng.random() < 0.3 else s[0]
                for p, s in zip(parents, strengths, strict=True)
            }
            keywords |= {"leak": rng.choice([0, 0.05]), "miss": rng.choice([0, 0, 0.1])}
        elif kind == "noisy_max":
            keywords["noisy_max"] = {
                p.name: random_rows(rng, (len(p.states), len(states))) for p in parents
            }
            keywords |= {"leak": random_rows(rng, len(states)), "order": rng.permutation(states)}
        elif kind == "gate":
            keywords["gate"] = str(rng.choice(["and", "or", "xor", "nand", "nor", "k_of_n"]))
            if keywords["gate"] == "k_of_n":
                keywords["k"] = rng.integers(1, count + 1)
        else:
            rows = itertools.product(*map(range, shape))
            keywords["deterministic"] = [rng.choice(states) for _ in rows]
        model.add(f"n{index}", states, healthy=rng.choice(states), **keywords)
    return model
