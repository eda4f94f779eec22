"""The one evaluator: it takes a run's samples in chunks of any length."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from anticip.monitors import conditioning, temporal
from anticip.monitors.durations import Window
from anticip.monitors.pointwise import FALSE, POINTWISE, TRUE
from anticip.monitors.program import Input, Program
from anticip.monitors.syntax import FUTURE
from anticip.monitors.tape import Array, Clock, Tape
from anticip.monitors.temporal import Step
from anticip.monitors.texts import code

CHUNK = 2**14
"""Longer input is cut into pieces whose intermediate arrays stay in the processor's cache."""


def _dual(operator: Callable[..., Step]) -> Callable[..., Step]:
    def apply(window: Window, state: Any, clock: Clock, start: int, *operands: Array) -> Step:
        state, values = operator(window, state, clock, start, *(-each for each in operands))
        return state, -values

    return apply


_STATEFUL: dict[str, Callable[..., Step]] = {
    **dict.fromkeys(["once", "since"], temporal.since),
    **dict.fromkeys(["historically", "trigger"], _dual(temporal.since)),
    **dict.fromkeys(["eventually", "until"], temporal.until),
    **dict.fromkeys(["always", "release"], _dual(temporal.until)),
    "latest": temporal.latest,
    "covered": temporal.covered,
    "tally": temporal.tally,
    "prev": conditioning.prev,
    "hold": conditioning.hold,
    "time": conditioning.time,
    "interval": conditioning.interval,
    "integral": conditioning.integral,
    "baseline": conditioning.baseline,
    "max": conditioning.highest,
    "min": _dual(conditioning.highest),
    "mean": partial(conditioning.moment, spread=False),
    "std": partial(conditioning.moment, spread=True),
}
_SAMPLES = -1
"""The slot that holds the samples' numbers, which is the operand of terms that have none."""


class _Instruction(NamedTuple):
    term: int
    operands: tuple[int, ...]
    function: Callable[..., Any]
    stateful: bool = False
    lagging: bool = False
    """Whether the operands may have reached different samples, or none of this chunk."""
    idle: Array | None = None
    """The result when the operands bring nothing new, unless the clock alone can move it on."""
    spent: tuple[int, ...] = ()


