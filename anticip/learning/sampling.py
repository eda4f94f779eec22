"""`sample`: seeded cases drawn from a model."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from anticip.circuit.swarm import generator, pick
from anticip.errors import AnticipError, EvidenceError, ImpossibleEvidence
from anticip.inference.choices import Chosen, named
from anticip.inference.evidence import Evidence, encode
from anticip.inference.layout import Layout
from anticip.inference.narrowing import Part, observed
from anticip.inference.network import Network
from anticip.inference.static import check_question
from anticip.learning.posterior import draw_given
from anticip.model import Model, Table
from anticip.model.node import is_finite
from anticip.temporal.look import infer, static_view

MAX_CELLS = 2**29
_BLOCK = 2**22  # weights held at once


def sample(
    model: Model,
    count: int = 1000,
    evidence: Evidence | None = None,
    *,
    at: float | None = None,
    do: Evidence | None = None,
    single_fault: bool | Iterable[str] = False,
    nodes: Chosen = None,
    blank: float | Mapping[str, float] = 0.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Synthetic cases: a row for each, and a categorical column for each node, or those in `nodes`.

    They are independent, exact draws from what `infer` would answer to the same `evidence`, `at`,
    `do` and `single_fault`. `blank` is the share of cells to empty at random, or a share by node.
    """
    check_question("sample", model)
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 0:
        raise AnticipError(f"sample takes a whole number of cases, 0 or more, not {count!r:.80}.")
    if count * len(model.nodes) > MAX_CELLS:
        raise AnticipError(f"That is over {MAX_CELLS:,} cells. Draw fewer cases for each seed=.")
    for keyword, given in [("Evidence", evidence), ("do=", do)]:
        if not isinstance(given, Mapping | None):
            raise EvidenceError(f"{keyword} must be a dict with nodes for keys, not {given!r:.80}.")
    kept = named(model, model.nodes if nodes is None else nodes, "nodes=")
    shares, random = _shares(model, blank), generator(seed)

    static, assumed = static_view(model, at, single_fault)
    network = Network(_forced(static, do or {}))
    layout = network.layout
    likelihoods = encode(layout, {**(evidence or {}), **assumed})[0]
    core = Part(network, likelihoods, network.ancestry(observed(network, likelihoods)))
    if (drawn := draw_given(core, count, random)) is None:
        infer(model, evidence, at=at, do=do, single_fault=single_fault)  # it names the conflict
        raise ImpossibleEvidence(
            "These findings are too unlikely to draw cases from. Retract some."
        )
    for node in network.everything():
        if node not in drawn:
            uniform, size = random.random(count), layout.sizes[node]
            drawn[node] = np.zeros(count, np.min_scalar_type(size))
            for start in range(0, count, stride := max(1, _BLOCK // size)):
                block = slice(start, start + stride)
                parents = [drawn[parent][block] for parent in network.parents[node]]
                weights = network.families[node].given(parents).reshape(size, -1)
                drawn[node][block] = pick(weights, uniform[block])

    columns = {}
    for each in kept:
        codes = drawn[layout.numbers[each.name]].astype(np.min_scalar_type(-len(each.states)))
        if share := shares.get(each.name):
            codes[random.random(count) < share] = -1
        columns[each.name] = pd.Categorical.from_codes(codes, pd.Index(each.states), validate=False)
    frame = pd.DataFrame(columns, pd.RangeIndex(count, name="case"))
    frame.attrs["synthetic"] = f"drawn from the model {model.name!r} with seed {seed}"
    return frame


def _forced(model: Model, do: Evidence) -> Layout:
    nodes = dict(model.nodes)
    for name, state in do.items():
        node = model.nodes[name]
        certain = np.eye(1, len(node.states), node.index(state))[0]
        nodes[name] = replace(node, parents=(), distribution=Table(certain))
    return Layout(nodes.values())


def _shares(model: Model, blank: float | Mapping[str, float]) -> Mapping[str, float]:
    for share in blank.values() if isinstance(blank, Mapping) else [blank]:
        if not (is_finite(share) and 0 <= share <= 1):
            raise AnticipError(f"blank= must be a share from 0 to 1, not {share!r}.")
    if isinstance(blank, Mapping):
        return {model.nodes[name].name: share for name, share in blank.items()}
    return dict.fromkeys(model.nodes, blank)
