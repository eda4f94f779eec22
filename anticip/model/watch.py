"""A model's monitors, and the formulas that turn their verdicts into evidence."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field

from anticip.errors import ModelError, UnknownName, listing, suggestion
from anticip.model.keywords import text
from anticip.model.node import Node
from anticip.model.reshape import match_states
from anticip.monitors.program import Program
from anticip.monitors.syntax import Probability, Syntax, parse, quote, rewritten

Binding = Mapping[str, str]
Nodes = Mapping[str, Node]
_COORDINATES = ("time", "run")


def binding_name(node: str, state: str) -> str:
    """What the program, and so an error, calls the formula that is bound to a state."""
    return f"{quote(node)} = {quote(state)}"


@dataclass(frozen=True)
class Watch:
    """Formulas by name, and by node and state. Snapshots share these dicts, so none is changed."""

    monitors: Mapping[str, str] = field(default_factory=dict)
    bindings: Mapping[str, Binding] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.monitors or self.bindings)

    def bound(self) -> Iterator[tuple[str, str, str]]:
        """The node, state and formula of each binding."""
        for node, binding in self.bindings.items():
            yield from ((node, state, formula) for state, formula in binding.items())

    def formulas(self) -> dict[str, str]:
        return {**self.monitors, **{binding_name(n, s): f for n, s, f in self.bound()}}

    def program(self) -> Program:
        return Program(self.formulas(), feeding=[binding_name(n, s) for n, s, _ in self.bound()])

    def checked(self, nodes: Nodes) -> "Watch":
        for node, state, _ in self.bound():
            if (name := binding_name(node, state)) in self.monitors:
                raise ModelError(f"{name!r} names a binding. Give the monitor another name.")
        check_probabilities(self.program(), nodes)
        return self

    def with_monitors(self, monitors: Mapping[str, str]) -> "Watch":
        for name, formula in monitors.items():
            if text(name, "A monitor's name", blank=False) in _COORDINATES:
                raise ModelError(f"A replay has a coordinate {name!r}. Choose another name.")
            parse(formula, name)
        return Watch({**self.monitors, **monitors}, self.bindings)

    def without_monitors(self, names: tuple[str, ...]) -> "Watch":
        gone = set(map(self.known, names))
        rest = Watch({n: f for n, f in self.monitors.items() if n not in gone}, self.bindings)
        for name in names:
            rest._refuse_users(f"The monitor {name!r}", _naming(name))
        return rest

    def with_monitor_renamed(self, old: str, new: str) -> "Watch":
        if self.known(old) == new:
            return self
        self.check_free(new)
        if users := [name for name in self._users(_naming(new)) if name != old]:
            raise ModelError(
                f"{new!r} is a signal in {listing(users)}, and a monitor would hide it. "
                "Choose another name."
            )
        changed = self._rewritten(lambda part: quote(new) if _naming(old)(part) else None)
        monitors = {new if name == old else name: f for name, f in changed.monitors.items()}
        # Inside a formula, its own name means a signal, which keeps its name.
        return Watch({}, changed.bindings).with_monitors(monitors | {new: self.monitors[old]})

    def with_binding(self, node: Node, formulas: Binding | str) -> "Watch":
        if isinstance(formulas, str) and len(node.states) == 2:
            formulas = {node.states[1 - node.axis.healthy]: formulas}
        if not isinstance(formulas, Mapping) or not formulas:
            raise ModelError(
                f"Bind {node.name} with a formula for each of its states, as in "
                f"{{{node.states[-1]!r}: 'T > 80'}}. unbind removes a binding.",
                node.name,
            )
        binding = {node.states[node.index(state)]: formula for state, formula in formulas.items()}
        return Watch(self.monitors, {**self.bindings, node.name: binding})

    def without_bindings(self, nodes: Container[str]) -> "Watch":
        return Watch(self.monitors, {n: b for n, b in self.bindings.items() if n not in nodes})

    def without_nodes(self, nodes: set[str]) -> "Watch":
        rest = self.without_bindings(nodes)
        for node in sorted(nodes) if rest else ():
            rest._refuse_users(f"The probability of {node}", _asking(node), node)
        return rest

    def moved(self, old: str, new: str, states: Mapping[str, str] | None = None) -> "Watch":
        """After a node, or some of its states, got another name."""
        spelt = states or {}

        def term(part: Syntax) -> str | None:
            if not _asking(old)(part):
                return None
            key = Probability(new, spelt.get(part.value.state, part.value.state))
            return None if key == part.value else str(key)

        changed = self._rewritten(term)
        bindings = dict(changed.bindings)
        if old in bindings:
            bindings[old] = {spelt.get(state, state): f for state, f in bindings[old].items()}
        return Watch(changed.monitors, {new if n == old else n: b for n, b in bindings.items()})

    def restated(self, old: Node, new: Node) -> "Watch":
        """After a node's states were renamed, added or removed."""
        if old.states == new.states or not self:
            return self
        pairs = zip(match_states(old.states, new.states), new.states, strict=True)
        spelt = {old.states[was]: state for was, state in pairs if was is not None}
        rest = self.without_bindings({old.name})
        if kept := {s: f for s, f in self.bindings.get(old.name, {}).items() if s in spelt}:
            rest = Watch(self.monitors, {**self.bindings, old.name: kept})
        for state in (state for state in old.states if state not in spelt):
            key = Probability(old.name, state)
            rest._refuse_users(str(key), _asking(old.name, state), old.name)
        return rest.moved(old.name, old.name, spelt)

    def known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self.monitors:
            have = f" The monitors are {listing(self.monitors)}." if self.monitors else ""
            hint = suggestion(name, self.monitors) or have or " Add it with add_monitor."
            raise UnknownName(f"There is no monitor {name!r}.{hint}")
        return name

    def check_free(self, name: str) -> None:
        if text(name, "A monitor's name", blank=False) in self.monitors:
            raise ModelError(
                f"There is already a monitor {name!r}. Choose another name, or change it with "
                "update_monitor."
            )

    def _users(self, uses: Callable[[Syntax], bool]) -> list[str]:
        return [n for n, f in self.formulas().items() if any(map(uses, parse(f).walk()))]

    def _refuse_users(
        self, what: str, uses: Callable[[Syntax], bool], node: str | None = None
    ) -> None:
        if users := self._users(uses):
            raise ModelError(
                f"{what} is used by {listing(users)}. Change or remove those formulas first.", node
            )

    def _rewritten(self, change: Callable[[Syntax], str | None]) -> "Watch":
        return Watch(
            {name: rewritten(formula, change) for name, formula in self.monitors.items()},
            {
                node: {state: rewritten(formula, change) for state, formula in binding.items()}
                for node, binding in self.bindings.items()
            },
        )


def check_probabilities(program: Program, nodes: Nodes) -> None:
    """Point at any `P(...)` that names no state of these nodes."""
    for key, term in program.inputs.items():
        if isinstance(key, Probability):
            try:
                nodes[key.node].index(key.state)
            except UnknownName as error:
                reason = str(error)
                raise program.error(term, reason.replace("There is", "there is", 1)) from None


def _naming(name: str) -> Callable[[Syntax], bool]:
    return lambda part: part.op == "name" and part.value == name


def _asking(node: str, state: str | None = None) -> Callable[[Syntax], bool]:
    return lambda part: (
        part.op == "probability" and part.value.node == node and state in (None, part.value.state)
    )
