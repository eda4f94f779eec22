"""A circuit: posteriors for any likelihoods, from one plan."""

import copy
import functools
import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from anticip.circuit.dense import Dense
from anticip.circuit.enumeration import Enumeration, is_tiny
from anticip.circuit.factors import Factor, Floats, Scope, flat, log
from anticip.circuit.plan import MAX_PRODUCTS, Plan, make_plan
from anticip.circuit.program import lower
from anticip.progress import shown

if TYPE_CHECKING:
    from anticip.circuit.evaluator import Evaluator, Loaded

# Every value and derivative is at most 1, so each underflow moves a result by under 1e-307.
# Above this total that is nothing; below it, the case is run again in logarithms.
TRUSTED_TOTAL = 1e-200
_MOST_INSTRUCTIONS = 2**24 * 4 // 5
_LEAST_DENSE_COST = 2**16
_MOST_LOWERED_PRODUCTS = 2**24
_PROMPTLY_LOWERED_PRODUCTS = 2**17  # some milliseconds of lowering
_SLOPES_AT_ONCE = 2**18


@shown()
def plan_for(
    sizes: Sequence[int],
    asked: Sequence[Scope],
    factors: Sequence[Factor],
    most_products: float = MAX_PRODUCTS,
    runs: int = 1,
) -> Plan | None:
    """A plan whose inputs are a likelihood over each asked scope, then the factors."""
    scopes = [*asked, *(factor.scope for factor in factors)]
    if 1 in sizes:
        scopes = [tuple(v for v in scope if sizes[v] > 1) for scope in scopes]
    return make_plan(sizes, scopes, most_products, runs)


