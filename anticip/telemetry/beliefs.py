"""The beliefs of a replay, which are spread over its samples only when they are asked for."""

from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from anticip.circuit.factors import Floats
from anticip.inference.beliefs import Beliefs
from anticip.monitors.tape import Array
from anticip.telemetry.loop import Wiring


class ReplayBeliefs(Beliefs):
    """Beliefs over "time". A sample whose evidence is impossible has NaN, and a log of -inf.

    `values` holds every state at every sample, so ask for the nodes that you need.
    """

    def __init__(
        self,
        wiring: Wiring,
        stamps: Array,
        ticks: Array,
        patterns: Array,
        kept: Floats,
        runs: Array | None = None,
        timed: bool = True,
    ) -> None:
        self._layout, self._labels, self.dim, self.time_unit = wiring.layout, stamps, "time", None
        self._wiring, self.ticks, self._patterns, self._kept = wiring, ticks, patterns, kept
        self.runs, self.timed, self._exact = runs, timed, wiring.solver.exact
        self._nodes: dict[str, Floats] = {}
        self.log_evidence = kept[:, wiring.log]

    def _columns(self, start: int, stop: int, rows: slice = slice(None)) -> Floats:
        kept, solver = self._wiring.kept, self._wiring.solver
        low, high = kept.searchsorted([start, stop])
        if high - low == stop - start:
            return self._kept[rows, low:high]
        return solver.answer(self._patterns[rows], self.ticks[rows], np.arange(start, stop))

    def _errors(self, rows: slice) -> Floats | None:
        solver = self._wiring.solver
        return None if self._exact else self._columns(solver.log + 1, solver.columns, rows)

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._columns(0, self._layout.width)

    @cached_property
    def error(self) -> Floats | None:  # type: ignore[override]
        return self._errors(slice(None))

    @property
    def exact(self) -> bool:
        return self._exact

    def of(self, name: str) -> Floats:
        span = self._layout.span(name)
        if "values" in vars(self):
            return self.values[:, span]
        if name not in self._nodes:
            self._nodes[name] = self._columns(span.start, span.stop)
        return self._nodes[name]

    def at(self, sample: int) -> Beliefs:
        """The beliefs at one position along "time"."""
        rows = slice(sample := range(len(self.ticks))[sample], sample + 1)
        values, errors = self._columns(0, self._layout.width, rows)[0], self._errors(rows)
        log = float(self.log_evidence[sample])
        return Beliefs(self._layout, values, log, None if errors is None else errors[0])

    def _with_runs(self, data: Any) -> Any:
        return data if self.runs is None else data.assign_coords(run=("time", self.runs))

    def __getitem__(self, name: str) -> xr.DataArray:
        found: xr.DataArray = self._with_runs(super().__getitem__(name))
        return found

    def to_xarray(self) -> xr.Dataset:
        found: xr.Dataset = self._with_runs(super().to_xarray())
        return found

    def _attrs(self, span: slice = slice(None)) -> dict[str, Any]:
        count = int(np.count_nonzero(self.log_evidence == -np.inf))
        return super()._attrs(span) | ({"impossible_samples": count} if count else {})

    def _title(self) -> str:
        attrs = self._attrs()
        kind = "Exact" if self.exact else f"Approximate (±{attrs['error']:.1g})"
        title = f"{kind} beliefs for {len(self):,} nodes at {len(self.ticks):,} samples"
        count = attrs.get("impossible_samples")
        return f"{title}, {count:,} of them with impossible evidence" if count else title

    def _repr_html_(self) -> str:
        return super()._repr_html_() if len(self.ticks) < 10_000 else f"<p>{self._title()}</p>"
