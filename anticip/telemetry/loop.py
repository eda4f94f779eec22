"""The loop itself, on chunks of one run: monitors, evidence, posteriors, and monitors again."""

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.inference.wide import Settings
from anticip.model import Model
from anticip.model.watch import binding_name
from anticip.monitors.evaluator import CHUNK, Evaluator
from anticip.monitors.program import Input
from anticip.monitors.syntax import Probability
from anticip.monitors.tape import Array
from anticip.monitors.telemetry import NO_STAMPS, Telemetry
from anticip.telemetry.patterns import Patterns
from anticip.telemetry.solver import Solver
from anticip.temporal.ages import Ages, with_ages

Columns = Mapping[Input, Array]
UNTIMED = f"The model's parts age, which needs time stamps. {NO_STAMPS}"
_TRIALS = 3
_LEAST_STRIDE = 64


class Wiring:
    """All that the runs of a replay share. It holds a copy of the model, so edits do no harm.

    `nodes` are those whose posteriors will be `wanted` at every sample, if that is known.
    """

    def __init__(
        self,
        model: Model,
        evidence: Evidence | None,
        settings: Settings,
        nodes: Sequence[str] | None = None,
    ) -> None:
        check_question("replay", model, settings.method)
        with model.lock:
            self.model = model.copy()
            self.model.derived, self.model.revision = dict(model.derived), model.revision
        snapshot = self.model.snapshot()
        if not snapshot.watch:
            raise AnticipError(
                f"The model {model.name!r} reads no signals. Give it formulas with "
                "model.add_monitor(name, formula) and model.bind(node, {state: formula})."
            )
        self.layout, self.program = Layout(snapshot.nodes), snapshot.watch.program()
        self.monitors = list(snapshot.watch.monitors)
        self.bindings = [binding_name(node, state) for node, state, _ in snapshot.watch.bound()]
        self.patterns = Patterns(self.layout, snapshot.watch)
        self.patterns.override({} if evidence is None else evidence)
        self.solver = Solver(self.model, self.patterns, settings)
        model.derived.update(self.model.derived)  # the next replay need not compile again
        places = {
            key: self.layout.span(key.node).start + self.layout.nodes[key.node].index(key.state)
            for key in self.program.inputs
            if isinstance(key, Probability)
        }
        values = self._places(nodes or ())
        errors = [] if self.solver.is_quick else [self.solver.log + 1 + place for place in values]
        others = self._costly() if nodes is None else values + errors
        self.kept = np.array(sorted({*places.values(), self.solver.log, *others}), np.intp)
        """The columns of the solver's answer that are kept for each sample."""
        self.asked = {key: int(self.kept.searchsorted(place)) for key, place in places.items()}
        self.log = int(self.kept.searchsorted(self.solver.log))
        self._wanted = self.kept.searchsorted(values), self.kept.searchsorted(errors)

    @cached_property
    def first(self) -> Floats:
        """What stands for the posteriors before the first sample."""
        return self.solver.unobserved(self.kept)

    def _costly(self) -> list[int]:
        """The columns that would take long to work out again, and are likely to be asked for."""
        if not self.solver.ages:
            return []
        if not self.solver.is_quick:
            return list(range(self.solver.columns))
        return self._places([n.name for n in self.layout.nodes.values() if n.role == "fault"])

    def _places(self, nodes: Sequence[str]) -> list[int]:
        return [at for span in map(self.layout.span, nodes) for at in range(span.start, span.stop)]

    def wanted(self, kept: Floats) -> tuple[Floats, Floats]:
        """The posteriors of the `nodes`, and their errors unless all answers are exact."""
        return kept[:, self._wanted[0]], kept[:, self._wanted[1]]

    def aged(self, ages: Ages) -> "Wiring":
        """For a unit of a fleet. It shares the formulas, the patterns and the circuit."""
        if not ages:
            return self
        twin = copy.copy(self)
        twin.model = Model.from_snapshot(with_ages(self.model.snapshot(), ages))
        twin.solver = self.solver.aged(twin.model)
        if self.asked:
            vars(twin).pop("first", None)
        return twin

    def forget(self) -> None:
        """Drop the patterns, whose numbers nobody holds."""
        self.patterns.forget()
        self.solver.forget()

    def check_timed(self, timed: bool) -> None:
        if self.solver.ages and not timed:
            raise AnticipError(UNTIMED)

    def posteriors(self, previous: Floats, current: Floats) -> dict[Input, Array]:
        """The columns of the `P(...)` terms, from kept answers."""
        return {
            key: (previous if key.previous else current)[:, at].copy()
            for key, at in self.asked.items()
        }


class Chunk(NamedTuple):
    """Each sample's pattern and kept answer, and the monitors' next values, which may trail."""

    patterns: Array
    kept: Floats
    verdicts: list[Array]


