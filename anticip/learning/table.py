"""The one reader of tables of cases: a case a row, a node a column."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.errors import (
    AnticipError,
    AnticipWarning,
    EvidenceError,
    FileError,
    listing,
    suggestion,
)
from anticip.learning.arff import read_arff
from anticip.learning.matching import Names, node_names, state_names
from anticip.learning.units import is_unit
from anticip.model.casebase import CaseBase, Part
from anticip.model.model import Model
from anticip.model.node import Node
from anticip.tables import Sheet, Source, as_text, choose_sheet, fold, read_sheets, readings
from anticip.tables.cells import tidy

Codes = NDArray[np.signedinteger[Any]]
Cases = Source | CaseBase | Sheet
_EMPTY = frozenset({"", "?"})
# "none" and "nil" are left out: they may as well mean that nothing was wrong.
_USUALLY_EMPTY = frozenset({"na", "n/a", "#n/a", "n.a", "nan", "<na>", "null", "*", "-", "–", "—"})
_HEADER_ROWS = 50


@dataclass(frozen=True)
class CaseTable:
    """Both frames have a row for each case, labelled by its line or row in the file."""

    states: pd.DataFrame
    """A categorical column for each node that has one. `ac.infer` takes it as it is."""
    others: pd.DataFrame
    """The columns that are not nodes, as they were read."""
    title: str
    place: Callable[[int], str]
    """Where the case at this position is, for a message."""

    def codes(self, names: Iterable[str]) -> Codes:
        """The position of each state, or -1, with axes (node, case)."""
        names, columns = list(names), self.states
        codes = np.full((len(names), len(columns)), -1, np.int16)
        for row, name in enumerate(names):
            if name in columns:
                codes[row] = columns[name].cat.codes
        return codes

    def other(self, title: str, keyword: str) -> pd.Series:
        """The column, not a node's, that a keyword names."""
        titles = [str(each) for each in self.others.columns]
        if (found := Names(zip(titles, titles, strict=True)).find(title)) is None:
            raise EvidenceError(
                f"{keyword}={title!r} must name a column of {self.title} that is not a node. "
                f"Those are {listing(titles) or 'none'}.{suggestion(title, titles)}"
            )
        return self.others.iloc[:, titles.index(found)]

    def warn_of_others(self, model: Model, used: Iterable[object] = ()) -> None:
        """Say which columns are left out, since one may be a misspelt node."""
        if titles := [title for title in self.others.columns if title not in list(used)]:
            absent = [name for name in model.nodes if name not in self.states]
            hint = next(filter(None, (suggestion(title, absent) for title in titles[:20])), "")
            message = f"{self.title}: no node is called {listing(titles)}, so left out.{hint}"
            warnings.warn(message, AnticipWarning, stacklevel=3)


class _Raw(NamedTuple):
    frame: pd.DataFrame
    title: str
    place: Callable[[int], str]


def read_table(
    source: Cases,
    model: Model | None = None,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
) -> CaseTable:
    """Read cases from a DataFrame, a CSV file, a spreadsheet, an ARFF file or `model.cases`.

    With a model, columns become its nodes and cells its states, whatever their case or spacing.
    Without one, each column is a node whose states are the values in it.

    A blank, "?" and the texts in `missing` are not observed. With a model, nor are "NA", "*" and
    their like, unless the node has such a state.
    """
    nodes = None if model is None else node_names(model)
    raw = _raw(source, model, nodes, sheet, encoding)
    is_list = isinstance(missing, Iterable) and not isinstance(missing, str)
    marks = {fold(tidy(mark)) for mark in (missing if is_list else [missing])}
    columns: dict[str, pd.Categorical] = {}
    titles: dict[str, object] = {}
    others = []
    for position, (title, column) in enumerate(raw.frame.items()):
        try:
            name = nodes.find(title) if nodes else as_text(tidy(title))
        except EvidenceError as error:
            raise EvidenceError(f"{raw.title}: the column {error}") from None
        if not name:
            others.append(position)
        elif name in columns:
            raise EvidenceError(
                f"{raw.title}: columns {titles[name]!r} and {title!r} are both {name}. Keep one."
            )
        else:
            titles[name] = title
            codes, values = _distinct(column, f"{raw.title}, column {title!r}")
            if model is None:
                columns[name] = _as_found(column, codes, values, marks)
            else:
                columns[name] = _as_states(model.nodes[name], codes, values, marks, raw.place)
    if not columns:
        raise EvidenceError(
            f"{raw.title} has no column that is a node. Its columns are "
            f"{listing(raw.frame.columns) or 'none'}. Put the nodes' names in the first row"
            + (f": {listing(model.nodes)}." if model else ".")
        )
    states = pd.DataFrame(columns, raw.frame.index)
    return CaseTable(states, raw.frame.iloc[:, others], raw.title, raw.place)


