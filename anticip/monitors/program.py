"""A set of named formulas, checked and reduced to one list of terms in which each occurs once."""

import graphlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from anticip.errors import AnticipError, listing, suggestion
from anticip.monitors.durations import MAX_TICKS, SECOND, Window
from anticip.monitors.functions import BY_ARITY, FUNCTIONS, Function, Kind
from anticip.monitors.syntax import (
    FUTURE,
    PAST,
    Fault,
    FormulaError,
    Probability,
    Span,
    Syntax,
    bound,
    parse,
    quote,
)

MAX_TERMS = 50_000
Formulas = Mapping[str, str] | str
Input = str | Probability
CONNECTIVES = frozenset({"not", "and", "or", "xor", "implies", "iff"})
_READS_CLOCK = frozenset({"time", "interval", "integral"})


class Horizon(NamedTuple):
    """How far a formula looks ahead. If it looks ahead without limit, `bounded` is false."""

    samples: int = 0
    ticks: int = 0
    bounded: bool = True

    @property
    def seconds(self) -> float:
        return self.ticks / SECOND


class Term(NamedTuple):
    """An operation on earlier terms. `value` is its window, constant or input."""

    op: str
    args: tuple[int, ...]
    value: Any
    kind: Kind


class Needs(NamedTuple):
    """What a formula reads, through its sub-formulas too."""

    signals: tuple[str, ...]
    probabilities: tuple[Probability, ...]
    formulas: tuple[str, ...]
    horizon: Horizon
    timed: bool


