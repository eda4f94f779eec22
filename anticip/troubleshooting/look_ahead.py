"""Choosing the next observation by searching the ways on to a known fault.

The plan takes one part to be at fault, and the tests to be independent given which. Only its first
step is taken: then the beliefs are worked out again from the whole model, and so is the plan.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.troubleshooting.question import Columns

Indices = NDArray[np.intp]
_WIDTHS = (16, 5, 3, 2, 2, 1, 1, 1, 1, 1, 1, 1)  # observations tried at each depth
_MOST_SITUATIONS = 256  # searched further at each depth: those with the most left to pay
_LEAST_SITUATIONS = 32
_EFFORT = 2**14  # situations times parts
_TINY = 1e-300


class _Level(NamedTuple):
    """The observations tried at one depth. Each has a situation, and each child an observation."""

    unaided: Floats
    situations: Indices
    actions: Indices
    paid: Floats
    children: Indices


def _surprise(chances: Floats) -> Floats:
    return np.asarray(-chances * np.log2(np.maximum(chances, _TINY)))


def _inspecting(weights: Floats, costs: Floats) -> tuple[Floats, Indices]:
    """The least expected cost of finding the fault by inspections alone, and the first of them.

    Probability over cost gives the best order, but for the last part, which needs no inspection.
    """
    order = np.argsort(-weights / costs, axis=1, kind="stable")
    rows = np.arange(len(weights))
    ranked = weights[rows[:, None], order]
    prices = costs[order] * (ranked > 0)
    paid = prices * ranked[:, ::-1].cumsum(axis=1)[:, ::-1]
    later = prices[:, ::-1].cumsum(axis=1)[:, ::-1] - prices
    saved = np.where(ranked > 0, paid - ranked * later, -np.inf)
    last = len(costs) - 1 - saved[:, ::-1].argmax(axis=1)
    first = order[rows, np.minimum(last == 0, len(costs) - 1)]
    return np.maximum(paid.sum(axis=1) - saved[rows, last], 0), first


def next_observation(
    chances: Floats, inspections: Floats, joint: Floats, tests: Columns, costs: Floats
) -> int:
    """The best thing to observe: a part by its index, or a test by its index after the parts'.

    `chances` and `inspections` are the parts' probabilities, not all 0, and their costs. `joint`
    is P(part is at fault, outcome), with a column for each state of the `tests`.
    """
    parts, count = len(chances), len(tests.nodes)
    prices = np.concatenate([inspections, costs])
    # A free observation comes first, if it tells anything.
    prices = np.maximum(prices, 1e-9 * prices.min(initial=1, where=prices > 0))
    given = joint / np.maximum(tests.sums(joint)[:, tests.owners], _TINY)
    noise = tests.sums(_surprise(given))
    # A row for each outcome: a part is cleared, or a test has a state. To find a fault ends it.
    starts = np.concatenate([np.arange(parts), parts + tests.starts])
    sizes = np.concatenate([np.ones(parts, np.intp), tests.sizes])
    outcomes = np.concatenate([np.ones((1, parts)), given.T])
    most = int(np.clip(_EFFORT // parts, _LEAST_SITUATIONS, _MOST_SITUATIONS))

    weights, used = (chances / chances.sum())[None], np.zeros((1, parts + count), bool)
    values, (first,) = _inspecting(weights, prices[:parts])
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
        worth = np.where(used[open_] | (worth < 1e-9), 0, worth / prices)
        best = np.argsort(-worth, axis=1, kind="stable")[:, : min(width, most // 8)]
        row, rank = np.take_along_axis(worth, best, 1).nonzero()
        if not len(row):
            break
        situations, actions = open_[row], best[row, rank]
        children = np.arange(len(actions)).repeat(sizes[actions])
        within = np.arange(len(children)) - (sizes[actions].cumsum() - sizes[actions])[children]
        levels.append(_Level(values, situations, actions, mass[row] * prices[actions], children))
        taken, each = actions[children], np.arange(len(children))
        rows = np.maximum(starts[taken] + within - parts + 1, 0)
        weights, used = weights[situations[children]] * outcomes[rows], used[situations[children]]
        weights[each[taken < parts], taken[taken < parts]] = 0
        used[each, taken] = True
        values = _inspecting(weights + _TINY * ~weights.any(axis=1)[:, None], prices[:parts])[0]

    for level in reversed(levels):
        totals = level.paid + np.bincount(level.children, values, len(level.paid))
        values = level.unaided.copy()
        np.minimum.at(values, level.situations, totals)
    if levels and totals.min() < levels[0].unaided[0] * (1 - 1e-12):
        return int(levels[0].actions[np.argmax(totals <= totals.min() * (1 + 1e-12))])
    return int(first)
