"""`forecast`: beliefs about the past, the present and the future."""

import math

import numpy as np
from numpy.typing import ArrayLike

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import Swarm
from anticip.errors import TooWide
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.inference.static import Method, check_question
from anticip.model import Model
from anticip.temporal import approximate
from anticip.temporal.exact import Exact
from anticip.temporal.history import Events, History, Observations, times_of
from anticip.temporal.joint import MOST_MATRIX
from anticip.temporal.persistence import Persistence
from anticip.temporal.problem import Problem
from anticip.temporal.story import Story

_PATIENCE = 2**34  # products, some tens of seconds, after which "auto" approximates
_MOST_COUPLED = 2**16  # joint states, past which each ancestry is solved by itself
_MOST_VALUES = 2**28


def forecast(
    model: Model,
    times: ArrayLike,
    observations: Observations = None,
    *,
    repairs: Events = None,
    replacements: Events = None,
    punish: float = 1.0,
    filtered: bool = False,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
) -> Beliefs:
    """P(node at each time | all the observations), over "time".

    An observation is `(time, findings)`, with findings as `infer` takes them, or
    `((start, end), findings)` for nodes that were in a state throughout. If `filtered`, each time
    uses only the observations up to it.

    `repairs` and `replacements` are lists of `(time, node)`. Just after its time, either makes the
    node healthy and restarts its clock. After a repair, a part survives as S^`punish`.

    `method`, `samples` and `seed` are as for `infer`.
    """
    check_question("forecast", model, method)
    story, given = Story(model, observations, repairs, replacements, punish), times_of(times)
    if len(given) * story.layout.width > _MOST_VALUES:
        raise TooWide(f"The answer would hold over {_MOST_VALUES:,} numbers. Ask for fewer times.")
    distinct, rows = np.unique(story.history.snapped(given), return_inverse=True)
    values, errors, total = None, None, 0.0
    try:
        if method != "approximate":
            budget = _PATIENCE if method == "auto" else math.inf
            values, total = exactly(story, distinct, filtered, budget)
    except TooWide as error:
        if method == "exact":
            remedy = "Leave out method='exact' to get an approximation."
            raise TooWide(f"No exact forecast fits. {error} {remedy}", error.size) from None
    if values is None:
        values, errors, total = _roughly(story, distinct, filtered, samples, seed)
        errors = errors[rows]
    if total == -np.inf:
        raise story.impossible()
    total = total if story.seen else 0.0
    return Beliefs(story.layout, values[rows], total, errors, given, story.time_unit)


def exactly(
    story: Story, times: Floats, filtered: bool = False, budget: float = math.inf
) -> tuple[Floats, float]:
    """The beliefs at rising times, and log P(evidence)."""

    def solve(persistence: Persistence, history: History) -> tuple[Floats, float]:
        exact = Exact(Problem(persistence, history), times, filtered, budget)
        if exact.log_evidence == -np.inf:
            return np.zeros((len(times), persistence.layout.width)), -np.inf
        return exact.values(), exact.log_evidence

    whole = story.persistence
    if _largest_unit(whole) <= _MOST_COUPLED:
        return solve(whole, story.history)
    # Rates couple many nodes, but each node needs only its own ancestry and that of the evidence.
    seen = {story.layout.numbers[each.node] for each in story.seen} | story.history.records.keys()
    ancestries = [whole.bearing_on({node, *seen}) for node in range(len(whole.nodes))]
    values, total, done = np.zeros((len(times), story.layout.width)), 0.0, set[int]()
    for nodes in sorted(ancestries, key=len, reverse=True):
        if not done >= nodes:
            layout = Layout(whole.nodes[node] for node in sorted(nodes))
            places = np.r_[tuple(story.layout.spans[node] for node in sorted(nodes))]
            values[:, places], total = solve(
                Persistence(layout), story.history_of(story.seen, layout)
            )
            done |= nodes
    return values, total


def _largest_unit(persistence: Persistence) -> int:
    """The most joint states among nodes that are coupled by their rates."""
    groups = persistence.groups(persistence.processes | persistence.keepers)
    sizes = persistence.layout.sizes
    return max((math.prod(sizes[n] for n in group) for group in groups if group[1:]), default=0)


def _roughly(
    story: Story, times: Floats, filtered: bool, samples: int, seed: int
) -> approximate.Estimate:
    persistence, history = story.persistence, story.history
    if _largest_unit(persistence) > MOST_MATRIX:
        return approximate.by_paths(persistence, history, times, Swarm(samples, seed), filtered)

    def smoothed(story: Story, times: Floats) -> approximate.Estimate:
        problem = Problem(persistence, story.history)
        return approximate.by_anchors(problem, times, Swarm(samples, seed))

    whole = smoothed(story, times[:1] if filtered else times)
    if not filtered or whole[2] == -np.inf:
        return whole
    # Filtering is smoothing with the evidence so far, which changes all along a hold.
    moments = history.moments
    spans = np.searchsorted(moments, times, "right")
    held = [any(r.allowed(time) is not None for r in history.records.values()) for time in times]
    parts = np.split(times, 1 + np.flatnonzero(np.diff(spans) | held[1:] | held[:-1]))
    found = [smoothed(story.until(part[-1].item()), part) for part in parts]
    return np.vstack([each[0] for each in found]), np.vstack([each[1] for each in found]), whole[2]
