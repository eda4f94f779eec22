"""Seeded synthetic models, far too wide to compile whole. The tests use these too."""

import numpy as np

import anticip as ac


def wide_dmatrix(faults=1000, tests=500, seen=10, misses="independent", seed=0):
    """Each test sees `seen` random faults. A fault's prior is between 1e-4 and 1e-2."""
    rng, nodes = np.random.default_rng(seed), {}
    for fault, prior in enumerate(10 ** rng.uniform(-4, -2, faults)):
        nodes[f"F{fault}"] = {"table": [1 - prior, prior], "role": "fault"}
    strength, miss = (1, 0.05) if misses == "shared" else (1 - 0.05 / 0.98, 0)
    for test in range(tests):
        links = {f"F{fault}": strength for fault in rng.choice(faults, seen, replace=False)}
        nodes[f"T{test}"] = {"states": ["pass", "fail"], "noisy_or": links, "role": "test"}
        nodes[f"T{test}"] |= {"leak": 0.02, "miss": miss}
    return ac.Model.build(nodes)


def outcomes(model, failed, seed=0, *, others_pass=True):
    """Some random tests fail."""
    tests = [name for name, node in model.nodes.items() if node.role == "test"]
    chosen = np.random.default_rng(seed).choice(tests, failed, replace=False).tolist()
    return dict.fromkeys(tests if others_pass else [], "pass") | dict.fromkeys(chosen, "fail")


def wide_fmea(rows=500, seed=0):
    """Each row joins a mode to a random cause and a random effect."""
    rng, nodes = np.random.default_rng(seed), {}
    for cause, prior in enumerate(10 ** rng.uniform(-5, -2, rows // 3)):
        nodes[f"C{cause}"] = {"table": [1 - prior, prior], "role": "cause"}
    for row in range(rows):
        mode, cause, effect = f"M{row // 2}", rng.integers(rows // 3), rng.integers(rows // 5)
        links = nodes.setdefault(mode, {"noisy_or": {}, "role": "fault"})["noisy_or"]
        links[f"C{cause}"] = rng.choice([1, 1, 0.2, 0.03])
        blank = {"noisy_or": {}, "leak": 1e-4, "role": "effect"}
        nodes.setdefault(f"E{effect}", blank)["noisy_or"][mode] = 0.9
    return ac.Model.build(nodes)


def repairable_dmatrix(faults, tests, seen=4, seed=0):
    """MTBFs are from 1,000 to 100,000 hours, and MTTRs from 10 to 100."""
    rng, model = np.random.default_rng(seed), wide_dmatrix(faults, tests, seen, seed=seed)
    for fault in range(faults):
        rates = [[0, 10 ** rng.uniform(-5, -3)], [10 ** rng.uniform(-2, -1), 0]]
        model.update(f"F{fault}", table=[1, 0], dynamics=ac.Intensities(rates))
    return model


def timed_outcomes(model, times, seed=0):
    """Every test's outcome at each time, from one simulated run."""
    tests = [name for name, node in model.nodes.items() if node.role == "test"]
    rows = ac.simulate(model, times, seed=seed).sel(run=0, node=tests).values
    return [
        (time, dict(zip(tests, row, strict=True))) for time, row in zip(times, rows, strict=True)
    ]


def ring_of_processes(count, seed=0):
    """Each binary process has rates from 0.01 to 1 that depend on its two neighbours."""
    rng, nodes = np.random.default_rng(seed), {}
    for index in range(count):
        rates = 10 ** rng.uniform(-2, 0, (2, 2, 2, 2)) * (1 - np.eye(2))
        neighbours = [f"P{(index + side) % count}" for side in (-1, 1)]
        nodes[f"P{index}"] = {"dynamics": ac.Intensities(rates, neighbours), "role": "fault"}
    return ac.Model.build(nodes)


def banded_network(size, seed=0):
    """Random tables over three states. A node has up to two parents among the eight before it."""
    rng, nodes = np.random.default_rng(seed), {}
    for index in range(size):
        is_root = index % 5 == 0
        near = [] if is_root else np.unique(rng.integers(max(0, index - 8), index, 2))
        nodes[f"N{index}"] = {
            "states": ["ok", "worn", "broken"],
            "parents": [f"N{parent}" for parent in near],
            "table": rng.dirichlet([50, 1, 1] if is_root else [1, 1, 1], [3] * len(near)),
            "role": "fault" if is_root else "test" if index % 5 > 2 else "other",
        }
    return ac.Model.build(nodes)
