"""Exact beliefs over time.

Each block is smoothed by itself. Then, for a batch of times, the blocks give the joint posterior
of what some instant nodes depend on, and one circuit gives those nodes' beliefs at all the times.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.factors import Factor, Floats, Scope, pad
from anticip.circuit.plan import MAX_PRODUCTS, Plan
from anticip.errors import TooWide
from anticip.temporal import joint
from anticip.temporal.joint import Joint, anchors_of, is_large
from anticip.temporal.problem import Block, Look, Problem
from anticip.temporal.units import Unit
from anticip.temporal.unrolled import Unrolled, bridge

_ALWAYS_JOINT = 2**10  # joint states
_SHARED_PRODUCTS = 2**26  # over all the times: nodes share a circuit while it stays this small
_JOINT_PRODUCTS = 100  # what one joint state costs at one anchor, in products
_STEP_PRODUCTS = 20_000  # what planning and starting one step costs, in products


@dataclass
class _Query:
    """A circuit for some nodes. Its inputs are their states, the subsets, then the bridges."""

    nodes: list[int] = field(default_factory=list)
    subsets: list[tuple[Joint, Scope]] = field(default_factory=list)
    bridges: list[tuple[Scope, Unit, float, float | None]] = field(default_factory=list)
    factors: list[Factor] = field(default_factory=list)
    least: int = 0
    """The products that its blocks need, whatever the nodes."""
    plan: Plan | None = None


class Exact:
    """Raises `TooWide` where the model does not fit, or would take over `budget` products."""

    def __init__(self, problem: Problem, times: Floats, filtered: bool, budget: float) -> None:
        self.problem, self.times, self.filtered, self._budget = problem, times, filtered, budget
        self.log_evidence = problem.constant
        self._products: dict[Unrolled, int] = {}
        # The largest first, since it is the likeliest not to fit.
        order = sorted(enumerate(problem.blocks), key=lambda pair: -len(pair[1].units))
        solved = {number: self._solved(block) for number, block in order}
        self.blocks = [solved[number] for number in range(len(solved))]

    def _solved(self, block: Block) -> Joint | Unrolled:
        sizes, size = self.problem.sizes, math.prod(unit.size for unit in block.units)
        if size > _ALWAYS_JOINT and not any(map(is_large, block.units)):
            anchors, times = len(anchors_of(block)), len(self.times)
            fits = size <= joint.MOST_STATES and size * anchors <= joint.MOST_KEPT
            room = size * (_JOINT_PRODUCTS * anchors + 2 * times) if fits else math.inf
            unrolled = Unrolled(block, sizes)
            factors = unrolled.factors()[0]
            room -= _STEP_PRODUCTS * len(factors) * min(anchors, times)
            factors += pad(sizes, [factor.scope for factor in factors])
            most = min(room / (8 * times), MAX_PRODUCTS)
            if most > 0 and (plan := plan_for(sizes, [()], factors, most)):
                self._products[unrolled] = plan.products
                self.log_evidence += Circuit(plan, factors).log_totals(np.ones((1, 1))).item()
                return unrolled
        solved = Joint(block, sizes, self.times, self.filtered)
        self.log_evidence += solved.log_total
        return solved

    def values(self) -> Floats:
        """A row of beliefs for each time. The evidence must be possible."""
        values = np.zeros((len(self.times), self.problem.layout.width))
        work = [(rows, self._queries(self.times[rows])) for rows in self._batches()]
        for rows, queries in work:
            width = sum(self._width(scope) for query in queries for _, scope in query.subsets)
            step = max(1, joint.WORKING_NUMBERS // (1 + width + values.shape[1]))
            for first in range(0, len(rows), step):
                part = rows[first : first + step]
                values[part] = self._answer(self.times[part], queries)
        return values

    def _width(self, scope: Scope) -> int:
        return math.prod(self.problem.sizes[variable] for variable in scope)

    def _batches(self) -> Iterator[np.ndarray]:
        """Sets of times that can share circuits."""
        cuts = sorted({t for b in self._products for t in anchors_of(b.block)})
        kinds = np.searchsorted(cuts, self.times) + np.searchsorted(cuts, self.times, "right")
        alone = np.isin(self.times, list(self.problem.looks))
        yield from np.flatnonzero(alone)[:, None]
        for kind in np.unique(kinds[~alone]):
            yield np.flatnonzero((kinds == kind) & ~alone)

    def _look(self, times: Floats) -> Look:
        return self.problem.looks.get(times[0].item(), Look({}))

    def _queries(self, times: Floats) -> list[_Query]:
        """Circuits for the nodes that a block's own marginals don't answer."""
        look, problem = self._look(times), self.problem
        opened = set(look.holders.values())
        plain = {
            node
            for node, number in problem.holders.items()
            if isinstance(self.blocks[number], Joint) and number not in opened
        }
        done, found = plain | look.fixed.keys(), []

        def solve(targets: list[int]) -> None:
            if not (targets := [node for node in targets if node not in done]):
                return
            query = self._query(targets, times, done)
            most = max(_SHARED_PRODUCTS / len(times), 16 * query.least)
            asked: list[Scope] = [(node,) for node in query.nodes]
            asked += [scope for _, scope in query.subsets] + [each[0] for each in query.bridges]
            query.factors += pad(problem.sizes, asked + [f.scope for f in query.factors])
            most = min(most, MAX_PRODUCTS) if targets[1:] else MAX_PRODUCTS
            query.plan = plan_for(problem.sizes, asked, query.factors, most, len(times))
            self._budget -= _STEP_PRODUCTS * len(query.factors)
            self._budget -= 3 * len(times) * query.plan.products if query.plan else 0
            if self._budget < 0 or not (query.plan or targets[1:]):
                name = problem.persistence.nodes[targets[0]].name
                raise TooWide(f"{name} depends on too many nodes that are tied together.")
            if query.plan:
                found.append(query)
                done.update(query.nodes)
            else:
                solve(targets[: len(targets) // 2])
                solve(targets[len(targets) // 2 :])

        solve(problem.persistence.order[::-1])
        return [*found, _Query(subsets=[(self._joint(node), (node,)) for node in sorted(plain)])]

    def _joint(self, node: int) -> Joint:
        block = self.blocks[self.problem.holders[node]]
        assert isinstance(block, Joint)
        return block

    def _query(self, targets: Sequence[int], times: Floats, done: set[int]) -> _Query:
        problem, look, time = self.problem, self._look(times), times[0].item()
        holders = problem.holders | look.holders
        ends = holders.keys() | look.fixed.keys()
        nodes = problem.network.ancestry(targets, ends)
        query = _Query([node for node in nodes if node not in done])
        fresh = [node for node in nodes if node not in ends]
        factors = problem.network.factors(fresh, {}, problem.sizes, problem.persistence.rank)
        for scope, table in factors:
            table = table[tuple(look.fixed.get(variable, slice(None)) for variable in scope)]
            query.factors.append(Factor(tuple(v for v in scope if v not in look.fixed), table))
        needed = set(nodes)
        for number in dict.fromkeys(holders[node] for node in nodes if node in holders):
            block = self.blocks[number]
            if isinstance(block, Unrolled):
                probed = {u for u in block.anchors if self.filtered or needed & set(u.numbers)}
                factors, bridges = block.factors(time if self.filtered else math.inf, time, probed)
                query.factors += factors
                query.bridges += bridges
                query.least += self._products[block]
            elif number in look.holders.values():
                query.factors += [Factor(block.scope, part) for part in block.without_look(time)]
                query.factors += block.block.looks[time]
                query.least += block.size
            else:
                query.subsets.append((block, tuple(n for n in block.scope if n in needed)))
        return query

    def _answer(self, times: Floats, queries: list[_Query]) -> Floats:
        layout = self.problem.layout
        values = np.zeros((len(times), layout.width))
        for node, state in self._look(times).fixed.items():
            values[:, layout.spans[node].start + state] = 1
        wanted: dict[Joint, set[Scope]] = {}
        for block, scope in itertools.chain(*(query.subsets for query in queries)):
            wanted.setdefault(block, set()).add(scope)
        marginals: dict[Scope, Floats] = {}
        for block, scopes in wanted.items():
            marginals |= block.marginals(sorted(scopes), times)
        for query in queries:
            if query.plan is None:
                for _, scope in query.subsets:
                    values[:, layout.spans[scope[0]]] = marginals[scope]
                continue
            places = np.r_[tuple(layout.spans[node] for node in query.nodes)]
            inputs = [np.ones((len(times), len(places)))]
            inputs += [marginals[scope] for _, scope in query.subsets]
            inputs += [
                bridge(unit, start, times, end).reshape(len(times), -1)
                for _, unit, start, end in query.bridges
            ]
            found = Circuit(query.plan, query.factors).posteriors(np.concatenate(inputs, axis=1))
            values[:, places] = found[0][:, : len(places)]
        return values
