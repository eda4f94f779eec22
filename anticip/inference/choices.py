"""Reading the keywords that choose nodes: `faults=` and `target=`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.errors import EvidenceError, ModelError
from anticip.inference.evidence import Not, describe, likelihood
from anticip.model import Model, Node
from anticip.model.keywords import names

Chosen = Iterable[str] | str | None
Aim = str | tuple[str, object]


def named(model: Model, chosen: Iterable[str] | str, keyword: str) -> list[Node]:
    listed = (chosen,) if isinstance(chosen, str) else names(chosen, "node", keyword)
    nodes = model.nodes
    return [nodes[name] for name in listed]


def faults_of(model: Model, faults: Chosen = None) -> list[Node]:
    """The chosen nodes, by default every cause and fault. There is at least one."""
    if faults is None:
        found = [node for node in model.nodes.values() if node.is_health]
    else:
        found = named(model, faults, "faults=")
    if not found:
        raise ModelError(
            "There are no faults to look for. Give some nodes the role 'fault' or 'cause', "
            "or name them with faults=."
        )
    return found


class Target(NamedTuple):
    """The belief that a node is in one of some states."""

    node: Node
    states: NDArray[np.bool_]

    @classmethod
    def of(cls, nodes: Mapping[str, Node], target: object) -> "Target":
        """From a name, for its being unhealthy; `(name, state)`; or `(name, Not(...))`."""
        match target:
            case str(name):
                return cls(nodes[name], nodes[name].axis.active)
            case (str(name), Not() as others):
                return cls(nodes[name], likelihood(nodes[name], others) > 0)
            case (str(name), state):
                node = nodes[name]
                return cls(node, np.arange(len(node.states)) == node.index(state))
        raise EvidenceError(
            f"target= must be a node, or a pair such as ('pump', 'broken'); got {target!r:.80}."
        )

    @property
    def finding(self) -> object:
        """The target as `infer` takes a finding."""
        if self.states.sum() == 1:
            return self.node.states[int(self.states.argmax())]
        return Not(*(self.node.states[index] for index in np.flatnonzero(~self.states)))

    def __repr__(self) -> str:
        return describe(self.node.name, self.finding)
