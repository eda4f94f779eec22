"""A hidden truth: the state of every node, and what repairs do to it."""

import bisect
from typing import Any

import numpy as np

from anticip.circuit.swarm import pick
from anticip.errors import EvidenceError, ModelError, listing
from anticip.inference.compiled import compiled
from anticip.inference.evidence import Evidence, describe, likelihood
from anticip.learning.sampling import sample
from anticip.temporal.look import static_view
from anticip.troubleshooting.actions import downstream
from anticip.troubleshooting.position import Job, Position
from anticip.troubleshooting.rules import faults_of


class World:
    """One seeded draw of every node, given the evidence and the truth about some of them.

    With a truth, the faults that it doesn't name are healthy, unless they depend on other nodes.
    An empty truth leaves all of it to chance.
    """

    def __init__(self, job: Job, truth: Evidence) -> None:
        static, assumed = static_view(job.model, job.at, job.single_fault)
        evidence, faults, seed = job.evidence, faults_of(job.model, job.faults), job.seed
        known: dict[str, Any] = {
            node.name: node.healthy for node in faults if truth and not node.parents
        }
        known |= {**evidence, **truth, **assumed}
        for name in truth.keys() & evidence.keys():
            node = static.nodes[name]
            known[name] = likelihood(node, truth[name]) * likelihood(node, evidence[name])
            if not known[name].any():
                raise EvidenceError(
                    f"truth= has {describe(name, truth[name])}, and the evidence has "
                    f"{describe(name, evidence[name])}. Change one of them."
                )
        case = sample(static, 1, known, seed=seed).iloc[0]
        self._network, self._seed = compiled(static, frozenset()).network, seed
        self._start = [node.index(case[name]) for name, node in self._network.layout.nodes.items()]

    def after(self, position: Position) -> dict[str, str]:
        """Every node's state. A repair draws again what is downstream of the part."""
        network, layout, states = self._network, self._network.layout, list(self._start)
        nodes, order = list(layout.nodes.values()), network.everything()
        repairs = position.repaired
        reasons: dict[int, list[int]] = {}
        for count, part in enumerate(repairs):
            number = layout.numbers[part]
            was_healthy = states[number] == nodes[number].axis.healthy
            states[number] = nodes[number].axis.healthy
            changed = downstream(layout.nodes, part, repairs[:count]) - {part}
            for node in order:
                if nodes[node].name in changed and not (was_healthy and nodes[node].is_health):
                    # The same repairs, in any order, lead to the same draw.
                    bisect.insort(reasons.setdefault(node, []), number + 1)
                    uniform = np.random.default_rng([self._seed, node, *reasons[node]]).random(1)
                    parents = [np.array([states[parent]]) for parent in network.parents[node]]
                    states[node] = int(pick(network.families[node].given(parents), uniform)[0])
        found = {node.name: node.states[state] for node, state in zip(nodes, states, strict=True)}
        if new := position.nodes.keys() - found.keys():
            raise ModelError(
                f"The truth was drawn before the model had {listing(sorted(new))}. Start a new job."
            )
        return {name: found[name] for name in position.nodes}
