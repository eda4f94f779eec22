"""From the text of one formula to a tree whose nodes know their place in it."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import lark

from anticip.errors import AnticipError
from anticip.monitors.durations import MAX_TICKS, NUMBER, SECOND, UNITS, Window

MAX_LENGTH = 50_000
MAX_DEPTH = 100
Span = tuple[int, int]
"""Offsets into the text, as for a slice."""

PREFIXES = {"G": "always", "F": "eventually", "H": "historically", "O": "once"}
INFIXES = {"U": "until", "R": "release", "S": "since", "T": "trigger"}
FUTURE = frozenset({"always", "eventually", "until", "release"})
PAST = frozenset({"historically", "once", "since", "trigger"})
BUILT_IN = ("true", "false", "time", "sample")
_NAME = r"[^\W\d]\w*(?:\.\w+)*"
_RESERVED = {*BUILT_IN, *PREFIXES.values(), "not"}
_SYMBOLS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^", "−": "-"}

_GRAMMAR = rf"""
?start: iff
?iff: implies | iff _IFF implies
?implies: any | any _IMPLIES implies
?any: xor (_OR xor)*
?xor: all | xor _XOR all
?all: infix (_AND infix)*
?infix: prefix | prefix INFIX [window] infix
?prefix: chain | PREFIX [window] prefix | NOT prefix -> negation
?chain: sum (COMPARE sum)*
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | (PLUS | MINUS) signed
?power: atom | atom POWER signed -> binary
?atom: number | NAME -> name | QUOTED -> name | TEXT -> text
    | OPEN iff CLOSE -> group
    | NAME OPEN (iff ("," iff)*)? CLOSE -> call
    | P OPEN label _IS label CLOSE -> probability
?label: LABEL | QUOTED | TEXT
number: NUMBER [UNIT]
window: "[" [number ","] (number | INFINITY) END

