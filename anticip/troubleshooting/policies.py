"""The policies: which part to inspect, or which test to run, next."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, listing, suggestion
from anticip.model import Lifetime, Model, Node
from anticip.temporal.persistence import aged

Policy = Literal["random", "network", "survival", "hybrid", "probability_over_cost", "look_ahead"]
POLICIES: tuple[Policy, ...] = get_args(Policy)
BLIND: tuple[Policy, ...] = ("random", "survival")
"""These heed no finding but those on the parts themselves."""
CERTAIN = 1 - 1e-9
_USUAL_HAZARD = 0.01


def one_of(name: object, policies: Sequence[str]) -> str:
    if not isinstance(name, str) or name not in policies:
        hint = suggestion(name, policies)
        raise AnticipError(f"There is no policy {name!r}. They are {listing(policies)}.{hint}")
    return name


def priorities(policy: str, chances: Floats, costs: Floats, uniform: Floats) -> Floats:
    """What the inspecting policies rank the parts by. A part that is ruled out comes last."""
    scores = uniform if policy == "random" else chances
    if policy == "probability_over_cost":
        scores = chances / np.maximum(costs, 1e-9 * costs.min(initial=1, where=costs > 0))
    return np.where(chances > 0, scores, -1)


def without_age(node: Node) -> Floats:
    """The prior of an ageing part by its table. If that leaves no doubt, about 1% have failed."""
    table = node.distribution.expand([], node.axis)
    return table if 0 < table[node.axis.healthy] < 1 else aged(node, np.array(_USUAL_HAZARD))


def ageless(model: Model) -> Model:
    """The model as the network-only policy sees it, without its lifetimes. Don't edit it."""
    revision, found = model.derived.get(__name__, (None, model))
    if revision != model.revision:
        found = model.copy()
        for name, node in model.nodes.items():
            if isinstance(node.dynamics, Lifetime):
                found.update(name, dynamics=None, table=without_age(node))
        model.derived[__name__] = model.revision, found
    assert isinstance(found, Model)
    return found
