"""The columns of a table of cases: which hold findings, causes, names and notes."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.errors import AnticipError, EvidenceError, listing, suggestion
from anticip.inference.choices import named
from anticip.learning.matching import Names, node_names, state_names
from anticip.learning.table import CaseTable
from anticip.model import Model
from anticip.model.case import Term
from anticip.model.casebase import free_names
from anticip.model.keywords import text
from anticip.tables import Source, as_text, fold
from anticip.tables.cells import tidy

_TITLES = {
    "name": ("case", "name", "case name", "id", "case id", "ticket"),
    "cause": ("confirmed", "confirmed cause", "cause", "root cause", "diagnosis", "fault"),
    "solution": ("solution", "fix", "repair", "remedy", "action", "corrective action"),
    "notes": ("notes", "note", "comments", "comment", "remarks"),
    "synthetic": ("synthetic",),
}
_NO_CAUSE = {"", "?", "-", "–", "—", "na", "n/a", "none", "unknown", "nff", "no fault found"}
_YES, _NO = {"true", "yes", "y", "1", "x"}, {"false", "no", "n", "0", ""}
_Read = TypeVar("_Read")
States = dict[str, NDArray[np.int16]]  # for each node, each case's state, or -1


@dataclass
class Reader:
    """Reads the columns that are no nodes. `used` lists the titles that it understood."""

    model: Model
    table: CaseTable
    chosen: Mapping[str, str] | None
    missing: Iterable[str]

    def __post_init__(self) -> None:
        self.used: list[object] = []
        self._no_cause = _NO_CAUSE | {fold(tidy(mark)) for mark in self.missing}
        self._nodes = node_names(self.model)
        faults = [node for node in self.model.nodes.values() if node.is_health]
        pairs = [(state, node.name) for node in faults for state in node.states]
        counts = Counter(state for state, _ in pairs)
        self._owners = Names(pair for pair in pairs if counts[pair[0]] == 1)
        self._states = cache(lambda name: state_names(self.model.nodes[name]))
        if not isinstance(self.chosen, Mapping | None) or set(self.chosen or ()) - set(_TITLES):
            raise AnticipError(
                f"columns= must map some of {listing(_TITLES)} to titles, not {self.chosen!r:.80}."
            )

    def _column(self, field: str) -> "pd.Series[str] | None":
        if self.chosen and field in self.chosen:
            column = self.table.other(self.chosen[field], f"columns[{field!r}]")
        else:
            usual = Names((title, title) for title in _TITLES[field])
            others = self.table.others.items()
            fitting = [each for title, each in others if usual.fitting(title)]
            if not fitting:
                return None
            column = fitting[0]
        self.used.append(column.name)
        return column

    def _each(
        self, column: "pd.Series[str]", read: Callable[[str], _Read]
    ) -> tuple[NDArray[np.intp], list[_Read]]:
        """A code for each cell, and what each code reads as. Each distinct cell is read once."""
        cells = column.astype(object).where(column.notna(), "")
        codes, values = pd.factorize(cells.map(lambda c: c if isinstance(c, str) else _text(c)))
        found = []
        for code, value in enumerate(values):
            try:
                found.append(read(value.strip()))
            except AnticipError as error:
                place = self.table.place(int(np.argmax(codes == code)))
                raise EvidenceError(f"{place}, column {column.name!r}: {error}") from None
        return codes, found

    def texts(self, field: str) -> list[str]:
        if (column := self._column(field)) is None:
            return [""] * len(self.table.states)
        codes, found = self._each(column, lambda cell: text(cell, "The cell"))
        return [found[code] for code in codes.tolist()]

    def marks(self) -> NDArray[np.bool_]:
        if (column := self._column("synthetic")) is None:
            return np.zeros(len(self.table.states), bool)
        codes, found = self._each(column, _is_yes)
        return np.array(found, bool)[codes]

    def names(self, source: Source) -> list[str]:
        """From a column or the index, else by the file, so that a second reading adds nothing."""
        given = self.texts("name")
        labels = self.table.states.index
        if not any(given) and all(isinstance(label, str) for label in labels):
            given = [text(label.strip(), "A case's name") for label in labels]
        rows: dict[str, int] = {}
        for row, name in enumerate(given):
            if name and rows.setdefault(name, row) != row:
                raise EvidenceError(
                    f"{self.table.place(row)}: there are two cases named {name!r}. Rename one, or "
                    "give that column another title."
                )
        if isinstance(source, str | os.PathLike):
            made = free_names(rows, 1, f"{Path(source).stem} ")
        else:
            made = free_names({*rows, *self.model.cases.names}, len(self.model.cases) + 1)
        return [name or next(made) for name in given]

    def states(self, confirmed: str | Iterable[str] | None) -> tuple[States, States]:
        """The findings, and what was confirmed."""
        nodes, titles = self.model.nodes, list(self.table.states)
        seen: States = dict(zip(titles, self.table.codes(titles), strict=True))  # type: ignore[arg-type]
        told = self._told()
        if confirmed is None:  # a table that says what was confirmed has findings in the rest
            listed = [name for name in seen if nodes[name].is_health and not told]
        else:
            listed = [node.name for node in named(self.model, confirmed, "confirmed=")]
        if absent := [name for name in listed if name not in seen]:
            raise EvidenceError(f"{self.table.title} has no column for {listing(absent)}. Add one.")
        found = {name: seen.pop(name) for name in listed}
        for (name, state), rows in told:
            codes = found.setdefault(name, np.full(len(self.table.states), -1, np.int16))
            index = nodes[name].index(state)
            for held in (codes[rows], seen.get(name, codes)[rows]):
                if len(clash := rows[(held >= 0) & (held != index)]):
                    raise EvidenceError(
                        f"{self.table.place(int(clash[0]))}: {name} is confirmed as "
                        f"{state!r}, and is in another state too. Keep one."
                    )
            codes[rows] = index
        return seen, found

    def _told(self) -> list[tuple[Term, NDArray[np.intp]]]:
        """What the columns of causes confirm, and in which rows."""
        read = []
        if (column := self._column("cause")) is not None:
            read.append(self._each(column, self._causes))
        for title, column in self.table.others.items():
            prefixed = re.fullmatch(r"(?i)confirmed[ _:]+(.+)", str(title).strip())
            if prefixed and title not in self.used and (name := self._nodes.find(prefixed[1])):
                self.used.append(title)
                read.append(self._each(column, partial(self._state, name)))
        holders = defaultdict[Term, list[int]](list)
        for codes, found in read:
            rows = np.flatnonzero(np.array([*map(bool, found)], bool)[codes])
            for row, code in zip(rows.tolist(), codes[rows].tolist(), strict=True):
                for term in found[code]:
                    holders[term].append(row)
        return [(term, np.array(rows)) for term, rows in holders.items()]

    def _state(self, name: str, cell: str) -> list[Term]:
        state = self._states(name).find(cell)
        if state is None and fold(cell) in self._no_cause:
            return []
        node = self.model.nodes[name]
        return [(name, state or node.states[node.index(cell)])]

    def _causes(self, cell: str) -> list[Term]:
        """A fault, `node=state`, or a state that only one fault has; or a list of those."""
        if name := self._nodes.find(cell):
            node = self.model.nodes[name]
            if len(node.states) != 2:
                raise EvidenceError(
                    f"{name} has the states {listing(node.states)}. Say which, as in "
                    f"'{name}={node.states[-1]}'."
                )
            return [(name, node.states[1 - node.axis.healthy])]
        if fold(cell) in self._no_cause:
            return []
        left, _, right = cell.partition("=")
        if right and (name := self._nodes.find(left.strip())) and self._states(name).fitting(right):
            return self._state(name, right.strip())
        if len(owners := self._owners.fitting(cell)) == 1:
            return self._state(owners[0], cell)
        for separator in (each for each in "\n;,+" if each in cell):
            return [term for part in cell.split(separator) for term in self._causes(part.strip())]
        if right and name:
            return self._state(name, right.strip())
        raise EvidenceError(
            f"{cell!r:.80} names no fault of the model."
            + (suggestion(cell, self.model.nodes) or " Write a node, or node=state, or blank it.")
        )


def _text(cell: object) -> str:
    return as_text(tidy(cell))


def _is_yes(cell: str) -> bool:
    if fold(cell) not in _YES | _NO:
        raise EvidenceError(f"{cell!r:.80} is neither yes nor no.")
    return fold(cell) in _YES
