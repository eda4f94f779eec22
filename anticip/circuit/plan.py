"""A plan: the product of all factors, summed over all variables, as two-factor contractions."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from anticip.circuit.factors import Scope
from anticip.circuit.order import Order, min_fill
from anticip.progress import tell

MAX_NUMBERS = 2**27  # held at once: 1 GiB
MAX_PRODUCTS = 2**33
_MOST_ATTEMPTS = 32
_HEAT = 0.3  # the share by which a move may typically raise its cost, at first
_MOST_EFFORT = 500_000  # about microseconds, but counted, so that a plan is always the same
_EFFORT_PER_PRODUCT = 0.002  # for each run: searching may take about as long as running
REUSED = 20  # runs that a plan is taken to serve if it is kept, or if it serves more


class Step(NamedTuple):
    """Multiply two tensors, and sum out the variables that are not in `scope`."""

    left: int
    right: int
    scope: Scope


@dataclass(frozen=True)
class Plan:
    """Tensors are numbered: the inputs, then the result of each step. The last is one number."""

    sizes: Sequence[int]
    inputs: Sequence[Scope]
    steps: Sequence[Step]
    products: int
    numbers: int

    @property
    def scopes(self) -> list[Scope]:
        return [*self.inputs, *(step.scope for step in self.steps)]


def make_plan(
    sizes: Sequence[int], scopes: Sequence[Scope], most_products: float, runs: int
) -> Plan | None:
    """A cheap plan, or None if none is found within the limits.

    There must be two factors at least, and each variable must be in two at least: see `pad`.
    """
    rate = _EFFORT_PER_PRODUCT * min(runs, REUSED)
    order = _search(sizes, scopes, most_products, rate)
    if order.cost > 16 * most_products:
        return None
    tree = _Tree(sizes, scopes, order.variables)
    tree.improve(int(min(order.cost * rate, _MOST_EFFORT) / 10))
    plan = tree.plan()
    return plan if plan.products <= most_products and plan.numbers <= MAX_NUMBERS else None


def _search(
    sizes: Sequence[int], scopes: Sequence[Scope], most_products: float, rate: float
) -> Order:
    scopes = [*dict.fromkeys(scopes)]
    best = min_fill(sizes, scopes, 4096 * most_products, 0)
    effort = best.effort
    for attempt in range(1, _MOST_ATTEMPTS if best.cost < math.inf else 0):
        if effort > min(min(best.cost, most_products) * rate, _MOST_EFFORT):
            break
        order = min_fill(sizes, scopes, best.cost, attempt)
        effort += order.effort
        best = min(best, order, key=lambda each: each.cost)
    return best


class _Tree:
    """The contractions as a binary tree, whose leaves are the inputs."""

    def __init__(self, sizes: Sequence[int], inputs: Sequence[Scope], order: list[int]) -> None:
        self.sizes, self.inputs = sizes, inputs
        self.scopes = [frozenset(scope) for scope in inputs]
        self.pairs: dict[int, tuple[int, int]] = {}
        self._uses = Counter(variable for scope in inputs for variable in scope)
        rank = {variable: index for index, variable in enumerate(order)}
        buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]

        def file(tensor: int) -> None:
            buckets[min(map(rank.__getitem__, self.scopes[tensor]), default=-1)].append(tensor)

        for tensor in range(len(inputs)):
            file(tensor)
        for bucket in buckets[:-1]:
            if bucket:
                file(self._multiply(bucket))
        self.root = self._multiply(buckets[-1])

    def size(self, scope: Iterable[int]) -> int:
        return math.prod(map(self.sizes.__getitem__, scope))

    def _multiply(self, tensors: list[int]) -> int:
        """Contract the two smallest until one is left."""
        scopes, uses = self.scopes, self._uses
        queue = sorted((self.size(scopes[tensor]), tensor) for tensor in tensors)
        while len(queue) > 1:
            a, b = heapq.heappop(queue)[1], heapq.heappop(queue)[1]
            for variable in scopes[a] & scopes[b]:
                uses[variable] -= 1
            scope = frozenset(v for v in scopes[a] | scopes[b] if uses[v] > 1)
            self.pairs[len(scopes)] = a, b
            heapq.heappush(queue, (self.size(scope), len(scopes)))
            scopes.append(scope)
        return queue[0][1]

    def improve(self, moves: int) -> None:
        """Anneal the costly parts of the tree by turning (a·b)·c into (a·c)·b."""
        scopes, pairs, size = self.scopes, self.pairs, self.size
        cost = {top: size(scopes[a] | scopes[b]) for top, (a, b) in pairs.items()}
        best = sum(cost.values()), dict(pairs), list(scopes)
        noise = random.Random(0)
        left = moves
        while left > 0:
            tell("Planning", 1 - left / moves)
            total = sum(cost.values())
            floor, heat = total / 2000, _HEAT * max(0, left / moves - 0.1)
            costly = [
                top
                for top, (a, b) in pairs.items()
                if max(cost[top], cost.get(a, 0), cost.get(b, 0)) >= floor
            ]
            rounds = min(left, max(4 * len(costly), len(pairs)))
            left -= rounds
            for top in noise.choices(costly, k=rounds) if costly else ():
                inner, c = pairs[top][:: noise.choice((1, -1))]
                if inner not in pairs:
                    inner, c = c, inner
                    if inner not in pairs:
                        continue
                a, b = pairs[inner][:: noise.choice((1, -1))]
                joined = scopes[a] | scopes[c]
                kept = joined & (scopes[b] | scopes[top])
                below, above = size(joined), size(kept | scopes[b])
                before = cost[inner] + cost[top]
                if below + above <= before * (1 + heat * noise.expovariate(1)):
                    pairs[inner], pairs[top], scopes[inner] = (a, c), (inner, b), kept
                    cost[inner], cost[top] = below, above
            if sum(cost.values()) < best[0]:
                best = sum(cost.values()), dict(pairs), list(scopes)
        _, self.pairs, self.scopes = best

    def plan(self) -> Plan:
        """List the steps depth first, so that a result is used soon after it is made."""
        downward, stack = [], [self.root]
        while stack:
            if (tensor := stack.pop()) in self.pairs:
                downward.append(tensor)
                stack += self.pairs[tensor]
        number = {top: index for index, top in enumerate(downward[::-1], len(self.inputs))}
        steps, products, numbers = [], 0, 0
        for top in number:
            a, b = self.pairs[top]
            steps.append(Step(number.get(a, a), number.get(b, b), tuple(sorted(self.scopes[top]))))
            products += self.size(self.scopes[a] | self.scopes[b])
            numbers += self.size(self.scopes[top])
        return Plan(self.sizes, self.inputs, steps, products, numbers)
