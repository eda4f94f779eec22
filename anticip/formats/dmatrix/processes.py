"""Between the figures of a D-matrix and the dynamics of its faults and tests."""

import numpy as np

from anticip.errors import ModelError
from anticip.model import Dynamics, Intensities, Lifetime, Model, Node
from anticip.model.curves import Exponential


def of_fault(rate: float, mttr: float | None) -> Dynamics:
    """A part that starts ok, and is repaired if it has an MTTR."""
    if not mttr:
        return Lifetime(Exponential(rate))
    return Intensities([[-rate, rate], [1 / mttr, -1 / mttr]])


def rates_of(model: Model, fault: Node) -> tuple[float, float] | None:
    """The rates of failure and of repair, if `of_fault` could have made this node's dynamics."""
    well = fault.axis.healthy
    match fault.dynamics:
        case Lifetime(Exponential(rate), 0):
            return rate, 0.0
        case Intensities(matrix) if matrix.shape == (2, 2) and not fault.parents:
            if model.table(fault.name)[well] == 1:
                return float(matrix[well, 1 - well]), float(matrix[1 - well, well])
    return None


def of_test(model: Model, test: str, time_constant: float) -> Intensities:
    """A test that leaves each state at the rate 1/(P(that state | its faults)·time_constant)."""
    table = model.table(test)
    with np.errstate(divide="ignore", over="ignore"):
        leaving = 1 / (table * time_constant)
    if not np.isfinite(leaving).all():
        raise ModelError(
            f"{test} can be certain to pass or to fail, so as a process it has an infinite rate. "
            "Give it a false alarm and non-detects above 0, or drop test_time=.",
            test,
        )
    return Intensities(leaving[..., None] * (1 - np.eye(2)))


def time_constant_of(model: Model, test: Node) -> float | None:
    """The time constant, if `of_test` could have made this node's dynamics."""
    dynamics = test.dynamics
    if not isinstance(dynamics, Intensities) or test.drivers != test.parents:
        return None
    paces = dynamics.rates.sum(axis=-1) * model.table(test.name)
    if len(test.states) != 2 or not 0 <= np.ptp(paces) < 1e-12 * paces.max():
        return None
    return float(f"{1 / paces.max():.14g}")
