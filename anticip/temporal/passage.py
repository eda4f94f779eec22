"""How long until something first happens: remaining life, and the first time to an effect."""

from dataclasses import replace

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError, ModelError
from anticip.inference.evidence import likelihood
from anticip.inference.static import check_question
from anticip.model import Gate, Lifetime, Model, NoisyOr
from anticip.temporal.forecast import exactly
from anticip.temporal.history import ROUNDING, Allowed, Events, Observations, Record, time_of
from anticip.temporal.stopping import Passage, by_stopping
from anticip.temporal.story import Story
from anticip.temporal.units import hazard
from anticip.temporal.wait import Wait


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
    check_question("first_time", model)
    story = Story(model, observations, repairs, replacements, punish)
    wait, alive, gone = _wait(story, node, state, at)
    return replace(wait, _chances=lambda waits: alive * wait._chances(waits) + [0, gone, 0])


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
    check_question("remaining_life", model)
    story = Story(model, observations, repairs, replacements, punish)
    wait, alive, _ = _wait(story, node, None, at)
    if not alive:
        raise EvidenceError(
            f"{node} cannot be healthy at time {wait.start:g}, so it has no life left. "
            "Add its repair or replacement."
        )
    return wait


def _wait(story: Story, name: str, state: object, at: float | None) -> tuple[Wait, float, float]:
    """The wait if the event has not happened at its start; P(it has not), and P(it has)."""
    last = story.history.moments[-1]
    start = max(story.now, last) if at is None else time_of(at, "at=")
    if (start := story.history.snapped(np.array([start])).item()) < last:
        raise EvidenceError(
            f"at={start:g} is before the observation or repair at {last:g}. Leave that out."
        )
    own, target, persistence = (
        story.layout.nodes[name],
        story.layout.numbers[name],
        story.persistence,
    )
    hit = own.axis.active if state is None else np.arange(len(own.states)) == own.index(state)
    lasting = persistence.processes | persistence.keepers
    ancestry = persistence.network.ancestry([target], lasting)
    fresh = [node for node in ancestry if node not in lasting]
    moving = [persistence.nodes[node] for node in ancestry if node in persistence.processes]
    if (
        not hit[own.axis.healthy]
        and all(isinstance(node.dynamics, Lifetime) for node in moving)
        and all(_only_worsens(story, node) for node in fresh)
    ):
        found = _by_forecast(story, target, fresh, hit, start)
    else:
        found = by_stopping(story, ancestry, hit, start)
    event = (
        f"{name} is not {own.healthy}" if state is None else f"{name}={own.states[hit.argmax()]}"
    )
    return Wait(event, start, story.time_unit, found.chances), found.alive, found.gone


def _only_worsens(story: Story, number: int) -> bool:
    node = story.persistence.nodes[number]
    match node.distribution:
        case Gate(kind):
            return kind in ("and", "or", "k_of_n")
        case NoisyOr(strengths, leak, miss) if node.parents:
            healthy = (story.layout.nodes[parent].axis.healthy for parent in node.parents)
            least = (s[h] == s.min() for s, h in zip(strengths, healthy, strict=True))
            return leak <= 1 - miss and all(least)
    return False


def _by_forecast(
    story: Story, target: int, fresh: list[int], hit: Allowed, start: float
) -> Passage:
    """What never mends has happened by a time if it holds at that time."""
    node, span = story.persistence.nodes[target], story.layout.spans[target]
    resets = {time for record in story.history.records.values() for time in record.resets}
    # The event's own findings can be applied afterwards, which keeps the forecast narrow.
    own = sorted((each for each in story.seen if each.node == node.name), key=lambda s: s.start)
    weights = [likelihood(node, each.finding) for each in own]
    since, has_happened = None, False
    if fresh and own and not resets:
        if not any(each[hit].any() for each in weights):
            since = own[-1].start
        else:
            has_happened = not weights[-1][~hit].any()
    rest = (
        story
        if since is None
        else story.with_findings([s for s in story.seen if s.node != node.name])
    )
    if not has_happened:
        _check_links_unseen(rest, fresh)
    least = max(start * 4 * ROUNDING, 1e-300) if start in resets else 0.0

    def holds(times: Floats) -> Floats:
        values, total = exactly(rest, times)
        if total == -np.inf:
            raise story.impossible()
        return np.asarray(values[:, span] @ np.stack([~hit, hit], axis=1))

    alive, gone = now = holds(np.array([start + least]))[0]

    def given(found: Floats, then: Floats) -> Floats:
        """Given that it had not happened `then`. The small probability has the digits."""
        failed = found[:, 1] - then[1] if then[1] < 0.5 else then[0] - found[:, 0]
        return (np.stack([found[:, 0], failed, 0 * failed], axis=1) / (then[0] or 1)).clip(0, 1)

    def chances(waits: Floats) -> Floats:
        if node.dynamics is None or hit.sum() < len(hit) - 1:
            times, rows = np.unique(start + np.maximum(waits, least), return_inverse=True)
            return given(holds(times)[rows], now)
        record = story.history.records.get(target, Record())
        hazards = hazard(node, record, start, np.append(start, start + waits))
        added = hazards[1:] - (hazards[0] if alive else 0)
        return np.stack([np.exp(-added), -np.expm1(-added), np.zeros(len(waits))], axis=1)

    if since is not None:
        if not (then := holds(np.array([since]))[0])[0]:
            raise story.impossible()
        alive, gone, _ = given(now[None], then)[0]
    return Passage(0.0, 1.0, chances) if has_happened else Passage(alive, gone, chances)


def _check_links_unseen(story: Story, fresh: list[int]) -> None:
    """A finding tells of a link at one instant, which a link that acts once and for all ignores."""
    persistence = story.persistence
    seen = {story.layout.numbers[each.node] for each in story.seen}
    told = persistence.network.ancestry(seen, persistence.processes | persistence.keepers)
    for node in set(fresh).intersection(told):
        if isinstance((noisy := persistence.nodes[node]).distribution, NoisyOr):
            raise ModelError(
                f"{noisy.name} is noisy and the findings bear on it, so there is no first time. "
                "Observe its causes or separate tests instead, or use forecast.",
                noisy.name,
            )
