"""Survival curves. Ages are in the model's time unit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from anticip.errors import ModelError, suggestion
from anticip.model.distributions import Floats

_MOST_SUMMED = 1000  # scipy takes time quadratic in the n of irwinhall
_FAILURES = (ArithmeticError, MemoryError, RuntimeError, TypeError, ValueError)


def positive(value: object, what: str, *, or_zero: bool = False) -> float:
    """Check that a value is a finite number above 0."""
    with suppress(OverflowError):
        if isinstance(value, Real) and 0 <= float(value) < math.inf and (value or or_zero):
            return float(value)
    least = "0 or more" if or_zero else "above 0"
    raise ModelError(f"{what} must be a finite number, {least}, not {value!r}.")


def _numbers(values: ArrayLike, what: str, low: float, high: float = math.inf) -> Floats:
    with suppress(TypeError, ValueError):
        array = np.asarray(values, np.float64)
        if ((array >= low) & (array <= high)).all():
            return array
    raise ModelError(f"{what}, not {values!r:.80}.")


def _accrued(rates: Floats | float, times: Floats) -> Floats:
    """At rate 0 nothing fails, even in an infinite time."""
    return np.asarray(rates * np.where(rates > 0, times, 0))


@dataclass(frozen=True)
class Curve(ABC):
    """S(age), the probability that a part is still healthy at an age."""

    fit: Any = field(default=None, init=False, compare=False, repr=False)
    """From `fit_lifetime`: the intervals and the data. It is not saved with a model."""

    @abstractmethod
    def _hazard(self, ages: Floats) -> Floats: ...

    @abstractmethod
    def _age(self, hazards: Floats) -> Floats: ...

    @property
    def parameters(self) -> dict[str, Any]:
        """The keywords that make this curve again."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    @property
    def breaks(self) -> Sequence[float]:
        """The ages at which the hazard jumps."""
        return ()

    def cumulative_hazard(self, ages: ArrayLike) -> Floats:
        """-log S. It keeps its digits where S is nearly 1."""
        with np.errstate(divide="ignore", over="ignore"):
            return self._hazard(np.maximum(_numbers(ages, "Ages are numbers", -math.inf), 0))

    def age_at(self, hazards: ArrayLike) -> Floats:
        """The first age at which the cumulative hazard is reached; infinity if it never is."""
        wanted = np.maximum(_numbers(hazards, "Hazards are numbers", -math.inf), 0)
        with np.errstate(divide="ignore", over="ignore"):
            return np.where(wanted > 0, self._age(wanted), 0.0)

    def survival(self, ages: ArrayLike) -> Floats:
        return np.exp(-self.cumulative_hazard(ages))

    def quantile(self, probability: ArrayLike) -> Floats:
        """The age by which this share of parts has failed."""
        share = _numbers(probability, "A quantile takes probabilities from 0 to 1", 0, 1)
        with np.errstate(divide="ignore"):
            return self.age_at(-np.log1p(-share))

    def _repr_html_(self) -> str | None:
        return str(self.fit._repr_html_()) if self.fit else None

    def _check(self, *names: str, or_zero: bool = False) -> None:
        for name in names:
            what = f"The {name} of {type(self).__name__}"
            object.__setattr__(self, name, positive(getattr(self, name), what, or_zero=or_zero))


@dataclass(frozen=True)
class Exponential(Curve):
    """S = exp(-rate·age): a part that does not wear."""

    rate: float

    def __post_init__(self) -> None:
        self._check("rate", or_zero=True)

    @property
    def shape(self) -> float:
        """As a Weibull curve, it has shape 1."""
        return 1.0

    @property
    def scale(self) -> float:
        """The mean life."""
        return 1 / self.rate if self.rate else math.inf

    def _hazard(self, ages: Floats) -> Floats:
        return _accrued(self.rate, ages)

    def _age(self, hazards: Floats) -> Floats:
        return hazards / self.rate if self.rate else np.full_like(hazards, np.inf)


@dataclass(frozen=True)
class Weibull(Curve):
    """S = exp(-(age/scale)^shape). A shape above 1 is wear, and one below 1 early failure."""

    shape: float
    scale: float

    def __post_init__(self) -> None:
        self._check("shape", "scale")

    def _hazard(self, ages: Floats) -> Floats:
        return (ages / self.scale) ** self.shape

    def _age(self, hazards: Floats) -> Floats:
        return self.scale * hazards ** (1 / self.shape)


@dataclass(frozen=True)
class Lognormal(Curve):
    """The log of the life is normal, with standard deviation `shape`. `scale` is the median."""

    shape: float
    scale: float

    def __post_init__(self) -> None:
        self._check("shape", "scale")

    def _hazard(self, ages: Floats) -> Floats:
        from scipy.special import log_ndtr

        return np.asarray(0 - log_ndtr(-np.log(ages / self.scale) / self.shape))

    def _age(self, hazards: Floats) -> Floats:
        from scipy.special import ndtri_exp

        return np.asarray(self.scale * np.exp(-self.shape * ndtri_exp(-hazards)))


