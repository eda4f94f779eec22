"""A table of cases as likelihoods: a case a row, a node a column."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.errors import AnticipError, EvidenceError, UnknownName
from anticip.inference.evidence import likelihood, scaled
from anticip.inference.layout import Layout
from anticip.model.node import Node


class Cases:
    """The findings of a DataFrame. Each distinct value of a column is read once."""

    def __init__(self, layout: Layout, frame: pd.DataFrame) -> None:
        self.labels = frame.index
        self.likelihoods: Floats = np.ones((len(frame), layout.width))
        self.log_scales = np.zeros(len(frame))
        self._columns: dict[str, tuple[np.ndarray, list[Any]]] = {}
        for label, column in frame.items():
            node = self._node(layout, label)
            codes, findings = _distinct(column)
            findings = [*(_finding(node, each) for each in findings), None]  # code -1 is last
            rows = []
            for code, finding in enumerate(findings):
                try:
                    rows.append(scaled(likelihood(node, finding)))
                except AnticipError as error:
                    case = self.label(int(np.argmax(codes == code)))
                    raise EvidenceError(f"Case {case!r}: {error}") from None
            weights, scales = map(np.array, zip(*rows, strict=True))
            self.likelihoods[:, layout.span(node.name)] = weights.take(codes, axis=0)
            if scales.any():
                self.log_scales += scales[codes]
            self._columns[node.name] = codes, findings

    def _node(self, layout: Layout, label: Hashable) -> Node:
        try:
            node = layout.nodes[str(label)]
        except UnknownName as error:
            raise EvidenceError(
                f"Each column of the cases must be a node. {error} "
                "Drop other columns, or make them the index."
            ) from None
        if node.name in self._columns:
            raise EvidenceError(f"The cases have two columns for {node.name}. Keep one.")
        return node

    def label(self, row: int) -> object:
        return self.labels[row : row + 1].tolist()[0]

    def findings(self, row: int) -> dict[str, Any]:
        found = {name: each[codes[row]] for name, (codes, each) in self._columns.items()}
        return {name: finding for name, finding in found.items() if finding is not None}


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """A code for each cell, -1 if it is empty, and the value of each code."""
    try:
        codes, values = column.factorize()
    except TypeError:  # lists of likelihoods can't be hashed
        return np.where(column.isna(), -1, np.arange(len(column))), _filled(column)
    return codes, values.tolist()


def _filled(column: pd.Series) -> list[Any]:
    return [None if empty else cell for cell, empty in zip(column, column.isna(), strict=True)]


def _finding(node: Node, cell: object) -> object:
    if isinstance(cell, str) and cell not in node.states:
        return cell.strip() or None
    return cell
