"""A node: one variable of the model, frozen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Literal, NoReturn, TypeGuard, get_args

import numpy as np

from anticip.errors import ModelError, UnknownName, listing, suggestion
from anticip.model.distributions import Axis, Distribution
from anticip.model.dynamics import Dynamics, Intensities

Role = Literal["cause", "fault", "test", "effect", "other"]
ROLES: tuple[Role, ...] = get_args(Role)

# In order of preference. "off" and "low" are left out: either can be the symptom.
HEALTHY_NAMES = (
    *("ok", "okay", "correct", "healthy", "normal", "nominal", "good", "working", "operational"),
    *("intact", "pass", "passed", "quiet", "absent", "negative", "none", "no", "false"),
)


def usual_healthy(states: Sequence[str]) -> str:
    """The state with a usual name for health, else the first."""
    folded = {state.strip().casefold(): state for state in reversed(states)}
    return next((folded[name] for name in HEALTHY_NAMES if name in folded), states[0])


def state_index(name: str, states: Sequence[str], state: object) -> int:
    """Find a state by its name. `True` and `3` are the states spelt so, never positions."""
    spelt = str(state)
    if spelt in states:
        return states.index(spelt)
    if isinstance(state, bool | np.bool_):
        folded = [known.casefold() for known in states]
        for word in ("true", "yes") if state else ("false", "no"):
            if word in folded:
                return folded.index(word)
    elif isinstance(state, Real):
        for index, known in enumerate(states):
            try:
                if float(known) == state:
                    return index
            except ValueError:
                continue
    shown = state.item() if isinstance(state, np.generic) else state
    raise UnknownName(
        f"{name} has no state {shown!r}. Its states are {listing(states)}."
        + suggestion(state, states),
        name,
    )


def is_finite(value: object) -> TypeGuard[float]:
    try:
        return isinstance(value, Real) and math.isfinite(value)
    except OverflowError:
        return False


class Ratings(dict[str, float]):
    """Read-only, since snapshots share their nodes. Unlike a mapping proxy, it can be copied."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A node is frozen. Change it with model.update(name, ratings={...}).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type["Ratings"], tuple[dict[str, float]]]:
        return Ratings, (dict(self),)


@dataclass(frozen=True)
class Costs:
    """What it costs to observe, to fix and to replace. `None` is not known."""

    sense: float | None = None
    fix: float | None = None
    replace: float | None = None

    def __post_init__(self) -> None:
        for action, cost in vars(self).items():
            if cost is None:
                continue
            if not is_finite(cost) or cost < 0:
                raise ModelError(f"The cost to {action} must be a number, 0 or more, not {cost!r}.")
            object.__setattr__(self, action, float(cost))


@dataclass(frozen=True, repr=False)
class Node:
    """One variable. `Model.add` describes the fields, and `Model.update` changes them."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    distribution: Distribution
    healthy: str
    role: Role = "other"
    label: str = ""
    notes: str = ""
    position: tuple[float, float] | None = None
    group: tuple[str, ...] = ()
    costs: Costs = field(default_factory=Costs)
    severity: float | None = None
    ratings: Mapping[str, float] = field(default_factory=Ratings)
    source: str = ""
    placeholder: bool = False
    dynamics: Dynamics | None = None

    @property
    def drivers(self) -> tuple[str, ...]:
        """The nodes on which its intensities depend."""
        if not isinstance(self.dynamics, Intensities):
            return ()
        return self.parents if self.dynamics.parents is None else self.dynamics.parents

    @property
    def is_health(self) -> bool:
        """Whether this is a cause or a fault."""
        return self.role in ("cause", "fault")

    @property
    def axis(self) -> Axis:
        return Axis(len(self.states), self.states.index(self.healthy))

    def index(self, state: object) -> int:
        """The position of a state, or an error that lists the states."""
        found = self._positions.get(str(state))
        return state_index(self.name, self.states, state) if found is None else found

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {state: index for index, state in enumerate(self.states)}

    def __repr__(self) -> str:
        given = f" given {listing(self.parents)}" if self.parents else ""
        kind = type(self.distribution).__name__
        return f"<Node {self.name!r} ({self.role}): {listing(self.states)}; {kind}{given}>"
