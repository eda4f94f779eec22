"""A model at one moment, with its nodes numbered and made into factors."""

import operator
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Factor, Floats
from anticip.inference.chains import Chain, chain_factors, chain_of, product_factors
from anticip.inference.layout import Layout
from anticip.model.distributions import Axis, Distribution, NoisyOr


class Family:
    """How a node depends on its parents: by a chain, a full table, or either if it is small."""

    def __init__(self, distribution: Distribution, axes: list[Axis]) -> None:
        self.distribution, self.axes = distribution, axes
        self.chain: Chain | None = chain_of(distribution, axes[:-1], axes[-1])

    @cached_property
    def table(self) -> Floats:
        return self.distribution.expand(self.axes[:-1], self.axes[-1])

    def marginal(self, parents: list[Floats]) -> Floats:
        """The node's distribution, given those of independent parents."""
        if self.chain:
            return self.chain.run(parents)
        table = self.table
        for parent in parents:
            table = parent @ table.reshape(len(parent), -1)
        return np.asarray(table)

    def given(self, parents: Sequence[NDArray[np.integer]]) -> Floats:
        """P(node | parents) for arrays of parent states. The node's states are the first axis."""
        if isinstance(self.distribution, NoisyOr) and self.chain and parents:
            links = zip(self.distribution.strengths, parents, strict=True)
            quiet = reduce(operator.imul, ((1 - strength).take(at) for strength, at in links))
            return np.tensordot(self.chain.finish.T, [quiet, 1 - quiet], 1)
        if self.chain and len(parents) > 2:
            summary = self.chain.start
            for step, at in zip(self.chain.steps, parents, strict=True):
                summary = np.einsum("...a,a...b->...b", summary, step[:, at])
            return np.moveaxis(summary @ self.chain.finish, -1, 0)
        return np.moveaxis(np.asarray(self.table[tuple(parents)]), -1, 0)


class Network:
    """Families that have not changed since the `previous` network are shared with it."""

    def __init__(self, layout: Layout, previous: "Network | None" = None) -> None:
        self.layout = layout
        nodes = list(layout.nodes.values())
        self.parents = [[layout.numbers[name] for name in node.parents] for node in nodes]
        axes = [node.axis for node in nodes]
        known = (
            {id(family.distribution): family for family in previous.families} if previous else {}
        )
        self.families: list[Family] = []
        for node, own, parents in zip(nodes, axes, self.parents, strict=True):
            wanted = [*(axes[parent] for parent in parents), own]
            family = known.get(id(node.distribution))
            if family is None or family.axes != wanted:
                family = Family(node.distribution, wanted)
            self.families.append(family)

    def ancestry(self, nodes: Iterable[int], ends: Container[int] = ()) -> list[int]:
        """The nodes and their ancestors, depth first, with parents before their children.

        The parents of `ends` are not followed.
        """

        def visit(node: int) -> tuple[int, Iterator[int]]:
            return node, iter(() if node in ends else self.parents[node])

        found: dict[int, None] = {}
        for node in nodes:
            path = [visit(node)] if node not in found else []
            while path:
                parent = next((p for p in path[-1][1] if p not in found), None)
                if parent is None:
                    found[path.pop()[0]] = None
                else:
                    path.append(visit(parent))
        return list(found)

    def everything(self) -> list[int]:
        """All the nodes, as the ancestry of those that have no children."""
        inner = {parent for parents in self.parents for parent in parents}
        return self.ancestry(node for node in range(len(self.parents)) if node not in inner)

    def factors(
        self,
        nodes: Sequence[int],
        fixed: Mapping[int, int],
        sizes: list[int],
        rank: Mapping[int, int] | None = None,
    ) -> list[Factor]:
        """The factors of an ancestry. The variables that chains need are appended to `sizes`.

        A chain whose state is `fixed` falls apart where it can, as a passed noisy-OR test does.
        With a `rank` for each node, their parents need not be among them.
        """
        found = []
        rank = rank or {node: index for index, node in enumerate(nodes)}
        for node in nodes:
            parents, family = self.parents[node], self.families[node]
            if family.chain and node in fixed and family.chain.is_product(fixed[node]):
                found += product_factors(family.chain, parents, fixed[node])
            elif family.chain and node in fixed and all(parent in fixed for parent in parents):
                # Its summaries would touch no node, and so be in no piece of the network.
                known = [np.eye(1, sizes[parent], fixed[parent])[0] for parent in parents]
                found.append(Factor((node,), family.marginal(known)))
            elif family.chain and len(parents) > 2:
                # Chains that read their shared parents in one order tangle less.
                order = sorted(range(len(parents)), key=[rank[p] for p in parents].__getitem__)
                chain = family.chain._replace(steps=[family.chain.steps[i] for i in order])
                found += chain_factors(chain, [parents[i] for i in order], node, sizes)
            else:
                found.append(Factor((*parents, node), family.table))
        return found
