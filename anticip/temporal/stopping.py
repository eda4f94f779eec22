"""A first time, by stopping a joint process where the event holds."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from anticip.circuit.factors import Floats
from anticip.errors import ModelError, TooWide
from anticip.model import MarkovChain
from anticip.temporal.coupling import MOST_STATES, Coupled
from anticip.temporal.flow import Flow
from anticip.temporal.history import Allowed, Record, Seen
from anticip.temporal.joint import Joint
from anticip.temporal.problem import Problem
from anticip.temporal.story import Story
from anticip.temporal.units import Lone
from anticip.temporal.wait import Chances


class Passage(NamedTuple):
    """P(the event has not happened at the start), P(it has), and the chances if it has not."""

    alive: float
    gone: float
    chances: Chances


def by_stopping(story: Story, ancestry: list[int], hit: Allowed, start: float) -> Passage:
    """The event is that the last node of the ancestry is in a state that is `hit`."""
    persistence, name = story.persistence, story.persistence.nodes[ancestry[-1]].name
    found, waiting = set[int](), list(filter(persistence.persists, ancestry))
    while waiting:
        found.add(node := waiting.pop())
        waiting += set(persistence.drivers[node]) - found
    needed = sorted(found)
    shape = [story.layout.sizes[node] for node in needed]
    if (size := math.prod(shape)) > MOST_STATES:
        raise TooWide(
            f"{name} depends on {len(needed):,} nodes, some of which mend, with over "
            f"{MOST_STATES:,} joint states. Use forecast, or simulate."
        )
    states = dict(zip(needed, np.indices(shape).reshape(len(shape), size), strict=True))
    for node in (node for node in ancestry if node not in found):
        parents = [states[parent] for parent in persistence.network.parents[node]]
        weights = persistence.network.families[node].given(parents)
        if (weights.max(axis=0) < 1).any():
            raise ModelError(
                f"{persistence.nodes[node].name} is drawn afresh, with noise, at each instant, so "
                "it has no first time. Make it a gate or give it Intensities, or use forecast.",
                persistence.nodes[node].name,
            )
        states[node] = np.broadcast_to(weights.argmax(axis=0), size)
    if not needed:
        raise ModelError(f"{name} depends on nothing that lasts, so it has no first time.", name)
    final = hit[states[ancestry[-1]]]
    records = [story.history.records.get(node, Record()) for node in needed]
    unit = Coupled(needed, [persistence.nodes[node] for node in needed], records, final=final)
    joint = _joint_at(story, needed, start)
    if (repaired := unit.repaired(start)) is not None:
        joint = np.bincount(repaired, joint, size).astype(np.float64)
    alive, gone = joint[~final].sum(), joint[final].sum()
    reaches, before = final, 0
    while (count := reaches.sum()) > before:
        reaches, before = reaches | (unit.links @ reaches > 0), count
    outcomes = np.stack([~final, final, ~reaches], axis=1).astype(np.float64)
    return Passage(alive, gone, _mover(unit, joint * ~final / (alive or 1), start, outcomes))


def _mover(
    unit: Coupled, joint: Floats, start: float, outcomes: Floats
) -> Callable[[Floats], Floats]:
    final = outcomes[:, 1] > 0
    if len(unit.nodes) == 1 and isinstance(chain := unit.nodes[0].dynamics, MarkovChain):
        # By powers of its matrix, since it may take very many steps.
        stopping = MarkovChain(
            np.where(final[:, None], np.eye(len(final)), chain.matrix), chain.step
        )
        lone = Lone(unit.numbers, [replace(unit.nodes[0], dynamics=stopping)], [Record()])
        return lambda waits: np.asarray(joint @ lone.ahead(start, start + waits) @ outcomes)
    if (moves := unit.steady_moves(start)) is None or not final.any():
        return lambda waits: unit.travel(joint[None], start, start, start + waits)[:, 0] @ outcomes
    # The states where the event holds become one, which often leaves few enough to square.
    live = np.flatnonzero(~final)
    places = np.where(final, len(live), np.cumsum(~final) - 1)
    lump = sparse.csr_array((np.ones(len(final)), (np.arange(len(final)), places)))
    lumped = lump.T @ moves @ lump
    flow = Flow(lumped, lumped.sum(axis=1), sum(unit.shape), conserves=True)
    rows, outcomes = np.append(joint[live], 0)[None], np.vstack([outcomes[live], [0, 1, 0]])
    return lambda waits: flow.apply(rows, waits, False)[:, 0] @ outcomes


def _joint_at(story: Story, needed: list[int], time: float) -> Floats:
    """The posterior of some persistent nodes at a time, flat, with the first slowest."""
    persistence, times = story.persistence, np.array([time])
    # A finding that says nothing keeps a node from being left out.
    blank = [Seen(persistence.nodes[node].name, None, time, time) for node in needed]
    problem = Problem(persistence, story.history_of(story.seen + blank))
    operands: list[Any] = []
    for number, block in enumerate(problem.blocks):
        if wanted := {node for node in needed if problem.holders[node] == number}:
            solved = Joint(block, problem.sizes, times, False)
            if solved.log_total + problem.constant == -np.inf:
                raise story.impossible()
            scope = tuple(node for node in solved.scope if node in wanted)
            joint = solved.marginals([scope], times)[scope].reshape(
                [problem.sizes[n] for n in scope]
            )
            operands += [joint, [needed.index(node) for node in scope]]
    return np.asarray(np.einsum(*operands, list(range(len(needed))), optimize=True)).ravel()
