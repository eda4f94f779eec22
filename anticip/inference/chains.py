"""Nodes as small factors.

A noisy-OR, a noisy-MAX or a gate is a chain: it reads its parents one at a time, and carries a
small summary of those read so far. No entry is negative, so nothing cancels.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Factor, Floats
from anticip.model.distributions import Axis, Distribution, Gate, NoisyMax, NoisyOr


class Chain(NamedTuple):
    """Axes: `start` (summary), each step (before, parent, after), `finish` (summary, node)."""

    start: Floats
    steps: Sequence[Floats]
    finish: Floats

    def run(self, parents: Iterable[Floats]) -> Floats:
        """The node's distribution, given those of independent parents."""
        summary = self.start
        for step, parent in zip(self.steps, parents, strict=True):
            summary = summary @ (parent @ step)
        return summary @ self.finish

    def is_product(self, state: int) -> bool:
        """Whether this state needs the summary to stay at 0, so that each parent counts alone."""
        return not (
            self.finish[1:, state].any() or any(step[1:, :, 0].any() for step in self.steps)
        )


_STAYS = np.array([[[1.0, 0.0]], [[0.0, 1.0]]])
_FIRES = np.array([[[-1.0, 1.0]], [[0.0, 0.0]]])
_NONE_YET = np.array([1.0, 0.0])


def chain_of(distribution: Distribution, parents: Sequence[Axis], own: Axis) -> Chain | None:
    """The chain of a compact distribution, or None for a full table."""
    match distribution:
        case NoisyOr(strengths, leak, miss):
            finish = np.array([[1 - leak, leak], [miss, 1 - miss]])[:, own.active.astype(int)]
            return Chain(_NONE_YET, [_STAYS + _FIRES * s[:, None] for s in strengths], finish)
        case NoisyMax(links, leak, order):
            ranked = list(order)
            steps = [distribution.step(link)[ranked][..., ranked] for link in links]
            return Chain(leak[ranked], steps, np.eye(own.size)[ranked])
        case Gate():
            return _counting(distribution, parents, own)
    return None


def _counting(gate: Gate, parents: Sequence[Axis], own: Axis) -> Chain:
    """Count the active inputs, or the inactive ones, as far as it matters."""
    inputs = len(parents)
    fires = gate.fires(np.arange(inputs + 1), inputs)
    changes = np.flatnonzero(fires[1:] != fires[:-1])
    needed, inactive = min(len(changes), 1), False
    if gate.kind != "xor" and needed:
        needed, inactive = min((int(changes[-1]) + 1, False), (inputs - int(changes[0]), True))
    fires = fires[::-1] if inactive else fires
    after = (*range(1, needed + 1), 0 if gate.kind == "xor" else needed)
    steps = [_counter(after, parent, inactive) for parent in parents]
    return Chain(np.eye(needed + 1)[0], steps, 1.0 * (fires[: needed + 1, None] == own.active))


@functools.lru_cache(maxsize=64)
def _counter(after: tuple[int, ...], parent: Axis, inactive: bool) -> Floats:
    same = np.eye(len(after))
    counts = (parent.active != inactive)[:, None]
    return np.where(counts, same[list(after), None], same[:, None])


def chain_factors(chain: Chain, parents: Sequence[int], own: int, sizes: list[int]) -> list[Factor]:
    """The factors of a chain of three parents or more. Its summaries are appended to `sizes`."""
    tables = [*chain.steps[1:-1], chain.steps[-1] @ chain.finish]
    first = np.einsum("a,apb->pb", chain.start, chain.steps[0])
    tables[0] = np.einsum("pb,bqc->pqc", first, tables[0])
    links = [parents[0], *range(len(sizes), len(sizes) + len(tables) - 1), own]
    sizes += [len(chain.start)] * (len(tables) - 1)
    return [
        Factor((links[i], parents[i + 1], links[i + 1]), table) for i, table in enumerate(tables)
    ]


def product_factors(chain: Chain, parents: Sequence[int], state: int) -> list[Factor]:
    """The factors of a chain that is seen in a state for which `is_product` holds."""
    alone = [Factor((p,), step[0, :, 0]) for p, step in zip(parents, chain.steps, strict=True)]
    return [*alone, Factor((), chain.start[0] * chain.finish[0, state])]
