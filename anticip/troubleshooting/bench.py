"""A model in which exactly one part is at fault, each as likely as the next.

Its posterior over the parts is the likelihood of the findings, so it serves runs of any ages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from anticip.circuit.factors import Floats, log
from anticip.circuit.swarm import pick
from anticip.inference.wide import is_narrow
from anticip.model import Model, Node, Table
from anticip.temporal.look import static_view
from anticip.temporal.persistence import aged, fault_shares
from anticip.troubleshooting.actions import upstream
from anticip.troubleshooting.pairs import BATCH_NUMBERS, exact_joint
from anticip.troubleshooting.question import Indices, Question
from anticip.troubleshooting.testability_forcing import check_size, marginals

_NEVER = -1e6  # the logarithm of 0, in a form that 0 can multiply


class Bench:
    """Cases are likelihoods, a row for each run. `both` are the parts and then the tests.

    Where the model is too wide for a circuit, the tests are taken to be independent given the
    fault. `exact` says whether they are.
    """

    def __init__(self, model: Model, parts: Sequence[Node], tests: Sequence[Node]) -> None:
        names, hazard = [part.name for part in parts], np.array(1 / len(parts))
        nodes = dict(static_view(model)[0].nodes)
        for part in parts:
            nodes[part.name] = replace(part, distribution=Table(aged(part, hazard)), dynamics=None)
        needed = upstream(nodes, [*names, *(test.name for test in tests)])
        kept = tuple(node for name, node in nodes.items() if name in needed)
        level = Model.from_snapshot(replace(model.snapshot(), nodes=kept))
        static, assumed = static_view(level, None, names)
        self.question = Question(static, {}, assumed)
        self.parts, self.tests = self.question.columns(parts), self.question.columns(tests)
        self.both = self.question.columns([*parts, *tests])
        self._responses = None if is_narrow(self.question.ready) else self._respond(kept)
        direct = set(names).issuperset
        self.exact = self._responses is None or all(direct(test.parents) for test in tests)

    def _respond(self, nodes: Sequence[Node]) -> Floats:
        """P(outcome | a part is in a state, and the others are healthy). Axes: state, outcome."""
        parts, count = self.parts, len(self.parts.places)
        check_size(count, nodes)
        states = np.arange(count) - parts.starts[parts.owners]
        forced = {
            part.name: np.where(parts.owners == index, states, part.axis.healthy).astype(np.int16)
            for index, part in enumerate(parts.nodes)
        }
        found = marginals(nodes, forced, count, self.tests.names)[0]
        return np.concatenate([np.zeros((0, count)), *found.values()]).T

    def draw(self, culprits: Indices, random: np.random.Generator) -> Indices:
        """The state of each part and test, given the part at fault. Axes: `both`, the run."""
        parts, network, states = self.parts, self.question.ready.network, {}
        for index, (number, part) in enumerate(zip(parts.numbers, parts.nodes, strict=True)):
            mode = pick(fault_shares(part), random.random(len(culprits)))
            states[number] = np.where(culprits == index, mode, part.axis.healthy)
        for node in network.ancestry(self.tests.numbers):
            if node not in states:
                weights = network.families[node].given([states[p] for p in network.parents[node]])
                states[node] = pick(weights, random.random(len(culprits)))
        return np.array([states[number] for number in self.both.numbers], np.intp)

    def _modes(self, cases: Floats, responses: Floats) -> Floats:
        """A weight for each unhealthy state of each part, with independent tests."""
        parts, tests = self.parts, self.tests
        seen, allowed = cases[:, tests.places], cases[:, parts.places]
        seen *= (tests.sums(seen) == 1)[:, tests.owners]
        is_found = allowed[:, ~parts.unhealthy] == 0
        allowed *= (is_found | ~is_found.any(axis=1, keepdims=True))[:, parts.owners]
        shares = np.concatenate([fault_shares(part) for part in parts.nodes])
        logs = seen @ log(responses).clip(_NEVER).T + log(allowed * shares)
        return np.asarray(np.exp(logs - logs.max(axis=1, keepdims=True)))

    def likelihoods(self, cases: Floats) -> Floats:
        """For each case and part: in proportion to P(findings | that part is at fault)."""
        if self._responses is None:
            return self.parts.faulty(self.question.ready.circuit.posteriors(cases)[0])
        return self.parts.sums(self._modes(cases, self._responses))

    def joints(self, cases: Floats) -> Iterator[Floats]:
        """For each case: the same, with each outcome of each test. Axes: the part, the outcome."""
        parts, tests = self.parts, self.tests
        if self._responses is not None:
            for case, modes in zip(cases, self._modes(cases, self._responses), strict=True):
                yield parts.sums(modes[:, None] * self._responses, 0) * case[tests.places]
            return
        size = max(1, BATCH_NUMBERS // (len(parts.places) * len(tests.places) + 1))
        for start in range(0, len(cases), size):
            some = cases[start : start + size]
            beliefs = self.question.ready.circuit.posteriors(some)[0]
            joint = exact_joint(self.question.ready.circuit, some, beliefs, parts, tests)
            yield from parts.sums(joint * parts.unhealthy[:, None], 1)
