"""One import: a file with the keywords to read it by, tried out and spelt as Python."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from anticip.errors import AnticipError, AnticipWarning, FileError, listing
from anticip.formats import files, xmltree
from anticip.formats.fault_tree import read_fault_tree
from anticip.formats.fmea.columns import SEVERAL
from anticip.formats.fmea.preview import Kind, Preview, preview
from anticip.formats.python import call
from anticip.formats.reading import opened
from anticip.model import Model
from anticip.tables import fold

Reader = Literal["read_fmea", "read_dmatrix", "read_fault_tree", "read"]
SUFFIXES = (*files.SHEETS, *files.READERS)
_OF_ANY_SHEET = ("sheet", "encoding", "decimal")


@dataclass(frozen=True)
class Trial:
    """What came of a recipe: a model or a problem, and for a readable sheet what was guessed."""

    reader: Reader
    model: Model | None = None
    problem: AnticipError | None = None
    sheet: Preview | None = None


@dataclass(frozen=True)
class Recipe:
    """`kind` and `keywords` hold only what the user has said; the importer guesses the rest."""

    path: Path
    kind: Kind | None = None
    keywords: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def trial(self) -> Trial:
        reader: Reader = "read_fmea" if files.is_sheet(self.path) else "read"
        try:
            # The report, which the wizard shows, says all that the warnings do.
            with warnings.catch_warnings(action="ignore", category=AnticipWarning):
                if files.is_sheet(self.path):
                    found = preview(self.path, self.kind, **self.keywords)
                    reader = "read_fmea" if found.kind == "fmea" else "read_dmatrix"
                    return Trial(reader, found.model, found.problem, found)
                if self._is_fault_tree():
                    reader = "read_fault_tree"
                    return Trial(reader, read_fault_tree(self.path, **self.keywords))
                return Trial(reader, files.read(self.path, **self.keywords))
        except AnticipError as problem:
            return Trial(reader, problem=problem)

    def _is_fault_tree(self) -> bool:
        if self.path.suffix.lower() != ".xml":
            return False
        with opened(self.path, self.keywords.get("encoding")) as source:
            return xmltree.parse(source).tag == "opsa-mef"

    def code(self, path: Path) -> str:
        """The call that reads the same model from a file at `path`."""
        return call(f"ac.{self.trial.reader}", [path.as_posix()], self.keywords)

    def stating(self, keyword: str, value: object) -> Self:
        """With one keyword changed, or with `None` left to the importer again."""
        keywords, found = dict(self.keywords), self.trial.sheet
        if keyword == "sheet":
            return replace(self, kind=None, keywords=self._lasting() | {"sheet": value})
        if found and len(found.sheets) > 1:
            # A correction is meant for the sheet on show, and might make another one qualify.
            keywords = {"sheet": found.sheet} | keywords
        if keyword == "header":
            keywords.pop("columns", None)
        keywords[keyword] = value
        kept = {key: each for key, each in keywords.items() if each is not None}
        return replace(
            self, kind=found.kind if found and keyword != "encoding" else self.kind, keywords=kept
        )

    def read_as(self, kind: Kind) -> Self:
        found = self.trial.sheet
        sheet = {"sheet": found.sheet} if found and len(found.sheets) > 1 else {}
        return replace(self, kind=kind, keywords=self._lasting() | sheet)

    def _lasting(self) -> dict[str, Any]:
        return {key: self.keywords[key] for key in _OF_ANY_SHEET if key in self.keywords}

    def assigning(self, column: int, name: str) -> Self:
        """With a column of an FMEA read as a field, or with no `name` as none."""
        found = self.trial.sheet
        if found is None or not 0 <= column < len(found.titles):
            raise FileError(f"{self.path.name} has no such column. Choose its header row first.")
        changed = {
            old: [each for each in held if each != column]
            for old, held in found.columns.items()
            if column in held
        }
        if name:
            beside = found.columns.get(name, []) if name in SEVERAL else []
            changed[name] = sorted({*beside, column})
        folded = [fold(title) for title in found.titles]

        def spelt(columns: list[int]) -> object:
            # Not by letter, since a column may be titled D.
            names = [
                found.titles[c] if folded[c] and folded.index(folded[c]) == c else c
                for c in columns
            ]
            return names if len(names) > 1 else next(iter(names), None)

        stated = {key: spelt(columns) for key, columns in changed.items()}
        return self.stating("columns", self.keywords.get("columns", {}) | stated)


def check_readable(name: str) -> None:
    if not name.lower().endswith(SUFFIXES):
        raise FileError(
            f"Cannot import {name}: the suffix must be one of {listing(SUFFIXES, 30)}. "
            "Save it in one of these formats."
        )