class Loop:
    """One run. Only the bindings that read posteriors are ever evaluated more than once."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, program = wiring, wiring.program
        self._late = {name for name in program.outputs if program.needs(name).probabilities}
        self._early_names = [name for name in program.outputs if name not in self._late]
        self._late_names = [name for name in wiring.monitors if name in self._late]
        self._fed_back = [row for row, name in enumerate(wiring.bindings) if name in self._late]
        groups = self._early_names, [wiring.bindings[r] for r in self._fed_back], self._late_names
        self._early, self._feedback, self._after = (
            Evaluator(program, [program.roots[name] for name in names]) for names in groups
        )
        self._last, self._stride = wiring.first, CHUNK

    def copy(self) -> "Loop":
        twin = copy.copy(self)
        twin._early, twin._after = self._early.copy(), self._after.copy()
        return twin

    def rewired(self, wiring: Wiring) -> "Loop":
        """A copy of a loop that has not started, for the same model at other ages."""
        twin = self.copy()
        twin._wiring, twin._last = wiring, wiring.first
        return twin

    def run(self, telemetry: Telemetry) -> Chunk:
        """All the samples, each run by a copy of this loop."""
        count, parts = len(telemetry.ticks), list[list[Array]]()
        patterns, kept = np.empty(count, np.int32), np.empty((count, len(self._wiring.kept)))
        for _, rows in telemetry.runs:
            loop = self.copy()
            for start in range(rows.start, rows.stop, CHUNK):
                piece = slice(start, min(start + CHUNK, rows.stop))
                patterns[piece], kept[piece], verdicts = loop.push(*telemetry.part(piece))
                parts.append(verdicts)
            parts.append(loop.pending())
        return Chunk(patterns, kept, [np.concatenate(each) for each in zip(*parts, strict=True)])

    def push(self, ticks: Array, signals: Columns) -> Chunk:
        """Take the arguments of `Evaluator.push`, without the `P(...)` terms."""
        wiring = self._wiring
        early = dict(zip(self._early_names, self._early.push(ticks, signals), strict=True))
        verdicts = np.zeros((len(wiring.bindings), len(ticks)), np.int8)
        for row, name in enumerate(wiring.bindings):
            if name in early:
                verdicts[row] = early[name]
        found = np.empty((len(ticks) + 1, len(wiring.kept)))
        found[0] = self._last
        if self._fed_back:
            patterns = self._close(ticks, signals, verdicts, found)
        else:
            patterns = wiring.patterns.numbers(verdicts)
            found[1:] = wiring.solver.answer(patterns, ticks, wiring.kept)
        self._last = found[-1].copy()
        columns = {**signals, **wiring.posteriors(found[:-1], found[1:])}
        late = self._after.push(ticks, columns) if self._late_names else []
        return Chunk(patterns, found[1:], self._monitors(early, late))

    def pending(self) -> list[Array]:
        """The monitors' values that trail, as they stand if the run ends here."""
        early = dict(zip(self._early_names, self._early.pending(), strict=True))
        return self._monitors(early, self._after.pending())

    def _monitors(self, early: dict[str, Array], late: list[Array]) -> list[Array]:
        values = early | dict(zip(self._late_names, late, strict=True))
        return [values[name] for name in self._wiring.monitors]

    def _close(self, ticks: Array, signals: Columns, verdicts: Array, found: Floats) -> Array:
        """Fill in `found[1:]`, each row from the one before, and return the patterns.

        A trial guesses the posteriors of a stretch: at first that they stay as they are, then that
        they are those of the last trial. It is right up to its first wrong guess, so a trial that
        confirms all its guesses is exact. A stretch that does not settle is cut where it is right.
        """
        wiring, patterns = self._wiring, np.full(len(ticks), -1, np.int32)
        read = {key: at for key, at in wiring.asked.items() if key.previous}
        places, start = list(read.values()), 0
        while start < len(ticks):
            stop, trials = min(start + self._stride, len(ticks)), 0
            guess = found[start, places][:, None].repeat(stop - start, axis=1)
            while True:
                rows, trial = slice(start, stop), self._feedback.copy()
                columns = {key: column[rows] for key, column in signals.items()}
                columns.update(zip(read, guess, strict=True))
                verdicts[self._fed_back, rows] = trial.push(ticks[rows], columns)
                numbers = wiring.patterns.numbers(verdicts[:, rows])
                changed = start + np.flatnonzero(numbers != patterns[rows])
                patterns[rows] = numbers
                found[changed + 1] = wiring.solver.answer(
                    patterns[changed], ticks[changed], wiring.kept
                )
                truth = np.ascontiguousarray(found[rows, places].T)
                # By their bits, since the NaN after impossible evidence must equal itself.
                wrong = (truth.view(np.int64) != guess.view(np.int64)).any(axis=0)
                if not wrong.any():
                    break
                if (trials := trials + 1) > _TRIALS:
                    stop = start + int(wrong.argmax()) + 1
                guess = truth[:, : stop - start]
            was_cut = trials > _TRIALS
            self._stride = min(
                2 * max(stop - start if was_cut else self._stride, _LEAST_STRIDE), CHUNK
            )
            self._feedback, start = trial, stop
        return patterns
