"""A few thousand cases as immutable columns: for each (node, state), the rows that have it.

An edit copies one block and shares the others, so snapshots of a large case base stay cheap.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anticip.model.case import Case, Term, spelt

BLOCK = 4096
_TEXTS = ("names", "solutions", "notes", "synthetic")


class Column:
    """Rising row numbers, and the relevance in each of those rows."""

    __slots__ = ("is_weighted", "relevance", "rows")

    def __init__(self, rows: ArrayLike, relevance: ArrayLike = 1.0) -> None:
        self.rows = np.array(rows, np.uint16)
        self.rows.flags.writeable = False
        weights = np.array(relevance, np.float64)
        self.is_weighted = bool((weights != 1).any())
        self.relevance = np.broadcast_to(weights if self.is_weighted else 1.0, self.rows.shape)

    def where(self, kept: NDArray[np.bool_]) -> "Column":
        return Column(self.rows[kept], self.relevance[kept])

    def united(self, other: "Column", shift: int = 0) -> "Column":
        rows, first = np.unique(np.append(self.rows, other.rows + shift), return_index=True)
        return Column(rows, np.append(self.relevance, other.relevance)[first])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Column)
            and np.array_equal(self.rows, other.rows)
            and np.array_equal(self.relevance, other.relevance)
        )


Columns = Mapping[Term, Column]


class _Rows:
    """Columns turned round, so that one case is read without a search of every column."""

    def __init__(self, columns: Columns, size: int) -> None:
        self._terms, self._columns = list(columns), list(columns.values())
        rows = np.concatenate([np.zeros(0, np.uint16), *(each.rows for each in self._columns)])
        order = np.argsort(rows, kind="stable")
        lengths = [len(each.rows) for each in self._columns]
        self._codes = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[order]
        self._starts = np.append(0, np.bincount(rows, minlength=size).cumsum())
        self._weighted = {code for code, c in enumerate(self._columns) if c.is_weighted}

    def read(self, row: int) -> tuple[dict[str, str], dict[str, float]]:
        codes = self._codes[self._starts[row] : self._starts[row + 1]].tolist()
        states = dict(map(self._terms.__getitem__, codes))
        relevance = dict.fromkeys(states, 1.0)
        for code in self._weighted.intersection(codes):
            column = self._columns[code]
            relevance[self._terms[code][0]] = column.relevance.item(column.rows.searchsorted(row))
        return states, relevance


@dataclass(frozen=True, eq=False, repr=False)
class Block:
    """At most `BLOCK` cases. No column is empty."""

    names: tuple[str, ...]
    solutions: tuple[str, ...]
    notes: tuple[str, ...]
    synthetic: tuple[bool, ...]
    findings: Columns
    confirmed: Columns

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        seen, found = defaultdict[Term, list[int]](list), defaultdict[Term, list[int]](list)
        for row, case in enumerate(cases):
            for rows, states in ((seen, case.findings), (found, case.confirmed)):
                for term in states.items():
                    rows[term].append(row)
        return cls(
            tuple(case.name for case in cases),
            tuple(case.solution for case in cases),
            tuple(case.notes for case in cases),
            tuple(case.synthetic for case in cases),
            {t: Column(at, [cases[i].relevance[t[0]] for i in at]) for t, at in seen.items()},
            {term: Column(at) for term, at in found.items()},
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def totals(self) -> NDArray[np.float64]:
        """The sum of each case's relevances."""
        totals = np.zeros(len(self))
        for _, column in sorted(self.findings.items()):  # one order, so that equal cases tie
            totals[column.rows] += column.relevance
        return totals

    @cached_property
    def _rows(self) -> tuple[_Rows, _Rows]:
        return _Rows(self.findings, len(self)), _Rows(self.confirmed, len(self))

    def __getitem__(self, row: int) -> Case:
        (findings, relevance), (confirmed, _) = (part.read(row) for part in self._rows)
        texts = self.solutions[row], self.notes[row], self.synthetic[row]
        return Case(self.names[row], findings, confirmed, relevance, *texts)

    def __iter__(self) -> Iterator[Case]:
        return map(self.__getitem__, range(len(self)))

    def holds_as(self, other: "Block") -> bool:
        keys = (*_TEXTS, "findings", "confirmed")
        return self is other or all(getattr(self, key) == getattr(other, key) for key in keys)

    def where(self, kept: NDArray[np.bool_]) -> "Block":
        """The block with only some of its rows."""
        if kept.all():
            return self
        if not kept.any():
            return Block.of([])
        places, rows = np.cumsum(kept) - 1, np.flatnonzero(kept).tolist()

        def carried(columns: Columns) -> Columns:
            return {
                term: Column(places[column.rows[left]], column.relevance[left])
                for term, column in columns.items()
                if (left := kept[column.rows]).any()
            }

        texts = {key: tuple(map(getattr(self, key).__getitem__, rows)) for key in _TEXTS}
        return Block(**texts, findings=carried(self.findings), confirmed=carried(self.confirmed))

    def joined(self, later: "Block") -> "Block":
        def both(ours: Columns, theirs: Columns) -> Columns:
            grown = {t: ours.get(t, Column([])).united(c, len(self)) for t, c in theirs.items()}
            return {**ours, **grown}

        texts = {key: getattr(self, key) + getattr(later, key) for key in _TEXTS}
        findings = both(self.findings, later.findings)
        return Block(**texts, findings=findings, confirmed=both(self.confirmed, later.confirmed))

    def moved(self, terms: Mapping[Term, Term | None]) -> "Block":
        """With other names for some terms. What a case can no longer hold goes into its notes.

        That is a term that became None, or one that joined a node which the case has in another
        state.
        """
        if terms.keys().isdisjoint(self.findings) and terms.keys().isdisjoint(self.confirmed):
            return self
        lost = defaultdict[int, list[str]](list)
        held = defaultdict[str, list[tuple[str, Column]]](list)
        for (node, state), column in (*self.findings.items(), *self.confirmed.items()):
            held[node].append((state, column))

        def carried(columns: Columns, mark: str) -> Columns:
            kept: dict[Term, Column] = {}
            for term, column in columns.items():
                if (new := terms.get(term, term)) != term:
                    gone = np.full(len(column.rows), new is None)
                    if new and new[0] != term[0]:
                        for state, other in held[new[0]]:
                            gone |= np.isin(column.rows, other.rows) & (state != new[1])
                    for row in column.rows[gone].tolist():
                        lost[row].append(mark + spelt(term))
                    column = column.where(~gone) if gone.any() else column
                if new and len(column.rows):
                    kept[new] = kept[new].united(column) if new in kept else column
            return kept

        findings, confirmed = carried(self.findings, ""), carried(self.confirmed, "confirmed ")
        notes = list(self.notes)
        for row, said in lost.items():
            notes[row] += "\n" * bool(notes[row]) + f"No longer in the model: {', '.join(said)}."
        changed = tuple(notes) if lost else self.notes
        return replace(self, findings=findings, confirmed=confirmed, notes=changed)
