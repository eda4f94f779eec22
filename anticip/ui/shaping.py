"""Dynamics as the inspector edits them: first guesses, handles on a curve, and single moves."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from anticip.errors import AnticipError, ModelError
from anticip.model import Intensities, Lifetime, MarkovChain, Model, Node
from anticip.model.curves import Curve, Exponential, KaplanMeier, Lognormal, Piecewise, Weibull
from anticip.model.distributions import Floats
from anticip.model.dynamics import Dynamics
from anticip.ui.horizon import rounded_up, usual_pace

FAMILIES = ("Weibull", "Exponential", "Lognormal", "Piecewise")
MOST_HANDLES = 12
_EARLY = 0.1  # the share failed at the handle that sets the shape
_SPREADS = {"Weibull": math.log(math.log(2) / -math.log1p(-_EARLY)), "Lognormal": 1.2815515655446}


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


def first_guess(kind: str, node: Node, model: Model) -> Dynamics:
    """Dynamics to start from, at the pace of the model's other processes."""
    life = rounded_up(usual_pace(tuple(model.nodes.values())) or 2 * model.now or 100)
    if kind == "Lifetime":
        return Lifetime(Weibull(2, life))
    failing = np.outer(~node.axis.active, node.axis.active) / max(1, len(node.states) - 1)
    if kind == "MarkovChain":
        return _chain(0.1 * failing, life / 20)
    return Intensities(failing / life, parents=[])


def _chain(moves: Floats, step: float) -> MarkovChain:
    """What does not move, stays."""
    return MarkovChain(moves + np.diag(np.maximum(1 - moves.sum(axis=1), 0)), step)


def moves_of(dynamics: MarkovChain | Intensities, given: Sequence[int]) -> Floats:
    """The matrix while the drivers are in the `given` states, without its diagonal."""
    if isinstance(dynamics, Intensities):
        return np.array(dynamics.rates[tuple(given)])
    return np.asarray(dynamics.matrix * (1 - np.eye(len(dynamics.matrix))))


def with_move(node: Node, given: Sequence[int], source: int, target: int, value: float) -> Dynamics:
    dynamics, move = node.dynamics, f"{node.states[source]} to {node.states[target]}"
    assert isinstance(dynamics, MarkovChain | Intensities)
    if value < 0:
        raise ModelError(f"{node.name}, {move}: give a number that is 0 or more.", node.name)
    if isinstance(dynamics, Intensities):
        rates = dynamics.rates
        rates[(*given, source, target)] = value
        return Intensities(rates, dynamics.parents)
    moves = moves_of(dynamics, ())
    moves[source, target] = value
    if (total := moves[source].sum()) > 1 + 1e-9:
        raise ModelError(
            f"{node.name}, {move}: the chances of leaving {node.states[source]} would sum to "
            f"{total:.4g}. Keep them within 1.",
            node.name,
        )
    return _chain(moves, dynamics.step)


def with_driver(node: Node, driver: Node) -> Intensities:
    """The same rates, now for each state of one more node."""
    assert isinstance(node.dynamics, Intensities)
    rates = np.repeat(node.dynamics.rates[..., None, :, :], len(driver.states), axis=-3)
    return Intensities(rates, [*node.drivers, driver.name])


def reach(curve: Curve, age: float = 0.0) -> float:
    """The greatest age worth drawing."""
    ends = [float(curve.quantile(0.98)), 1.1 * max(curve.breaks, default=0)]
    last = next((end for end in (ends[::-1] if curve.breaks else ends) if 0 < end < 1e300), 1.0)
    return rounded_up(max(last, 1.1 * age), (1, 1.5, 2, 3, 4, 5, 6, 8, 10))


def outline(curve: Curve, last: float, points: int = 200) -> tuple[Floats, Floats]:
    """Ages up to the `last`, and S at each, with both sides of every step."""
    breaks = np.array([age for age in curve.breaks if age <= last])
    breaks = breaks[:: len(breaks) // (5 * points) + 1]
    ages = np.unique([*np.linspace(0, last, points), *breaks, *(breaks * (1 - 1e-9))])
    return ages, curve.survival(ages)


def observed(fit: Any) -> KaplanMeier | None:
    """The data of a fit as a Kaplan-Meier curve, if they make one."""
    from anticip.temporal.fitting import kaplan_meier

    with suppress(AnticipError):
        curve, own = kaplan_meier(fit.data, "kaplan_meier", fit.confidence)
        object.__setattr__(curve, "fit", own)
        return curve if isinstance(curve, KaplanMeier) else None
    return None


def _marks(curve: Curve) -> tuple[float, float]:
    """The early age and the median, or stand-ins for a curve that never falls so far."""
    early, median = curve.quantile([_EARLY, 0.5]).tolist()
    median = median if 0 < median < math.inf else reach(curve)
    return early if 0 < early < median else median / 3, median


def _through(family: str, early: float, median: float) -> Curve:
    if family == "Exponential":
        return Exponential(rounded(math.log(2) / median))
    spread = max(math.log(median / early), 0.02) / _SPREADS[family]
    if family == "Lognormal":
        return Lognormal(rounded(spread), rounded(median))
    return Weibull(rounded(1 / spread), rounded(median / math.log(2) ** spread))


def as_family(curve: Curve, family: str) -> Curve:
    """A curve of another family that is much like this one."""
    if family != "Piecewise":
        return _through(family, *_marks(curve))
    ages = [rounded(reach(curve) * part / 6) for part in range(1, 6)]
    return Piecewise(ages, [max(rounded(value), 1e-3) for value in curve.survival(ages)])


def handles(curve: Curve) -> list[tuple[float, float]]:
    """The points (age, S) by which a curve can be dragged."""
    early, median = _marks(curve)
    if isinstance(curve, Piecewise) and len(curve.ages) <= MOST_HANDLES:
        return list(zip(curve.ages, curve.values, strict=True))
    if isinstance(curve, Weibull | Lognormal):
        return [(median, 0.5), (early, 1 - _EARLY)]
    return [(median, 0.5)] if isinstance(curve, Exponential) and curve.rate else []


def dragged(curve: Curve, handle: int, age: float, survival: float) -> Curve:
    """The curve with a handle moved. The median stretches it; the early one bends it."""
    if isinstance(curve, Piecewise):
        ages, values = [0.0, *curve.ages, math.inf], [1.0, *curve.values, 1e-6]
        if ages[handle] < rounded(age) < ages[handle + 2]:
            ages[handle + 1] = rounded(age)
        values[handle + 1] = min(values[handle], max(values[handle + 2], round(survival, 3)))
        return Piecewise(ages[1:-1], values[1:-1])
    early, median = _marks(curve)
    if handle:
        return _through(type(curve).__name__, max(age, median * 1e-4), median)
    if isinstance(curve, Weibull | Lognormal):
        return type(curve)(curve.shape, rounded(curve.scale * age / median))
    return _through("Exponential", early, age)
