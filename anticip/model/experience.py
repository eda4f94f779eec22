"""A model's cases and relations, and how they follow its nodes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from anticip.model.case import Term, spelt
from anticip.model.casebase import CaseBase
from anticip.model.node import Node
from anticip.model.relations import End, Relations
from anticip.model.reshape import match_states


@dataclass(frozen=True)
class Experience:
    """What is removed from the model stays in the cases' notes, and in relations as a concept."""

    cases: CaseBase = field(default_factory=CaseBase)
    relations: Relations = field(default_factory=Relations)

    def __bool__(self) -> bool:
        return bool(self.cases or self.relations)

    def moved(self, old: Node, new: str, states: Mapping[str, str] | None = None) -> "Experience":
        """After a node, or some of its states, got another name."""
        terms = {(old.name, s): (new, (states or {}).get(s, s)) for s in old.states}
        return self._following(terms, {old.name: new})

    def restated(self, old: Node, new: Node) -> "Experience":
        """After a node's states were renamed, added or removed."""
        if old.states == new.states:
            return self
        terms: dict[Term, Term | None] = {(old.name, state): None for state in old.states}
        for was, state in zip(match_states(old.states, new.states), new.states, strict=True):
            if was is not None:
                terms[old.name, old.states[was]] = new.name, state
        return self._following(terms, {})

    def without_nodes(self, nodes: Iterable[Node]) -> "Experience":
        return self._following({(n.name, state): None for n in nodes for state in n.states}, {})

    def _following(
        self, terms: Mapping[Term, Term | None], names: Mapping[str, str]
    ) -> "Experience":
        if not self:
            return self

        def end(old: End) -> End:
            return (
                names.get(old, old) if isinstance(old, str) else terms.get(old, old) or spelt(old)
            )

        changed = {old: new for old, new in terms.items() if old != new}
        return Experience(self.cases.moved(changed), self.relations.moved(end))
