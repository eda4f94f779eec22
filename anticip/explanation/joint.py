"""`joint`: the joint posterior of a few nodes."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from anticip.circuit.circuit import Circuit
from anticip.circuit.factors import pad
from anticip.errors import AnticipError, TooWide
from anticip.explanation.question import Case, Question, SingleFault
from anticip.inference.choices import named
from anticip.inference.derivatives import fitting_plan
from anticip.inference.evidence import Evidence
from anticip.inference.narrowing import Part
from anticip.inference.static import check_question
from anticip.model import Model

if TYPE_CHECKING:
    import xarray as xr

MOST_ENTRIES = 2**20


def joint(
    model: Model,
    evidence: Case = None,
    *,
    nodes: Iterable[str] | str | None = None,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: SingleFault = False,
) -> "xr.DataArray":
    """P(nodes | evidence), with a dimension for each node, labelled by its states.

    The evidence and the other keywords are those of `infer`.
    """
    import xarray as xr

    check_question("joint", model)
    if nodes is None or isinstance(nodes, Mapping) or not (chosen := named(model, nodes, "nodes=")):
        raise AnticipError("joint needs some nodes: joint(model, evidence, nodes=['a', 'b']).")
    question = Question("joint", model, evidence, at, do, single_fault)
    shape = [len(node.states) for node in chosen]
    if (size := math.prod(shape)) > MOST_ENTRIES or len(shape) > 32:
        raise TooWide(
            f"The joint of these {len(shape):,} nodes is past the limit of {MOST_ENTRIES:,} "
            "entries. Ask for fewer, or for their likeliest states with diagnoses(faults=).",
            min(size, 1e30),
        )
    numbers = [question.number(node.name) for node in chosen]
    part = Part(question.network, question.likelihoods, question.ancestry(numbers))
    free = tuple(number for number in numbers if number not in part.fixed)
    factors = part.reduced.joint + part.reduced.factors(part.reduced.own)
    factors += pad(part.sizes, [free, *(factor.scope for factor in factors)])
    circuit = Circuit(fitting_plan(part.sizes, [free], factors), factors)
    found, logs = circuit.posteriors(np.ones((1, circuit.width)))
    if logs[0] + part.reduced.constant == -math.inf:
        question.refuse()
    values = np.zeros(shape)
    place = tuple(part.fixed.get(number, slice(None)) for number in numbers)
    values[place] = found.reshape([part.sizes[number] for number in free])
    coords = {node.name: list(node.states) for node in chosen}
    return xr.DataArray(values, coords, list(coords), "probability")
