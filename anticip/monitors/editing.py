"""What a formula editor offers: completions, templates, and thresholds that can be moved."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from anticip.errors import AnticipError
from anticip.monitors.functions import FUNCTIONS
from anticip.monitors.syntax import INFIXES, PREFIXES, Probability, Span, Syntax, parse, quote

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_PATTERNS = {"above": (">",), "below": ("<",), "between": (">", "<")}
_MEANINGS = {
    "always": "at every sample ahead",
    "eventually": "at some sample ahead",
    "historically": "at every past sample",
    "once": "at some past sample",
    "until": "the left holds until the right does",
    "release": "the right holds up to when the left does",
    "since": "the left has held since the right did",
    "trigger": "the right has held from when the left did",
}
_WORDS = {
    "time": "the seconds since the run's first sample",
    "sample": "the sample's number in its run, from 0",
    **{word: f"the constant {word}" for word in ("true", "false")},
    **{word: f"the connective {word}" for word in ("not", "and", "or", "xor", "implies", "iff")},
}


class Completion(NamedTuple):
    """`kind` is signal, formula, probability, function, operator or word."""

    label: str
    insert: str
    kind: str
    detail: str = ""


class Template(NamedTuple):
    """A pattern, as a valid formula in which the signals and numbers are examples."""

    pattern: str
    formula: str
    purpose: str


class Threshold(NamedTuple):
    """`quantity operator value`, where the number stands at `span` in `text`."""

    quantity: str
    """The formula of what is compared, such as `T` or `mean(T, 30s)`."""
    names: tuple[str, ...]
    """The signals and formulas that the quantity names."""
    operator: str
    value: float
    span: Span
    text: str

    def moved(self, value: float, digits: int = 6) -> str:
        """The formula with this number changed, to so many significant digits."""
        if not math.isfinite(value):
            raise AnticipError(f"A threshold must be a finite number, not {value}.")
        start, end = self.span
        return f"{self.text[:start]}{float(f'{value:.{digits}g}'):.15g}{self.text[end:]}"


TEMPLATES = (
    Template("Threshold", "x > 80", "A signal passes a limit."),
    Template("Threshold", "20 < x < 26", "A signal lies in a range."),
    Template("Persistency", "persists(x > 80, 60s)", "A condition lasts, so blips do not count."),
    Template("Condition", 'when(mode == "cruise", x > 80)', "A condition counts in one mode."),
    Template(
        "Transient blocking",
        "blocked(x > 80, changed(mode), 10s)",
        "A condition does not count just after a change.",
    ),
    Template("Occurrence", "occurs(x > 80, 3, 60s)", "A condition comes up too often."),
    Template("Expectation", "expects(command, x > 80, 5s)", "A response follows an event."),
    Template("Expectation", "expects_before(command, x > 80, 5s)", "It comes before the event."),
    Template("Expectation", "expects_during(command, x > 80, 5s)", "It lasts after the event."),
)


def vocabulary(
    signals: Iterable[str] = (),
    formulas: Iterable[str] = (),
    probabilities: Iterable[tuple[str, str]] = (),
) -> list[Completion]:
    """The given names, spelled as a formula needs them, and then the language's own."""
    found = [Completion(name, quote(name), "signal") for name in signals]
    found += [Completion(name, quote(name), "formula") for name in formulas]
    terms = [str(Probability(*pair)) for pair in probabilities]
    found += [Completion(term, term, "probability") for term in terms]
    for function in FUNCTIONS:
        detail = function.reading.replace("{", "").replace("}", "")
        found.append(Completion(function.signature, f"{function.name}(", "function", detail))
    for letter, word in (PREFIXES | INFIXES).items():
        found.append(Completion(f"{letter}[a,b]", f"{letter}[0,10s] ", "operator", _MEANINGS[word]))
        found.append(Completion(word, f"{word} ", "operator", _MEANINGS[word]))
    return found + [Completion(word, word, "word", detail) for word, detail in _WORDS.items()]


def thresholds(text: str) -> list[Threshold]:
    """Each comparison of a quantity with a plain number, in the order of the numbers."""
    found = []
    for node in parse(text).walk():
        for quantity, operator, number in _comparisons(node):
            parts = quantity.walk()
            varies = any(part.op in ("name", "probability") for part in parts)
            if varies and number.op == "number" and not number.value.unit:
                names = tuple(dict.fromkeys(part.value for part in parts if part.op == "name"))
                said, value = text[slice(*quantity.span)], float(number.value)
                found.append(Threshold(said, names, operator, value, number.span, text))
    return sorted(found, key=lambda threshold: threshold.span)


def _comparisons(node: Syntax) -> Iterable[tuple[Syntax, str, Syntax]]:
    if node.op == "compare":
        for left, operator, right in zip(node.args, node.value, node.args[1:], strict=False):
            yield left, operator, right
            yield right, _FLIPPED.get(operator, operator), left
    elif node.op == "call" and node.value in _PATTERNS:
        for operator, limit in zip(_PATTERNS[node.value], node.args[1:], strict=False):
            yield node.args[0], operator, limit
