"""The probability of the findings: all together, all but one, and each alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit
from anticip.circuit.factors import Factor, Floats, log
from anticip.explanation.question import Question
from anticip.inference import wide
from anticip.inference.chains import product_factors
from anticip.inference.derivatives import Places, columns_of, fitting_plan
from anticip.inference.evidence import likelihood, scaled

_AT_ONCE = 2**22  # likelihoods


class Totals(NamedTuple):
    """Log probabilities, jointly with what is assumed. The last two have one for each finding."""

    together: float
    nothing: float
    without: Floats
    alone: Floats


class Subsets:
    """On a wide model, the circuit holds only the ancestors of the findings and `wanted` nodes.

    A finding that falls apart, as a passed noisy-OR test does, becomes likelihoods on its parents.
    """

    def __init__(self, question: Question, wanted: Iterable[int] = ()) -> None:
        layout, network, wanted = question.layout, question.network, set(wanted)
        self._assumed = question.assumed
        self._terms: dict[int, list[Factor]] = {}
        for name, finding in question.findings.items():
            node, weights = question.number(name), likelihood(layout.nodes[name], finding)
            self._terms[node] = [Factor((node,), scaled(weights)[0])]
        self._spans = layout.spans
        self._columns: Places | slice = slice(None)
        if wide.is_narrow(question.ready):
            self._circuit = question.ready.circuit
            return
        nodes = network.ancestry([*self._terms, *question.ancestry(wanted)])
        inner, apart = wanted.union(*(network.parents[node] for node in nodes)), set()
        for node, state in question.fixed([n for n in self._terms if n not in inner]).items():
            if (chain := network.families[node].chain) and chain.is_product(state):
                self._terms[node] = product_factors(chain, network.parents[node], state)
                apart.add(node)
        nodes, sizes = [node for node in nodes if node not in apart] or nodes, list(layout.sizes)
        factors, asked = network.factors(nodes, {}, sizes), sorted(nodes)
        plan = fitting_plan(sizes, [(node,) for node in asked], factors)
        self._circuit, self._columns = Circuit(plan, factors), columns_of(layout, asked)

    def totals(self, side: Floats | float = 1.0) -> Totals:
        """With a further likelihood, which is never left out."""
        base, width = log(self._assumed * side), len(self._assumed)
        terms = list(self._terms.values())
        # A zero cannot be divided out, so zeros are counted.
        whole, zeros = np.zeros(width + 1), np.zeros(width + 1)
        step = max(1, _AT_ONCE // width)
        for start in range(0, len(terms), step):
            logs = self._logs(terms[start : start + step])
            whole += logs.sum(axis=0, where=logs > -np.inf)
            zeros += (logs == -np.inf).sum(axis=0)
        ends = self._run(base, np.array([np.where(zeros, -np.inf, whole), 0 * whole]))
        without, alone = np.empty((2, len(terms)))
        for start in range(0, len(terms), step):
            logs = self._logs(terms[start : start + step])
            rest = np.minimum(whole - np.where(logs > -np.inf, logs, 0), 0)
            rest[zeros > (logs == -np.inf)] = -np.inf
            without[start : start + step] = self._run(base, rest)
            alone[start : start + step] = self._run(base, logs)
        return Totals(float(ends[0]), float(ends[1]), without, alone)

    def _logs(self, terms: list[list[Factor]]) -> Floats:
        """A row of log likelihoods for each finding, and in a last column its constant."""
        rows = np.ones((len(terms), len(self._assumed) + 1))
        for row, factors in zip(rows, terms, strict=True):
            for scope, table in factors:
                row[self._spans[scope[0]] if scope else -1] = table
        return log(rows)

    def _run(self, base: Floats, logs: Floats) -> Floats:
        likelihoods = np.exp((logs[:, :-1] + base)[:, self._columns])
        return self._circuit.log_totals(likelihoods) + logs[:, -1]
