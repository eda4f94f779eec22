"""Approximate beliefs over time, for what is too wide to be exact. Both ways sample."""

import numpy as np

from anticip.circuit.factors import Floats, reduce
from anticip.circuit.particles import Draws, draw
from anticip.circuit.swarm import GROUPS, States, Swarm, pick
from anticip.errors import TooWide
from anticip.temporal.history import History
from anticip.temporal.paths import Paths
from anticip.temporal.persistence import Persistence
from anticip.temporal.problem import Problem
from anticip.temporal.unrolled import Unrolled, bridge

Estimate = tuple[Floats, Floats, float]
"""Beliefs and their standard errors for each time, and log P(evidence)."""

_THINNING = 4  # instant nodes are drawn for one particle in this many
_MOST_DRAWN = 2**26  # states held at once
_MOST_KEPT = 2**30


def by_anchors(problem: Problem, times: Floats, swarm: Swarm) -> Estimate:
    """Draw the units at their anchors, guided by all the evidence, and bridge them.

    Every unit must be small enough for a transition matrix.
    """
    unrolled = Unrolled(problem.as_one_block(), problem.sizes)
    reduced, rank = reduce(unrolled.factors()[0], {}), problem.persistence.rank
    nodes = {
        node: (0.0, rank[node]) for node in unrolled.scope if (0.0, node) not in unrolled.copies
    }
    nodes |= {copy: (t, rank[node]) for (t, node), copy in unrolled.copies.items() if node in rank}
    order = sorted(nodes, key=nodes.__getitem__)
    shape = len(times), problem.layout.width
    values, errors = np.zeros(shape), np.zeros(shape)
    if (draws := draw(problem.sizes, reduced, order, nodes, swarm)) is None:
        return values, errors, -np.inf
    filler = _Filler(problem, unrolled, draws)
    moments = problem.history.moments
    cuts = np.searchsorted(times, moments), np.searchsorted(times, moments, "right")
    step = max(1, _MOST_DRAWN // len(filler.chosen) // max(len(rank), 256))
    for rows in np.split(
        np.arange(len(times)), np.union1d(np.concatenate(cuts), np.arange(0, len(times), step))
    ):
        if len(rows):
            values[rows], errors[rows] = filler.fill(times[rows])
    return values, errors, swarm.log_total + problem.constant


class _Filler:
    """Beliefs at times with no moment of the history among or between them, or at one moment."""

    def __init__(self, problem: Problem, unrolled: Unrolled, draws: Draws) -> None:
        self.problem, self.unrolled, self.draws = problem, unrolled, draws
        self.swarm = draws.swarm
        self.chosen = self.swarm.choose(self.swarm.size // _THINNING)
        # The same numbers serve all times, so that the curves are smooth.
        self.uniform = self.swarm.random.random((len(problem.layout.sizes), len(self.chosen), 1))

    def fill(self, times: Floats) -> tuple[Floats, Floats]:
        problem, swarm, time = self.problem, self.swarm, times[0].item()
        spans, sizes = problem.layout.spans, problem.sizes
        values, errors = np.zeros((2, len(times), problem.layout.width))
        states: dict[int, States] = {}  # axes: chosen particle, time
        for unit, anchors in self.unrolled.anchors.items():
            if time in anchors:
                continue
            start = max(anchor for anchor in anchors if anchor < time)
            end = min((anchor for anchor in anchors if time < anchor), default=None)
            ends = [
                v for t in (start, end) if t is not None for v in self.unrolled.at(t, unit.numbers)
            ]
            pairs = np.ravel_multi_index(
                [self.draws.states[v] for v in ends], [sizes[v] for v in ends]
            )
            weights = bridge(unit, start, times, end)
            weights /= np.maximum(weights.sum(axis=2, keepdims=True), 1e-300)
            by_group = np.tensordot(swarm.counts(pairs, weights.shape[1]), weights, (1, 1))
            drawn = pick(weights.T[:, pairs[self.chosen]], self.uniform[unit.numbers[0]])
            for position, node in enumerate(unit.numbers):
                own = unit.states_of(position)
                states[node] = drawn if len(unit.numbers) == 1 else own[drawn]
                values[:, spans[node]], errors[:, spans[node]] = swarm.mean(
                    by_group @ np.eye(sizes[node])[own]
                )
        look = problem.looks.get(time)
        for node in problem.persistence.order:
            span = spans[node]
            if node in states:
                continue
            if look and node in look.fixed:
                values[:, span.start + look.fixed[node]] = 1
                state = np.array(look.fixed[node])
            elif node in problem.carried or (look and node in look.holders):
                (copy,) = self.unrolled.at(time, (node,))
                values[:, span], errors[:, span] = self.draws.posterior(copy)
                state = self.draws.states[copy][self.chosen, None]
            else:
                parents = [states[parent] for parent in problem.network.parents[node]]
                weights = problem.network.families[node].given(parents)
                weights = (
                    weights if parents else np.tile(weights[:, None, None], (len(self.chosen), 1))
                )
                by_group = weights.reshape(sizes[node], GROUPS, -1, weights.shape[2]).mean(axis=2)
                values[:, span], errors[:, span] = swarm.mean(
                    by_group.transpose(1, 2, 0), thinning=_THINNING
                )
                state = pick(weights, self.uniform[node])
            states[node] = np.broadcast_to(state, (len(self.chosen), len(times)))
        return values, errors


def by_paths(
    persistence: Persistence, history: History, times: Floats, swarm: Swarm, filtered: bool
) -> Estimate:
    """Simulate whole paths, and weigh them by the evidence. It suits any dynamics."""
    layout, wanted = persistence.layout, set(times.tolist())
    if not filtered and swarm.count * len(times) * len(layout.sizes) > _MOST_KEPT:
        raise TooWide(
            f"This model is too wide for an exact answer, and {swarm.count:,} sample paths at "
            f"{len(times):,} times would not fit in memory. Ask for fewer times, or lower samples=."
        )
    paths = Paths(persistence, history, swarm.count, swarm.random)

    def counts(states: States) -> Floats:
        return np.hstack([swarm.counts(*pair) for pair in zip(states, layout.sizes, strict=True)])

    found: list[tuple[Floats, Floats]] = []
    trail: list[tuple[States | None, np.ndarray | None]] = []
    for time in sorted({*wanted, *history.moments}):
        swarm.weigh(paths.advance(time) if time else 0.0)
        swarm.weigh(paths.instant())
        if filtered and time in wanted:
            swarm.finish()
            swarm.calibrate(by_group := counts(paths.states))
            found.append(swarm.mean(by_group))
        states = paths.states.copy() if time in wanted and not filtered else None
        trail.append((states, chosen := swarm.resample()))
        if chosen is not None:
            paths.follow(chosen)
    swarm.finish()
    lineage, by_time = np.arange(swarm.count), []
    for states, chosen in reversed(trail):
        lineage = lineage if chosen is None else chosen[lineage]
        if states is not None:
            by_time.append(counts(states[:, lineage]))
    if by_time:
        swarm.calibrate(np.hstack(by_time))
        found = [swarm.mean(by_group) for by_group in reversed(by_time)]
    values, errors = map(np.array, zip(*found, strict=True))
    return values, errors, swarm.log_total + history.log_scale
