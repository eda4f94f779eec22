"""The exercises, a module for each lesson. Each works its right answer out when it is asked."""

from anticip.course.lessons import ageing, chains, dmatrices, fmea, monitors, networks
from anticip.course.marking import Exercise

_LESSONS = {1: networks, 3: fmea, 4: ageing, 5: chains, 6: dmatrices, 7: monitors}

EXERCISES: dict[str, Exercise] = {
    f"{lesson}.{number}": exercise
    for lesson, module in _LESSONS.items()
    for number, exercise in enumerate(module.EXERCISES, 1)
}
