"""A model's circuit, kept with the model and brought up to date after edits."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit, plan_for
from anticip.circuit.plan import REUSED, Plan
from anticip.inference.layout import Layout
from anticip.inference.network import Network
from anticip.inference.single import ExactlyOne, with_culprit
from anticip.model.distributions import Table
from anticip.model.model import Model

_MOST_KEPT = 8  # circuits for different sets of intervened nodes


class Untied(NamedTuple):
    """`several` is the place of the gate's state that must be ruled out for this to apply."""

    several: int
    ready: "Compiled"
    log_single: float


class Compiled:
    """The whole network's plan and circuit. `plan` is None if the network is too wide for one."""

    def __init__(self, layout: Layout, revision: int, previous: "Compiled | None") -> None:
        self.revision, self.layout = revision, layout
        self.network: Network = Network(layout, previous.network if previous else None)
        self._sizes = list(layout.sizes)
        self.factors = self.network.factors(self.network.everything(), {}, self._sizes)
        self._asked = [(node,) for node in range(len(layout.sizes))]
        self._earlier: Circuit | None = None
        self.plan: Plan | None
        if previous and previous._shape() == self._shape():
            self.plan = previous.plan
            self._earlier = vars(previous).get("circuit", previous._earlier)
        else:
            self.plan = (
                plan_for(self._sizes, self._asked, self.factors, runs=REUSED)
                if self._asked
                else None
            )

    def _shape(self) -> object:
        return self._asked, self._sizes, [factor.scope for factor in self.factors]

    @cached_property
    def circuit(self) -> Circuit:
        assert self.plan is not None
        if self._earlier:
            return self._earlier.with_numbers(self.factors)
        return Circuit(self.plan, self.factors, reused=True)

    @cached_property
    def untied(self) -> Untied | None:
        """The network given a single fault, if it has a gate for that and `with_culprit` can."""
        for node in self.layout.nodes.values():
            if isinstance(node.distribution, ExactlyOne):
                found = with_culprit(self.layout, node)
                start = self.layout.span(node.name).start
                return found and Untied(start, Compiled(found[0], self.revision, None), found[1])
        return None


def compiled(model: Model, cut: frozenset[str]) -> Compiled:
    """The model as it is now, with the `cut` nodes freed from their parents, to be set by `do`."""
    kept: dict[frozenset[str], Compiled] = model.derived.get("circuits", {})
    previous = kept.get(cut)
    if previous and previous.revision == model.revision:
        return previous
    with model.lock:  # but not while compiling, which would hold up edits
        nodes, revision = dict(model.nodes), model.revision
        for name in cut:
            node = model.nodes[name]
            nodes[name] = replace(node, parents=(), distribution=Table(np.ones(len(node.states))))
    current = Compiled(Layout(nodes.values()), revision, previous)
    recent = {key: kept[key] for key in list(kept)[-_MOST_KEPT:] if key != cut}
    plain = {key: value for key, value in kept.items() if not key}
    model.derived["circuits"] = plain | recent | {cut: current}
    return current
