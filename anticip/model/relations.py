"""The semantic network: typed, weighted relations between nodes, their states, and concepts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from anticip.errors import ModelError
from anticip.model.case import Term, spelt
from anticip.model.keywords import text
from anticip.model.node import Node, is_finite

if TYPE_CHECKING:
    import networkx

End = str | Term
"""A node, which stands for its being unhealthy; a node in one state; or a concept."""


def spelt_end(end: End) -> str:
    return end if isinstance(end, str) else spelt(end)


@dataclass(frozen=True)
class Relation:
    """`source` is related to `target`, as in "lights implies smell"."""

    source: End
    target: End
    kind: str
    strength: float

    @property
    def key(self) -> tuple[End, End, str]:
        return self.source, self.target, self.kind

    def __str__(self) -> str:
        return f"{spelt_end(self.source)} {self.kind} {spelt_end(self.target)} ({self.strength:g})"


class Relations(tuple[Relation, ...]):
    """A model's relations, in the order made. No two have the same ends and kind."""

    __slots__ = ()

    def including(self, relations: Iterable[Relation]) -> "Relations":
        """With more relations. One that is there already takes the new strength."""
        return Relations({each.key: each for each in (*self, *relations)}.values())

    def moved(self, change: Callable[[End], End]) -> "Relations":
        """With other ends. Of those that become one the first stays, and a loop goes."""
        kept: dict[object, Relation] = {}
        for old in self:
            new = replace(old, source=change(old.source), target=change(old.target))
            if new.source != new.target:
                kept.setdefault(new.key, new)
        return self if tuple(kept.values()) == self else Relations(kept.values())

    def concepts(self, nodes: Mapping[str, Node]) -> list[str]:
        """The ends that are no node and no state."""
        ends = (end for each in self for end in (each.source, each.target))
        return list({end: None for end in ends if isinstance(end, str) and end not in nodes})

    def to_networkx(self) -> "networkx.MultiDiGraph[End]":
        """An edge for each relation, keyed by its kind, with its `strength`."""
        import networkx

        graph: networkx.MultiDiGraph[End] = networkx.MultiDiGraph()
        for each in self:
            graph.add_edge(*each.key, strength=each.strength)
        return graph

    def __repr__(self) -> str:
        more = [f"... and {len(self) - 40:,} more"] * (len(self) > 40)
        return "\n  ".join([f"Relations: {len(self):,}", *map(str, self[:40]), *more])


def checked_end(nodes: Mapping[str, Node], end: object) -> End:
    if isinstance(end, tuple | list) and len(end) == 2 and isinstance(end[0], str):
        node = nodes[end[0]]
        return node.name, node.states[node.index(end[1])]
    if not isinstance(end, str):
        raise ModelError(
            f"An end of a relation must be a node, a (node, state) or a concept, not {end!r:.80}."
        )
    return text(end, "A concept", blank=False)


def checked_relation(
    nodes: Mapping[str, Node], source: object, target: object, kind: object, strength: object
) -> Relation:
    ends = checked_end(nodes, source), checked_end(nodes, target)
    if ends[0] == ends[1]:
        raise ModelError(f"That relates {spelt_end(ends[0])} to itself. Choose two ends.")
    if not is_finite(strength) or not 0 < strength <= 1:
        raise ModelError(f"A relation's strength must be above 0 and at most 1, not {strength!r}.")
    return Relation(*ends, text(kind, "A relation's kind", blank=False), float(strength))
