"""The derivative of log P(evidence) by every parameter of a model.

Parameters come in *rows* that sum to 1, and P(evidence) is linear in each row. A table has a row
for each combination of its parents' states. A noisy-MAX has one for each state of each parent, and
its leak. A noisy-OR has the rows (1 - x, x), for x each strength, the leak and the miss. Gates and
deterministic nodes have none.

A derivative holds all the other entries still, so `values * slopes` are expected counts.
"""

import math
from collections.abc import Container, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Factor, Floats, Scope
from anticip.circuit.order import estimate_size
from anticip.circuit.plan import REUSED, Plan
from anticip.errors import TooWide
from anticip.inference.compiled import compiled
from anticip.inference.layout import Layout
from anticip.inference.network import Network
from anticip.model.distributions import NoisyMax, NoisyOr, Table
from anticip.model.model import Model

Places = NDArray[np.intp]
Kind = Literal["table", "link", "leak", "miss"]
_LARGEST_LOG = 690.0  # a little under where float64 overflows


class Block(NamedTuple):
    """Some rows of one node. A link's `parent` is its position among the node's parents."""

    node: int
    kind: Kind
    parent: int
    span: slice
    shape: tuple[int, ...]


class _Builder:
    """Makes factors in which each entry is a sum of parameters, and notes which."""

    def __init__(self, network: Network, nodes: Sequence[int]) -> None:
        self.network, self.sizes = network, list(network.layout.sizes)
        self.rank = {node: index for index, node in enumerate(nodes)}
        self.blocks: list[Block] = []
        self.values: list[Floats] = [np.zeros(0)]
        self.factors: list[Factor] = []  # their constant parts
        self.entries: list[Places] = [np.zeros(0, np.intp)]
        self.parameters: list[Places] = [np.zeros(0, np.intp)]
        self._count = self._filled = 0

    def block(self, node: int, kind: Kind, values: Floats, parent: int = -1) -> Places:
        span = slice(self._count, self._count + values.size)
        self._count = span.stop
        self.blocks.append(Block(node, kind, parent, span, values.shape))
        self.values.append(values.ravel())
        return np.arange(span.start, span.stop).reshape(values.shape)

    def constant(self, factor: Factor) -> None:
        self.factors.append(factor)
        self._filled += factor.table.size

    def factor(self, scope: Scope, parameters: Places, at: Places | None = None) -> None:
        """The parameters are added to the flat entries `at`, by default one to each."""
        at = np.arange(parameters.size) if at is None else at
        self.entries.append(self._filled + at.ravel())
        self.parameters.append(parameters.ravel())
        self.constant(Factor(scope, np.zeros([self.sizes[variable] for variable in scope])))

    def add(self, node: int, state: int | None, is_set: bool) -> None:
        family, parents = self.network.families[node], self.network.parents[node]
        given = family.distribution
        if isinstance(given, Table) and not is_set:
            self.factor((*parents, node), self.block(node, "table", given.values))
        elif isinstance(given, NoisyOr | NoisyMax):
            apart = family.chain and state is not None and family.chain.is_product(state)
            self._noisy(node, given, state if apart else None)
        else:
            fixed = {} if state is None else {node: state}
            for factor in self.network.factors([node], fixed, self.sizes, self.rank):
                self.constant(factor)
            if fixed:  # a gate that fell apart no longer mentions its own variable
                self.constant(Factor((node,), np.ones(self.sizes[node])))

    def _noisy(self, node: int, given: NoisyOr | NoisyMax, quiet: int | None) -> None:
        """A chain that carries the worst outcome so far, unless the node is seen to be `quiet`."""
        parents, size = self.network.parents[node], self.sizes[node]
        if isinstance(given, NoisyOr):
            order = np.argsort(self.network.families[node].axes[-1].active)
            rows = [np.stack([1 - each, each], axis=1) for each in given.strengths]
            links = [self.block(node, "link", each, i) for i, each in enumerate(rows)]
            leak = self.block(node, "leak", np.array([1 - given.leak, given.leak]))
        else:
            order = np.array(given.order)
            links = [self.block(node, "link", x, i)[:, order] for i, x in enumerate(given.links)]
            leak = self.block(node, "leak", given.leak)[order]
        if quiet == order[0]:
            for parent, link in zip(parents, links, strict=True):
                self.factor((parent,), link[:, 0])
            self.factor((node,), leak[:1], order[:1])
            return
        worst: Scope = ()
        for index in sorted(range(len(parents)), key=lambda i: self.rank[parents[i]]):
            before, state, outcome = np.indices((size if worst else 1, *links[index].shape))
            at = (before * len(links[index]) + state) * size + np.maximum(before, outcome)
            self.sizes.append(size)
            scope = (*worst, parents[index], len(self.sizes) - 1)
            self.factor(scope, links[index][state, outcome], at)
            worst = scope[-1:]
        before, outcome = np.indices((size if worst else 1, size))
        if isinstance(given, NoisyOr):
            miss = self.block(node, "miss", np.array([1 - given.miss, given.miss]))
            finish = np.array([leak, miss[::-1]])[: len(before)]
            self.factor((*worst, node), finish, before * size + order[outcome])
        else:
            at = before * size + order[np.maximum(before, outcome)]
            self.factor((*worst, node), leak[outcome], at)


