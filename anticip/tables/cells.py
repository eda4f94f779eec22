"""What one cell says: its text, whether it is empty, and its number."""

import math
import re
import sys
import unicodedata
from functools import lru_cache
from numbers import Real
from typing import NamedTuple

import numpy as np

Cell = str | float
"""Text, or a finite number that the file stores as one. An empty cell is ""."""

_NOISE = re.compile(r"\x1b\[[0-9;]*m|_x000D_|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_GUARDED = re.compile(r"'+[=+\-@]")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)[$€£¥]?\s?(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)"
    r"(?:(?:[eE]|\s?[x×*]\s?10\^?)(?P<exponent>[-+]?\d{1,3}))?\s*(?P<unit>\D*)",
    re.ASCII,
)
_WRITTEN = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
# Model-labelled. Each is written as `fold` leaves it.
_BLANKS = frozenset(
    {"", "-", "--", "---", "–", "—", "/", "?", "??", "???", "n/a", "n.a", "na", "n/d", "nil"}
    | {"none", "none currently", "currently none", "none yet", "none identified", "none known"}
    | {"not applicable", "tbd", "tba", "tbc", "to be determined", "to be defined", "null"}
    | {"aucun", "aucune", "neant", "ras", "sans objet", "a definir", "s/o"}
    | {"kein", "keine", "entfallt", "k.a", "k. a", "nicht zutreffend"}
    | {"ninguno", "ninguna", "no aplica", "por definir", "nenhum", "nenhuma", "nao se aplica"}
    | {"无", "暂无", "不适用", "待定"}
)


class Figure(NamedTuple):
    """A number and the text that follows it, such as "%" or "h"."""

    value: float
    unit: str = ""


def tidy(value: object) -> Cell:
    """A value from a file or a DataFrame as a cell. Line breaks stay, since they part lists."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        return "inf" if value > 0 else "-inf"
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    text = unicodedata.normalize("NFC", _NOISE.sub("", str(value)))
    text = "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
    return text[1:] if _GUARDED.match(text) else text


def guarded(text: str) -> str:
    """Text that a spreadsheet won't take for a formula in a CSV file. `tidy` undoes this."""
    return "'" + text if _GUARDED.match("'" + text.lstrip()) else text


def as_text(cell: Cell) -> str:
    """A cell on one line, with 12.0 as 12."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell.replace("\n", " ")


def label_text(label: object) -> str:
    """The name of a unit or a run, which is the same whether a table has 12, 12.0 or "12"."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


@lru_cache(maxsize=2**16)
def fold(cell: Cell) -> str:
    """What is the same in two spellings that differ by case, accents, spaces or a full stop."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", as_text(cell))).casefold()
    return " ".join(text.split()).rstrip(" .。")


def is_blank(cell: Cell) -> bool:
    """Whether a cell is empty or says so, as "N/A" and "TBD" do."""
    return isinstance(cell, str) and fold(cell) in _BLANKS


def is_total(cell: Cell) -> bool:
    """Whether a row that starts so sums up the others."""
    return bool(re.fullmatch(r"(grand )?totals?:?|sum|mean|average", str(cell), re.IGNORECASE))


def readings(cell: Cell) -> dict[str, Figure]:
    """The cell's number under each decimal mark with which it is well formed."""
    if isinstance(cell, float):
        return dict.fromkeys(_WRITTEN, Figure(cell))
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell[:200]).replace("−", "-"))
    if not found:
        return {}
    digits = re.sub("[ '’]", "", found["digits"])
    figures = {}
    for mark, written in _WRITTEN.items():
        if written.fullmatch(digits):
            plain = digits.replace("," if mark == "." else ".", "").replace(",", ".")
            value = float(f"{found['sign']}{plain}e{found['exponent'] or 0}")
            if math.isfinite(value):
                figures[mark] = Figure(value, found["unit"].strip())
    return figures
