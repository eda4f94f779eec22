"""A model's cases, as one immutable sequence."""

import itertools
import operator
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import NDArray

from anticip.errors import ModelError, UnknownName, amount, listing
from anticip.markup import shielded
from anticip.model.blocks import BLOCK, Block
from anticip.model.case import Case, Term, spelt
from anticip.model.distributions import Floats

if TYPE_CHECKING:
    import pandas as pd

Part = Literal["findings", "confirmed"]
_SHOWN = 10


def free_names(
    taken: Container[Any], start: int, before: str = "case ", after: str = ""
) -> Iterator[str]:
    return (name for n in itertools.count(start) if (name := f"{before}{n}{after}") not in taken)


class CaseBase(Sequence[Case]):
    """Cases in the order added. Index it by position, by a slice, or by a case's name."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        packed: list[Block] = []
        for block in filter(len, blocks):
            if packed and len(packed[-1]) + len(block) <= BLOCK:
                block = packed.pop().joined(block)
            packed.append(block)
        self.blocks = tuple(packed)
        self._starts = [0, *itertools.accumulate(map(len, packed))]

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        return cls(Block.of(cases[start : start + BLOCK]) for start in range(0, len(cases), BLOCK))

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, key: int | str) -> Case: ...
    @overload
    def __getitem__(self, key: slice) -> "CaseBase": ...
    def __getitem__(self, key: int | str | slice) -> "Case | CaseBase":
        if isinstance(key, slice):
            if (key.step or 1) < 0:
                return self.of([self[place] for place in range(len(self))[key]])
            kept = np.zeros(len(self), bool)
            kept[key] = True
            return self.where(kept)
        place = self.position(key) if isinstance(key, str) else range(len(self))[key]
        number = bisect_right(self._starts, place) - 1
        return self.blocks[number][place - self._starts[number]]

    def __iter__(self) -> Iterator[Case]:
        return itertools.chain.from_iterable(self.blocks)

    def __contains__(self, case: object) -> bool:
        if isinstance(case, Case):
            return self.has(case.name) and self[case.name] == case
        return self.has(case)

    def has(self, name: object) -> bool:
        return any(name in block.names for block in self.blocks)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CaseBase):
            return NotImplemented
        if self._starts == other._starts:
            return all(map(Block.holds_as, self.blocks, other.blocks))
        return len(self) == len(other) and all(map(operator.eq, self, other))

    @property
    def names(self) -> list[str]:
        return [name for block in self.blocks for name in block.names]

    @property
    def synthetic(self) -> int:
        """How many of the cases are synthetic."""
        return sum(block.synthetic.count(True) for block in self.blocks)

    def position(self, name: str) -> int:
        for start, block in zip(self._starts, self.blocks, strict=False):
            with suppress(ValueError):
                return start + block.names.index(name)
        known = f"The cases are {listing(self.names)}." if self else "Add it with add_case."
        raise UnknownName(f"There is no case {name!r:.80}. {known}")

    def terms(self, part: Part) -> list[Term]:
        """The (node, state) pairs that some case has."""
        return list({term: None for block in self.blocks for term in getattr(block, part)})

    def column(self, part: Part, term: Term) -> tuple[NDArray[np.intp], Floats]:
        """The positions of the cases that have a node in a state, and its relevance in each."""
        rows, weights = [np.zeros(0, np.intp)], [np.zeros(0)]
        for start, block in zip(self._starts, self.blocks, strict=False):
            if column := getattr(block, part).get(term):
                rows.append(column.rows + np.intp(start))
                weights.append(column.relevance)
        return np.concatenate(rows), np.concatenate(weights)

    def where(self, kept: NDArray[np.bool_]) -> "CaseBase":
        """The cases at which a mask is true."""
        return CaseBase(map(Block.where, self.blocks, np.split(kept, self._starts[1:-1])))

    def joined(self, later: "CaseBase") -> "CaseBase":
        """These cases and then others, whose names must be free."""
        names = later.names
        for block in self.blocks if (new := set(names)) else ():
            for name in new.intersection(block.names):
                raise name_taken(name)
        return CaseBase([*self.blocks, *later.blocks])

    def renamed(self, names: Sequence[str]) -> "CaseBase":
        spans = itertools.pairwise(self._starts)
        return CaseBase(
            replace(block, names=tuple(names[start:end]))
            for block, (start, end) in zip(self.blocks, spans, strict=True)
        )

    def replaced(self, name: str, case: Case) -> "CaseBase":
        place = self.position(name)
        if case.name != name and self.has(case.name):
            raise name_taken(case.name)
        return CaseBase([*self[:place].blocks, Block.of([case]), *self[place + 1 :].blocks])

    def without(self, names: Sequence[str]) -> "CaseBase":
        gone, ours = {name for name in names if isinstance(name, str)}, self.names
        known = gone.intersection(ours)
        for name in names:
            if not (isinstance(name, str) and name in known):
                self.position(name)
        return self.where(np.array([name not in gone for name in ours], bool))

    def moved(self, terms: Mapping[Term, Term | None]) -> "CaseBase":
        blocks = tuple(block.moved(terms) for block in self.blocks)
        return self if blocks == self.blocks else CaseBase(blocks)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each case, as `read_cases` takes it, but without the relevances.

        Each finding has a column named after its node, and each confirmed node "confirmed <node>".
        """
        import pandas as pd

        columns: dict[str, NDArray[np.object_]] = {}
        parts: dict[Part, str] = {"findings": "", "confirmed": "confirmed "}
        for part, mark in parts.items():
            for node, state in self.terms(part):
                if mark + node not in columns:
                    columns[mark + node] = np.full(len(self), None)
                columns[mark + node][self.column(part, (node, state))[0]] = state
        frame = pd.DataFrame(columns, pd.Index(self.names, name="case"))
        for title, key in {"solution": "solutions", "notes": "notes", "synthetic": ""}.items():
            values = [each for block in self.blocks for each in getattr(block, key or title)]
            frame.insert(frame.shape[1], title, values, allow_duplicates=True)
        return frame

    def _title(self) -> str:
        mark = f", {self.synthetic:,} synthetic" if self.synthetic else ""
        return f"{amount(len(self), 'case')}{mark}"

    def __repr__(self) -> str:
        return f"<CaseBase: {self._title()}>"

    def _repr_html_(self) -> str:
        import pandas as pd

        rows = [
            (
                c.name,
                *(", ".join(map(spelt, p.items())) for p in (c.findings, c.confirmed)),
                c.solution,
            )
            for c in itertools.islice(self, _SHOWN)
        ]
        table = pd.DataFrame(rows, columns=["case", "findings", "confirmed", "solution"])
        more = f"... and {len(self) - _SHOWN:,} more" * (len(self) > _SHOWN)
        return shielded(f"<p>{self._title()}</p>{table.to_html(index=False) if rows else ''}{more}")


def name_taken(name: str) -> ModelError:
    return ModelError(
        f"There is already a case {name!r}. Choose another name, or change it with update_case."
    )
