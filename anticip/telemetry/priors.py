"""A model over many times, as one static network whose priors arrive as likelihoods.

A process gets a table of ones, so one circuit serves every time, and a batch has a time a case.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import TooWide
from anticip.inference.compiled import Compiled, compiled
from anticip.model import Lifetime, Model, Node, Snapshot, Table
from anticip.temporal.persistence import alive_and_failed, fault_shares
from anticip.temporal.still import blocks, through_joint_state

Prior = Callable[[Floats], Floats]
_MOST_ENTRIES = 2**24


class Priors:
    """The network's nodes are the model's, then some for joint states.

    A model that differs only by its ages can be given the other's network, `ready`.
    """

    def __init__(self, snapshot: Snapshot, ready: Compiled | None = None) -> None:
        nodes = {node.name: node for node in snapshot.nodes}
        priors: dict[str, Prior] = {}
        parts = [node for node in snapshot.nodes if node.dynamics]
        if not all(isinstance(node.dynamics, Lifetime) for node in parts):
            parts = []
            for moving, held, joint in blocks(snapshot):
                carrier = moving[0].name
                if held or moving[1:]:
                    parents = tuple(node.name for node in held)
                    added = through_joint_state(moving, parents, _copying(moving, held), nodes)
                    nodes, carrier = nodes | added, next(reversed(added))
                priors[carrier] = partial(_at_any, joint)
        if ready is None:
            for name in [node.name for node in nodes.values() if node.dynamics]:
                ones = Table(np.ones(len(nodes[name].states)))
                nodes[name] = replace(nodes[name], parents=(), distribution=ones, dynamics=None)
            static = Model.from_snapshot(replace(snapshot, nodes=tuple(nodes.values())))
            ready = compiled(static, frozenset())
        self.ready: Compiled = ready
        self._priors = [(self.ready.layout.span(name), prior) for name, prior in priors.items()]
        self._lives = [node.dynamics for node in parts if isinstance(node.dynamics, Lifetime)]
        self._ages = np.array([life.age for life in self._lives])[:, None]
        # For each state of those parts: its place, its row among their chances, and its share.
        states = [
            (ready.layout.span(node.name).start + state, at + len(parts) * active, share + ~active)
            for at, node in enumerate(parts)
            for state, (active, share) in enumerate(
                zip(node.axis.active, fault_shares(node), strict=True)
            )
        ]
        self._states = [np.array(each) for each in zip(*states, strict=True)]

    def likelihoods(self, evidence: Floats, times: Floats) -> Floats:
        """The evidence on the model's nodes, with the priors at each case's time."""
        weights = np.ones((len(times), self.ready.layout.width))
        weights[:, : evidence.shape[1]] = evidence
        for span, prior in self._priors:
            weights[:, span] *= prior(times)
        if self._lives:
            ages = zip(self._lives, self._ages + times, strict=True)
            hazards = np.array([life.curve.cumulative_hazard(own) for life, own in ages])
            places, rows, shares = self._states
            weights.T[places] *= np.concatenate(alive_and_failed(hazards))[rows] * shares[:, None]
        return weights


def priors_of(model: Model) -> Priors:
    """Kept with the model while its nodes stay, as they do when a formula is edited."""
    snapshot = model.snapshot()
    nodes, priors = model.derived.get(__name__, ((), None))
    if priors is None or list(map(id, nodes)) != list(map(id, snapshot.nodes)):
        priors = Priors(snapshot)
        model.derived[__name__] = snapshot.nodes, priors
    assert isinstance(priors, Priors)
    return priors


def _at_any(joint: Prior, times: Floats) -> Floats:
    distinct, rows = np.unique(times, return_inverse=True)
    return joint(distinct).reshape(len(distinct), -1)[rows]


def _copying(moving: list[Node], held: list[Node]) -> Floats:
    """The table of a node that copies the keepers' joint state, and adds any of the processes'."""
    shape, size = [len(node.states) for node in held], math.prod(len(n.states) for n in moving)
    if (entries := math.prod(shape) ** 2 * size) > _MOST_ENTRIES:
        raise TooWide(
            f"The rates of {moving[0].name} depend on too many nodes for a replay. "
            "Replay still(model), whose priors stand still.",
            entries,
        )
    return np.eye(math.prod(shape)).repeat(size, axis=1).reshape(*shape, -1)
