"""Time the powertrain's loop, beside reelay and pyAgrum called for each sample.

python benchmarks/replay.py [SAMPLES]

The recording is synthetic: the example's scenarios, flight after flight, as one run. Both sides
give every verdict and the seven faults' posteriors, and must agree. The peers' cost for a sample
does not depend on how many follow, so they run on the first four flights.
"""

import collections
import itertools
import math
import statistics
import sys
import time

import numpy as np
import pandas as pd
import pyagrum
import reelay
from monitors import medians
from peers import to_pyagrum
from targets import at_least, finish

import anticip as ac

TARGETS = {"steady priors": 500, "ageing parts": 100}
SHAPE, AGE = 2, 500  # of each cause's Weibull curve; hours
ORDER = (
    "(historically[0:2] ({{{0}}} and {{{1}}})) and "
    "({{{0}}} since[0:1000] ({{long}} and (historically[0:10] ({{{0}}} and (not {{{1}}})))))"
)


def recording(count):
    scenarios = ac.examples.scenarios("powertrain")
    flights = [
        ac.examples.signals("powertrain", scenario, seed=seed)
        for seed, scenario in zip(range(count // 240 + 1), itertools.cycle(scenarios))
    ]
    frame = pd.concat(flights, ignore_index=True).head(count)
    return frame.assign(time=10 * np.arange(count)), sum(map(len, flights[: len(scenarios)]))


def ageing(model):
    """The same model, with causes that reach their priors at the age of 500 hours."""
    model = model.copy()
    for name in [name for name, node in model.nodes.items() if node.role == "cause"]:
        scale = AGE / (-math.log(model.table(name)[0])) ** (1 / SHAPE)
        model.update(name, dynamics=ac.Lifetime(ac.Weibull(SHAPE, scale), AGE))
    return model


def faults_of(model):
    return [name for name, node in model.nodes.items() if node.role == "fault"]


def with_anticip(model, frame):
    replay = ac.replay(model, frame)
    return replay.verdicts, [replay.beliefs.of(name)[:, 1] for name in faults_of(model)]


def with_peers(model, samples):
    """The example's formulas, in samples of 10 s. reelay has no arithmetic, so Python does that."""
    network, faults = to_pyagrum(ac.still(model)), faults_of(model)
    scales = {n.name: n.dynamics.curve.scale for n in model.nodes.values() if n.dynamics}
    bound = {node: binding["fail"] for node, binding in model.bindings.items()}
    patterns = {"motor_hot": "(not {cool}) since {hot}"}
    patterns |= {"bearing_first": ORDER.format("B", "W"), "winding_first": ORDER.format("W", "B")}
    lengths = {"voltage_low": 6, "rest_voltage_low": 6, "battery_warm": 2, "motor_suspect": 6}
    lengths |= {"esc_hot": 2, "esc_drop": 3, "current_high": 3}
    patterns |= {name: f"historically[0:{length}] {{c}}" for name, length in lengths.items()}
    watch = {
        n: reelay.discrete_timed_monitor(pattern=p, condense=False) for n, p in patterns.items()
    }

    def new_engine():
        engine = pyagrum.LazyPropagation(network)
        engine.setTargets(set(faults))
        return engine

    def posteriors(evidence):
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(name).tolist()[1] for name in faults}

    def persists(name, condition):
        v[name] = watch[name].update({"c": condition})["value"] and i >= lengths[name]

    engine, rises, was_off, rows = new_engine(), collections.deque(maxlen=13), True, []
    p = posteriors({})
    for i, s in enumerate(samples):
        v = {"voltage_nominal": 20 < s["U_batt"] < 26, "voltage_dips": s["U_batt"] < 20}
        v["battery_hot"] = s["T_batt"] > 70
        persists("voltage_low", v["voltage_dips"])
        persists("rest_voltage_low", s["U_batt"] + 0.04 * s["I_batt"] < 21)
        persists("battery_warm", s["T_batt"] > 45)
        persists("motor_suspect", p["Bearing wear"] + p["Winding fault"] > 0.6)
        persists("esc_hot", s["T_esc"] > 80 or (s["T_esc"] > 55 and not v["motor_suspect"]))
        persists("esc_drop", s["U_batt"] - s["U_esc"] > 0.025 * s["I_esc"])
        persists("current_high", s["I_motor"] / s["load"] > 34.5)
        off = abs(s["U_esc"] - s["U_motor"]) > 1
        rises.append(off and not was_off)
        v["motor_voltage_off"], was_off = sum(rises) > 2, off
        heat = {"hot": s["T_motor"] > 75, "cool": s["T_motor"] < 70}
        v["motor_hot"] = watch["motor_hot"].update(heat)["value"]
        for name, scale in scales.items():
            alive = math.exp(-(((AGE + s["time"] / 3600) / scale) ** SHAPE))
            network.cpt(name).fillWith([alive, 1 - alive])
        engine = new_engine() if scales else engine  # an engine does not notice new tables
        p = posteriors({node: int(v[monitor]) for node, monitor in bound.items()})
        v["bearing"], v["winding"] = p["Bearing wear"] > 0.3, p["Winding fault"] > 0.3
        flags = {"B": v["bearing"], "W": v["winding"], "long": i >= 10}
        v |= {
            name: watch[name].update(flags)["value"] for name in ("bearing_first", "winding_first")
        }
        v["land_now"] = p["Low charge"] > 0.8 or p["Thermal runaway"] > 0.5
        rows.append([*map(v.get, model.monitors), *p.values()])
    return np.array(rows, float).T


def median_time(job, arguments):
    times = []
    for each in arguments:
        start = time.perf_counter()
        job(each)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(count=1_000_000):
    frame, few = recording(count)
    samples, steady = frame.head(few).to_dict("records"), ac.examples.load("powertrain")
    flight = ac.examples.signals("powertrain", "bearing first")
    print(
        f"| Model | The peers, a sample | {count:,} samples | One flight of {len(flight)} |", end=""
    )
    print(" A live sample | Scrubbing to a sample |\n|---|--:|--:|--:|--:|--:|")
    for (name, target), model in zip(TARGETS.items(), (steady, ageing(steady)), strict=True):
        verdicts, beliefs = with_anticip(model, frame.head(few))
        ours = np.vstack([verdicts.to_dataarray().values, beliefs])
        np.testing.assert_allclose(ours, with_peers(model, samples), atol=1e-9)
        times = medians(
            {
                "peers": lambda m=model: with_peers(m, samples),
                "long": lambda m=model: with_anticip(m, frame),
                "flight": lambda m=model: with_anticip(m, flight),
            }
        )
        theirs, each = times["peers"] / few, times["long"] / count
        stream = ac.ReplayStream(model)
        live = median_time(lambda sample, s=stream: s.push(sample).beliefs.at(0), samples)
        replay = ac.replay(model, frame)
        scrub = median_time(
            lambda at, r=replay: (r.beliefs_at(at), r.evidence_at(at), r.verdicts_at(at)),
            np.random.default_rng(0).integers(count, size=1000),
        )
        print(
            f"| {name} | {theirs * 1e6:,.0f} µs | {times['long']:.2f} s ({theirs / each:,.0f}×) | "
            f"{times['flight'] * 1e3:.1f} ms ({theirs * len(flight) / times['flight']:,.0f}×) | "
            f"{live * 1e6:,.0f} µs | {scrub * 1e6:,.0f} µs |"
        )
        at_least(f"A replay with {name}, against reelay and pyAgrum", theirs / each, target)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    finish()
