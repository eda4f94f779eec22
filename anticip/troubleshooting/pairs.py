"""The joint distribution of each fault with each test, from one batch."""

from typing import NamedTuple

import numpy as np

from anticip.circuit.circuit import Circuit
from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, TooWide
from anticip.inference.narrowing import Part, Piece, observed
from anticip.troubleshooting.culprits import by_culprit
from anticip.troubleshooting.question import Columns, Question
from anticip.troubleshooting.testability_forcing import propagate

_MOST_PAIRS = 2**25  # of states; a few arrays of this size are held at once
_MOST_PRODUCTS = 2**31  # for the whole batch: a second or two
_FEW_PRODUCTS = 2**24
_MOST_CORE_PRODUCTS = 2**28
BATCH_NUMBERS = 2**22
_ROUNDING = 1e-13


class Pairs(NamedTuple):
    """P(fault's state, test's state | evidence). Axes: the faults' states, the tests' states."""

    faults: Columns
    tests: Columns
    joint: Floats
    exact: bool

    def information(self) -> Floats:
        """For each test, the sum over the faults of their mutual information with it, in bits."""
        faults, joint = self.faults, self.joint
        if not joint.size:
            return np.zeros(len(self.tests.nodes))
        own = joint[:, self.tests.span(0)].sum(axis=1, keepdims=True)
        # Each fault has its own sum for the outcomes, so that an approximation is coherent.
        apart = faults.sums(joint, 0)[faults.owners] * own
        ratio = np.divide(joint, apart, np.ones_like(joint), where=(joint > 0) & (apart > 0))
        bits = self.tests.sums(np.einsum("ij,ij->j", joint, np.log2(ratio, out=ratio)))
        return np.where(bits > _ROUNDING * len(faults.nodes) ** 0.5, bits, 0.0)

    def with_fault(self, columns: slice = slice(None)) -> Floats:
        """P(fault is present, test's state | evidence). Axes: the faults, the tests' states."""
        return self.faults.sums(self.joint[:, columns] * self.faults.unhealthy[:, None], 0)


def pairs(question: Question, faults: Columns, tests: Columns) -> Pairs:
    if (count := len(faults.places) * len(tests.places)) > _MOST_PAIRS:
        raise AnticipError(
            f"{len(faults.nodes):,} faults and {len(tests.nodes):,} tests and inspections make "
            f"{count:,} pairs of states, and at most {_MOST_PAIRS:,} are held. "
            "Choose fewer with faults= or tests=."
        )
    base = question.beliefs.values
    if not count:
        return Pairs(faults, tests, np.zeros((len(faults.places), 0)), question.beliefs.exact)
    is_turned = len(tests.places) - len(tests.nodes) < len(faults.places) - len(faults.nodes)
    given, asked = (tests, faults) if is_turned else (faults, tests)
    lanes = np.count_nonzero(base[given.places]) - len(given.nodes)
    ready, exact, single = question.ready, question.beliefs.exact, None
    if not ready.plan or lanes * ready.plan.products > _FEW_PRODUCTS:
        if (single := by_culprit(question, faults, tests)) and single[1]:
            return Pairs(faults, tests, single[0], exact)
        ready = untied.ready if single and (untied := ready.untied) and untied.ready.plan else ready
    if ready.plan and question.method != "approximate":
        if question.method == "exact" or lanes * ready.plan.products <= _MOST_PRODUCTS:
            case = np.ones((1, ready.layout.width))
            case[0, : len(question.case)] = question.case
            joint = exact_joint(ready.circuit, case, base[None], given, asked)[0]
            return Pairs(faults, tests, joint.T if is_turned else joint, exact)
    elif question.method == "exact":
        raise TooWide(
            "This model is too wide to value its tests exactly. "
            "Leave out method='exact' to get an approximation."
        )
    supposed = np.repeat(base[:, None], len(faults.places), axis=1)
    core, is_done = _suppose_in_core(question, faults, supposed)
    if single and not is_done:
        return Pairs(faults, tests, single[0], False)
    return Pairs(faults, tests, _rough_joint(question, faults, tests, supposed, core), False)


