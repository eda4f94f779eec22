"""Lesson 7: monitors. A formula is judged by what it does on flights with other noise."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from anticip import examples
from anticip.course.marking import NotYet, exercise, number, require

if TYPE_CHECKING:
    import pandas as pd

_SEEDS = range(1, 6)


def _fires(formula: object, flight: "pd.DataFrame") -> NDArray[np.bool_]:
    from anticip.monitors.program import Horizon, Program
    from anticip.telemetry.watching import monitor

    if not isinstance(formula, str):
        raise NotYet('Answer with a formula in quotes, such as `"T_motor > 75"`.')
    require(
        Program({"yours": formula}).needs("yours").horizon == Horizon(),
        "That looks into the future, and an alarm in flight cannot. Use the past.",
    )
    return np.asarray(monitor({"yours": formula}, flight)["yours"] == 1)


@exercise("Drag the cursor to where its band starts, or look at `replay.events()`.")
def reading_a_replay(answer: object) -> str:
    from anticip.telemetry.replay import replay

    flight = examples.signals("powertrain", "winding first")
    starts = replay(examples.load("powertrain"), flight).events().set_index("monitor")["start"]
    number(
        answer,
        starts["winding_first"],
        [
            (starts["winding"], "The winding is flagged there, but the formula waits for both."),
            (starts["bearing"], "Both are flagged there. `H[0,2]` waits a little longer."),
        ],
        within=5,
    )
    return "Two samples after the second fault is flagged: the price of being sure of the order."


@exercise("A dropout spans at most 30 s. `persists(condition, 10s)` needs it for 10 s on end.")
def quicker_alarm(answer: object) -> str:
    delays = []
    for seed in _SEEDS:
        flight = examples.signals("powertrain", "dropouts", seed=seed)
        if (false := _fires(answer, flight)).any():
            raise NotYet(
                f'It cries wolf at {flight["time"][false].min()} s of the flight "dropouts" with '
                f"`seed={seed}`, where the battery is fine."
            )
        flight = examples.signals("powertrain", "empty battery", seed=seed)
        time, low = flight["time"], flight["U_batt"] < 20
        fired = time[_fires(answer, flight)]
        require(len(fired), "It never fires, even when the battery is empty.")
        require(fired.min() >= time[low].min(), "It fires while the voltage is still above 20 V.")
        delays.append(delay := fired.min() - time[~low].max() - 10)
        require(delay <= 50, f"It fires {delay} s after the voltage falls for good. Be quicker.")
    return f"No false alarm on {len(_SEEDS)} new flights, and at most {max(delays)} s late."


@exercise("The pattern is `occurs(condition, k, duration)`: it began more than k times.")
def loose_wire(answer: object) -> str:
    flights = [examples.fly(dropouts=12, seed=seed) for seed in _SEEDS]
    given = np.concatenate([_fires(answer, flight) for flight in flights])

    def like(formula: str) -> NDArray[np.bool_]:
        return np.concatenate([_fires(formula, flight) for flight in flights])

    if (given != (right := like("occurs(U_batt < 20, 2, 10min)"))).any():
        slips = {
            "occurs(U_batt < 20, 3, 10min)": "`occurs` counts more than k, so yours needs four.",
            "occurs(U_batt < 20, 2, 10)": "A bare number counts samples. Give the window a unit.",
            "tally(U_batt < 20, 2, 10min)": "That counts samples, and one dropout can have four.",
        }
        for formula, message in slips.items():
            require((given != like(formula)).any(), message)
        extra, missed = int((given & ~right).sum()), int((right & ~given).sum())
        raise NotYet(f"On my flights it fires at {extra} samples too many, and misses {missed}.")
    return "What is noise to the battery's monitor is the symptom of another fault."


EXERCISES = [reading_a_replay, quicker_alarm, loose_wire]
