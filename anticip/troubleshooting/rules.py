"""What counts as a fault and as a test, and what an action costs."""

import math
import statistics
from collections.abc import Iterable
from typing import Literal, get_args

from anticip.errors import ModelError
from anticip.model import Model, Node
from anticip.model.keywords import names

Kind = Literal["sense", "fix", "replace"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Chosen = Iterable[str] | str | None


def _named(model: Model, chosen: Iterable[str] | str, keyword: str) -> list[Node]:
    listed = (chosen,) if isinstance(chosen, str) else names(chosen, "node", keyword)
    nodes = model.nodes
    return [nodes[name] for name in listed]


def faults_of(model: Model, faults: Chosen = None) -> list[Node]:
    """The chosen nodes, by default every cause and fault. There is at least one."""
    if faults is None:
        found = [node for node in model.nodes.values() if node.is_health]
    else:
        found = _named(model, faults, "faults=")
    if not found:
        raise ModelError(
            "There are no faults to look for. Give some nodes the role 'fault' or 'cause', "
            "or name them with faults=."
        )
    return found


def tests_of(model: Model, tests: Chosen = None) -> list[Node]:
    """The chosen nodes, by default every node with the role "test". There may be none."""
    if tests is None:
        return [node for node in model.nodes.values() if node.role == "test"]
    return _named(model, tests, "tests=")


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
