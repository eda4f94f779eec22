"""Exact inference on a wide network, by compiling only what the evidence at hand needs.

The *core* is the observed nodes and their ancestors. Nothing else bears on P(evidence), and within
the core, observed nodes drop out of their factors. Every other node is *barren*: it is worked out
from its parents afterwards.
"""

import math
from collections.abc import Sequence

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Factor, Floats, components, reduce
from anticip.circuit.order import estimate_size
from anticip.circuit.plan import MAX_PRODUCTS, Plan
from anticip.inference.network import Network
from anticip.model.distributions import NoisyOr
from anticip.progress import counted

_GROUP_PRODUCTS = 2**22  # barren nodes share a circuit while it stays about this small
_PATIENCE = 2.0**31  # products, for the core and again for the rest
_PLANNING = 4  # planning and running a circuit once, against running it
_STEP_PRODUCTS = 50_000  # what planning and starting one step costs, in products


class Part:
    """Some nodes that include all their ancestors, reduced by the evidence."""

    def __init__(self, network: Network, likelihoods: Floats, nodes: Sequence[int]) -> None:
        self.nodes, self.sizes = nodes, list(network.layout.sizes)
        self.fixed: dict[int, int] = {}
        findings = []
        for node in observed(network, likelihoods):
            weights = likelihoods[network.layout.spans[node]]
            findings.append(Factor((node,), weights))
            if np.count_nonzero(weights) == 1:
                self.fixed[node] = int(weights.argmax())
        self.reduced = reduce(findings + network.factors(nodes, self.fixed, self.sizes), self.fixed)
        self.leaders = components([factor.scope for factor in self.reduced.joint])

    def alone(self, node: int) -> tuple[Floats, float]:
        """The posterior and log total of a node that is in no joint factor."""
        if node in self.fixed:
            return np.eye(1, self.sizes[node], self.fixed[node])[0], 0.0
        weights = np.exp(self.reduced.own[node])
        return weights / weights.sum(), math.log(weights.sum())


def observed(network: Network, likelihoods: Floats) -> list[int]:
    owners = np.repeat(np.arange(len(network.parents)), network.layout.sizes)
    return [int(node) for node in np.unique(owners[likelihoods != 1])]


class Piece:
    """The joint factors of a part that are connected to some targets, and a plan if one fits."""

    def __init__(self, part: Part, targets: Sequence[int], most_products: float) -> None:
        wanted = {part.leaders[node] for node in targets if node in part.leaders}
        self.sizes = part.sizes
        self.nodes = [node for node in part.nodes if part.leaders.get(node) in wanted]
        self.factors = [f for f in part.reduced.joint if part.leaders[f.scope[0]] in wanted]
        self.factors += part.reduced.factors(v for v, top in part.leaders.items() if top in wanted)
        self.width = sum(self.sizes[node] for node in self.nodes)
        self.plan: Plan | None = None
        if self.nodes:
            self.plan = plan_for(
                self.sizes, [(n,) for n in self.nodes], self.factors, most_products
            )

    @property
    def fits(self) -> bool:
        return self.plan is not None or not self.nodes

    @property
    def products(self) -> int:
        return self.plan.products if self.plan else 0

    def size(self) -> float:
        return estimate_size(self.sizes, [factor.scope for factor in self.factors])

    def circuit(self) -> Circuit:
        assert self.plan is not None
        return Circuit(self.plan, self.factors)

    def split(self, row: Floats) -> dict[int, Floats]:
        """A view for each node, of a row with a column for each state."""
        ends = np.cumsum([self.sizes[node] for node in self.nodes]).tolist()
        return {n: row[end - self.sizes[n] : end] for n, end in zip(self.nodes, ends, strict=True)}

    def solve(self) -> tuple[dict[int, Floats], float]:
        if not self.nodes:
            return {}, 0.0
        values, logs = self.circuit().posteriors(np.ones((1, self.width)))
        return self.split(values[0]), logs.item()


