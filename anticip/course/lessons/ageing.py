"""Lesson 4: ageing, and fix or replace."""

from collections.abc import Sequence
from itertools import accumulate, permutations

from anticip import examples
from anticip.course.marking import NotYet, exercise, number, one_of, probability, require, unhealthy
from anticip.model.curves import Weibull

_SUSPECTS = {"Battery": (0.56, 8), "Radiator": (0.28, 5), "Ignition": (0.16, 1)}


@exercise("S(12) is the probability that it still works. `math.exp` is in the module `math`.")
def prior_from_age(answer: object) -> str:
    car = examples.load("aged car")
    probability(
        answer,
        unhealthy(car, "Battery"),
        [
            (unhealthy(car, "Battery", {"Starts": "no"}), "That is given a symptom. Take none."),
            (0.09, "That is the rate of failure, each month."),
        ],
    )
    return "Age alone makes it the chief suspect, before any symptom."


@exercise("Of 1,000 new bearings, how many reach 10 months? How many of those reach 15?")
def still_working(answer: object) -> str:
    new, old, older = Weibull(shape=2, scale=10).survival([5, 10, 15])
    probability(
        answer,
        older / old,
        [
            (older, "That is for a new bearing to reach 15. This one has reached 10 already."),
            (new, "That treats it as new. Only an exponential curve forgets its age."),
            (old - older, "That is the share of new bearings that fail between 10 and 15."),
        ],
    )
    return f"A new one would have {new:.0%}. It works, but it is not as good as new."


@exercise("Call `ac.plan_repair` with the new figures, and read its `.expected_cost`.")
def short_sight(answer: object) -> str:
    from anticip.troubleshooting.repair import plan_repair

    car = examples.load("aged car")
    costs = plan_repair(car, "Battery", horizon=28, punish=5, fix=0.5, replace=1).expected_cost
    rule, best = costs["dr1"], costs["optimal"]
    number(
        answer,
        rule / best,
        [
            (rule, "That is DR1's cost. Divide it by the optimal one."),
            (best / rule, "That is upside down: nothing is cheaper than the optimal policy."),
            (costs["always_fix"] / best, "That is always fixing. DR1 does a little better."),
        ],
    )
    return "Looking one failure ahead is not enough when there will be ten."


def _bill(order: Sequence[str]) -> float:
    chances, costs = zip(*(_SUSPECTS[part] for part in order), strict=True)
    return sum(p * paid for p, paid in zip(chances, accumulate(costs), strict=True))


@exercise("Which inspection buys the most probability for each unit of cost?")
def inspection_order(answer: object) -> str:
    if not isinstance(answer, list | tuple):
        raise NotYet("Answer with a list of the three names, each in quotes.")
    order = [one_of(name, _SUSPECTS) for name in answer]
    require(sorted(order) == sorted(_SUSPECTS), "Name each of the three parts once.")
    best, likeliest_first = min(map(_bill, permutations(_SUSPECTS))), _bill(list(_SUSPECTS))
    require(
        _bill(order) <= best, f"That order costs {_bill(order):.2f} on average. One costs less."
    )
    return f"It costs {best:.2f} on average, where the likeliest first costs {likeliest_first:.2f}."


EXERCISES = [prior_from_age, still_working, short_sight, inspection_order]
