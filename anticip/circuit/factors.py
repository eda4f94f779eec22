"""Factors: tables over numbered variables."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Scope = tuple[int, ...]
_SAFE_LOG_RANGE = 500.0  # exp(-500) is well inside float64


class Factor(NamedTuple):
    """Numbers from 0 to 1, with an axis for each variable of the scope."""

    scope: Scope
    table: Floats


def flat(factors: Iterable[Factor]) -> Floats:
    """The tables, laid end to end."""
    return np.concatenate([np.zeros(0), *(factor.table for factor in factors)], axis=None)


def log(values: Floats) -> Floats:
    """The logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def peak(logs: Floats, axis: int) -> Floats:
    """What to subtract from logarithms so that the greatest along an axis is 0."""
    top = logs.max(axis=axis, keepdims=True)
    return np.where(top > -np.inf, top, 0.0)


class Reduced(NamedTuple):
    """A product of factors: exp(constant) × the joint factors × exp(each variable's own term)."""

    joint: list[Factor]
    own: dict[int, Floats]
    constant: float

    def factors(self, variables: Iterable[int]) -> list[Factor]:
        """The terms of these variables, in as many equal parts as keep them from underflowing."""
        found = []
        for variable in variables:
            if (term := self.own.get(variable)) is not None:
                parts = 1 + int(-term.min(initial=0, where=term > -np.inf) / _SAFE_LOG_RANGE)
                found += [Factor((variable,), np.exp(term / parts))] * parts
        return found


def reduce(factors: Iterable[Factor], fixed: Mapping[int, int]) -> Reduced:
    """Put in the states of the fixed variables, and gather the factors of a single variable."""
    joint: list[Factor] = []
    single: dict[int, list[Floats]] = {}
    numbers: list[Floats] = []
    for scope, table in factors:
        if not fixed.keys().isdisjoint(scope):
            table = table[tuple(fixed.get(variable, slice(None)) for variable in scope)]
            scope = tuple(variable for variable in scope if variable not in fixed)
        if len(scope) > 1:
            joint.append(Factor(scope, table))
        else:
            (single.setdefault(scope[0], []) if scope else numbers).append(table)
    constant = float(log(np.array(numbers)).sum())
    own = {}
    for variable, tables in single.items():
        term = log(np.array(tables)).sum(axis=0)
        top = float(term.max())
        own[variable] = term - top if top > -math.inf else np.zeros_like(term)
        constant += top
    return Reduced(joint, own, constant)


def pad(sizes: Sequence[int], scopes: Sequence[Scope]) -> list[Factor]:
    """Factors of ones that make these scopes fit for a plan."""
    uses = Counter(variable for scope in scopes for variable in scope)
    ones = [Factor((v,), np.ones(sizes[v])) for v, count in uses.items() if count == 1]
    return ones + [Factor((), np.ones(()))] * (2 - len(ones) - len(scopes))


def components(scopes: Sequence[Scope]) -> dict[int, int]:
    """For each variable in the scopes, one variable that stands for its connected part."""
    leader: dict[int, int] = {}

    def find(variable: int) -> int:
        while (above := leader.setdefault(variable, variable)) != variable:
            leader[variable] = leader[above]
            variable = above
        return variable

    for scope in scopes:
        for variable in scope:
            leader[find(variable)] = find(scope[0])
    return {variable: find(variable) for variable in leader}
