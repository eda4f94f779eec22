"""Small troubleshooting problems, and their best policy by exhaustion. The tests use these too."""

import functools

import numpy as np

import anticip as ac


def small_system(seed, parts=5, tests=4, repairs=False):
    """Noisy tests that see parts and one hidden node, which makes them depend on one another.

    With `repairs`, those have prices, and a free symptom shows whether one has worked. The tests
    then have no noise, so that nothing is gained by running one again after a repair.
    """
    rng, model = np.random.default_rng(seed), ac.Model(f"system {seed}")
    names = [f"P{index}" for index in range(parts)]
    for name in names:
        prior, costs = 10 ** rng.uniform(-2, -1), ac.Costs(sense=10 ** rng.uniform(0, 1.3))
        model.add(name, role="fault", table=[1 - prior, prior], costs=costs)

    def links(sources):
        chosen = rng.choice(sources, rng.integers(1, 4), replace=False)
        return {str(name): max(rng.uniform(0.7, 1), float(repairs)) for name in chosen}

    model.add("hidden", noisy_or=links(names), leak=0.1 * (not repairs))
    for index in range(tests):
        seen, costs = links([*names, "hidden"]), ac.Costs(sense=10 ** rng.uniform(-0.7, 0.7))
        leak = rng.uniform(0, 0.1) * (not repairs)
        model.add(f"T{index}", ["pass", "fail"], role="test", noisy_or=seen, leak=leak, costs=costs)
    if repairs:
        model.add("System", parents=names, gate="or", role="test", costs=ac.Costs(sense=0))
        for name in names:
            sense = model.nodes[name].costs.sense
            model.update(name, costs=ac.Costs(sense, replace=sense * 10 ** rng.uniform(-0.3, 0.7)))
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
    costs = {axes[n.name]: n.costs for n in nodes if n.costs.sense}

    def price(axis, left):
        """To repair a part tells as much as to inspect it, and is wasted if it was healthy."""
        sense, replace = costs[axis].sense * weights[left].sum(), costs[axis].replace
        return (
            min(sense, replace * weights[left & (worlds[:, axis] == 0)].sum()) if replace else sense
        )

    @functools.cache
    def best(seen):
        left = np.all([weights > 0, *(worlds[:, axis] == state for axis, state in seen)], axis=0)
        if len(set(culprits[left])) < 2:
            return 0.0
        return min(
            price(axis, left) + sum(best(seen | {(axis, state)}) for state in (0, 1))
            for axis in costs
            if axis not in dict(seen)
        )

    return best(frozenset()) / weights.sum()


def expected_cost(job, policy):
    """What a policy spends before it makes the right repair, summed over every outcome."""
    action = job.next_action(policy)
    chances = job.beliefs.of(action.node)
    if action.kind != "sense":
        if chances[0] < 1e-9:
            return 0.0
        rest = expected_cost(job.take(action).sense("System", "failed"), policy)
        job.undo().undo()
        return chances[0] * (job.cost_of(action) + rest)
    total = job.cost_of(action)
    for state, chance in zip(job.model.nodes[action.node].states, chances, strict=True):
        if chance > 0:
            total += chance * expected_cost(job.sense(action.node, state), policy)
            job.undo()
    return total


def excess(model, policy="look_ahead"):
    """The share by which a policy costs more than the best."""
    evidence = {"System": "failed"} if "System" in model.nodes else {}
    cost = expected_cost(ac.Troubleshooter(model, evidence, single_fault=True), policy)
    return cost / least_cost(model) - 1
