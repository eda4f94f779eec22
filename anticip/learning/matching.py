"""Telling which node a column is, and which state a cell is, however they are spelt."""

import re
from collections.abc import Callable, Hashable, Iterable

from anticip.errors import EvidenceError, listing
from anticip.model.model import Model
from anticip.model.node import Node
from anticip.tables import Cell, as_text, fold, readings
from anticip.tables.cells import tidy

# Signs stay, and so does a dash between digits: -1 is not 1, and 1-2 is not 12.
_JOINT = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W_])|(?<=\d)[ _-]+(?=[^\W\d_])")
_TRUTHS = {"true": ("true", "yes", "1"), "false": ("false", "no", "0")}


def _number(cell: Cell) -> float | None:
    found = set(readings(cell).values())
    return figure.value if len(found) == 1 and not (figure := found.pop()).unit else None


_SPELLINGS: list[Callable[[Cell], Hashable]] = [
    as_text,
    fold,
    lambda cell: _JOINT.sub("", fold(cell)),
    _number,
]


class Names:
    """Finds a name by the strictest spelling that fits any. If that fits two, it is an error."""

    def __init__(self, *ranks: Iterable[tuple[str, str]]) -> None:
        """Each rank holds (spelling, name) pairs, and counts only if those before it don't fit."""
        self._tiers: list[tuple[Callable[[Cell], Hashable], dict[Hashable, list[str]]]] = []
        self._exact: dict[str, str] = {}
        for rank, pairs in enumerate(map(list, ranks)):
            self._exact |= {} if rank else dict(pairs)
            for spell in _SPELLINGS:
                tier: dict[Hashable, list[str]] = {}
                for text, name in pairs:
                    tier.setdefault(spell(tidy(text)), []).append(name)
                self._tiers.append((spell, tier))

    def fitting(self, value: object) -> list[str]:
        if str(value) in self._exact:
            return [self._exact[str(value)]]
        cell = tidy(value)
        for spell, tier in self._tiers:
            if (key := spell(cell)) not in (None, "") and key in tier:
                return tier[key]
        return []

    def find(self, value: object) -> str | None:
        if len(found := self.fitting(value)) > 1:
            raise EvidenceError(f"{value!r} may be any of {listing(found)}. Spell it exactly.")
        return found[0] if found else None


def node_names(model: Model) -> Names:
    """The nodes by their names, else by their labels."""
    nodes = model.nodes.values()
    return Names([(n.name, n.name) for n in nodes], [(n.label, n.name) for n in nodes if n.label])


def state_names(node: Node) -> Names:
    """The states by their names. A spreadsheet's TRUE and FALSE are also yes and no, or 1 and 0."""
    truths = [(w, s) for w, same in _TRUTHS.items() for s in node.states if fold(s) in same]
    return Names([(state, state) for state in node.states], truths)
