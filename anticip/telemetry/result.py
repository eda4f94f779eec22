"""The answer of `replay`."""

import operator
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, ImpossibleEvidence, listing
from anticip.inference.beliefs import Beliefs
from anticip.markup import shielded
from anticip.model import Model
from anticip.model.watch import binding_name
from anticip.monitors.explaining import Explainer, Reason
from anticip.monitors.stream import numbers
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Telemetry
from anticip.telemetry.beliefs import ReplayBeliefs
from anticip.telemetry.loop import Wiring
from anticip.temporal.look import infer

_SHOWN = 40


class Replay:
    """What the loop found at each sample. A `sample` is a position along "time".

    - `beliefs["node"]`: its posterior, over "time" and "state".
    - `verdicts`: a Dataset with each monitor's values: 1, 0, and NaN for unknown.
    - `signals`: a Dataset of the signals that were read.
    - `impossible`: marks the samples whose evidence cannot hold. Their beliefs are NaN.
    """

    def __init__(
        self,
        wiring: Wiring,
        telemetry: Telemetry,
        patterns: Array,
        kept: Floats,
        verdicts: list[Array],
    ) -> None:
        self._wiring, self._telemetry, self._patterns, self._kept = (
            wiring,
            telemetry,
            patterns,
            kept,
        )
        self._verdicts = dict(zip(wiring.monitors, verdicts, strict=True))
        self._coordinates = telemetry.coordinates()
        self.time: Array = telemetry.stamps
        self.runs, self.timed = telemetry.runs, telemetry.timed
        runs = self._coordinates.get("run", [None])[-1]
        self.beliefs = ReplayBeliefs(
            wiring, self.time, telemetry.ticks, patterns, kept, runs, self.timed
        )

    def __len__(self) -> int:
        return len(self.time)

    @property
    def model(self) -> Model:
        """The model as it was replayed."""
        return self._wiring.model.copy()

    @property
    def exact(self) -> bool:
        return self.beliefs.exact

    @cached_property
    def verdicts(self) -> xr.Dataset:
        texts = self._wiring.program.texts
        variables = {
            name: ("time", values, {"formula": texts[name]})
            for name, values in self.verdict_columns().items()
        }
        return xr.Dataset(variables, self._coordinates, {} if self.exact else {"approximate": 1})

    @cached_property
    def signals(self) -> xr.Dataset:
        """A signal that holds text has its text, and one named like a coordinate ends in `_`."""
        variables = {
            f"{name}{'_' * (name in self._coordinates)}": ("time", values)
            for name, values in self.signal_columns().items()
        }
        return xr.Dataset(variables, self._coordinates)

    def verdict_columns(self) -> dict[str, Array]:
        """`verdicts`, without the cost of labels."""
        return {name: numbers(values) for name, values in self._verdicts.items()}

    def signal_columns(self) -> dict[str, Array]:
        """`signals`, without the cost of labels."""
        return {str(name): self._telemetry.spelled(name) for name in self._telemetry.columns}

    @cached_property
    def impossible(self) -> xr.DataArray:
        marks = self.beliefs.log_evidence == -np.inf
        return xr.DataArray(marks, self._coordinates, "time", "impossible")

    def beliefs_at(self, sample: int) -> Beliefs:
        return self.beliefs.at(self._position(sample))

    def evidence_at(self, sample: int) -> dict[str, object]:
        """The findings at a sample, as `infer` takes them."""
        return self._wiring.patterns.findings(int(self._patterns[self._position(sample)]))

    def verdicts_at(self, sample: int) -> dict[str, float]:
        rows = slice(at := self._position(sample), at + 1)
        return {name: float(numbers(values[rows])[0]) for name, values in self._verdicts.items()}

    def model_time(self, sample: int) -> float:
        """The `at=` with which `infer` gives that sample's beliefs."""
        return float(self._wiring.solver.times(self._telemetry.ticks[[self._position(sample)]])[0])

    def conflict_at(self, sample: int) -> ImpossibleEvidence | None:
        """For a sample whose evidence is impossible, the error that names the findings at fault."""
        if self.beliefs.log_evidence[self._position(sample)] > -np.inf:
            return None
        model, findings = self._wiring.model, self.evidence_at(sample)
        for node in model.bindings.keys() & findings.keys():
            true = [s for s in model.bindings[node] if self.explain((node, s), sample).value]
            if len(true) > 1 and not self._wiring.patterns.allows(self._patterns[sample], node):
                return ImpossibleEvidence(
                    f"The formulas that are bound to the states {listing(true)} of {node} are true "
                    "together. Make them exclude each other.",
                    {node: findings[node]},
                )
        try:
            infer(model, findings, at=self.model_time(sample))
        except ImpossibleEvidence as error:
            return error
        return ImpossibleEvidence("No state of the network fits the findings.", findings)

    def explain(self, formula: str | tuple[str, str], sample: int) -> Reason:
        """Why a monitor, or the binding of a (node, state), has its verdict at a sample."""
        name = formula if isinstance(formula, str) else binding_name(*formula)
        if name not in self._wiring.bindings:
            self._wiring.model.snapshot().watch.known(name)
        return self._explainer.explain(name, self._position(sample))

    @cached_property
    def _explainer(self) -> Explainer:
        previous = np.roll(self._kept, 1, axis=0)
        previous[[rows.start for _, rows in self.runs]] = self._wiring.first
        columns = self._telemetry.columns | self._wiring.posteriors(previous, self._kept)
        return Explainer(self._wiring.program, replace(self._telemetry, columns=columns))

    def events(self) -> pd.DataFrame:
        """Each stretch in which a monitor is true: its first and last stamp, and its samples."""
        first = np.zeros(len(self) + 1, bool)
        first[[rows.start for _, rows in self.runs]] = first[-1] = True
        names, starts, ends = list[str](), [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for name, values in self._conditions().items():
            true = values > 0
            starts.append(np.flatnonzero(true & (first[:-1] | ~np.roll(true, 1))))
            ends.append(np.flatnonzero(true & (first[1:] | ~np.roll(true, -1))))
            names += [name] * len(starts[-1])
        start, end = np.concatenate(starts), np.concatenate(ends)
        columns: dict[str, Any] = {"monitor": names}
        if "run" in self._coordinates:
            columns["run"] = self._coordinates["run"][1][start]
        columns |= {"start": self.time[start], "end": self.time[end]}
        frame = pd.DataFrame(columns | {"sample": start, "samples": end - start + 1})
        return frame.sort_values("sample", kind="stable", ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """For each monitor that is a condition: its count of each verdict, and when first true."""
        rows = {
            name: [
                *(np.count_nonzero(values == verdict) for verdict in (1, -1, 0)),
                self.time[values.argmax()] if values.max(initial=0) > 0 else None,
            ]
            for name, values in self._conditions().items()
        }
        titles = ["true", "false", "unknown", "first true"]
        return pd.DataFrame(list(rows.values()), pd.Index(rows, name="monitor"), titles)

    def _conditions(self) -> dict[str, Array]:
        return {name: each for name, each in self._verdicts.items() if each.dtype == np.int8}

    def _position(self, sample: int) -> int:
        try:
            return range(len(self))[operator.index(sample)]
        except (IndexError, TypeError):
            raise AnticipError(
                f"There is no sample {sample!r}. Give a position from 0 to {len(self) - 1:,}."
            ) from None

    def _title(self) -> str:
        runs = f" in {len(self.runs):,} runs" * (len(self.runs) > 1)
        return f"Replay of {self._wiring.model.name!r}{runs}. {self.beliefs!r}."

    def __repr__(self) -> str:
        table = self.summary()
        return self._title() + f"\n{table.to_string(max_rows=_SHOWN, na_rep='')}" * (
            not table.empty
        )

    def _repr_html_(self) -> str:
        table = self.summary().to_html(max_rows=_SHOWN, na_rep="")
        return shielded(f"<p>{escape(self._title())}</p>", table)
