"""The expectation step. Cases split a network into blocks of nodes that are learnt apart.

A node is a block by itself if each case shows its whole family, or neither it nor anything below
it. The others are tied together by missing values, and share one circuit.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Factor, Floats, log, pad
from anticip.circuit.plan import REUSED
from anticip.errors import TooWide, listing
from anticip.inference.network import Network
from anticip.learning.families import FullTable, Learnable, Noisy, Rows
from anticip.learning.table import Codes

_CHUNK, _KEPT_CHUNKS = 2**22, 64  # likelihoods made at once, and kept between iterations
_MOST_FOR_A_CASE, _MOST_FOR_ALL = 2**28, 2**36  # products in an iteration


class Patterns:
    """The distinct cases among some, with their total weights."""

    def __init__(self, codes: Codes, weights: Floats, cases: NDArray[np.intp]) -> None:
        keys, span = np.zeros(len(cases), np.int64), 1
        for row in (codes := codes[:, cases]):
            if span * (size := int(row.max(initial=0)) + 2) >= 2**62:
                keys, span = np.unique(keys, return_inverse=True)[1], len(cases)
            keys, span = keys * size + row + 1, span * size
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        self.codes, self.cases = codes[:, first], cases[first]
        self.weights: Floats = np.bincount(inverse, weights[cases], len(first)).astype(np.float64)


class Block(Protocol):
    learnt: dict[int, Learnable]
    patterns: Patterns

    def expect(self, rows: Sequence[Rows], weights: Floats) -> tuple[list[Rows], Floats]:
        """The expected counts of the learnt nodes, and each pattern's log probability."""


class Seen:
    """One node whose family is seen whole."""

    def __init__(
        self, network: Network, node: int, learnt: Learnable | None, patterns: Patterns
    ) -> None:
        self.learnt = {node: learnt} if learnt else {}
        self.patterns, self._family = patterns, network.families[node]
        self._codes = patterns.codes.astype(np.intp)

    def expect(self, rows: Sequence[Rows], weights: Floats) -> tuple[list[Rows], Floats]:
        *parents, own = cells = tuple(self._codes)
        if not self.learnt:
            given = self._family.given(parents)
            return [], log(given[own, np.arange(len(own))] if parents else given[own])
        if isinstance(learnt := next(iter(self.learnt.values())), Noisy):
            slopes, chances = _along_chain(learnt.tables(rows[0]), parents, own, weights)
            return [learnt.counts(rows[0], slopes)], log(chances)
        counts = np.zeros(rows[0][0].shape)
        counts[cells] = weights
        return [[counts]], log(rows[0][0][cells])


def _along_chain(
    tables: list[Floats], parents: Sequence[Codes], own: Codes, weights: Floats
) -> tuple[list[Floats], Floats]:
    """The slopes of a chain's tables, and each pattern's probability, forwards and backwards."""
    start, *steps, finish = tables
    taken = [step.take(states, axis=1) for step, states in zip(steps, parents, strict=True)]
    ahead = [np.broadcast_to(start[:, None], (len(start), len(own)))]
    for step in taken:
        ahead.append(np.einsum("bc,bca->ac", ahead[-1], step))
    behind = finish.take(own, axis=1)
    chances = (ahead[-1] * behind).sum(axis=0)
    shares = np.divide(weights, chances, out=np.zeros(len(own)), where=chances > 0)
    slopes, behind = [ahead.pop() * shares @ np.eye(len(start))[own]], behind * shares
    for step, states, whole in zip(taken[::-1], parents[::-1], steps[::-1], strict=True):
        chosen = np.arange(whole.shape[1])[:, None] == states
        slopes.append((ahead.pop()[:, None] * chosen) @ behind.T)
        behind = np.einsum("bca,ac->bc", step, behind)
    return [behind.sum(axis=1), *slopes[::-1]], chances


