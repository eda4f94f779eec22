"""Small models to try things on, by name."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from anticip.errors import UnknownName, listing, suggestion
from anticip.examples.car import aged_car, car
from anticip.examples.cooling import cooling
from anticip.examples.drilling import drilling
from anticip.examples.flight import SCENARIOS, fly
from anticip.examples.power import power
from anticip.examples.powertrain import SHEET, powertrain
from anticip.examples.pump import pump
from anticip.examples.radio import radio
from anticip.model import Model

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["fly", "load", "names", "scenarios", "sheet", "signals"]

_EXAMPLES: dict[str, Callable[[], Model]] = {
    "car": car,
    "cooling": cooling,
    "aged car": aged_car,
    "pump": pump,
    "radio": radio,
    "powertrain": powertrain,
    "power": power,
    "drilling": drilling,
}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_EXAMPLES)


def load(name: str) -> Model:
    """A fresh copy of an example. Its `notes` say where its numbers come from."""
    if name not in _EXAMPLES:
        raise UnknownName(
            f"There is no example {name!r}. The examples are {listing(_EXAMPLES)}."
            + suggestion(name, _EXAMPLES)
        )
    return _EXAMPLES[name]()


def scenarios(name: str) -> list[str]:
    """The scenarios for which an example has `signals`. Most have none."""
    return list(SCENARIOS) if name == "powertrain" else []


def signals(name: str, scenario: str, *, seed: int = 0) -> "pd.DataFrame":
    """Synthetic telemetry to replay on an example. `seed` chooses the noise."""
    if not (known := scenarios(name)):
        raise UnknownName(f"There are no signals for {name!r}. The example 'powertrain' has some.")
    if scenario not in known:
        hint = suggestion(scenario, known)
        raise UnknownName(f"There is no scenario {scenario!r}. They are {listing(known)}.{hint}")
    return fly(**SCENARIOS[scenario], seed=seed)


def sheet(name: str) -> Path:
    """The FMEA worksheet from which an example's network is imported."""
    if name != "powertrain":
        raise UnknownName(f"There is no worksheet for {name!r}. The example 'powertrain' has one.")
    return SHEET
