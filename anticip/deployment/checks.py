"""`check`: what would keep a model from doing its job."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple, Unpack, get_args

import numpy as np
import pandas as pd

from anticip.deployment.reach import reachable
from anticip.errors import AnticipError, ImpossibleEvidence, TooWide, listing, suggestion
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Lifetime, Model, Node
from anticip.model.keywords import names
from anticip.model.watch import binding_name
from anticip.monitors.evaluator import CHUNK
from anticip.monitors.program import Program
from anticip.monitors.recording import Recording
from anticip.monitors.stretches import Stretch, Stretches
from anticip.monitors.syntax import quote
from anticip.monitors.telemetry import Options, Signals, check_options
from anticip.tables.inflow import Stream
from anticip.telemetry.loop import UNTIMED
from anticip.telemetry.solver import unit_of
from anticip.troubleshooting.testability import testability

Kind = Literal["placeholder", "unreachable", "signal", "unbound", "undetected", "unused", "skipped"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_NOTES = ("unused", "skipped")
_SHOWN = 40


class Problem(NamedTuple):
    """`place` is a node, a monitor or a signal, and `source` the row that a node came from."""

    kind: Kind
    place: str
    text: str
    remedy: str
    source: str = ""

    @property
    def level(self) -> str:
        return "note" if self.kind in _NOTES else "problem"

    @property
    def where(self) -> str:
        return f"{self.place} ({self.source})" if self.source else self.place

    def __str__(self) -> str:
        return f"{self.kind}: {self.where}: {self.text} {self.remedy}"


@dataclass(frozen=True, repr=False)
class Check:
    """`problems` need a remedy, and `notes` may. Iterating gives both."""

    name: str
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Problem]:
        return iter(self.problems + self.notes)

    @property
    def title(self) -> str:
        counts = {"problem": len(self.problems), "note": len(self.notes)}
        said = [f"{n or 'no'} {what}{'s' * (n != 1)}" for what, n in counts.items()]
        return f"Check of {self.name!r}: {' and '.join(said[: 1 + bool(self.notes)])}."

    def to_pandas(self) -> pd.DataFrame:
        rows = [(each.level, *each) for each in self]
        return pd.DataFrame(rows, columns=["level", *Problem._fields])

    def _rest(self) -> list[str]:
        more = len(self.problems + self.notes) - _SHOWN
        return [f"... and {more:,} more, which to_pandas() lists."] * (more > 0)

    def __repr__(self) -> str:
        return "\n  ".join([self.title, *map(str, list(self)[:_SHOWN]), *self._rest()])

    def _repr_html_(self) -> str:
        def row(each: Problem) -> str:
            colour = "--jp-warn-color0" if each.level == "problem" else "--jp-ui-font-color2"
            kind = f'<b style="color:var({colour})">{each.kind}</b>'
            cells = kind, *map(escape, (each.where, each.text, each.remedy))
            return f"<tr>{''.join(f'<td {left}>{cell}</td>' for cell in cells)}</tr>"

        left = 'style="text-align:left;vertical-align:top"'
        rows = "".join(map(row, list(self)[:_SHOWN]))
        return shielded(
            f"<p>{escape(self.title)}</p>"
            f'<table style="margin-left:0;table-layout:auto">{rows}</table>'
            f"{''.join(self._rest())}"
        )


def check(
    model: Model,
    signals: Signals | Stream | None = None,
    *,
    ignore: Iterable[str] | str = (),
    **options: Unpack[Options],
) -> Check:
    """Placeholder numbers, unreachable states, unbound tests and faults that no test can see.

    With `signals`, a table or a path with the keywords of `replay`, also each signal that it lacks
    or never measures, and what would stop its replay. `ignore` lists kinds to leave out.
    """
    check_question("check", model)
    check_options(options)
    ignored = (ignore,) if isinstance(ignore, str) else names(ignore, "kind", "ignore=")
    for kind in set(ignored).difference(KINDS):
        hint = suggestion(kind, KINDS)
        raise AnticipError(f"There is no check {kind!r}. They are {listing(KINDS)}.{hint}")
    if options and signals is None:
        raise AnticipError(f"Give the signals that {listing(options)} is for, or leave it out.")
    model = model.copy()
    checks: dict[Kind, Iterator[Problem]] = {
        "placeholder": _placeholders(model),
        "unreachable": _unreachable(model),
        "signal": _signals(model, signals, options),
        "unbound": _unbound(model),
        "undetected": _undetected(model),
        "unused": _unused(model),
    }
    wanted = (each for kind, found in checks.items() if kind not in ignored for each in found)
    found = [each for each in wanted if each.kind not in ignored]
    problems, notes = (tuple(x for x in found if x.level == level) for level in ("problem", "note"))
    return Check(model.name, problems, notes)


def _at(node: Node, kind: Kind, text: str, remedy: str) -> Problem:
    return Problem(kind, node.name, text, remedy, node.source)


def _placeholders(model: Model) -> Iterator[Problem]:
    for node in model.nodes.values():
        if node.placeholder:
            remedy = "Give real ones with model.update, or accept them with placeholder=False."
            yield _at(node, "placeholder", "Its numbers are only stand-ins.", remedy)


def _unreachable(model: Model) -> Iterator[Problem]:
    layout = Layout(model.nodes.values())
    marks, complete = reachable(layout)
    lacking = {name for name, own in zip(layout.nodes, marks, strict=True) if not own.all()}
    for node, own in zip(layout.nodes.values(), marks, strict=True):
        if node.name not in lacking:
            continue
        states = [state for state, can in zip(node.states, own, strict=True) if not can]
        if causes := [name for name in (*node.parents, *node.drivers) if name in lacking]:
            remedy = f"Start with the unreachable states of {listing(dict.fromkeys(causes))}."
        elif isinstance(node.dynamics, Lifetime):
            remedy = "Check its age against its curve, and give each fault a share in its table."
        elif node.dynamics:
            remedy = "Give it a move or a starting probability that leads there, or remove it."
        else:
            remedy = "Give it a probability above 0 in a case that can occur, or remove it."
        text = f"It can never be {listing(states).replace(' and ', ' or ')}."
        yield _at(node, "unreachable", text, remedy)
    if not complete:
        text = "It is too wide to find the states that only two parents together rule out."
        yield Problem("skipped", model.name, text, "Check its parts one by one.")


def _unbound(model: Model) -> Iterator[Problem]:
    """A model with no formulas at all is one whose tests are done by hand."""
    bindings = model.bindings
    if bindings or model.monitors:
        for node in model.nodes.values():
            if node.role == "test" and node.name not in bindings:
                text = "No monitor feeds this test, so a replay never observes it."
                remedy = "Bind it with model.bind, or if it is done by hand, ignore 'unbound'."
                yield _at(node, "unbound", text, remedy)


def _undetected(model: Model) -> Iterator[Problem]:
    nodes, bound = model.nodes, model.bindings
    faults = {name for name, node in nodes.items() if node.is_health}
    tests = [name for name, node in nodes.items() if node.role == "test" or name in bound]
    if not faults:
        text = "It has no faults, so there are none to detect."
        yield Problem("skipped", model.name, text, "Give some nodes the role 'fault' or 'cause'.")
        return
    try:
        found = testability(model, tests=[name for name in tests if name not in faults])
    except (TooWide, ImpossibleEvidence) as error:
        yield Problem("skipped", model.name, "Its faults' detection is not known.", str(error))
        return
    unseen = found.faults.loc[found.undetected]
    for name, state in zip(unseen["node"], unseen["state"], strict=True):
        if name not in tests:  # or a monitor observes it outright
            text = f"No test sees it when it is {state!r}{'' if found.exact else ' (approximate)'}."
            yield _at(nodes[name], "undetected", text, "Add a test that depends on it.")


def _unused(model: Model) -> Iterator[Problem]:
    """A monitor that reads a posterior is an alarm, which needs no other use."""
    watch = model.snapshot().watch
    program = watch.program()
    ends = [binding_name(node, state) for node, state, _ in watch.bound()]
    ends += [name for name in watch.monitors if program.needs(name).probabilities]
    used = set(ends).union(*(program.needs(name).formulas for name in ends))
    for name in watch.monitors:
        if name not in used:
            text = "This monitor feeds no node, so its verdict is only reported."
            yield Problem("unused", name, text, "Bind it with model.bind, or remove it.")


def _signals(model: Model, signals: Signals | Stream | None, options: Options) -> Iterator[Problem]:
    watch = model.snapshot().watch
    ages = any(node.dynamics for node in model.nodes.values())
    if watch and ages and unit_of(model.time_unit) is None:
        text = f"Its parts age by the {model.time_unit!r}, which time stamps cannot measure."
        yield Problem("signal", model.name, text, "Give it a time_unit such as 'hour'.")
    if signals is None:
        return
    if not watch:
        remedy = "Give it formulas with model.add_monitor and model.bind."
        yield Problem("signal", model.name, "It reads no signals.", remedy)
        return
    program = watch.program()
    log = _Survey(signals, program, options)
    try:
        log.run(ages)
    except AnticipError as error:
        if not log.title:
            raise
        if not log.absent:  # or the error is about the first of those
            yield Problem("signal", log.title, "Its replay would stop.", str(error))
        log.measured = set(program.signals)
    for name in program.signals:
        if name in log.absent:
            hint = suggestion(name, map(quote, log.spare))
            remedy = f"Add the column, or change the name in the formula.{hint}"
            text = f"{log.title} lacks this signal, which {_reader(program, name)} reads."
            yield Problem("signal", name, text, remedy)
        elif name not in log.measured:
            text = f"{log.title} has no value of it, so {_reader(program, name)} stays unknown."
            yield Problem("signal", name, text, "Check the sensor and the export.")


def _reader(program: Program, signal: str) -> str:
    return repr(program.places[program.inputs[signal]][0])


class _Survey:
    """One pass over a log, as its replay would read it."""

    def __init__(self, signals: Signals | Stream, program: Program, options: Options) -> None:
        self._signals, self._program, self._options = signals, program, options
        self.title, self.spare, self.absent = "", list[str](), list[str]()
        self.measured: set[object] = set()

    def _look(self, recording: Recording) -> None:
        if not self.title:
            found = {name: recording.find(name) for name in self._program.signals}
            self.absent = [name for name, column in found.items() if column is None]
            self.spare = [str(each) for each in recording.columns if each not in found.values()]
            self.title = recording.title

    def run(self, ages: bool) -> None:
        options: Options = {**self._options, "resample": None}  # which can only lose values
        log = Stretches(self._signals, self._program, options, CHUNK, True, self._look)
        for batch in log:
            if ages and not log.timed:
                raise AnticipError(UNTIMED)
            for each in batch:
                if isinstance(each, Stretch):
                    self.measured |= {k for k, v in each.columns.items() if not np.isnan(v).all()}
