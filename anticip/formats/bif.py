"""BIF, the Bayesian Interchange Format, as bnlearn, JavaBayes, pgmpy and pyAgrum write it.

It is scanned a statement at a time: a parser that takes each number as a token is too slow for
tables of this size.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anticip.errors import listing
from anticip.formats import properties
from anticip.formats.reading import Draft, Source, Unmodelled, Unreadable, numbers, shaped, shown
from anticip.formats.writing import Export, identifier, rows
from anticip.model import Model
from anticip.model.distributions import Floats

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(
    rf'{_QUOTED}|\bproperty\s(?:[^;"\n]++|{_QUOTED})*+|(//[^\n]*+|/\*.*?(?:\*/|(\Z)))', re.DOTALL
)
_PLAIN = rf'[^{{}}"]++|{_QUOTED}'
_BLOCK = re.compile(
    rf"(network|variable|probability)\b((?:{_PLAIN})*+)"
    rf"\{{((?:{_PLAIN}|\{{(?:{_PLAIN})*+\}})*+)\}}[\s;]*+"
)
_STATEMENT = re.compile(rf'(?:[^;"]++|{_QUOTED})++')
_TYPE = re.compile(r"type\s+discrete\s*\[\s*([0-9]{1,9})\s*\]\s*\{(.*)\}", re.DOTALL)
_PLAIN_ROW = re.compile(r'\(([^()";]*+)\)([-+0-9.eE, ]*+);')
_NAME = re.compile(r'"([^"]*+)"|([^\s,|"]++)')


@dataclass
class _Block:
    kind: str
    head: str
    line: int
    body_line: int
    body: str

    def statements(self) -> Iterator[tuple[str, int]]:
        line = self.body_line
        for raw in _STATEMENT.findall(self.body) if '"' in self.body else self.body.split(";"):
            statement = raw.lstrip()
            line += raw.count("\n")
            if statement:
                yield statement.rstrip(), line - statement.count("\n")


def _blocks(text: str) -> Iterator[_Block]:
    def blank(match: re.Match[str]) -> str:
        if match[2] is not None:
            line = text.count("\n", 0, match.start()) + 1
            raise Unreadable("this comment never ends. Close it with */.", line)
        return " " + "\n" * match[1].count("\n") if match[1] else match[0]

    if "//" in text or "/*" in text:
        text = _COMMENT.sub(blank, text)
    at = len(text) - len(text.lstrip())
    line = text.count("\n", 0, at) + 1
    while at < len(text):
        match = _BLOCK.match(text, at)
        if not match:
            raise Unreadable(
                f"expected a whole network, variable or probability block at "
                f"{shown(text[at : at + 41])}. Check its braces and quotes.",
                line,
            )
        yield _Block(match[1], match[2].strip(), line, line + match[2].count("\n"), match[3])
        line += text.count("\n", at, match.end())
        at = match.end()


def _names(text: str, count: int | None = None) -> list[str]:
    """Split a list of names. Where commas give `count` names, these may hold spaces."""
    if '"' not in text and text.count(",") + 1 == count:
        return [name.strip() for name in text.split(",")]
    return [quoted or bare for quoted, bare in _NAME.findall(text)]


def _unknown(statement: str, expected: str, line: int) -> Unreadable:
    return Unreadable(f"expected {expected} at {shown(statement)}. Check for a missing ';'.", line)


def _property(statement: str) -> str | None:
    if not statement.startswith("property"):
        return None
    value = statement.removeprefix("property").strip()
    return value[1:-1] if re.fullmatch(_QUOTED, value) else value


def _variable(draft: Draft, block: _Block, unmodelled: Unmodelled) -> None:
    name, states, notes = block.head.strip('"'), list[str](), []
    for statement, line in block.statements():
        if (note := _property(statement)) is not None:
            notes.append(note)
        elif (match := _TYPE.fullmatch(statement)) and not states:
            states = _names(match[2], int(match[1]))
            if len(states) != int(match[1]):
                raise Unreadable(
                    f"{name} declares {match[1]} states and lists {len(states)}. Make them agree.",
                    line,
                )
        elif re.match(r"type\s+continuous", statement):
            unmodelled.add("continuous", name, line)
            return
        else:
            raise _unknown(statement, "one 'type discrete [n] { ... }'", line)
    draft.declare(name, block.line, states=states, **properties.parse(notes))


def _family(draft: Draft, block: _Block) -> list[str]:
    if not (block.head.startswith("(") and block.head.endswith(")")):
        raise Unreadable("a probability block starts like 'probability (A | B, C)'.", block.line)
    inside = block.head[1:-1]
    by_commas = [name.strip() for name in inside.replace("|", ",").split(",")]
    return by_commas if all(name in draft.nodes for name in by_commas) else _names(inside) or [""]


def _row_index(key: str, name: str, axes: Sequence[dict[str, int]], line: int) -> int:
    given, index = _names(key, len(axes)), 0
    if len(given) != len(axes):
        raise Unreadable(
            f"a row of {name} names {len(given)} states. Name one for each of its "
            f"{len(axes)} parents.",
            line,
        )
    for state, axis in zip(given, axes, strict=True):
        if state not in axis:
            raise Unreadable(
                f"a row of {name} names {shown(state)}. Use one of {listing(axis)}.", line
            )
        index = index * len(axis) + axis[state]
    return index


def _plain_rows(body: str, axes: Sequence[Sequence[str]], size: int) -> Floats | None:
    """The table, if it is written as large files have it: every row, once, and nothing else."""
    count, parts = math.prod(map(len, axes)), _PLAIN_ROW.split(body)
    if len(parts) != 3 * count + 1 or "".join(parts[::3]).strip():
        return None
    by_key = dict(zip(parts[1::3], parts[2::3], strict=True))
    try:
        found = [by_key.pop(", ".join(key)) for key in itertools.product(*axes)]
        if {row.count(",") for row in found} == {size - 1}:
            return np.array(",".join(found).split(","), dtype=np.float64)
    except (KeyError, ValueError):
        pass
    return None


def _any_rows(block: _Block, name: str, given: Sequence[Sequence[str]], size: int) -> Floats:
    axes = [{state: index for index, state in enumerate(states)} for states in given]
    count, keyed = math.prod(map(len, axes)), dict[int, Floats]()
    whole: Floats | None = None
    default: Floats | None = None
    for statement, line in block.statements():
        if statement[0] == "(":
            key, _, rest = statement[1:].rpartition(")")
            if (index := _row_index(key, name, axes, line)) in keyed:
                raise Unreadable(f"{name} has the row ({key}) twice. Remove one.", line)
            keyed[index] = shaped(numbers(rest.replace(",", " ").split(), line), [size], name, line)
            continue
        keyword, *row = statement.replace(",", " ").split() or [""]
        if keyword == "table" and whole is None:
            # In a flat table the node's own state varies slowest.
            whole = shaped(numbers(row, line), [size, count], name, line).T
        elif keyword == "default" and default is None:
            default = shaped(numbers(row, line), [size], name, line)
        elif _property(statement) is None:
            raise _unknown(statement, "a row, one 'table' or one 'default'", line)
    table = np.empty((count, size))
    if (rest_of_rows := default if whole is None else whole) is not None:
        table[:] = rest_of_rows
    elif len(keyed) < count:
        missing = next(row for i, row in enumerate(itertools.product(*axes)) if i not in keyed)
        what = f"row ({', '.join(missing)})" if axes else "table"
        raise Unreadable(f"{name} has no {what}. Add it.", block.line)
    for index, values in keyed.items():
        table[index] = values
    return table


def _tables(draft: Draft, blocks: Sequence[_Block]) -> None:
    families = [_family(draft, block) for block in blocks]
    # All the sizes are checked before any table is allocated.
    shapes = [draft.family(f[0], f[1:], b.line) for f, b in zip(families, blocks, strict=True)]
    for block, (name, *parents), shape in zip(blocks, families, shapes, strict=True):
        axes = [draft.states(parent, block.line) for parent in parents]
        table = _plain_rows(block.body, axes, shape[-1])
        if table is None:
            table = _any_rows(block, name, axes, shape[-1])
        draft.nodes[name]["table"] = table.reshape(shape)


def read(source: Source) -> Model:
    draft, blocks = Draft(source.name), list(_blocks(source.text()))
    unmodelled = Unmodelled()
    if not blocks:
        raise Unreadable("there are only comments here. Check that the file is whole.", 1)
    for block in blocks:
        if block.kind == "network":
            found = (_property(statement) for statement, _ in block.statements())
            notes = properties.parse(filter(None, found)).get("notes")
            name = block.head.strip('"')  # bnlearn calls every network "unknown"
            draft.about = {"name": None if name == "unknown" else name, "notes": notes}
        elif block.kind == "variable":
            _variable(draft, block, unmodelled)
    unmodelled.refuse()
    _tables(draft, [block for block in blocks if block.kind == "probability"])
    draft.require_tables()
    return draft.build()


def _spell(name: str) -> str:
    word = re.sub(r'[\s\x00-\x1f,;{}()|"]+|/(?=[/*])', "_", name)
    keywords = ("network", "variable", "probability", "property", "type", "table", "default")
    return word + "_" * (word in (*keywords, "discrete"))


def write(model: Model) -> tuple[str, list[str]]:
    export = Export(model, ["positions"], _spell, _spell, str)
    export.narrow()
    lines = [f"network {_spell(identifier(model.name))} {{", "}"]
    for node in export.nodes:
        lines.append(f"variable {node.name} {{")
        lines.append(f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};")
        if node.position:
            lines.append(f"  property {properties.position(node.position)};")
        lines.append("}")
    for node, table in zip(export.nodes, export.tables().values(), strict=True):
        given = f" | {', '.join(node.parents)}" if node.parents else ""
        lines.append(f"probability ( {node.name}{given} ) {{")
        keys = itertools.product(*(export.model.nodes[parent].states for parent in node.parents))
        for key, row in zip(keys, rows(table, ", "), strict=True):
            lines.append(f"  ({', '.join(key)}) {row};" if key else f"  table {row};")
        lines.append("}")
    return "\n".join(lines) + "\n", export.losses
