"""Ranking faults by probability times severity."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from anticip.errors import EvidenceError, ModelError
from anticip.inference.beliefs import Beliefs
from anticip.inference.static import check_question
from anticip.model import Model, Node
from anticip.temporal.look import checked_single, infer


def rank_risk(
    model: Model,
    evidence: Mapping[str, Any] | None = None,
    *,
    causes: bool = False,
    at: float | None = None,
    do: Mapping[str, Any] | None = None,
    single_fault: bool | Iterable[str] = False,
) -> pd.DataFrame:
    """The faults, and the causes if asked, from the highest risk down.

    `probability` is P(not healthy | evidence), `ratio` is that over its `prior`, and `risk` is it
    times `severity`. A figure that does not exist is `<NA>`; faults with no severity come last,
    by probability. `attrs["exact"]` is False if the probabilities are approximate.
    """
    check_question("rank_risk", model)
    if isinstance(evidence, pd.DataFrame):
        raise EvidenceError("rank_risk takes one case. Pass its findings as a dict.")
    with model.lock:
        nodes = list(model.nodes.values())
        ask = partial(infer, model, at=at, do=do, single_fault=checked_single(single_fault))
        before = ask()
        after = before if evidence is None else ask(evidence)
    return ranking(nodes, before, after, causes=causes)


def ranking(
    nodes: Sequence[Node], before: Beliefs, after: Beliefs, *, causes: bool
) -> pd.DataFrame:
    """The table of `rank_risk`, from beliefs without and with the evidence."""
    ends = np.cumsum([len(node.states) for node in nodes])
    ranked = {
        node.name: (node, np.flatnonzero(node.axis.active) + end - len(node.states))
        for node, end in zip(nodes, ends, strict=True)
        if node.role == "fault" or (causes and node.is_health)
    }
    if not ranked:
        raise ModelError("The model has no faults to rank. Give some nodes role='fault'.")
    frame = pd.DataFrame(
        [
            (after.values[at].sum(), before.values[at].sum(), n.severity, n.ratings.get("rpn"))
            for n, at in ranked.values()
        ],
        pd.Index(list(ranked), name="node"),
        ["probability", "prior", "severity", "rpn"],
    ).astype({"severity": "Float64", "rpn": "Float64"})
    frame.insert(
        2, "ratio", (frame.probability / frame.prior.where(frame.prior > 0)).astype("Float64")
    )
    frame.insert(4, "risk", frame.probability * frame.severity)
    frame["placeholder"] = [node.placeholder for node, _ in ranked.values()]
    frame = frame.sort_values(["risk", "probability"], ascending=False, kind="stable")
    frame.attrs["exact"] = before.exact and after.exact
    return frame
