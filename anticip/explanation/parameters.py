"""Naming a model's parameters, and moving one while the rest of its row makes up for it."""

import bisect
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.inference.derivatives import Block, Derivatives
from anticip.model.distributions import NoisyOr


class Parameter(NamedTuple):
    """One number of a node: the probability of a `state`, `given` some states of its parents.

    It is an entry of a "table"; a noisy-OR's "strength", "leak" or "miss"; or an entry of a
    noisy-MAX's "link" or "leak".
    """

    node: str
    kind: Literal["table", "strength", "link", "leak", "miss"]
    given: dict[str, str]
    state: str
    value: float

    @property
    def condition(self) -> str:
        return ", ".join(f"{parent}={state}" for parent, state in self.given.items())

    def __str__(self) -> str:
        if self.kind == "table":
            return f"P({self.node}={self.state}{' | ' * bool(self.given)}{self.condition})"
        if self.kind == "miss":
            return f"miss of {self.node}"
        if self.kind == "leak":
            return f"leak to {self.node}={self.state}"
        return f"{self.condition} → {self.node}={self.state}"


class Parameters:
    """The entries of some `Derivatives`, by their index in `values`."""

    def __init__(self, derivatives: Derivatives) -> None:
        self.values, self.blocks = derivatives.values, derivatives.blocks
        self._sizes, self._starts = derivatives.row_sizes, derivatives.row_starts
        self._nodes, self._known = list(derivatives.layout.nodes.values()), derivatives.layout.nodes
        self._rows = np.repeat(np.arange(len(self._sizes)), self._sizes)
        # Sums leave out the entry that is over a half, since taking it off again would lose digits.
        self._large = np.flatnonzero(self.values > 0.5)
        small = self.values * (self.values <= 0.5)
        certain = self._sums(small) == 0
        self._weights = np.where(certain, self.values <= 0.5, small)
        rest = np.where(self.values > 0.5, self._sums(self._weights), 1 - self.values)
        self._over = 1 / np.where(rest > 0, rest, np.inf)

    def _sums(self, numbers: Floats) -> Floats:
        return np.bincount(self._rows, numbers).take(self._rows).astype(float, copy=False)

    def along(self, slopes: Floats) -> Floats:
        """The slope by each entry when the rest of its row makes up for it, in proportion.

        Where the rest is all zeros, it shares equally.
        """
        terms, large = self.values * slopes, self._large
        others = self._sums(terms) - terms
        others[large] = np.bincount(self._rows, self._weights * slopes)[self._rows[large]]
        return slopes - others * self._over

    def moved(self, index: int, value: float) -> Floats:
        """All the values, with one changed in that way."""
        start = self._starts[row := self._rows[index]]
        span, values = slice(start, start + self._sizes[row]), self.values.copy()
        values[index] = 0
        if not values[span].any():
            values[span], values[index] = 1, 0
        values[span] *= (1 - value) / values[span].sum()
        values[index] = value
        return values

    def block(self, index: int) -> Block:
        return self.blocks[bisect.bisect(self.blocks, index, key=lambda each: each.span.stop)]

    def select(self, nodes: Mapping[str, Any], *, distinct: bool) -> NDArray[np.intp]:
        """The parameters of some nodes. If `distinct`, a row of two entries counts once."""
        chosen = np.zeros(len(self.values), bool)
        for block in self.blocks:
            node, rows = self._nodes[block.node], chosen[block.span].reshape(-1, block.shape[-1])
            if node.name not in nodes or len(node.states) == 1:
                continue
            if isinstance(node.distribution, NoisyOr):
                rows[:, 1] = True
            else:
                rows[:] = node.axis.active if distinct and len(node.states) == 2 else True
        return np.flatnonzero(chosen)

    def __getitem__(self, index: int) -> Parameter:
        block, value = self.block(index), float(self.values[index])
        node = self._nodes[block.node]
        *row, state = np.unravel_index(index - block.span.start, block.shape)
        parents = node.parents if block.kind == "table" else node.parents[block.parent :]
        given = {name: self._known[name].states[i] for name, i in zip(parents, row, strict=False)}
        if not isinstance(node.distribution, NoisyOr):
            return Parameter(node.name, block.kind, given, node.states[state], value)
        healthy = node.axis.healthy
        name = node.states[healthy if block.kind == "miss" else 1 - healthy]
        return Parameter(
            node.name, "strength" if block.kind == "link" else block.kind, given, name, value
        )


_kept: WeakKeyDictionary[Derivatives, Parameters] = WeakKeyDictionary()


def parameters_of(derivatives: Derivatives) -> Parameters:
    if (found := _kept.get(derivatives)) is None:
        found = _kept[derivatives] = Parameters(derivatives)
    return found
