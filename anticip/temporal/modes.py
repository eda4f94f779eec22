"""Kinds of fault mode, from the graph of a process."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csgraph

from anticip.inference.static import check_question
from anticip.model import Intensities, MarkovChain, Model, Node

if TYPE_CHECKING:
    import pandas as pd


def classify_modes(model: Model) -> "pd.DataFrame":
    """A row for each (node, fault state) of the processes.

    `kind` is "permanent" if the state is never left, "transient" if the process can leave it for
    good, and otherwise "recurrent". It is `reversible` if the healthy state can follow it.
    """
    import pandas as pd

    check_question("classify_modes", model)
    rows = []
    for node in (node for node in model.snapshot().nodes if node.dynamics):
        reaches = np.isfinite(csgraph.shortest_path(possible_moves(node), unweighted=True))
        for index in np.flatnonzero(node.axis.active):
            returns = reaches[reaches[index], index].all()
            kind = (
                "permanent"
                if reaches[index].sum() == 1
                else "recurrent"
                if returns
                else "transient"
            )
            rows.append((node.name, node.states[index], kind, reaches[index, node.axis.healthy]))
    frame = pd.DataFrame(rows, columns=["node", "state", "kind", "reversible"])
    return frame.set_index(["node", "state"])


def possible_moves(node: Node, drivers: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Which state can follow which, under some states of the node's drivers, or those marked."""
    size = len(node.states)
    match node.dynamics:
        case MarkovChain(matrix=matrix):
            return matrix > 0
        case Intensities(matrices=matrices):
            return np.asarray((matrices[np.ix_(*drivers)] > 0).reshape(-1, size, size).any(axis=0))
    return np.outer(~node.axis.active, node.axis.active)
