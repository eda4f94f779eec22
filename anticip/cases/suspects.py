"""The states that a recall ranks."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from anticip.inference.choices import faults_of
from anticip.inference.layout import Layout
from anticip.model import CaseBase, Model
from anticip.model.case import Term
from anticip.model.node import HEALTHY_NAMES


def suspects_of(model: Model, faults: Iterable[str] | None, *more: CaseBase) -> list[Term]:
    """The unhealthy states of the faults: by default the health nodes, and those confirmed.

    A node that names the cause, such as a disease, has a healthy state only by default. If cases
    confirm that state, it is a suspect like the others.
    """
    confirmed = {term for cases in (model.cases, *more) for term in cases.terms("confirmed")}
    if faults is None:
        named = {node for node, _ in confirmed}
        nodes = [node for node in model.nodes.values() if node.is_health or node.name in named]
    else:
        nodes = faults_of(model, faults)
    return [
        (node.name, state)
        for node in nodes
        for state in node.states
        if state != node.healthy
        or (
            (node.name, state) in confirmed
            and len(node.states) > 2
            and state.strip().casefold() not in HEALTHY_NAMES
        )
    ]


def places_of(layout: Layout, terms: Iterable[Term]) -> NDArray[np.intp]:
    """Where these states are in `Beliefs.values`."""
    places = [layout.span(name).start + layout.nodes[name].index(state) for name, state in terms]
    return np.array(places, np.intp)
