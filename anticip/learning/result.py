"""The answer of `learn`."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.errors import listing
from anticip.markup import shielded
from anticip.model import Model, Node, NoisyMax, NoisyOr, Table

_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class Learning:
    """A learnt model, and how it came about."""

    model: Model
    before: Model
    nodes: tuple[str, ...]
    """The nodes that were learnt. Those on which no case bears are not among them."""
    hidden: tuple[str, ...]
    """The nodes that no case shows."""
    cases: float
    method: str
    """Either "counting" or "EM"."""
    log_likelihood: float
    """log P(cases) under the learnt numbers."""
    objective: Floats
    """What EM climbs, at its start and after each iteration: log P(cases) less the prior's pull."""
    converged: bool
    after: Model
    """The learnt model as it was then, whatever has become of `model`."""

    @property
    def iterations(self) -> int:
        return len(self.objective) - 1

    @cached_property
    def changes(self) -> pd.DataFrame:
        """For each learnt node, the number that moved most. The largest moves come first."""
        rows = {name: self._largest(name) for name in self.nodes}
        frame = pd.DataFrame(list(rows.values()), list(rows), ["number", "before", "after"])
        order = np.argsort(-(frame["after"] - frame["before"]).abs().to_numpy(), kind="stable")
        return frame.iloc[order].rename_axis("node")

    def _largest(self, name: str) -> tuple[str, float, float]:
        found = []
        pairs = zip(_numbers(self.before, name), _numbers(self.after, name), strict=True)
        for (kind, axes, old), (_, _, new) in pairs:
            moves = np.abs(new - old).round(12)
            # Of two numbers that move as one, the unhealthy state's is the one that people quote.
            if kind == "P":
                moves = moves + 1e-14 * axes[-1].axis.active
            cell = np.unravel_index(moves.argmax(), moves.shape)
            terms = [f"{n.name}={n.states[i]}" for n, i in zip(axes, cell, strict=True)]
            if axes and axes[-1].name == name:
                terms = [" | ".join(filter(None, [terms[-1], ", ".join(terms[:-1])]))]
            text = f"{kind}({terms[0]})" if terms else kind
            found.append((moves[cell], text, float(old[cell]), float(new[cell])))
        return max(found, key=lambda each: each[0])[1:]

    def _title(self) -> str:
        how = self.method
        if how == "EM":
            how += (
                f" in {self.iterations:,} iterations{'' if self.converged else ', not converged'}"
            )
        cases = f"{self.cases:,.10g} case{'s' * (self.cases != 1)}"
        title = f"Learnt {len(self.nodes):,} of {len(self.before.nodes):,} nodes from {cases}, by "
        title += f"{how}; log P(cases) = {self.log_likelihood:.6g}"
        return title + f". No case shows {listing(self.hidden, 4)}" * bool(self.hidden)

    def __repr__(self) -> str:
        return f"<{self._title()}. The model is .model>"

    def _repr_html_(self) -> str:
        table = self.changes.head(_SHOWN).to_html(float_format="{:.4g}".format)
        return shielded(f"<p>{escape(self._title())}. These numbers moved most:</p>{table}")


def _numbers(model: Model, name: str) -> list[tuple[str, list[Node], Any]]:
    """Each array of a node's numbers, with what it is called and the nodes of its axes."""
    node = model.nodes[name]
    parents = [model.nodes[parent] for parent in node.parents]
    match node.distribution:
        case NoisyOr(strengths, leak, miss):
            links = [("strength", [p], s) for p, s in zip(parents, strengths, strict=True)]
            return [*links, ("leak", [], np.array(leak)), ("miss", [], np.array(miss))]
        case NoisyMax(rows, leaks, _):
            links = [("link", [p, node], link) for p, link in zip(parents, rows, strict=True)]
            return [*links, ("leak", [node], leaks)]
    assert isinstance(node.distribution, Table)
    return [("P", [*parents, node], node.distribution.values)]
