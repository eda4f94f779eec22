"""Lesson 8: learning, and past cases."""

from anticip import examples
from anticip.course.marking import as_model, exercise, probability, require


@exercise("A weight of 10 is ten imaginary records. How many of those are worn?")
def counting(answer: object) -> str:
    guess, weight, worn, records = 0.2, 10, 1, 40
    probability(
        answer,
        (worn + weight * guess) / (records + weight),
        [
            (worn / records, "That is the records alone. The guess counts too."),
            ((worn + weight * guess) / records, "The imaginary records join the total as well."),
            ((guess + worn / records) / 2, "Forty records count for more than ten imaginary ones."),
        ],
    )
    return "The records have four fifths of the say, and gain more with each one."


@exercise("A path is as strong as the product of its relations. Then combine as a noisy-OR does.")
def two_paths(answer: object) -> str:
    long, short = 0.9 * 0.5, 0.6
    probability(
        answer,
        1 - (1 - long) * (1 - short),
        [
            (short, "That is the stronger path alone. A second path adds to the likeness."),
            (long * short, "That needs both paths. Either one is enough."),
            ((long + short) / 2, "A second path should never make two findings less alike."),
        ],
    )
    return "Each further path closes a share of the gap to 1."


@exercise("Take a weighted mean of three probabilities. That of a confirmed cause is 1.")
def fusion(answer: object) -> str:
    votes = {1: 0.3, 0.8: 1, 0.2: 0.1}
    total = sum(weight * chance for weight, chance in votes.items())
    probability(
        answer,
        total / sum(votes),
        [
            (total / len(votes), "Divide by the sum of the weights, not by their number."),
            (sum(votes.values()) / len(votes), "That gives all three the same weight."),
            (total - votes[1], "That is the cases alone. The network has a vote too."),
        ],
    )
    return "One close case has nearly doubled the network's figure. Choose its weight with care."


@exercise('Follow this pattern: `well.add_case({"Gas": "high"}, confirmed={"Kick": "yes"})`.')
def keeping_a_case(answer: object) -> str:
    from anticip.cases.recall import recall

    findings, cause = {"Overpull": "yes", "Pressure spike": "yes"}, "Poor hole cleaning"
    well, before = as_model(answer, cause, *findings), examples.load("drilling")
    new = [case for case in well.cases if case not in list(before.cases)]
    require(new, "There is no new case yet.")
    today = [case for case in new if dict(case.findings) == findings]
    require(today, "The new case should have just the two findings: release any others.")
    require(
        any(case.confirmed.get(cause) == "yes" for case in today),
        f"The case is there, but it does not confirm {cause}.",
    )
    old, now = (recall(model, findings).beliefs.of(cause)[1] for model in (before, well))
    return f"Next time, that cause gets {now:.0%} and not {old:.0%}. No number had to be relearnt."


EXERCISES = [counting, two_paths, fusion, keeping_a_case]
