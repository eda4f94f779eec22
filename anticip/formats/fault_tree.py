"""Static fault trees in the Open-PSA Model Exchange Format."""

import re
from collections import Counter
from typing import Any

from anticip.errors import AnticipError, listing, suggestion
from anticip.formats import xmltree
from anticip.formats.branches import group_by_branch
from anticip.formats.fault_tree_values import (
    DESCRIPTION,
    YEAR,
    Definition,
    Evaluator,
    Names,
    Quantity,
    Scope,
    not_modelled,
    truth,
)
from anticip.formats.reading import Draft, FilePath, Unreadable, opened, shown, warn_of_placeholders
from anticip.formats.xmltree import Element
from anticip.model import Lifetime, Model
from anticip.model.node import is_finite

PLACEHOLDER = 0.01

_STATES = ("ok", "failed")
_CONTAINERS = ("define-fault-tree", "define-component")
_EVENTS = ("define-gate", "define-basic-event", "define-house-event")
_REFERENCES = ("event", "gate", "basic-event", "house-event")
_IDEMPOTENT = ("and", "or", "nand", "nor")
_BINARY = {"imply": ["failed", "failed", "ok", "failed"], "iff": ["failed", "ok", "ok", "failed"]}


def read_fault_tree(
    path: FilePath,
    *,
    mission_time: float | None = None,
    branches: bool = False,
    encoding: str | None = None,
) -> Model:
    """Read a static Open-PSA fault tree. Every event becomes a node, "ok" or "failed".

    `mission_time`, in hours, is the file's <system-mission-time>; without it a year is assumed.
    It becomes `model.now`, and exponential and Weibull events get a `Lifetime`, so `forecast`
    gives the top event over time. `model.report` names that event and lists what was assumed.
    `branches` groups the nodes by the gates above them, so that a large tree opens as an outline.
    """
    if mission_time is not None and not (is_finite(mission_time) and mission_time >= 0):
        raise AnticipError(f"mission_time must be a number of hours, not {mission_time!r}.")
    with opened(path, encoding) as source:
        root = xmltree.parse(source)
        if root.tag != "opsa-mef":
            raise Unreadable(
                f"its root is <{root.tag}>, and an Open-PSA file's is <opsa-mef>. "
                "For a Bayesian network, use read.",
                root.line,
            )
        model = read(root, source.name, mission_time)
    if branches:
        group_by_branch(model)
    warn_of_placeholders(model, source.name)
    return model


def read(root: Element, source: str, mission_time: float | None = None) -> Model:
    return _Tree(root, source, mission_time).model()


