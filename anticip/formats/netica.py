"""Netica's DNET text format, with the suffix .dne or .dnet."""

import re
from functools import cache
from typing import Any

import numpy as np

from anticip.formats import grammar
from anticip.formats.grammar import Block, Value
from anticip.formats.reading import (
    Draft,
    Source,
    Unmodelled,
    Unreadable,
    intervals,
    number,
    numbers,
    shaped,
    shown,
)
from anticip.model import Model
from anticip.model.distributions import Floats
from anticip.model.edits import MAX_STATES

_COMMENT = r"//[^\n]*+|/\*[\s\S]*?(?:\*/|\Z)"


def _is_continuous(node: Block) -> bool:
    return node.text("discrete").upper() == "FALSE"


def _kind(node: Block) -> str:
    """The kind of node, where "nature" is the one that is modelled."""
    kind = node.text("kind").lower() or "nature"
    if kind != "nature":
        return kind
    if any(delay != "0" for delay in node.items("delays")) or "persist" in node.values:
        return "time-delayed"
    if node.arguments is not None:
        return "inheriting"
    if _is_continuous(node) and not node.items("levels"):
        return "continuous"
    has_table = "probs" in node.values or "functable" in node.values
    return "equation" if node.text("equation") and not has_table else kind


def _states(node: Block) -> list[str]:
    levels = node.items("levels")
    by_level = intervals(levels) if _is_continuous(node) else levels
    titles, count = node.items("statetitles"), node.text("numstates")
    if by_level and len(titles) != len(by_level):
        titles = []
    if states := node.items("states") or titles or by_level:
        return states
    if count and not (re.fullmatch("[0-9]{1,5}", count) and int(count) <= MAX_STATES):
        raise Unreadable(f"numstates must be a whole number up to {MAX_STATES:,}.", node.line)
    return list(map(str, range(int(count or 0))))


def _outcomes(words: list[str], node: Block, states: list[str], line: int) -> list[str]:
    """The states that the entries of a function table name, number or fall in."""
    meanings = {state: state for state in states}
    ends, continuous = {"INFINITY": np.inf, "-INFINITY": -np.inf}, _is_continuous(node)
    spelt = node.items("levels")[: len(states) + 2]  # those further on belong to no state
    levels = cache(lambda: np.array([ends.get(each) or number(each, line) for each in spelt]))
    for word in words:
        if word in meanings:
            continue
        found: list[int] = []
        if re.fullmatch("#[0-9]{1,9}", word):
            found = [int(word[1:])]
        elif spelt and not word[:1].isalpha():
            found = _holding(levels(), number(word, line), continuous=continuous)
        if not found or found[0] >= len(states):
            raise Unreadable(f"{shown(word)} is not a state of {node.words[-1]}. Correct it.", line)
        meanings[word] = states[found[0]]
    return [meanings[word] for word in words]


def _holding(levels: Floats, value: float, *, continuous: bool) -> list[int]:
    """The states that a value falls in. An interval holds its lower end; the highest holds both."""
    if not continuous:
        return [*np.flatnonzero(levels == value)]
    low, high = np.minimum(levels[:-1], levels[1:]), np.maximum(levels[:-1], levels[1:])
    return [*np.flatnonzero((low <= value) & (value < high)), *np.flatnonzero(value == high)]


def _probabilities(draft: Draft, name: str, parents: list[str], probs: Value) -> None:
    shape, words = draft.family(name, parents, probs.line), probs.words()
    values = numbers(["0" if word == "@imposs" else word for word in words], probs.line)
    table = draft.nodes[name]["table"] = shaped(values, shape, name, probs.line)
    if "@imposs" in words:
        impossible = (np.array(words) == "@imposs").reshape(shape).all(axis=-1)
        table[impossible] = 1 / shape[-1]
        if impossible.any():
            text = f"The rows of {name} that are marked impossible are made uniform."
            draft.remark("assumed", text, probs.line, name)


def _table(draft: Draft, node: Block) -> None:
    name, parents = node.words[-1], node.items("parents")
    function, probs = node.values.get("functable"), node.values.get("probs")
    if function and (not probs or node.text("chance").upper() == "DETERMIN"):
        shape = draft.family(name, parents, function.line)
        words, states = function.words(), draft.states(name, node.line)
        shaped(np.empty(len(words)), shape[:-1], name, function.line)
        draft.nodes[name]["deterministic"] = _outcomes(words, node, states, function.line)
    elif probs:
        _probabilities(draft, name, parents, probs)
    else:
        draft.placeholder(name, parents, node.line)
    if node.text("equation"):
        text = f"{name} keeps its saved table; the equation behind it is left out."
        draft.remark("left out", text, node.line, name)
    if node.values.keys() & {"evidence", "value", "likelihood"}:
        text = f"The finding saved on {name} is left out. Give findings to infer."
        draft.remark("left out", text, node.line, name)


def _declare(draft: Draft, node: Block) -> None:
    name, title = node.words[-1], " ".join(node.text("title").split())
    described: dict[str, Any] = {"label": title * (title != name), "notes": node.text("comment")}
    for block in node.blocks:
        if block.kind == "node":
            raise Unreadable(f"the block of {name} has no end. Add '}};'.", block.line)
        if block.kind == "visual" and "center" in block.values:
            described.setdefault("position", block.values["center"].point())
    draft.declare(name, node.line, states=_states(node), **described)


def read(source: Source) -> Model:
    blocks = grammar.parse(source.text(), _COMMENT).blocks
    if [block.kind for block in blocks] != ["bnet"]:
        message = "expected one 'bnet' block. Save a single network from Netica as .dne."
        raise Unreadable(message, blocks[-1].line if blocks else 1)
    (network,) = blocks
    name = network.text("title") or network.words[-1]
    draft = Draft(source.name, {"name": name, "notes": network.text("comment")})
    unmodelled, nodes = Unmodelled(), []
    for node in network.blocks:
        if node.kind != "node":
            if node.kind != "define" and node.values.keys() & {"probs", "parents", "functable"}:
                raise Unreadable(f"expected 'node', not {shown(node.words[0])}.", node.line)
        elif (kind := _kind(node)) == "nature":
            nodes.append(node)
        elif kind == "constant":
            # Netica keeps captions, and the parameters of equations, in these.
            text = f"The constant node {node.words[-1]} is left out. {node.text('title')}"
            draft.remark("left out", text.strip(), node.line)
        else:
            unmodelled.add(kind, node.words[-1], node.line)
    unmodelled.refuse()
    for node in nodes:
        _declare(draft, node)
    for node in nodes:
        _table(draft, node)
    return draft.build()
