"""What the results of this package share: a title over a table."""

from html import escape
from numbers import Integral
from typing import TYPE_CHECKING

from anticip.errors import AnticipError
from anticip.inference.evidence import Not
from anticip.markup import shielded

if TYPE_CHECKING:
    import pandas as pd


def count_of(k: object, most: int = 10**6) -> int:
    if not isinstance(k, Integral) or not 1 <= int(k) <= most:
        raise AnticipError(f"k= must be a whole number from 1 to {most:,}, not {k!r}.")
    return int(k)


def wording(finding: object) -> str:
    """A finding, without its node."""
    if isinstance(finding, Not):
        return f"not {' or '.join(map(str, finding.states))}"
    return str(finding)


def _figure(value: float) -> str:
    return f"{value:.7g}" if 0.999 < value < 1 else f"{value:.4g}"


class Result:
    """Shown as its `title` over the first rows of `to_pandas()`."""

    _shown = 12

    @property
    def title(self) -> str:
        raise NotImplementedError

    def to_pandas(self) -> "pd.DataFrame":
        raise NotImplementedError

    def _head(self) -> "tuple[pd.DataFrame, int]":
        """The rows to show, and how many are left out."""
        frame = self.to_pandas()
        return frame.head(self._shown), max(len(frame) - self._shown, 0)

    def __repr__(self) -> str:
        frame, more = self._head()
        table = [] if frame.empty else [frame.to_string(float_format=_figure)]
        return "\n".join([self.title, *table, *[f"... and {more:,} more"] * bool(more)])

    def _repr_html_(self) -> str:
        frame, more = self._head()
        table = "" if frame.empty else frame.to_html(float_format=_figure)
        rest = f"<p>… and {more:,} more in <code>to_pandas()</code></p>" * bool(more)
        return shielded(f"<p>{escape(self.title)}</p>", table, rest)
