"""A formula read out in plain words."""

from anticip.monitors.durations import Window, spelled
from anticip.monitors.functions import BY_ARITY
from anticip.monitors.program import CONNECTIVES, Program
from anticip.monitors.syntax import FUTURE, PAST, Syntax, bound

_RELATIONS = {
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "==": "is",
    "!=": "is not",
}
_FORMS = {
    "not": "it is not so that {0}",
    "implies": "if {0}, then {1}",
    "iff": "{0} exactly when {1}",
    "xor": "either {0} or {1}, but not both",
    "always": "at every sample {span}, {0}",
    "historically": "at every sample {span}, {0}",
    "eventually": "at some sample {span}, {0}",
    "once": "at some sample {span}, {0}",
    "until": "at some sample {span}, {1}, and until then {0}",
    "since": "at some sample {span}, {1}, and ever since {0}",
    "release": "at every sample {span}, {1}, unless before it, from now on, {0}",
    "trigger": "at every sample {span}, {1}, unless after it, up to now, {0}",
    "negative": "minus {0}",
    "+": "{0} plus {1}",
    "-": "{0} minus {1}",
    "*": "{0} times {1}",
    "/": "{0} divided by {1}",
    "%": "the remainder of {0} divided by {1}",
    "^": "{0} to the power {1}",
    "true": "true",
    "false": "false",
    "time": "the time since the start",
    "sample": "the sample's number",
}
_CONDITIONS = CONNECTIVES | FUTURE | PAST
_COMPOUND = (_CONDITIONS - {"not"}) | set("+-*/%^")


def in_words(text: str) -> str:
    """A sentence that says what a formula says. Other formulas that it uses keep their names."""
    tree = Program(text).trees["verdict"]
    said = _said(tree, text, condition=True)
    # A signal's name keeps its case.
    opening = said.lstrip("(")
    if any(n.op == "name" and f"{opening} ".startswith(f"{n.value} ") for n in tree.walk()):
        return f"{said}."
    cut = len(said) - len(opening) + 1
    return f"{said[:cut].upper()}{said[cut:]}."


def _said(node: Syntax, text: str, condition: bool = False) -> str:
    op, args = node.op, node.args
    if op == "name":
        return f"{node.value} holds" if condition else str(node.value)
    if op in ("number", "text"):
        return text[slice(*node.span)]
    if op == "probability":
        return f"the probability that {node.value.node} is {node.value.state}"
    if op == "call":
        function = BY_ARITY[node.value, len(args)]
        parts = {
            name: _length(bound(arg)) if kind is None else _operand(arg, text, kind == "truth")
            for (name, kind), arg in zip(function.takes, args, strict=True)
        }
        return function.reading.format(**parts)
    if op == "compare":
        sides = [_said(arg, text) if arg.op in "+-*/%^" else _operand(arg, text) for arg in args]
        links = zip(sides, node.value, sides[1:], strict=False)
        return " and ".join(f"{x} {_RELATIONS[relation]} {y}" for x, relation, y in links)
    if op == "not" and args[0].op == "name":
        return f"{args[0].value} does not hold"
    operands = [_operand(arg, text, op in _CONDITIONS) for arg in args]
    if op in ("and", "or"):
        return f" {op} ".join(operands)
    span = _span(node.value, op in FUTURE) if isinstance(node.value, Window) else ""
    return _FORMS[op].format(*operands, span=span)


def _operand(node: Syntax, text: str, condition: bool = False) -> str:
    """In parentheses, if the reader could not otherwise tell where it ends."""
    said = _said(node, text, condition)
    long = node.op in _COMPOUND or (node.op == "compare" and len(node.args) > 2)
    long |= node.op in ("call", "not") and ("," in said or " and " in said or " while " in said)
    return f"({said})" if long else said


def _length(window: Window) -> str:
    return spelled(window.far or 0, window.timed)


def _span(window: Window, future: bool) -> str:
    near, way = spelled(window.near, window.timed), "from now" if future else "ago"
    if window.far is None:
        if not window.near:
            return "from now on" if future else "so far"
        return f"at least {near} {way}"
    if not window.near:
        if future:
            return f"from now to {_length(window)} ahead"
        return f"from {_length(window)} ago to now"
    if window.near == window.far:
        return f"exactly {near} {way}"
    return f"between {near} and {_length(window)} {way}"
