"""The ways in which a node can depend on its parents.

These hold numbers by position and know no names. Gates and noisy-OR read a node as *active*
when it is not in its healthy state.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from anticip.errors import ModelError

Floats = NDArray[np.float64]
GateKind = Literal["and", "or", "not", "xor", "nand", "nor", "k_of_n"]
GATES: tuple[GateKind, ...] = get_args(GateKind)
MAX_TABLE_ENTRIES = 2**24
MAX_TABLE_PARENTS = 24
MAX_GRADES = 1000


class Axis(NamedTuple):
    """A node's number of states, and which of them is healthy."""

    size: int
    healthy: int

    @property
    def active(self) -> NDArray[np.bool_]:
        return np.not_equal(np.arange(self.size), self.healthy)


def check_table_size(shape: Sequence[int], name: str) -> None:
    """Refuse a full table that is past the limit, before it is allocated."""
    if len(shape) - 1 > MAX_TABLE_PARENTS or math.prod(shape) > MAX_TABLE_ENTRIES:
        raise ModelError(
            f"A full table for {name} and its {len(shape) - 1} parents is past the limit of "
            f"{MAX_TABLE_ENTRIES:,} numbers or {MAX_TABLE_PARENTS} parents. "
            "Use a noisy-OR, a noisy-MAX or a gate, or give it fewer parents.",
            name,
        )


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b) and all(map(_same, a, b))
    return a is b or bool(np.array_equal(a, b))


@dataclass(frozen=True, eq=False)
class Numbers:
    """Compared by value, with read-only arrays, so that snapshots can share it."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, np.ndarray):
                    item.setflags(write=False)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and all(
            _same(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )


@dataclass(frozen=True, eq=False)
class Table(Numbers):
    """P(node | parents). Axes: the parents in order, then the node."""

    values: Floats

    def expand(self, parents: Sequence[Axis], own: Axis) -> Floats:
        return self.values


@dataclass(frozen=True, eq=False)
class Deterministic(Numbers):
    """The index of the node's state for each combination of parent states."""

    outcomes: NDArray[np.intp]

    def expand(self, parents: Sequence[Axis], own: Axis) -> Floats:
        return np.asarray(self.outcomes[..., None] == np.arange(own.size), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Gate(Numbers):
    """A two-state node that is a logical function of how many parents are active."""

    kind: GateKind
    k: int = 1

    def fires(self, active: NDArray[np.intp], inputs: int) -> NDArray[np.bool_]:
        """Whether the gate is active when `active` of its `inputs` are."""
        if self.kind == "xor":
            return np.asarray(active % 2 == 1)
        needed = {"and": inputs, "nand": inputs, "k_of_n": self.k}.get(self.kind, 1)
        return np.asarray((active >= needed) != (self.kind in ("not", "nand", "nor")))

    def expand(self, parents: Sequence[Axis], own: Axis) -> Floats:
        active = np.zeros((), np.intp)
        for parent in parents:
            active = active[..., None] + parent.active
        fires = self.fires(active, len(parents))
        return np.asarray(fires[..., None] == own.active, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class NoisyOr(Numbers):
    """A two-state node that each parent can set off by itself.

    `strengths[i][s]` is the probability that parent i, in state s, sets it off. With q the
    probability that none does, P(active) = (1 - q)(1 - miss) + q·leak.
    """

    strengths: tuple[Floats, ...]
    leak: float = 0.0
    miss: float = 0.0

    def expand(self, parents: Sequence[Axis], own: Axis) -> Floats:
        # Both are built from sums of products: 1 - q would lose a strength of 1e-20.
        quiet, fired = np.ones(()), np.zeros(())
        for strength in self.strengths:
            fired = fired[..., None] + quiet[..., None] * strength
            quiet = quiet[..., None] * (1 - strength)
        on = fired * (1 - self.miss) + quiet * self.leak
        off = fired * self.miss + quiet * (1 - self.leak)
        return np.where(own.active, on[..., None], off[..., None])

    def as_noisy_max(self, own: Axis) -> "NoisyMax":
        """The same distribution, provided that `miss` is 0."""
        links = (np.where(own.active, p[:, None], 1 - p[:, None]) for p in self.strengths)
        leak = np.where(own.active, self.leak, 1 - self.leak)
        return NoisyMax(tuple(links), leak, (own.healthy, 1 - own.healthy))


@dataclass(frozen=True, eq=False)
class NoisyMax(Numbers):
    """A graded node that takes the most severe of the states that its parents and leak cause.

    `links[i][s]` is the distribution that parent i, in state s, causes by itself. `order` lists
    the node's states from the mildest to the most severe.
    """

    links: tuple[Floats, ...]
    leak: Floats
    order: tuple[int, ...]

    def __post_init__(self) -> None:
        size, widest = len(self.order), max(map(len, self.links), default=1)
        if size > MAX_GRADES or size * widest * size > MAX_TABLE_ENTRIES:  # the axes of `step`
            raise ModelError(
                f"A noisy-MAX of {size:,} states is past the limit of {MAX_GRADES:,}, or of "
                f"{MAX_TABLE_ENTRIES:,} for their square times a parent's. Give it fewer states."
            )
        super().__post_init__()

    def step(self, link: Floats) -> Floats:
        """P(worst after | worst before, parent state), with axes (before, parent, after)."""
        rank = np.argsort(self.order)
        no_worse = link @ (rank[:, None] <= rank)
        worse = (rank[:, None] < rank)[:, None, :] * link
        return np.asarray(worse + np.eye(len(rank))[:, None, :] * no_worse)

    def expand(self, parents: Sequence[Axis], own: Axis) -> Floats:
        table = self.leak
        for link in self.links:
            table = np.tensordot(table, self.step(link), axes=1)
        return table


Distribution = Table | Deterministic | Gate | NoisyOr | NoisyMax
