"""What each page of the Cases panel shows, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anticip.cases.result import Match, Recall
from anticip.cases.retrieval import Reason
from anticip.model import Case, CaseBase, Model, Node
from anticip.model.case import Term, spelt
from anticip.model.casebase import Part
from anticip.model.relations import End, spelt_end
from anticip.ui.readings import probability
from anticip.ui.scene import title_of
from anticip.ui.wording import fault_title, rise

Nodes = Mapping[str, Node]
_MOST_SUSPECTS, _MOST_PATHS, _MOST_LISTED = 5, 3, 30
_KINDS = ("implies", "causes", "is a sign of", "occurs with", "resembles", "is part of")


def _finding(nodes: Nodes, term: Term) -> str:
    return f"{title_of(nodes[term[0]])}: {term[1]}"


def _reason(nodes: Nodes, reason: Reason) -> dict[str, Any]:
    paths = [
        {
            "strength": f"{path.strength:.2f}",
            "steps": [(each.kind, forward, far) for _, each, forward, far in path.steps()],
        }
        for path in reason.paths[:_MOST_PATHS]
    ]
    return {
        "kind": reason.kind,
        "like": reason.like and _finding(nodes, reason.like),
        "likeness": f"{reason.likeness:.0%}",
        "now": reason.now,
        "paths": paths,
        "morePaths": len(reason.paths) - len(paths),
    }


def _case(nodes: Nodes, case: Case, opened: str | None, match: Match | None) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "name": case.name,
        "synthetic": case.synthetic,
        "similarity": match and match.similarity,
        "confirmed": [(term, fault_title(nodes, term)) for term in case.confirmed.items()],
    }
    if case.name == opened:
        reasons = {each.finding: _reason(nodes, each) for each in match.reasons} if match else {}
        shown["opened"] = {
            "solution": case.solution,
            "notes": case.notes,
            "caveat": match.caveat if match else "",
            "findings": [
                {
                    "node": term[0],
                    "text": _finding(nodes, term),
                    "relevance": f"{case.relevance[term[0]]:g}",
                    "reason": reasons.get(term),
                }
                for term in reasons or case.findings.items()
            ],
        }
    return shown


def causes(nodes: Nodes, terms: Sequence[Term]) -> list[tuple[Term, str]]:
    """What can be confirmed: the suspects, or in a model with none, any unhealthy state."""
    rest = ((n.name, s) for n in nodes.values() for s in n.states if s != n.healthy)
    return [(term, fault_title(nodes, term)) for term in terms or rest]


def similar(found: Recall, opened: str | None) -> dict[str, Any]:
    nodes, suspects = found.network.nodes, found.suspects
    # The network's favourite stays in view, however far the cases have pushed it down.
    ranked = [s for i, s in enumerate(suspects) if i < _MOST_SUSPECTS or s.network_rank == 1]
    return {
        "ranking": [
            {
                "node": each.node,
                "text": fault_title(nodes, each[:2]),
                "values": (each.fused, each.network),
                "figures": (probability(each.fused), probability(each.network)),
                "ratio": rise(each.fused / each.prior) if each.prior else "",
                "networkRank": each.network_rank,
            }
            for each in ranked
        ],
        "cases": [_case(nodes, each.case, opened, each) for each in found.matches],
        "causes": causes(nodes, [each[:2] for each in suspects]),
        "exact": found.exact,
    }


def library(model: Model, search: str, opened: str | None) -> dict[str, Any]:
    """The latest cases that hold every word of the search."""
    cases, kept = model.cases, np.ones(len(model.cases), bool)
    for word in search.casefold().split():
        kept &= _holding(cases, word)
    rows = np.flatnonzero(kept)[::-1]
    return {
        "cases": [_case(model.nodes, cases[i], opened, None) for i in rows[:_MOST_LISTED].tolist()],
        "found": len(rows),
    }


def _holding(cases: CaseBase, word: str) -> np.ndarray:
    texts = (t for b in cases.blocks for t in zip(b.names, b.solutions, b.notes, strict=True))
    found = np.array([word in "\n".join(each).casefold() for each in texts], bool)
    parts: tuple[Part, ...] = ("findings", "confirmed")
    for part in parts:
        for term in cases.terms(part):
            if word in spelt(term).casefold():
                found[cases.column(part, term)[0]] = True
    return found


def ends_of(model: Model) -> dict[str, End]:
    """The ends that a relation may have, by the text that stands for each."""
    states = [(node.name, state) for node in model.nodes.values() for state in node.states]
    concepts = model.relations.concepts(model.nodes)
    return {name: name for name in (*model.nodes, *concepts)} | {
        spelt(term): term for term in states if spelt(term) not in model.nodes
    }


def relations(model: Model) -> dict[str, Any]:
    concepts = set(model.relations.concepts(model.nodes))
    return {
        "relations": [
            {
                "key": each.key,
                "ends": [(spelt_end(end), end in concepts) for end in each.key[:2]],
                "strength": f"{each.strength:g}",
            }
            for each in reversed(model.relations)
        ],
        "ends": list(ends_of(model)),
        "kinds": list(dict.fromkeys([*(each.kind for each in model.relations), *_KINDS])),
    }
