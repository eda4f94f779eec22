"""The car that doesn't start."""

from anticip.model import Costs, Lifetime, Model
from anticip.model.curves import Exponential

_COSTS = {
    "Ignition": Costs(sense=30, fix=90, replace=220),
    "Battery": Costs(sense=10, fix=70, replace=120),
    "Radiator": Costs(sense=25, fix=110, replace=300),
    "Starts": Costs(sense=1),
    "Water": Costs(sense=2),
}


def car() -> Model:
    model = Model(
        "car",
        time_unit="month",
        notes="The car and the numbers of Hasidi, Stern, Kalech and Reches, "
        "'Anticipatory Troubleshooting'. The costs are invented.",
    )
    priors = {"Ignition": 0.01, "Battery": 0.02, "Radiator": 0.01}
    for part, prior in priors.items():
        model.add(part, ["ok", "failed"], role="fault", table=[1 - prior, prior])
    model.add("Starts", ["yes", "no"], parents=list(priors), gate="or", healthy="yes", role="test")
    model.add(
        "Water", ["ok", "low"], parents=["Radiator"], table=[[0.7, 0.3], [0.05, 0.95]], role="test"
    )
    for name, costs in _COSTS.items():
        model.update(name, costs=costs)
    return model


def aged_car() -> Model:
    model = car()
    model.describe(name="aged car", notes=f"{model.notes} The ages are those of its figure.")
    for part, age in {"Ignition": 5, "Battery": 12, "Radiator": 3}.items():
        model.update(part, dynamics=Lifetime(Exponential(0.09), age))
    return model
