"""One case, put to a static network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.inference.beliefs import Beliefs
from anticip.inference.compiled import Compiled, compiled
from anticip.inference.evidence import Evidence, encode
from anticip.inference.layout import Layout
from anticip.inference.static import infer_static
from anticip.inference.wide import Settings
from anticip.model import Model, Node

Indices = NDArray[np.intp]


class Columns:
    """Some nodes' states, side by side. `places` are where they lie in the layout."""

    def __init__(self, layout: Layout, nodes: Iterable[Node]) -> None:
        self.nodes = list(nodes)
        self.names = [node.name for node in self.nodes]
        self.numbers = [layout.numbers[name] for name in self.names]
        self.sizes = np.array([len(node.states) for node in self.nodes], np.intp)
        self.starts = self.sizes.cumsum() - self.sizes
        firsts = np.array([layout.spans[number].start for number in self.numbers], np.intp)
        self.owners = np.arange(len(self.nodes)).repeat(self.sizes)
        self.places = np.arange(len(self.owners)) + (firsts - self.starts)[self.owners]

    @cached_property
    def unhealthy(self) -> NDArray[np.bool_]:
        found = np.ones(len(self.owners), bool)
        healthy = [node.states.index(node.healthy) for node in self.nodes]
        found[self.starts + np.array(healthy, np.intp)] = False
        return found

    def span(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.sizes[index])

    def sums(self, values: Floats, axis: int = -1) -> Floats:
        """For each node, the sum over its states."""
        return np.add.reduceat(values, self.starts, axis) if self.nodes else values

    def pinned(self, cases: Floats, states: Indices) -> Floats:
        """Give each case a finding, in place: one of the `states`, by its column."""
        others = self.owners == self.owners[states, None]
        others[np.arange(len(states)), states] = False
        case, state = others.nonzero()
        cases[case, self.places[state]] = 0
        return cases

    def faulty(self, values: Floats) -> Floats:
        """P(not healthy) of each node, from beliefs that are laid out like the model."""
        return self.sums(values[..., self.places] * self.unhealthy).clip(0, 1)


@dataclass(frozen=True)
class Question:
    """The `assumed` findings, such as that there is a single fault, are not the user's."""

    static: Model
    findings: Evidence = field(default_factory=dict)
    assumed: Evidence = field(default_factory=dict)
    do: Evidence | None = None
    method: str = "auto"
    seed: int = 0
    samples: int = 4096

    @cached_property
    def beliefs(self) -> Beliefs:
        settings = Settings(self.method, self.samples, self.seed)
        return infer_static(self.static, self.findings, self.do, settings, self.assumed)

    @cached_property
    def ready(self) -> Compiled:
        return compiled(self.static, frozenset(self.do or ()))

    @cached_property
    def case(self) -> Floats:
        """The likelihood of every state."""
        return encode(self.ready.layout, {**self.findings, **(self.do or {}), **self.assumed})[0]

    def columns(self, nodes: Sequence[Node]) -> Columns:
        return Columns(self.ready.layout, nodes)

    def prior(self) -> Beliefs:
        """The beliefs with no findings. They are kept, since each click asks for them again."""
        key = self.static.revision, self.method, self.seed, self.samples, repr(self.do)
        known, beliefs = self.static.derived.get(__name__, (None, None))
        if known != key:
            beliefs = replace(self, findings={}).beliefs
            self.static.derived[__name__] = key, beliefs
        assert isinstance(beliefs, Beliefs)
        return beliefs
