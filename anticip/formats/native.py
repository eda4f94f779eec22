"""`.anticip.json`: all that a model holds, bit for bit, laid out for diffs.

A field is never dropped in silence: one that this version doesn't know stops the reading.
"""

import math
import re
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from anticip.errors import ModelError
from anticip.formats import native_cases, native_dynamics
from anticip.formats.reading import MAX_NUMBERS, Source, Unreadable
from anticip.model import Costs, Keywords, Model, Node, Remark, Report
from anticip.model.blocks import Block
from anticip.model.distributions import MAX_TABLE_PARENTS
from anticip.model.report import RemarkKind
from anticip.model.specify import KINDS
from anticip.model.watch import Watch
from anticip.monitors.syntax import FormulaError

FORMAT = "anticip"
VERSION = 1


class _Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Costs(_Strict):
    sense: float | None = None
    fix: float | None = None
    replace: float | None = None


class _Node(_Strict):
    """The keywords of `Model.add`, with tables and outcomes flattened to rows."""

    name: str
    states: list[str]
    healthy: str | UnsetType = UNSET
    parents: list[str] | UnsetType = UNSET
    table: list[list[float]] | UnsetType = UNSET
    deterministic: list[str] | UnsetType = UNSET
    gate: str | UnsetType = UNSET
    k: int | UnsetType = UNSET
    noisy_or: dict[str, float | dict[str, float]] | UnsetType = UNSET
    noisy_max: dict[str, dict[str, list[float]]] | UnsetType = UNSET
    leak: float | list[float] | UnsetType = UNSET
    miss: float | UnsetType = UNSET
    order: list[str] | UnsetType = UNSET
    role: str | UnsetType = UNSET
    label: str | UnsetType = UNSET
    notes: str | UnsetType = UNSET
    position: tuple[float, float] | UnsetType = UNSET
    group: list[str] | UnsetType = UNSET
    costs: _Costs | UnsetType = UNSET
    severity: float | UnsetType = UNSET
    ratings: dict[str, float] | UnsetType = UNSET
    source: str | UnsetType = UNSET
    placeholder: bool | UnsetType = UNSET
    dynamics: native_dynamics.Saved | UnsetType = UNSET


class _Remark(_Strict):
    kind: RemarkKind
    text: str
    place: str = ""
    nodes: tuple[str, ...] = ()


class _Report(_Strict):
    source: str
    remarks: list[_Remark]


class _Header(msgspec.Struct):
    format: object = None
    version: object = None


class _File(_Strict):
    format: str
    version: int
    nodes: list[msgspec.Raw]  # decoded one by one, so that an error can be given its line
    name: str = "model"
    time_unit: str = "hour"
    now: float = 0.0
    locked: bool = False
    notes: str = ""
    monitors: dict[str, str] = {}
    bindings: dict[str, dict[str, str]] = {}
    relations: list[msgspec.Raw] = []
    cases: list[msgspec.Raw] = []
    report: _Report | None = None


def _line(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, max(offset, 0)) + 1


def _invalid(error: msgspec.DecodeError, data: bytes, start: int = 0) -> Unreadable:
    message = str(error)
    if field := re.search(r"unknown field `(.*?)`", message):
        start = data.find(f'"{field[1]}"'.encode(), start)
        return Unreadable(
            f"the field {field[1]!r} is not known. Correct it, or upgrade anticip if a newer "
            "version wrote this file.",
            _line(data, start),
        )
    if byte := re.search(r"\(byte (\d+)\)", message):
        start = int(byte[1])
    elif "truncated" in message:
        start = len(data)
    merging = re.search(rb"^<{7} ", data, re.MULTILINE)
    remedy = "Resolve the merge conflict" if merging else "Correct it, or restore an earlier copy"
    return Unreadable(f"{message}. {remedy}.", _line(data, start))


def _file(data: bytes) -> _File:
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.format != FORMAT or type(header.version) is not int or header.version < 1:
            raise Unreadable(
                f'this is not an anticip model, which has "format": "{FORMAT}" and a "version".', 1
            )
        if header.version > VERSION:
            raise Unreadable(
                f"it has format version {header.version}, and this anticip reads up to "
                f"{VERSION}. Upgrade anticip."
            )
        return msgspec.json.decode(data, type=_File)
    except msgspec.DecodeError as error:
        raise _invalid(error, data) from None
    except RecursionError:
        raise Unreadable("its brackets nest too deeply for an anticip model.", 1) from None


