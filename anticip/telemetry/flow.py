"""The loop on a log of any length: its answers leave as they are settled, and nothing is kept."""

import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import AnticipWarning, listing
from anticip.monitors.evaluator import CHUNK
from anticip.monitors.stream import numbers
from anticip.monitors.stretches import End, Stretch, Stretches
from anticip.monitors.tape import Array, Tape
from anticip.monitors.telemetry import Options
from anticip.tables.inflow import Stream
from anticip.telemetry.loop import Loop, Wiring
from anticip.temporal.ages import FleetAges

_BATCH_NUMBERS = 2**19
_PATTERN_NUMBERS = 2**20  # past this, patterns are forgotten, and inferred again if they recur


class Settled(NamedTuple):
    """Samples whose every verdict is known. `errors` has each one's largest standard error."""

    labels: Array
    stamps: Array
    values: Floats
    log_evidence: Floats
    errors: Floats
    exact: Array
    verdicts: list[Array]


class _Run:
    """A run's loop, and its samples that wait for a monitor that looks ahead."""

    def __init__(self, label: str | None, loop: Loop, wiring: Wiring) -> None:
        self._label, self._loop, self._wiring = label, loop, wiring
        self._samples = [Tape()] * 6
        self._verdicts = [Tape()] * len(wiring.monitors)

    def push(self, stretch: Stretch) -> list[Array]:
        wiring, solver = self._wiring, self._wiring.solver
        _, kept, verdicts = self._loop.push(stretch.ticks, stretch.columns)
        values, errors = wiring.wanted(kept)
        new = [stretch.rows, stretch.stamps, values, kept[:, wiring.log].copy()]
        new += [errors.max(axis=1, initial=0), np.full(len(kept), solver.exact)]
        self._samples = [tape.widened(x) for tape, x in zip(self._samples, new, strict=True)]
        return self._settled(verdicts)

    def finish(self) -> list[Array]:
        return self._settled(self._loop.pending())

    def _settled(self, verdicts: list[Array]) -> list[Array]:
        """Columns: the labels, the rows, the rest of `Settled`, and then each monitor's."""
        tapes = [*self._samples]
        tapes += [tape.extended(x) for tape, x in zip(self._verdicts, verdicts, strict=True)]
        start, stop = tapes[0].start, min(tape.stop for tape in tapes)
        rest = [tape.since(stop) for tape in tapes]
        self._samples, self._verdicts = rest[:6], rest[6:]
        return [np.full(stop - start, self._label, object), *(t.view(start, stop) for t in tapes)]


def flow(
    wiring: Wiring, source: Stream, options: Options, units: bool, ages: FleetAges | None
) -> Iterator[Settled]:
    """The wiring has the nodes that are wanted. With `units`, the runs may take turns."""
    _warn_of_endless(wiring)
    size = min(CHUNK, max(1, _BATCH_NUMBERS // wiring.solver.columns))
    stretches = Stretches(source, wiring.program, options, size, units)
    fresh, runs = Loop(wiring), dict[str | None, _Run]()
    for batch in stretches:
        wiring.check_timed(stretches.timed)
        parts = []
        for each in batch:
            if isinstance(each, End):
                parts.append(runs.pop(each.label).finish())
                continue
            if each.label not in runs:
                own = wiring.aged(ages.of(each.label)) if ages else wiring
                runs[each.label] = _Run(each.label, fresh.rewired(own), own)
            parts.append(runs[each.label].push(each))
        if parts := [part for part in parts if len(part[0])]:
            yield _merged(parts)
        if wiring.patterns.weights.stop * (wiring.layout.width + 32) > _PATTERN_NUMBERS:
            wiring.forget()


def _merged(parts: Sequence[list[Array]]) -> Settled:
    columns = parts[0]
    if parts[1:]:
        order = np.argsort(np.concatenate([part[1] for part in parts]), kind="stable")
        columns = [np.concatenate(each)[order] for each in zip(*parts, strict=True)]
    labels, _, stamps, values, logs, errors, exact, *verdicts = columns
    return Settled(labels, stamps, values, logs, errors, exact, list(map(numbers, verdicts)))


def _warn_of_endless(wiring: Wiring) -> None:
    if endless := [n for n in wiring.monitors if not wiring.program.needs(n).horizon.bounded]:
        warnings.warn(
            f"{listing(endless)} looks ahead without limit, so each sample waits in memory for the "
            "end of its run. Bound it, as in F[0,60s].",
            AnticipWarning,
            stacklevel=3,
        )
