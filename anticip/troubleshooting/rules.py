"""What counts as a fault and as a test, and what an action costs."""

import math
import statistics
from typing import Literal, get_args

from anticip.inference.choices import Chosen, faults_of, named
from anticip.model import Model, Node

__all__ = [
    "KINDS",
    "Chosen",
    "Kind",
    "Prices",
    "faults_of",
    "is_assumed",
    "least_repair",
    "tests_of",
]

Kind = Literal["sense", "fix", "replace"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def tests_of(model: Model, tests: Chosen = None) -> list[Node]:  # noqa: PT028
    """The chosen nodes, by default every node with the role "test". There may be none."""
    if tests is None:
        return [node for node in model.nodes.values() if node.role == "test"]
    return named(model, tests, "tests=")


class Prices:
    """What each action costs, with a stand-in where the model doesn't say.

    A part that has a cost for only one kind of repair costs the same for the other. Any other
    unknown cost is the median of the positive costs of that action: on nodes of the same kind
    (health nodes, or the rest), else on any node. With none at all, it is 1.
    """

    def __init__(self, model: Model) -> None:
        self._nodes = list(model.nodes.values())
        self._usual: dict[tuple[Kind, bool], float] = {}

    def of(self, node: Node, kind: Kind = "sense") -> float:
        cost = _given(node, kind)
        if cost is not None:
            return cost
        key = kind, node.is_health
        if key not in self._usual:
            known = [(n.is_health, cost) for n in self._nodes if (cost := _given(n, kind))]
            alike = [cost for is_health, cost in known if is_health == node.is_health]
            self._usual[key] = statistics.median(alike or [cost for _, cost in known] or [1.0])
        return self._usual[key]


def least_repair(part: Node) -> float:
    """The cost of the cheaper repair, or infinity if the model gives none."""
    given = (part.costs.fix, part.costs.replace)
    return min((cost for cost in given if cost is not None), default=math.inf)


def is_assumed(node: Node, kind: Kind = "sense") -> bool:
    """Whether `Prices` gives a stand-in for this cost."""
    return getattr(node.costs, kind) is None


def _given(node: Node, kind: Kind) -> float | None:
    costs = node.costs
    if kind == "sense":
        return costs.sense
    own, other = (costs.fix, costs.replace) if kind == "fix" else (costs.replace, costs.fix)
    return other if own is None else own
