"""Translating formulas into a C2PO specification that means the same to R2U2."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from anticip.errors import FileError
from anticip.monitors.c2po_syntax import KEYWORDS
from anticip.monitors.durations import Window, slack, spelled
from anticip.monitors.program import Input, Program
from anticip.monitors.syntax import FUTURE, INFIXES, PAST, PREFIXES

_LETTERS = {word: letter for letter, word in (PREFIXES | INFIXES).items()}
_LEAD_INS = {
    "until": ("G", "&&"),
    "release": ("F", "||"),
    "since": ("H", "&&"),
    "trigger": ("O", "||"),
}
_INFIX = {"and": "&&", "or": "||", "implies": "->", "iff": "<->", "xor": "xor", "^": "pow"}
_INFIX |= {symbol: symbol for symbol in "+-*/<>"}
# R2U2 lets floats be 1e-5 apart in ==, <= and >=. Its < and > are exact.
_FORMS = {
    "true": "true",
    "false": "false",
    "not": "(!{0})",
    "negative": "(0.0 - {0})",
    "abs": "abs({0})",
    "sqrt": "sqrt({0})",
    "<=": "(!({0} > {1}))",
    ">=": "(!({0} < {1}))",
    "!=": "(({0} < {1}) || ({0} > {1}))",
    "==": "(!(({0} < {1}) || ({0} > {1})))",
    "as_truth": "(({0} < 0.0) || ({0} > 0.0))",
}
_NAMES = {
    "as_number": "a condition used as a number",
    "text": "text",
    "tally": "occurs or tally",
    "interval": "rate or interval",
    "prev": "prev without a first value, as in prev(x, 0), or rate",
}
_LONGEST_INLINE = 200
_LONGEST_LABEL = 50


class Specification(NamedTuple):
    text: str
    uses_since: bool


class Writer:
    def __init__(self, program: Program, period: int | None, rename: Mapping[Input, str]) -> None:
        self._program, self._period, self._rename = program, period, rename
        self._texts: dict[int, str] = {}
        self._tenses: dict[int, set[str]] = {}
        self._taken: set[str] = set()
        compared = {arg for term in program.terms if term.op != "as_truth" for arg in term.args}
        self._flags = set(program.inputs.values()) - compared

    def specification(self) -> Specification:
        program, definitions = self._program, []
        inputs = []
        for key, term in program.inputs.items():
            self._texts[term], self._tenses[term] = self._identifier(key), set()
            inputs.append(f"{self._texts[term]}: {'bool' if term in self._flags else 'float'};")
        # A formula that is a quantity is part of those that use it.
        outputs = [n for n in program.outputs if program.terms[program.roots[n]].kind != "number"]
        labels = {name: self._identifier(name, label=True) for name in outputs}
        used = program.below(program.roots[name] for name in outputs)
        for index in (term for term in used if term not in self._texts):
            text = self._term(index)
            if len(text) > _LONGEST_INLINE:
                name = f"part_{index}"
                while name in self._taken:
                    name += "_"
                definitions.append(f"{name} := {text};")
                text = name
            self._texts[index] = text
        lines = [] if self._period is None else [f"-- One step is {spelled(self._period, True)}."]
        for section, entries in (("INPUT", inputs), ("DEFINE", definitions)):
            lines += [section, *(f"    {entry}" for entry in entries), ""] if entries else []
        section = ""
        for name, label in labels.items():
            root = program.roots[name]
            wanted = min(self._tenses[root], default=section or "FTSPEC")
            lines += [wanted] * (wanted != section)
            text, section = self._texts[root], wanted
            if program.terms[root].kind == "any" and root not in self._flags:
                text = _FORMS["as_truth"].format(text)
            lines.append(f"    {label}: {text};")
        if not labels:
            raise FileError("None of the formulas is a condition, so C2PO has nothing to monitor.")
        uses_since = any(program.terms[term].op in ("since", "trigger") for term in used)
        return Specification("\n".join(lines) + "\n", uses_since)

    def _identifier(self, key: Input, label: bool = False) -> str:
        name = self._rename.get(key) or self._rename.get(str(key)) or str(key)
        fits = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and name not in KEYWORDS
        if not fits or (label and len(name) > _LONGEST_LABEL):
            raise FileError(
                f"C2PO cannot use the name {name!r}: its names are up to {_LONGEST_LABEL} ASCII "
                "letters, digits and underscores, and not its keywords or operators' letters. "
                f"Pass rename={{{str(key)!r}: 'another_name'}}."
            )
        if name in self._taken:
            raise FileError(f"C2PO cannot use the name {name!r} twice. Rename one.")
        self._taken.add(name)
        return name

    def _term(self, index: int) -> str:
        op, args, value, _ = self._program.terms[index]
        texts = [self._texts[arg] for arg in args]
        tenses = self._tenses[index] = {tense for arg in args for tense in self._tenses[arg]}
        if op in FUTURE | PAST | {"covered"}:
            tenses.add("FTSPEC" if op in FUTURE else "PTSPEC")
        if len(tenses) > 1:
            raise self._program.error(
                index, "C2PO cannot mix past and future in a formula. Split it."
            )
        if op in FUTURE | PAST | {"covered"}:
            return self._temporal(index, op, texts, value)
        if op == "as_truth" and args[0] in self._flags:
            return texts[0]
        if op in _FORMS:
            return _FORMS[op].format(*texts)
        if op in _INFIX:
            return f"({f' {_INFIX[op]} '.join(texts)})"
        if op == "number":
            digits = np.format_float_positional(value, trim="0")
            return f"({digits})" if digits.startswith("-") else digits
        if op == "prev" and len(args) == 2 and self._program.terms[args[1]].op == "number":
            return f"prev({texts[1].strip('()')}, {texts[0]})"
        reason = f"C2PO cannot say {_NAMES.get(op, op)}. Compute it beforehand, as a signal."
        raise self._program.error(index, reason)

    def _temporal(self, index: int, op: str, texts: list[str], window: Window) -> str:
        if window.far is None:
            reason = f"C2PO cannot say {op} without an upper bound (as in hysteresis). Give one."
            raise self._program.error(index, reason)
        low, high = (self._steps(index, each, window.timed) for each in (window.near, window.far))
        if op == "covered":
            return f"(O[{high},{high}] true)"
        if len(texts) == 1:
            return f"({_LETTERS[op]}[{low},{high}] {texts[0]})"
        text = f"({texts[0]} {_LETTERS[op]}[{low},{high}] {texts[1]})"
        # R2U2 asks nothing of the left operand before the interval begins, and we do.
        letter, joint = _LEAD_INS[op]
        return f"(({letter}[0,{low - 1}] {texts[0]}) {joint} {text})" if low else text

    def _steps(self, index: int, bound: int, timed: bool) -> int:
        if not timed:
            return bound
        if self._period is None:
            reason = (
                "C2PO counts steps, not time. Pass period= the time between samples, as in '1s'."
            )
            raise self._program.error(index, reason)
        steps = round(bound / self._period)
        if abs(steps * self._period - bound) > slack(bound):
            length, step = spelled(bound, True), spelled(self._period, True)
            reason = f"{length} is not a whole number of steps of {step}. Change it, or period=."
            raise self._program.error(index, reason)
        return steps
