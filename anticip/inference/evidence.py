"""Findings, and the likelihoods that they stand for."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError, listing
from anticip.inference.layout import Layout
from anticip.model.node import Node


class Not:
    """The finding that a node is in none of these states: `{"pump": Not("broken")}`."""

    def __init__(self, *states: object) -> None:
        self.states = states

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Not) and set(self.states) == set(other.states)

    def __hash__(self) -> int:
        return hash(frozenset(self.states))

    def __repr__(self) -> str:
        return f"Not({', '.join(map(repr, self.states))})"


Evidence = Mapping[str, Any]


def likelihood(node: Node, finding: Any) -> Floats:
    """The weight that a finding gives each state. `None` is no finding."""
    weights = np.zeros(len(node.states))
    if finding is None:
        return weights + 1
    if isinstance(finding, Not):
        weights[[node.index(state) for state in finding.states]] = 1
        return _checked(node, 1 - weights, finding)
    if hasattr(finding, "keys"):  # a dict or a Series, which is read by label
        by_index = {node.index(state): value for state, value in finding.items()}
        if missing := [s for index, s in enumerate(node.states) if index not in by_index]:
            raise EvidenceError(
                f"The likelihoods of {node.name} leave out {listing(missing)}. "
                "Give each state a number: 0 rules it out."
            )
        return _checked(node, [by_index[index] for index in range(len(weights))], finding)
    if (isinstance(finding, Sequence) and not isinstance(finding, str)) or np.ndim(finding):
        return _checked(node, finding, finding)
    weights[node.index(finding)] = 1
    return weights


def _checked(node: Node, values: Any, finding: object) -> Floats:
    try:
        weights = np.array(values)
    except ValueError:
        weights = np.array(None)
    if weights.dtype.kind not in "fiub" or weights.shape != (len(node.states),):
        raise EvidenceError(
            f"The finding on {node.name} must be a state, or a likelihood for each of "
            f"{listing(node.states)}; got {finding!r}. To rule states out, use Not(...)."
        )
    if not (weights.min() >= 0 and weights.max() < math.inf):
        raise EvidenceError(
            f"The likelihoods of {node.name} must be finite and not negative; got {finding!r}."
        )
    return weights.astype(np.float64)


def scaled(weights: Floats) -> tuple[Floats, float]:
    """The weights with a greatest of 1, as the circuit needs, and the log of the divisor."""
    top = float(weights.max()) or 1.0
    return weights / top, math.log(top)


def encode(layout: Layout, evidence: Evidence) -> tuple[Floats, float]:
    """The likelihood of every state, scaled, and the log of the scale."""
    weights = np.empty(layout.width)
    weights.fill(1)
    zeros: list[int] = []
    log_scale = 0.0
    known = layout.ruled_out
    for pair in evidence.items():
        name, finding = pair
        if isinstance(finding, str):
            if (others := known.get(pair)) is None:
                excluded = likelihood(layout.nodes[name], finding) == 0
                others = known[pair] = (np.flatnonzero(excluded) + layout.span(name).start).tolist()
            zeros += others
        else:
            weights[layout.span(name)], scale = scaled(likelihood(layout.nodes[name], finding))
            log_scale += scale
    weights.put(zeros, 0)
    return weights, log_scale


def describe(name: str, finding: object) -> str:
    """A finding as it reads in a message."""
    if isinstance(finding, Not):
        return f"{name} is not {' or '.join(map(str, finding.states))}"
    return f"{name}={finding}"