PREFIX.2: /[GFHO](?=\s*\[)|({"|".join(PREFIXES.values())})\b/
INFIX.2: /[URST](?=\s*\[)|({"|".join(INFIXES.values())})\b/
P.2: /P(?=\s*\()/
NOT.2: /!(?!=)|¬|not\b/
_IFF.3: /<->|↔|iff\b/
_IMPLIES.3: /->|→|implies\b/
_OR.2: /\|\|?|∨|or\b/
_XOR.2: /xor\b/
_AND.2: /&&?|∧|and\b/
_IS: /==?/
COMPARE: /[<>=!]=|[<>=≤≥≠]/
PLUS: "+"
MINUS: /[-−]/
POWER.2: /\^|\*\*/
TIMES: /[*\/%]/
OPEN: "("
CLOSE: ")"
END: "]"
INFINITY: /inf\b|∞/
UNIT.2: /({"|".join(UNITS)})\b/
NUMBER: /{NUMBER}/
NAME: /{_NAME}/
LABEL: /[\w.+-]+/
QUOTED: /`(?:[^`]|``)++`/
TEXT: /"[^"]*"|'[^']*'|“[^”]*”/
%ignore /\s+|#[^\n]*/
"""


class FormulaError(AnticipError):
    """A formula is wrong at `text[start:end]`. `reason` is the message without the place."""

    def __init__(self, reason: str, text: str = "", span: Span = (0, 0), name: str = "") -> None:
        self.reason, self.text, self.name = reason, text, name
        self.start, self.end = span
        line_start = text.rfind("\n", 0, self.start) + 1
        self.line, self.column = text.count("\n", 0, self.start) + 1, self.start - line_start + 1
        left = max(line_start, self.start - 50)
        shown = text[left : left + 100].split("\n")[0].replace("\t", " ")
        marks = ("^" * (self.end - self.start))[: len(shown) - self.start + left] or "^"
        place = [f"Formula {name!r}" if name else "Formula"]
        place += [f"line {self.line}"] * ("\n" in text) + [f"column {self.column}"]
        picture = f"\n    {shown}\n    {' ' * (self.start - left)}{marks}"
        super().__init__(f"{', '.join(place)}: {reason}{picture}" if text else reason)


class Fault(Exception):
    """A reason and a span, from code that does not know which formula it is reading."""


class Probability(NamedTuple):
    """`P(node = state)`. It is the key of the column that the caller supplies for it."""

    node: str
    state: str
    previous: bool = False
    """Whether it is that of the sample before, as a formula that feeds the network reads it."""

    def __str__(self) -> str:
        return f"P({quote(self.node)} = {quote(self.state)})"


class Quantity(NamedTuple):
    """A number as written, and the ticks in its unit, or 0 if it has none."""

    amount: Fraction
    unit: int = 0

    def __float__(self) -> float:
        return float(self.amount * self.unit / SECOND if self.unit else self.amount)


@dataclass(frozen=True, eq=False)
class Syntax:
    """An operator and its operands. `extent` is `span` with any parentheses around it."""

    op: str
    args: tuple["Syntax", ...]
    value: Any
    span: Span
    extent: Span
    depth: int

    def walk(self) -> list["Syntax"]:
        """This node and all below it, in the order of the text."""
        return [self, *(node for arg in self.args for node in arg.walk())]


def quote(name: str) -> str:
    """A name as a formula must spell it."""
    plain = re.fullmatch(_NAME, name) and name not in _RESERVED
    return name if plain else f"`{name.replace('`', '``')}`"


def bound(number: Syntax) -> Window:
    """The window from now to a number of samples or a length of time."""
    if number.op != "number" or number.value.amount < 0:
        raise Fault("a length is needed here, such as 30s, or 10 for samples.", number.span)
    amount, unit = number.value
    if not unit and amount.denominator != 1:
        reason = "a bound with no unit counts samples. Make it whole, or add a unit such as s."
        raise Fault(reason, number.span)
    if amount * (unit or 1) > MAX_TICKS:
        raise Fault("this bound is past the limit of 126 years. Leave it out.", number.span)
    return Window(0, round(amount * (unit or 1)), bool(unit))


def _place(part: Any) -> Span:
    return part.extent if isinstance(part, Syntax) else (part.start_pos, part.end_pos)


def _node(op: str, parts: list[Any], value: Any = None) -> Syntax:
    parts = [part for part in parts if isinstance(part, Syntax | lark.Token)]
    args = tuple(part for part in parts if isinstance(part, Syntax))
    span = (_place(parts[0])[0], _place(parts[-1])[1])
    depth = 1 + max((arg.depth for arg in args), default=0)
    if depth > MAX_DEPTH:
        reason = f"this nests deeper than the limit of {MAX_DEPTH}. Name a part as a formula."
        raise Fault(reason, span)
    return Syntax(op, args, value, span, span, depth)


def _unquoted(token: lark.Token) -> str:
    if token.type == "QUOTED":
        return token[1:-1].replace("``", "`")
    return token[1:-1] if token.type == "TEXT" else str(token)


def _rule(op: str) -> Any:
    return staticmethod(lambda parts: _node(op, parts))


class _Builder(lark.Transformer[lark.Token, Syntax]):
    iff, implies, xor = _rule("iff"), _rule("implies"), _rule("xor")
    any, all, negation = _rule("or"), _rule("and"), _rule("not")

    def infix(self, parts: list[Any]) -> Syntax:
        return _node(INFIXES.get(parts[1], str(parts[1])), parts, parts[2] or Window())

    def prefix(self, parts: list[Any]) -> Syntax:
        return _node(PREFIXES.get(parts[0], str(parts[0])), parts, parts[1] or Window())

    def chain(self, parts: list[Any]) -> Syntax:
        return _node("compare", parts, tuple(_SYMBOLS.get(s, str(s)) for s in parts[1::2]))

    def binary(self, parts: list[Any]) -> Syntax:
        return _node(_SYMBOLS.get(parts[1], str(parts[1])), parts)

    def signed(self, parts: list[Any]) -> Syntax:
        sign, operand = parts
        node = _node("negative", parts)
        if operand.op == "number":
            amount, unit = operand.value
            value = Quantity(amount if sign == "+" else -amount, unit)
            return replace(node, op="number", args=(), value=value)
        return replace(operand, extent=node.span) if sign == "+" else node

    def number(self, parts: list[Any]) -> Syntax:
        digits, unit = parts
        if len(digits) > 400 or not math.isfinite(float(digits) * (1e9 if unit else 1)):
            raise Fault("this number is too large. Use a smaller one.", _place(digits))
        return _node("number", parts, Quantity(Fraction(digits), UNITS.get(unit, 0)))

    def name(self, parts: list[Any]) -> Syntax:
        if parts[0] in BUILT_IN:
            return _node(str(parts[0]), parts)
        return _node("name", parts, _unquoted(parts[0]))

    def text(self, parts: list[Any]) -> Syntax:
        return _node("text", parts, _unquoted(parts[0]))

    def group(self, parts: list[Any]) -> Syntax:
        inner: Syntax = parts[1]
        return replace(inner, extent=(parts[0].start_pos, parts[2].end_pos))

    def call(self, parts: list[Any]) -> Syntax:
        return _node("call", parts, str(parts[0]))

    def probability(self, parts: list[Any]) -> Syntax:
        return _node("probability", parts, Probability(_unquoted(parts[2]), _unquoted(parts[3])))

    def window(self, parts: list[Any]) -> Window:
        near = bound(parts[0]) if parts[0] else Window(0, 0)
        if not isinstance(parts[1], Syntax):
            return Window(near.far or 0, None, near.timed)
        far, span = bound(parts[1]), (_place(parts[0] or parts[1])[0], parts[1].span[1])
        if near.far and near.timed != far.timed:
            raise Fault("one bound has a unit and the other counts samples. Give both one.", span)
        if (near.far or 0) > (far.far or 0):
            raise Fault("this interval ends before it starts. Put the smaller bound first.", span)
        return far._replace(near=near.far or 0)


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def parse(text: str, name: str = "") -> Syntax:
    """The tree of a formula. `name` is what errors call it."""
    if not isinstance(text, str) or not text.strip():
        whose = f"Formula {name!r}" if name else "A formula"
        raise FormulaError(f"{whose} must be text such as 'T > 80', not {text!r}.", name=name)
    if len(text) > MAX_LENGTH:
        reason = f"this is past the limit of {MAX_LENGTH:,} characters. Name parts as formulas."
        raise FormulaError(reason, text, (MAX_LENGTH, len(text)), name)
    if half := re.search("[\ud800-\udfff]", text):
        shown = text.encode(errors="replace").decode()
        raise FormulaError("this is half of a character. Retype it.", shown, half.span(), name)
    try:
        return _tree(text)
    except Fault as fault:
        raise FormulaError(fault.args[0], text, fault.args[1], name) from None


def rewritten(text: str, change: Callable[[Syntax], str | None]) -> str:
    """The formula with other text for some of its names or `P(...)` terms. The rest is as typed."""
    for part in reversed(parse(text).walk()):
        if (new := change(part)) is not None:
            text = f"{text[: part.span[0]]}{new}{text[part.span[1] :]}"
    return text


@functools.lru_cache(maxsize=4096)
def _tree(text: str) -> Syntax:
    try:
        tree: Any = _parser().parse(text)
    except lark.UnexpectedInput as error:
        ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        raise _misstep(text, len(text.rstrip()) if ended else error.pos_in_stream or 0) from None
    assert isinstance(tree, Syntax)
    return tree


def _misstep(text: str, at: int) -> Fault:
    """Say what was probably meant where the parser stopped."""
    before = text[:at].rstrip()[-200:]
    word = "".join(re.findall(r"^(?:\w+|\S)", text[at:]))[:40]
    span = (at, at + len(word))
    if re.search(r"\bP\s*\([^()]*$", before):
        return Fault("write P(node = state), with backticks around a name that has spaces.", span)
    if word in ("`", '"', "'"):
        return Fault(f"this {word} is not closed, or follows no operator. Add one.", span)
    if re.search(r"(?<![\w.`])[GFHO]$", before) and word not in ("", ")", ","):
        letter = before[-1]
        reason = f"{letter} needs an interval. Write {letter}[0,10s], or {PREFIXES[letter]}."
        return Fault(reason, span)
    if word in INFIXES:
        return Fault(f"{word} needs an interval. Write {word}[0,10s], or {INFIXES[word]}.", span)
    if re.search(r"\b[0-9.]+$", before) and (word.isalpha() or word == "°"):
        reason = f"{word!r} is no operator, nor a unit of time (ms, s, min, h, d). "
        return Fault(reason + "A signal's values are compared without their unit.", span)
    if re.search(r"\[[^\]]*$", before):
        return Fault("an interval is written [0,30s], or [0,10] for samples.", span)
    if not word or word == "#":
        lacks = "a ')'" if text.count("(") > text.count(")") else "what follows"
        return Fault(f"the formula ends too soon. Add {lacks}.", span)
    if re.search(r"\w$", before) and word[0].isalnum():
        reason = f"an operator is missing before {word!r}. A name with spaces goes in backticks."
        return Fault(reason, span)
    if word == "," and before[-1:].isdigit():
        return Fault("',' cannot stand here. Write decimals with a point.", span)
    return Fault(f"{word!r} cannot stand here. Check for a missing operand or bracket.", span)
