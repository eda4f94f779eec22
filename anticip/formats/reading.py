"""What every reader of model files shares: limits, errors with a line, and the draft model."""

import itertools
import math
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np

from anticip.errors import AnticipWarning, FileError, ModelError, listing, suggestion
from anticip.model import FILE_TOLERANCE, Keywords, Model, Remark, Report
from anticip.model.distributions import Floats, check_table_size
from anticip.model.report import RemarkKind
from anticip.saving import read_file

FilePath = str | os.PathLike[str]

MAX_BYTES = 2**28
MAX_NESTING = 100
MAX_NUMBERS = 2**26  # in all the tables of a file, since a short line can stand for a large table
MAX_ALL_STATES = 2**21  # likewise: a count can stand for their names
DIAGNOSIS_ROLES = {"target": "fault", "observation": "test"}  # of GeNIe and SamIam

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


class Unreadable(FileError):
    """A fault in a file's content. `opened` puts the file's name in front."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Source:
    """A file's name and content."""

    name: str
    data: bytes
    encoding: str | None = None

    def text(self) -> str:
        try:
            text = self.data.decode(self.encoding or "utf-8-sig")
        except UnicodeError as error:
            raise Unreadable(
                f"this is not {self.encoding or 'UTF-8'} text. "
                "Save it as UTF-8, or pass its encoding, such as encoding='cp1252'.",
                self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
            ) from None
        except LookupError:
            raise Unreadable(f"there is no encoding {self.encoding!r}. Try 'cp1252'.") from None
        return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def opened(path: FilePath, encoding: str | None = None) -> Iterator[Source]:
    """Read a file, and name it in the errors that its content causes."""
    if not isinstance(path, str | os.PathLike):
        raise FileError(f"Expected a file's path, not a {type(path).__name__}.")
    data = read_file(path, MAX_BYTES)
    name = Path(path).name.encode(errors="replace").decode()  # a model keeps it, as text
    try:
        if not data.strip():
            raise Unreadable("the file is empty. Save or download it again.", 1)
        yield Source(name, data, encoding)
    except Unreadable as error:
        place = f", line {error.line}" if error.line else ""
        raise FileError(f"{name}{place}: {error}") from None


def warn_of_placeholders(model: Model, source: str) -> None:
    """A missing number may be a slip of the pen, so it gets more than a line in the report."""
    if unknown := [name for name, node in model.nodes.items() if node.placeholder]:
        warnings.warn(
            f"{source} gives no probabilities for {listing(unknown)}, so answers rest on "
            "placeholders. Give them with update, or merge a model that has them.",
            AnticipWarning,
            stacklevel=3,
        )