def _distinct(column: pd.Series, where: str) -> tuple[Codes, list[Any]]:
    if isinstance(column.array, pd.Categorical):
        return column.array.codes, column.array.categories.tolist()
    try:
        codes, values = column.factorize()
    except TypeError:
        raise EvidenceError(f"{where} holds lists. Each cell must be a state, or empty.") from None
    return codes, values.tolist()


def _recoded(codes: Codes, found: Sequence[str | None], states: Sequence[str]) -> pd.Categorical:
    positions: dict[str | None, int] = {state: index for index, state in enumerate(states)}
    lookup = np.array([positions.get(state, -1) for state in (*found, None)])
    categories: Any = pd.Index(states)
    return pd.Categorical.from_codes(lookup[codes], categories, validate=False)


def _as_states(
    node: Node, codes: Codes, values: list[Any], marks: set[str], place: Callable[[int], str]
) -> pd.Categorical:
    if not marks and tuple(values) == node.states:
        return _recoded(codes, values, node.states)
    names = state_names(node)
    found: list[str | None] = []
    for code, value in enumerate(values):
        folded = fold(tidy(value))
        try:
            state = None if folded in marks else names.find(value)
            if state is None and folded not in marks | _EMPTY | _USUALLY_EMPTY:
                shown = as_text(tidy(value))
                raise EvidenceError(
                    f"{node.name} has no state {shown!r:.80}. "
                    f"Its states are {listing(node.states)}."
                    + (suggestion(shown, node.states) or " If it means not observed, blank it.")
                )
        except AnticipError as error:
            if (used := codes == code).any():
                raise EvidenceError(f"{place(int(used.argmax()))}: {error}") from None
            state = None
        found.append(state)
    return _recoded(codes, found, node.states)


def _as_found(
    column: pd.Series, codes: Codes, values: list[Any], marks: set[str]
) -> pd.Categorical:
    """A categorical column keeps its states and their order. Others are sorted, numbers by size."""
    texts = [str(v) if isinstance(v, bool) else as_text(tidy(v)) for v in values]
    if isinstance(column.dtype, pd.CategoricalDtype):
        states = [text for text in dict.fromkeys(texts) if fold(text) not in marks | _EMPTY]
        return _recoded(codes, texts, states)
    usual: dict[str, str] = {}  # "ok" and "OK" are one state, spelt the commoner way
    for code in np.argsort(-np.bincount(codes + 1, minlength=len(texts) + 1)[1:], kind="stable"):
        usual.setdefault(fold(texts[code]), texts[code])
    usual = {key: text for key, text in usual.items() if key not in marks | _EMPTY}
    if doubtful := [text for key, text in usual.items() if key in _USUALLY_EMPTY]:
        warnings.warn(
            f"{listing(doubtful)} is taken as a state. "
            f"If it means not observed, pass missing={doubtful!r}.",
            AnticipWarning,
            stacklevel=4,
        )
    states = sorted(usual.values(), key=_natural)
    return _recoded(codes, [usual.get(fold(text)) for text in texts], states)


def _natural(text: str) -> tuple[float, str]:
    return next(iter(readings(text).values()), (np.inf,))[0], fold(text)


