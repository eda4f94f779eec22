"""Synthetic telemetry for the powertrain: a lumped electrical and thermal model, with faults.

The motor draws the current that its load needs. That drains a six-cell battery, drops voltage
over each resistance, and heats each part, which follows with a first-order lag.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from anticip.errors import AnticipError, UnknownName, listing, suggestion
from anticip.model.curves import positive

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

FAULTS = (
    *("Thermal runaway", "Low charge", "Low health", "MOSFET fault", "PWM fault"),
    *("Bearing wear", "Winding fault"),
)
SCENARIOS: dict[str, dict[str, Any]] = {
    "empty battery": {"duration": 4100},
    "dropouts": {"dropouts": 8},
    "bearing first": {"faults": {"Bearing wear": 600}},
    "winding first": {"faults": {"Winding fault": 600}},
}

_STEP = 10  # s
_LONGEST = 86_400  # s
_AMBIENT = 20.0  # °C
_FULL_LOAD = 30.0  # A
_CAPACITY = 16 * 3600.0  # A·s
_R_BATTERY, _R_ESC, _R_LEADS = 0.04, 0.01, 0.002  # Ω
_NOISE = {"T": 0.3, "U": 0.03, "I": 0.15}  # standard deviations, in °C, V and A


def fly(
    duration: float = 2400,
    faults: Mapping[str, float] | None = None,
    *,
    dropouts: int = 0,
    seed: int = 0,
) -> "pd.DataFrame":
    """A synthetic flight: the load, and each part's temperature, voltage and current, every 10 s.

    The load is higher from 900 to 1,800 s, and a healthy battery lasts about 4,100 s. `faults` maps
    the FMEA's failure modes to the seconds at which they set in. `dropouts` is how often the
    battery's voltage sensor reads too low, for up to 30 s.
    """
    import pandas as pd

    if positive(duration, "A flight's duration") > _LONGEST:
        raise AnticipError(f"A flight lasts at most {_LONGEST:,} s. Give a shorter duration.")
    time, random = np.arange(0, int(duration) + 1, _STEP), np.random.default_rng(seed)
    onsets = dict(map(_onset, (faults or {}).items()))

    def grown(fault: str, over: float, after: float = 0) -> Floats:
        """How far a fault has gone, from 0 to 1."""
        return np.clip((time - onsets.get(fault, math.inf) - after) / over, 0, 1)

    load = np.where((time >= 900) & (time < 1800), 2 / 3, 0.4)
    friction, hot_spot = grown("Bearing wear", 200), grown("Winding fault", 150)
    # A winding overheats first, and draws more only once its turns have shorted.
    shorted = grown("Winding fault", 400, after=400)
    demand = _FULL_LOAD * load * (1 + 0.35 * friction + 0.3 * shorted)
    drawn = (np.cumsum(demand) - demand) * _STEP / _CAPACITY
    charge = np.maximum(1 - drawn - 0.6 * grown("Low charge", 300), 0)
    current = demand * (charge > 0)

    r_battery = _R_BATTERY * (1 + 3 * grown("Low health", 100))
    r_esc = _R_ESC * (1 + 3 * grown("MOSFET fault", 100))
    u_battery = 6 * (3.55 + 0.6 * charge - 0.55 * np.exp(-charge / 0.06)) - r_battery * current
    u_esc = u_battery - r_esc * current
    jitter = 0.1 * grown("PWM fault", 50) * random.standard_normal(len(time))
    u_motor = (u_esc - _R_LEADS * current) * (1 + jitter)

    runaway = 400 * grown("Thermal runaway", 400) ** 2
    true = {
        "T_batt": _heated(0.75 * r_battery * current**2 + runaway, lag=500),
        "U_batt": u_battery * _sensor_gain(len(time), dropouts, random),
        "I_batt": current,
        "T_esc": _heated(7 * r_esc * current**2, lag=120),
        "U_esc": u_esc,
        "I_esc": current,
        "T_motor": _heated(8 + 0.08 * current**2 + 30 * friction + 60 * hot_spot, lag=300),
        "U_motor": u_motor,
        "I_motor": current,
    }
    read = {name: random.normal(values, _NOISE[name[0]]).round(3) for name, values in true.items()}
    frame = pd.DataFrame({"time": time, "load": load.round(3), **read})
    frame.attrs["source"] = "Synthetic, from anticip's powertrain simulator"
    return frame


def _onset(entry: tuple[str, float]) -> tuple[str, float]:
    fault, time = entry
    if fault not in FAULTS:
        hint = suggestion(fault, FAULTS)
        raise UnknownName(f"There is no fault {fault!r}. They are {listing(FAULTS)}.{hint}")
    return fault, positive(time, f"The onset of {fault}", or_zero=True)


def _heated(rises: Floats, lag: float) -> Floats:
    """The temperature of a part that would settle at each of these rises above the ambient."""
    share, temperatures = -math.expm1(-_STEP / lag), [_AMBIENT]
    for rise in rises[:-1].tolist():
        temperatures.append(temperatures[-1] + share * (_AMBIENT + rise - temperatures[-1]))
    return np.array(temperatures)


def _sensor_gain(count: int, dropouts: int, random: np.random.Generator) -> Floats:
    """1, but for dropouts of one to four samples, each in its own minute."""
    minutes = count // 6
    if dropouts not in range(minutes + 1):
        raise AnticipError(f"This flight has room for 0 to {minutes} dropouts, not {dropouts!r}.")
    gain = np.ones(count)
    for start in 6 * random.choice(minutes, int(dropouts), replace=False):
        gain[start + 1 : start + random.integers(2, 6)] = random.uniform(0, 0.75)
    return gain