def shown(text: str) -> str:
    """Quote the start of some text for an error."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def numbers(words: Sequence[str], line: int | None) -> Floats:
    """Decimal numbers, without the other spellings that `float` allows, such as `nan`."""
    if not all(map(_NUMBER.fullmatch, set(words))):
        odd = next(word for word in words if not _NUMBER.fullmatch(word))
        raise Unreadable(f"{shown(odd)} is not a number. Write it like 0.25 or 1e-6.", line)
    return np.array(words, dtype=np.float64)


def number(word: str, line: int | None) -> float:
    return float(numbers([word.strip()], line)[0])


def intervals(levels: Sequence[str]) -> list[str]:
    """The names of the states of a discretised quantity."""
    return [f"{low} to {high}" for low, high in itertools.pairwise(levels)]


class Unmodelled:
    """Gathers the nodes that anticip has no meaning for, so that one error names them all."""

    def __init__(self) -> None:
        self._names: dict[str, list[str]] = {}
        self._line: int | None = None

    def add(self, kind: str, name: str, line: int) -> None:
        self._names.setdefault(kind, []).append(name)
        self._line = self._line or line

    def refuse(self) -> None:
        if self._names:
            each = (f"{kind} nodes {listing(names)}" for kind, names in self._names.items())
            raise Unreadable(
                f"anticip does not model {' and '.join(self._names)} nodes, and this file holds "
                f"the {'; the '.join(each)}. Remove them, or make them discrete chance nodes with "
                "tables, in the tool that wrote the file.",
                self._line,
            )


@dataclass
class Draft:
    """The nodes of a file as they are read, each with its line for the errors."""

    source: str
    about: dict[str, Any] = field(default_factory=dict)
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    lines: dict[str, int | None] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    _defined: set[str] = field(default_factory=set)
    _numbers: int = 0
    _states: int = 0

    def declare(self, name: str, line: int | None, **keywords: Any) -> dict[str, Any]:
        """Add a node, and return its keywords for more to be added."""
        if name in self.nodes:
            raise Unreadable(f"{shown(name)} is declared twice. Rename or remove one.", line)
        if not name.strip():
            raise Unreadable("a node has no name. Give it one.", line)
        if not len(states := keywords["states"]):
            raise Unreadable(f"{name} has no states. List them.", line)
        if len(set(states)) < len(states):  # now, since rows of tables are found by these names
            twice = Counter(states).most_common(1)[0][0]
            raise Unreadable(f"{name} lists the state {shown(twice)} twice. Keep one.", line)
        self._states += len(states)
        if self._states > MAX_ALL_STATES:
            message = f"the nodes are past the limit of {MAX_ALL_STATES:,} states in all."
            raise Unreadable(f"{message} Split the model.", line)
        self.nodes[name], self.lines[name] = keywords, line
        return keywords

    def states(self, name: str, line: int | None) -> list[str]:
        if name not in self.nodes:
            hint = suggestion(name, self.nodes) or " Declare it."
            raise Unreadable(f"there is no node {shown(name)}.{hint}", line)
        return cast(list[str], self.nodes[name]["states"])

    def family(self, name: str, parents: Sequence[str], line: int | None) -> tuple[int, ...]:
        """Give a node its parents, and return the shape that its table must have."""
        shape = tuple(len(self.states(each, line)) for each in (*parents, name))
        if name in self._defined:
            raise Unreadable(f"{name} has a second table. Remove one.", line)
        try:
            check_table_size(shape, name)
        except ModelError as error:
            raise Unreadable(str(error), line) from None
        self._numbers += math.prod(shape)
        if self._numbers > MAX_NUMBERS:
            raise Unreadable(
                f"the tables are past the limit of {MAX_NUMBERS:,} numbers in all. "
                "Split the model.",
                line,
            )
        self._defined.add(name)
        self.nodes[name]["parents"], self.lines[name] = parents, line
        return shape

    def table(self, name: str, parents: Sequence[str], values: Floats, line: int | None) -> None:
        """Give a node its table, as a run of numbers in which its own state varies fastest."""
        shape = self.family(name, parents, line)
        self.nodes[name]["table"] = shaped(values, shape, name, line)

    def placeholder(self, name: str, parents: Sequence[str], line: int) -> None:
        """Give a node its parents only, where the format lets the numbers wait."""
        self.family(name, parents, line)
        text = f"{name} has no numbers in the file, so its table is a uniform placeholder."
        self.remark("assumed", text, line, name)

    def remark(self, kind: RemarkKind, text: str, line: int | None, *names: str) -> None:
        self.remarks.append(Remark(kind, text, f"line {line}" if line else "", names))

    def require_tables(self) -> None:
        """A missing table is how a file that was cut short shows."""
        for name in self.nodes:
            if name not in self._defined:
                raise Unreadable(
                    f"{name} has no table. Add one, or check that the file is whole.",
                    self.lines[name],
                )

    def refuse_pyagrum_layout(self, remedy: str) -> None:
        """pyAgrum lays out XDSL and UAI tables against the formats' rules, first parent fastest.

        Both readings give valid tables, so nothing else would show the mistake.
        """
        for name, keywords in self.nodes.items():
            if (table := keywords.get("table")) is None:
                continue
            *parents, own = range(table.ndim)
            turned = table.reshape(*table.shape[-2::-1], -1).transpose(*parents[::-1], own)
            if not np.array_equal(table, turned):
                raise Unreadable(
                    "pyAgrum wrote this file, and it orders the rows of a table otherwise than "
                    f"the format says, so the table of {name} has two readings. Save it from "
                    f"pyAgrum as .bifxml. If the rows are in the standard order, {remedy}.",
                    self.lines[name],
                )

    def build(self) -> Model:
        about = {"name": Path(self.source).stem} | {k: v for k, v in self.about.items() if v}
        if self.remarks:
            about["report"] = Report(self.source, tuple(self.remarks))
        try:
            return Model.build(
                cast(dict[str, Keywords], self.nodes), tolerance=FILE_TOLERANCE, **about
            )
        except ModelError as error:
            raise Unreadable(str(error), self.lines.get(error.node or "")) from None


def shaped(values: Floats, shape: Sequence[int], name: str, line: int | None) -> Floats:
    if values.size != math.prod(shape):
        raise Unreadable(
            f"{name} needs {math.prod(shape):,} numbers here and has {values.size:,}. "
            "Check them against its states and its parents.",
            line,
        )
    return values.reshape(shape)
