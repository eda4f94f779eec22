"""Scores of a family, for pgmpy's search. They count with NumPy, which is many times faster."""

import math
from functools import cache
from typing import Literal

import numpy as np
from pgmpy.structure_score import BaseStructureScore
from scipy.special import gammaln, xlogy

from anticip.learning.table import Codes

ScoreName = Literal["bic", "aic", "bdeu"]
_MOST_ENTRIES = 2**20
_BDEU_CASES = 10.0


class Score(BaseStructureScore):  # type: ignore[misc]
    """Variables are numbered, and `codes` has axes (variable, case), with none missing."""

    def __init__(self, name: ScoreName, codes: Codes, sizes: list[int]) -> None:
        self._name, self._codes, self._sizes = name, codes.astype(np.int32), sizes
        self._family = cache(self._scored)

    def local_score(self, variable: int, parents: tuple[int, ...]) -> float:
        return self._family(variable, frozenset(parents))

    def _scored(self, variable: int, parents: frozenset[int]) -> float:
        size, rows = self._sizes[variable], math.prod(self._sizes[p] for p in parents)
        if size * rows > _MOST_ENTRIES:
            return -1e300  # finite, so that differences of scores are never NaN
        cells, stride = self._codes[variable], size
        for parent in sorted(parents):
            cells, stride = cells + stride * self._codes[parent], stride * self._sizes[parent]
        counts = np.bincount(cells, minlength=stride).reshape(rows, size)
        counts, totals = counts[counts > 0], counts.sum(axis=1)
        if self._name == "bdeu":
            row, cell = _BDEU_CASES / rows, _BDEU_CASES / stride
            gain = (gammaln(counts + cell) - gammaln(cell)).sum()
            return float(gain - (gammaln(totals + row) - gammaln(row)).sum())
        price = math.log(len(cells)) / 2 if self._name == "bic" else 1
        fit = xlogy(counts, counts).sum() - xlogy(totals, totals).sum()
        return float(fit - price * rows * (size - 1))
