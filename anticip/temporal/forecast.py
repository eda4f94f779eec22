"""`forecast`: beliefs about the past, the present and the future."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import Swarm
from anticip.errors import AnticipError, TooWide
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

if TYPE_CHECKING:
    import pandas as pd

    from anticip.temporal.ages import AgeTable
    from anticip.temporal.fleet_beliefs import FleetBeliefs

    ByUnit = Mapping[Any, Any] | pd.DataFrame

_PATIENCE = 2**34  # products, some tens of seconds, after which "auto" approximates
_MOST_COUPLED = 2**16  # joint states, past which each ancestry is solved by itself
_MOST_VALUES = 2**28


@overload
def forecast(
    model: Model,
    times: ArrayLike,
    observations: Observations = None,
    *,
    ages: None = None,
    unit: None = None,
    **options: Any,
) -> Beliefs: ...
@overload
def forecast(
    model: Model,
    times: ArrayLike,
    observations: "Observations | ByUnit" = None,
    *,
    ages: "AgeTable",
    **options: Any,
) -> "FleetBeliefs": ...
@overload
def forecast(
    model: Model, times: ArrayLike, observations: "ByUnit", *, unit: str, **options: Any
) -> "FleetBeliefs": ...
def forecast(  # type: ignore[misc]
    model: Model,
    times: ArrayLike,
    observations: Any = None,
    *,
    repairs: Events = None,
    replacements: Events = None,
    punish: float = 1.0,
    filtered: bool = False,
    method: Method = "auto",
    samples: int = 4096,
    seed: int = 0,
    ages: "AgeTable | None" = None,
    unit: str | None = None,
    client: Any = None,
) -> "Beliefs | FleetBeliefs":
    """P(node at each time | all the observations), over "time".

    An observation is `(time, findings)`, with findings as `infer` takes them, or
    `((start, end), findings)` for nodes that were in a state throughout. If `filtered`, each time
    uses only the observations up to it.

    `repairs` and `replacements` are lists of `(time, node)`. Just after its time, either makes the
    node healthy and restarts its clock. After a repair, a part survives as S^`punish`.

    `method`, `samples` and `seed` are as for `infer`.

    `ages` makes it a fleet, over "unit" too: a table with a row for each unit, and a column for
    each node with a Lifetime. Observations and repairs are then for all the units, or a dict from
    units to their own, or a DataFrame with the columns "time" and `unit`. `client` is a Dask one.
    """
    check_question("forecast", model, method)
    if ages is not None or unit is not None:
        from anticip.temporal.fleet import Request, forecast_fleet

        options = {"punish": punish, "filtered": filtered, "method": method}
        options |= {"samples": samples, "seed": seed}
        events = {"observations": observations, "repairs": repairs, "replacements": replacements}
        request = Request(model.snapshot(), times_of(times), options, forecast)
        return forecast_fleet(request, events, ages, unit, client)
    if client is not None:
        raise AnticipError("client= shares out the units of a fleet. Give ages= or unit= too.")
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
