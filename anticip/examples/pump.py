"""The pump and the container, whose modes follow Markov chains."""

from anticip.model import MarkovChain, Model


def pump() -> Model:
    model = Model(
        "pump and container",
        time_unit="step",
        notes="After Portinale, 'Modeling Uncertain Temporal Evolutions in Model-Based Diagnosis'. "
        "Parts of the matrices are rebuilt from its prose, and could not be checked against the "
        "original. The container's move from leaking to punctured, Flow and Floor are invented.",
    )
    model.add(
        "Pump",
        ["correct", "partly occluded", "leaking", "occluded", "broken"],
        role="fault",
        dynamics=MarkovChain(
            [
                [9 / 10, 1 / 25, 1 / 25, 0, 1 / 50],
                [0, 3 / 5, 0, 2 / 5, 0],
                [0, 0, 4 / 5, 0, 1 / 5],
                [0, 0, 0, 1.0, 0],
                [0, 0, 0, 0, 1.0],
            ]
        ),
    )
    model.add(
        "Container",
        ["correct", "leaking", "punctured"],
        role="fault",
        dynamics=MarkovChain([[9 / 10, 1 / 10, 0], [0, 7 / 10, 3 / 10], [0, 0, 1.0]]),
    )
    model.add(
        "Flow",
        ["normal", "reduced", "none"],
        role="test",
        parents=["Pump"],
        deterministic=["normal", "reduced", "reduced", "none", "none"],
    )
    model.add(
        "Floor",
        ["dry", "wet"],
        role="test",
        parents=["Pump", "Container"],
        deterministic=lambda pump, container: (
            "wet" if pump == "leaking" or container != "correct" else "dry"
        ),
    )
    return model
