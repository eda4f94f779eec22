"""Translating a C2PO specification into formulas that mean what it means to R2U2."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import lark

from anticip.errors import FileError, listing, suggestion
from anticip.monitors.c2po_syntax import Tree, parser
from anticip.monitors.program import Program
from anticip.monitors.syntax import MAX_DEPTH, MAX_LENGTH, FormulaError, quote

MAX_TOKENS = 50_000
MAX_WORK = 200_000
"""How many parts a specification may have once its sets are spelled out."""
MAX_TOTAL_LENGTH = 1_000_000
_TOLERANCE = "1e-5"
_PLAIN = {"→": "->", "↔": "<->", "∨": "||", "∧": "&&", "≠": "!=", "≤": "<=", "≥": ">="}
_PLAIN |= {"•": "*", "⋅": "*", "÷": "/", "¬": "!"}
_SHIFTS = {"U": "F", "R": "G", "S": "O", "T": "H"}
_BITS = {"&": ("bitand", "&&"), "|": ("bitor", "||"), "^": ("bitxor", "xor")}
_COUNTS = {"forexactly": "==", "foratleast": ">=", "foratmost": "<="}
_SCALARS = ("bool", "int", "float")


class Scalar(NamedTuple):
    """Text in our language, and its type: bool, int, float or an enum's name."""

    text: str
    type: str
    joint: str = ""
    """Its outermost operator, if it needs parentheses as an operand."""
    domain: tuple[str, ...] = ()
    """The conditions for it to be a number. In C, comparing the root of -1 gives false."""

    def __str__(self) -> str:
        return f"({self.text})" if self.joint else self.text


class Member(NamedTuple):
    """A name from an enum. Several enums may have it, so its number depends on its use."""

    name: str


Value = Scalar | Member | list["Value"] | dict[str, "Value"]


