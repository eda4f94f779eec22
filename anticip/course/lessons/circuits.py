"""Lesson 2: inside the arithmetic circuit."""

import math

from anticip import examples
from anticip.course.marking import exercise, number, probability, unhealthy, when_active
from anticip.model import Model
from anticip.temporal.look import infer


def _lamp() -> Model:
    lamp = Model("lamp")
    lamp.add("Battery", ["ok", "flat"], table=[0.9, 0.1])
    lamp.add("Light", ["on", "off"], parents=["Battery"], table=[[0.8, 0.2], [0.05, 0.95]])
    return lamp


def _chance(**findings: str) -> float:
    return math.exp(infer(_lamp(), findings).log_evidence)


@exercise("Seeing the light on sets the switch of off to 0. The other three stay at 1.")
def root_value(answer: object) -> str:
    probability(
        answer,
        _chance(Light="on"),
        [
            (_chance(), "That is with every switch at 1."),
            (_chance(Light="off"), "That is for the light off. Zero the other switch."),
            (1 - when_active(_lamp(), "Light"), "That is given a good battery. Sum over both."),
        ],
    )
    return "The root is always the probability of the evidence."


@exercise("Keep the terms that hold the switch of flat, and strike that switch out of them.")
def derivative(answer: object) -> str:
    lamp = _lamp()
    probability(
        answer,
        _chance(Light="on", Battery="flat"),
        [
            (unhealthy(lamp, "Battery", {"Light": "on"}), "That is one step on: divided by f."),
            (_chance(Battery="flat"), "One of those two terms is switched off."),
            (_chance(Light="off", Battery="flat"), "That is for the light off."),
            (1 - when_active(lamp, "Light", "Battery"), "The term holds the battery's prior too."),
        ],
    )
    return "That is P(flat and on). Divide it by the root, and you have the posterior."


@exercise("Work out f with the new switches, and then the part of it in which the battery is flat.")
def soft_finding(answer: object) -> str:
    lamp = _lamp()
    soft = infer(lamp, {"Light": [1, 3]})
    right, hard = soft.of("Battery")[1], unhealthy(lamp, "Battery", {"Light": "off"})
    probability(
        answer,
        right,
        [
            (hard, "That is for a light that is certainly off."),
            (right * math.exp(soft.log_evidence), "That is the derivative. Divide it by f."),
            (
                0.75 * hard + 0.25 * unhealthy(lamp, "Battery", {"Light": "on"}),
                "That takes the light to be off with probability 3/4. But on is likelier to begin "
                "with: a switch multiplies the odds, and does not set them.",
            ),
        ],
    )
    return "It lies between the prior and what a sure sighting gives. This is soft evidence."


@exercise("The lamp has 2 nodes and 4 terms. A third node would make it 8.")
def terms(answer: object) -> str:
    sizes = [len(node.states) for node in examples.load("powertrain").nodes.values()]
    number(
        answer,
        math.prod(sizes),
        [
            (sum(sizes), "That is the number of switches. A term picks one for each node."),
            (len(sizes) ** 2, "Each node doubles the count."),
            (2 ^ len(sizes), "In Python a power is `**`, and `^` is something else."),
        ],
    )
    return "The circuit never lists them. It shares each partial sum among all that need it."


EXERCISES = [root_value, derivative, soft_finding, terms]
