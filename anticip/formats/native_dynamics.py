"""A node's dynamics as `.anticip.json` holds them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from anticip.errors import ModelError
from anticip.model import Dynamics, Intensities, Lifetime, MarkovChain
from anticip.model.curves import CURVES

Rows = list[list[float]]


class _Kind(
    msgspec.Struct,
    forbid_unknown_fields=True,
    tag_field="kind",
    tag=lambda name: name.removeprefix("_"),
):
    pass


class _Exponential(_Kind):
    rate: float


class _Weibull(_Kind):
    shape: float
    scale: float


class _Lognormal(_Weibull):
    pass


class _Piecewise(_Kind):
    ages: list[float]
    values: list[float]


class _KaplanMeier(_Piecewise):
    pass


class _ScipyCurve(_Kind):
    name: str
    shapes: tuple[float, ...] = ()
    loc: float = 0.0
    scale: float = 1.0


class _Lifetime(_Kind):
    curve: _Exponential | _Weibull | _Lognormal | _Piecewise | _KaplanMeier | _ScipyCurve
    age: float = 0.0


class _MarkovChain(_Kind):
    matrix: Rows
    step: float = 1.0


class _Intensities(_Kind):
    matrices: list[Rows]  # one for each combination of the parents' states, the last fastest
    parents: list[str] | None = None


Saved = _Lifetime | _MarkovChain | _Intensities


def loaded(saved: Saved, parents: Sequence[str], sizes: Mapping[str, int]) -> Dynamics:
    """`parents` are the node's own, and `sizes` the number of states of every node."""
    if isinstance(saved, _Lifetime):
        fields = msgspec.to_builtins(saved.curve)
        return Lifetime(CURVES[fields.pop("kind")](**fields), saved.age)
    if isinstance(saved, _MarkovChain):
        return MarkovChain(saved.matrix, saved.step)
    flat = Intensities(saved.matrices, saved.parents)
    drivers = parents if saved.parents is None else saved.parents
    if not all(name in sizes for name in drivers):
        return flat  # the model says which is missing
    shape = [sizes[name] for name in drivers]
    if math.prod(shape) != len(saved.matrices):
        raise ModelError(
            f"The intensities have {len(saved.matrices)} matrices. Give them {math.prod(shape)}: "
            "one for each combination of their parents' states."
        )
    try:
        matrices = np.reshape(flat.matrices, (*shape, *flat.matrices.shape[1:]))
    except ValueError:  # more axes than an array can have
        raise ModelError(f"The intensities have {len(shape):,} parents. Give them fewer.") from None
    return Intensities(matrices, saved.parents)


def fields_of(dynamics: Dynamics) -> dict[str, Any]:
    """What `loaded` reads back."""
    found: dict[str, Any] = {"kind": type(dynamics).__name__}
    match dynamics:
        case Lifetime(curve, age):
            found |= {"curve": {"kind": type(curve).__name__, **curve.parameters}, "age": age}
        case MarkovChain(matrix, step):
            found |= {"step": step, "matrix": matrix.tolist()}
        case Intensities(matrices, parents):
            found |= {} if parents is None else {"parents": parents}
            found["matrices"] = matrices.reshape(-1, *matrices.shape[-2:]).tolist()
    return found
