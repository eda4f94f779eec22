"""The cooling loop of a machine: each kind of node, and faults that explain each other away."""

from anticip.model import Model


def cooling() -> Model:
    model = Model(
        "cooling loop",
        notes="A pump drives coolant through a radiator with a fan. "
        "The numbers are invented, and describe no real machine.",
    )
    model.add("Bearing", ["ok", "worn"], role="fault", table=[0.97, 0.03])
    model.add("Seal", ["ok", "leaking"], role="fault", table=[0.98, 0.02])
    model.add("Fan", ["ok", "stalled"], role="fault", table=[0.995, 0.005])
    model.add("Thermometer", ["ok", "reads high"], role="fault", table=[0.99996, 0.00004])
    model.add("Vibration", ["normal", "high"], role="test", noisy_or={"Bearing": 0.85}, leak=0.02)
    model.add(
        "Flow",
        ["normal", "low", "none"],
        role="effect",
        noisy_max={"Bearing": {"worn": [0.5, 0.4, 0.1]}, "Seal": {"leaking": [0.3, 0.65, 0.05]}},
        leak=[0.998, 0.002, 0],
    )
    model.add("Puddle", ["no", "yes"], role="test", noisy_or={"Seal": 0.7}, leak=0.01)
    model.add(
        "Flow meter",
        ["normal", "low"],
        role="test",
        parents=["Flow"],
        table=[[0.98, 0.02], [0.15, 0.85], [0.01, 0.99]],
    )
    model.add(
        "Coolant",
        ["normal", "hot"],
        role="effect",
        noisy_or={"Flow": {"low": 0.6, "none": 0.99}, "Fan": 0.9},
        leak=0.001,
    )
    model.add(
        "Heat alarm",
        ["quiet", "ringing"],
        role="test",
        parents=["Coolant", "Thermometer"],
        gate="or",
    )
    return model
