"""What was really wrong at each sample: from a column of labels, or from intervals."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError, listing, suggestion
from anticip.inference.choices import Aim, Chosen, Target, faults_of
from anticip.learning.matching import node_names, state_names
from anticip.model import Model, Node
from anticip.model.node import HEALTHY_NAMES
from anticip.monitors.durations import SECOND, duration_ticks
from anticip.monitors.tape import Array
from anticip.monitors.texts import meaning
from anticip.tables import as_text, fold
from anticip.tables.cells import tidy

Marks = NDArray[np.int8]
"""For each sample and fault: 1 if it was present, 0 if absent, and -1 if that is not known."""


class Watched:
    """The faults that are scored. A sole node of many states has one for each unhealthy state."""

    def __init__(
        self, model: Model, faults: Chosen, target: Aim | None, named: Iterable[str]
    ) -> None:
        """By default they are the nodes with the role "fault", and those `named` by the truth."""
        self.model = model
        if target is not None and faults is not None:
            raise AnticipError("Give target= for one belief or faults= for several, not both.")
        if target is None and faults is None:
            usual = [name for name, node in model.nodes.items() if node.role == "fault"]
            faults = list(dict.fromkeys([*usual, *named])) or None
        aims: list[Any] = [n.name for n in faults_of(model, faults)] if target is None else [target]
        first = Target.of(model.nodes, aims[0]).node
        self.by_state = target is None and len(aims) == 1 and len(first.states) > 2
        if self.by_state:
            aims = [(first.name, state) for state in first.states if state != first.healthy]
        self.targets = [Target.of(model.nodes, aim) for aim in aims]
        self.labels = [
            aim if isinstance(aim, str) else aim[1] if self.by_state else repr(each)
            for aim, each in zip(aims, self.targets, strict=True)
        ]
        self.healthy = first.healthy if self.by_state else "no fault"
        self.nodes = {each.node.name: each.node for each in self.targets}

    def lines(self, aim: object) -> list[int]:
        """The positions of the faults that a node, or a (node, state), stands for."""
        if self.by_state and aim in self.labels:
            return [self.labels.index(aim)]
        given = Target.of(self.model.nodes, aim)
        return [
            line
            for line, each in enumerate(self.targets)
            if each.node.name == given.node.name and (each.states & given.states).any()
        ]

    def beliefs(self, of: Callable[[str], Floats]) -> Floats:
        return np.stack([of(each.node.name) @ each.states for each in self.targets], axis=-1)

    def of_states(self, codes: Callable[[str], Array]) -> Marks:
        marks = [np.append(each.states, -1)[codes(each.node.name)] for each in self.targets]
        return np.stack(marks, axis=-1).astype(np.int8)


class Column(NamedTuple):
    title: str
    cells: Array
    place: Callable[[int], str]


class Samples(NamedTuple):
    """Some samples to be labelled. Cases have no times."""

    title: str
    length: int
    column: Callable[[str], Column]
    stamps: Array | None = None
    ticks: Array | None = None


def marks_of(truth: object, watched: Watched, samples: Samples) -> Marks:
    """`truth` is a column, or has for each fault that occurs a column, an onset or intervals."""
    every = list(range(len(watched.targets)))
    if isinstance(truth, str):
        return _from_labels(samples.column(truth), watched, every)
    if not isinstance(truth, Mapping):
        raise AnticipError(
            f"The truth of {samples.title} must be a column's name, or a dict such as "
            f"{{{watched.labels[0]!r}: (start, end)}}; got {truth!r:.80}. For no fault, give {{}}."
        )
    marks = np.zeros((samples.length, len(every)), np.int8)
    for aim, when in truth.items():
        if not (lines := watched.lines(aim)):
            continue
        if isinstance(when, str) and not re.match(r"\d[\d.]*\s*[a-z]+$|\d{4}-\d\d", when):
            marks[:, lines] = _from_labels(samples.column(when), watched, lines)
        elif len(lines) > 1:
            raise _which_state(f"{samples.title}: truth= says when {aim} is unhealthy", watched)
        else:
            marks[_within(when, samples, aim), lines[0]] = 1
    return marks


def _which_state(said: str, watched: Watched) -> AnticipError:
    return EvidenceError(
        f"{said}, but not which of {listing(watched.labels)} it is. "
        "Name that, or score a single belief with target=."
    )


def _from_labels(column: Column, watched: Watched, lines: list[int]) -> Marks:
    """A blank is no fault where only faults are labelled, and is otherwise not known."""
    codes, cells = pd.factorize(column.cells)
    reader = _Labels(watched, lines, column.title)
    marks, blank = np.zeros((len(cells) + 1, len(lines)), np.int8), [len(cells)]
    says_healthy = False
    for code, cell in enumerate(cells.tolist()):
        try:
            present = reader.present(as_text(tidy(cell)))
        except AnticipError as error:
            raise EvidenceError(f"{column.place(int((codes == code).argmax()))}: {error}") from None
        if present is None:
            blank.append(code)
            marks[code] = -1
        else:
            marks[code] = np.isin(lines, present)
            says_healthy |= not present
    empty = [code for code in blank if code == len(cells) or not str(cells[code]).strip()]
    marks[empty] = -says_healthy
    return marks[codes]


class _Labels:
    def __init__(self, watched: Watched, lines: list[int], title: str) -> None:
        self._watched, self._lines, self._nodes = watched, lines, node_names(watched.model)
        nodes = {watched.targets[line].node.name for line in lines}
        self._sole = watched.nodes[min(nodes)] if len(nodes) == 1 else None
        self._states = state_names(self._sole) if self._sole else None
        self._is_own = self._sole is not None and self._sole.name in self._nodes.fitting(title)

    def _state(self, node: Node, text: str, number: float | None) -> str | None:
        """Where the healthy state is "yes" or 1, a label of 1 could mean either thing."""
        state = self._states.find(text) if self._states else None
        words = {fold(text), fold(node.healthy)}
        if meaning(node.healthy) != 1 or number not in (0, 1) or words & {"on", "off"}:
            return state
        if self._is_own:
            return state or next((x for x in node.states if meaning(x) == number), None)
        if state is not None:
            raise EvidenceError(
                f"{text!r} may say whether there is a fault, or be a state of {node.name}, which "
                f"is healthy as {node.healthy!r}. If the column holds its states, title it "
                f"{node.name!r}. If not, write {node.name!r} for a fault and 'no fault' for none."
            )
        return None

    def present(self, text: str) -> list[int] | None:
        """The faults that a label names, or None for a blank. -1 is one that isn't scored."""
        watched, number = self._watched, meaning(text.replace(",", "."))
        if self._sole and (state := self._state(self._sole, text, number)) is not None:
            return watched.lines((self._sole.name, state))
        if number is not None and np.isnan(number):
            return None
        # "off" reads as 0 and "on" as 1, but either may be the fault.
        if fold(text) in (*HEALTHY_NAMES, "no fault") or (number == 0 and fold(text) != "off"):
            return []
        if number == 1 and fold(text) != "on":
            if len(self._lines) > 1:
                raise _which_state(f"{text!r} says that there is a fault", watched)
            return self._lines
        found = []
        for part in [text] if self._nodes.find(text) else re.split(r"[;,+|&]", text):
            if (name := self._nodes.find(part)) is None:
                known = [*(self._sole.states if self._sole else ()), *watched.nodes]
                raise EvidenceError(
                    f"the label {part.strip()!r:.80} is not 0, 1 or one of {listing(known)}."
                    + (suggestion(part, known) or " Rename it, or blank it.")
                )
            if len(lines := watched.lines(name)) > 1:
                raise _which_state(f"{text!r} names a node", watched)
            found += lines or [-1]
        return found


