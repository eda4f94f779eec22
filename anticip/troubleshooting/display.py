"""Small tables for a notebook."""

from functools import cache
from html import escape
from typing import Any

import numpy as np
import pandas as pd

_internals: Any = getattr(pd.api, "internals", None)  # new in pandas 3
_LEFT = ' style="text-align:left"'


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"<td>{value:,.0f}</td>" if abs(value) >= 1000 else f"<td>{value:.3g}</td>"
    return f"<td{_LEFT}>{escape('' if value is None else str(value))}</td>"


def table(frame: pd.DataFrame, rows: int = 0, bar: str | None = None) -> str:
    """The first rows of a table that has `rows` in all, with a bar beside each for one column."""
    if frame.empty:
        return ""
    heads = [(frame.index.name or "", True)]
    heads += [(name, column.dtype.kind != "f") for name, column in frame.items()]
    head = "".join(f"<th{_LEFT * is_text}>{escape(str(name))}</th>" for name, is_text in heads)
    lines = ["".join(map(_cell, row)) for row in frame.itertuples()]
    if bar:
        values = frame[bar].to_numpy()
        shares = (values / (values[np.isfinite(values)].max(initial=0) or 1)).clip(0, 1)
        head = f"<th></th>{head}"
        lines = [
            f'<td style="width:60px"><div style="height:9px;margin-left:auto;width:{share:.1%};'
            f'background:var(--jp-brand-color1,#1976d2)"></div></td>{line}'
            for share, line in zip(shares, lines, strict=True)
        ]
    more = f"<p>... and {rows - len(frame):,} more</p>" if rows > len(frame) else ""
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}"


@cache
def _titles(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def frame(columns: dict[str, Any], index: pd.Index) -> pd.DataFrame:
    """A table of these very arrays. The usual constructor takes as long as a ranking does."""
    if _internals is None:
        return pd.DataFrame(columns, index, copy=False)
    blocks = [
        (each[None] if isinstance(each, np.ndarray) else each, np.array([place]))
        for place, each in enumerate(columns.values())
    ]
    found: pd.DataFrame = _internals.create_dataframe_from_blocks(
        blocks, index, _titles((*columns,)).view()
    )
    return found
