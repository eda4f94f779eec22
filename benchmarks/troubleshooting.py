"""Run the experiments of 'Anticipatory Troubleshooting', and measure the look-ahead policy.

ANTICIP_CORPUS=folder python benchmarks/troubleshooting.py
"""

import numpy as np
import targets
from optimum import excess, small_system
from peers import bnlearn

import anticip as ac
from anticip.troubleshooting.policies import POLICIES

TARGET_EXCESS, TARGET_RATIO = 0.02, 0.5
PAPER = {"curve": ac.Exponential(0.09), "equal_costs": True, "progress": False}
CAR_PARTS = [
    *("Alternator", "Main_fuse", "Distributer", "Starter_Motor"),
    *("Spark_plugs", "Fuel_system", "Air_filter"),
]


def show(title, experiment, *extra):
    mean, error = experiment.mean, experiment.error
    heads = [", ".join(mean.index.names), *mean.columns, *(f"{a} / {b}" for a, b in extra)]
    print(f"\n{title}\n\n| {' | '.join(heads)} |\n|---{'|--:' * (len(heads) - 1)}|")
    for setting, row in mean.iterrows():
        cells = [", ".join(f"{each:g}" for each in np.atleast_1d(setting))]
        cells += [f"{row[name]:.2f} ± {error.loc[setting, name]:.2f}" for name in mean.columns]
        cells += [f"{experiment.compare(*pair).ratio.loc[setting]:.2f}" for pair in extra]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    car = ac.read(bnlearn("alarm").parents[1] / "car_diagnosis_2.bif")
    systems = {"Power system": (ac.examples.load("power"), None, 9), "Car": (car, CAR_PARTS, 2)}
    for name, (model, faults, revealed) in systems.items():
        found = ac.one_shot_experiment(
            model, faults=faults, revealed=revealed, runs=10_000, **PAPER
        )
        show(f"{name}, {revealed} sensors revealed", found)
        found = ac.long_term_experiment(model, faults=faults, runs=2000, **PAPER)
        show(f"{name}, over 28 months", found, ("dr1", "optimal"))

    setting = {"age_spreads": 10, "policies": POLICIES[3:], "progress": False}
    for on_suspicion in (False, True):
        found = ac.one_shot_experiment(
            ac.examples.load("power"), on_suspicion=on_suspicion, **setting
        )
        show(f"Power system, its own costs, {on_suspicion=}", found, ("look_ahead", "hybrid"))
        way = "also repairing on suspicion" if on_suspicion else "only testing and inspecting"
        ratio = found.compare("look_ahead", "hybrid").ratio.item()
        targets.at_most(f"Look-ahead's cost, {way}, against the hybrid's", ratio, TARGET_RATIO)

    print("\n| 30 small systems | Above the optimum, mean | Most |\n|---|--:|--:|")
    means = []
    for name, repairs in [("Noisy tests", False), ("Repairs on suspicion", True)]:
        above = np.array([excess(small_system(seed, repairs=repairs)) for seed in range(30)])
        means.append(above.mean())
        print(f"| {name} | {abs(above.mean()):.2%} | {above.max():.2%} |")
    print()
    targets.at_most("Look-ahead above the optimum", 100 * max(means), 100 * TARGET_EXCESS, "%")
    targets.finish()
