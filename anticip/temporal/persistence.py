"""Which nodes carry a state through time, and which are drawn afresh at each instant."""

from dataclasses import replace

import numpy as np

from anticip.circuit.factors import Floats, components
from anticip.errors import EvidenceError, ModelError, listing
from anticip.inference.layout import Layout
from anticip.inference.network import Network
from anticip.model import Lifetime, Node, Table
from anticip.temporal.history import History


def fault_shares(node: Node) -> Floats:
    """How the failures of a root are shared among its states."""
    active = node.axis.active
    shares = node.distribution.expand([], node.axis) * active
    return np.asarray(shares / shares.sum() if shares.any() else active / active.sum())


def alive_and_failed(hazards: Floats) -> tuple[Floats, Floats]:
    # Below 1e-300 float64 runs out of digits, so that counts as failed.
    logs = np.where(hazards > 690, -np.inf, -hazards)
    return np.exp(logs), -np.expm1(logs)


def aged(node: Node, hazards: Floats) -> Floats:
    """A root's distribution after each cumulative hazard."""
    alive, failed = alive_and_failed(np.asarray(hazards)[..., None])
    return np.where(node.axis.active, failed * fault_shares(node), alive)


def at_age(node: Node, time: float = 0.0) -> Node:
    """The node without dynamics: a Lifetime as it is at a time, and any other as it starts."""
    if isinstance(life := node.dynamics, Lifetime):
        prior = aged(node, life.curve.cumulative_hazard(life.age + time))
        return replace(node, distribution=Table(prior), dynamics=None)
    return replace(node, dynamics=None) if life else node


class Persistence:
    """A model's nodes by number: its `processes`, and the `keepers`, which never change.

    `network` gives the state at time 0, and that of the other nodes at any instant.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.nodes = list(layout.nodes.values())
        self.network = Network(Layout(map(at_age, self.nodes)))
        self.order = self.network.everything()
        self.rank = {node: index for index, node in enumerate(self.order)}
        self.processes = {number for number, node in enumerate(self.nodes) if node.dynamics}
        self.keepers: set[int] = set()
        for number in self.order:
            node, parents = self.nodes[number], self.network.parents[number]
            keeps = node.is_health if parents else node.role != "test"
            if keeps and not node.dynamics and self.keepers.issuperset(parents):
                self.keepers.add(number)
        self.drivers = [[layout.numbers[name] for name in node.drivers] for node in self.nodes]
        for node, drivers in zip(self.nodes, self.drivers, strict=True):
            if fleeting := [self.nodes[d].name for d in drivers if not self.persists(d)]:
                raise ModelError(
                    f"The rates of {node.name} depend on {listing(fleeting)}, which is drawn "
                    "afresh at each instant. Give that dynamics, or leave it out of "
                    "Intensities(..., parents=).",
                    node.name,
                )

    def persists(self, node: int) -> bool:
        return node in self.processes or node in self.keepers

    def check(self, history: History) -> None:
        for number, record in history.records.items():
            name = self.nodes[number].name
            if not self.persists(number):
                raise EvidenceError(
                    f"{name} is drawn afresh at each instant, so it can't be "
                    + ("repaired. Repair a cause." if record.resets else "seen over an interval. ")
                    + "Observe it at instants, or give it dynamics." * (not record.resets)
                )
            kept = [self.nodes[n].name for n in self.keepers if number in self.network.parents[n]]
            if record.resets and kept:
                raise EvidenceError(
                    f"{name} can't be repaired: it has no dynamics, and {listing(kept)} would keep "
                    f"the state that it caused. Give {name} a Lifetime."
                )

    def carried(self, history: History) -> set[int]:
        """The nodes whose state must be carried through time to explain a history.

        A keeper on which nothing observed depends has the same beliefs if it is drawn afresh.
        """
        seen = {node for look in history.looks.values() for node in look} | history.records.keys()
        return {node for node in self.bearing_on(seen | self.processes) if self.persists(node)}

    def bearing_on(self, nodes: set[int]) -> set[int]:
        """The nodes and all that they depend on, by parents or by rates."""
        found, waiting = set(nodes), list(nodes)
        while waiting:
            node = waiting.pop()
            more = {*self.network.parents[node], *self.drivers[node]} - found
            found |= more
            waiting += more
        return found

    def groups(self, nodes: set[int]) -> list[list[int]]:
        """These persistent nodes, with those together whose rates depend on one another."""
        ordered = sorted(nodes, key=self.rank.__getitem__)
        leaders = components([(node, *self.drivers[node]) for node in ordered])
        groups: dict[int, list[int]] = {}
        for node in ordered:
            groups.setdefault(leaders[node], []).append(node)
        return list(groups.values())
