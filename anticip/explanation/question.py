"""One case, put to the static network that `infer` would ask."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NoReturn, TypeAlias

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError, ImpossibleEvidence, ModelError
from anticip.inference import wide
from anticip.inference.choices import Aim, Target
from anticip.inference.compiled import Untied, compiled
from anticip.inference.evidence import Evidence, encode
from anticip.inference.narrowing import observed
from anticip.inference.one_case import one_case
from anticip.inference.static import check_question
from anticip.model import Model
from anticip.temporal.look import checked_single, infer, static_view

if TYPE_CHECKING:
    import pandas as pd

Case: TypeAlias = "Evidence | pd.Series | None"
SingleFault = bool | Iterable[str]


class Question:
    """`likelihoods` holds the findings and what is `assumed`: `do=` and `single_fault=`."""

    def __init__(
        self,
        verb: str,
        model: Model,
        evidence: Case,
        at: float | None,
        do: Evidence | None,
        single_fault: SingleFault,
    ) -> None:
        check_question(verb, model)
        if not isinstance(do, Mapping | None):
            raise EvidenceError(f"do= must be a dict from nodes to states, not {do!r:.80}.")
        single_fault = checked_single(single_fault)
        self.model, self.cut = model, frozenset(do or ())
        self.infer = partial(infer, model, at=at, do=do, single_fault=single_fault)
        self.static, assumed = static_view(model, at, single_fault)
        self.ready = compiled(self.static, self.cut)
        self.layout, self.network = self.ready.layout, self.ready.network
        nodes = self.layout.nodes
        forced = {name: nodes[name].states[nodes[name].index(s)] for name, s in (do or {}).items()}
        self.findings = one_case(verb, model, evidence)
        self.assumed = encode(self.layout, {**forced, **assumed})[0]
        self.likelihoods = self.assumed * encode(self.layout, self.findings)[0]

    @property
    def untied(self) -> Untied | None:
        """The network with a culprit for the single fault, if only that is narrow."""
        found = None if wide.is_narrow(self.ready) else self.ready.untied
        return found if found and wide.is_narrow(found.ready) else None

    def number(self, name: str) -> int:
        return self.layout.numbers[self.layout.nodes[name].name]

    def ancestry(self, nodes: Iterable[int]) -> list[int]:
        """All that bears on these nodes and the findings."""
        seen = observed(self.network, self.likelihoods)
        return self.network.ancestry([*seen, *nodes])

    def fixed(self, nodes: Sequence[int]) -> dict[int, int]:
        """Those of the nodes that have one state left, with that state."""
        left = ((node, np.flatnonzero(self.likelihoods[self.layout.spans[node]])) for node in nodes)
        return {node: int(states[0]) for node, states in left if len(states) == 1}

    def target(self, target: Aim | None) -> Target:
        """By default the likeliest fault that is not certain; a cause if there are no faults."""
        if target is not None:
            return Target.of(self.model.nodes, target)
        health = [node for node in self.model.nodes.values() if node.is_health]
        if not health:
            raise ModelError(
                "The model has no faults, so say which belief is meant: target='node', or "
                "target=('node', 'state')."
            )
        beliefs = self.infer(self.findings)

        def rank(index: int) -> tuple[bool, bool, float]:
            node = health[index]
            values = beliefs.of(node.name)
            return (
                bool(np.count_nonzero(values) > 1),
                node.role == "fault",
                float(values @ node.axis.active),
            )

        return Target.of(self.model.nodes, health[max(range(len(health)), key=rank)].name)

    def sides(self, target: Target) -> Floats:
        """Two rows of likelihoods: for the target's being true, and false."""
        rows = np.ones((2, self.layout.width))
        rows[:, self.layout.span(target.node.name)] = target.states, ~target.states
        return rows

    def refuse(self) -> NoReturn:
        """Raise the error of `infer` for impossible evidence, which names the findings at fault."""
        self.infer(self.findings)
        raise ImpossibleEvidence("These findings cannot hold together. Retract some of them.")


def padded(likelihoods: Floats, width: int) -> Floats:
    """With no finding on the helper nodes that follow the model's."""
    more = np.ones((*likelihoods.shape[:-1], width - likelihoods.shape[-1]))
    return np.concatenate([likelihoods, more], axis=-1)
