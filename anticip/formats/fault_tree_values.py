"""The names and numbers of an Open-PSA file: scoped definitions, and constant expressions."""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from anticip.formats.reading import MAX_NESTING, Unreadable, number, shown
from anticip.formats.xmltree import Element
from anticip.model.curves import Curve, Exponential, ScipyCurve, Weibull

YEAR = 8760.0
DESCRIPTION = ("label", "attributes")

# In hours, or for each hour.
_TIMES = {"hours": 1.0, "years": YEAR}
_RATES = {"hours-1": 1.0, "years-1": 1 / YEAR, "fit": 1e-9}
_UNITS = ("hours", "hours-1", "years", "years-1", "fit", "demands", "bool", "int", "float")
_NOT_HOURS = ("years", "years-1", "fit")
_LIVES = {"exponential": 2, "weibull": 4}  # and how many arguments they take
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

    @functools.cached_property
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
    """A value, and what it tells of time."""

    value: float
    unit: str | None = None
    varies: bool = False
    """Whether it depends on the mission time."""
    is_clock: bool = False
    """Whether it is the mission time itself."""
    curve: Curve | None = None
    """Set where the value is the probability of having failed on this curve, in hours."""
    own_time: float | None = None
    """The hours at which the curve is read, unless at the mission time."""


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
                unit = "years" if _unit(element) == "years" else "hours"
                return Quantity(self.mission_time / _TIMES[unit], unit, varies=True, is_clock=True)
            case "parameter":
                return self._parameter(element, scope, depth)
        if element.tag not in (*_LIVES, *_UNARY, *_CHAINED):
            raise not_modelled(element, "Give a constant, an <exponential> or a <Weibull> instead.")
        arguments = [self.evaluate(child, scope, depth + 1) for child in element.children]
        count = 1 if element.tag in _UNARY else _LIVES.get(element.tag, 2)
        if len(arguments) != count and (element.tag not in _CHAINED or not arguments):
            message = f"<{element.tag}> has {len(arguments)} arguments. Give it {count}."
            raise Unreadable(message, element.line)
        found = (_life if element.tag in _LIVES else _arithmetic)(element, arguments)
        return found._replace(varies=any(argument.varies for argument in arguments))

    def _parameter(self, reference: Element, scope: Scope, depth: int) -> Quantity:
        name = reference.need("name")
        found = self.parameters.find(name, scope)
        if not found or not found.body:
            raise Unreadable(
                f"the parameter {shown(name)} has no value. Define it.", reference.line
            )
        if found not in self._known:
            quantity = self.evaluate(found.body, found.scope, depth + 1)
            unit = _unit(found.element) or quantity.unit
            self._known[found] = quantity._replace(unit=unit)
        return self._known[found]


def _unit(element: Element) -> str | None:
    """An unknown unit would otherwise pass for hours."""
    unit = element.attributes.get("unit", "").strip().lower()
    if unit and unit not in _UNITS:
        message = f"the unit {unit!r} is not one of Open-PSA's. Use one of {', '.join(_UNITS)}."
        raise Unreadable(message, element.line)
    return unit or None


def _unclear_units(line: int) -> Unreadable:
    return Unreadable(
        "years or FIT are mixed here with a number that has no matching unit. "
        "State times in hours, and rates for each hour.",
        line,
    )


def _life(element: Element, arguments: list[Quantity]) -> Quantity:
    """An <exponential> takes (rate, time), and a <Weibull> (scale, shape, shift, time)."""
    first, *_, time = arguments
    if element.tag == "exponential":
        measures = [(first, _RATES), (time, _TIMES)]
    else:
        measures = [(first, _TIMES), (arguments[2], _TIMES), (time, _TIMES)]
    stated = [(each.unit, units) for each, units in measures if each.value or each.unit]
    if any(unit in _NOT_HOURS for unit, _ in stated) and any(u not in us for u, us in stated):
        raise _unclear_units(element.line)
    values = [each.value * units.get(each.unit or "", 1.0) for each, units in measures]
    if not all(0 <= value < math.inf for value in values):
        raise Unreadable(f"the arguments of <{element.tag}> must be 0 or more.", element.line)
    if element.tag == "exponential":
        curve: Curve = Exponential(values[0])
    else:
        (scale, shift, _), shape = values, arguments[1].value
        if not (scale and 0 < shape < math.inf):
            raise Unreadable("the scale and the shape of <Weibull> must be above 0.", element.line)
        curve = ScipyCurve("weibull_min", [shape], shift, scale) if shift else Weibull(shape, scale)
    chance = -math.expm1(-curve.cumulative_hazard(values[-1]))
    if any(each.varies for each in arguments[:-1]) or time.varies > time.is_clock:
        return Quantity(chance)
    return Quantity(chance, curve=curve, own_time=None if time.is_clock else values[-1])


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
