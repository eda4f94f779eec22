"""A node's numbers as rows that sum to 1, which is all that learning needs to know of it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from anticip.circuit.factors import Floats
from anticip.model import Node, NoisyMax, NoisyOr, Table
from anticip.model.distributions import Distribution

Rows = list[Floats]
"""Arrays whose last axis sums to 1."""


class FullTable:
    """One array: the table itself."""

    def __init__(self, table: Table) -> None:
        self.rows: Rows = [table.values]
        self.free = [np.ones(table.values.shape, bool)]

    def tables(self, rows: Rows) -> list[Floats]:
        return rows

    def counts(self, rows: Rows, slopes: Sequence[Floats]) -> Rows:
        return [rows[0] * slopes[0]]

    def distribution(self, rows: Rows) -> Distribution:
        return Table(rows[0].copy())


class Noisy:
    """A noisy-OR or noisy-MAX: a start, a link for each parent, and a finish.

    Each parent causes a grade by its link, the worst grade so far is carried along, and the finish
    turns the last into the node's state. A noisy-MAX has its leak in the start, and a noisy-OR has
    its leak and miss in the finish. Only the `free` entries may be other than 0.
    """

    def __init__(self, node: Node, parents: Sequence[Node]) -> None:
        self._node, given = node, node.distribution
        if isinstance(given, NoisyOr):
            links = [np.stack([1 - strength, strength], -1) for strength in given.strengths]
            finish = np.array([[1 - given.leak, given.leak], [given.miss, 1 - given.miss]])
            self.rows: Rows = [np.eye(2)[0], *links, finish[:, node.axis.active.astype(int)]]
        else:
            assert isinstance(given, NoisyMax)
            order = list(given.order)
            links = [link[:, order] for link in given.links]
            self.rows = [given.leak[order], *links, np.eye(len(order))[order]]
        self.free = [rows > 0 for rows in self.rows]
        for free, parent in zip(self.free[1:], parents, strict=False):
            free[parent.axis.active] = True
        (self.free[-1][0] if isinstance(given, NoisyOr) else self.free[0])[:] = True
        self._worse = _worse(len(node.states))

    def tables(self, rows: Rows) -> list[Floats]:
        """The start, each step with axes (before, parent, after), and the finish."""
        return [rows[0], *(link @ self._worse for link in rows[1:-1]), rows[-1]]

    def counts(self, rows: Rows, slopes: Sequence[Floats]) -> Rows:
        # After the worst grade a link shows nothing. Leaving it out makes EM converge sooner.
        by_link = [(slope[:-1] @ self._worse[:-1].mT).sum(axis=0) for slope in slopes[1:-1]]
        return [r * s for r, s in zip(rows, [slopes[0], *by_link, slopes[-1]], strict=True)]

    def distribution(self, rows: Rows) -> Distribution:
        given = self._node.distribution
        if isinstance(given, NoisyMax):
            grades = np.argsort(given.order)
            links = tuple(link[:, grades] for link in rows[1:-1])
            return NoisyMax(links, rows[0][grades], given.order)
        healthy = self._node.axis.healthy
        leak, miss = rows[-1][0, 1 - healthy].item(), rows[-1][1, healthy].item()
        return NoisyOr(tuple(link[:, 1].copy() for link in rows[1:-1]), leak, miss)


@cache
def _worse(grades: int) -> Floats:
    """1 where the third grade is the worse of the first two."""
    return np.eye(grades)[np.maximum.outer(np.arange(grades), np.arange(grades))]


Learnable = FullTable | Noisy


def why_fixed(node: Node) -> str | None:
    """Why a node's numbers are not learnt from cases, if they are not."""
    if node.dynamics:
        return "changes with time, and cases show one moment. Fit its curve with fit_lifetime"
    if not isinstance(node.distribution, Table | NoisyOr | NoisyMax):
        return "is logic, with no numbers. Give it a table or a noisy-OR first"
    return None


def learnable(node: Node, parents: Sequence[Node]) -> Learnable:
    given = node.distribution
    return FullTable(given) if isinstance(given, Table) else Noisy(node, parents)
