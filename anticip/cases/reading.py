"""`read_cases`: past cases from a table."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from anticip.cases.columns import Reader, States
from anticip.errors import AnticipError, AnticipWarning, EvidenceError, listing, suggestion
from anticip.inference.static import check_question
from anticip.learning.table import read_table
from anticip.model import CaseBase, Model
from anticip.model.blocks import BLOCK, Block, Column, Columns
from anticip.model.case import checked_relevance
from anticip.model.experience_merging import new_to
from anticip.tables import Source


def read_cases(
    model: Model,
    source: Source,
    *,
    confirmed: str | Iterable[str] | None = None,
    relevance: Mapping[str, float] | None = None,
    synthetic: bool = False,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
) -> CaseBase:
    """Add the rows of a DataFrame, CSV file, spreadsheet or ARFF file to the model's cases.

    A column named after a node holds findings, unless the node is among `confirmed`, by default
    the health nodes. A column "confirmed <node>" holds what was confirmed too, and so does a column
    "cause", whose cells name faults. Columns "name", "solution", "notes" and "synthetic" fill those
    fields. `columns={"cause": "What was wrong"}` names a column that has another title.

    `relevance` weighs a node's findings in all these cases. Blanks, "?" and the texts in `missing`
    are not observed. Returns the cases that were added: those that the model has are skipped.
    """
    check_question("read_cases", model)
    read = prepared(
        model, source, confirmed, relevance, synthetic, columns, sheet, encoding, missing
    )
    cases, remarks = read.add_to(model)
    if remarks:
        warnings.warn(f"{read.title}: {' '.join(remarks)}", AnticipWarning, stacklevel=2)
    return cases


@dataclass(frozen=True)
class Import:
    """Cases that were read, and what their reader has to say."""

    cases: CaseBase
    title: str
    remarks: list[str]

    def add_to(self, model: Model) -> tuple[CaseBase, list[str]]:
        """Add those that the model lacks. Returns them, and all the remarks."""
        with model.lock:
            new, renamed = new_to(model.cases, self.cases)
            model.add_cases(new)
        skipped = len(self.cases) - len(new)
        remarks = {
            f"Cases that the model has are skipped: {skipped:,}.": skipped,
            f"Other cases had their names, so some are now {listing(renamed, most=3)}.": renamed,
        }
        return new, [*self.remarks, *filter(remarks.get, remarks)]


def prepared(
    model: Model,
    source: Source,
    confirmed: str | Iterable[str] | None = None,
    relevance: Mapping[str, float] | None = None,
    synthetic: bool = False,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
) -> Import:
    """The slow part of `read_cases`, which changes nothing."""
    if not isinstance(relevance, Mapping | None) or not isinstance(synthetic, bool):
        raise AnticipError(
            "relevance= must be a dict from nodes to numbers, and synthetic= a bool."
        )
    before = model.copy()
    weights = {before.nodes[n].name: checked_relevance(n, w) for n, w in (relevance or {}).items()}
    missing = [missing] if isinstance(missing, str) else list(missing)
    read = read_table(source, before, sheet=sheet, encoding=encoding, missing=missing)
    reader = Reader(before, read, columns, missing)
    seen, found = reader.states(confirmed)
    solutions, notes = reader.texts("solution"), reader.texts("notes")
    is_sample = isinstance(source, pd.DataFrame) and bool(source.attrs.get("synthetic"))
    marks = reader.marks() | synthetic | is_sample
    called = reader.names(source)
    blocks = (
        Block(
            tuple(called[span]),
            tuple(solutions[span]),
            tuple(notes[span]),
            tuple(marks[span].tolist()),
            _columns(before, seen, span, weights),
            _columns(before, found, span, {}),
        )
        for span in (slice(start, start + BLOCK) for start in range(0, len(called), BLOCK))
    )
    told = np.any([codes >= 0 for codes in seen.values()] or [np.zeros(len(called), bool)], axis=0)
    if not told.any():
        raise EvidenceError(f"{read.title} has no findings. Give each case a row of tests' states.")
    others = [title for title in read.others.columns if title not in reader.used]
    hint = next(filter(None, (suggestion(title, before.nodes) for title in others[:20])), "")
    remarks = {
        f"No node is called {listing(others)}, so left out.{hint}": others,
        f"Rows with no finding are left out: {(~told).sum():,}.": not told.all(),
        "No case confirms a cause. Add a column 'cause', or pass confirmed=.": not found,
    }
    return Import(CaseBase(blocks).where(told), read.title, [*filter(remarks.get, remarks)])


def _columns(model: Model, states: States, span: slice, weights: Mapping[str, float]) -> Columns:
    found = {}
    for name, codes in states.items():
        part, spelt = codes[span], model.nodes[name].states
        for code in np.flatnonzero(np.bincount(part + 1)[1:]).tolist():
            found[name, spelt[code]] = Column(np.flatnonzero(part == code), weights.get(name, 1))
    return found
