"""Orders in which to sum variables out."""

import heapq
import itertools
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from anticip.circuit.factors import Scope
from anticip.progress import tell

HOPELESS = 1e30


class Order(NamedTuple):
    """`cost` is the total size of the cliques, and `effort` about the microseconds of search."""

    variables: list[int]
    cost: float
    effort: int


class _Graph:
    """Which variables share a factor. `fill[v]` weighs the edges missing among v's neighbours."""

    def __init__(self, weights: Sequence[float], scopes: Sequence[Scope]) -> None:
        self.weights = weights
        self.near: dict[int, set[int]] = {v: set() for scope in scopes for v in scope}
        self.around = dict.fromkeys(self.near, 0.0)
        self.fill = dict.fromkeys(self.near, 0.0)
        self.effort = 0
        for scope in scopes:
            self.join(scope)

    def join(self, variables: Sequence[int]) -> set[int]:
        """Make a clique. Returns the variables whose fill may have changed."""
        near, around, fill, weights = self.near, self.around, self.fill, self.weights
        touched = set(variables)
        for a, b in itertools.combinations(variables, 2):
            if b in near[a]:
                continue
            common = near[a] & near[b]
            shared, edge = 0.0, weights[a] * weights[b]
            for c in common:
                fill[c] -= edge
                shared += weights[c]
            fill[a] += weights[b] * (around[a] - shared)
            fill[b] += weights[a] * (around[b] - shared)
            near[a].add(b)
            near[b].add(a)
            around[a] += weights[b]
            around[b] += weights[a]
            touched |= common
            self.effort += 2 + len(common) // 8
        return touched

    def eliminate(self, variable: int) -> set[int]:
        touched = self.join(list(self.near[variable]))
        weight = self.weights[variable]
        for other in self.near.pop(variable):
            outside = self.around[other] - weight - self.around[variable] + self.weights[other]
            self.fill[other] -= weight * outside
            self.around[other] -= weight
            self.near[other].remove(variable)
        touched.discard(variable)
        self.effort += 3 + len(touched)
        return touched


def min_fill(sizes: Sequence[int], scopes: Sequence[Scope], bound: float, attempt: int) -> Order:
    """Greedily add the least edges. Gives up, at infinite cost, once the cost passes `bound`.

    Attempts differ in how edges are weighed and, after the first few, by seeded noise.
    """
    graph = _Graph([1] * len(sizes) if attempt % 2 else sizes, scopes)
    near, fill, around = graph.near, graph.fill, graph.around
    noise = random.Random(attempt)
    bias = {v: 1 + noise.random() * 0.5 * (attempt > 3) for v in near}
    relative = attempt % 4 > 1

    def score(v: int) -> tuple[float, float, int]:
        return bias[v] * fill[v] / (around[v] + 1 if relative else 1), around[v], v

    current = {v: score(v) for v in near}
    queue = sorted(current.values())
    variables, cost = [], 0.0
    while current:
        entry = heapq.heappop(queue)
        if current.get(variable := entry[-1]) is not entry:
            continue
        cost += min(sizes[variable] * math.prod(sizes[v] for v in near[variable]), HOPELESS)
        if cost > bound:
            return Order([], math.inf, graph.effort)
        del current[variable]
        variables.append(variable)
        if not len(variables) % 16:
            tell("Ordering", len(variables) / len(bias))
        for other in graph.eliminate(variable):
            current[other] = score(other)
            heapq.heappush(queue, current[other])
    return Order(variables, cost, graph.effort)


def estimate_size(sizes: Sequence[int], scopes: Sequence[Scope]) -> float:
    """Roughly the cliques' total size, up to `HOPELESS`, for a graph that `min_fill` gave up."""
    near: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            near.setdefault(variable, set()).update(scope)
    queue = sorted((len(clique), variable) for variable, clique in near.items())
    total = 0.0
    while near and total < HOPELESS:
        degree, variable = heapq.heappop(queue)
        if len(near.get(variable, ())) != degree:
            continue
        clique = near.pop(variable)
        total += min(math.prod(sizes[v] for v in clique), HOPELESS)
        clique.remove(variable)
        for other in clique:
            near[other] |= clique
            near[other].remove(variable)
            heapq.heappush(queue, (len(near[other]), other))
    return min(total, HOPELESS)
