"""The car that doesn't start."""

from anticip.model import Lifetime, Model
from anticip.model.curves import Exponential


def car() -> Model:
    model = Model(
        "car",
        time_unit="month",
        notes="The car and the numbers of Hasidi, Stern, Kalech and Reches, "
        "'Anticipatory Troubleshooting'.",
    )
    priors = {"Ignition": 0.01, "Battery": 0.02, "Radiator": 0.01}
    for part, prior in priors.items():
        model.add(part, ["ok", "failed"], role="fault", table=[1 - prior, prior])
    model.add("Starts", ["yes", "no"], parents=list(priors), gate="or", healthy="yes", role="test")
    model.add(
        "Water", ["ok", "low"], parents=["Radiator"], table=[[0.7, 0.3], [0.05, 0.95]], role="test"
    )
    return model


def aged_car() -> Model:
    model = car()
    model.describe(name="aged car", notes=f"{model.notes} The ages are those of its figure.")
    for part, age in {"Ignition": 5, "Battery": 12, "Radiator": 3}.items():
        model.update(part, dynamics=Lifetime(Exponential(0.09), age))
    return model
