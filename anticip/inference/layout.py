"""Where each state of each node lies in a flat array."""

from collections.abc import Iterable
from typing import Any

from anticip.model.model import Nodes
from anticip.model.node import Node


class Layout:
    """The nodes in model order. A node's number is its variable in the circuit."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = Nodes({node.name: node for node in nodes})
        self.numbers = {name: number for number, name in enumerate(self.nodes)}
        self.sizes = [len(node.states) for node in self.nodes.values()]
        self.spans: list[slice] = []
        self.width = 0
        for size in self.sizes:
            self.spans.append(slice(self.width, self.width + size))
            self.width += size
        self.ruled_out: dict[tuple[str, str], list[int]] = {}
        """For each finding seen so far, the places of its node's other states."""
        self.blanks: dict[str, Any] = {}
        """For each node read so far, a DataArray, since a copy is quicker than a new one."""

    def span(self, name: str) -> slice:
        return self.spans[self.numbers[self.nodes[name].name]]
