"""Beliefs over "unit" and "time"."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, TooWide, UnknownName, listing, suggestion
from anticip.inference.beliefs import Beliefs
from anticip.markup import shielded
from anticip.model import Node
from anticip.monitors.tape import Array
from anticip.tables import label_text

MOST_VALUES = 2**28
_SHOWN_UNITS, _SHOWN_NODES = 10, 8


def distinct(labels: Iterable[Any]) -> list[str]:
    """The units' labels as text, in which 12, 12.0 and "12" are alike."""
    texts = list(map(label_text, labels))
    for text, count in Counter(texts).most_common(1):
        if count > 1:
            raise AnticipError(f"The unit {text!r} is given twice, in two spellings. Keep one.")
    return texts


class Units:
    """The labels of a fleet, and each unit's times.

    Where the units have the same times, results are over "time". Otherwise they are over "sample",
    filled up with NaN, and "time" is a coordinate over both dimensions.
    """

    def __init__(self, labels: Sequence[Any], times: Sequence[Array]) -> None:
        self.index = pd.Index(list(labels), name="unit", tupleize_cols=False)
        self._places = {text: at for at, text in enumerate(distinct(labels))}
        self.times, self.longest = times, max(map(len, times))
        self._aligned = all(each is times[0] or np.array_equal(each, times[0]) for each in times)
        self.dims = ["unit", "time" if self._aligned else "sample"]

    def place(self, label: object) -> int:
        if (text := label_text(label)) not in self._places:
            hint = suggestion(text, self._places) or f" The units are {listing(self.index)}."
            raise UnknownName(f"There is no unit {label!r}.{hint}")
        return self._places[text]

    @cached_property
    def coordinates(self) -> dict[str, Any]:
        times = self.times[0] if self._aligned else (self.dims, self.stacked(self.times))
        return {"unit": self.index, "time": times}

    def stacked(self, parts: Sequence[Array]) -> Array:
        """One array from each unit's own."""
        shape = len(parts), self.longest, *parts[0].shape[1:]
        if (size := float(np.prod(shape))) > MOST_VALUES:
            raise TooWide(
                f"Side by side, the units would hold over {MOST_VALUES:,} numbers. "
                "Take one at a time, with .unit(label).",
                size,
            )
        if all(len(part) == self.longest for part in parts):
            return np.stack(parts)
        kind = np.result_type(*{part.dtype for part in parts})
        blanks: dict[str, Any] = {"b": False, "m": "NaT", "M": "NaT"}
        found = np.full(shape, blanks.get(kind.kind, np.nan), float if kind.kind == "i" else kind)
        for row, part in zip(found, parts, strict=True):
            row[: len(part)] = part
        return found


