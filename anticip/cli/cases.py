"""Cases from a file or a pipe, a batch at a time, and their beliefs."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from anticip.cli import arguments
from anticip.cli.answers import Answers
from anticip.cli.running import say
from anticip.errors import (
    AnticipError,
    AnticipWarning,
    EvidenceError,
    FileError,
    ImpossibleEvidence,
    listing,
    suggestion,
)
from anticip.inference.evidence import likelihood
from anticip.learning.matching import node_names
from anticip.learning.table import CaseTable, header_of, read_table
from anticip.model import Model
from anticip.monitors.tape import Array
from anticip.tables import choose_sheet, label_text
from anticip.tables.inflow import Inflow, inflow_of
from anticip.tables.pieces import Pieces
from anticip.tables.records import read_records
from anticip.temporal.look import infer

_BATCH_NUMBERS, _BATCH_ROWS = 2**19, 2**12
_EXPLAINED = 5  # impossible cases
_HEADER_LINES = 50


class Batch(NamedTuple):
    """`states` has a column for each node that is given. `place` names a case by its position."""

    labels: dict[str, Array]
    states: pd.DataFrame
    place: Callable[[int], str]


def batches(model: Model, options: argparse.Namespace) -> Iterator[Batch]:
    if options.cases is None:
        yield Batch({}, pd.DataFrame(index=[0]), lambda _: "The findings")
        return
    if Path(options.cases).suffix.lower() == ".arff":
        yield _of_table(read_table(options.cases, model, encoding=options.encoding), model, options)
        return
    count = 0
    with inflow_of(arguments.source(options.cases), options.encoding) as inflow:
        for batch in (_from_json if inflow.kind == "json" else _from_table)(inflow, model, options):
            count += len(batch.states)
            yield batch
    if not count:
        raise FileError(f"{inflow.file} has no cases. Give a header, and a case in each row.")


def _of_table(table: CaseTable, model: Model, options: argparse.Namespace) -> Batch:
    kept = [table.other(title, "keep") for title in options.keep]
    table.warn_of_others(model, [column.name for column in kept])
    labels = {str(table.states.index.name or "row"): table.states.index.to_numpy()}
    return Batch(_with_kept(labels, options.keep, kept), table.states, table.place)


def _with_kept(labels: dict[str, Array], titles: list[str], kept: list[Any]) -> dict[str, Array]:
    for title, column in zip(titles, kept, strict=True):
        cells = ["" if cell is None else label_text(cell) for cell in column]
        labels[title + "_" * (title in labels)] = np.array(cells, object)
    return labels


def _from_table(inflow: Inflow, model: Model, options: argparse.Namespace) -> Iterator[Batch]:
    names = node_names(model)
    if inflow.kind == "workbook":
        sheets = inflow.workbook()
        sheet = choose_sheet(sheets, options.sheet, lambda s: header_of(s, names)[0] > 0, "cases")
        yield _of_table(read_table(sheet, model), model, options)
        return
    pieces, begun = Pieces(inflow), False
    while (is_new := pieces.more()) or not begun:
        sheet = pieces.sheet()
        score, top = header_of(sheet, names)
        is_sure = score and top + 1 < len(sheet.rows)
        if begun or is_sure or not is_new or len(sheet.rows) > _HEADER_LINES:
            if not begun and next(sheet.used_rows(), None) is None:
                return
            yield _of_table(read_table(sheet, model), model, options)
            pieces.drop(sheet, top)
            begun = True


def _from_json(inflow: Inflow, model: Model, options: argparse.Namespace) -> Iterator[Batch]:
    """A value is any finding that JSON can spell: a state, or likelihoods."""
    nodes, lacking = model.nodes, set(options.keep)
    for rows, lines in read_records(inflow):
        titles = dict.fromkeys(title for row in rows for title in row)
        lacking -= titles.keys()
        for title in titles.keys() - nodes.keys() - set(options.keep):
            message = f"{inflow.file}: no node is called {title!r}, so left out."
            warnings.warn(message + suggestion(title, nodes), AnticipWarning, stacklevel=2)
        columns = {
            name: pd.Series([row.get(name) for row in rows], dtype=object)
            for name in titles
            if name in nodes
        }
        kept = [[row.get(title) for row in rows] for title in options.keep]
        yield Batch(
            _with_kept({"line": np.array(lines)}, options.keep, kept),
            pd.DataFrame(columns, pd.RangeIndex(len(rows))),
            partial(_line, inflow.file, lines),
        )
    if lacking:
        message = f"{inflow.file}: no case has {listing(sorted(lacking))}, so --keep kept nothing."
        warnings.warn(message, AnticipWarning, stacklevel=2)


def _line(file: str, lines: list[int], row: int) -> str:
    return f"{file}, line {lines[row]}"


class Diagnoser:
    """Goes on after an impossible case, which gets no beliefs."""

    def __init__(
        self, model: Model, nodes: list[str], evidence: dict[str, Any], keywords: dict[str, Any]
    ) -> None:
        self._model, self._nodes, self._evidence, self._keywords = model, nodes, evidence, keywords
        self._width = sum(len(model.nodes[name].states) for name in nodes)
        every = sum(len(node.states) for node in model.nodes.values())
        self._size, self._explained = max(1, min(_BATCH_ROWS, _BATCH_NUMBERS // every)), 0

    def answers(self, batch: Batch) -> Iterator[Answers]:
        states = batch.states.reset_index(drop=True)
        for name, finding in self._evidence.items():
            if name in states:
                message = f"--evidence stands in place of the cases' own findings on {name}."
                warnings.warn(message, AnticipWarning, stacklevel=2)
            states[name] = pd.Series([finding] * len(states), dtype=object)
        for start in range(0, len(states), self._size):
            cases = states.iloc[start : start + self._size]
            count = len(cases)
            found = Answers(
                {name: each[start : start + count] for name, each in batch.labels.items()},
                np.full((count, self._width), np.nan),
                np.full(count, -np.inf),
                np.zeros(count),
                np.ones(count, bool),
            )
            while len(cases):
                try:
                    self._fill(found, cases.index.to_numpy() - start, cases)
                    break
                except ImpossibleEvidence as error:
                    cases = self._without(cases, error, batch)
                except AnticipError:
                    self._blame(cases, batch)
                    raise
            yield found

    def _fill(self, found: Answers, rows: Array, cases: pd.DataFrame) -> None:
        beliefs = infer(self._model, cases if len(cases) > 1 else _one(cases), **self._keywords)
        found.values[rows] = np.concatenate([beliefs.of(name) for name in self._nodes], axis=-1)
        found.log_evidence[rows], found.exact[rows] = beliefs.log_evidence, beliefs.exact
        if beliefs.error is not None:
            found.errors[rows] = beliefs.error.max(axis=-1)

    def _without(
        self, cases: pd.DataFrame, error: ImpossibleEvidence, batch: Batch
    ) -> pd.DataFrame:
        """The cases but the one at fault, and any others with the same conflict."""
        if not error.conflict:
            raise error
        case: Any = cases.index[0] if error.case is None else error.case
        self._explained += 1
        if self._explained <= _EXPLAINED:
            say(f"{batch.place(case)}: {str(error).removeprefix(f'Case {case!r}: ')}")
        alike = np.ones(len(cases), bool)
        for name, finding in error.conflict.items():
            alike &= [cell == finding for cell in cases[name].tolist()]
        return cases.iloc[np.flatnonzero(~alike & (cases.index != case))]

    def _blame(self, cases: pd.DataFrame, batch: Batch) -> None:
        """Name the line of a malformed finding."""
        for row in range(len(cases)):
            try:
                for name, finding in _one(cases.iloc[row:]).items():
                    likelihood(self._model.nodes[name], finding)
            except AnticipError as error:
                raise EvidenceError(f"{batch.place(cases.index[row])}: {error}") from None


def _one(cases: pd.DataFrame) -> dict[str, Any]:
    """The findings of the first case."""
    cells = zip(cases.columns, cases.iloc[0].tolist(), strict=True)
    return {name: cell for name, cell in cells if pd.isna(cell) is not True and cell != ""}