class Derivatives:
    """The parameters of an ancestry, laid end to end in `values`, and a circuit for their slopes.

    The noisy nodes that are `fixed` in their mildest state fall apart, which narrows the circuit.
    Every case must then observe them so, and their miss, which is 0, is left out.
    The `cut` nodes are set by `do`, so have no parameters.
    """

    def __init__(
        self,
        network: Network,
        nodes: Sequence[int],
        fixed: Mapping[int, int] | None = None,
        cut: Container[int] = (),
        previous: "Derivatives | None" = None,
    ) -> None:
        built = _Builder(network, nodes)
        for node in nodes:
            built.add(node, (fixed or {}).get(node), node in cut)
        self.layout, self.blocks = network.layout, built.blocks
        self.values = np.concatenate(built.values)
        self.row_sizes = np.repeat(
            np.array([block.shape[-1] for block in self.blocks], np.intp),
            [math.prod(block.shape[:-1]) for block in self.blocks],
        )
        self.row_starts = np.cumsum(self.row_sizes) - self.row_sizes
        self._entries, self._parameters = map(np.concatenate, (built.entries, built.parameters))
        self._constants, asked = built.factors, [(node,) for node in sorted(nodes)]
        self._columns = columns_of(self.layout, sorted(nodes))
        self._shape: object = asked, built.sizes, [factor.scope for factor in built.factors]
        self._tables = self._flat()
        in_order = np.arange(len(self._tables))  # so it is, if every node has a table
        self._is_plain = len(self.values) == len(in_order) and all(
            np.array_equal(places, in_order) for places in (self._entries, self._parameters)
        )
        self.circuit: Circuit
        self._opened: Circuit  # the same plan, with the tables given as likelihoods
        if previous and previous._shape == self._shape:
            self.circuit = previous.circuit.with_numbers(self._factors())
            self._opened = previous._opened
        else:
            plan, reused = fitting_plan(built.sizes, asked, built.factors), fixed is None
            self.circuit = Circuit(plan, self._factors(), reused=reused)
            self._opened = Circuit(plan, [], reused=reused)

    def _flat(self) -> Floats:
        """The factors' tables, end to end."""
        constant = np.concatenate([factor.table for factor in self._constants], axis=None)
        added = np.bincount(self._entries, self.values[self._parameters], len(constant))
        return np.asarray(constant + added.clip(0, 1))

    def _factors(self) -> list[Factor]:
        ends = np.cumsum([factor.table.size for factor in self._constants]).tolist()
        return [
            Factor(scope, self._tables[end - table.size : end].reshape(table.shape))
            for (scope, table), end in zip(self._constants, ends, strict=True)
        ]

    def slopes(self, likelihoods: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """Σ weight × ∂ log P(case) / ∂ value, laid out like `values`; and each log P(case).

        `likelihoods` has a row for each case, and a column for each state of every node.
        A case that is impossible adds nothing.
        """
        tables, logs = self.circuit.slopes(likelihoods[:, self._columns], weights)
        return self._by_parameter(np.concatenate(tables, axis=None)), logs

    def shares(self, likelihoods: Floats) -> tuple[list[Floats], Floats]:
        """For each case, ∂ P(case) / ∂ value and P(case), both over the sum of all the P(case).

        A case that is impossible has its derivatives too. If all are, everything is zero.
        """
        width = self.circuit.width
        given = np.empty((len(likelihoods), self._opened.width))
        given[:, :width], given[:, width:] = likelihoods[:, self._columns], self._tables
        found, logs = self._opened.log_derivatives(given)
        total = np.logaddexp.reduce(logs) if logs.max() > -np.inf else np.inf
        slopes = np.exp(np.minimum(found[:, width:] - total, _LARGEST_LOG))
        return [self._by_parameter(row) for row in slopes], np.exp(logs - total)

    def _by_parameter(self, slopes: Floats) -> Floats:
        if self._is_plain:
            return slopes
        found = np.bincount(self._parameters, slopes[self._entries], len(self.values))
        return found.astype(float, copy=False)

    def keywords(self, values: Floats, nodes: Container[int] | None = None) -> dict[str, Any]:
        """For each node, the keywords of `Model.update` that give it these parameters."""
        known = list(self.layout.nodes.values())
        found: dict[str, Any] = {}
        for block in self.blocks:
            if nodes is not None and block.node not in nodes:
                continue
            node, rows = known[block.node], values[block.span].reshape(block.shape)
            if isinstance(node.distribution, NoisyOr):
                own = found.setdefault(node.name, {"noisy_or": {}, "miss": 0.0})
                if block.kind == "link":
                    parent = self.layout.nodes[node.parents[block.parent]]
                    own["noisy_or"][parent.name] = dict(zip(parent.states, rows[:, 1], strict=True))
                else:
                    own[block.kind] = float(rows[1])
            elif isinstance(node.distribution, NoisyMax):
                order = [node.states[index] for index in node.distribution.order]
                own = found.setdefault(node.name, {"noisy_max": {}, "order": order})
                if block.kind == "link":
                    own["noisy_max"][node.parents[block.parent]] = rows
                else:
                    own["leak"] = rows
            else:
                found[node.name] = {"table": rows}
        return found


def columns_of(layout: Layout, nodes: Sequence[int]) -> Places | slice:
    """Where the states of some nodes, in model order, lie among all the states."""
    if len(nodes) == len(layout.sizes):
        return slice(None)
    places: Places = np.r_[tuple(layout.spans[node] for node in nodes)]
    return places


def fitting_plan(sizes: Sequence[int], asked: Sequence[Scope], factors: Sequence[Factor]) -> Plan:
    """A plan, or `TooWide`."""
    plan = plan_for(sizes, asked, factors, runs=REUSED)
    if plan is None:
        size = estimate_size(sizes, [factor.scope for factor in factors])
        raise TooWide(
            f"This model is too wide for that: its circuit would have about {size:.0e} entries. "
            "Ask about fewer findings, or about a part of the model.",
            size,
        )
    return plan


def derivatives(model: Model, cut: frozenset[str] = frozenset()) -> Derivatives:
    """Those of the whole model, which are kept with it. An edit of numbers reuses the circuit."""
    network = compiled(model, cut).network
    known, previous = model.derived.get(__name__, (None, None))
    if known is not network:
        numbers = {network.layout.numbers[name] for name in cut}
        previous = Derivatives(network, network.everything(), cut=numbers, previous=previous)
        model.derived[__name__] = network, previous
    found: Derivatives = previous
    return found