class Translator:
    def __init__(self, file: str, mission_time: int | None) -> None:
        self._file, self._mission_time = file, mission_time
        self._names: dict[str, Value] = {"TAU": Scalar("sample", "int")}
        self._names |= {word: Scalar(word, "bool") for word in ("true", "false")}
        self._structs: dict[str, list[str]] = {}
        self._enums: dict[str, dict[str, int]] = {}
        self._formulas: dict[str, str] = {}
        self._lines: dict[str, int] = {}
        self._signals: set[str] = set()
        self._line = 1
        self._work = self._depth = self._length = 0

    def formulas(self, text: str) -> dict[str, str]:
        try:
            # Counting is many times quicker than parsing.
            if next(islice(parser().lex(text), MAX_TOKENS, None), None):
                reason = f"is past the limit of {MAX_TOKENS:,} words and signs. Split it."
                raise FileError(f"{self._file} {reason}")
            statements: list[Any] = parser().parse(text).children
        except lark.UnexpectedInput as error:
            ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
            self._line = max(error.line, 1)
            rest = text[error.pos_in_stream or 0 :][:30].split("\n")[0]
            reason = "the file ends too soon" if ended else f"cannot read on from {rest!r}"
            raise self._error(
                f"{reason}. Check for a missing ';', bracket or section name."
            ) from None
        for statement in statements:
            getattr(self, f"_{statement.data}")(*statement.children)
        if not self._formulas:
            raise FileError(f"{self._file} has no formulas. Put them under FTSPEC or PTSPEC.")
        try:
            Program(self._formulas)
        except FormulaError as error:
            self._line = self._lines[error.name]
            raise self._error(error.reason) from None
        return self._formulas

    def _error(self, reason: str) -> FileError:
        return FileError(f"{self._file}, line {self._line}: {reason}")

    def _spend(self, parts: int) -> None:
        self._work += parts
        if self._work > MAX_WORK:
            raise self._error(
                f"the sets spell out to over {MAX_WORK:,} parts, the limit. Shrink them."
            )

    def _at(self, token: str) -> None:
        self._line = getattr(token, "line", self._line)

    def _declare(self, name: str, value: Value) -> None:
        self._at(name)
        if name in self._names and self._names[name] != Member(name):
            raise self._error(f"{name} is declared twice. Rename one.")
        self._names[str(name)] = value

    def _struct(self, name: str, *declarations: Tree) -> None:
        self._structs[name] = [str(n) for each in declarations for n in each.children[:-1]]

    def _enum(self, name: str, *members: Any) -> None:
        numbers, number = {}, -1
        for member, given in (each.children for each in members):
            numbers[str(member)] = number = _integer(given) if given else number + 1
            self._declare(member, Member(str(member)))
        self._enums[str(name)] = numbers

    def _inputs(self, declaration: Any) -> None:
        *names, declared = declaration.children
        kind, *sizes = declared.children
        self._at(kind)
        if kind not in _SCALARS and kind not in self._enums:
            raise self._error(f"an input cannot be a {kind}. Use bool, int, float or an enum.")
        for name in names:
            self._declare(name, self._input(str(name), str(kind), sizes))

    def _input(self, name: str, kind: str, sizes: list[Any]) -> Value:
        if not sizes:
            self._signals.add(name)
            return Scalar(quote(name), kind)
        if len(sizes) > 1 or sizes[0].children[0] is None:
            raise self._error(f"the input array {name} needs one size, as in {kind}[4].")
        self._spend(count := int(sizes[0].children[0]))
        return [self._input(f"{name}[{at}]", kind, []) for at in range(count)]

    def _definition(self, name: str, expression: Tree) -> None:
        self._declare(name, self._value(expression, {}))

    def _formula(self, label: str | None, expression: Tree) -> None:
        value = self._scalar(expression, {})
        self._emit(label, value)
        if label:
            self._names.setdefault(str(label), value)

    def _contract(self, label: str | None, *sides: Tree) -> None:
        assumed, promised = (self._scalar(side, {}) for side in sides)
        label = label or f"f{len(self._formulas)}"
        self._emit(f"{label}_active", assumed)
        self._emit(f"{label}_valid", self._binary("->", assumed, promised))
        self._emit(f"{label}_verified", self._binary("&&", assumed, promised))

    def _emit(self, label: str | None, value: Scalar) -> None:
        name = str(label or f"f{len(self._formulas)}")
        if label in self._formulas:
            raise self._error(f"two formulas are labelled {label}. Rename one.")
        if value.type != "bool":
            raise self._error(
                f"a formula must be a bool, not {value.type}. Compare it with a value."
            )
        # In our language a formula's name would hide the signal of that name from the others.
        while name in self._signals or name in self._formulas:
            name += "_"
        self._length += len(value.text)
        if self._length > MAX_TOTAL_LENGTH:
            raise self._error(
                f"the formulas pass the limit of {MAX_TOTAL_LENGTH:,} characters. Split the file."
            )
        # A bare signal would be reported as a quantity.
        bare = value.text.strip("`") in self._signals or (
            value.text.startswith("prev(") and not value.joint
        )
        self._formulas[name], self._lines[name] = (
            f"{value} != 0" if bare else value.text,
            self._line,
        )

    def _scalar(self, tree: Tree, scope: Mapping[str, Value]) -> Scalar:
        return self._single(self._value(tree, scope))

    def _single(self, value: Value, beside: Value | None = None) -> Scalar:
        if isinstance(value, Member):
            meanings = {
                e: each[value.name] for e, each in self._enums.items() if value.name in each
            }
            if isinstance(beside, Scalar) and beside.type in meanings:
                meanings = {beside.type: meanings[beside.type]}
            if len(set(meanings.values())) > 1:
                raise self._error(
                    f"{value.name} is in the enums {listing(meanings)}. Compare it with an input."
                )
            enum, number = meanings.popitem()
            return Scalar(str(number), enum, "-" * (number < 0))
        if not isinstance(value, Scalar):
            raise self._error("a set or a struct stands where one value is needed. Pick a member.")
        return value

    def _value(self, tree: Any, scope: Mapping[str, Value]) -> Value:
        self._spend(1)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(f"this nests deeper than the limit of {MAX_DEPTH}. Flatten it.")
        value: Value = getattr(self, f"_{tree.data}")(scope, *tree.children)
        self._depth -= 1
        return self._checked(value) if isinstance(value, Scalar) else value

    def _checked(self, value: Scalar) -> Scalar:
        if len(value.text) + sum(map(len, value.domain)) > MAX_LENGTH:
            raise self._error(
                f"this spells out to over {MAX_LENGTH:,} characters, the limit. Split it."
            )
        return value

    def _name(self, scope: Mapping[str, Value], name: str) -> Value:
        self._at(name)
        if name not in scope and name not in self._names:
            hint = suggestion(name, self._names) or " Declare it under INPUT or DEFINE, above here."
            raise self._error(f"{name} is not declared.{hint}")
        return scope[name] if name in scope else self._names[name]

    def _number(self, _: Mapping[str, Value], token: lark.Token) -> Value:
        self._at(token)
        return Scalar(str(token), "int" if token.type == "WHOLE" else "float")

    def _set(self, scope: Mapping[str, Value], *items: Tree) -> Value:
        return [self._value(item, scope) for item in items]

    def _field(self, scope: Mapping[str, Value], owner: Tree, name: str) -> Value:
        struct = self._value(owner, scope)
        if not isinstance(struct, dict) or name not in struct:
            members = f"the members {listing(struct)}" if isinstance(struct, dict) else "no members"
            raise self._error(f"there is no member {name}. What stands before it has {members}.")
        return struct[name]

    def _element(
        self, scope: Mapping[str, Value], owner: Tree, first: Tree, last: Tree | None
    ) -> Value:
        items = self._items(owner, scope)
        low, high = _integer(first), _integer(last or first)
        if not -len(items) <= low <= high < len(items):
            raise self._error(f"the index is outside the array. Use 0 to {len(items) - 1}.")
        self._spend(high - low)
        return items[low : high + 1 or None] if last else items[low]

    def _items(self, tree: Tree, scope: Mapping[str, Value]) -> list[Value]:
        items = self._value(tree, scope)
        if not isinstance(items, list):
            raise self._error("a set is needed here. Write one as {a, b}.")
        return items

    def _call(self, scope: Mapping[str, Value], name: str, *arguments: Tree) -> Value:
        values = [self._value(argument, scope) for argument in arguments]
        if name in self._structs and len(values) == len(self._structs[name]):
            return dict(zip(self._structs[name], values, strict=True))
        if name == "prev" and len(values) == 2:
            signal, first = self._single(values[1]), self._single(*values)
            return Scalar(f"prev({signal.text}, {first.text})", signal.type)
        if name in ("abs", "sqrt", "rate") and len(values) == 1:
            x = self._single(values[0])
            if name == "rate":
                return Scalar(f"{x} - prev({x.text})", x.type, "-")
            domain = (*x.domain, f"{x} >= 0") if name == "sqrt" else x.domain
            whole = name == "sqrt" and x.type != "float"
            text = f"trunc(sqrt({x.text}))" if whole else f"{name}({x.text})"
            return Scalar(text, x.type, domain=domain)
        known = ["abs(x)", "sqrt(x)", "prev(first, x)"]
        known += [f"{struct}({', '.join(members)})" for struct, members in self._structs.items()]
        raise self._error(
            f"{name} with {len(values)} arguments is not known. Use {listing(known)}."
        )

    def _aggregate(
        self,
        scope: Mapping[str, Value],
        word: Tree,
        name: str,
        items: Tree,
        count: Tree | None,
        body: Tree,
    ) -> Value:
        quantifier = str(word.children[0])
        if (quantifier in _COUNTS) != (count is not None):
            form = f"{quantifier}(x: set{', n' * (quantifier in _COUNTS)})(condition)"
            raise self._error(f"the arguments do not fit. Write {form}.")
        parts, length = [], 0
        for item in self._items(items, scope):
            parts.append(str(self._scalar(body, {**scope, name: item})))
            if (length := length + len(parts[-1])) > MAX_LENGTH:
                break
        if count is not None:
            text = f"{_sum(parts)} {_COUNTS[quantifier]} {self._scalar(count, scope)}"
            return Scalar(text, "bool", "==")
        joint, empty = ("&&", "true") if quantifier == "foreach" else ("||", "false")
        return Scalar(
            f" {joint} ".join(parts if len(parts) > 1 else [*parts, empty]), "bool", joint
        )

    def _interval(self, tree: Any) -> tuple[int, int]:
        tokens = [token for token in tree.children if token is not None]
        if "M" in tokens and self._mission_time is None:
            raise self._error("M stands for the mission time. Pass mission_time= in steps.")
        *low, high = (int(self._mission_time or 0) if each == "M" else int(each) for each in tokens)
        if sum(low) > high:
            raise self._error("this interval ends before it starts. Put the smaller bound first.")
        return sum(low), high

    def _unary(self, scope: Mapping[str, Value], prefix: Any, operand: Tree) -> Value:
        symbol, *interval = prefix.children
        self._at(symbol)
        symbol, x = _PLAIN.get(symbol, str(symbol)), self._scalar(operand, scope)
        if interval:
            low, high = self._interval(interval[0])
            return Scalar(f"{symbol}[{low},{high}] {x}", "bool", symbol)
        if symbol == "-":
            return Scalar(f"-{x}", x.type, symbol, x.domain)
        if symbol == "~" and x.type != "bool":
            return Scalar(f"-1 - {x}", x.type, symbol)
        return Scalar(f"!{x}", "bool", "!")

    def _chain(self, scope: Mapping[str, Value], first: Tree, *rest: Any) -> Value:
        left = self._value(first, scope)
        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            symbol, *interval = operator.children
            right = self._value(operand, scope)
            p, q = self._single(left, right), self._single(right, left)
            if interval:
                low, high = self._interval(interval[0])
                text = f"{p} {symbol}[0,{high - low}] {q}"
                text = f"{_SHIFTS[symbol]}[{low},{low}] ({text})" if low else text
                left = self._checked(Scalar(text, "bool", symbol))
            else:
                left = self._checked(self._binary(_PLAIN.get(symbol, str(symbol)), p, q))
        return left

    def _binary(self, symbol: str, x: Scalar, y: Scalar) -> Scalar:
        real, domain = "float" in (x.type, y.type), tuple(dict.fromkeys(x.domain + y.domain))
        if symbol in _BITS and x.type == y.type == "bool":
            symbol = _BITS[symbol][1]
        if symbol in _BITS:
            return Scalar(f"{_BITS[symbol][0]}({x.text}, {y.text})", "int")
        if symbol in ("<<", ">>"):
            return Scalar(f"floor({x} {'*' if symbol == '<<' else '/'} 2 ^ {y})", "int")
        if symbol in ("+", "-", "*", "/", "%", "pow"):
            text = f"{x} {symbol.replace('pow', '^')} {y}"
            if symbol in ("/", "pow") and not real:
                return Scalar(f"trunc({text})", "int")
            if symbol == "pow" and not y.text.removesuffix(".0").isdigit():
                domain += (f"({x} >= 0 || {y} % 1 == 0)",)
            return Scalar(text, "float" if real else "int", symbol, domain)
        loose = {
            "==": f"abs({x} - {y}) <= {_TOLERANCE}",
            "!=": f"abs({x} - {y}) > {_TOLERANCE}",
            "<=": f"{x} <= {y} + {_TOLERANCE}",
            ">=": f"{x} >= {y} - {_TOLERANCE}",
        }
        left = x.text if x.joint == symbol and symbol in ("&&", "||") else str(x)
        text = loose[symbol] if real and symbol in loose else f"{left} {symbol} {y}"
        if not domain:
            return Scalar(text, "bool", symbol)
        defined = " && ".join(domain)
        return Scalar(f"{defined} {'->' if symbol == '!=' else '&&'} {text}", "bool", "->")


def _integer(tree: Tree) -> int:
    return int("".join(map(str, tree.children)))


def _sum(parts: list[str]) -> str:
    """As a balanced tree, so that a large set stays within the limit on nesting."""
    if len(parts) < 8:
        return f"({' + '.join(parts or ['0'])})"
    return f"({_sum(parts[: len(parts) // 2])} + {_sum(parts[len(parts) // 2 :])})"