class _Tree:
    def __init__(self, root: Element, source: str, mission_time: float | None) -> None:
        self.draft, self.events, self.mission_time = Draft(source), Names(), mission_time
        self.values = Evaluator(Names(), YEAR if mission_time is None else float(mission_time))
        self.trees = root.all("define-fault-tree")
        about = self.trees[0] if len(self.trees) == 1 else root
        self.draft.about = {"name": about.attributes.get("name"), "notes": about.text_of("label")}
        self._collect(root, (), public=True)
        if not self.events.by_path:
            raise Unreadable("it defines no events. Add a <define-fault-tree>.", root.line)
        self.names = self._node_names()
        self.defined = frozenset(self.names.values())
        self.taken = set(self.defined)
        self.parts = Counter[str]()
        self.timed: dict[str, Quantity] = {}

    def _collect(self, container: Element, scope: Scope, *, public: bool) -> None:
        for child in container.children:
            is_public = child.attributes.get("role", "public" if public else "private") == "public"
            if child.tag in _CONTAINERS:
                self._collect(child, (*scope, child.need("name")), public=is_public)
            elif child.tag == "model-data":
                self._collect(child, scope, public=public)
            elif child.tag in _EVENTS:
                self.events.add(Definition(child, scope, is_public))
            elif child.tag == "define-parameter":
                self.values.parameters.add(Definition(child, scope, is_public))
            elif child.tag not in DESCRIPTION:
                raise not_modelled(child, "Remove it, or write it out as gates and events.")

    def _node_names(self) -> dict[Definition, str]:
        """A public event has its own name, and a private one its path within its tree."""
        short = {
            each: each.path[-1] if each.public else ".".join(each.path[1:] or each.path)
            for each in self.events.by_path.values()
        }
        uses = Counter(short.values())
        return {
            each: name if each.public or uses[name] == 1 else ".".join(each.path)
            for each, name in short.items()
        }

    def model(self) -> Model:
        for definition, name in self.names.items():
            element = definition.element
            attributes = (a for found in element.all("attributes") for a in found.children)
            notes = (f"{a.need('name')}: {a.attributes.get('value', '')}" for a in attributes)
            keywords = self.draft.declare(
                name,
                element.line,
                states=_STATES,
                label=" ".join(element.text_of("label").split()),
                notes="\n".join(notes),
                group=definition.scope[len(self.trees) == 1 :],
                source=f"{self.draft.source}, line {element.line}",
            )
            keywords |= self._numbers(definition, name)
        self._set_clock()
        self._summarise()
        return self.draft.build()

    def _numbers(self, definition: Definition, name: str) -> dict[str, Any]:
        element, body = definition.element, definition.body
        if element.tag == "define-gate":
            if not body:
                raise Unreadable(f"the gate {name} has no formula. Give it one.", element.line)
            return self._formula(body, definition)
        if element.tag == "define-house-event":
            if not body:
                text = f"The house event {name} has no value, and is taken as false."
                self.draft.remark("assumed", text, element.line, name)
            elif body.tag not in ("constant", "bool"):
                raise not_modelled(body, "Give a house event a <constant>.")
            return _certain(bool(body and truth(body)))
        if not body:
            return self._placeholder(name, element.line)
        quantity = self.values.evaluate(body, definition.scope)
        if quantity.curve or quantity.varies:
            self.timed[name] = quantity
        if not 0 <= (chance := quantity.value) <= 1:
            message = f"{name} has the probability {chance:g}. It must be from 0 to 1."
            raise Unreadable(message, body.line)
        return {"role": "fault", "table": [1 - chance, chance]}

    def _set_clock(self) -> None:
        """Set `now`, and give a Lifetime to each event whose curve is read at that time."""
        draft, now = self.draft, self.values.mission_time
        if not self.values.used_mission_time:
            if self.mission_time is not None:
                text = "mission_time= has no effect: no event here uses <system-mission-time>."
                draft.remark("left out", text, None)
            if not self.timed:
                return
            now = Counter(each.own_time or 0 for each in self.timed.values()).most_common(1)[0][0]
            text = f"model.now is {now:,.10g} hours, the time that most timed events state."
            draft.remark("assumed", text, None)
        elif self.mission_time is None:
            text = f"The mission time is {YEAR:,.0f} hours. Pass mission_time= to change it."
            draft.remark("assumed", text, None)
        draft.about["now"], fixed = now, []
        for name, quantity in self.timed.items():
            if quantity.curve and quantity.own_time in (None, now):
                del draft.nodes[name]["table"]
                draft.nodes[name]["dynamics"] = Lifetime(quantity.curve)
            else:
                fixed.append(name)
        if fixed:
            text = (
                f"The probability of {listing(fixed)} stays the same in a forecast: it is not "
                "a plain <exponential> or <Weibull> of the mission time."
            )
            draft.remark("assumed", text, None, *fixed)

    def _placeholder(self, name: str, line: int) -> dict[str, Any]:
        text = f"{name} has no probability in the file, and gets the placeholder {PLACEHOLDER}."
        self.draft.remark("assumed", text, line, name)
        return {"role": "fault", "table": [1 - PLACEHOLDER, PLACEHOLDER], "placeholder": True}

    def _formula(self, formula: Element, gate: Definition) -> dict[str, Any]:
        """The keywords of the node that a formula gives."""
        kind, line = formula.tag, formula.line
        if kind == "constant":
            return _certain(truth(formula))
        if kind in _REFERENCES:
            return {"gate": "or", "parents": [self._input(formula, gate)]}
        if kind not in (*_IDEMPOTENT, *_BINARY, "not", "xor", "atleast", "cardinality"):
            raise not_modelled(formula, "Use and, or, not, xor, nand, nor or atleast.")
        inputs = [self._input(child, gate) for child in formula.children]
        count = 2 if kind in _BINARY else 1 if kind == "not" else len(inputs) or 1
        if len(inputs) != count:
            raise Unreadable(f"<{kind}> has {len(inputs)} inputs. Give it {count}.", line)
        name, times = Counter(inputs).most_common(1)[0]
        if times > 1 and kind not in _IDEMPOTENT:
            raise Unreadable(f"<{kind}> counts {name} {times} times. List it once.", line)
        if kind in _BINARY:
            return {"parents": inputs, "deterministic": _BINARY[kind]}
        if kind == "atleast":
            return _at_least(_bound(formula, "min", 1), inputs)
        if kind == "cardinality":
            least = _bound(formula, "min", 0)
            enough = self._part(gate, line, _at_least(least, inputs))
            too_many = self._part(gate, line, _at_least(_bound(formula, "max", least) + 1, inputs))
            return {"parents": [enough, too_many], "deterministic": ["ok", "ok", "failed", "ok"]}
        return {"gate": kind, "parents": list(dict.fromkeys(inputs))}

    def _input(self, element: Element, gate: Definition) -> str:
        if element.tag not in _REFERENCES:
            return self._part(gate, element.line, self._formula(element, gate))
        name = element.need("name")
        if found := self.events.find(name, gate.scope):
            return self.names[found]
        if element.attributes.get("type", element.tag) != "basic-event" or name in self.defined:
            hint = suggestion(name, self.names.values()) or " Define it."
            raise Unreadable(f"the event {shown(name)} is not defined.{hint}", element.line)
        # The numbers of basic events are often in a file of their own, to be merged with this.
        if name not in self.draft.nodes:
            keywords = self._placeholder(name, element.line)
            self.draft.declare(name, element.line, states=_STATES, **keywords)
        return name

    def _part(self, gate: Definition, line: int, keywords: dict[str, Any]) -> str:
        """Give a nested formula a node, named after its gate."""
        name = owner = self.names[gate]
        while name in self.taken:
            self.parts[owner] += 1
            name = f"{owner} (part {self.parts[owner]})"
        self.taken.add(name)
        group = self.draft.nodes[owner]["group"]
        self.draft.declare(name, line, states=_STATES, group=group, **keywords)
        return name

    def _summarise(self) -> None:
        draft, nodes = self.draft, self.draft.nodes
        inputs = {parent for keywords in nodes.values() for parent in keywords.get("parents", ())}
        gates = [name for each, name in self.names.items() if each.element.tag == "define-gate"]
        tops = [name for name in gates if name not in inputs]
        for name in tops:
            nodes[name]["role"] = "effect"
        basic = sum(keywords.get("role") == "fault" for keywords in nodes.values())
        text = f"{len(gates):,} gates and {basic:,} basic events. Top: {listing(tops) or 'none'}."
        draft.remark("summary", text, None, *tops)
        draft.remarks.insert(0, draft.remarks.pop())


def _certain(value: bool) -> dict[str, Any]:
    return {"table": [float(not value), float(value)]}


def _at_least(k: int, inputs: list[str]) -> dict[str, Any]:
    if not 1 <= k <= len(inputs):
        return _certain(k == 0)
    return {"gate": "k_of_n", "k": k, "parents": inputs}


def _bound(formula: Element, key: str, least: int) -> int:
    word, most = formula.need(key), len(formula.children)
    if not re.fullmatch("[0-9]{1,9}", word) or not least <= int(word) <= most:
        raise Unreadable(
            f"{key} is {shown(word)}. With {most} inputs it must be from {least} to {most}.",
            formula.line,
        )
    return int(word)