def _raw(
    source: Cases,
    model: Model | None,
    nodes: Names | None,
    sheet: str | int | None,
    encoding: str | None,
) -> _Raw:
    source = _kept(source) if isinstance(source, CaseBase) else source
    if isinstance(source, pd.DataFrame):
        labels = source.index
        return _Raw(source, "The cases", lambda row: f"Case {labels[row : row + 1].tolist()[0]!r}")
    if isinstance(source, str | os.PathLike) and (path := Path(source)).suffix.lower() == ".arff":
        return _Raw(
            read_arff(path, encoding), path.name, lambda row: f"{path.name}, case {row + 1}"
        )
    sheets = [source] if isinstance(source, Sheet) else read_sheets(source, encoding=encoding)
    chosen = choose_sheet(sheets, sheet, lambda each: header_of(each, nodes)[0] > 0, "cases")
    raw = _from_sheet(chosen, header_of(chosen, nodes)[1])
    is_start = chosen.number(0) == 1  # and not a later piece of a stream
    if not (is_start and _starts_with_units(raw.frame, model, nodes)):
        return raw
    message = f"{raw.place(0)} is taken as a row of units, and left out."
    warnings.warn(message, AnticipWarning, stacklevel=4)
    return _Raw(raw.frame.iloc[1:], raw.title, lambda position: raw.place(position + 1))


def _starts_with_units(frame: pd.DataFrame, model: Model | None, nodes: Names | None) -> bool:
    """Whether all that the first row holds may be units, and none of it is a state."""
    columns = frame.head(_HEADER_ROWS).to_numpy().T.tolist() if len(frame) else []
    for title, (cell, *below) in zip(frame.columns, columns, strict=False):
        if cell == "":
            continue
        if not is_unit(cell, below):
            return False
        if model is None or nodes is None:
            if cell in below:
                return False
        elif any(state_names(model.nodes[name]).fitting(cell) for name in nodes.fitting(title)):
            return False
    return bool(columns)


def _kept(cases: CaseBase) -> pd.DataFrame:
    """A model's own cases, in which what was confirmed counts as seen."""
    columns: dict[str, NDArray[np.object_]] = {}
    parts: list[Part] = ["findings", "confirmed"]
    for part in parts:
        for node, state in cases.terms(part):
            if node not in columns:
                columns[node] = np.full(len(cases), None)
            columns[node][cases.column(part, (node, state))[0]] = state
    return pd.DataFrame(columns, cases.names)


def header_of(sheet: Sheet, nodes: Names | None) -> tuple[int, int]:
    """How many nodes the header names, and its row: titles and notes may come before it."""

    def scored() -> Iterator[tuple[int, int]]:
        for row in islice(sheet.used_rows(), _HEADER_ROWS):
            cells = [cell for cell in sheet.rows[row] if cell != ""]
            if nodes:
                yield len({name for cell in cells for name in nodes.fitting(cell)[:1]}), row
            else:
                yield len(cells), row

    scores = list(scored())
    most = max((score for score, _ in scores), default=0)
    # Without a model, the header may lack one title: that of the row labels.
    least = most if nodes or most < 3 else most - 1
    return next((each for each in scores if each[0] >= least), (0, 0))


def _from_sheet(sheet: Sheet, header: int) -> _Raw:
    if not any(True for _ in sheet.used_rows()):
        raise FileError(f"{sheet.title} is empty. Choose another sheet.")
    titles = sheet.rows[header]
    # A line of bare separators is as likely to be spacing as a case, and would say nothing.
    rows = [row for row in sheet.used_rows(header + 1) if sheet.rows[row] != titles]
    for row, why in sheet.ragged(header).items():
        raise sheet.error(row, None, f"this {why}. Give each column a field, even an empty one.")
    sheet.require_results(header, range(sheet.width))
    cells = np.array([sheet.rows[row] for row in rows], object).reshape(len(rows), sheet.width)
    kept = [c for c, title in enumerate(titles) if title != "" or (cells[:, c] != "").any()]
    frame = pd.DataFrame(
        cells[:, kept],
        pd.Index([sheet.number(row) for row in rows], name="line" if sheet.lines else "row"),
        [as_text(titles[column]) for column in kept],
        dtype=object,
    )
    return _Raw(frame, sheet.title, lambda position: sheet.place(rows[position]))