class Tied:
    """Nodes that share a circuit.

    A parent that is always seen gets a variable for each child, which keeps the circuit narrow. A
    learnt leaf gets a further state, "not seen", so that such cases don't hold its numbers back.
    """

    def __init__(
        self,
        network: Network,
        nodes: Sequence[int],
        learnt: Mapping[int, Learnable],
        codes: Codes,
        weights: Floats,
    ) -> None:
        self.learnt = {node: learnt[node] for node in nodes if node in learnt}
        self._sizes = list(network.layout.sizes)
        self._factors: list[Factor] = []
        self._spans: dict[int, slice] = {}
        always, ever = codes.min(axis=1) >= 0, codes.max(axis=1) >= 0
        inner = {parent for node in nodes for parent in network.parents[node]}
        self._leaves = {node for node in self.learnt if node not in inner and not always[node]}
        shows = {node: node for node in nodes if ever[node]}  # each asked variable's node
        rank = {node: index for index, node in enumerate(network.everything())}
        for node in nodes:
            copies = {p: self._variable(self._sizes[p]) for p in network.parents[node] if always[p]}
            shows |= {copy: parent for parent, copy in copies.items()}
            if node in learnt:
                factors = self._learnt_factors(node, network.parents[node])
            else:
                factors = network.factors([node], {}, self._sizes, rank)
            self._spans[node] = slice(len(self._factors), len(self._factors) + len(factors))
            self._factors += [Factor(tuple(copies.get(v, v) for v in s), t) for s, t in factors]
        asked = [(variable,) for variable in shows]
        self._factors += pad(self._sizes, [*asked, *(factor.scope for factor in self._factors)])
        self.patterns = Patterns(codes[list(shows.values())], weights, np.flatnonzero(weights))
        self._rules = [self._rule(variable) for variable in shows]
        self._kept: dict[int, NDArray[np.bool_]] = {}
        runs = len(self.patterns.weights)
        most = min(_MOST_FOR_A_CASE, _MOST_FOR_ALL // runs)
        if (plan := plan_for(self._sizes, asked, self._factors, most, REUSED)) is None:
            names = list(network.layout.nodes)
            gaps = [names[node] for node in nodes if node in inner and not always[node]]
            raise TooWide(
                f"This model is too wide to learn from {runs:,} different cases with values of "
                f"{listing(gaps, 4)} missing. If a blank fault was not found, pass "
                "assume_healthy=True. If not, drop the cases that lack them, or learn from a few "
                "of the tests' columns at a time, with those tests in nodes=."
            )
        self._circuit = Circuit(plan, self._factors, reused=runs * plan.products > 2**16)

    def _variable(self, size: int) -> int:
        self._sizes.append(size)
        return len(self._sizes) - 1

    def _learnt_factors(self, node: int, parents: list[int]) -> list[Factor]:
        learnt = self.learnt[node]
        tables = self._tables(node, learnt.rows)
        self._sizes[node] += node in self._leaves
        if isinstance(learnt, FullTable):
            return [Factor((*parents, node), tables[0])]
        grades = [self._variable(len(tables[0])) for _ in tables[1:]]
        scopes = [(grades[0],), *zip(grades, parents, grades[1:], strict=False), (grades[-1], node)]
        return [Factor(*pair) for pair in zip(scopes, tables, strict=True)]

    def _tables(self, node: int, rows: Rows) -> list[Floats]:
        tables = self.learnt[node].tables(rows)
        if node not in self._leaves:
            return tables
        wider = []
        for index, table in enumerate(tables):
            # A chain carries "not seen" from its start as a further grade.
            shape = [*table.shape[:-1], table.shape[-1] + 1]
            shape[0] += index > 0
            wider.append(np.zeros(shape))
            wider[-1][tuple(map(slice, table.shape))] = table
            (wider[-1][-1] if index else wider[-1])[..., -1] = 1
        return wider

    def _rule(self, variable: int) -> NDArray[np.bool_]:
        """The likelihoods for each code. The last row, that of -1, is for a missing value."""
        same = np.eye(self._sizes[variable], dtype=bool)
        return same if variable in self._leaves else np.vstack([same, same.any(axis=0)])

    def _likelihoods(self) -> Iterator[tuple[slice, Floats]]:
        stride = max(8, _CHUNK // self._circuit.width)
        for start in range(0, len(self.patterns.weights), stride):
            chunk = slice(start, start + stride)
            if (found := self._kept.get(start)) is None:
                codes = zip(self._rules, self.patterns.codes[:, chunk], strict=True)
                found = np.hstack([rule[each] for rule, each in codes])
                if len(self._kept) < _KEPT_CHUNKS:
                    self._kept[start] = found
            yield chunk, found.astype(np.float64)

    def expect(self, rows: Sequence[Rows], weights: Floats) -> tuple[list[Rows], Floats]:
        factors = list(self._factors)
        for node, own in zip(self.learnt, rows, strict=True):
            for index, table in enumerate(self._tables(node, own), self._spans[node].start):
                factors[index] = Factor(factors[index].scope, table)
        circuit = self._circuit = self._circuit.with_numbers(factors)
        slopes, logs = [np.zeros(factor.table.shape) for factor in factors], np.zeros(len(weights))
        for chunk, likelihoods in self._likelihoods():
            found, logs[chunk] = circuit.slopes(likelihoods, weights[chunk])
            slopes = [total + part for total, part in zip(slopes, found, strict=True)]
        counts = []
        for (node, learnt), own in zip(self.learnt.items(), rows, strict=True):
            pairs = zip(slopes[self._spans[node]], learnt.tables(own), strict=True)
            counts.append(learnt.counts(own, [s[tuple(map(slice, t.shape))] for s, t in pairs]))
        return counts, logs


def blocks(
    network: Network, learnt: Mapping[int, Learnable], codes: Codes, weights: Floats
) -> Iterator[Block]:
    """`codes` has axes (node, case). Nodes on which no case bears are in no block."""
    seen = codes >= 0
    bearing = seen & (weights > 0)  # on the node, or on something below it
    tied: dict[int, None] = {}
    needed: set[int] = set()
    for node in reversed(network.everything()):
        family = [*network.parents[node], node]
        bearing[family] |= bearing[node]
        if node in needed or (bearing[node] & ~seen[family].all(axis=0)).any():
            tied[node] = None
            needed.update(parent for parent in family if not seen[parent].all())
        elif len(cases := np.flatnonzero(bearing[node])):
            yield Seen(network, node, learnt.get(node), Patterns(codes[family], weights, cases))
    if tied:
        yield Tied(network, list(tied)[::-1], learnt, codes, weights)
