"""The car that doesn't start."""

from anticip.model import Model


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
