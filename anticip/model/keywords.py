"""The keywords of `Model.add`: checking those that describe a node, and recovering them all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from anticip.errors import ModelError, listing, suggestion
from anticip.model.distributions import Deterministic, Gate, GateKind, NoisyMax, NoisyOr, Table
from anticip.model.dynamics import Dynamics
from anticip.model.node import ROLES, Costs, Node, Ratings, Role, is_finite, usual_healthy


class Options(TypedDict, total=False):
    """What `Model.add` takes after the states."""

    parents: Sequence[str]
    table: ArrayLike
    noisy_or: Mapping[str, float | Mapping[str, float]]
    noisy_max: Mapping[str, Mapping[str, ArrayLike] | ArrayLike]
    leak: ArrayLike
    miss: float
    order: Sequence[str]
    gate: GateKind
    k: int
    deterministic: ArrayLike | Callable[..., object]
    role: Role
    healthy: str
    label: str
    notes: str
    position: tuple[float, float] | None
    group: str | Sequence[str]
    costs: Costs
    severity: float | None
    ratings: Mapping[str, float]
    source: str
    placeholder: bool
    dynamics: Dynamics | None


class Keywords(Options, total=False):
    """Everything about a node but its name."""

    states: Sequence[str]


def check_known(name: str, keywords: Iterable[str]) -> None:
    for keyword in keywords:
        if keyword not in Keywords.__annotations__:
            hint = suggestion(keyword, Keywords.__annotations__)
            raise ModelError(
                f"{name}: there is no keyword {keyword!r}.{hint or ' See help(Model.add).'}", name
            )


def text(value: object, what: str, *, blank: bool = True) -> str:
    """Check that a value is text that a file can hold."""
    if not isinstance(value, str) or not (blank or value.strip()):
        raise ModelError(f"{what} must be text{'' if blank else ', not blank'}; got {value!r}.")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ModelError(f"{what} holds half of a character: {value!r}. Retype it.") from None
    return str(value)


def names(values: object, what: str, owner: str) -> tuple[str, ...]:
    """Check a list of distinct names. Numbers and booleans stand for their spelling."""
    if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
        raise ModelError(f"The {what}s of {owner} must be a list of names, not {values!r}.", owner)
    found: dict[str, None] = {}
    for value in values:
        spelt = str(value) if isinstance(value, Real | np.bool_) else value
        name = text(spelt, f"Each {what} of {owner}", blank=False)
        if name in found:
            raise ModelError(f"{owner} lists the {what} {name!r} twice. Keep one.", owner)
        found[name] = None
    return tuple(found)


def _number(value: object, what: str) -> float:
    if not is_finite(value):
        raise ModelError(f"{what} must be a finite number, not {value!r}.")
    return float(value)


def _role(value: Any, what: str) -> Role:
    if not isinstance(value, str) or value not in ROLES:
        hint = suggestion(value, ROLES)
        raise ModelError(f"{what} cannot be {value!r}. The roles are {listing(ROLES)}.{hint}")
    return value


def _position(value: Any, what: str) -> tuple[float, float] | None:
    if value is None:
        return None
    if not isinstance(value, Sequence | np.ndarray) or len(value) != 2:
        raise ModelError(f"{what} must be (x, y), not {value!r}.")
    return _number(value[0], what), _number(value[1], what)


def _group(value: Any, what: str) -> tuple[str, ...]:
    levels = value if isinstance(value, list | tuple) else [value] if value else []
    return tuple(text(level, what, blank=False) for level in levels)


def _costs(value: Any, what: str) -> Costs:
    if not isinstance(value, Costs):
        raise ModelError(f"{what} must be Costs(sense=, fix=, replace=), not {value!r}.")
    return value


def _ratings(value: Any, what: str) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise ModelError(f"{what} must map names to numbers, not {value!r}.")
    return Ratings({text(key, what): _number(rating, what) for key, rating in value.items()})


def _dynamics(value: Any, what: str) -> Dynamics | None:
    if not isinstance(value, Dynamics | None):
        raise ModelError(
            f"{what} must be Lifetime(curve), MarkovChain(matrix), Intensities(matrices) or None, "
            f"not {value!r:.80}."
        )
    return value


_DESCRIPTIVE: dict[str, Callable[[Any, str], object]] = {
    "role": _role,
    "label": text,
    "notes": text,
    "position": _position,
    "group": _group,
    "costs": _costs,
    "severity": lambda value, what: None if value is None else _number(value, what),
    "ratings": _ratings,
    "source": text,
    "placeholder": lambda value, _: bool(value),
    "dynamics": _dynamics,
}
_BLANK = Node("", (), (), Gate("or"), "")


def descriptive_fields(name: str, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The checked values of the keywords other than the states, parents and distribution."""
    return {
        key: _DESCRIPTIVE[key](value, f"The {key} of {name}")
        for key, value in keywords.items()
        if key in _DESCRIPTIVE
    }


def keywords_of(node: Node, parents: Sequence[Node]) -> Keywords:
    """The shortest keywords that make this node again, as plain lists and numbers."""
    found: dict[str, Any] = {"states": list(node.states)}
    if node.healthy != usual_healthy(node.states):
        found["healthy"] = node.healthy
    if parents and not isinstance(node.distribution, NoisyOr | NoisyMax):
        found["parents"] = list(node.parents)
    match node.distribution:
        case Table(values):
            found["table"] = values.tolist()
        case Deterministic(outcomes):
            found["deterministic"] = np.array(node.states, object)[outcomes[None]].tolist()[0]
        case Gate(kind, k):
            found |= {"gate": kind, "k": k} if kind == "k_of_n" else {"gate": kind}
        case NoisyOr(strengths, leak, miss):
            found["noisy_or"] = {
                parent.name: _strength(parent, strength.tolist())
                for parent, strength in zip(parents, strengths, strict=True)
            }
            found |= {key: value for key, value in [("leak", leak), ("miss", miss)] if value}
        case NoisyMax(links, leak, order):
            found["noisy_max"] = {
                parent.name: dict(zip(parent.states, link.tolist(), strict=True))
                for parent, link in zip(parents, links, strict=True)
            }
            found |= {"leak": leak.tolist(), "order": [node.states[index] for index in order]}
    for key in _DESCRIPTIVE:
        if (value := getattr(node, key)) != getattr(_BLANK, key):
            found[key] = dict(value) if isinstance(value, dict) else value
    return cast(Keywords, found)


def _strength(parent: Node, by_state: list[float]) -> float | dict[str, float]:
    named = dict(zip(parent.states, by_state, strict=True))
    active = {strength for state, strength in named.items() if state != parent.healthy}
    return active.pop() if len(active) == 1 and not named[parent.healthy] else named
