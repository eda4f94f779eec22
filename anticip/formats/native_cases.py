"""Cases and relations in `.anticip.json`. A few cases take a line each, and many are packed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np

from anticip.errors import ModelError
from anticip.model import Case, CaseBase, Node, Relation
from anticip.model.blocks import BLOCK, Block, Column, Columns
from anticip.model.case import MAX_RELEVANCE, checked_case
from anticip.model.experience import Experience
from anticip.model.relations import End, Relations, checked_relation

MOST_SPELT_OUT = 1000


class _Relation(msgspec.Struct, forbid_unknown_fields=True):
    source: End
    target: End
    kind: str
    strength: float


class _Column(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    node: str
    state: str
    rows: list[Annotated[int, msgspec.Meta(ge=0, lt=BLOCK)]]
    relevance: list[Annotated[float, msgspec.Meta(ge=0, le=MAX_RELEVANCE)]] = []


class _Packed(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    names: Annotated[tuple[str, ...], msgspec.Meta(max_length=BLOCK)]
    findings: list[_Column]
    confirmed: list[_Column]
    solutions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    synthetic: tuple[bool, ...] = ()


def packed(block: Block) -> object:
    def saved(columns: Columns) -> list[_Column]:
        return [
            _Column(*term, c.rows.tolist(), c.relevance.tolist() if c.is_weighted else [])
            for term, c in columns.items()
        ]

    rest = {key: getattr(block, key) for key in ("solutions", "notes", "synthetic")}
    given = {key: values for key, values in rest.items() if any(values)}
    return _Packed(block.names, saved(block.findings), saved(block.confirmed), **given)


class Reader:
    """Takes a file's entries one by one, so that an error can be given its line."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._nodes = nodes
        self._relations: dict[object, Relation] = {}
        self._blocks: list[Block] = []
        self._loose: list[Case] = []
        self._names: set[str] = set()

    def add_relation(self, raw: msgspec.Raw) -> None:
        fields = msgspec.structs.astuple(msgspec.json.decode(raw, type=_Relation))
        relation = checked_relation(self._nodes, *fields)
        if self._relations.setdefault(relation.key, relation) is not relation:
            raise ModelError(f"The relation {relation} is there twice. Keep one.")

    def add_cases(self, raw: msgspec.Raw) -> None:
        keys = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])
        if "names" in keys:
            self._settle()
            self._blocks.append(self._unpacked(msgspec.json.decode(raw, type=_Packed)))
            names = self._blocks[-1].names
        else:
            keywords = msgspec.json.decode(raw, type=dict[str, Any])
            self._loose.append(checked_case(self._nodes, {"name": "", **keywords}))
            names = (self._loose[-1].name,)
        for name in names:
            if name in self._names:
                raise ModelError(f"There are two cases named {name!r}. Rename one.")
            self._names.add(name)

    def experience(self) -> Experience:
        self._settle()
        return Experience(CaseBase(self._blocks), Relations(self._relations.values()))

    def _settle(self) -> None:
        self._blocks += CaseBase.of(self._loose).blocks
        self._loose = []

    def _unpacked(self, saved: _Packed) -> Block:
        size = len(saved.names)
        broken = ModelError("These packed cases don't fit together. Restore an earlier copy.")
        states = defaultdict[str, np.ndarray](lambda: np.full(size, -1, np.int16))

        def loaded(entries: list[_Column]) -> Columns:
            columns = {}
            for each in entries:
                index, rows = self._nodes[each.node].index(each.state), np.array(each.rows)
                if not len(rows) or len(each.relevance) not in (0, len(rows)):
                    raise broken
                if (np.diff(rows, append=size) <= 0).any() or (each.node, each.state) in columns:
                    raise broken
                if (((held := states[each.node][rows]) >= 0) & (held != index)).any():
                    raise broken
                states[each.node][rows] = index
                columns[each.node, each.state] = Column(rows, each.relevance or 1.0)
            return columns

        texts = saved.solutions or ("",) * size, saved.notes or ("",) * size
        synthetic = saved.synthetic or (False,) * size
        if any(len(each) != size for each in (*texts, synthetic)):
            raise broken
        if any(each.relevance for each in saved.confirmed):  # only findings have one
            raise broken
        columns = loaded(saved.findings), loaded(saved.confirmed)
        told = np.array([any(each) for each in zip(*texts, strict=True)], bool)
        for held in states.values():
            told |= held >= 0
        if not told.all() or not all(map(str.strip, saved.names)):
            raise broken
        return Block(saved.names, *texts, synthetic, *columns)
