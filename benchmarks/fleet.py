"""Time fleets of 1 to 1,000 units, beside a loop over the units, and on two Dask workers.

python benchmarks/fleet.py

The fleet is synthetic: the powertrain with seven ageing causes, each unit at its own random ages.
A forecast is for 100 times, after three inspections at each unit's own times. A replay is one
flight for each unit. The loop's cost for a unit does not depend on how many follow, so it runs on
the first few, which must agree with the fleet's.
"""

import time

import numpy as np
import pandas as pd
import targets
from distributed import Client, LocalCluster
from replay import ageing

import anticip as ac

SIZES, LOOPED = (1, 10, 100, 1000), 20
TARGETS = {"forecast": 8, "replay": 3}  # times faster than the loop, at the largest size
MOST_GROWTH = 1.5  # of a unit's cost, from 100 to 1,000 units
TIMES = np.linspace(0, 1000, 100)


class Fleet:
    def __init__(self, size):
        self.model, rng = ageing(ac.examples.load("powertrain")), np.random.default_rng(0)
        parts = [name for name, node in self.model.nodes.items() if node.dynamics]
        self.ages = pd.DataFrame(rng.uniform(0, 3000, (size, len(parts))), columns=parts)
        self.seen = {
            unit: [
                (
                    at,
                    {
                        test: "fail" if rng.random() < 0.1 else "pass"
                        for test in self.model.bindings
                    },
                )
                for at in rng.uniform(0, 300, 3)
            ]
            for unit in range(size)
        }
        flights = [
            ac.examples.signals("powertrain", s) for s in ac.examples.scenarios("powertrain")
        ]
        self.flights = [flights[unit % len(flights)] for unit in range(size)]
        self.signals = pd.concat(each.assign(unit=unit) for unit, each in enumerate(self.flights))

    def together(self, verb, client=None):
        if verb == "forecast":
            return ac.forecast(self.model, TIMES, self.seen, ages=self.ages, client=client)
        return ac.replay(self.model, self.signals, ages=self.ages, client=client).beliefs

    def looped(self, verb):
        model = self.model.copy()
        for unit, ages in self.ages.iterrows():
            for name, age in ages.items():
                model.update(name, dynamics=ac.Lifetime(model.nodes[name].dynamics.curve, age))
            if verb == "forecast":
                yield ac.forecast(model, TIMES, self.seen[unit])
            else:
                yield ac.replay(model, self.flights[unit]).beliefs


def timed(job, *arguments):
    start = time.perf_counter()
    return job(*arguments), time.perf_counter() - start


def main():
    few, fleets, measured = Fleet(LOOPED), [Fleet(size) for size in SIZES], {}
    print("| Question | Units | Fleet | A unit | Faster than a loop | On two Dask workers |")
    print("|---|---|---|---|---|---|")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        for verb in TARGETS:
            for each in (None, client):  # the first call imports and compiles
                found = few.together(verb, each)
            alone, looped = timed(list, few.looped(verb))
            for unit, beliefs in enumerate(alone):
                np.testing.assert_allclose(found.unit(unit).values, beliefs.values, atol=1e-12)
            costs = []
            for size, fleet in zip(SIZES, fleets, strict=True):
                (here, seconds), (there, shared) = (
                    timed(fleet.together, verb, each) for each in (None, client)
                )
                np.testing.assert_allclose(there.log_evidence, here.log_evidence, atol=1e-12)
                costs.append(seconds / size)
                speedup = looped / LOOPED / costs[-1]
                print(
                    f"| {verb} | {size:,} | {seconds:.3f} s | {costs[-1] * 1e3:.2f} ms | "
                    f"{speedup:.1f} | {shared:.3f} s |"
                )
            measured[verb] = speedup, costs[-1] / costs[-2]
    print()
    for verb, (speedup, growth) in measured.items():
        targets.at_least(f"A {verb} of 1,000 units, against a loop", speedup, TARGETS[verb])
        targets.at_most(f"A unit's {verb} among 1,000, against among 100", growth, MOST_GROWTH)
    targets.finish()


if __name__ == "__main__":
    main()
