"""A past case: what was seen, what turned out to be wrong, and what was done."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np

from anticip.errors import ModelError, listing, suggestion
from anticip.model.keywords import text
from anticip.model.node import Node, is_finite

Term = tuple[str, str]
"""A node and one of its states."""
MAX_RELEVANCE = 1e12


def spelt(term: Term) -> str:
    return f"{term[0]}={term[1]}"


class CaseOptions(TypedDict, total=False):
    """What `Model.add_case` takes after the findings."""

    confirmed: Mapping[str, Any]
    relevance: Mapping[str, float]
    solution: str
    notes: str
    synthetic: bool
    name: str


class CaseKeywords(CaseOptions, total=False):
    findings: Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Case:
    """One case. `Model.add_case` describes the fields, and `Model.update_case` changes them."""

    name: str
    findings: Mapping[str, str]
    confirmed: Mapping[str, str] = field(default_factory=dict)
    relevance: Mapping[str, float] = field(default_factory=dict)
    solution: str = ""
    notes: str = ""
    synthetic: bool = False

    def keywords(self) -> dict[str, Any]:
        """The keywords with which `add_case` would make this case, without the defaults."""
        relevance = {node: weight for node, weight in self.relevance.items() if weight != 1}
        given = {**vars(self), "relevance": relevance}
        return {key: value for key, value in given.items() if value or key == "findings"}

    def __repr__(self) -> str:
        seen, found = (
            listing(map(spelt, part.items())) for part in (self.findings, self.confirmed)
        )
        mark = " (synthetic)" * self.synthetic
        return (
            f"<Case {self.name!r}{mark}: {seen or 'no findings'}; confirmed {found or 'nothing'}>"
        )


def checked_case(nodes: Mapping[str, Node], keywords: Mapping[str, Any]) -> Case:
    """The case that some keywords describe. They include its name."""
    for keyword in keywords.keys() - (known := CaseKeywords.__annotations__).keys():
        hint = suggestion(keyword, known) or " See help(Model.add_case)."
        raise ModelError(f"A case has no keyword {keyword!r}.{hint}")
    findings, confirmed = (_states(nodes, keywords, key) for key in ("findings", "confirmed"))
    for name, state in confirmed.items():
        if findings.get(name, state) != state:
            raise ModelError(
                f"The case has {name} seen as {findings[name]!r} and confirmed as {state!r}. "
                "Keep one of them.",
                name,
            )
    solution, notes = (text(keywords.get(k, ""), f"A case's {k}") for k in ("solution", "notes"))
    if not (findings or confirmed or solution or notes):
        raise ModelError("The case is empty. Give it findings, as in {'lights': 'off'}.")
    if not isinstance(synthetic := keywords.get("synthetic", False), bool | np.bool_):
        raise ModelError(f"synthetic= must be True or False, not {synthetic!r}.")
    name = text(keywords["name"], "A case's name", blank=False)
    relevance = dict.fromkeys(findings, 1.0)
    for node, weight in _mapping(keywords, "relevance", "numbers").items():
        if node not in findings:
            raise ModelError(
                f"{node!r} has a relevance, but is no finding of the case."
                + (suggestion(node, findings) or " Leave it out.")
            )
        relevance[node] = checked_relevance(node, weight)
    return Case(name, findings, confirmed, relevance, solution, notes, bool(synthetic))


def checked_relevance(node: str, weight: object) -> float:
    if not is_finite(weight) or not 0 <= weight <= MAX_RELEVANCE:
        raise ModelError(
            f"The relevance of {node} must be a number from 0 to {MAX_RELEVANCE:g}, not {weight!r}."
        )
    return float(weight)


def _mapping(keywords: Mapping[str, Any], key: str, values: str) -> Mapping[str, Any]:
    given = keywords.get(key)
    if not isinstance(given, Mapping | None):
        raise ModelError(
            f"A case's {key} must be a dict from nodes to {values}, not {given!r:.80}."
        )
    return given or {}


def _states(nodes: Mapping[str, Node], keywords: Mapping[str, Any], key: str) -> dict[str, str]:
    found = {}
    for name, state in _mapping(keywords, key, "states").items():
        node = nodes[name]
        if not (state is None or np.isscalar(state)):
            raise ModelError(
                f"A case holds only states, and {name} is given {state!r:.80}. "
                f"Choose among {listing(node.states)}, or leave it out.",
                name,
            )
        if state is not None:
            found[node.name] = node.states[node.index(state)]
    return found
