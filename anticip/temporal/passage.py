"""How long until something first happens: remaining life, and the first time to an effect."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError, ModelError, TooWide
from anticip.inference.static import check_question
from anticip.inference.wide import Settings
from anticip.model import Gate, Lifetime, MarkovChain, Model, NoisyOr
from anticip.temporal.coupling import MOST_STATES, Coupled
from anticip.temporal.forecast import tell
from anticip.temporal.history import (
    ROUNDING,
    Allowed,
    Events,
    Observations,
    Record,
    Seen,
    time_of,
    times_of,
)
from anticip.temporal.joint import Joint
from anticip.temporal.problem import Problem
from anticip.temporal.story import Story
from anticip.temporal.units import Lone

Chances = Callable[[Floats], Floats]
"""For rising waits, two columns: P(not yet) and P(already)."""

_EXACT = Settings("exact", 0, 0)
_NEVER = 1e18  # time units


@dataclass(frozen=True, repr=False)
class Wait:
    """The exact distribution of the time from `start` until an `event`, in `time_unit`."""

    event: str
    start: float
    time_unit: str
    _chances: Chances = field(compare=False)

    def _column(self, waits: ArrayLike, column: int) -> Floats:
        distinct, rows = np.unique(times_of(waits), return_inverse=True)
        found: Floats = self._chances(distinct)[rows, column].reshape(np.shape(waits))[()]
        return found

    def survival(self, waits: ArrayLike) -> Floats:
        """P(it has not happened after each wait)."""
        return self._column(waits, 0)

    def probability(self, waits: ArrayLike) -> Floats:
        """P(it has happened within each wait)."""
        return self._column(waits, 1)

    def quantile(self, probability: ArrayLike) -> Floats:
        """The least wait within which it happens with this probability, or infinity."""
        wanted = np.asarray(probability, np.float64)
        if not ((wanted >= 0) & (wanted <= 1)).all():
            raise EvidenceError(f"A quantile is a probability from 0 to 1, not {probability!r}.")
        goal = wanted.ravel() * (1 - ROUNDING)
        grid = np.array([0, *4.0 ** np.arange(-20, 1)])
        reached = self.probability(grid)
        while reached[-1] < goal.max(initial=0) and grid[-1] < _NEVER:
            grid = np.append(grid, 4 * grid[-1])
            reached = np.append(reached, self.probability(grid[-1]))
        index = (reached < goal[:, None]).sum(axis=1)
        low, high = grid[np.maximum(index - 1, 0)], grid[np.minimum(index, len(grid) - 1)]
        for _ in range(7):  # each round narrows all the brackets 32 times, in one call
            points = np.linspace(low, high, 33).T
            short = self.probability(points.ravel()).reshape(points.shape)[:, 1:-1] < goal[:, None]
            rows, below = np.arange(len(goal)), short.sum(axis=1)
            low, high = points[rows, below], points[rows, below + 1]
        return np.where(index < len(grid), high, np.inf).reshape(wanted.shape)[()]

    @property
    def median(self) -> float:
        return float(self.quantile(0.5))

    def __repr__(self) -> str:
        low, median, high = (
            f"{wait:.4g}" if wait < math.inf else "never"
            for wait in self.quantile([0.05, 0.5, 0.95])
        )
        return (
            f"<Wait from time {self.start:g} until {self.event}, in {self.time_unit}: "
            f"median {median}; 5% {low}, 95% {high}>"
        )


def first_time(
    model: Model,
    node: str,
    observations: Observations = None,
    *,
    state: object = None,
    at: float | None = None,
    repairs: Events = None,
    replacements: Events = None,
    punish: float = 1.0,
) -> Wait:
    """The wait until a node is first in a `state`, by default any but its healthy one.

    It counts from `at`: by default `model.now`, or the last observation or repair if that is later.
    The node may be a process, or follow from processes by gates. It may also follow from Lifetimes
    by noisy-OR links; each link then acts, or fails to, once and for all.
    """
    check_question("first_time", model, "exact")
    story = Story(model, observations, repairs, replacements, punish)
    last = story.history.moments[-1]
    start = max(story.now, last) if at is None else time_of(at, "at=")
    if start < last:
        raise EvidenceError(
            f"at={start:g} is before the observation or repair at {last:g}. Leave that out."
        )
    own = story.layout.nodes[node]
    hit = own.axis.active if state is None else np.arange(len(own.states)) == own.index(state)
    event = (
        f"{node} is not {own.healthy}" if state is None else f"{node}={own.states[hit.argmax()]}"
    )
    return Wait(
        event, start, story.time_unit, _chances(story, story.layout.numbers[node], hit, start)
    )


def remaining_life(
    model: Model,
    node: str,
    observations: Observations = None,
    *,
    at: float | None = None,
    repairs: Events = None,
    replacements: Events = None,
    punish: float = 1.0,
) -> Wait:
    """The wait until a node leaves its healthy state, given that it is healthy at the start.

    The keywords are those of `first_time`.
    """
    wait = first_time(
        model, node, observations, at=at, repairs=repairs, replacements=replacements, punish=punish
    )
    alive, gone = wait._chances(np.zeros(1))[0]
    if not alive:
        raise EvidenceError(
            f"{node} cannot be healthy at time {wait.start:g}, so it has no life left. "
            "Add its repair or replacement."
        )

    def chances(waits: Floats) -> Floats:
        found = wait._chances(waits)
        # Whichever of the two is small has the digits.
        failed = found[:, 1] - gone if gone < 0.5 else alive - found[:, 0]
        return np.asarray(np.stack([found[:, 0], failed], axis=1) / alive).clip(0, 1)

    return replace(wait, _chances=chances)


def _chances(story: Story, target: int, hit: Allowed, start: float) -> Chances:
    persistence = story.persistence
    lasting = persistence.processes | persistence.keepers
    ancestry = persistence.network.ancestry([target], lasting)
    fresh = [node for node in ancestry if node not in lasting]
    moving = [persistence.nodes[node] for node in ancestry if node in persistence.processes]
    if (
        not hit[persistence.nodes[target].axis.healthy]
        and all(isinstance(node.dynamics, Lifetime) for node in moving)
        and all(_only_worsens(story, node) for node in fresh)
    ):
        return _by_forecast(story, target, hit, start, nudge=bool(fresh))
    needed, waiting = set[int](), [node for node in ancestry if node in lasting]
    while waiting:
        needed.add(node := waiting.pop())
        waiting += set(persistence.drivers[node]) - needed
    return _by_joint(story, sorted(needed), fresh, target, hit, start)


def _only_worsens(story: Story, number: int) -> bool:
    node = story.persistence.nodes[number]
    match node.distribution:
        case Gate(kind):
            return kind in ("and", "or", "k_of_n")
        case NoisyOr(strengths, leak, miss):
            healthy = (story.layout.nodes[parent].axis.healthy for parent in node.parents)
            return leak <= 1 - miss and all(
                s[h] == s.min() for s, h in zip(strengths, healthy, strict=True)
            )
    return not node.parents


def _by_forecast(story: Story, target: int, hit: Allowed, start: float, nudge: bool) -> Chances:
    """What never mends has happened by a time if it holds at that time."""
    name = story.persistence.nodes[target].name
    repaired = any(start in record.resets for record in story.history.records.values())
    least = (
        max(start * 4 * ROUNDING, 1e-300)
        if repaired or (nudge and start in story.history.looks)
        else 0
    )

    def chances(waits: Floats) -> Floats:
        beliefs = tell(story, start + np.maximum(waits, least), False, _EXACT).of(name)
        return np.asarray(beliefs @ np.stack([~hit, hit], axis=1))

    chances(np.zeros(1))  # so that an error comes from the call that caused it
    return chances


def _by_joint(
    story: Story, needed: list[int], fresh: list[int], target: int, hit: Allowed, start: float
) -> Chances:
    """Stop the joint process where the event holds, and see how much has stopped."""
    persistence = story.persistence
    nodes = [persistence.nodes[node] for node in needed]
    shape = [len(node.states) for node in nodes]
    if math.prod(shape) > MOST_STATES:
        raise TooWide(
            f"{persistence.nodes[target].name} depends on {len(nodes):,} nodes, some of which "
            f"mend, with over {MOST_STATES:,} joint states. Use forecast, or simulate.",
        )
    states = dict(zip(needed, np.indices(shape).reshape(len(shape), -1), strict=True))
    for node in fresh:
        weights = persistence.network.families[node].given(
            [states[p] for p in persistence.network.parents[node]]
        )
        if (weights.max(axis=0) < 1).any():
            raise ModelError(
                f"{persistence.nodes[node].name} is drawn afresh, with noise, at each instant, so "
                "it has no first time. Make it a gate or give it Intensities, or use forecast.",
                persistence.nodes[node].name,
            )
        states[node] = np.broadcast_to(weights.argmax(axis=0), math.prod(shape))
    final = hit[states[target]]
    records = [story.history.records.get(node, Record()) for node in needed]
    unit: Coupled | Lone = Coupled(needed, nodes, records, final=final)
    if len(nodes) == 1 and isinstance(
        chain := nodes[0].dynamics, MarkovChain
    ):  # it may take very many steps
        stopping = MarkovChain(
            np.where(final[:, None], np.eye(len(final)), chain.matrix), chain.step
        )
        unit = Lone(needed, [replace(nodes[0], dynamics=stopping)], records)
    joint = _joint_at(story, needed, start)[None]

    def chances(waits: Floats) -> Floats:
        ends = start + waits
        found = (
            unit.forward(joint, start, ends)
            if isinstance(unit, Coupled)
            else joint @ unit.ahead(start, ends)
        )
        return found[:, 0] @ np.stack([~final, final], axis=1)

    return chances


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
