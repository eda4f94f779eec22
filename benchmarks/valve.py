"""Tune a valve diagnoser on one run of SKAB's pump rig, and evaluate it on six other files.

ANTICIP_CORPUS=folder python benchmarks/valve.py

The data and its labels are from SKAB, the Skoltech Anomaly Benchmark (github.com/waico/SKAB,
GPL-3.0). The design was fixed before any test file was opened. There is no target to miss.
"""

import os
import sys
from pathlib import Path

import pandas as pd

import anticip as ac

WINDOWS = [10, 20, 30, 45, 60, 90, 120, 180]  # seconds
LIMITS = [0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0]  # per cent of the flow


def untuned():
    """A closing inlet valve lowers the flow, against what it was in the run's first 5 minutes."""
    model = ac.Model("inlet valve")
    model.add("valve", ["open", "closed"], role="fault")
    model.add("flow", ["normal", "low"], parents=["valve"], role="test")
    model.add_monitor("usual", "baseline(`Volume Flow RateRMS`, 5min)")
    model.add_monitor("drop", "100 * (1 - mean(`Volume Flow RateRMS`, 30s) / usual)")
    model.add_monitor("excess", "drop / 1")
    model.add_monitor("low", "hysteresis(excess > 1, excess < 0.5)")
    model.bind("flow", "low")
    return model


def tuned(path):
    """The window and the limit with the best F1, and then the tables that the run gives."""
    model, tried = untuned(), {}
    formula = model.monitors["drop"]
    for window in WINDOWS:
        model.update_monitor("drop", formula.replace("30s", f"{window}s"))
        found = ac.evaluate(model, path, "anomaly", alarms={"valve": "low"})
        tried[window] = ac.sweep(found, LIMITS, monitor="excess").table["F1"]
    window, limit = pd.concat(tried).idxmax()
    model.update_monitor("drop", formula.replace("30s", f"{window}s"))
    model.update_monitor("excess", f"drop / {limit}")
    replay = ac.replay(model, path)
    cases = pd.DataFrame(map(replay.evidence_at, range(len(replay))))
    cases["valve"] = pd.read_csv(path, sep=";")["anomaly"].map({0: "open", 1: "closed"})
    print(f"Tuned on {path.stem}: a window of {window} s, and a limit of {limit}%.\n")
    return ac.learn(model, cases).model


def report(name, found):
    sample, event = found.by_sample.iloc[0], found.by_event.iloc[0]
    shares = [sample[key] for key in ("recall", "precision", "F1", "false share")]
    cells = [f"{len(found.alarms):,}", *(f"{share:.3f}" for share in shares)]
    cells += [f"{event['detected']:.0f} of {event['events']:.0f}", f"{event['median delay']:.0f}"]
    cells += [f"{event['false alarms']:.0f}", f"{event['false alarms an hour']:.1f}"]
    print(f"| {name} | {' | '.join(cells)} |".replace("nan", "–"))


if __name__ == "__main__":
    folder = Path(
        os.environ.get("ANTICIP_CORPUS") or sys.exit("Set ANTICIP_CORPUS: see the README.")
    )
    training, *runs = (folder / "telemetry" / f"skab-valve1_{run}.csv" for run in range(6))
    runs.append(folder / "telemetry" / "skab-anomaly-free_first2000.csv")
    truths = [*["anomaly"] * 5, {}]
    model = tuned(training)
    print("| Run | Samples | Recall | Precision | F1 | False share | Events detected ", end="")
    print("| Median delay (s) | False alarms | An hour |\n|---|" + "--:|" * 9)
    report("valve1_0 (tuned on)", ac.evaluate(model, training, "anomaly"))
    for path, truth in zip(runs, truths, strict=True):
        report(path.stem.removeprefix("skab-"), ac.evaluate(model, path, truth))
    report("The six test files", found := ac.evaluate(model, runs, truths))
    bound, hours = found.by_event.iloc[0][["at most (95%)", "healthy hours"]]
    print(f"\nIn {hours:.2f} healthy hours, so at most {bound:.1f} false alarms an hour (95%).")
    print(f"Accuracy {found.accuracy:.3f}, and Brier score {found.brier:.3f}.\n")
    print("| Believed closed | Samples | Were closed |\n|--:|--:|--:|")
    for count, believed, observed in found.calibration.itertuples(index=False):
        print(f"| {believed:.3f} | {count:,} | {observed:.3f} |")
