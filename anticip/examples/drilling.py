"""Drilling an oil well: why the pipe is stuck or the mud is lost, with cases and relations."""

from anticip.model import Costs, Model

# Each cause: its prior, and the cost of checking it, in rig hours.
_CAUSES = {
    "Poor hole cleaning": (0.08, 3),
    "Unstable shale": (0.05, 5),
    "Differential sticking": (0.04, 4),
    "Fractured formation": (0.04, 6),
    "Kick": (0.02, 1),
    "Pipe washout": (0.02, 8),
}
# Each condition of the well: its causes with their strengths.
_CONDITIONS = {
    "Pack-off": {"Poor hole cleaning": 0.6, "Unstable shale": 0.6},
    "Stuck pipe": {"Pack-off": 0.6, "Differential sticking": 0.85},
    "Lost circulation": {"Pack-off": 0.2, "Fractured formation": 0.9},
}
# Each sign: its normal and its abnormal state, its causes, and how often it shows without one.
_SIGNS = {
    "Cuttings": ("normal", "few", {"Poor hole cleaning": 0.7}, 0.05),
    "Cavings": ("none", "seen", {"Unstable shale": 0.7}, 0.02),
    "Pressure spike": ("no", "yes", {"Pack-off": 0.85}, 0.02),
    "Torque": ("normal", "erratic", {"Pack-off": 0.7, "Stuck pipe": 0.3}, 0.06),
    "Overpull": ("no", "yes", {"Stuck pipe": 0.95}, 0.03),
    "Pit loss": ("no", "yes", {"Lost circulation": 0.9}, 0.02),
    "Pit gain": ("no", "yes", {"Kick": 0.9}, 0.02),
    "Gas": ("normal", "high", {"Kick": 0.75}, 0.04),
    "Pressure drop": ("no", "yes", {"Kick": 0.4, "Pipe washout": 0.9}, 0.02),
}
_RELATIONS = [
    ("Overpull", "friction on the string", "is a sign of", 0.9),
    ("Torque", "friction on the string", "is a sign of", 0.9),
    ("Overpull", "tight hole", "occurs with", 0.8),
    ("Torque", "tight hole", "occurs with", 0.8),
    ("Cavings", "solids in the annulus", "adds to", 0.7),
    ("Cuttings", "solids in the annulus", "implies", 0.7),
    ("Pit gain", "Gas", "occurs with", 0.8),
]
# Each case: the signs that were seen, those that were checked and absent, its cause and its cure.
_CASES = {
    "Alder 1": (
        ["Overpull", "Pressure spike", "Cuttings"], ["Cavings"], "Poor hole cleaning",
        "Worked the pipe down, then circulated bottoms-up twice at full rotation.",
    ),
    "Alder 4": (
        ["Torque", "Cuttings"], ["Pit loss"], "Poor hole cleaning",
        "Raised the flow rate and pumped a weighted sweep.",
    ),
    "Birch 2": (
        ["Torque", "Pressure spike", "Cavings"], [], "Unstable shale",
        "Raised the mud weight and back-reamed the section.",
    ),
    "Birch 3": (
        ["Torque", "Pressure spike"], ["Cuttings"], "Unstable shale",
        "Changed to an inhibited mud. Cavings came up only after two hours.",
    ),
    "Birch 5": (
        ["Overpull", "Pressure spike", "Pit loss"], [], "Unstable shale",
        "Cut the pump rate, jarred down, and set casing above the shale.",
    ),
    "Cedar 1": (
        ["Overpull"], ["Pressure spike", "Cavings"], "Differential sticking",
        "Spotted a freeing pill across the sand and jarred down.",
    ),
    "Cedar 6": (
        ["Overpull"], ["Pressure spike", "Torque", "Pit loss"], "Differential sticking",
        "Lowered the mud weight, and kept the string moving at connections.",
    ),
    "Elm 2": (
        ["Pit loss"], ["Pressure spike", "Torque"], "Fractured formation",
        "Pumped a pill of lost-circulation material.",
    ),
    "Elm 3": (
        ["Pit loss", "Pressure drop"], ["Gas"], "Fractured formation",
        "Set a cement plug and drilled on with lighter mud.",
    ),
    "Hazel 1": (
        ["Pit gain", "Pressure drop"], [], "Kick",
        "Shut in the well and circulated the influx out.",
    ),
    "Hazel 7": (
        ["Gas", "Pit gain"], ["Pit loss"], "Kick",
        "Shut in the well and weighted up the mud.",
    ),
    "Larch 2": (
        ["Pressure drop"], ["Pit gain", "Gas"], "Pipe washout",
        "Pulled out of the hole and laid down a cracked joint.",
    ),
}  # fmt: skip
_ABSENT = 0.5  # the relevance of a sign that was not there
# The drawing: each column's nodes by row.
_DRAWING: list[dict[float, str]] = [
    {0: "Fractured formation", 1: "Poor hole cleaning", 3: "Unstable shale",
     5: "Differential sticking", 6.5: "Kick", 8: "Pipe washout"},
    {2: "Pack-off"},
    {0: "Lost circulation", 5: "Stuck pipe"},
    {0: "Pit loss", 1: "Cuttings", 2: "Pressure spike", 3: "Cavings", 4: "Torque", 5: "Overpull",
     6: "Pit gain", 7: "Gas", 8: "Pressure drop"},
]  # fmt: skip
_COLUMN, _ROW = 200.0, 80.0


def drilling() -> Model:
    model = Model(
        "drilling",
        notes="Trouble while drilling an oil well, the setting of Nikpour, 'Prediction and "
        "Explanation by Combined Model-Based and Case-Based Reasoning'. The network, its numbers "
        "and the relations are invented, and the cases are synthetic. Costs are in rig hours.",
    )
    for name, (prior, hours) in _CAUSES.items():
        model.add(
            name,
            ["no", "yes"],
            role="cause",
            table=[1 - prior, prior],
            costs=Costs(sense=hours),
        )
    for name, causes in _CONDITIONS.items():
        model.add(name, ["no", "yes"], role="effect", noisy_or=causes, leak=0.002)
    for name, (normal, abnormal, causes, leak) in _SIGNS.items():
        model.add(
            name,
            [normal, abnormal],
            role="test",
            noisy_or=causes,
            leak=leak,
            costs=Costs(sense=0.1),
        )
    for column, rows in enumerate(_DRAWING):
        for row, name in rows.items():
            model.update(name, position=(column * _COLUMN, row * _ROW))
    for relation in _RELATIONS:
        model.relate(*relation)
    for name, (seen, absent, cause, cure) in _CASES.items():
        model.add_case(
            {sign: _SIGNS[sign][1] for sign in seen} | {sign: _SIGNS[sign][0] for sign in absent},
            confirmed={cause: "yes"},
            relevance=dict.fromkeys(absent, _ABSENT),
            solution=cure,
            synthetic=True,
            name=name,
        )
    return model
