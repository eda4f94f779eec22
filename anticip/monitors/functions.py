"""The functions of the language. Those with a `body` are defined in the language itself."""

from typing import Literal, NamedTuple

Kind = Literal["truth", "number", "any"]
"""A condition, a quantity, or what may be either or text, as a signal may."""

_PARAMETERS: dict[str, Kind] = {
    **dict.fromkeys(["condition", "mode", "change", "event", "response"], "truth"),
    **dict.fromkeys(["on", "off", "when"], "truth"),
    **dict.fromkeys(["x", "y", "limit", "low", "high", "times"], "number"),
    **dict.fromkeys(["signal", "first"], "any"),
}
"""What each parameter takes. The parameter `d` takes a length: 30s, or 10 for samples."""


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    kind: Kind
    reading: str
    body: str = ""

    @property
    def takes(self) -> list[tuple[str, Kind | None]]:
        """Each parameter and its kind, which is None for a length."""
        return [(name, _PARAMETERS.get(name)) for name in self.parameters]

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def _define(signature: str, kind: Kind, reading: str, body: str = "") -> Function:
    name, _, parameters = signature[:-1].partition("(")
    return Function(name, tuple(filter(None, parameters.split(", "))), kind, reading, body)


# In a body, the window [0,1s] stands for [0,d].
FUNCTIONS = (
    _define("above(x, limit)", "truth", "{x} is above {limit}", "x > limit"),
    _define("below(x, limit)", "truth", "{x} is below {limit}", "x < limit"),
    _define("between(x, low, high)", "truth", "{x} is between {low} and {high}", "low < x < high"),
    _define(
        "persists(condition, d)",
        "truth",
        "for the whole of the last {d}, {condition}",
        "H[0,1s] condition && covered(d)",
    ),
    _define("when(mode, condition)", "truth", "{condition} while {mode}", "mode && condition"),
    _define(
        "blocked(condition, change, d)",
        "truth",
        "{condition}, unless within the last {d} {change}",
        "condition && !O[0,1s] change",
    ),
    _define(
        "occurs(condition, times, d)",
        "truth",
        "more than {times} times in the last {d}, it became true that {condition}",
        "tally(rises(condition), times, d)",
    ),
    _define(
        "expects(event, response, d)",
        "truth",
        "if {event}, then within {d} {response}",
        "event -> F[0,1s] response",
    ),
    _define(
        "expects_before(event, response, d)",
        "truth",
        "if {event}, then at some time in the {d} before, {response}",
        "event -> O[0,1s] response",
    ),
    _define(
        "expects_during(event, response, d)",
        "truth",
        "if {event}, then throughout the next {d}, {response}",
        "event -> G[0,1s] response",
    ),
    _define("hysteresis(on, off)", "truth", "on from when {on}, until {off}", "!off since on"),
    _define(
        "rises(condition)",
        "truth",
        "it has just become true that {condition}",
        "condition && O[1,1] !condition",
    ),
    _define(
        "changed(signal)",
        "truth",
        "{signal} has just changed",
        "O[1,1] true && signal != prev(signal, 0)",
    ),
    _define("known(signal)", "truth", "{signal} has a value"),
    _define("covered(d)", "truth", "the samples cover the last {d} with no longer gap"),
    _define(
        "tally(condition, times, d)",
        "truth",
        "at more than {times} samples in the last {d}, {condition}",
    ),
    _define("latest(condition)", "truth", "as of the latest decided sample, {condition}"),
    _define("prev(signal)", "any", "the previous value of {signal}"),
    _define("prev(signal, first)", "any", "the previous value of {signal} (at first {first})"),
    _define(
        "hold(signal)", "any", "the last known value of {signal}", "hold(signal, known(signal))"
    ),
    _define("hold(signal, when)", "any", "the value of {signal} when last {when}"),
    _define(
        "rate(x)",
        "number",
        "the change of {x} a second",
        "(x - prev(x)) / interval()",
    ),
    _define("interval()", "number", "the seconds since the previous sample"),
    _define("integral(x)", "number", "the integral of {x} over the seconds so far"),
    _define("mean(x, d)", "number", "the mean of {x} over the last {d}"),
    _define("std(x, d)", "number", "the standard deviation of {x} over the last {d}"),
    _define("min(x, d)", "number", "the lowest value of {x} in the last {d}"),
    _define("max(x, d)", "number", "the highest value of {x} in the last {d}"),
    _define("baseline(x, d)", "number", "the mean of {x} over the run's first {d}"),
    _define("minimum(x, y)", "number", "the smaller of {x} and {y}"),
    _define("maximum(x, y)", "number", "the larger of {x} and {y}"),
    _define("abs(x)", "number", "the size of {x}"),
    _define("sqrt(x)", "number", "the square root of {x}"),
    _define("exp(x)", "number", "e to the power {x}"),
    _define("log(x)", "number", "the natural logarithm of {x}"),
    _define("floor(x)", "number", "{x} rounded down"),
    _define("trunc(x)", "number", "the whole part of {x}"),
    _define("bitand(x, y)", "number", "the bits in both {x} and {y}"),
    _define("bitor(x, y)", "number", "the bits in {x} or {y}"),
    _define("bitxor(x, y)", "number", "the bits in just one of {x} and {y}"),
)
BY_ARITY = {(each.name, len(each.parameters)): each for each in FUNCTIONS}
