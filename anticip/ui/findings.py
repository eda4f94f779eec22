"""Findings and interventions, held by state position so that they survive edits to the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from anticip.errors import EvidenceError
from anticip.inference.evidence import Not, likelihood
from anticip.model import Node
from anticip.model.reshape import match_states

Kind = Literal["is", "not", "likelihood", "do"]


@dataclass(frozen=True)
class Finding:
    """What is said of one node: a weight for each of its states."""

    kind: Kind
    weights: tuple[float, ...]

    @classmethod
    def of(cls, node: Node, given: Any, *, forced: bool = False) -> "Finding":
        """Check anything that `infer` takes as a finding, or as a state to force."""
        if forced:
            given = node.states[node.index(given)]
        weights = tuple(likelihood(node, given).tolist())
        if isinstance(given, Not):
            return cls("not", weights)
        if isinstance(given, str) or not hasattr(given, "__len__"):
            return cls("do" if forced else "is", weights)
        return cls("likelihood", weights)

    def states(self, node: Node) -> list[str]:
        """The states that the finding names."""
        pairs = zip(node.states, self.weights, strict=True)
        return [state for state, weight in pairs if bool(weight) != (self.kind == "not")]

    def value(self, node: Node) -> Any:
        """The finding as `infer` takes it."""
        if self.kind == "likelihood":
            return list(self.weights)
        return Not(*self.states(node)) if self.kind == "not" else self.states(node)[0]

    def words(self, node: Node) -> str:
        if self.kind == "likelihood":
            return "likelihood " + " : ".join(f"{weight:g}" for weight in self.weights)
        lead = {"is": "", "not": "not ", "do": "forced to "}[self.kind]
        return lead + " or ".join(self.states(node))

    def moved(self, old: Node, new: Node) -> "Finding | None":
        """The same finding after the node's states were edited, if it still means something."""
        if old.states == new.states:
            return self
        mapping = match_states(old.states, new.states)
        if self.kind == "likelihood" and None in mapping:
            return None
        fill = float(self.kind == "not")
        weights = tuple(fill if index is None else self.weights[index] for index in mapping)
        says_something = any(weights) and not (self.kind == "not" and all(weights))
        return Finding(self.kind, weights) if says_something else None


Findings = Mapping[str, Finding]


def checked(nodes: Mapping[str, Node], given: Any, *, forced: bool) -> dict[str, Finding]:
    """The findings that the `do` of `infer` stands for if `forced`, else its `evidence`."""
    if not isinstance(given, Mapping | None):
        raise EvidenceError(f"Expected a dict from nodes to states, not {given!r:.80}.")
    pairs = [(nodes[name], value) for name, value in (given or {}).items()]
    return {
        node.name: Finding.of(node, value, forced=forced)
        for node, value in pairs
        if value is not None
    }


def successors(old: Sequence[Node], new: Sequence[Node]) -> dict[str, Node]:
    """What each node became in an edit. A renamed node keeps its place and its distribution."""
    after = {node.name: node for node in new}
    before = {node.name for node in old}
    found = {name: after[name] for name in before if name in after}
    for was, now in zip(old, new, strict=False):
        if (
            was.name not in after
            and now.name not in before
            and was.distribution is now.distribution
        ):
            found[was.name] = now
    return found


def arguments(findings: Findings, nodes: Mapping[str, Node], *, forced: bool) -> dict[str, Any]:
    """The `do` of `infer` if `forced`, else its `evidence`."""
    return {
        name: finding.value(nodes[name])
        for name, finding in findings.items()
        if (finding.kind == "do") == forced
    }
