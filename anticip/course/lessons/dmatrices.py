"""Lesson 6: D-matrices and continuous-time networks."""

import math

from anticip import examples
from anticip.course.marking import exercise, probability, require, some_of
from anticip.errors import listing
from anticip.temporal.forecast import forecast

_FAULTS = ("Power supply", "Fan", "Amplifier", "Antenna")


def _twins(*, added: set[str]) -> list[str]:
    """The radio's faults that look like another, without its test of the output power."""
    radio = examples.load("radio")
    tests = ("Bus voltage", "Temperature", "Link test")
    columns = [added, *(set(radio.nodes[test].parents) for test in tests)]
    rows = [[fault in column for column in columns] for fault in _FAULTS]
    return [fault for fault, row in zip(_FAULTS, rows, strict=True) if rows.count(row) > 1]


@exercise("Cover the column Output power with your finger, and compare the rows.")
def ambiguity(answer: object) -> str:
    given, right = some_of(answer, _FAULTS), set(_twins(added=set()))
    require(not given - right, f"No other row looks like {listing(sorted(given - right))}.")
    require(given == right, "It takes two to be confused. Which row is the same?")
    return "They form an ambiguity group: only their failure rates can rank them now."


@exercise("The new column must differ between the two rows that are now the same.")
def new_test(answer: object) -> str:
    given = some_of(answer, _FAULTS)
    require(len(given) >= 2, "The new test sees two faults at least.")
    require(not (twins := _twins(added=given)), f"{listing(twins)} still fail the same tests.")
    return "A test isolates by what it does not see, as much as by what it does."


@exercise("On average a cycle is MTBF hours up, then MTTR hours down. What share is down?")
def long_run(answer: object) -> str:
    radio = examples.load("radio")
    mtbf, mttr = 1500, 240
    probability(
        answer,
        forecast(radio, [100 * mtbf]).of("Fan")[0, 1],
        [
            (mttr / mtbf, "That is down time over up time. Divide by the whole cycle."),
            (1 / mtbf, "That is the rate at which it fails, an hour."),
            (1, "It is mended too, so it does not end up failed."),
            (-math.expm1(-mttr / mtbf), "That is the chance of a failure within one MTTR."),
        ],
    )
    return "That is λ / (λ + μ). Whatever you saw, the forecast returns to it in the end."


@exercise(
    'An observation over an interval is `((start, end), {"node": "state"})`. Give a list of them '
    'to `ac.forecast(radio, [300], ...)`, and read `["Amplifier"]`.'
)
def without_the_fan(answer: object) -> str:
    def amplifier(*times: float | tuple[float, float]) -> float:
        seen = [(time, {"Fan": "failed"}) for time in times]
        return float(forecast(examples.load("radio"), [300], seen).of("Amplifier")[0, 1])

    instant = "That sees the fan failed at one instant. It was failed from 100 h to 300 h."
    probability(
        answer,
        right := amplifier((100, 300)),
        [
            (usual := amplifier(), "That is with nothing observed."),
            (amplifier(100), instant),
            (amplifier(300), instant),
        ],
    )
    return f"That is {right / usual:.1f} times the usual, and no test of the amplifier was run."


EXERCISES = [ambiguity, new_test, long_run, without_the_fan]