def exact_joint(
    circuit: Circuit, cases: Floats, beliefs: Floats, given: Columns, asked: Columns
) -> Floats:
    """For each case and its beliefs, P(given's state, asked's state), by a lane for each given.

    A node's likeliest state needs no lane, for it has what the others leave.
    """
    chances = beliefs[:, given.places]
    order = np.lexsort((-chances, np.broadcast_to(given.owners, chances.shape)))
    likeliest = np.arange(len(cases))[:, None], order[:, given.starts]
    chances[likeliest] = 0
    joint = np.zeros((*chances.shape, len(asked.places)))
    every_case, every_state = chances.nonzero()
    step = max(1, BATCH_NUMBERS // cases.shape[1])
    for start in range(0, len(every_case), step):
        case, state = every_case[start : start + step], every_state[start : start + step]
        found = circuit.posteriors(given.pinned(cases[case], state))[0]
        joint[case, state] = found[:, asked.places] * chances[case, state, None]
    whole = beliefs[:, None, asked.places]
    rest = whole - given.sums(joint, 1)
    joint[likeliest] = rest * (rest > _ROUNDING * whole)
    return joint


def _rough_joint(
    question: Question, faults: Columns, tests: Columns, lanes: Floats, core: set[int]
) -> Floats:
    """For a wide model: suppose each state of each fault, and work out the rest.

    Among the findings' ancestors that is exact, for as many faults as there is time for. Below
    them it takes each node's parents to be independent.
    """
    network, base = question.ready.network, question.beliefs.values
    spans = network.layout.spans
    own = {number: index for index, number in enumerate(faults.numbers)}
    order = network.ancestry(tests.numbers + faults.numbers)
    for node in order:
        if node not in core and network.parents[node]:
            parents = [lanes[spans[parent]] for parent in network.parents[node]]
            lanes[spans[node]] = propagate(network.families[node], parents, lanes.shape[1])
        if node in own:
            lanes[spans[node], faults.span(own[node])] = np.eye(faults.sizes[own[node]])
    chances = base[faults.places]
    joint = (lanes[tests.places] * chances).T
    # Supposing a fault outside the core reaches none of its ancestors, but the reverse does.
    rank = {node: -1 if node in core else index for index, node in enumerate(order)}
    ranks = np.array([rank[n] if network.parents[n] else -1 for n in faults.numbers])
    for index, node in enumerate(tests.numbers):
        if node in own and (later := (ranks > ranks[own[node]])[faults.owners]).any():
            states = faults.span(own[node])
            joint[later, tests.span(index)] = lanes[faults.places[later], states] * chances[states]
    return np.asarray(joint)


def _suppose_in_core(question: Question, faults: Columns, lanes: Floats) -> tuple[set[int], bool]:
    """Fill in the lanes of the faults that the findings tie together.

    Returns the core, and whether there was time for all of those faults.
    """
    network, case = question.ready.network, question.case
    seen = observed(network, case)
    chances = question.beliefs.values[faults.places]
    for nodes in (seen + faults.numbers, seen):
        part = Part(network, case, network.ancestry(nodes))
        piece = Piece(part, faults.numbers, _MOST_CORE_PRODUCTS / 16)
        if piece.fits:
            break
    is_done = piece.fits
    if piece.plan:
        every = list(network.layout.nodes.values())
        inside = question.columns([every[node] for node in piece.nodes])
        doubt = faults.sums(chances * (1 - chances)) * np.isin(faults.numbers, piece.nodes)
        doubt = doubt[faults.owners]
        chosen = np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt)]
        is_done = len(chosen) * piece.products <= _MOST_CORE_PRODUCTS
        chosen = chosen[: _MOST_CORE_PRODUCTS // piece.products]
        # A fault has all of its lanes or none.
        is_whole = np.bincount(faults.owners[chosen], minlength=len(faults.nodes)) == faults.sizes
        chosen = chosen[is_whole[faults.owners[chosen]] & (chances[chosen] > 0)]
        if len(chosen):
            cases = faults.pinned(np.ones((len(chosen), len(case))), chosen)[:, inside.places]
            lanes[np.ix_(inside.places, chosen)] = piece.circuit().posteriors(cases)[0].T
    return set(part.nodes), is_done
