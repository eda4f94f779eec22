"""Testability, decision trees and repair plans. The tests use the small problems too."""

import functools
import sys
import time
import timeit

import numpy as np
import synthetic

import anticip as ac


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
    rows = []
    for faults, tests, count in ((10, 9, 40), (20, 15, 20), (30, 20, 8)):
        excess = []
        for seed in range(count):
            model, *problem = small_problem(seed, faults, tests)
            found = [ac.decision_tree(model, effort=effort).expected_cost for effort in (0, 1)]
            excess.append(np.array(found) / exhaustive(*problem) - 1)
        (greedy, mean), worst = np.mean(excess, axis=0).clip(0), np.max(excess, axis=0)[1]
        figure = f"{mean:.2%} above the optimum (worst {max(worst, 0):.2%}; greedy {greedy:.2%})"
        rows.append((f"Trees, {faults} faults by {tests} tests", figure, "2%", mean <= 0.02))

    model, building = synthetic.wide_dmatrix(), timed(synthetic.wide_dmatrix)
    for name, job, most in (
        ("Report", lambda: ac.testability(model)._repr_html_(), 5),
        ("Tree", lambda: ac.decision_tree(model), 15),
    ):
        took = timed(job)
        figure = f"{took:.2f} s, {took / building:.1f} times building the model"
        rows.append((f"{name}, 1,000 by 500", figure, f"{most} times", took <= most * building))

    plain, confirmed = (ac.decision_tree(model, confirm=each) for each in (False, True))
    figure = "; ".join(
        f"{name} {tree.accuracy:.0%} right in {tree.expected_tests:.1f} runs"
        for name, tree in (("plain", plain), ("confirmed", confirmed))
    )
    rows.append(
        (
            "Noisy tests, 1,000 by 500",
            figure,
            "confirming helps",
            confirmed.accuracy > plain.accuracy,
        )
    )

    car, curve = ac.examples.load("aged car"), ac.Exponential(0.09)
    plan = functools.partial(
        ac.plan_repair, car, "Battery", horizon=28, punish=3, fix=0.7, replace=1
    )
    took = timed(plan)
    sampling = timed(lambda: simulate(plan(), curve))
    figure = f"{took * 1000:.1f} ms, {sampling / took:.0f} times faster than simulating one policy"
    rows.append(("Repair plan", figure, "5 times", sampling >= 5 * took))

    print("| Job | Result | Target | Met |\n|---|---|---|---|")
    for *cells, met in rows:
        print(f"| {' | '.join(cells)} | {'yes' if met else 'NO'} |")
    return not all(met for *_, met in rows)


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
    sys.exit(main())
