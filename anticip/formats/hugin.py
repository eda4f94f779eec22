"""Hugin's NET language, which SamIam, GeNIe, bnlearn, pgmpy and pyAgrum write too."""

import re
from typing import Any

from anticip.formats import grammar
from anticip.formats.grammar import Block
from anticip.formats.reading import (
    DIAGNOSIS_ROLES,
    Draft,
    Source,
    Unmodelled,
    Unreadable,
    intervals,
    shown,
)
from anticip.formats.writing import Export, identifier, rows
from anticip.model import Model
from anticip.model.distributions import Floats

_COMMENT = r"%[^\n]*+"
_UNMODELLED = ("temporal", "instance", "continuous", "decision", "utility", "function")
_RESERVED = ("net", "class", "node", "potential", "discrete", "data", "normal", *_UNMODELLED)


def _states(block: Block) -> list[str]:
    states, values = block.items("states"), block.items("state_values")
    if any(states):
        return states
    # Numbered and interval nodes may leave their labels empty.
    if len(values) == len(states) + 1:
        return intervals(values)
    return values or list(map(str, range(len(states))))


def _node(draft: Draft, block: Block) -> None:
    name = block.words[-1]
    described: dict[str, Any] = {"notes": block.text("hr_desc")}
    if block.text("label") != name:
        described["label"] = block.text("label")
    if block.items("position"):
        x, y = block.values["position"].point()
        described["position"] = x, 0.0 - y  # Hugin's y axis points up
    described["role"] = DIAGNOSIS_ROLES.get(block.text("diagnosistype").lower(), "other")
    draft.declare(name, block.line, states=_states(block), **described)


def _potential(draft: Draft, block: Block) -> None:
    own, _, given = (block.arguments or "").partition("|")
    if len(own.split()) != 1:
        message = "a potential must be of one node. Write it like 'potential (A | B C)'."
        raise Unreadable(message, block.line)
    name, parents = own.strip(), given.replace(",", " ").split()
    if data := block.values.get("data"):
        draft.table(name, parents, data.numbers(), data.line)
    elif "model_data" in block.values:
        raise Unreadable(
            f"{name} is given by an expression, which anticip does not evaluate. "
            "Generate its table in Hugin, and save the network with its tables.",
            block.line,
        )
    elif block.values.keys() - {"experience", "fading"}:
        raise Unreadable(f"the potential of {name} has no 'data'. Add it.", block.line)
    else:
        draft.placeholder(name, parents, block.line)


def read(source: Source) -> Model:
    file = grammar.parse(source.text(), _COMMENT)
    draft, unmodelled = Draft(source.name), Unmodelled()
    if not file.blocks:
        raise Unreadable("there is no net block here. Check that this is a Hugin network.", 1)
    if classes := [block for block in file.blocks if block.kind == "class"]:
        if len(file.blocks) > 1:
            raise Unreadable(
                "it holds several classes, an object-oriented network, which anticip does not "
                "model. Save the runtime network from Hugin.",
                classes[0].line,
            )
        file = classes[0]
        draft.about = {"name": file.words[-1], "notes": file.text("hr_desc")}
    for block in file.blocks:
        *kinds, name = block.words
        if odd := [kind for kind in _UNMODELLED if kind in kinds]:
            unmodelled.add(odd[0], block.words[1] if odd[0] == "instance" else name, block.line)
        elif block.kind == "net":
            draft.about = {"name": block.text("name"), "notes": block.text("hr_desc")}
        elif kinds in (["node"], ["discrete", "node"]) and not block.blocks:
            _node(draft, block)
        elif block.words != ["potential"] or block.blocks:
            raise Unreadable(
                f"cannot read the block {shown(' '.join(block.words))}. "
                "Check that it is a net, node or potential, and that its braces close.",
                block.line,
            )
    unmodelled.refuse()
    for block in file.blocks:
        if block.words == ["potential"]:
            _potential(draft, block)
    draft.require_tables()
    return draft.build()


def _name(name: str) -> str:
    word = name if name.isascii() and name.isidentifier() else identifier(name)
    return word + "_" * (word in _RESERVED)


def _text(text: str) -> str:
    """Hugin's strings cannot hold a double quote."""
    return re.sub(r"[\x00-\x08\x0b-\x1f]", " ", text.replace("\r\n", "\n").replace('"', "'"))


def _state(state: str) -> str:
    return re.sub(r"[\n\t\\]", "_", _text(state)).strip() or "_"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _data(table: Floats) -> str:
    """The rows, in one level of brackets for each parent."""
    parts = [f"({row})" for row in rows(table)]
    for size in reversed(table.shape[:-1]):
        groups = (parts[start : start + size] for start in range(0, len(parts), size))
        parts = ["(" + "\n        ".join(group) + ")" for group in groups]
    return parts[0]


def write(model: Model) -> tuple[str, list[str]]:
    export = Export(model, ["labels", "notes", "positions", "model notes"], _name, _state, _text)
    export.narrow()
    lines = ["net", "{", f"    name = {_quoted(export.model.name)};"]
    if export.model.notes:
        lines.append(f"    HR_Desc = {_quoted(export.model.notes)};")
    lines.append("}")
    for node in export.nodes:
        lines += ["", f"node {node.name}", "{"]
        lines.append(f"    states = ({' '.join(map(_quoted, node.states))});")
        for key, text in [("label", node.label), ("HR_Desc", node.notes)]:
            if text:
                lines.append(f"    {key} = {_quoted(text)};")
        if node.position:
            lines.append(f"    position = ({round(node.position[0])} {-round(node.position[1])});")
        lines.append("}")
    for node, table in zip(export.nodes, export.tables().values(), strict=True):
        family = " ".join([node.name, "|", *node.parents])
        lines += ["", f"potential ({family})", "{", f"    data = {_data(table)};", "}"]
    return "\n".join(lines) + "\n", export.losses
