"""A block as one static network, with a copy of each unit at each time that concerns it.

This suits many units that are seen a few times: the circuit then finds what independence there is.
"""

import bisect
import itertools
import math
from collections.abc import Collection

import numpy as np

from anticip.circuit.factors import Factor, Floats, Scope
from anticip.temporal.problem import Block
from anticip.temporal.units import Unit


class Unrolled:
    """The copies are new variables, appended to `sizes`. A unit that never moves has none."""

    def __init__(self, block: Block, sizes: list[int]) -> None:
        self.block, self._sizes = block, sizes
        self.scope = tuple(number for unit in block.units for number in unit.numbers)
        self._still = {number for unit in block.units if unit.is_still for number in unit.numbers}
        self.copies: dict[tuple[float, int], int] = {}
        seen: dict[int, set[float]] = {}
        for time, factors in block.looks.items():
            for factor in factors:
                for variable in factor.scope:
                    seen.setdefault(variable, set()).add(time)
        self.anchors = {
            unit: sorted(unit.stops.union(*(seen.get(number, ()) for number in unit.numbers)))
            for unit in block.units
            if not unit.is_still
        }
        self._steps: dict[tuple[Unit, float], Floats] = {}

    def at(self, time: float, scope: Scope) -> Scope:
        """The copies of some variables at an anchor."""
        for variable in scope:
            if variable not in self._still and (time, variable) not in self.copies:
                self.copies[time, variable] = len(self._sizes)
                self._sizes.append(self._sizes[variable])
        return tuple(self.copies.get((time, variable), variable) for variable in scope)

    def factors(
        self, until: float = math.inf, probe: float | None = None, probed: Collection[Unit] = ()
    ) -> tuple[list[Factor], list[tuple[Scope, Unit, float, float | None]]]:
        """The factors of the evidence `until` a time, and the bridges that a `probe` time needs.

        At the probe, variables go by their own numbers. A `probed` unit with no anchor there has a
        bridge in place of a transition: its scope, the unit, and the anchors on either side.
        """

        def named(time: float, scope: Scope) -> Scope:
            return scope if time == probe else self.at(time, scope)

        found = [
            Factor(named(time, factor.scope), factor.table)
            for time, factors in self.block.looks.items()
            if time <= until
            for factor in factors
        ]
        bridges = []
        for unit, anchors in self.anchors.items():
            anchors = anchors[: bisect.bisect_right(anchors, until)]
            for start, end in itertools.pairwise([*anchors, math.inf]):
                ends = (
                    named(start, unit.numbers),
                    named(end, unit.numbers) if end < math.inf else (),
                )
                if probe is not None and unit in probed and start < probe < end:
                    bridges.append(
                        (ends[0] + ends[1] + unit.numbers, unit, start, end if ends[1] else None)
                    )
                elif ends[1]:
                    if (unit, start) not in self._steps:
                        matrix = unit.ahead(start, np.array([end]))
                        self._steps[unit, start] = matrix.reshape(unit.shape * 2)
                    found.append(Factor(ends[0] + ends[1], self._steps[unit, start]))
        return found, bridges


def bridge(unit: Unit, start: float, times: Floats, end: float | None) -> Floats:
    """P(state at each time, state at the end | state at the start). Axes: time, ends, state."""
    ahead = unit.ahead(start, times)
    if end is None:
        return ahead
    both = ahead[:, :, None] * unit.behind(start, times, end).mT[:, None]
    return both.reshape(len(times), -1, unit.size)