class Circuit:
    """Likelihoods and posteriors have a row for each case, and a column for each asked entry.

    A circuit that is `reused` is lowered to instructions for JAX, where that is the faster way.
    """

    def __init__(self, plan: Plan, factors: Sequence[Factor], *, reused: bool = False) -> None:
        self.plan = plan
        asked = plan.inputs[: len(plan.inputs) - len(factors)]
        self._widths = [math.prod([plan.sizes[v] for v in scope]) for scope in asked]
        self.width = sum(self._widths)
        self._starts = np.array([0, *itertools.accumulate(self._widths)][:-1], np.intp)
        self._repeats = np.array(self._widths, np.intp)
        self._loaded: Loaded | None = None
        self._nonzero = np.zeros(0, bool)
        self._dense = Dense(plan, self._widths)
        self._is_tiny = reused and is_tiny(plan)
        self._is_to_lower = reused and plan.products <= _MOST_LOWERED_PRODUCTS
        # The same plan with its tables given as likelihoods. It serves all numbers, so is shared.
        self._opened = functools.cache(functools.partial(Circuit, plan, [], reused=reused))
        self._fill(factors)

    def with_numbers(self, factors: Sequence[Factor]) -> Self:
        """The circuit for other numbers in the same factors. JAX has nothing new to compile."""
        if all(
            old.table is new.table or np.array_equal(old.table, new.table)
            for old, new in zip(self._factors, factors, strict=True)
        ):
            return self
        circuit = copy.copy(self)
        if self._loaded and (revived := (flat(factors) > 0) & ~self._nonzero).any():
            # Someone who fills one zero of a table will fill others.
            sizes = [factor.table.size for factor in factors]
            edited = np.logical_or.reduceat(revived, np.cumsum(sizes) - sizes)
            circuit._lower(self._nonzero | np.repeat(edited, sizes), self._loaded.capacity)
        circuit._fill(factors)
        return circuit

    @shown()
    def _lower(self, nonzero: np.ndarray, capacity: int | None) -> None:
        from anticip.circuit.evaluator import Loaded, capacity_for, needs

        program = lower(self.plan, self._widths, nonzero, capacity or _worth_lowering(self.plan))
        loaded = None
        if program and needs(program) <= (room := capacity or capacity_for(program)):
            loaded = Loaded(program, room)
        self._nonzero, self._loaded = nonzero, loaded

    def _fill(self, factors: Sequence[Factor]) -> None:
        self._factors, self._tables = factors, [factor.table for factor in factors]
        self._enumeration: Enumeration | None = None
        self._is_first = self._is_to_lower and self.plan.products > _PROMPTLY_LOWERED_PRODUCTS
        self._evaluator: Evaluator | None = None

    def _run(self, likelihoods: Floats, in_logs: bool, derivatives: bool) -> Floats:
        """For each case: the total, then its derivative by each likelihood, if these are wanted."""
        if self._evaluator is None:
            if self._is_to_lower:
                self._lower(flat(self._factors) > 0, None)
                self._is_to_lower = self._is_first = False
            if self._loaded is None:
                return self._run_dense(likelihoods, in_logs, derivatives)
            from anticip.circuit.evaluator import Evaluator

            self._evaluator = Evaluator(self._loaded, flat(self._factors))
        return self._evaluator.run(likelihoods, in_logs, derivatives)

    def _run_dense(self, likelihoods: Floats, in_logs: bool, derivatives: bool) -> Floats:
        return self._dense.run(self._tables, likelihoods, in_logs, derivatives)

    def log_totals(self, likelihoods: Floats) -> Floats:
        """log Σ Π factors × likelihoods, for each case."""
        totals = self._run(likelihoods, False, False)[:, 0]
        logs = log(totals)
        if (tiny := totals < TRUSTED_TOTAL).any():
            logs[tiny] = self._run(log(likelihoods[tiny]), True, False)[:, 0]
        return logs

    def log_derivatives(self, likelihoods: Floats) -> tuple[Floats, Floats]:
        """log ∂ total / ∂ likelihood, even where the likelihood is zero; and the log totals."""
        found = self._run(likelihoods, False, True)
        logs = log(found)
        if (tiny := found[:, 0] < TRUSTED_TOTAL).any():
            logs[tiny] = self._run(log(likelihoods[tiny]), True, True)
        return logs[:, 1:], logs[:, 0]

    def log_weights(self) -> Floats:
        """The log of the factors' product, summed onto each asked scope. No entry underflows."""
        least = sum(np.log(f.table.min(initial=1, where=f.table > 0)) for f in self._factors)
        if least > np.log(TRUSTED_TOTAL):
            return log(self._run(np.ones((1, self.width)), False, True)[0, 1:])
        return self._run(np.zeros((1, self.width)), True, True)[0, 1:]

    def posteriors(self, likelihoods: Floats, *, promptly: bool = False) -> tuple[Floats, Floats]:
        """The posteriors and log totals. A case whose total is zero has -inf, and zeros.

        `promptly` takes the quickest way to a single case, at the price of other rounding. A tiny
        circuit is then enumerated, and a large one gives its first answer before it is lowered.
        """
        run, alone = self._run, len(likelihoods) == 1
        if promptly and alone and (self._is_tiny or self._is_first):
            run, self._is_first = self._run_dense, False
        if promptly and alone and self._is_tiny:
            self._enumeration = self._enumeration or Enumeration(self.plan, self._factors)
            found = self._enumeration.run(likelihoods)
            totals, weights = found[:, 0], found[:, 1:]
        else:
            found = run(likelihoods, False, True)
            totals, weights = found[:, 0], found[:, 1:] * likelihoods
        if (totals[0] if alone else totals.min()) >= TRUSTED_TOTAL:
            return self._normalised(weights), np.log(totals)
        logs, tiny = log(totals), totals < TRUSTED_TOTAL
        given = log(likelihoods[tiny])
        found = run(given, True, True)
        logs[tiny] = found[:, 0]
        weights[tiny] = np.exp(found[:, 1:] + given - np.nan_to_num(found[:, :1], neginf=0))
        possible = logs > -np.inf
        weights[possible] = self._normalised(weights[possible])
        return weights, logs

    def slopes(
        self, likelihoods: Floats, weights: Floats | None = None
    ) -> tuple[list[Floats], Floats]:
        """Σ weight × ∂ log total / ∂ entry over the cases, for each factor; and the log totals.

        Entries that are zero have their slopes too. A case whose total is zero adds nothing.
        """
        run, tables = self._opened()._run, flat(self._factors)
        weights = np.ones(len(likelihoods)) if weights is None else weights
        summed, logs = np.zeros(len(tables)), np.empty(len(likelihoods))
        batch = min(max(_SLOPES_AT_ONCE // len(tables), 32), len(likelihoods))
        given = np.empty((batch, self.width + len(tables)))
        given[:, self.width :] = tables
        for start in range(0, len(likelihoods), batch or 1):
            rows = slice(start, start + batch)
            part = given[: len(logs[rows])]
            part[:, : self.width] = likelihoods[rows]
            found = run(part, False, True)
            logs[rows], tiny = log(found[:, 0]), found[:, 0] < TRUSTED_TOTAL
            shares = weights[rows] / np.where(tiny, np.inf, found[:, 0])
            summed += shares @ found[:, 1 + self.width :]
            if tiny.any():
                found = run(log(part[tiny]), True, True)
                logs[rows][tiny] = found[:, 0]
                over = found[:, 1 + self.width :] - np.nan_to_num(found[:, :1], neginf=np.inf)
                summed += weights[rows][tiny] @ np.exp(np.minimum(over, 690))
        ends = itertools.accumulate(factor.table.size for factor in self._factors)
        return [
            summed[end - table.size : end].reshape(table.shape)
            for (_, table), end in zip(self._factors, ends, strict=True)
        ], logs

    def _normalised(self, weights: Floats) -> Floats:
        # By each variable's own sum, so that a certain state comes out as exactly 1.
        weights /= np.add.reduceat(weights, self._starts, axis=1).repeat(self._repeats, axis=1)
        return weights


def _worth_lowering(plan: Plan) -> int:
    """How many instructions run in the time that matrix products take, as measured."""
    dense = 7000 * len(plan.steps) + 2 * plan.numbers + plan.products // 8
    return min(max(dense, _LEAST_DENSE_COST), _MOST_INSTRUCTIONS)
