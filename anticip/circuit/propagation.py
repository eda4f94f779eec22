"""Loopy belief propagation, which guides sampling on networks too wide for a circuit."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from anticip.circuit.factors import Factor, Floats, log

_FLOOR = 1e-30  # of a message, so that no possible state is ruled out by rounding
_MOST_ROUNDS = 200
_SETTLED = 1e-3  # change in the log of a message
_DAMPING = 0.3


class _Alike:
    """Factors of one shape, stacked along a last axis."""

    def __init__(self, factors: Sequence[Factor], members: list[int], starts: np.ndarray) -> None:
        self.members = members
        self.tables = np.stack([factors[member].table for member in members], axis=-1)
        scopes = np.array([factors[member].scope for member in members]).T
        self.places = [
            starts[variables] + np.arange(size)[:, None]
            for variables, size in zip(scopes, self.tables.shape, strict=False)
        ]
        self.sent = [np.zeros(places.shape) for places in self.places]

    def outgoing(self, tables: Floats, incoming: list[Floats]) -> list[Floats]:
        """For each variable, the sum over the others."""
        last = len(incoming)
        found = []
        for axis in range(last):
            others = [(message, [j, last]) for j, message in enumerate(incoming) if j != axis]
            operands: list[Any] = [
                tables,
                [*range(last + 1)],
                *itertools.chain(*others),
                [axis, last],
            ]
            found.append(np.einsum(*operands))
        return found

    def incoming(self, logs: Floats) -> list[Floats]:
        """What each variable believes, apart from what this factor told it."""
        found = []
        for places, sent in zip(self.places, self.sent, strict=True):
            rest = logs[places] - sent
            found.append(np.maximum(np.exp(rest - rest.max(axis=0)), _FLOOR) * (rest > -np.inf))
        return found


class Propagation:
    """Messages for the product of `factors` and exp(`own`) of each variable."""

    def __init__(
        self, sizes: Sequence[int], factors: Sequence[Factor], own: Mapping[int, Floats]
    ) -> None:
        self._starts = np.cumsum([0, *sizes])
        self._own = np.zeros(self._starts[-1])
        for variable, term in own.items():
            self._own[self._span(variable)] = term
        shapes: dict[tuple[int, ...], list[int]] = {}
        for index, factor in enumerate(factors):
            shapes.setdefault(factor.table.shape, []).append(index)
        self._stacks = [_Alike(factors, members, self._starts) for members in shapes.values()]
        self._rule_out()
        self._logs = self._own
        self.is_impossible = bool(
            (np.maximum.reduceat(self._own, self._starts[:-1]) == -np.inf).any()
        )
        """True only if the product is zero everywhere. False proves nothing."""

    def _span(self, variable: int) -> slice:
        return slice(self._starts[variable], self._starts[variable + 1])

    def _rule_out(self) -> None:
        """Drop each state that some factor can't match, until there are none."""
        patterns = [(stack.tables > 0).astype(np.float64) for stack in self._stacks]
        open_, before = (self._own > -np.inf).astype(np.float64), np.inf
        while (count := open_.sum()) < before:
            before = count
            for stack, pattern in zip(self._stacks, patterns, strict=True):
                support = stack.outgoing(pattern, [open_[places] for places in stack.places])
                for places, matches in zip(stack.places, support, strict=True):
                    open_[places[matches == 0]] = 0
        self._own = self._own + log(open_)

    def settle(self) -> None:
        """Pass messages until they stop changing, or for a fixed number of rounds."""
        for _ in range(_MOST_ROUNDS):
            logs, change = self._own.copy(), 0.0
            for stack in self._stacks:
                messages = stack.outgoing(stack.tables, stack.incoming(self._logs))
                for places, sent, message in zip(stack.places, stack.sent, messages, strict=True):
                    top = np.maximum(message.max(axis=0), np.finfo(float).tiny)
                    step = np.log(np.maximum(message / top, _FLOOR)) - sent
                    sent += (1 - _DAMPING) * step
                    change = max(change, np.abs(step).max())
                    np.add.at(logs, places.ravel(), sent.ravel())
            self._logs = logs
            if change < _SETTLED:
                break

    def own(self, variable: int) -> Floats:
        """The variable's own log term, with the states that are ruled out at -inf."""
        return self._own[self._span(variable)]

    def belief(self, variable: int) -> Floats:
        logs = self._logs[self._span(variable)]
        weights = np.exp(logs - logs.max())
        return np.asarray(weights / weights.sum())

    def outlooks(self) -> dict[int, list[Floats]]:
        """For each factor and k, the log of what it is expected to be, given its first k variables.

        Entry k has axes (the first k - 1 variables as one, variable k). The last is the factor.
        """
        found = {}
        for stack in self._stacks:
            sums = [stack.tables]
            for message in stack.incoming(self._logs)[:0:-1]:
                sums.insert(0, (sums[0] * message).sum(axis=-2))
            logs = [log(each.reshape(-1, *each.shape[-2:])) for each in sums]
            for index, member in enumerate(stack.members):
                found[member] = [each[..., index] for each in logs]
        return found
