"""Lesson 1: drawing a network, and explaining away."""

from anticip import examples
from anticip.course.marking import (
    as_model,
    choice,
    exercise,
    near,
    probability,
    require,
    unhealthy,
    when_active,
)


@exercise(
    "Picture 10,000 cars. How many have a failed radiator and low water? How many have a good "
    "radiator and low water all the same? You want the first group's share of the two."
)
def bayes_rule(answer: object) -> str:
    car = examples.load("car")
    prior, seen = unhealthy(car, "Radiator"), when_active(car, "Water", "Radiator")
    probability(
        answer,
        unhealthy(car, "Radiator", {"Water": "low"}),
        [
            (seen, "That is P(water low | radiator failed). The question is the other way round."),
            (prior, "That is the prior. Low water should raise it."),
            (prior * seen, "That is P(radiator failed and water low). Divide by P(water low)."),
            (seen / (seen + when_active(car, "Water")), "You left out how rare the failure is."),
            (
                unhealthy(car, "Radiator", {"Water": "low", "Starts": "no"}),
                "That also assumes that the car doesn't start. Release that finding.",
            ),
        ],
    )
    return "Low water triples the suspicion, but most low water is in cars with good radiators."


@exercise("Someone must be to blame. What does normal water do to the radiator's share?")
def shifting_blame(answer: object) -> str:
    car, stalled = examples.load("car"), {"Starts": "no"}
    before = unhealthy(car, "Battery", stalled)
    after = unhealthy(car, "Battery", stalled | {"Water": "ok"})
    slips = {
        "same": "No arc joins them, but once the car won't start, the three parts are rivals.",
        "down": "Normal water is good news about the radiator. Is it good news for its rivals?",
    }
    choice(answer, "up" if after > before else "down", ["up", "down", "same"], slips)
    return f"From {before:.0%} to {after:.0%}: clearing one suspect accuses the others."


@exercise("With a dead battery, would the car start if the ignition were good? And if it were bad?")
def explaining_away(answer: object) -> str:
    car = examples.load("car")
    probability(
        answer,
        unhealthy(car, "Ignition", {"Starts": "no", "Battery": "failed"}),
        [
            (0, "Explained away is not ruled out. Two parts can be broken at once."),
            (
                unhealthy(car, "Ignition", {"Starts": "no"}),
                "That was before you found the battery dead.",
            ),
        ],
    )
    return "It is back at its prior. The symptom is accounted for, so it says nothing more."


@exercise(
    "Arcs run from cause to effect. Click a node's name to type its numbers. For Light, choose "
    "the kind Gate and then OR, or fill in its table with zeros and ones."
)
def torch(answer: object) -> str:
    model = as_model(answer, "Battery", "Bulb", "Light")
    require(not model.children("Light"), "An arc leaves Light. Arcs run from cause to effect.")
    for part, prior in {"Battery": 0.1, "Bulb": 0.02}.items():
        require(part in model.nodes["Light"].parents, f"Draw an arc from {part} to Light.")
        require(not model.nodes[part].parents, f"{part} fails by itself: no arc leads into it.")
        require(
            near(given := when_active(model, part), prior),
            f"Your {part} has failed with probability {given:.3g}, not {prior}.",
        )
    for failed in (["Battery"], ["Bulb"], ["Battery", "Bulb"]):
        require(
            near(when_active(model, "Light", *failed), 1),
            f"With a failed {' and '.join(failed)}, Light must fail for certain.",
        )
    require(near(when_active(model, "Light"), 0), "With both parts ok, Light must be ok.")
    return "Now click a failed light, then a failed bulb, and watch the battery be explained away."


EXERCISES = [bayes_rule, shifting_blame, explaining_away, torch]