class FleetBeliefs:
    """P(node | each unit's own ages and evidence).

    - `beliefs["node"]`: a DataArray over "unit", "time" and "state".
    - `unit(label)`: one unit's `Beliefs`, as for that unit alone.
    - `summary()`: each unit's chance of each fault in the end, the worst unit first.
    - `exact`: False if any value is an approximation. `error` then has the standard errors.
    """

    def __init__(self, units: Units, members: Sequence[Beliefs]) -> None:
        self._units, self.members = units, members
        self.units, self.time_unit = units.index, members[0].time_unit

    @property
    def nodes(self) -> Mapping[str, Node]:
        return self.members[0].nodes

    @property
    def exact(self) -> bool:
        return all(each.exact for each in self.members)

    def unit(self, label: object) -> Beliefs:
        return self.members[self._units.place(label)]

    @cached_property
    def values(self) -> Floats:
        """Axes: the unit, the time, and every state of every node."""
        return self._units.stacked([each.values for each in self.members])

    @cached_property
    def error(self) -> Floats | None:
        if self.exact:
            return None
        errors = (np.zeros_like(x.values) if x.error is None else x.error for x in self.members)
        return self._units.stacked(list(errors))

    @cached_property
    def log_evidence(self) -> Floats:
        """For each unit, and in a replay for each sample."""
        logs = [each.log_evidence for each in self.members]
        return self._units.stacked(logs) if np.ndim(logs[0]) else np.array(logs)

    def of(self, name: str) -> Floats:
        """One node's part of `values`, without the cost of labels."""
        return self._units.stacked([each.of(name) for each in self.members])

    def __getitem__(self, name: str) -> xr.DataArray:
        values, coordinates = self.of(name), self._units.coordinates
        coordinates = coordinates | {"state": list(self.nodes[name].states)}
        return xr.DataArray(values, coordinates, [*self._units.dims, "state"], name, self._attrs())

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    def __contains__(self, name: object) -> bool:
        return name in self.nodes

    def _attrs(self) -> dict[str, Any]:
        attrs: dict[str, Any] = {"time_unit": self.time_unit} if self.time_unit else {}
        if self.error is not None:
            attrs |= {"approximate": 1, "error": float(np.nanmax(self.error))}
        return attrs

    def to_xarray(self) -> xr.Dataset:
        """As `Beliefs.to_xarray`, with "unit" in front."""
        dims, outcomes = self._units.dims, self.members[0].to_pandas().columns
        assert isinstance(outcomes, pd.MultiIndex)
        coordinates = xr.Coordinates.from_pandas_multiindex(outcomes, "outcome")
        coordinates.update(self._units.coordinates)
        data = {
            "probability": ([*dims, "outcome"], self.values),
            "log_evidence": (dims[: self.log_evidence.ndim], self.log_evidence),
        }
        if self.error is not None:
            data["error"] = [*dims, "outcome"], self.error
        return xr.Dataset(data, coordinates, self._attrs())

    def to_pandas(self) -> pd.DataFrame:
        """A row for each (unit, time), and a column for each (node, state)."""
        times = self._units.times
        levels = self.units.repeat([len(each) for each in times]), np.concatenate(times)
        frame = pd.DataFrame(
            np.concatenate([each.values for each in self.members]),
            pd.MultiIndex.from_arrays(levels, names=["unit", "time"]),
            self.members[0].to_pandas().columns,
        )
        frame.attrs.update(self._attrs().items())
        return frame

    def summary(self) -> pd.DataFrame:
        """P(unhealthy) at each unit's last time: the worst unit first, and the likeliest fault."""
        nodes = list(self.nodes.values())
        nodes = (
            [node for node in nodes if node.role == "fault"]
            or [node for node in nodes if node.is_health or node.dynamics]
            or nodes
        )
        last = [len(times) - 1 - int(times[::-1].argmax()) for times in self._units.times]
        ends = list(zip(self.members, last, strict=True))
        frame = pd.DataFrame(
            {
                node.name: np.array([each.of(node.name)[at] for each, at in ends])
                @ node.axis.active
                for node in nodes
            },
            self.units,
        )
        rows, columns = (np.argsort(-frame.max(axis=a).to_numpy(), kind="stable") for a in (1, 0))
        frame = frame.iloc[rows, columns]
        frame.attrs.update(self._attrs().items())
        return frame

    def _title(self) -> str:
        kind = "Exact" if self.exact else f"Approximate (±{self._attrs()['error']:.1g})"
        times = "times" if self.time_unit else "samples"
        length = f"{'' if 'time' in self._units.dims else 'up to '}{self._units.longest:,} {times}"
        return (
            f"{kind} beliefs for {len(self.nodes):,} nodes of {len(self.units):,} units at {length}"
        )

    def _shown(self) -> tuple[str, pd.DataFrame]:
        table = self.summary()
        shown = table.iloc[:_SHOWN_UNITS, :_SHOWN_NODES]
        part = f", for the worst {len(shown)} units" * (len(shown) < len(table))
        part += f", of the likeliest {_SHOWN_NODES} faults" * (table.shape[1] > _SHOWN_NODES)
        return f"{self._title()}. The chance of being unhealthy in the end{part}:", shown

    def __repr__(self) -> str:
        title, table = self._shown()
        return f"{title}\n{table.to_string(float_format='{:.4g}'.format, na_rep='impossible')}"

    def _repr_html_(self) -> str:
        title, table = self._shown()
        html = table.to_html(float_format="{:.4g}".format, na_rep="impossible")
        return shielded(f"<p>{escape(title)}</p>", html)
