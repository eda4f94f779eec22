"""The names and numbers of an Open-PSA file: scoped definitions, and constant expressions."""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from anticip.formats.reading import MAX_NESTING, Unreadable, number, shown
from anticip.formats.xmltree import Element

YEAR = 8760.0
DESCRIPTION = ("label", "attributes")

# In hours, or for each hour.
_TIMES = {"hours": 1.0, "years": YEAR}
_RATES = {"hours-1": 1.0, "years-1": 1 / YEAR, "fit": 1e-9}
_NOT_HOURS = ("years", "years-1", "fit")
_UNARY: dict[str, Callable[[float], float]] = {
    "neg": operator.neg,
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
    "log10": math.log10,
    "sqrt": math.sqrt,
}
_CHAINED: dict[str, Callable[[float, float], float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": math.pow,
    "min": min,
    "max": max,
}

Scope = tuple[str, ...]


def not_modelled(element: Element, remedy: str) -> Unreadable:
    name = element.attributes.get("name")
    return Unreadable(
        f"<{element.tag}>{f' {shown(name)}' if name else ''} is not part of the static fault "
        f"trees that anticip reads. {remedy}",
        element.line,
    )


def truth(element: Element) -> bool:
    if (value := element.need("value").lower()) not in ("true", "false", "1", "0"):
        raise Unreadable(f"{shown(value)} is not a truth value. Write true or false.", element.line)
    return value in ("true", "1")


@dataclass(eq=False)
class Definition:
    element: Element
    scope: Scope
    public: bool

    @property
    def path(self) -> Scope:
        return (*self.scope, self.element.need("name"))

    @property
    def body(self) -> Element | None:
        """The formula or the expression, if there is one."""
        found = [child for child in self.element.children if child.tag not in DESCRIPTION]
        if len(found) > 1:
            message = f"{self.path[-1]} has a second formula or value. Keep one."
            raise Unreadable(message, found[1].line)
        return found[0] if found else None


class Names:
    """Definitions by their path, and the public ones by their bare name too."""

    def __init__(self) -> None:
        self.by_path: dict[str, Definition] = {}
        self.public: dict[str, Definition] = {}

    def add(self, definition: Definition) -> None:
        name = definition.path[-1]
        first = self.by_path.setdefault(".".join(definition.path), definition)
        if first is definition and definition.public:
            first = self.public.setdefault(name, definition)
        if first is not definition:
            raise Unreadable(
                f"{name} is already defined on line {first.element.line}. Rename or remove one.",
                definition.element.line,
            )

    def find(self, name: str, scope: Scope) -> Definition | None:
        own, *outer = (".".join([*scope[:depth], name]) for depth in range(len(scope), -1, -1))
        found = [self.by_path.get(own), self.public.get(name), *map(self.by_path.get, outer)]
        return next(filter(None, found), None)


class Quantity(NamedTuple):
    """`rate` is set, for each hour, where the value is the probability of an exponential event."""

    value: float
    unit: str | None = None
    rate: float | None = None


@dataclass
class Evaluator:
    """Works out expressions. `mission_time` is in hours."""

    parameters: Names
    mission_time: float
    used_mission_time: bool = False
    _known: dict[Definition, Quantity] = field(default_factory=dict)

    def evaluate(self, element: Element, scope: Scope, depth: int = 0) -> Quantity:
        if depth > MAX_NESTING:
            raise Unreadable(
                f"parameters refer to each other in a loop, or more than {MAX_NESTING} deep. "
                "Give one of them a value.",
                element.line,
            )
        match element.tag:
            case "float" | "int":
                return Quantity(number(element.need("value"), element.line))
            case "bool":
                return Quantity(float(truth(element)))
            case "system-mission-time" | "mission-time":
                self.used_mission_time = True
                unit = "years" if element.attributes.get("unit") == "years" else "hours"
                return Quantity(self.mission_time / _TIMES[unit], unit)
            case "parameter":
                return self._parameter(element, scope, depth)
        if element.tag not in ("exponential", *_UNARY, *_CHAINED):
            raise not_modelled(element, "Give a constant or an <exponential> instead.")
        arguments = [self.evaluate(child, scope, depth + 1) for child in element.children]
        count = 1 if element.tag in _UNARY else 2
        if len(arguments) != count and (element.tag not in _CHAINED or not arguments):
            message = f"<{element.tag}> has {len(arguments)} arguments. Give it {count}."
            raise Unreadable(message, element.line)
        if element.tag == "exponential":
            return _exponential(arguments[0], arguments[1], element.line)
        return _arithmetic(element, arguments)

    def _parameter(self, reference: Element, scope: Scope, depth: int) -> Quantity:
        name = reference.need("name")
        found = self.parameters.find(name, scope)
        if not found or not found.body:
            raise Unreadable(
                f"the parameter {shown(name)} has no value. Define it.", reference.line
            )
        if found not in self._known:
            quantity = self.evaluate(found.body, found.scope, depth + 1)
            unit = found.element.attributes.get("unit", quantity.unit)
            self._known[found] = quantity._replace(unit=unit)
        return self._known[found]


def _unclear_units(line: int) -> Unreadable:
    return Unreadable(
        "years or FIT are mixed here with a number that has no matching unit. "
        "State times in hours, and rates for each hour.",
        line,
    )


def _exponential(rate: Quantity, time: Quantity, line: int) -> Quantity:
    if {rate.unit, time.unit} & {*_NOT_HOURS} and not (rate.unit in _RATES and time.unit in _TIMES):
        raise _unclear_units(line)
    hourly = rate.value * _RATES.get(rate.unit or "", 1.0)
    hours = time.value * _TIMES.get(time.unit or "", 1.0)
    if not (0 <= hourly < math.inf and 0 <= hours < math.inf):
        raise Unreadable("the rate and the time of an <exponential> must be 0 or more.", line)
    return Quantity(-math.expm1(-hourly * hours), rate=hourly)


def _arithmetic(element: Element, arguments: list[Quantity]) -> Quantity:
    if any(argument.unit in _NOT_HOURS for argument in arguments):
        raise _unclear_units(element.line)
    values = [argument.value for argument in arguments]
    try:
        if element.tag in _UNARY:
            return Quantity(_UNARY[element.tag](values[0]))
        return Quantity(functools.reduce(_CHAINED[element.tag], values))
    except (ArithmeticError, ValueError):
        message = f"<{element.tag}> has no value for {values[:4]}. Correct its arguments."
        raise Unreadable(message, element.line) from None
