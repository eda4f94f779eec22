"""What the exercises share: comparing an answer with the right one, and with the usual slips."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from anticip.errors import listing, suggestion
from anticip.model import Model
from anticip.temporal.look import infer

Judge = Callable[[Any], str]
Slips = Iterable[tuple[float, str]]

_TOLERANCE = 0.02  # relative; enough for a figure that is read off the canvas


class NotYet(Exception):
    """The answer is wrong. The message says how, without giving the right one away."""


class Unanswered(Exception):
    """The student has not started."""


class Exercise(NamedTuple):
    judge: Judge
    """Returns what a right answer teaches, and raises `NotYet` for a wrong one."""
    hint: str


def exercise(hint: str) -> Callable[[Judge], Exercise]:
    return lambda judge: Exercise(judge, hint)


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotYet(otherwise)


def near(value: float, right: float) -> bool:
    return math.isclose(value, right, rel_tol=_TOLERANCE, abs_tol=1e-9)


def as_number(answer: Any) -> float:
    try:
        value = float(answer.item() if hasattr(answer, "item") else answer)
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    require(math.isfinite(value), "Answer with one number, such as `0.25` or `1 / 4`.")
    return value


def number(answer: object, right: float, slips: Slips = (), *, within: float | None = None) -> None:
    """Accept a number that is close to the right one: by default, within 2% of it."""
    value = as_number(answer)

    def hits(target: float) -> bool:
        return near(value, target) if within is None else abs(value - target) <= within

    if not hits(right):
        nearest_first = sorted(slips, key=lambda slip: abs(slip[0] - value))
        usual = next((message for slip, message in nearest_first if hits(slip)), None)
        if usual is None and within is None and math.isclose(value, right, rel_tol=0.1):
            usual = "That is close. Keep three digits, and round only at the end."
        raise NotYet(usual or f"{value:g} is too {'high' if value > right else 'low'}.")


def probability(answer: object, right: float, slips: Slips = ()) -> None:
    value = as_number(answer)
    require(not near(value, 100 * right), "That looks like a percentage. Divide it by 100.")
    require(0 <= value <= 1, "A probability lies between 0 and 1: write 25% as `0.25`.")
    number(value, right, [*slips, (1 - right, "That is the probability of the opposite.")])


def one_of(answer: object, options: Collection[str]) -> str:
    """The option that the answer names, whatever its case."""
    folded = {option.casefold(): option for option in options}
    word = answer.strip().casefold() if isinstance(answer, str) else ""
    require(word in folded, f"Choose among {listing(options, 12)}.{suggestion(word, options)}")
    return folded[word]


def choice(answer: object, right: str, options: Collection[str], slips: Mapping[str, str]) -> None:
    chosen = one_of(answer, options)
    require(chosen == right, slips.get(chosen, f"It is not {chosen!r}."))


def some_of(answer: object, options: Collection[str]) -> set[str]:
    words = [answer] if isinstance(answer, str) else answer
    if not isinstance(words, Iterable):
        raise NotYet('Answer with a list of names, such as `["one", "another"]`.')
    return {one_of(word, options) for word in words}


def as_model(answer: object, *names: str) -> Model:
    """A copy of the student's model, with these nodes spelt as the exercise spells them."""
    if not isinstance(model := getattr(answer, "model", answer), Model):
        raise NotYet("Answer with a model, or with the workbench that shows it.")
    if not model.nodes:
        raise Unanswered("The canvas is empty. Draw the model, and run this cell again.")
    model = model.copy()
    spelt = {name.strip().casefold(): name for name in model.nodes}
    for name in names:
        if name not in model.nodes:
            require(name.casefold() in spelt, f"There is no node called {name} yet.")
            model.rename(spelt[name.casefold()], name)
    return model


def unhealthy(model: Model, name: str, evidence: Mapping[str, str] | None = None) -> float:
    """P(the node is not in its healthy state | evidence)."""
    return 1 - float(infer(model, evidence).of(name)[model.nodes[name].axis.healthy])


def when_active(model: Model, name: str, *active: str) -> float:
    """P(a node is unhealthy) when these two-state parents are, and its other parents are not."""
    node = model.nodes[name]
    for each in (name, *node.parents):
        require(len(model.nodes[each].states) == 2, f"Give {each} two states.")
    row = [model.nodes[parent].axis.healthy ^ (parent in active) for parent in node.parents]
    return float(model.table(name)[(*row, 1 - node.axis.healthy)])