def _keywords(node: _Node, sizes: dict[str, int]) -> Any:
    found = {k: v for k, v in msgspec.structs.asdict(node).items() if v is not UNSET}
    if node.costs is not UNSET:
        found["costs"] = Costs(**msgspec.structs.asdict(node.costs))
    if node.dynamics is not UNSET:
        linked = found.get("parents") or [*found.get("noisy_or", ()), *found.get("noisy_max", ())]
        found["dynamics"] = native_dynamics.loaded(node.dynamics, linked, sizes)
    del found["name"]
    return found


def _implied(keywords: Any, sizes: dict[str, int]) -> int:
    """How many numbers a node stands for without listing them. A file that we wrote lists all."""
    if not any(kind in keywords for kind in KINDS):
        count = math.prod(
            sizes.get(name, 1) for name in keywords.get("parents", [])[:MAX_TABLE_PARENTS]
        )
    else:
        links = keywords.get("noisy_max", {}).items()
        count = sum(max(sizes.get(parent, 0) - len(rows), 0) for parent, rows in links)
    return count * len(keywords["states"])


def read(source: Source) -> Model:
    data = source.text().encode()
    file = _file(data)
    saved: dict[str, _Node] = {}
    nodes: dict[str, Keywords] = {}
    starts, start, end = dict[str | None, int](), 0, 0
    report = file.report and Report(
        file.report.source,
        tuple(Remark(**msgspec.structs.asdict(remark)) for remark in file.report.remarks),
    )
    try:
        for raw in file.nodes:
            start = data.find(bytes(raw), end)
            end = start + len(raw)
            node = msgspec.json.decode(raw, type=_Node)
            if node.name in saved:
                raise ModelError(f"There are two nodes named {node.name!r}. Rename one.")
            saved[node.name], starts[node.name] = node, start
        sizes = {name: len(node.states) for name, node in saved.items()}
        implied = 0
        for name, node in saved.items():
            start = starts[name]
            nodes[name] = _keywords(node, sizes)
            if (implied := implied + _implied(nodes[name], sizes)) > MAX_NUMBERS:
                raise ModelError(
                    f"The tables that are left to be filled in are past the limit of "
                    f"{MAX_NUMBERS:,} numbers in all. Give {name} fewer parents, or a gate."
                )
        start = data.find(b'"now"') if file.now < 0 else start
        about = {key: getattr(file, key) for key in ("name", "time_unit", "now", "notes", "locked")}
        model = _watched(Model.build(nodes, report=report, **about), file, data, end)
    except msgspec.DecodeError as error:
        raise _invalid(error, data, start) from None
    except ModelError as error:
        raise Unreadable(str(error), _line(data, starts.get(error.node, start))) from None
    return _experienced(model, file, data)


def _experienced(model: Model, file: _File, data: bytes) -> Model:
    """The model with the file's relations and cases."""
    reader = native_cases.Reader(model.nodes)
    for add, entries in ((reader.add_relation, file.relations), (reader.add_cases, file.cases)):
        for raw in entries:
            try:
                add(raw)
            except msgspec.DecodeError as error:
                raise _invalid(error, data, data.find(bytes(raw))) from None
            except ModelError as error:
                raise Unreadable(str(error), _line(data, data.rfind(bytes(raw)))) from None
    model.restore(replace(model.snapshot(), experience=reader.experience()))
    return model


def _watched(model: Model, file: _File, data: bytes, after_nodes: int) -> Model:
    """The model with the file's monitors and bindings."""
    section, text = b'"monitors"', ""
    try:
        watch = Watch().with_monitors(file.monitors)
        section = b'"bindings"'
        for text, formulas in file.bindings.items():
            watch = watch.with_binding(model.nodes[text], formulas)
        text = ""
        model.restore(replace(model.snapshot(), watch=watch.checked(model.nodes)))
    except (ModelError, FormulaError) as error:
        if isinstance(error, FormulaError):
            section, text = b'"monitors"' if error.name in file.monitors else section, error.text
        start = max(data.find(section, after_nodes), data.find(section))
        start = max(start, data.find(_inline(text).encode(), start) if text else 0)
        raise Unreadable(str(error), _line(data, start)) from None
    return model


