"""What becomes of monitors and bindings when models or nodes are merged."""

import itertools
from collections.abc import Mapping

from anticip.model.joining import Joiner
from anticip.model.node import Node
from anticip.model.watch import Watch
from anticip.monitors.program import Program


def matched_states(old: Node, new: Node) -> dict[str, str]:
    """The new names of a node's states when it takes another's: the same, or two by health."""
    if set(old.states) == set(new.states):
        return {}
    sides = (sorted(node.states, key=node.healthy.__eq__) for node in (old, new))
    return dict(zip(*sides, strict=True))


def followed(watch: Watch, old: Node, new: Node) -> Watch:
    """After a node took the name and the states of another."""
    return watch.moved(old.name, new.name, matched_states(old, new))


def fused(
    watch: Watch, nodes: Mapping[str, Node], kept: str, gone: list[str], joiner: Joiner
) -> Watch:
    """After several nodes became one. The first binding among them stays."""
    for name in gone:
        if {kept, name} <= watch.bindings.keys():
            text = f"{kept} keeps its binding, and that of {name} is left out."
            joiner.say("conflict", text, kept)
            watch = watch.without_bindings({name})
        watch = followed(watch, nodes[name], nodes[kept])
    return watch


def joined(first: Watch, later: Watch, joiner: Joiner) -> Watch:
    """Both sets of formulas, each meaning what it did. A node keeps its first binding."""
    if not (first and later):
        return first or later
    # A renamed monitor changes the text of those that use it, which may then differ in turn.
    while name := next(iter(_differing(first, later) + _hiding(later, first)), None):
        later = _set_apart(later, name, first, joiner)
    for name in _hiding(first, later):
        first = _set_apart(first, name, later, joiner)
    for node, binding in later.bindings.items():
        if first.bindings.get(node, binding) != binding:
            joiner.say("conflict", f"{node} is bound twice. The first binding is kept.", node)
    bindings = {**first.bindings, **later.without_bindings(first.bindings).bindings}
    return Watch({**first.monitors, **later.monitors}, bindings)


def _signals(watch: Watch) -> set[object]:
    return set(Program(watch.formulas()).inputs)


def _differing(first: Watch, later: Watch) -> list[str]:
    """The monitors that both have, but with another text, or one whose names mean other things."""
    ours, theirs = (Program(watch.monitors) for watch in (first, later))
    return [
        name
        for name, formula in later.monitors.items()
        if name in first.monitors
        and (first.monitors[name], ours.needs(name).formulas)
        != (formula, theirs.needs(name).formulas)
    ]


def _hiding(watch: Watch, other: Watch) -> list[str]:
    """The monitors that would stand in for a signal of the other's."""
    signals = _signals(other) - other.monitors.keys()
    return [name for name in watch.monitors if name in signals]


def _set_apart(watch: Watch, name: str, other: Watch, joiner: Joiner) -> Watch:
    taken = {*watch.monitors, *other.monitors, *_signals(watch), *_signals(other)}
    new = next(new for n in itertools.count(2) if (new := f"{name}_{n}") not in taken)
    joiner.say(
        "conflict", f"{name!r} means two things in the formulas. One monitor is now {new!r}."
    )
    return watch.with_monitor_renamed(name, new)
