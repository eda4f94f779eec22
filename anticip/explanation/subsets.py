"""The probability of the findings: all together, all but one, and each alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit
from anticip.circuit.factors import Factor, Floats, log
from anticip.explanation.question import Question, padded
from anticip.inference import wide
from anticip.inference.chains import product_factors
from anticip.inference.derivatives import Places, columns_of, fitting_plan
from anticip.inference.evidence import likelihood, scaled

_AT_ONCE = 2**22  # likelihoods


class Totals(NamedTuple):
    """Log probabilities, up to a constant. The last two have one for each finding."""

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
        self._apart: set[int] = set()
        self._columns: Places | slice = slice(None)
        if wide.is_narrow(question.ready):
            self._circuit = question.ready.circuit
            return
        if untied := question.untied:
            self._circuit = untied.ready.circuit
            return
        nodes = network.ancestry([*self._terms, *question.ancestry(wanted)])
        inner = wanted.union(*(network.parents[node] for node in nodes))
        for node, state in question.fixed([n for n in self._terms if n not in inner]).items():
            if (chain := network.families[node].chain) and chain.is_product(state):
                self._terms[node] = product_factors(chain, network.parents[node], state)
                self._apart.add(node)
        nodes = [node for node in nodes if node not in self._apart] or nodes
        sizes = list(layout.sizes)
        factors, asked = network.factors(nodes, {}, sizes), sorted(nodes)
        plan = fitting_plan(sizes, [(node,) for node in asked], factors)
        self._circuit, self._columns = Circuit(plan, factors), columns_of(layout, asked)

    def totals(self, side: Floats | float = 1.0) -> Totals:
        """With a further likelihood, which is never left out."""
        base, width = log(self._assumed * side), len(self._assumed)
        nodes, step = list(self._terms), max(1, _AT_ONCE // width)
        chunks = [nodes[start : start + step] for start in range(0, len(nodes), step)]
        # A zero cannot be divided out, so zeros are counted.
        whole, zeros = np.zeros((2, width + 1))
        for logs in map(self._logs, chunks):
            whole += logs.sum(axis=0, where=logs > -np.inf)
            zeros += (logs == -np.inf).sum(axis=0)
        ends, slopes = np.array([np.where(zeros, -np.inf, whole), 0 * whole]), np.zeros((2, width))
        found, totals = self._circuit.log_derivatives(self._rows(base, ends))
        slopes[:, self._columns] = found[:, :width]
        without: list[float] = []
        alone: list[float] = []
        for chunk in chunks:
            logs = self._logs(chunk)
            rest = np.minimum(whole - np.where(logs > -np.inf, logs, 0), 0)
            rest[zeros > (logs == -np.inf)] = -np.inf
            without += self._each(chunk, base, rest, slopes[0])
            alone += self._each(chunk, base, logs, slopes[1])
        together, nothing = (totals + ends[:, -1]).tolist()
        return Totals(together, nothing, np.array(without), np.array(alone))

    def _logs(self, nodes: list[int]) -> Floats:
        """A row of log likelihoods for each finding, and in a last column its constant."""
        rows = np.ones((len(nodes), len(self._assumed) + 1))
        for row, node in zip(rows, nodes, strict=True):
            for scope, table in self._terms[node]:
                row[self._spans[scope[0]] if scope else -1] = table
        return log(rows)

    def _rows(self, base: Floats, logs: Floats) -> Floats:
        return padded(np.exp((logs[:, :-1] + base)[:, self._columns]), self._circuit.width)

    def _each(self, nodes: list[int], base: Floats, logs: Floats, slopes: Floats) -> list[float]:
        """The totals of rows that each differ in one finding from the row that gave the slopes.

        A total is linear in one node's likelihoods, so only findings that fell apart need a run.
        """
        found, apart = logs[:, -1].copy(), np.array([node in self._apart for node in nodes])
        if apart.any():
            found[apart] += self._circuit.log_totals(self._rows(base, logs[apart]))
        for row in np.flatnonzero(~apart):
            span = self._spans[nodes[row]]
            found[row] += np.logaddexp.reduce(slopes[span] + base[span] + logs[row, span])
        return list(found)
