"""Which times a timeline shows, unless it is told."""

import math
import statistics

import numpy as np

from anticip.model import Intensities, Lifetime, MarkovChain, Node
from anticip.model.distributions import Floats
from anticip.ui.chronicle import Window
from anticip.ui.moment import Moment

POINTS = 250  # at most, evenly spaced
_SAMPLED = 24  # processes, whose pace stands for that of all
_NEAR = 1e-9  # in ratio; far enough from a time not to be rounded onto it


def rounded_up(value: float, parts: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    decade = 10.0 ** math.floor(math.log10(value))
    return float(f"{next(p for p in parts if p * decade >= value * (1 - _NEAR)) * decade:.3g}")


def pace(node: Node) -> float:
    """About how long a process takes to run its course. Infinite if it never moves."""
    match dynamics := node.dynamics:
        case Lifetime(curve, age):
            late = float(curve.quantile(0.9))
            late = late if late < math.inf else max(curve.breaks, default=math.inf)
            return max(late - age, late / 4)
        case MarkovChain():
            rates = (dynamics.matrix - np.eye(len(node.states))) / dynamics.step
        case Intensities():
            rates = dynamics.matrices.reshape(-1, len(node.states), len(node.states))[:16]
        case _:
            return math.inf
    speeds = np.abs(np.linalg.eigvals(rates))
    speeds = speeds[speeds > 1e-9 * speeds.max()]
    return 3 / float(speeds.min()) if len(speeds) else math.inf


def usual_pace(nodes: tuple[Node, ...]) -> float | None:
    processes = [node for node in nodes if node.dynamics]
    paces = map(pace, processes[:: len(processes) // _SAMPLED + 1])
    finite = [each for each in paces if 0 < each < 1e300]
    return statistics.median(finite) if finite else None


def horizon(moment: Moment, shown: float | None = None) -> float:
    """Twice the model's `now`, or else the pace of its processes, and past every entry.

    The `shown` one stays while it will do, so that a dragged rate moves the curve, not the axis.
    """
    latest = max([moment.time, *(entry.end for entry in moment.entries)])
    natural = 2 * moment.snapshot.now or usual_pace(moment.snapshot.nodes) or latest or 1.0
    if shown and latest <= shown and natural / 4 <= shown <= 4 * max(natural, latest):
        return shown
    return rounded_up(max(natural, 1.2 * latest), (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))


def step_of(window: Window) -> float:
    """The round spacing of the plotted times, to which the cursor snaps."""
    return rounded_up((window[1] - window[0]) / POINTS)


def times_in(window: Window, moment: Moment) -> Floats:
    """Even times, and both sides of each time at which a belief may jump."""
    (start, end), step = window, step_of(window)
    even = np.arange(math.ceil(start / step), math.floor(end / step) + 1) * step
    jumps = {time for entry in moment.entries for time in (entry.start, entry.end)}
    chains = (node.dynamics for node in moment.snapshot.nodes)
    for period in {chain.step for chain in chains if isinstance(chain, MarkovChain)}:
        if period >= 2 * step:
            jumps.update(np.arange(math.ceil(start / period), end // period + 1) * period)
    sides = np.outer(sorted(jumps), [1 - _NEAR, 1, 1 + _NEAR]).ravel()
    times = np.unique([*window, *sides, *(float(f"{time:.12g}") for time in even)])
    return times[(times >= start) & (times <= end)]
