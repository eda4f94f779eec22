"""Small troubleshooting problems, and their best policy by exhaustion. The tests use these too."""

import functools

import numpy as np

import anticip as ac


def small_system(seed, parts=5, tests=4):
    """Noisy tests that see parts and one hidden node, which makes them depend on one another."""
    rng, model = np.random.default_rng(seed), ac.Model(f"system {seed}")
    names = [f"P{index}" for index in range(parts)]
    for name in names:
        prior, costs = 10 ** rng.uniform(-2, -1), ac.Costs(sense=10 ** rng.uniform(0, 1.3))
        model.add(name, role="fault", table=[1 - prior, prior], costs=costs)

    def links(sources):
        chosen = rng.choice(sources, rng.integers(1, 4), replace=False)
        return {str(name): rng.uniform(0.7, 1) for name in chosen}

    model.add("hidden", noisy_or=links(names), leak=0.1)
    for index in range(tests):
        seen, costs = links([*names, "hidden"]), ac.Costs(sense=10 ** rng.uniform(-0.7, 0.7))
        leak = rng.uniform(0, 0.1)
        model.add(f"T{index}", ["pass", "fail"], role="test", noisy_or=seen, leak=leak, costs=costs)
    return model


def least_cost(model):
    """The least expected cost of knowing which one part is at fault, over all policies."""
    nodes = list(model.nodes.values())
    axes, operands = {node.name: index for index, node in enumerate(nodes)}, []
    for node in nodes:
        operands += [model.table(node.name), [axes[name] for name in (*node.parents, node.name)]]
    joint = np.einsum(*operands, list(axes.values()))
    worlds, parts = np.argwhere(joint > 0), [axes[n.name] for n in nodes if n.is_health]
    worlds = worlds[worlds[:, parts].sum(axis=1) == 1]
    weights, culprits = joint[tuple(worlds.T)], worlds[:, parts].argmax(axis=1)
    costs = {axes[n.name]: n.costs.sense for n in nodes if n.costs.sense is not None}

    @functools.cache
    def best(seen):
        left = np.all([weights > 0, *(worlds[:, axis] == state for axis, state in seen)], axis=0)
        if len(set(culprits[left])) < 2:
            return 0.0
        return min(
            cost * weights[left].sum() + sum(best(seen | {(axis, state)}) for state in (0, 1))
            for axis, cost in costs.items()
            if axis not in dict(seen)
        )

    return best(frozenset()) / weights.sum()


def expected_cost(job, policy):
    """What a policy spends on sensing before its first repair, summed over every outcome."""
    action = job.next_action(policy)
    if action is None or action.kind != "sense":
        return 0.0
    total, states = job.cost_of(action), job.model.nodes[action.node].states
    for state, chance in zip(states, job.beliefs.of(action.node), strict=True):
        if chance > 0:
            total += chance * expected_cost(job.sense(action.node, state), policy)
            job.undo()
    return total


def excess(model, policy="look_ahead"):
    """The share by which a policy costs more than the best."""
    cost = expected_cost(ac.Troubleshooter(model, single_fault=True), policy)
    return cost / least_cost(model) - 1