class Program:
    """Formulas by name. One may use another's name; its own name means the signal of that name.

    `outputs` names the formulas that are wanted, by default all. Only what they use is read.
    A formula may be a quantity, unless it is `feeding` a network. It is then a condition that never
    looks ahead, as by `latest`, and it and its sub-formulas read the previous posteriors.
    """

    def __init__(
        self,
        formulas: Formulas,
        outputs: Iterable[str] | None = None,
        *,
        feeding: Collection[str] = (),
    ) -> None:
        self.texts = _named(formulas)
        self.trees = {name: parse(text, name) for name, text in self.texts.items()}
        self.outputs = tuple(self.texts if outputs is None else outputs)
        for name in self.outputs:
            if name not in self.texts:
                raise AnticipError(f"No formula is named {name!r}.{suggestion(name, self.texts)}")
        self.terms: list[Term] = []
        self.horizons: list[Horizon] = []
        self.roots: dict[str, int] = {}
        self.places: list[tuple[str, Span]] = []
        """For each term, the first formula that holds it, and where."""
        self.written: dict[int, dict[str, Span]] = {}
        """Where a term is spelled out. One that is only part of a function's body is not."""
        self.inputs: dict[Input, int] = {}
        self.numeric: set[Input] = set()
        """The inputs in which text would be a mistake."""
        self._known: dict[Term, int] = {}
        self._sources: dict[int, Input] = {}
        self._uses: dict[str, dict[str, Span]] = {}
        self._fed_back = self._reached(feeding)
        for name in self._ordered():
            self._here = (name, self.trees[name].span)
            try:
                tree = self.trees[name]
                if name in feeding:
                    root = self._latest(self._as("truth", tree, None), tree.span)
                else:
                    root = self._lower(tree, None)
            except Fault as fault:
                raise FormulaError(fault.args[0], self.texts[name], fault.args[1], name) from None
            self.roots[name] = root
            self.written.setdefault(root, {}).setdefault(name, tree.span)
        # Another name for a text signal is fine, but as a result by itself it would show codes.
        for name in set(self.outputs).difference(*self._uses.values()):
            if self.roots[name] in self._sources:
                self.numeric.add(self._sources[self.roots[name]])

    @property
    def signals(self) -> list[str]:
        """The inputs that are not probabilities."""
        return [key for key in self.inputs if isinstance(key, str)]

    def below(self, roots: Iterable[int]) -> list[int]:
        """These terms and all that they use, each after its operands."""
        found = set(roots)
        for term in range(max(found, default=-1), -1, -1):
            if term in found:
                found.update(self.terms[term].args)
        return sorted(found)

    def needs(self, name: str) -> Needs:
        terms = [self.terms[term] for term in self.below([self.roots[name]])]
        inputs = [term.value for term in terms if term.op == "input"]
        return Needs(
            tuple(each for each in inputs if isinstance(each, str)),
            tuple(each for each in inputs if isinstance(each, Probability)),
            tuple(self._reached(self._uses[name])),
            self.horizons[self.roots[name]],
            any(map(_timed, terms)),
        )

    def error(self, term: int, reason: str) -> FormulaError:
        """An error that points at a term, such as `inputs[key]`."""
        name, span = self.places[term]
        return FormulaError(reason, self.texts[name], span, name)

    def lacks(self, key: Input, available: Iterable[object]) -> FormulaError:
        """The error for an input that is not among the available columns."""
        term = self.inputs[key]
        if isinstance(key, Probability):
            return self.error(
                term, f"{key} needs a model. Use replay, or add a column of that name."
            )
        names = [each for each in available if isinstance(each, str)]
        others = [name for name in self.texts if name != self.places[term][0]]
        hint = suggestion(key, map(quote, names + others)) or f' If it is text, write "{key}".'
        known = f"The signals are {listing(names)}." if names else "There are no signals."
        return self.error(term, f"there is no signal or formula {key!r}. {known}{hint}")

    def refuse_timed(self, remedy: str) -> None:
        """Point at the first thing that needs time stamps, for samples that have none."""
        for index, term in enumerate(self.terms):
            if _timed(term):
                raise self.error(index, f"this needs time stamps, and there are none. {remedy}")

    def _reached(self, names: Iterable[str]) -> dict[str, None]:
        queue = list(names)
        seen = dict.fromkeys(queue)
        for name in queue:
            self._uses[name] = {
                node.value: node.span
                for node in self.trees[name].walk()
                if node.op == "name" and node.value in self.texts and node.value != name
            }
            queue += [used for used in self._uses[name] if used not in seen]
            seen.update(dict.fromkeys(self._uses[name]))
        return seen

    def _ordered(self) -> list[str]:
        self._reached(self.outputs)
        try:
            return list(graphlib.TopologicalSorter(self._uses).static_order())
        except graphlib.CycleError as error:
            used, name = error.args[1][:2]
            reason = f"the formulas {listing(error.args[1][1:])} use each other. Break the circle."
            raise FormulaError(reason, self.texts[name], self._uses[name][used], name) from None

    def _add(self, op: str, args: Iterable[int], value: Any, kind: Kind) -> int:
        term = Term(op, tuple(args), value, kind)
        if term not in self._known:
            if len(self.terms) >= MAX_TERMS:
                reason = f"the formulas have over {MAX_TERMS:,} parts, the limit. Run fewer."
                raise Fault(reason, self._here[1])
            index = self._known[term] = len(self.terms)
            self.terms.append(term)
            self.places.append(self._here)
            self.horizons.append(self._horizon(term))
            if op == "input":
                self.inputs[value], self._sources[index] = index, value
            elif kind == "any" and term.args and term.args[0] in self._sources:
                self._sources[index] = self._sources[term.args[0]]
        return self._known[term]

    def _horizon(self, term: Term) -> Horizon:
        if not term.args or term.op == "latest":
            return Horizon()
        samples, ticks, bounded = zip(*(self.horizons[arg] for arg in term.args), strict=True)
        _, far, timed = term.value if term.op in FUTURE else Window(0, 0)
        return Horizon(
            max(samples) + (0 if timed else far or 0),
            max(ticks) + (far or 0 if timed else 0),
            all(bounded) and far is not None,
        )

    def _lower(self, node: Syntax, scope: dict[str, Any] | None) -> int:
        """The term for a node. Inside a function's body, `scope` holds the arguments."""
        if node.op == "name" and scope is not None:
            return int(scope[node.value])
        if node.op == "name" and node.value in self._uses[self._here[0]]:
            return self.roots[node.value]
        outer = self._here
        if scope is None:
            self._here = (outer[0], node.span)
        term = self._call(node, scope) if node.op == "call" else self._operation(node, scope)
        if scope is None:
            self.written.setdefault(term, {}).setdefault(*self._here)
        self._here = outer
        return term

    def _as(self, kind: Kind, node: Syntax, scope: dict[str, Any] | None) -> int:
        term = self._lower(node, scope)
        have = self.terms[term]
        hides = node.op == "name" and scope is None and node.value in self.inputs
        if hides and have.kind == "truth" and kind != "truth":
            reason = (
                f"the formula {node.value!r} hides the signal of that name. Rename the formula."
            )
            raise Fault(reason, node.span)
        if kind == "any":
            return self._add("as_number", [term], None, "number") if have.kind == "truth" else term
        if have.op == "text":
            raise Fault("text can only be compared with a signal, by == or !=.", node.span)
        if term in self._sources:
            self.numeric.add(self._sources[term])
        if (have.kind == "truth") == (kind == "truth"):
            return term
        if have.kind == "number":
            raise Fault("this is a number, where a condition is needed. Compare it.", node.span)
        return self._add(f"as_{kind}", [term], None, kind)

    def _operation(self, node: Syntax, scope: dict[str, Any] | None) -> int:
        op, value = node.op, node.value
        match op:
            case "name":
                return self._add("input", (), value, "any")
            case "probability":
                key = value._replace(previous=self._here[0] in self._fed_back)
                return self._add("input", (), key, "number")
            case "number":
                return self._add(op, (), float(value), "number")
            case "text":
                return self._add(op, (), value, "any")
            case "true" | "false":
                return self._add(op, (), None, "truth")
            case "compare":
                return self._compare(node, scope)
        kind: Kind = "truth" if op in CONNECTIVES | FUTURE | PAST else "number"
        if scope is not None and isinstance(value, Window) and value.timed:
            value = scope["d"]
        return self._add(op, [self._as(kind, arg, scope) for arg in node.args], value, kind)

    def _compare(self, node: Syntax, scope: dict[str, Any] | None) -> int:
        equality = set(node.value) <= {"==", "!="}
        sides = [self._as("any" if equality else "number", arg, scope) for arg in node.args]
        for side, arg in zip(sides, node.args, strict=True):
            if self.terms[side].op == "text" and not any(each in self._sources for each in sides):
                raise Fault("text can only be compared with a signal.", arg.span)
        if any(self.terms[side].kind == "number" for side in sides):
            self.numeric.update(self._sources[side] for side in sides if side in self._sources)
        links = [self._add(op, sides[i : i + 2], None, "truth") for i, op in enumerate(node.value)]
        return links[0] if len(links) == 1 else self._add("and", links, None, "truth")

    def _call(self, node: Syntax, scope: dict[str, Any] | None) -> int:
        function = _function(node)
        given: dict[str, Any] = {}
        for (parameter, kind), arg in zip(function.takes, node.args, strict=True):
            if kind is not None:
                given[parameter] = self._as(kind, arg, scope)
            else:
                given[parameter] = bound(arg) if scope is None else scope["d"]
        if function.body:
            return self._lower(parse(function.body), given)
        if function.name == "latest":
            return self._latest(given["condition"], node.args[0].span)
        window = given.pop("d", None)
        return self._add(function.name, given.values(), window, function.kind)

    def _latest(self, condition: int, span: Span) -> int:
        samples, ticks, bounded = self.horizons[condition]
        if not bounded or max(samples, ticks) > MAX_TICKS:
            reason = "this looks ahead without limit, so it never settles. Bound it: [0,30s]."
            raise Fault(reason, span)
        if samples and ticks:
            reason = "this looks ahead both in samples and in time. Use one kind of bound."
            raise Fault(reason, span)
        if not samples and not ticks:
            return condition
        window = Window(samples or ticks, None, bool(ticks))
        return self._add("latest", [condition], window, "truth")


def _timed(term: Term) -> bool:
    return term.op in _READS_CLOCK or (isinstance(term.value, Window) and term.value.timed)


def _function(call: Syntax) -> Function:
    name = call.value
    if function := BY_ARITY.get((name, len(call.args))):
        return function
    if forms := [each.signature for each in FUNCTIONS if each.name == name]:
        raise Fault(f"the arguments do not fit. Write {' or '.join(forms)}.", call.span)
    hint = suggestion(name, (each.name for each in FUNCTIONS))
    if name in ("G", "F", "H", "O"):
        hint = f" The operator needs an interval: {name}[0,10s]."
    hint = hint or " A signal's name with brackets in it goes in backticks."
    raise Fault(f"there is no function {name!r}.{hint}", (call.span[0], call.span[0] + len(name)))


def _named(formulas: Formulas) -> dict[str, str]:
    if isinstance(formulas, str):
        return {"verdict": formulas}
    if not isinstance(formulas, Mapping) or not all(isinstance(n, str) and n for n in formulas):
        raise AnticipError("Give the formulas by name, as in {'hot': 'T > 80'}.")
    return dict(formulas)
