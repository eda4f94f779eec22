"""Testability, decision trees and repair plans.

Trees are compared with exhaustive search on seeded matrices of tests that never err, and then grown
for a synthetic matrix with 2% false alarms and 5% misses. The tests use the small problems too.
"""

import functools
import time
import timeit

import numpy as np
import synthetic
from targets import at_least, at_most, finish

import anticip as ac

SETTINGS = {"`confidence=0`": {"confidence": 0}, "default": {}, "`confirm=True`": {"confirm": True}}


def small_problem(seed, faults=10, tests=9):
    """A matrix of tests that never err, with weights and costs that span a factor of 100 and 10."""
    rng = np.random.default_rng(seed)
    matrix = rng.random((faults, tests)) < rng.uniform(0.15, 0.5)
    priors, costs = 10 ** rng.uniform(-3, -1, faults), 10 ** rng.uniform(0, 1, tests)
    nodes = {f"F{f}": {"table": [1 - p, p], "role": "fault"} for f, p in enumerate(priors)}
    for test, cost in enumerate(costs):
        links = {f"F{fault}": 1.0 for fault in np.flatnonzero(matrix[:, test])}
        nodes[f"T{test}"] = {"states": ["pass", "fail"], "noisy_or": links, "role": "test"}
        nodes[f"T{test}"]["costs"] = ac.Costs(sense=cost)
    odds = priors / (1 - priors)
    return ac.Model.build(nodes), matrix, odds / odds.sum(), costs


def exhaustive(matrix, weights, costs):
    """The least expected cost of isolation, over every tree."""
    seen = [frozenset(np.flatnonzero(column).tolist()) for column in matrix.T]

    @functools.cache
    def least(suspects):
        mass = sum(weights[fault] for fault in suspects)
        splits = [(c, suspects & s, suspects - s) for c, s in zip(costs, seen, strict=True)]
        return min((mass * c + least(a) + least(b) for c, a, b in splits if a and b), default=0.0)

    return least(frozenset(range(len(matrix))))


def timed(job):
    """The least of three runs, in seconds."""
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=3))


def main():
    print("| Faults by tests | Mean cost above the optimum | Worst | Greedy, mean |")
    print("|---|--:|--:|--:|")
    means = []
    for faults, tests, count in ((10, 9, 40), (20, 15, 20), (30, 20, 8)):
        excess = []
        for seed in range(count):
            model, *problem = small_problem(seed, faults, tests)
            found = [ac.decision_tree(model, effort=effort).expected_cost for effort in (0, 1)]
            excess.append(np.array(found) / exhaustive(*problem) - 1)
        (greedy, mean), worst = np.mean(excess, axis=0).clip(0), np.max(excess, axis=0)[1]
        print(f"| {faults} by {tests} | {mean:.2%} | {max(worst, 0):.2%} | {greedy:.1%} |")
        means.append(mean)

    model, building = synthetic.wide_dmatrix(), timed(synthetic.wide_dmatrix)
    print("\n| Tree, 1,000 by 500 | Right | Wrong, with no word of doubt | Mean runs | Seconds |")
    print("|---|--:|--:|--:|--:|")
    trees, took = {}, {}
    for name, settings in SETTINGS.items():
        grow = functools.partial(ac.decision_tree, model, **settings)
        tree, took[name] = trees.setdefault(name, grow()), timed(grow)
        sure = [x for x in tree.steps if x.suspects and "likely)" not in x.conclusion]
        wrong = sum(x.probability * (1 - sum(x.suspects.values())) for x in sure)
        figures = f"{tree.accuracy:.0%} | {wrong:.1%} | {tree.expected_tests:.0f}"
        print(f"| {name} | {figures} | {took[name]:.2f} |")
    reporting = timed(lambda: ac.testability(model)._repr_html_())

    car, curve = ac.examples.load("aged car"), ac.Exponential(0.09)
    plan = functools.partial(
        ac.plan_repair, car, "Battery", horizon=28, punish=3, fix=0.7, replace=1
    )
    planning, sampling = timed(plan), timed(lambda: simulate(plan(), curve))
    print(f"\nIts report takes {reporting:.2f} s, and a repair plan {planning * 1000:.1f} ms.\n")

    at_most("Decision trees, mean cost above the optimum", 100 * max(means), 2, "%")
    at_least("Default tree, 1,000 by 500, right", 100 * trees["default"].accuracy, 75, "%")
    at_most("Testability report, against building the model", reporting / building, 5)
    at_most("Decision tree, against building the model", took["default"] / building, 15)
    at_least("Repair plan, against simulating one policy", sampling / planning, 5)
    finish()


def simulate(plan, curve, runs=500_000):
    """Enough runs for an error of 0.1%."""
    rng = np.random.default_rng(0)
    clock, cost = curve.age_at(rng.exponential(size=runs)), 0.0
    while len(clock := clock[clock <= plan.horizon]):
        new = plan.replaces(plan.horizon - clock)
        cost += np.where(new, 1, 0.7).sum()
        clock += curve.age_at(rng.exponential(size=len(clock)) / np.where(new, 1, 3))
    return cost / runs


if __name__ == "__main__":
    main()
