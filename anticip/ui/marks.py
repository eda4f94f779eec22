"""Nodes that a panel points out on the canvas."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from anticip.ui.scene import Card


class Mark(NamedTuple):
    """Some nodes, how they look, and what the legend says of them."""

    label: str
    names: Sequence[str]
    look: Literal["dim", "blue", "orange", "green"]


def marked(cards: Iterable[Card], marks: Sequence[Mark]) -> dict[str, Any]:
    """The legend, and each marked card's look. A group is dimmed only if all of it is."""
    looks = {name: mark.look for mark in marks for name in mark.names}
    found = {}
    for card in cards if looks else ():
        inside = [looks.get(name) for name in card.members or [card.id]]
        lit = [look for look in inside if look and look != "dim"]
        if lit or all(inside):
            found[card.id] = lit[0] if lit else "dim"
    return {"legend": [(mark.label, mark.look) for mark in marks if mark.names], "looks": found}
