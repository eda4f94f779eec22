"""Maximum likelihood for lives whose logarithm has a location and a scale.

With z = shape·(log age - centre) - offset, the likelihood of censored data is concave in the offset
and the shape. So Newton's method gets there even when the scale lies far beyond the data.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from anticip.model.distributions import Floats
from anticip.temporal.life_data import LifeData

_STEP = 1e-5
_VAGUEST = 30.0  # a larger standard error of the log shape means that the likelihood is flat


class Family(NamedTuple):
    """Functions of z."""

    log_survival: Callable[[Floats], Floats]
    log_density: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    """The derivative of the log density."""


EXTREME_VALUE = Family(lambda z: -np.exp(z), lambda z: z - np.exp(z), lambda z: 1 - np.exp(z))
NORMAL = Family(
    lambda z: special.log_ndtr(-z), lambda z: -(z**2 + math.log(2 * math.pi)) / 2, np.negative
)


class Estimate(NamedTuple):
    """The logarithms of the scale and of the shape, with their standard errors."""

    logs: Floats
    errors: Floats
    log_likelihood: float


class _Likelihood:
    def __init__(self, data: LifeData, family: Family) -> None:
        seen = data.low == data.high
        failed = data.high < math.inf
        self.family, self.failures = family, data.count[failed].sum()
        self.centre = np.average(np.log(data.high[failed]), weights=data.count[failed])
        self.exact, self.exact_count = np.log(data.low[seen]) - self.centre, data.count[seen]
        # A late entry divides by S(entry): it is a survivor that counts negatively.
        low = np.append(data.low[~seen], data.entry)
        high = np.append(data.high[~seen], np.full_like(data.entry, math.inf))
        count = np.append(data.count[~seen], -data.count)
        telling = (low > 0) | (high < math.inf)
        self.ends = np.log([low[telling], high[telling]]) - self.centre
        self.count = count[telling]

    def __call__(self, offset: float, shape: float) -> tuple[float, Floats]:
        """The log likelihood, and its derivatives by the offset and by the log of the shape."""
        family, finite = self.family, np.isfinite(self.ends)
        z = shape * self.exact - offset
        densities = family.log_density(z) + np.log(shape) - self.exact - self.centre
        slopes = self.exact_count * family.slope(z)
        z = shape * self.ends - offset
        early, late = family.log_survival(z)
        chances = early + np.log(-np.expm1(late - early))
        pulls = np.where(finite, np.exp(family.log_density(z) - chances), 0)
        pulls *= self.count * np.array([[-1], [1]])
        stretch = slopes @ self.exact + pulls[finite] @ self.ends[finite]
        gradient = [-slopes.sum() - pulls.sum(), shape * stretch + self.exact_count.sum()]
        return float(self.exact_count @ densities + self.count @ chances), np.array(gradient)


@np.errstate(all="ignore")  # a trial step may overflow; it is then turned down
def maximise(data: LifeData, family: Family, *, free_shape: bool) -> Estimate | None:
    """The estimate, or None if the likelihood has no peak. A shape that is not free is 1."""
    likelihood, size = _Likelihood(data, family), 1 + free_shape

    def cost(point: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(point[0], np.exp(point[1]) if free_shape else 1.0)
        if not np.isfinite([value, *gradient]).all():
            return math.inf, np.zeros(size)
        return -value / likelihood.failures, -gradient[:size] / likelihood.failures

    def curvature(point: Floats) -> Floats:
        rows = np.array([cost(point + h)[1] - cost(point - h)[1] for h in _STEP * np.eye(size)])
        return np.asarray((rows + rows.T) / (4 * _STEP))

    # Start with every age within one unit of z, where nothing overflows.
    ages = np.append(likelihood.exact, likelihood.ends[np.isfinite(likelihood.ends)])
    start = np.array([0.0, -np.log(np.abs(ages).max())] if free_shape else [ages.max()])
    point = optimize.minimize(
        cost, start, jac=True, hess=curvature, method="trust-exact", options={"gtol": 1e-10}
    ).x
    for _ in range(3):  # the search stops where rounding hides the gain; the gradient sees further
        if not (np.linalg.eigvalsh(bend := curvature(point)) > 0).all():
            return None
        point = point - (step := np.linalg.solve(bend, cost(point)[1]))
    offset, log_shape = np.append(point, 0.0)[:2]
    spread = np.exp(-log_shape)
    jacobian = np.array([[spread, -offset * spread], [0, 1]])[:, :size]
    errors = np.sqrt(np.diag(jacobian @ np.linalg.solve(bend * likelihood.failures, jacobian.T)))
    logs = np.array([likelihood.centre + offset * spread, log_shape])
    if not (np.abs(step).max() < 1e-6 and errors[1] < _VAGUEST and np.abs(logs).max() < 700):
        return None
    return Estimate(logs, errors, likelihood(offset, 1 / spread)[0])
