"""The answer of `recall`."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from anticip.cases.retrieval import Reason
from anticip.cases.suspects import places_of
from anticip.errors import listing
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.markup import PLAIN, shielded
from anticip.model import Case
from anticip.model.case import Term, spelt

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 8
_SHOWN_PATHS = 3


@dataclass(frozen=True, repr=False)
class Match:
    """A recalled case.

    `reasons` has an entry for each of its findings, the best matched first. `beliefs` is its
    posterior. If the network says that it is not `possible`, that is given only what it confirmed,
    and None if it confirmed nothing.
    """

    case: Case
    similarity: float
    reasons: tuple[Reason, ...]
    beliefs: Beliefs | None
    possible: bool

    @property
    def shared(self) -> dict[str, str]:
        """The findings that it has in common with the evidence."""
        return dict(each.finding for each in self.reasons if each.kind == "shared")

    @property
    def direct_similarity(self) -> float:
        """The similarity by the shared findings alone."""
        shared = sum(r.likeness * r.relevance for r in self.reasons if r.kind == "shared")
        return shared / sum(each.relevance for each in self.reasons)

    @property
    def caveat(self) -> str:
        if self.possible:
            return ""
        rest = "only what it confirmed counts" if self.case.confirmed else "it is not fused"
        return f"The network holds this case impossible, so {rest}."

    @property
    def explanation(self) -> str:
        """Why it matches, and what it teaches, a line for each point."""
        lines = []
        if self.shared:
            lines.append(f"Shared: {', '.join(map(spelt, self.shared.items()))}")
        for each in self.reasons:
            if each.like and each.paths:
                lines.append(
                    f"Related: {spelt(each.like)} is {each.likeness:.4g} like {spelt(each.finding)}"
                )
                lines += [f"  {path.strength:.4g}: {path}" for path in each.paths[:_SHOWN_PATHS]]
                more = len(each.paths) - _SHOWN_PATHS
                lines += [f"  ... and {more:,} weaker paths"] * (more > 0)
        for kind in ("differs", "not observed"):
            if found := [spelt(each.finding) for each in self.reasons if each.kind == kind]:
                lines.append(f"{kind.capitalize()}: {', '.join(found)}")
        confirmed = ", ".join(map(spelt, self.case.confirmed.items()))
        told = {"Confirmed": confirmed, "Solution": self.case.solution, "Notes": self.case.notes}
        lines += [f"{title}: {text}" for title, text in told.items() if text]
        return "\n".join([*lines, *filter(None, [self.caveat])])

    def _title(self) -> str:
        return (
            f"{self.case.name}{' (synthetic)' * self.case.synthetic}: {self.similarity:.0%} alike"
        )

    def __repr__(self) -> str:
        return "\n  ".join([self._title(), *self.explanation.splitlines()])

    def _repr_html_(self) -> str:
        return (
            f'<details open class="{PLAIN}"><summary>{escape(self._title())}'
            '</summary><div style="white-space:pre-wrap;margin:2px 0 8px 1.2em">'
            f"{escape(self.explanation)}</div></details>"
        )


class Suspect(NamedTuple):
    """One line of a ranking."""

    node: str
    state: str
    fused: float
    network: float
    prior: float
    network_rank: int


@dataclass(frozen=True, repr=False, eq=False)
class Recall:
    """Similar cases, and the beliefs with and without them.

    - `matches`: the cases, the most similar first, each with its explanation. `cases` is a table.
    - `beliefs`: the fused posterior of every node. `network` is the network's own.
    - `ranking`: the fault states by fused probability, beside the network's own.
    """

    matches: tuple[Match, ...]
    beliefs: Beliefs
    network: Beliefs
    prior: Beliefs
    _ranked: tuple[Term, ...]
    searched: int

    @property
    def exact(self) -> bool:
        return self.beliefs.exact and self.prior.exact

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The rows of `ranking`, without the cost of a DataFrame."""
        places = places_of(Layout(self.network.nodes.values()), self._ranked)
        fused, own, prior = (b.values[places] for b in (self.beliefs, self.network, self.prior))
        ranks = np.argsort(np.argsort(-own, kind="stable")) + 1
        figures = zip(fused.tolist(), own.tolist(), prior.tolist(), ranks.tolist(), strict=True)
        rows = [Suspect._make(term + row) for term, row in zip(self._ranked, figures, strict=True)]
        return sorted(rows, key=lambda each: (-each.fused, -each.network))

    @property
    def ranking(self) -> "pd.DataFrame":
        """A row for each fault state. `ratio` is the `fused` probability over the `prior`."""
        import pandas as pd

        frame = pd.DataFrame(self.suspects, columns=list(Suspect._fields)).set_index("node")
        ratio = frame.fused / frame.prior.where(frame.prior > 0)
        frame.insert(4, "ratio", ratio.astype("Float64"))
        frame.attrs["exact"] = self.exact
        return frame

    @property
    def cases(self) -> "pd.DataFrame":
        """A row for each match. `direct` is its similarity by the shared findings alone."""
        import pandas as pd

        rows = [
            (
                *(each.similarity, each.direct_similarity),
                ", ".join(map(spelt, each.case.confirmed.items())),
                *(each.case.solution, each.case.synthetic),
            )
            for each in self.matches
        ]
        index = pd.Index([each.case.name for each in self.matches], name="case")
        return pd.DataFrame(
            rows, index, ["similarity", "direct", "confirmed", "solution", "synthetic"]
        )

    def _title(self) -> str:
        mark = "" if self.exact else " The probabilities are approximate."
        if self.matches:
            names = listing((each.case.name for each in self.matches), most=5)
            made = sum(each.case.synthetic for each in self.matches)
            return (
                f"Recalled {names} of {self.searched:,}{f'; {made} synthetic' * bool(made)}.{mark}"
            )
        if self.searched:
            return f"No case is like these findings, so the beliefs are the network's.{mark}"
        return f"The model has no cases. Add some with add_case or read_cases.{mark}"

    def __repr__(self) -> str:
        lines = [
            f"{spelt(each[:2])}: {each.fused:.3g} (network {each.network:.3g})"
            for each in self.suspects[:5]
        ]
        return "\n  ".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        table = self.ranking.head(_SHOWN).to_html(float_format="{:.3g}".format, na_rep="")
        return shielded(
            f"<p>{escape(self._title())}</p>"
            f"{table if self.suspects else ''}"
            f"{''.join(each._repr_html_() for each in self.matches[:_SHOWN])}"
        )