def _inline(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _block(brackets: str, items: list[str], depth: int) -> str:
    if not items:
        return brackets
    inner = "\n" + "  " * (depth + 1)
    return f"{brackets[0]}{inner}{(',' + inner).join(items)}\n{'  ' * depth}{brackets[1]}"


def _object(fields: dict[str, str], depth: int) -> str:
    return _block("{}", [f"{_inline(key)}: {value}" for key, value in fields.items()], depth)


def _dynamics(value: Any, depth: int) -> str:
    """A field, or a row of a matrix, on each line."""
    if isinstance(value, dict):
        return _object({key: _dynamics(each, depth + 1) for key, each in value.items()}, depth)
    if isinstance(value, list) and isinstance(value[0], list):
        return _block("[]", [_dynamics(each, depth + 1) for each in value], depth)
    return _inline(value)


def _field(key: str, value: Any) -> str:
    match key:
        case "table":
            table = np.array(value)
            rows = table.reshape(-1, table.shape[-1]).tolist()
            return _block("[]", list(map(_inline, rows)), 3) if len(rows) > 1 else _inline(rows)
        case "deterministic":
            return _block("[]", list(map(_inline, np.array(value, object).flat)), 3)
        case "noisy_or":
            return _object({parent: _inline(link) for parent, link in value.items()}, 3)
        case "noisy_max":
            links = {p: {s: _inline(row) for s, row in link.items()} for p, link in value.items()}
            return _object({parent: _object(link, 4) for parent, link in links.items()}, 3)
        case "dynamics":
            return _dynamics(native_dynamics.fields_of(value), 3)
        case "costs":
            return _inline({k: cost for k, cost in asdict(value).items() if cost is not None})
    return _inline(value)


def _nodes(model: Model) -> list[str]:
    """Each node's text. The canvas saves at every edit, so that of unchanged nodes is kept."""
    kept: dict[str, tuple[list[Node], str]] = model.derived.get(__name__, {})
    texts, nodes = {}, model.nodes
    for name, node in nodes.items():
        family = [node, *(nodes[parent] for parent in node.parents)]
        was, text = kept.get(name, ([], ""))
        if list(map(id, was)) != list(map(id, family)):
            fields = {"name": name, **model.keywords(name)}
            text = _object({key: _field(key, value) for key, value in fields.items()}, 2)
        texts[name] = family, text
    model.derived[__name__] = texts
    return [text for _, text in texts.values()]


@lru_cache(maxsize=64)  # blocks never change, and the canvas saves at every edit
def _cases(block: Block) -> list[str]:
    if len(block) <= native_cases.MOST_SPELT_OUT:
        return [_inline(case.keywords()) for case in block]
    return [msgspec.json.encode(native_cases.packed(block)).decode()]


def write(model: Model) -> tuple[str, list[str]]:
    about = {"format": FORMAT, "version": VERSION, "name": model.name, "time_unit": model.time_unit}
    fields = {key: _inline(value) for key, value in about.items()}
    for key in ("now", "locked", "notes"):
        if value := getattr(model, key):
            fields[key] = _inline(value)
    fields["nodes"] = _block("[]", _nodes(model), 1)
    for key, entries in asdict(model.snapshot().watch).items():
        if entries:
            fields[key] = _object({name: _inline(each) for name, each in entries.items()}, 1)
    if model.relations:
        fields["relations"] = _block("[]", list(map(_inline, model.relations)), 1)
    if model.cases:
        fields["cases"] = _block("[]", [e for each in model.cases.blocks for e in _cases(each)], 1)
    if report := model.report:
        remarks = _block("[]", list(map(_inline, report.remarks)), 2)
        fields["report"] = _object({"source": _inline(report.source), "remarks": remarks}, 1)
    return _object(fields, 0) + "\n", []
