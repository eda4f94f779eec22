"""Choosing the next observation by searching the ways on to a known fault.

The plan takes one part to be at fault, and the tests to be independent given which. Only its first
step is taken: then the beliefs are worked out again from the whole model, and so is the plan.

A part can be *checked* in two ways: by inspecting it, or by repairing it on suspicion and seeing
whether the trouble goes. The repair is wasted only if the part was healthy.
"""

from typing import Any, NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.troubleshooting.question import Columns, Indices

_WIDTHS = (16, 5, 3, 2, 2, 1, 1, 1, 1, 1, 1, 1)  # observations tried at each depth
_MOST_SITUATIONS = 256  # searched further at each depth: those with the most left to pay
_LEAST_SITUATIONS = 32
_EFFORT = 2**14  # situations times parts
_TINY, _HUGE = 1e-30, 1e60


class _Level(NamedTuple):
    """The observations tried at one depth. Each has a situation, and each child an observation."""

    unaided: Floats
    situations: Indices
    actions: Indices
    paid: Floats
    children: Indices


def _surprise(chances: Floats) -> Floats:
    return np.asarray(-chances * np.log2(np.maximum(chances, _TINY)))


class Costs(NamedTuple):
    """To inspect each part, to repair it in vain (infinite if that is barred), to run a test."""

    inspections: Floats
    wasted: Floats
    tests: Floats

    def would_repair(self, part: Any, chance: Any) -> Any:
        """Whether a repair on suspicion is the cheaper way to check a part."""
        waste = np.minimum(self.wasted[part], _HUGE) * np.maximum(1 - chance, _TINY)
        return waste < self.inspections[part]


def _checking(weights: Floats, costs: Costs) -> tuple[Floats, Indices]:
    """The expected cost of finding the fault by checks alone, and the first of them.

    Probability over cost gives the best order of inspections, but for the last, which is spared.
    """
    order = np.argsort(-weights / np.minimum(costs.inspections, costs.wasted), axis=1)
    rows, count = np.arange(len(weights)), weights.shape[1]
    ranked = weights[rows[:, None], order]
    left = ranked[:, ::-1].cumsum(axis=1)[:, ::-1]
    prices = costs.inspections[order] * (ranked > 0)
    paid = prices * left
    in_order = np.minimum(paid, costs.wasted[order] * (left - ranked)).sum(axis=1)
    later = prices[:, ::-1].cumsum(axis=1)[:, ::-1] - prices
    saved = np.where(ranked > 0, paid - ranked * later, -1)
    last = saved.argmax(axis=1)
    moved = paid.sum(axis=1) - saved[rows, last]
    is_second = (moved < in_order * (1 - 1e-9)) & (last == 0)
    return np.minimum(moved, in_order), order[rows, np.minimum(is_second, count - 1)]


def next_step(chances: Floats, joint: Floats, tests: Columns, costs: Costs) -> tuple[int, float]:
    """The best step, and the expected cost of the plan that it begins.

    A step is the index of a part to check, or of a test after the parts. `chances` are the parts'
    probabilities, not all 0. `joint` is P(part is at fault, outcome), a column for each outcome.
    """
    parts, count = len(chances), len(tests.nodes)
    # A free step comes first, if it tells anything.
    every = np.concatenate(costs)
    unit = float(min(every[(every > 0) & (every < np.inf)], default=1.0))
    costs = Costs(*(each.clip(1e-9 * unit, _HUGE * unit) / unit for each in costs))
    whole = tests.sums(joint)[:, tests.owners]
    given = np.divide(joint, whole, np.zeros_like(joint), where=whole > 0)
    noise = tests.sums(_surprise(given))
    # A row for each outcome: a part is cleared, or a test has a state. To find a fault ends it.
    starts = np.concatenate([np.arange(parts), parts + tests.starts])
    sizes = np.concatenate([np.ones(parts, np.intp), tests.sizes])
    outcomes = np.concatenate([np.ones((1, parts)), given.T])
    most = int(np.clip(_EFFORT // parts, _LEAST_SITUATIONS, _MOST_SITUATIONS))

    weights, used = (chances / chances.sum())[None], np.zeros((1, parts + count), bool)
    values, (first,) = _checking(weights, costs)
    levels = []
    for width in _WIDTHS:
        open_ = np.argsort(-values, kind="stable")[: min(most, np.count_nonzero(values > 1e-12))]
        mass = weights[open_].sum(axis=1)
        now = weights[open_] / mass[:, None]
        bits = [
            _surprise(now) + _surprise(1 - now),
            tests.sums(_surprise(now @ given)) - now @ noise,
        ]
        worth = np.concatenate(bits, axis=1)
        checks = np.minimum(costs.inspections, costs.wasted * np.maximum(1 - now, _TINY))
        prices = np.concatenate([checks, np.tile(costs.tests, (len(now), 1))], axis=1)
        worth = np.where(used[open_] | (worth < 1e-9), 0, worth / prices)
        best = np.argsort(-worth, axis=1, kind="stable")[:, : min(width, most // 8)]
        row, rank = np.take_along_axis(worth, best, 1).nonzero()
        if not len(row):
            break
        situations, actions = open_[row], best[row, rank]
        children = np.arange(len(actions)).repeat(sizes[actions])
        within = np.arange(len(children)) - (sizes[actions].cumsum() - sizes[actions])[children]
        levels.append(
            _Level(values, situations, actions, mass[row] * prices[row, actions], children)
        )
        taken, each = actions[children], np.arange(len(children))
        rows = np.maximum(starts[taken] + within - parts + 1, 0)
        weights, used = weights[situations[children]] * outcomes[rows], used[situations[children]]
        weights[each[taken < parts], taken[taken < parts]] = 0
        used[each, taken] = True
        values = _checking(weights, costs)[0]

    for level in reversed(levels):
        totals = level.paid + np.bincount(level.children, values, len(level.paid))
        values = level.unaided.copy()
        np.minimum.at(values, level.situations, totals)
    if levels and totals.min() < levels[0].unaided[0] * (1 - 1e-12):
        first = levels[0].actions[np.argmax(totals <= totals.min() * (1 + 1e-12))]
    return int(first), float(values[0] * unit)
