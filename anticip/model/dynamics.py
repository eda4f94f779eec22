"""How a node changes with time. Times and rates are in the model's time unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from anticip.errors import ModelError
from anticip.model.curves import Curve, as_curve, positive
from anticip.model.distributions import Floats, Numbers

_TOLERANCE = 1e-6
_LARGEST = 1e300  # so that the sum of a row is finite too


@dataclass(frozen=True, init=False)
class Lifetime:
    """A root that is healthy at time t with probability S(age + t), and whose failure lasts.

    The node's table only shares the failures among its fault states.
    """

    curve: Curve
    age: float

    def __init__(self, curve: Curve | Any, age: float = 0.0) -> None:
        object.__setattr__(self, "curve", as_curve(curve))
        object.__setattr__(self, "age", positive(age, "An age", or_zero=True))


def _square(values: ArrayLike, what: str) -> Floats:
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.ndim < 2 or array.shape[-1] != array.shape[-2] or not array.size:
        raise ModelError(f"{what} must be square, with a row and a column for each state.")
    if not (array <= _LARGEST).all() or not np.isfinite(array).all():
        raise ModelError(f"{what} must hold finite numbers only, up to {_LARGEST:g}.")
    return array


def _first(wrong: np.ndarray) -> tuple[int, ...]:
    return tuple(np.argwhere(wrong)[0].tolist())


@dataclass(frozen=True, eq=False, init=False)
class MarkovChain(Numbers):
    """A root that starts from its table, and moves by `matrix[from, to]` once every `step`."""

    matrix: Floats
    step: float

    def __init__(self, matrix: ArrayLike, step: float = 1.0) -> None:
        array = _square(matrix, "The matrix of a MarkovChain")
        if array.ndim != 2 or array.min() < 0:
            raise ModelError("A MarkovChain takes one matrix of probabilities, none negative.")
        totals = array.sum(axis=1)
        if (wrong := np.abs(totals - 1) > _TOLERANCE).any():
            (row,) = _first(wrong)
            raise ModelError(
                f"Row {row} of a MarkovChain sums to {totals[row]:.9g}. "
                "Make each row sum to 1: a move goes from the row to the column."
            )
        array /= np.where(np.abs(totals - 1) > 1e-14, totals, 1)[:, None]
        object.__setattr__(self, "matrix", array)
        object.__setattr__(self, "step", positive(step, "The step of a MarkovChain"))
        self.__post_init__()


@dataclass(frozen=True, eq=False, init=False)
class Intensities(Numbers):
    """A node that starts from its table and moves at rates. Axes: the parents, from, to.

    Each diagonal entry is minus the sum of the others in its row; leave it 0 to have it filled in.
    `parents` are the nodes that the rates depend on, by default its own. They may form loops.
    """

    matrices: Floats
    parents: tuple[str, ...] | None

    def __init__(self, matrices: ArrayLike, parents: Sequence[str] | None = None) -> None:
        array = _square(matrices, "Each matrix of Intensities")
        diagonal = np.einsum("...ii->...i", array)
        given = diagonal.copy()
        diagonal[...] = 0
        if array.min() < 0:
            raise ModelError(f"Intensities has a negative rate at {list(_first(array < 0))}.")
        totals = array.sum(axis=-1)
        if (wrong := (given != 0) & (np.abs(given + totals) > _TOLERANCE * totals)).any():
            row = _first(wrong)
            raise ModelError(
                f"Row {list(row)} of Intensities has {given[row]:g} on the diagonal, and its other "
                f"rates sum to {totals[row]:g}. Make the row sum to 0, or leave the diagonal 0."
            )
        diagonal[...] = 0 - totals
        if parents is not None and (
            isinstance(parents, str) or not all(isinstance(name, str) for name in parents)
        ):
            raise ModelError(
                f"The parents of Intensities must be a list of names, not {parents!r}."
            )
        object.__setattr__(self, "matrices", array)
        object.__setattr__(self, "parents", None if parents is None else tuple(parents))
        self.__post_init__()

    @property
    def rates(self) -> Floats:
        """The matrices with zeros on the diagonal."""
        return np.maximum(self.matrices, 0)


Dynamics = Lifetime | MarkovChain | Intensities