def _within(when: Any, samples: Samples, aim: object) -> NDArray[np.bool_]:
    """An onset lasts to the end of the run. An interval includes its start and not its end."""
    if samples.stamps is None:
        raise AnticipError(f"Cases have no times, so the truth of {aim} must be a column's name.")
    spans = when if isinstance(when, list | tuple) else [(when, None)]
    if spans and not isinstance(spans[0], list | tuple):
        spans = [spans]
    inside = np.zeros(samples.length, bool)
    for span in spans:
        if not isinstance(span, Sequence) or len(span) != 2:
            raise AnticipError(f"An interval of {aim} must be (start, end), not {span!r:.80}.")
        covered = _reached(span[0], samples)
        if span[1] is not None:
            covered &= ~_reached(span[1], samples)
        if not covered.any():
            raise EvidenceError(
                f"{samples.title}: no sample lies in the interval {tuple(span)} of {aim}. "
                f"The stamps run from {samples.stamps[0]} to {samples.stamps[-1]}. "
                "Correct it, or leave it out."
            )
        inside |= covered
    return inside


def _reached(moment: Any, samples: Samples) -> NDArray[np.bool_]:
    stamps, ticks = samples.stamps, samples.ticks
    assert stamps is not None
    assert ticks is not None
    if isinstance(moment, Real) and np.isfinite(float(moment)):
        numeric = stamps.dtype.kind not in "Mm"
        return np.asarray(stamps >= moment if numeric else ticks >= float(moment) * SECOND)
    if isinstance(moment, timedelta) or re.fullmatch(r"[\d.]+\s*[a-z]+", str(moment)):
        return np.asarray(ticks >= duration_ticks(moment, "truth"))
    try:
        stamp = pd.Timestamp(moment)
    except (TypeError, ValueError):
        stamp = None
    if stamp is None or pd.isna(stamp) or stamps.dtype.kind != "M":
        raise AnticipError(
            f"{samples.title}: {moment!r:.80} is not a time in this run. Give one like its first "
            f"stamp, {stamps[0]}, or a time since then, such as '90s'."
        )
    return np.asarray(stamps >= stamp.to_datetime64())