class Narrowed:
    """The exact posteriors that can be had for one case. `too_wide` is a piece that could not.

    Unless it is `patient`, it leaves out the nodes that would take more than some seconds.
    """

    def __init__(self, network: Network, likelihoods: Floats, *, patient: bool = False) -> None:
        self.network, self.likelihoods, self._patient = network, likelihoods, patient
        self._budget = math.inf if patient else _PATIENCE
        self.part = Part(network, likelihoods, network.ancestry(observed(network, likelihoods)))
        self.core = Piece(self.part, self.part.nodes, min(MAX_PRODUCTS, self._budget))
        self.too_wide = None if self.core.fits else self.core
        self.posteriors: dict[int, Floats] = {}
        self._core_total = 0.0

    def solve_core(self) -> float:
        """Returns log P(evidence). The core must fit."""
        self.posteriors, self._core_total = self.core.solve()
        total = self.part.reduced.constant + self._core_total
        for node in self.part.nodes:
            if node not in self.posteriors:
                self.posteriors[node], own = self.part.alone(node)
                total += own
        return total

    def solve_barren(self) -> None:
        """After the core."""
        network, known = self.network, self.posteriors
        core = set(known)
        barren = [node for node in network.everything() if node not in core]
        entangled = self._entangled(barren)
        tests = {
            node: parents
            for node, parents in entangled.items()
            if isinstance(network.families[node].distribution, NoisyOr) and core.issuperset(parents)
        }
        if sum(len(parents) + 1 for parents in tests.values()) * self.core.products > _PATIENCE:
            tests = {}
        summaries = self._summaries(tests)
        # Children first: the circuit of a node answers for its ancestors too.
        self._solve_group([node for node in entangled if node not in tests][::-1])
        for node in counted("Inferring", barren):
            parents, family = network.parents[node], network.families[node]
            if node in known or not all(parent in known for parent in parents):
                continue
            if node not in entangled:
                known[node] = family.marginal([known[parent] for parent in parents])
            elif node in tests and family.chain:
                free = [i for i, parent in enumerate(parents) if parent not in tests[node]]
                rest = family.chain._replace(
                    start=summaries[node], steps=[family.chain.steps[i] for i in free]
                )
                known[node] = rest.run(known[parents[i]] for i in free)

    def _entangled(self, barren: list[int]) -> dict[int, list[int]]:
        """For each barren node that has them, the parents that depend on one another."""
        part = self.part
        sources = {n: 0 if n in part.fixed else 1 << part.leaders.get(n, n) for n in part.nodes}
        found = {}
        for node in barren:
            once = twice = 0
            for parent in (parents := self.network.parents[node]):
                twice |= once & sources[parent]
                once |= sources[parent]
            sources[node] = once | 1 << node
            if twice:
                found[node] = [parent for parent in parents if sources[parent] & twice]
        return found

    def _summaries(self, tests: dict[int, list[int]]) -> dict[int, Floats]:
        """For noisy-OR nodes, P(none) and P(some) of the given parents set it off, in one batch.

        P(some) is summed over which parent does so first: 1 - P(none) would lose a rare one.
        """
        if not tests:
            return {}
        places = self.core.split(np.arange(self.core.width))  # type: ignore[arg-type]
        circuit, found = self.core.circuit(), {}
        lanes: list[Floats] = []
        starts: dict[int, int] = {}
        for count, (node, parents) in enumerate(counted("Inferring", tests.items()), 1):
            noisy_or = self.network.families[node].distribution
            assert isinstance(noisy_or, NoisyOr)
            strengths = dict(zip(self.network.parents[node], noisy_or.strengths, strict=True))
            block = np.ones((len(parents) + 1, self.core.width))
            for first, parent in enumerate(parents, 1):
                span = slice(places[parent][0], places[parent][-1] + 1)
                block[0, span] = block[first + 1 :, span] = 1 - strengths[parent]
                block[first, span] = strengths[parent]
            starts[node] = len(lanes)
            lanes.extend(block)
            if count == len(tests) or len(lanes) * self.core.width > 2**23:
                shares = np.exp(circuit.log_totals(np.array(lanes)) - self._core_total)
                for each, share in zip(
                    starts, np.split(shares, [*starts.values()][1:]), strict=True
                ):
                    found[each] = np.array([share[0], share[1:].sum()]) / share.sum()
                lanes, starts = [], {}
        return found

    def _solve_group(self, targets: list[int]) -> None:
        """Solve barren nodes in one circuit, or else by halves."""
        targets = [node for node in targets if node not in self.posteriors]
        hopeless = self.too_wide if self._patient else self._budget < 4 * self.core.products
        if not targets or hopeless:
            return
        nodes = self.network.ancestry([*self.part.nodes, *targets])
        part = Part(self.network, self.likelihoods, nodes)
        shared = max(_GROUP_PRODUCTS * len(targets) ** 0.5, 8 * self.core.products)
        most = min(shared if targets[1:] else math.inf, self._budget, MAX_PRODUCTS)
        piece = Piece(part, targets, most)
        tried = piece.products if piece.fits else min(most, _PATIENCE / 64)
        self._budget -= _PLANNING * tried + _STEP_PRODUCTS * len(part.reduced.joint)
        if piece.fits:
            lone = {node: part.alone(node)[0] for node in targets if node not in part.leaders}
            self.posteriors |= piece.solve()[0] | lone
        elif len(targets) == 1:
            self.too_wide = piece
        else:
            self._solve_group(targets[: len(targets) // 2])
            self._solve_group(targets[len(targets) // 2 :])