class Evaluator:
    """Evaluates some terms of a program, by default its outputs, on one run.

    A term that looks ahead gives each value once its window has closed, so it trails the samples.
    Conditions come as int8: -1, 0 and 1 for false, unknown and true.
    """

    def __init__(self, program: Program, terms: Sequence[int] | None = None) -> None:
        self.terms = [program.roots[name] for name in program.outputs] if terms is None else terms
        used = set(program.below(self.terms))
        self._inputs = {key: term for key, term in program.inputs.items() if term in used}
        self._instructions = _instructions(program, self.terms)
        windows = [term.value for term in program.terms if isinstance(term.value, Window)]
        self._reach = max((w.most(w.far or w.near) for w in windows if w.timed), default=0)
        self._ticks = Tape()
        self._states: dict[int, Any] = {}
        self._queues: dict[int, list[Tape]] = {}
        self._done = dict.fromkeys((each.term for each in self._instructions if each.lagging), 0)

    @property
    def count(self) -> int:
        """How many samples have been pushed."""
        return self._ticks.stop

    def copy(self) -> "Evaluator":
        """An evaluator that goes on separately from here. It shares the history so far."""
        twin = copy.copy(self)
        twin._states, twin._queues = dict(self._states), dict(self._queues)
        twin._done = dict(self._done)
        return twin

    def push(self, ticks: Array, columns: Mapping[Input, Array]) -> list[Array]:
        """The next values of each term.

        `ticks` are int64 nanoseconds since the run's first sample, and the columns are float64.
        The evaluator may keep these arrays, so they must not be changed afterwards.
        """
        if len(ticks) <= CHUNK:
            return self._run(ticks, columns, closing=False)
        pieces = [
            self.push(
                ticks[at : at + CHUNK], {k: columns[k][at : at + CHUNK] for k in self._inputs}
            )
            for at in range(0, len(ticks), CHUNK)
        ]
        return [np.concatenate(parts) for parts in zip(*pieces, strict=True)]

    def pending(self) -> list[Array]:
        """The values that trail, as they stand if the run ends here."""
        nothing = dict.fromkeys(self._inputs, np.empty(0))
        return self.copy()._run(np.empty(0, np.int64), nothing, closing=True)

    def finish(self, ticks: Array, columns: Mapping[Input, Array]) -> list[Array]:
        """All the remaining values, for a run that ends with these samples."""
        parts = zip(self.push(ticks, columns), self.pending(), strict=True)
        return [np.concatenate(both) for both in parts]

    @np.errstate(all="ignore")
    def _run(self, ticks: Array, columns: Mapping[Input, Array], closing: bool) -> list[Array]:
        first, states, done = self.count, self._states, self._done
        clock = Clock(self._ticks.extended(ticks), closing)
        slots = {term: columns[key] for key, term in self._inputs.items()}
        slots[_SAMPLES] = clock.span(False, first, clock.stop)
        for term, sources, function, stateful, lagging, idle, spent in self._instructions:
            start, operands = first, [slots[source] for source in sources]
            if lagging and len(operands) > 1:
                start, operands = self._aligned(term, operands)
            elif lagging:
                start = done[term]
            if idle is not None and not len(operands[0]):
                slots[term] = idle
            elif stateful:
                states[term], slots[term] = function(states.get(term), clock, start, *operands)
            else:
                slots[term] = function(*operands)
            if lagging:
                done[term] += len(slots[term])
            for source in spent:
                del slots[source]
        self._ticks = self._trimmed(clock)
        return [slots[term] for term in self.terms]

    def _aligned(self, term: int, operands: list[Array]) -> tuple[int, list[Array]]:
        """As much as all the operands have reached. The rest waits for the next chunk."""
        queues = self._queues.get(term) or [Tape()] * len(operands)
        queues = [queue.extended(values) for queue, values in zip(queues, operands, strict=True)]
        start, stop = queues[0].start, min(queue.stop for queue in queues)
        self._queues[term] = [queue.since(stop) for queue in queues]
        return start, [queue.view(start, stop) for queue in queues]

    def _trimmed(self, clock: Clock) -> Tape:
        """The ticks that a window can still reach, and one more, which stands for all before."""
        oldest = min(self._done.values(), default=clock.stop) - 1
        if self._reach and oldest > 0:
            position = int(clock.ticks.view(oldest, oldest + 1)[0])
            oldest = clock.count(True, position - self._reach - 1) - 1
        return clock.ticks.since(oldest)


def _instructions(program: Program, wanted: Sequence[int]) -> list[_Instruction]:
    constants: dict[int, Any] = {}
    found: list[_Instruction] = []
    lagging: set[int] = set()
    for index in program.below(wanted):
        op, args, value, kind = program.terms[index]
        if op == "input":
            continue
        if op in FUTURE or lagging.intersection(args):
            lagging.add(index)
        function: Callable[..., Any]
        if op in _STATEFUL:
            function = partial(_STATEFUL[op], value)
        elif op in POINTWISE and set(args) <= constants.keys():
            function = POINTWISE[op]
        elif op in POINTWISE:
            function = _with_constants(POINTWISE[op], [constants.get(arg) for arg in args])
            args = tuple(arg for arg in args if arg not in constants)
        elif op == "sample":
            function = partial(np.asarray, dtype=np.float64)
        else:
            number = np.float64(code(value) if op == "text" else value)
            constants[index] = {"true": TRUE, "false": FALSE}.get(op, number)
            function = partial(_repeated, constants[index])
        waits = op in FUTURE or op == "latest"
        idle = None if waits else np.empty(0, np.int8 if kind == "truth" else np.float64)
        stateful, lags = op in _STATEFUL, index in lagging
        found.append(_Instruction(index, args or (_SAMPLES,), function, stateful, lags, idle))
    # From the end, to drop unused constants and to free each array after its last use.
    live, kept = set(wanted), []
    for each in reversed(found):
        if each.term in live:
            kept.append(each._replace(spent=tuple(set(each.operands) - live)))
            live.update(each.operands)
    return kept[::-1]


def _repeated(value: Any, samples: Array) -> Array:
    return np.full(len(samples), value)


def _with_constants(function: Callable[..., Array], fixed: list[Any]) -> Callable[..., Array]:
    """The function of the operands that are not fixed."""
    if all(each is None for each in fixed):
        return function
    if len(fixed) == 2 and fixed[0] is None:
        return lambda operand: function(operand, fixed[1])

    def apply(*operands: Array) -> Array:
        rest = iter(operands)
        return function(*(next(rest) if each is None else each for each in fixed))

    return apply
