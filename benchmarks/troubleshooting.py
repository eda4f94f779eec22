"""Run the experiments of 'Anticipatory Troubleshooting', and measure the look-ahead policy.

ANTICIP_CORPUS=folder python benchmarks/troubleshooting.py
"""

import sys

import numpy as np
from optimum import excess, small_system
from peers import bnlearn

import anticip as ac
from anticip.examples.power import power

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
    systems = {"Power system": (power(), None, 9), "Car": (car, CAR_PARTS, 2)}
    for name, (model, faults, revealed) in systems.items():
        found = ac.one_shot_experiment(
            model, faults=faults, revealed=revealed, runs=10_000, **PAPER
        )
        show(f"{name}, {revealed} sensors revealed", found)
        found = ac.long_term_experiment(model, faults=faults, runs=2000, **PAPER)
        show(f"{name}, over 28 months", found, ("dr1", "optimal"))

    policies = ["hybrid", "probability_over_cost", "look_ahead"]
    found = ac.one_shot_experiment(power(), age_spreads=10, policies=policies, progress=False)
    show("Power system, with its own costs and curves", found, ("look_ahead", "hybrid"))
    ratio = found.compare("look_ahead", "hybrid").ratio.item()
    above = np.array([excess(small_system(seed)) for seed in range(30)])
    print(
        f"\nLook-ahead costs {ratio:.2f} of the hybrid (target {TARGET_RATIO}). On {len(above)} small"
    )
    print(
        f"systems it is {above.mean():.2%} above the optimum (target {TARGET_EXCESS:.0%}), and at most {above.max():.2%}."
    )
    sys.exit(bool(above.mean() > TARGET_EXCESS or ratio > TARGET_RATIO))
