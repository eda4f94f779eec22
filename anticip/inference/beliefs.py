"""The answer of `infer`."""

from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from anticip.circuit.factors import Floats
from anticip.inference.layout import Layout
from anticip.markup import shielded
from anticip.model.node import Node

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_SHOWN = 40


def _short(probability: float) -> str:
    """Enough digits to tell a probability from both 0 and 1."""
    if 0.999 < probability < 1:
        return f"1 - {1 - probability:.2g}" if probability > 0.9999999 else f"{probability:.7g}"
    return f"{probability:.4g}"


class Beliefs:
    """P(node | evidence) for every node: a view of one flat array.

    - `values`: the last axis is every state of every node, in model order. A table of cases adds
      a first axis, "case", and a forecast adds "time".
    - `log_evidence`: log P(evidence), for each case if there are cases.
    - `exact`: False if any value is an approximation. `error` is then the estimated standard error
      of each value, 0 for those that are exact.
    """

    __slots__ = ("_labels", "_layout", "dim", "error", "log_evidence", "time_unit", "values")

    def __init__(
        self,
        layout: Layout,
        values: Floats,
        log_evidence: Any,
        error: Floats | None = None,
        labels: Any = None,
        time_unit: str | None = None,
    ) -> None:
        self._layout, self._labels, self.time_unit = layout, labels, time_unit
        self.dim = None if labels is None else "case" if time_unit is None else "time"
        self.values, self.log_evidence, self.error = values, log_evidence, error

    @property
    def exact(self) -> bool:
        return self.error is None

    @property
    def nodes(self) -> Mapping[str, Node]:
        """The nodes as they were when the question was put."""
        return MappingProxyType(self._layout.nodes)

    @property
    def index(self) -> "pd.Index":
        """The cases or the times along the first axis."""
        import pandas as pd

        labels: pd.Index = (
            self._labels if self.dim == "case" else pd.Index(self._labels, name="time")
        )
        return labels

    def of(self, name: str) -> Floats:
        """One node's part of `values`, without the cost of labels."""
        return self.values[..., self._layout.span(name)]

    def __getitem__(self, name: str) -> "xr.DataArray":
        """One node's posterior, over "state"."""
        if self.dim or self.error is not None:
            return self._labelled(name)
        blanks = self._layout.blanks
        if (blank := blanks.get(name)) is None:
            blank = blanks[name] = self._labelled(name).copy()
        found: xr.DataArray = blank.copy(deep=False, data=self.of(name))
        return found

    def _labelled(self, name: str) -> "xr.DataArray":
        import xarray as xr

        span = self._layout.span(name)
        coords: dict[str, Any] = {"state": list(self._layout.nodes[name].states)}
        coords = self._leading() | coords
        attrs = self._attrs(span)
        return xr.DataArray(self.of(name), coords, list(coords), name, attrs)

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout.nodes)

    def __len__(self) -> int:
        return len(self._layout.nodes)

    def __contains__(self, name: object) -> bool:
        return name in self._layout.nodes

    def _leading(self) -> dict[str, Any]:
        return {self.dim: self.index.to_flat_index().rename(self.dim)} if self.dim else {}

    def _attrs(self, span: slice = slice(None)) -> dict[str, Any]:
        attrs: dict[str, Any] = {"time_unit": self.time_unit} if self.time_unit else {}
        if self.error is not None:
            attrs |= {"approximate": 1, "error": float(self.error[..., span].max(initial=0))}
        return attrs

    def _index(self) -> "pd.MultiIndex":
        import pandas as pd

        nodes = self._layout.nodes.values()
        names = [node.name for node in nodes for _ in node.states]
        states = [state for node in nodes for state in node.states]
        return pd.MultiIndex.from_arrays([names, states], names=["node", "state"])

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each (node, state), with its probability, and its error if approximate.

        With cases or times: a row for each, and a column for each (node, state).
        """
        import pandas as pd

        if self.dim:
            frame = pd.DataFrame(self.values, self.index, self._index())
        else:
            errors = {} if self.error is None else {"error": self.error}
            frame = pd.DataFrame({"probability": self.values, **errors}, self._index())
        frame.attrs.update(self._attrs().items())
        return frame

    def to_xarray(self) -> "xr.Dataset":
        """`probability` over "outcome", which is indexed by "node" and "state", and `log_evidence`.

        An approximate answer also has `error`.
        """
        import xarray as xr

        coords = xr.Coordinates.from_pandas_multiindex(self._index(), "outcome")
        coords.update(leading := self._leading())
        cases = list(leading)
        data: dict[str, Any] = {
            "probability": ([*cases, "outcome"], self.values),
            "log_evidence": (cases * np.ndim(self.log_evidence), self.log_evidence),
        }
        if self.error is not None:
            data["error"] = [*cases, "outcome"], self.error
        return xr.Dataset(data, coords, self._attrs())

    def _title(self) -> str:
        kind = "Exact" if self.exact else f"Approximate (±{self._attrs()['error']:.1g})"
        title = f"{kind} beliefs for {len(self):,} nodes"
        if self.dim == "case":
            return f"{title} in {len(self.values):,} cases"
        times = f" at {len(self.values):,} times" if self.dim else ""
        return f"{title}{times}; log P(evidence) = {self.log_evidence:.6g}"

    def _shown(self) -> Iterator[tuple[str, Mapping[str, float]]]:
        for node in islice(self._layout.nodes.values(), _SHOWN if self.dim is None else 0):
            values = self.values[self._layout.span(node.name)].tolist()
            yield node.name, dict(zip(node.states, values, strict=True))

    def _rest(self) -> list[str]:
        more = len(self) - _SHOWN
        return [f"... and {more:,} more nodes"] if more > 0 and self.dim is None else []

    def __repr__(self) -> str:
        lines = [
            f"{name}: {', '.join(f'{state} {_short(p)}' for state, p in belief.items())}"
            for name, belief in self._shown()
        ]
        return "\n  ".join([self._title(), *lines, *self._rest()])

    def _repr_html_(self) -> str:
        if self.dim:
            table = self.to_pandas().to_html(max_rows=10, max_cols=12, float_format=_short)
            return shielded(f"<p>{self._title()}</p>", table)
        left = '<td style="text-align:left">'
        rows = "".join(
            f"<tr>{left}<b>{'' if index else escape(name)}</b></td>{left}{escape(state)}</td>"
            f'<td>{_short(p)}</td><td style="width:120px"><div style="height:9px;'
            f'width:{p:.1%};background:var(--jp-brand-color1,#1976d2)"></div></td></tr>'
            for name, belief in self._shown()
            for index, (state, p) in enumerate(belief.items())
        )
        return shielded(f"<p>{self._title()}</p><table>{rows}</table>{''.join(self._rest())}")
