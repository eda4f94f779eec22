"""The edits of a model's cases and relations."""

import difflib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from anticip.errors import AnticipWarning, ModelError, UnknownName
from anticip.model.case import Case, CaseKeywords, CaseOptions, checked_case
from anticip.model.casebase import CaseBase, free_names, name_taken
from anticip.model.relations import End, Relations, checked_end, checked_relation, spelt_end
from anticip.model.state import State


class Casework(State):
    """The part of `Model` that holds experience."""

    @property
    def cases(self) -> CaseBase:
        """The past cases, by position or by name."""
        return self._about.experience.cases

    @property
    def relations(self) -> Relations:
        """The semantic network, through which `recall` likens different findings."""
        return self._about.experience.relations

    def add_case(self, findings: Mapping[str, Any], **options: Unpack[CaseOptions]) -> Case:
        """Keep a case for `recall`. `findings` maps nodes to the states that were seen.

        - `confirmed`: nodes and the states that they turned out to be in.
        - `relevance`: how much each finding matters to this case, by node. The default is 1.
        - `solution`, `notes`: what was done, and anything else.
        - `synthetic`: True if it was made up or simulated.
        - `name`: by default "case 1", "case 2" and so on.
        """
        with self.lock:
            name = next(free_names(self.cases, len(self.cases) + 1))
            case = checked_case(self._nodes, {"name": name, **options, "findings": findings})
            self._experience(cases=self.cases.joined(CaseBase.of([case])))
            return self.cases[-1]

    def add_cases(self, cases: Iterable[Case | CaseKeywords]) -> None:
        """Keep many cases as one edit: another model's, or the keywords of `add_case` for each."""
        with self.lock:
            if isinstance(cases, CaseBase):
                for node, state in (*cases.terms("findings"), *cases.terms("confirmed")):
                    self._nodes[node].index(state)
            else:
                cases = CaseBase.of(self._checked(cases))
            self._experience(cases=self.cases.joined(cases))

    def _checked(self, cases: Iterable[Case | CaseKeywords]) -> list[Case]:
        if not isinstance(cases, Iterable) or isinstance(cases, Mapping | str):
            raise ModelError(f"add_cases takes a list of cases, not {cases!r:.80}.")
        taken, checked = set(self.cases.names), []
        names = free_names(taken, len(taken) + 1)
        for number, given in enumerate(cases, 1):
            keywords = vars(given) if isinstance(given, Case) else given
            if not isinstance(keywords, Mapping):
                raise ModelError(
                    f"Each case must be a dict of add_case's keywords, not {given!r:.80}. "
                    "For a table, use read_cases."
                )
            try:
                name = keywords["name"] if "name" in keywords else next(names)
                checked.append(case := checked_case(self._nodes, {**keywords, "name": name}))
                if case.name in taken:
                    raise name_taken(case.name)
            except ModelError as error:
                raise type(error)(f"Case {number:,} of those given: {error}", error.node) from None
            taken.add(case.name)
        return checked

    def update_case(self, name: str, /, **keywords: Unpack[CaseKeywords]) -> Case:
        """Change a case, with `findings=` and the keywords of `add_case`."""
        with self.lock:
            old = self.cases[self.cases.position(name)]
            case = checked_case(self._nodes, {**vars(old), "relevance": {}, **keywords})
            if "relevance" not in keywords:
                case = replace(
                    case, relevance={n: old.relevance.get(n, 1.0) for n in case.findings}
                )
            self._experience(cases=self.cases.replaced(name, case))
            return self.cases[case.name]

    def remove_case(self, *names: str) -> None:
        with self.lock:
            self._experience(cases=self.cases.without(names))

    def relate(
        self, source: End, target: End, kind: str = "resembles", strength: float = 0.9
    ) -> None:
        """Say that two things are related, or change the strength of that relation.

        An end is a node, which stands for its being unhealthy; a `(node, state)`; or any other
        name, which is a concept. `kind` is free text, such as "implies" or "is a sign of".
        """
        with self.lock:
            relation = checked_relation(self._nodes, source, target, kind, strength)
            for concept in Relations([relation]).concepts(self._nodes):
                close = difflib.get_close_matches(concept[:200], self._nodes, n=1, cutoff=0.82)
                if close and concept not in self.relations.concepts(self._nodes):
                    said = f"{concept!r} is no node, so it is a concept. Did you mean {close[0]!r}?"
                    warnings.warn(said, AnticipWarning, stacklevel=2)
            self._experience(relations=self.relations.including([relation]))

    def unrelate(self, source: End, target: End, kind: str | None = None) -> None:
        """Remove the relation of this kind from `source` to `target`, or those of every kind."""
        with self.lock:
            ends = checked_end(self._nodes, source), checked_end(self._nodes, target)
            rest = Relations(r for r in self.relations if r.key != (*ends, kind or r.kind))
            if len(rest) == len(self.relations):
                raise UnknownName(
                    f"There is no relation{f' {kind!r}' if kind else ''} from "
                    f"{spelt_end(ends[0])} to {spelt_end(ends[1])}. See model.relations."
                )
            self._experience(relations=rest)

    def _experience(self, **changes: Any) -> None:
        with self._editing():
            experience = replace(self._about.experience, **changes)
            self._about = replace(self._about, experience=experience)
