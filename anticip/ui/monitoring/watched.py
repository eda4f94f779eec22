"""Monitors' verdicts along one time axis, from a replay or from a forecast."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from anticip.inference.beliefs import Beliefs
from anticip.model import Model
from anticip.model.distributions import Floats
from anticip.model.watch import Watch, binding_name
from anticip.monitors.batch import evaluate
from anticip.monitors.durations import SECOND
from anticip.monitors.explaining import Explainer, Reason
from anticip.monitors.program import Program
from anticip.monitors.syntax import Probability
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Telemetry
from anticip.telemetry.result import Replay
from anticip.telemetry.watching import belief_telemetry
from anticip.ui.chronicle import Line
from anticip.ui.lines import usual_lines
from anticip.ui.plots.bands import is_condition
from anticip.ui.plots.thinning import end_to_end

_QUANTITIES_KEPT = 8
_RUNS_MARKED = 200


@dataclass(eq=False)
class Watched:
    """`x` rises, and has each sample's place on the axis. `read` gives a program's signals."""

    watch: Watch
    x: Floats
    verdicts: Mapping[str, Array]
    beliefs: Beliefs
    read: Callable[[Program], Telemetry]
    explain: Callable[[str, int], Reason]
    replay: Replay | None = None
    unit: str = ""
    _quantities: dict[tuple[str, str], Floats] = field(default_factory=dict)

    @classmethod
    def of_replay(
        cls, replay: Replay, watch: Watch, read: Callable[[Program], Telemetry]
    ) -> "Watched":
        bound = {binding_name(node, state): (node, state) for node, state, _ in watch.bound()}
        elapsed = replay.beliefs.ticks / (SECOND if replay.timed else 1)
        return cls(
            watch,
            end_to_end(elapsed, (rows for _, rows in replay.runs)),
            {name: replay.verdicts[name].values for name in watch.monitors},
            replay.beliefs,
            read,
            lambda name, sample: replay.explain(bound.get(name, name), sample),
            replay,
            "second" if replay.timed else "sample",
        )

    @classmethod
    def of_forecast(cls, watch: Watch, beliefs: Beliefs) -> "Watched":
        program = Program(watch.monitors, signal_free(watch))
        telemetry = belief_telemetry(program, beliefs)
        found = evaluate(program, telemetry)
        return cls(
            watch,
            np.asarray(beliefs.index, float),
            {name: found[name].values for name in program.outputs},
            beliefs,
            lambda other: belief_telemetry(other, beliefs),
            Explainer(program, telemetry).explain,
        )

    @property
    def end(self) -> float:
        return float(f"{self.x[-1]:.12g}")

    def sample_at(self, time: float) -> int:
        """The last sample at or before a time."""
        return max(int(self.x.searchsorted(time + 1e-11 * abs(time), "right")) - 1, 0)

    def place_of(self, sample: int) -> str:
        """A sample's run and its stamp, as the telemetry has them."""
        if self.replay is None:
            return f"{self.x[sample]:g}"
        stamp = self.replay.time[sample]
        text = f"{stamp:.13g}" if stamp.dtype.kind in "iuf" else str(stamp).replace("T", " ")
        if stamp.dtype.kind == "M" and "." in text:
            text = text.rstrip("0").removesuffix(".")
        run = next(label for label, rows in self.replay.runs if sample < rows.stop)
        return text if run is None else f"{text} in run {run}"

    def said(self, name: str, sample: int) -> str:
        """A monitor's verdict in a word, or its value if it is a quantity."""
        value = float(self.verdicts[name][sample])
        if np.isnan(value):
            return "unknown"
        return str(bool(value)).lower() if is_condition(self.verdicts[name]) else f"{value:.5g}"

    @cached_property
    def impossible(self) -> Array:
        return self.replay.impossible.values if self.replay else np.zeros(len(self.x), bool)

    @cached_property
    def impossible_count(self) -> int:
        return int(np.count_nonzero(self.impossible))

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The beliefs to plot. A root cause's would lie on top of its fault's."""
        return usual_lines(self.beliefs, causes=False)

    @cached_property
    def run_starts(self) -> list[float]:
        """Where each run but the first starts, unless they are too many to be told apart."""
        runs = self.replay.runs[1:] if self.replay else []
        return [float(self.x[rows.start]) for _, rows in runs if len(runs) <= _RUNS_MARKED]

    @cached_property
    def conditions(self) -> list[str]:
        """The monitors that have verdicts: first those that change, and then those ever true."""
        ranks = {
            name: (not ((true := (values == 1).any()) and (values == 0).any()), not true)
            for name, values in self.verdicts.items()
            if is_condition(values)
        }
        return sorted(ranks, key=ranks.__getitem__)

    def quantity(self, text: str, inside: str) -> Floats:
        """The values of a part of the formula named `inside`, or with "" of a signal."""
        if (found := self._quantities.get((text, inside))) is None:
            name = inside or "signal"
            program = Program({**(self.watch.monitors if inside else {}), name: text}, [name])
            telemetry = self.read(program)
            for key in program.inputs:
                if isinstance(key, Probability):
                    state = self.beliefs.nodes[key.node].index(key.state)
                    telemetry.columns[key] = self.beliefs.of(key.node)[:, state]
            found = evaluate(program, telemetry)[name].values.astype(float, copy=False)
            kept = list(self._quantities.items())[1 - _QUANTITIES_KEPT :]
            self._quantities = dict([*kept, ((text, inside), found)])
        return found


def signal_free(watch: Watch) -> list[str]:
    """The monitors that need no telemetry."""
    program = Program(watch.monitors)
    return [name for name in program.outputs if not program.needs(name).signals]


def idle(model: Model) -> Model:
    """A copy with a monitor that reads nothing, so that signals can be seen before any formula."""
    twin = model.copy()
    twin.add_monitor("idle", "true")
    return twin
