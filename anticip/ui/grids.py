"""A node's numbers as a grid of rows and columns, whatever its kind, and edits to that grid."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from anticip.errors import ModelError
from anticip.model import Deterministic, Model, Node, NoisyMax, NoisyOr, Table
from anticip.model.distributions import Floats
from anticip.model.edits import TOLERANCE
from anticip.ui import pasting
from anticip.ui.scene import title_of

Drafts = dict[int, Floats]
"""Rows that have been typed but don't sum to 1 yet, so that the model cannot hold them."""


@dataclass(frozen=True)
class Grid:
    """`values` has a row for each of `labels(row)`. `keywords` turns values into an update."""

    node: Node
    heads: Sequence[str]
    columns: Sequence[str]
    values: Floats
    labels: Callable[[int], Sequence[str]]
    keywords: Callable[[Floats], dict[str, Any]]
    choices: Sequence[str] = ()
    """The states of a deterministic node, whose values are positions in this list."""

    @property
    def sums(self) -> bool:
        """Whether each row is a distribution."""
        return isinstance(self.node.distribution, Table | NoisyMax)

    def texts(self, values: Floats, digits: int = 17) -> list[str]:
        if self.choices:
            return [self.choices[int(value)] for value in values]
        return [_spelt(value, digits) for value in values.tolist()]

    def as_text(self) -> str:
        """The whole grid, for a spreadsheet."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_inert, [*self.heads, *self.columns]))
        for index, row in enumerate(self.values):
            writer.writerow(map(_inert, [*self.labels(index), *self.texts(row)]))
        return text.getvalue()

    def entered(self, drafts: Drafts, row: int, column: int, text: str) -> Drafts:
        """The rows that typing or pasting `text` at a cell changes."""
        name, (height, width) = self.node.name, self.values.shape
        if self.choices:
            cells = [text] if text in self.choices else [line[-1] for line in pasting.cells(text)]
            if len(cells) > height - row and cells[0] == _inert(self.columns[0]):
                del cells[0]  # the heading
            states = {_inert(state): state for state in self.choices}
            block = np.array([self.node.index(states.get(c, c)) for c in cells], float)[:, None]
        else:
            block = np.array(pasting.numbers(text, self.columns, height, name))
            if not (block.min() >= 0 and (block.max() <= 1 or (self.sums and block.size > 1))):
                raise ModelError(f"{name}: a probability is between 0 and 1, or 0% and 100%.", name)
        if block.shape == (width, height) and (row, column) == (0, 0) and self._is_turned(block):
            block = block.T
        if block.shape[1] == width + len(self.heads) and len(block) == height:
            block = block[:, -width:]  # labelled with states that look like numbers
        if row + len(block) > height or column + block.shape[1] > width:
            raise ModelError(
                f"{name}: {len(block):,} × {block.shape[1]:,} cells don't fit at row {row + 1}, "
                f"column {column + 1} of a {height:,} × {width:,} grid. Paste further up or left.",
                name,
            )
        changed = {}
        for index, values in enumerate(block, row):
            changed[index] = drafts.get(index, self.values[index]).copy()
            changed[index][column : column + len(values)] = values
            if self.sums and width == 2 and len(values) == 1 and values[0] <= 1:
                changed[index][1 - column] = _rest(values)
        return changed

    def _is_turned(self, block: Floats) -> bool:
        """Whether the states run down the block, as they do in GeNIe and Hugin."""
        if block.shape != self.values.shape:
            return True
        rows, columns = (np.allclose(block.sum(axis), 1) for axis in (1, 0))
        return self.sums and columns and not rows

    def normalised(self, drafts: Drafts) -> Drafts:
        for index, row in drafts.items():
            if not row.any():
                raise ModelError(f"{self._place(index)} is all zeros. Give a state some weight.")
        return {index: row / row.sum() for index, row in drafts.items()}

    def complemented(self, drafts: Drafts, column: int) -> Drafts:
        """Let one column take what the others leave."""
        changed = {index: row.copy() for index, row in drafts.items()}
        for index, row in changed.items():
            others = np.delete(row, column)
            if others.sum() > 1 + TOLERANCE:
                raise ModelError(
                    f"{self._place(index)} sums to {others.sum():.6g} without "
                    f"{self.columns[column]!r}. Lower another number, or normalise."
                )
            row[column] = _rest(others)
        return changed

    def _place(self, row: int) -> str:
        return f"{self.node.name}: row {row + 1} ({', '.join(self.labels(row)) or 'the prior'})"

    def apply(self, model: Model, rows: Drafts) -> Drafts:
        """Put the rows that are complete into the model, and return the others."""
        waiting = {
            i: row for i, row in rows.items() if self.sums and abs(row.sum() - 1) > TOLERANCE
        }
        if len(waiting) < len(rows):
            values = self.values.copy()
            for index in rows.keys() - waiting.keys():
                values[index] = rows[index]
            model.update(self.node.name, **self.keywords(values))
        return waiting


def _rest(others: Iterable[float]) -> float:
    """One minus the others, without the dust that makes 1 - 0.9 be 0.09999999999999998."""
    return max(0.0, round(1 - math.fsum(others), 15))


def _spelt(value: float, digits: int) -> str:
    short = f"{value:.{digits}g}"
    # Rounding must not make a near certainty look like one.
    return repr(value).removesuffix(".0") if digits > 15 or short == "1" else short


def _inert(cell: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    is_formula = cell.lstrip()[:1] in tuple("=+-@") and pasting.number(cell) is None
    return "'" * is_formula + cell


def grid_of(model: Model, name: str) -> Grid | None:
    """The grid of a node; a gate has none."""
    node = model.nodes[name]
    parents = [model.nodes[parent] for parent in node.parents]
    heads, shape = [title_of(p) for p in parents], [len(p.states) for p in parents]

    def given(row: int) -> list[str]:
        places = np.unravel_index(row, shape) if shape else ()
        return [parent.states[i] for parent, i in zip(parents, places, strict=True)]

    def outcomes(values: Floats) -> dict[str, Any]:
        return {"deterministic": [node.states[int(value)] for value in values.flat]}

    match node.distribution:
        case Table(values):
            rows = values.reshape(-1, len(node.states))
            return Grid(node, heads, node.states, rows, given, lambda new: {"table": new})
        case Deterministic(indices):
            rows = indices.reshape(-1, 1).astype(float)
            return Grid(node, heads, [title_of(node)], rows, given, outcomes, node.states)
        case NoisyOr() as noisy:
            return _noisy_or(node, parents, noisy)
        case NoisyMax() as noisy:
            return _noisy_max(node, parents, noisy)
    return None


def cell_of(
    model: Model, name: str, given: Mapping[str, str] | str, state: str | None
) -> tuple[int, int] | None:
    """The row and column of a number in a node's grid, if the grid has it.

    `given` is the state of each parent for a table, of one parent for a noisy link, or else
    "leak" or "miss". `state` is the node's own, where the grid has a column for each.
    """
    grid = grid_of(model, name)
    if grid is None:
        return None
    column = grid.node.index(state) if state and grid.sums else 0
    if isinstance(given, str):
        labels = [given, {"leak": "always" if grid.sums else "no cause"}.get(given, "any cause")]
    elif isinstance(grid.node.distribution, NoisyOr | NoisyMax):
        labels = [text for p, value in given.items() for text in (title_of(model.nodes[p]), value)]
    else:
        row = 0
        for parent in (model.nodes[each] for each in grid.node.parents):
            row = row * len(parent.states) + parent.index(given.get(parent.name, parent.healthy))
        return row, column
    rows = (row for row in range(len(grid.values)) if list(grid.labels(row)) == labels)
    return next(((row, column) for row in rows), None)


def _noisy_or(node: Node, parents: Sequence[Node], noisy: NoisyOr) -> Grid:
    links = [
        (parent, state, strength)
        for parent, strengths in zip(parents, noisy.strengths, strict=True)
        for state, strength in zip(parent.states, strengths.tolist(), strict=True)
        if state != parent.healthy or strength
    ]
    labels = [(title_of(parent), state) for parent, state, _ in links]
    labels += [("leak", "no cause"), ("miss", "any cause")]

    def keywords(values: Floats) -> dict[str, Any]:
        *strengths, leak, miss = values[:, 0].tolist()
        by_parent: dict[str, dict[str, float]] = {parent.name: {} for parent in parents}
        for (parent, state, _), strength in zip(links, strengths, strict=True):
            by_parent[parent.name][state] = strength
        return {"noisy_or": by_parent, "leak": leak, "miss": miss}

    values = np.array([*(link[2] for link in links), noisy.leak, noisy.miss])[:, None]
    return Grid(node, ["cause", "when"], ["strength"], values, labels.__getitem__, keywords)


def _noisy_max(node: Node, parents: Sequence[Node], noisy: NoisyMax) -> Grid:
    labels = [(title_of(parent), state) for parent in parents for state in parent.states]
    labels.append(("leak", "always"))

    def keywords(values: Floats) -> dict[str, Any]:
        *links, leak = np.split(values, np.cumsum([len(p.states) for p in parents], dtype=int))
        return {"noisy_max": dict(zip(node.parents, links, strict=True)), "leak": leak[0]}

    values = np.vstack([*noisy.links, noisy.leak])
    return Grid(node, ["cause", "when"], node.states, values, labels.__getitem__, keywords)
