"""Under a single fault, the joint distribution of faults and tests by supposing each culprit."""

import numpy as np

from anticip.circuit.factors import Floats
from anticip.inference.narrowing import observed
from anticip.troubleshooting.question import Columns, Question
from anticip.troubleshooting.testability_forcing import propagate

_MOST_NUMBERS = 2**25


def by_culprit(question: Question, faults: Columns, tests: Columns) -> tuple[Floats, bool] | None:
    """P(fault's state, test's state | evidence), and whether that is as exact as the beliefs.

    It is, if the culprit settles the state of every parent, as in a D-matrix. Otherwise the parents
    are taken to be independent. None unless a single fault among roots is assumed.
    """
    network, layout = question.ready.network, question.ready.layout
    suspects = [layout.nodes[x] for gate in question.assumed for x in layout.nodes[gate].parents]
    if not suspects or any(node.parents for node in suspects):
        return None
    roots, gates = question.columns(suspects), [layout.numbers[name] for name in question.assumed]
    chances = question.beliefs.values[roots.places] * roots.unhealthy
    (culprits,) = chances.nonzero()
    if len(culprits) * layout.width > _MOST_NUMBERS:
        return None
    lanes = np.zeros((layout.width, len(culprits)))
    lanes[roots.places[~roots.unhealthy]] = 1
    lanes[roots.places[~roots.unhealthy][roots.owners[culprits]], range(len(culprits))] = 0
    lanes[roots.places[culprits], range(len(culprits))] = 1
    settled, exact = set(roots.numbers), True
    seen = [node for node in observed(network, question.case) if node not in gates]
    for node in network.ancestry([*seen, *tests.numbers, *faults.numbers]):
        if node not in settled:
            span, parents = layout.spans[node], network.parents[node]
            given = [lanes[layout.spans[parent]] for parent in parents]
            weights = propagate(network.families[node], given, len(culprits))
            weights = weights * question.case[span, None]
            np.divide(weights, weights.sum(axis=0), lanes[span], where=weights.any(axis=0))
            exact &= settled.issuperset(parents)
            if (np.count_nonzero(weights, axis=0) == 1).all():
                settled.add(node)
    weighted = lanes[faults.places] * chances[culprits]
    joint = weighted @ lanes[tests.places].T
    own = {number: index for index, number in enumerate(faults.numbers)}
    for index, node in enumerate(tests.numbers):
        if node in own:  # an inspection is not independent of its own fault
            states = faults.span(own[node])
            joint[states, tests.span(index)] = np.diag(weighted[states].sum(axis=1))
    return joint, exact
