"""What an importer did: the numbers it assumed and the rows it left out."""

from dataclasses import dataclass
from typing import Literal

RemarkKind = Literal["summary", "assumed", "left out", "conflict", "suggestion"]


@dataclass(frozen=True)
class Remark:
    """One line of a report. `place` is a cell, row or line; `nodes` are those it concerns."""

    kind: RemarkKind
    text: str
    place: str = ""
    nodes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind}: {self.place + ': ' if self.place else ''}{self.text}"


@dataclass(frozen=True, repr=False)
class Report:
    """The remarks made while importing or merging. `source` names the file."""

    source: str
    remarks: tuple[Remark, ...] = ()

    def __repr__(self) -> str:
        return "\n  ".join([f"Report on {self.source}", *map(str, self.remarks)])
