"""Why a formula has its verdict at one sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from anticip.errors import AnticipError
from anticip.monitors.durations import Window
from anticip.monitors.evaluator import Evaluator
from anticip.monitors.program import CONNECTIVES, Formulas, Program
from anticip.monitors.syntax import FUTURE, PAST, Span
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import Options, Signals, Telemetry, read_telemetry
from anticip.monitors.texts import is_code

MAX_REASONS = 200
_VERDICTS = {1: True, -1: False, 0: None}
_UNIVERSAL = frozenset({"always", "release", "historically", "trigger"})
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!=", "as_truth", "known"})
Cause = tuple[int, int]
"""A term and a sample."""


@dataclass(frozen=True)
class Reason:
    """A part of a formula, its value at a sample, and the parts that decided that.

    `value` is True, False, a number, a text, or None for unknown. `text` stands at `span` in the
    formula named `formula`. `sample` is the position along "time".
    """

    formula: str
    text: str
    span: Span
    sample: int
    time: Any
    value: bool | float | str | None
    note: str = ""
    because: tuple["Reason", ...] = ()

    @property
    def deciding(self) -> "Reason":
        """The smallest condition, or missing value, that decided the verdict by itself."""
        alone = len(self.because) == 1 and not isinstance(self.because[0].value, float | str)
        return self.because[0].deciding if alone else self

    def __repr__(self) -> str:
        value = "unknown" if self.value is None else self.value
        said = f"{value:.6g}" if isinstance(value, float) else str(value)
        said = said.lower() if isinstance(value, bool) else said
        time = f"{self.time:.13g}" if isinstance(self.time, float) else self.time
        lines = [f"{self.text} is {said} at {time}{self.note and ': '}{self.note}"]
        return "\n  ".join(lines + [repr(each).replace("\n", "\n  ") for each in self.because])


def explain(
    formulas: Formulas, signals: Signals, name: str, sample: int, **options: Unpack[Options]
) -> Reason:
    """Why a formula has its verdict at that position in the result of `monitor`."""
    program = Program(formulas, [name])
    return Explainer(program, read_telemetry(signals, program, **options)).explain(name, sample)


class Explainer:
    """Keeps the values of a program's terms over a run, so that further questions are quick."""

    def __init__(self, program: Program, telemetry: Telemetry) -> None:
        self._program, self._telemetry = program, telemetry
        self._rows = slice(0, 0)
        self._values: list[Array] = []
        self._left = 0

    def explain(self, name: str, sample: int) -> Reason:
        program, count = self._program, len(self._telemetry.ticks)
        if not 0 <= sample < count:
            raise AnticipError(f"There is no sample {sample}. Give one from 0 to {count - 1}.")
        rows = next(rows for _, rows in self._telemetry.runs if sample < rows.stop)
        if rows != self._rows:
            evaluator = Evaluator(program, range(len(program.terms)))
            self._rows, self._values = rows, evaluator.finish(*self._telemetry.part(rows))
        self._left = MAX_REASONS
        return self._reasons((program.roots[name], sample - rows.start), name, [])[0]

    def _reasons(self, cause: Cause, name: str, outer_notes: list[str]) -> list[Reason]:
        """The reason for a term, or for one that is not spelled out, those for its causes."""
        (term, at), program = cause, self._program
        places = program.written.get(term, {})
        name = name if name in places else next(iter(places), name)
        notes = [] if places else outer_notes
        self._left -= 1
        causes = list(dict.fromkeys(self._causes(term, at, notes))) if self._left > 0 else []
        because = [reason for each in causes for reason in self._reasons(each, name, notes)]
        if not places:
            return because
        sample, span = self._rows.start + at, places[name]
        text, time = program.texts[name][slice(*span)], self._telemetry.stamps[sample]
        value = self._value(term, at)
        return [Reason(name, text, span, sample, time, value, "; ".join(notes), tuple(because))]

    def _value(self, term: int, at: int) -> bool | float | str | None:
        op, _, _, kind = self._program.terms[term]
        value = self._values[term][at]
        if kind == "truth":
            return _VERDICTS[int(value)]
        if op == "input" and is_code(value):
            return self._telemetry.texts.get(value, float(value))
        return None if np.isnan(value) else float(value)

    def _causes(self, term: int, at: int, notes: list[str]) -> Iterator[Cause]:
        terms = self._program.terms
        op, args, window, _ = terms[term]
        verdict = self._values[term][at]
        if op in _COMPARISONS:
            yield from ((arg, at) for arg in args if terms[arg].op not in ("number", "text"))
        elif op in CONNECTIVES:
            signs = [-1, 1] if op == "implies" else [1] * len(args)
            values = [self._values[arg][at] * sign for arg, sign in zip(args, signs, strict=True)]
            alone = verdict == {"and": -1, "or": 1, "implies": 1}.get(op, 0)
            if alone or not verdict:
                args = tuple(
                    arg for arg, value in zip(args, values, strict=True) if value == verdict
                )
            yield from ((arg, at) for arg in (args[:1] if alone else args))
        elif op in FUTURE | PAST:
            yield from self._witnesses(term, at, notes)
        elif op == "latest":
            if len(due := self._window(window, at, False)):
                yield args[0], int(due[0])
            else:
                notes.append("no sample is old enough yet")
        elif op == "covered" and verdict < 0:
            notes.append("too little time has passed since the start, or since a gap")
        elif op == "tally":
            samples = self._window(window, at, False)
            held = samples[self._values[args[0]][samples] > 0]
            notes.append(f"it happened {len(held)} times in the window")
            yield from ((args[0], int(sample)) for sample in held[:3])

    def _window(self, window: Window, at: int, future: bool) -> Array:
        """The samples in a window, the nearest first."""
        ticks = self._telemetry.ticks[self._rows]
        samples = np.arange(at, len(ticks)) if future else np.arange(at, -1, -1)
        distances = abs(ticks[samples] - ticks[at] if window.timed else samples - at)
        start, stop = int(distances.searchsorted(window.least(window.near))), len(samples)
        if window.far is not None:
            stop = int(distances.searchsorted(window.most(window.far), "right"))
            if future:
                stop = min(stop, int(distances.searchsorted(window.least(window.far))) + 1)
        return samples[start:stop]

    def _witnesses(self, term: int, at: int, notes: list[str]) -> Iterator[Cause]:
        op, (*left, right), window, _ = self._program.terms[term]
        sign, step = -1 if op in _UNIVERSAL else 1, 1 if op in FUTURE else -1
        verdict, samples = self._values[term][at] * sign, self._window(window, at, op in FUTURE)
        # The nearest sample that would do, unless the left operand breaks on the way to it.
        hopes = samples[self._values[right][samples] * sign >= max(verdict, 0)]
        ended = op in FUTURE and not verdict and not len(hopes)
        if len(hopes) and left and verdict < 1:
            between = np.arange(at, hopes[0], step)
            breaks = between[self._values[left[0]][between] * sign <= verdict]
            if len(breaks):
                yield left[0], int(breaks[0])
                return
        if len(hopes):
            yield right, int(hopes[0])
        elif ended:
            notes.append("the samples end before the window does")
        elif not len(samples):
            notes.append("the window holds no sample")
        else:
            notes.append(f"the same holds at all {len(samples):,} samples of the window")
            yield right, int(samples[0])
