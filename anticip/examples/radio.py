"""A radio station given by its D-matrix, with parts that fail and are mended."""

from anticip.model import Intensities, Model

_TESTS = ["Bus voltage", "Temperature", "Output power", "Link test"]
_FAULTS = {  # the tests that see it, its MTBF and its MTTR
    "Power supply": ([1, 0, 1, 1], 4000, 48),
    "Fan": ([0, 1, 0, 0], 1500, 240),
    "Amplifier": ([0, 0, 1, 1], 3000, 96),
    "Antenna": ([0, 0, 0, 1], 6000, 168),
}


def radio() -> Model:
    import pandas as pd  # here, since the other examples load without it

    from anticip.formats.dmatrix import read_dmatrix

    matrix = pd.DataFrame.from_dict(
        {fault: row[0] for fault, row in _FAULTS.items()}, "index", columns=_TESTS
    )
    model = read_dmatrix(
        matrix,
        faults_in="rows",
        mission_time=200,
        mtbf={fault: row[1] for fault, row in _FAULTS.items()},
        mttr={fault: row[2] for fault, row in _FAULTS.items()},
    )
    _, mtbf, mttr = _FAULTS["Amplifier"]
    rates = [[[0, stress / mtbf], [1 / mttr, 0]] for stress in (1, 20)]
    model.update("Amplifier", dynamics=Intensities(rates, parents=["Fan"]))
    faults = ["Fan", "Amplifier", "Power supply", "Antenna"]
    tests = ["Temperature", "Output power", "Bus voltage", "Link test"]
    for row, names in enumerate((faults, tests)):
        for column, name in enumerate(names):
            model.update(name, position=(200 * column, 180 * row))
    model.describe(
        name="radio station",
        notes="A D-matrix with a mean time between failures and to repair for each part. Without "
        "its fan, the amplifier fails 20 times as fast. The numbers are invented, and describe "
        "no real equipment.",
    )
    return model
