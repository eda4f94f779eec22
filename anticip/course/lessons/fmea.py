"""Lesson 3: from an FMEA to a diagnoser."""

from anticip import examples
from anticip.course.marking import (
    as_model,
    choice,
    exercise,
    near,
    number,
    require,
    unhealthy,
    when_active,
)
from anticip.model import Model


def _drone() -> Model:
    from anticip.formats.fmea import read_fmea

    return read_fmea(examples.sheet("powertrain"))


@exercise("The report says which probability each rating stands for. Divide one by the other.")
def ratings(answer: object) -> str:
    drone = _drone()
    common, rare = (drone.nodes[name] for name in ("Low charge", "Thermal runaway"))
    ratio = unhealthy(drone, common.name) / unhealthy(drone, rare.name)
    number(
        answer,
        ratio,
        [
            (
                common.ratings["occurrence"] / rare.ratings["occurrence"],
                "That is the ratio of the ratings. A rating is a rank, not a frequency.",
            ),
            (1 / ratio, "That is upside down."),
        ],
    )
    return (
        "Three steps on the scale, and a factor of 100. That is why multiplying ratings misleads."
    )


@exercise('Call `ac.rank_risk(drone, {"Battery hot": "fail"})`, and read the column `ratio`.')
def most_raised(answer: object) -> str:
    from anticip.troubleshooting.risk import rank_risk

    ranking = rank_risk(_drone(), {"Battery hot": "fail"})
    raised, likeliest = (str(ranking[column].idxmax()) for column in ("ratio", "probability"))
    slips = {
        str(name): f"The finding does not move {name} at all."
        for name, ratio in ranking["ratio"].items()
        if near(ratio, 1)
    } | {likeliest: "That is the likeliest fault, but it was just as likely before the finding."}
    choice(answer, raised, list(ranking.index), slips)
    return f"The finding points at it, and yet {likeliest} is likelier. Always read both columns."


@exercise(
    'Follow this pattern: `drone.add("Smoke", ["pass", "fail"], role="test", '
    'noisy_or={"Low health": 0.5}, leak=0.1)`. To change a node that is there, use `update`.'
)
def new_sensor(answer: object) -> str:
    model = as_model(answer, "Vibration", "Bearing wear", "Motor hot", "Motor current high")
    sensor = model.nodes["Vibration"]
    require(sensor.parents == ("Bearing wear",), "Vibration needs one parent: Bearing wear.")
    require(
        near(alarm := when_active(model, "Vibration"), 0.02),
        f"With a good bearing, yours fails with probability {alarm:.3g}. That is the leak.",
    )
    require(
        near(seen := when_active(model, "Vibration", "Bearing wear"), 0.9),
        f"With a worn bearing, yours fails with probability {seen:.3g}, not about 0.9.",
    )
    both = {"Motor hot": "fail", "Motor current high": "fail"}
    shaking = both | {"Vibration": sensor.states[1 - sensor.axis.healthy]}
    before, after = (unhealthy(model, "Bearing wear", each) for each in (both, shaking))
    return f"A hot, hungry motor left the bearing at {before:.0%}. Vibration makes it {after:.0%}."


EXERCISES = [ratings, most_raised, new_sensor]
