"""A model and a history, as units and as the factors that tie them at each time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from anticip.circuit.factors import Factor, components, reduce
from anticip.temporal.coupling import Coupled
from anticip.temporal.history import History, Record
from anticip.temporal.persistence import Persistence
from anticip.temporal.units import Lone, Unit


def unit_of(persistence: Persistence, history: History, numbers: Sequence[int]) -> Unit:
    nodes = [persistence.nodes[number] for number in numbers]
    records = [history.records.get(number, Record()) for number in numbers]
    return (Lone if Lone.suits(nodes) else Coupled)(numbers, nodes, records)


@dataclass
class Block:
    """Units that the evidence ties together, and its factors by time. Blocks are independent."""

    units: list[Unit] = field(default_factory=list)
    looks: dict[float, list[Factor]] = field(default_factory=dict)


@dataclass
class Look:
    """The instant nodes that are settled at one time: `fixed` by a finding, or held by a block."""

    fixed: dict[int, int]
    holders: dict[int, int] = field(default_factory=dict)


class Problem:
    """A variable is a node's number, or past those, the summary of a chain at some time.

    P(evidence) is exp(`constant`) times the totals of the blocks.
    """

    def __init__(self, persistence: Persistence, history: History) -> None:
        self.persistence, self.history = persistence, history
        self.network, self.layout = persistence.network, persistence.layout
        self.sizes = list(self.layout.sizes)
        self.carried = persistence.carried(history)
        self.units = [unit_of(persistence, history, g) for g in persistence.groups(self.carried)]
        self.constant = history.log_scale
        self.looks: dict[float, Look] = {}
        factors = {time: self._factors(time) for time in sorted({0.0, *history.looks})}

        keys: dict[tuple[float, int], int] = {}

        def key(time: float, variable: int) -> int:
            if variable in self.carried:
                return variable
            return keys.setdefault((time, variable), len(self.sizes) + len(keys))

        scopes = [tuple(key(t, v) for v in f.scope) for t, each in factors.items() for f in each]
        leaders = components([*(unit.numbers for unit in self.units), *scopes])
        numbers = {top: index for index, top in enumerate(dict.fromkeys(leaders.values()))}
        self.blocks = [Block() for _ in numbers]
        self.holders = {node: numbers[leaders[node]] for node in self.carried}
        for unit in self.units:
            self.blocks[self.holders[unit.numbers[0]]].units.append(unit)
        for time, each in factors.items():
            for factor in each:
                number = numbers[leaders[key(time, factor.scope[0])]]
                self.blocks[number].looks.setdefault(time, []).append(factor)
        for (time, variable), found in keys.items():
            if variable < len(self.layout.sizes):
                self.looks[time].holders[variable] = numbers[leaders[found]]

    def as_one_block(self) -> Block:
        whole = Block(self.units)
        for block in self.blocks:
            for time, factors in block.looks.items():
                whole.looks.setdefault(time, []).extend(factors)
        return whole

    def _factors(self, time: float) -> list[Factor]:
        """The findings at a time, and the nodes that explain them. At 0, the start as well."""
        findings = self.history.looks.get(time, {})
        if time:
            nodes = [
                n for n in self.network.ancestry(findings, self.carried) if n not in self.carried
            ]
        else:
            nodes = self.network.ancestry([*findings, *sorted(self.carried)])
        fixed = {
            node: int(weights.argmax())
            for node, weights in findings.items()
            if node not in self.carried and np.count_nonzero(weights) == 1
        }
        factors = [Factor((node,), weights) for node, weights in findings.items()]
        factors += self.network.factors(nodes, fixed, self.sizes, self.persistence.rank)
        reduced = reduce(factors, fixed)
        self.constant += reduced.constant
        if not self.carried.issuperset(nodes):
            self.looks[time] = Look(fixed)
        return reduced.joint + reduced.factors(reduced.own)
