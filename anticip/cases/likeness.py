"""How alike two findings are, by the paths between them in the semantic network."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from anticip.errors import AnticipError
from anticip.model import Node
from anticip.model.case import Term, spelt
from anticip.model.relations import End, Relation, Relations, spelt_end

MOST_PATHS = 50_000  # from one finding


@dataclass(frozen=True)
class Path:
    """Relations that lead from one finding to another. `forward` says which way each is taken."""

    relations: tuple[Relation, ...]
    forward: tuple[bool, ...]
    strength: float

    def steps(self) -> Iterator[tuple[str, Relation, bool, str]]:
        """Each relation between the end that it leaves and the end that it reaches."""
        for each, forward in zip(self.relations, self.forward, strict=True):
            near, far = (each.source, each.target)[:: 1 if forward else -1]
            yield spelt_end(near), each, forward, spelt_end(far)

    def __str__(self) -> str:
        said = ""
        for near, each, forward, far in self.steps():
            link = f"{each.kind} {each.strength:g}"
            said += f"{'' if said else near} {f'—{link}→' if forward else f'←{link}—'} {far}"
        return said


@dataclass(frozen=True)
class Likeness:
    """The paths between two findings, the strongest first."""

    paths: tuple[Path, ...]
    value: float

    @classmethod
    def of(cls, paths: list[Path]) -> "Likeness":
        ordered = tuple(sorted(paths, key=lambda path: -path.strength))
        return cls(ordered, 1 - math.prod(1 - path.strength for path in ordered))


_Place = frozenset[End]  # the findings that an end stands for, or just a concept


class Semantics:
    """A model's relations, followed either way. What is found from a finding is remembered."""

    def __init__(self, nodes: Mapping[str, Node], relations: Relations, threshold: float) -> None:
        self._threshold = threshold
        self._links = defaultdict[End, dict[tuple[Relation, bool], tuple[_Place, _Place]]](dict)
        self._found: dict[Term, dict[Term, Likeness]] = {}
        for each in relations:
            source, target = _place(nodes, each.source), _place(nodes, each.target)
            for near, far, forward in ((source, target, True), (target, source, False)):
                for member in near:
                    self._links[member][each, forward] = near, far

    def around(self, finding: Term) -> Mapping[Term, Likeness]:
        """The other findings that some loop-free path above the threshold reaches."""
        if finding not in self._found:
            reached = defaultdict[Term, list[Path]](list)
            for count, (path, place) in enumerate(self._paths(finding)):
                if count == MOST_PATHS:
                    raise AnticipError(
                        f"Over {MOST_PATHS:,} paths of relations from {spelt(finding)} are "
                        f"stronger than {self._threshold:g}. Raise threshold=, or weaken or "
                        "remove some relations."
                    )
                for member in place:
                    if not isinstance(member, str):
                        reached[member].append(path)
            self._found[finding] = {term: Likeness.of(paths) for term, paths in reached.items()}
        return self._found[finding]

    def _paths(self, finding: Term) -> Iterator[tuple[Path, _Place]]:
        start: _Place = frozenset([finding])
        stack = [(Path((), (), 1.0), start, start)]
        while stack:
            path, here, visited = stack.pop()
            links = {k: v for member in sorted(here) for k, v in self._links[member].items()}
            for (each, forward), (near, far) in links.items():
                strength = path.strength * each.strength
                if strength > self._threshold and far.isdisjoint(visited):
                    longer = Path((*path.relations, each), (*path.forward, forward), strength)
                    yield longer, far
                    stack.append((longer, far, visited | near | far))


def _place(nodes: Mapping[str, Node], end: End) -> _Place:
    if isinstance(end, str) and end in nodes:
        return frozenset((end, state) for state in nodes[end].states if state != nodes[end].healthy)
    return frozenset([end])
