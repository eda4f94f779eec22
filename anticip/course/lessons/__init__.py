"""The exercises, a module for each lesson. Each works its right answer out when it is asked."""

from anticip.course.lessons import (
    ageing,
    chains,
    circuits,
    dmatrices,
    fmea,
    learning,
    monitors,
    networks,
)
from anticip.course.marking import Exercise

_LESSONS = [networks, circuits, fmea, ageing, chains, dmatrices, monitors, learning]

EXERCISES: dict[str, Exercise] = {
    f"{lesson}.{number}": exercise
    for lesson, module in enumerate(_LESSONS, 1)
    for number, exercise in enumerate(module.EXERCISES, 1)
}