@dataclass(frozen=True)
class _Points(Curve):
    ages: Sequence[float]
    values: Sequence[float]

    def __post_init__(self) -> None:
        kind = type(self).__name__
        try:
            ages, values = np.array([self.ages, self.values], np.float64)
            with np.errstate(all="ignore"):
                steps = np.diff(ages, prepend=0), np.diff(values, prepend=1)
        except (TypeError, ValueError, OverflowError):
            raise ModelError(
                f"{kind} takes two lists of one length: ages, and S at each."
            ) from None
        if ages.ndim != 1 or not len(ages) or not np.isfinite(ages).all():
            raise ModelError(f"{kind} needs a list of finite ages, one at least.")
        if steps[0][0] < 0 or (steps[0][1:] <= 0).any():
            raise ModelError(f"The ages of {kind} must rise, from 0 or more. Sort them.")
        if not ((steps[1] <= 0).all() and values[-1] >= 0):
            raise ModelError(f"The survival values of {kind} must fall from 1 towards 0.")
        object.__setattr__(self, "ages", tuple(ages.tolist()))
        object.__setattr__(self, "values", tuple(values.tolist()))

    @property
    def breaks(self) -> Sequence[float]:
        return self.ages

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """The ages and cumulative hazards, from age 0."""
        start = [] if self.ages[0] == 0 else [0.0]
        with np.errstate(divide="ignore"):
            return np.append(start, self.ages), np.append(start, 0 - np.log(self.values))


@dataclass(frozen=True)
class KaplanMeier(_Points):
    """Steps: S drops to each of `values` at each of `ages`, and stays level after the last."""

    def _hazard(self, ages: Floats) -> Floats:
        knots, hazards = self._knots
        return np.asarray(hazards[np.searchsorted(knots, ages * (1 + 1e-12), "right") - 1])

    def _age(self, hazards: Floats) -> Floats:
        knots, reached = self._knots
        return np.asarray(np.append(knots, np.inf)[np.searchsorted(reached, hazards)])


@dataclass(frozen=True)
class Piecewise(_Points):
    """Through the points (age, S), at a constant rate between them. The last rate goes on."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.values[-1] or not self.ages[-1]:
            raise ModelError(
                "Piecewise needs a last point whose age and survival are above 0. "
                "For a curve that drops to 0, use KaplanMeier."
            )

    @cached_property
    def _rates(self) -> Floats:
        return np.diff(self._knots[1]) / np.diff(self._knots[0])

    def _hazard(self, ages: Floats) -> Floats:
        knots, hazards = self._knots
        piece = np.searchsorted(knots[1:-1], ages)
        return np.asarray(hazards[piece] + _accrued(self._rates[piece], ages - knots[piece]))

    def _age(self, hazards: Floats) -> Floats:
        knots, reached = self._knots
        piece = np.searchsorted(reached[1:-1], hazards)
        left = hazards - reached[piece]
        return np.asarray(
            knots[piece] + np.where(left > 0, left, 0) / np.where(left > 0, self._rates[piece], 1)
        )


@dataclass(frozen=True)
class ScipyCurve(Curve):
    """A continuous distribution of `scipy.stats`, kept by name so that a file can hold it."""

    name: str
    shapes: Sequence[float] = ()
    loc: float = 0.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        from scipy import stats

        known = [
            name for name, each in vars(stats).items() if isinstance(each, stats.rv_continuous)
        ]
        if self.name not in known:
            raise ModelError(
                f"scipy.stats has no continuous distribution {self.name!r}."
                + suggestion(self.name, known)
            )
        try:
            object.__setattr__(self, "shapes", tuple(map(float, self.shapes)))
            object.__setattr__(self, "loc", float(self.loc))
            object.__setattr__(self, "scale", float(self.scale))
            with np.errstate(all="ignore"):
                valid = not np.isnan(self._frozen.support()[0])
        except _FAILURES:
            valid = False
        if self.name == "irwinhall" and valid and self.shapes[0] > _MOST_SUMMED:
            raise ModelError(f"irwinhall takes n up to {_MOST_SUMMED:,} here. Use 'norm' instead.")
        if not valid or not np.isfinite([*self.shapes, self.loc, self.scale]).all():
            raise ModelError(f"scipy.stats.{self.name} does not take the numbers of {self!r}.")

    @cached_property
    def _frozen(self) -> Any:
        from scipy import stats

        return getattr(stats, self.name)(*self.shapes, loc=self.loc, scale=self.scale)

    def _hazard(self, ages: Floats) -> Floats:
        return np.maximum(0 - self._asked("logsf", ages), 0)

    def _age(self, hazards: Floats) -> Floats:
        ages, early = np.empty_like(hazards), hazards < 1
        ages[early] = self._asked("ppf", -np.expm1(-hazards[early]))
        ages[~early] = self._asked("isf", np.exp(-hazards[~early]))
        return ages.clip(0)

    def _asked(self, method: str, values: Floats) -> Floats:
        """At extreme numbers, scipy gives NaN or raises whatever its numerical methods do."""
        with suppress(*_FAILURES), np.errstate(all="ignore"):
            if not np.isnan(found := getattr(self._frozen, method)(values)).any():
                return np.asarray(found)
        raise ModelError(f"scipy cannot work out {self!r}. Check its numbers, or use Piecewise.")


CURVES: dict[str, type[Curve]] = {
    kind.__name__: kind
    for kind in (Exponential, Weibull, Lognormal, Piecewise, KaplanMeier, ScipyCurve)
}


def as_curve(curve: Any) -> Curve:
    """A curve of ours as it is, or a frozen distribution of `scipy.stats` as a curve."""
    if isinstance(curve, Curve):
        return curve
    from scipy import stats

    family = getattr(curve, "dist", None)
    named: Any = vars(stats).get(str(getattr(family, "name", "")))
    if type(family) is type(named) and isinstance(named, stats.rv_continuous):
        names = [*(named.shapes or "").replace(",", " ").split(), "loc", "scale"]
        given = {"loc": 0, "scale": 1, **dict(zip(names, curve.args, strict=False)), **curve.kwds}
        *shapes, loc, scale = (given[name] for name in names)
        return ScipyCurve(named.name, shapes, loc, scale)
    raise ModelError(
        f"{curve!r} is not a survival curve that a model can keep. Use Weibull(shape, scale), "
        "a frozen distribution such as scipy.stats.gamma(2, scale=10), or Piecewise(ages, S)."
    )
