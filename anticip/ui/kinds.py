"""Changing the kind of a node's distribution, keeping as much of its meaning as the kind can."""

import math
from typing import Any

import numpy as np

from anticip.model import Deterministic, Gate, Model, Node, NoisyMax, NoisyOr, Table, reshape
from anticip.model.distributions import Floats

KINDS = {
    Table: "table",
    NoisyOr: "noisy_or",
    NoisyMax: "noisy_max",
    Gate: "gate",
    Deterministic: "deterministic",
}
_COMPARED = 2**16  # entries; larger tables are not built just to compare them


def convert(model: Model, name: str, kind: str) -> bool:
    """Change a node's kind. Returns whether its probabilities are sure to be the same."""
    node = model.nodes[name]
    parents = [model.nodes[parent] for parent in node.parents]
    small = math.prod(len(each.states) for each in (*parents, node)) <= _COMPARED
    before = model.table(name) if small else None
    keywords: dict[str, Any]
    if kind == "table":
        keywords = {"table": model.table(name)}
    elif kind == "deterministic":
        likeliest = np.ravel(model.table(name).argmax(axis=-1))
        keywords = {"deterministic": [node.states[index] for index in likeliest]}
    elif kind == "gate":
        keywords = {"gate": "or"}
    else:
        keywords = _noisy(node, parents, kind)
    model.update(name, **keywords, placeholder=node.placeholder and kind != "gate")
    return kind == "table" or (
        before is not None and np.allclose(before, model.table(name), rtol=1e-6, atol=1e-15)
    )


def _noisy(node: Node, parents: list[Node], kind: str) -> dict[str, Any]:
    """Fit the leak to all parents healthy, and each link to its parent acting alone."""
    size, healthy = node.axis
    order = sorted(range(size), key=lambda index: index != healthy)

    def at_least(kept: list[Node]) -> Floats:
        """P(each state or a worse one), from the mildest on, with the other parents healthy."""
        alone = reshape.with_parents(node, parents, kept).expand([p.axis for p in kept], node.axis)
        return np.cumsum(alone[..., order[::-1]], axis=-1)[..., ::-1]

    def distribution(tail: Floats) -> Floats:
        tail = np.clip(tail, 0, 1)
        tail[..., 0] = 1
        tail = np.minimum.accumulate(tail, axis=-1)
        return np.asarray(-np.diff(tail, append=0) + 0.0)[..., np.argsort(order)]

    if isinstance(node.distribution, Gate) or (node.placeholder and kind == "noisy_or"):
        strength = 1.0 if isinstance(node.distribution, Gate) else reshape.NEW_STRENGTH
        leak = np.zeros(size)
        tails = [np.outer(parent.axis.active * strength, np.ones(size)) for parent in parents]
    else:
        leak = at_least([])
        room = np.where(leak < 1, 1 - leak, 1)
        tails = [(at_least([parent]) - leak) / room for parent in parents]
    links = {p.name: distribution(tail) for p, tail in zip(parents, tails, strict=True)}
    if kind == "noisy_max":
        states = [node.states[index] for index in order]
        return {"noisy_max": links, "leak": distribution(leak), "order": states}
    strengths = {
        parent.name: dict(zip(parent.states, links[parent.name][:, order[-1]], strict=True))
        for parent in parents
    }
    return {"noisy_or": strengths, "leak": distribution(leak)[order[-1]]}
