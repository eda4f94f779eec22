"""An electrical power system: a battery that feeds a lamp, and a pump through an inverter."""

from typing import Any

from anticip.model import Costs, Lifetime, Model
from anticip.model.curves import Exponential, Weibull

# Where the cards lie: each part stands above the point in the circuit that it feeds.
_GRID = [
    ["", "Load test", "Breaker flag", "", "Inverter alarm", "Pump noise"],
    ["Thermometer", "Battery", "Breaker", "Relay", "Inverter", "Pump"],
    ["Weather", "Supply", "DC bus", "Feed", "AC bus", "Flow", "Flow meter"],
    ["Battery volts", "Bus volts", "Light", "Pump switch", "Feed volts", "AC volts"],
    ["", "Lamp", "Light sensor", "Lamp switch"],
]
_PITCH = 190, 130
_LEVELS = ["normal", "low", "none"]
_SAME = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
_NONE = [[0, 0, 1]] * 3
_METER = [[0.97, 0.02, 0.01], [0.1, 0.87, 0.03], [0.01, 0.02, 0.97]]


def power() -> Model:
    model = Model(
        "power system",
        time_unit="month",
        notes="A battery feeds a DC bus through a breaker. The bus lights a lamp, and drives a "
        "pump through a relay and an inverter. Costs are minutes of work, with a part's price "
        "counted in. The numbers are invented, and describe no real system.",
    )
    _parts(model)
    _circuit(model)
    _tests(model)
    for row, names in enumerate(_GRID):
        for column, name in enumerate(names):
            if name:
                model.update(name, position=(column * _PITCH[0], row * _PITCH[1]))
    return model


def _parts(model: Model) -> None:
    # The tables are what a modeller would assume without the ages.
    for name, failures, life, costs in [
        ("Battery", {"weak": 0.015, "dead": 0.005}, Lifetime(Weibull(2.5, 48), 18), (20, 60, 150)),
        ("Breaker", {"open": 0.005}, Lifetime(Exponential(0.001), 30), (10, 25, 40)),
        ("Relay", {"stuck open": 0.01}, Lifetime(Weibull(1.5, 80), 14), (15, 20, 30)),
        ("Inverter", {"failed": 0.01}, Lifetime(Weibull(1.2, 120), 9), (45, 120, 300)),
        ("Pump", {"worn": 0.014, "seized": 0.006}, Lifetime(Weibull(2, 36), 10), (60, 90, 200)),
        ("Lamp", {"blown": 0.03}, Lifetime(Weibull(3, 24), 8), (5, 8, 10)),
    ]:
        table = [1 - sum(failures.values()), *failures.values()]
        model.add(
            name, ["ok", *failures], role="fault", table=table, dynamics=life, costs=Costs(*costs)
        )


def _circuit(model: Model) -> None:
    def level(name: str, parents: list[str], table: Any) -> None:
        model.add(name, _LEVELS, role="effect", parents=parents, table=table)

    model.add("Weather", ["mild", "cold"], table=[0.8, 0.2])
    for switch in ("Pump switch", "Lamp switch"):
        model.add(switch, ["on", "off"], table=[0.95, 0.05])
    sags = [[[0.99, 0.01, 0], [0.85, 0.15, 0]], [[0.2, 0.8, 0], [0.02, 0.78, 0.2]], _NONE[:2]]
    level("Supply", ["Battery", "Weather"], sags)
    level("DC bus", ["Breaker", "Supply"], [_SAME, _NONE])
    level("Feed", ["Pump switch", "Relay", "DC bus"], [[_SAME, _NONE], [_NONE, _NONE]])
    level("Light", ["Lamp switch", "Lamp", "DC bus"], [[_SAME, _NONE], [_NONE, _NONE]])
    level("AC bus", ["Inverter", "Feed"], [[[1, 0, 0], [0.3, 0.3, 0.4], [0, 0, 1]], _NONE])
    level("Flow", ["Pump", "AC bus"], [_SAME, [[0.1, 0.9, 0], [0, 0.7, 0.3], [0, 0, 1]], _NONE])


def _tests(model: Model) -> None:
    def test(name: str, states: list[str], parent: str, table: Any, cost: float) -> None:
        model.add(name, states, role="test", parents=[parent], table=table, costs=Costs(cost))

    for name, point, cost in [
        ("Battery volts", "Supply", 3),
        ("Bus volts", "DC bus", 5),
        ("Feed volts", "Feed", 8),
        ("AC volts", "AC bus", 8),
        ("Flow meter", "Flow", 1),
        ("Light sensor", "Light", 1),
    ]:
        test(name, _LEVELS, point, _METER, cost)
    test("Thermometer", ["mild", "cold"], "Weather", [[0.95, 0.05], [0.05, 0.95]], 1)
    test("Load test", ["pass", "fail"], "Battery", [[0.97, 0.03], [0.1, 0.9], [0.01, 0.99]], 10)
    test("Breaker flag", ["normal", "tripped"], "Breaker", [[0.99, 0.01], [0.3, 0.7]], 2)
    test("Inverter alarm", ["quiet", "ringing"], "Inverter", [[0.95, 0.05], [0.4, 0.6]], 2)
    test("Pump noise", ["no", "grinding"], "Pump", [[0.95, 0.05], [0.3, 0.7], [0.8, 0.2]], 3)
