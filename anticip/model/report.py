"""What an importer did: the numbers it assumed and the rows it left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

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

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The report once these nodes have new names. A suggestion that was taken up goes."""
        remarks = []
        for remark in self.remarks:
            if not names.keys().isdisjoint(remark.nodes):
                nodes = tuple(dict.fromkeys(names.get(name, name) for name in remark.nodes))
                if remark.kind == "suggestion" and len(nodes) == 1 < len(remark.nodes):
                    continue
                remark = replace(remark, nodes=nodes)
            remarks.append(remark)
        return replace(self, remarks=tuple(remarks))

    def __repr__(self) -> str:
        return "\n  ".join([f"Report on {self.source}", *map(str, self.remarks)])
