"""Named columns of samples, from memory or from a file, and their cells as numbers."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from anticip.errors import AnticipError, listing, suggestion
from anticip.monitors.tape import Array
from anticip.monitors.texts import code, is_code, meaning
from anticip.tables import Question, as_text, fold, readings
from anticip.tables.cells import tidy

_NEGATIVE = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
# Not a multiplier, as in 1.5k, nor the rest of 0xFF.
_UNIT = re.compile(r"(?![kMGxX]$|[xX][a-fA-F]+$)(?:[^\W\d_]|[%°/·]){1,8}")


class SignalError(AnticipError):
    """The samples or their time stamps cannot be used as they are."""


class Title(NamedTuple):
    """A column's title without case, spaces and punctuation, and what it has in brackets."""

    words: str
    aside: str

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(name: str) -> "Title":
        words, aside, *_ = *re.split(r"[(\[\])]", fold(name)), ""
        return Title(re.sub(r"[\W_]+", "", words), aside.strip())


@dataclass
class Habits:
    """What a log has shown of its spelling, so that its later pieces are read the same way."""

    marks: dict[Any, str] = field(default_factory=dict)
    """The decimal mark of each column that has shown its own."""
    guessed: dict[Any, str] = field(default_factory=dict)
    """The mark that was assumed for a column, where that mattered."""
    units: dict[Any, set[str]] = field(default_factory=dict)
    dayfirst: bool | None = None
    serial: bool | None = None
    """Whether numeric stamps are a spreadsheet's day counts."""
    step: int = -1
    """The last step of a trace whose rows start with `@`."""


@dataclass
class Recording:
    title: str
    columns: Mapping[Any, Array]
    place: Callable[[int, Any], str]
    """Names a row and a column for an error."""
    length: int
    index: str | None = None
    """The column that was a DataFrame's index or a Dataset's dimension."""
    decimal: str | None = None
    """The decimal mark that the user gave."""
    usual_mark: str | None = "."
    """The one that the file suggests, for a column that does not show its own."""
    units: dict[str, str] = field(default_factory=dict)
    repeated: frozenset[str] = frozenset()
    r2u2: bool = False
    codes: dict[float, str] = field(default_factory=dict)
    """The text of each code that `numbers` has given."""
    habits: Habits = field(default_factory=Habits)

    def find(self, name: Any) -> Any:
        """The column of that name, or the only one that differs by case, spaces or a unit."""
        if name not in self.columns:
            name, wanted = str(name), Title.of(str(name))
            if name not in self.columns:
                titles = {each: Title.of(each) for each in self.columns if isinstance(each, str)}
                alike = [c for c, t in titles.items() if wanted in (t, t._replace(aside=""))]
                # T and t are different quantities.
                alike = [c for c in alike if len(wanted.words) > 2 or c.startswith(name)]
                name = alike[0] if len(alike) == 1 else None
        if name in self.repeated:
            raise SignalError(f"{self.title} has several columns named {name!r}. Rename them.")
        return name

    def named(self, name: Any, keyword: str) -> Any:
        """The column that a keyword names."""
        if not isinstance(name, str | int) or (found := self.find(name)) is None:
            names = list(map(str, self.columns))
            raise SignalError(
                f"{self.title} has no column {name!r} for {keyword}=. "
                f"Its columns are {listing(names)}.{suggestion(name, names)}"
            )
        return found

    def numbers(self, name: Any, *, text: bool = False) -> Array:
        """A column as floats, NaN where it is empty. With `text`, other cells become codes."""
        cells = self.columns[name]
        if cells.dtype.kind in "biuf":
            return cells.astype(np.float64, copy=False)
        if cells.dtype.kind == "m":
            return np.asarray(cells / np.timedelta64(1, "s"))
        try:
            rows, distinct = pd.factorize(cells if cells.dtype.kind in "OU" else cells.astype(str))
        except TypeError:
            reason = "holds lists or the like. Give each of their parts a column."
            raise SignalError(f"{self.title}: the column {name!r} {reason}") from None
        values = distinct.tolist()
        mark = self.mark(name, values)
        if mark and (plain := _plain_numbers(values, mark)) is not None:
            return np.append(plain, np.nan)[rows]
        units = set(self.habits.units.get(name, ()))
        for number, cell in enumerate(values):
            try:
                values[number] = _number(cell, mark, text, units)
            except Question as error:
                place = self.place(int((rows == number).argmax()), name)
                raise Question(f"{place}: {error}", error.keyword, error.choices) from None
            if isinstance(cell, str) and is_code(values[number]):
                self.codes.setdefault(values[number], cell)
        self.habits.units[name] = units
        return np.array([*values, np.nan])[rows]

    def mark(self, name: Any, cells: Collection[object]) -> str | None:
        """The decimal mark of a column that has these cells."""
        marks, guessed = self.habits.marks, self.habits.guessed
        if self.decimal or name in marks:
            return self.decimal or marks[name]
        if shown := shown_mark(cells):
            if guessed.get(name, shown) != shown:
                raise Question(
                    f"{self.title}: the column {name!r} turns out to have the decimal mark "
                    f"{shown!r}, so its earlier numbers were misread. Pass decimal={shown!r}.",
                    "decimal",
                    shown,
                )
            marks[name] = shown
        elif self.usual_mark and any(map(readings, _marked(cells))):
            guessed[name] = self.usual_mark
        return shown or self.usual_mark

    def texts(self, name: Any) -> list[str]:
        """The different cells of a signal, as text."""
        return [str(cell) for cell in pd.unique(self.columns[self.find(name)])]


def _marked(cells: Iterable[object]) -> Iterator[str]:
    return (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))


def shown_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark of the first cell that can be read with only one."""
    return next((min(found) for found in map(readings, _marked(cells)) if len(found) == 1), None)


def _plain_numbers(cells: list[Any], mark: str) -> Array | None:
    """The quick way, for a column that holds nothing but bare numbers and empty cells."""
    try:
        joined = "\n".join(cells)
        if "_" in joined or (mark == "," and "." in joined):
            return None
        numbers = [float(cell or "nan") for cell in joined.replace(mark, ".").split("\n")]
    except (TypeError, ValueError):
        return None
    return np.array(numbers) if len(numbers) == len(cells) else None


def _number(cell: object, mark: str | None, text: bool, units: set[str]) -> float:
    if isinstance(cell, Real | np.bool_):
        try:
            return float(cell)
        except OverflowError:
            raise Question("this number is too large to hold. Correct it.") from None
    cell = str(cell).strip()
    if negative := _NEGATIVE.fullmatch(cell):
        cell = "-" + (negative[1] or negative[2])
    found = {
        written: figure
        for written, figure in readings(cell).items()
        if not figure.unit or (not text and _UNIT.fullmatch(figure.unit))
    }
    if len(set(found.values())) > 1 and not mark:
        raise Question(
            f"{cell!r} may be {found['.'].value:g} or {found[','].value:g}. "
            "Pass decimal='.' for the first or decimal=',' for the second.",
            "decimal",
            ".,",
        )
    if found:
        figure = found.get(mark or "") or min(found.values())
        units.update(filter(None, [figure.unit]))
        if len(units) > 1:
            raise Question(f"the column mixes the units {listing(sorted(units))}. Use one.")
        return figure.value
    if not text and meaning(cell) is None:
        raise Question(
            f"{cell[:40]!r} is not a number. Empty the cell, or if the column holds text, "
            f'compare it with text, as in == "{as_text(tidy(cell[:40]))}".'
        )
    return code(cell)


def as_array(values: Any) -> Array:
    """A value or a column as a NumPy array. Times with a zone become UTC."""
    if isinstance(values, pd.Series | pd.Index):
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            return pd.DatetimeIndex(values).tz_convert(None).to_numpy()
        if isinstance(values.dtype, pd.PeriodDtype):
            return pd.PeriodIndex(values).to_timestamp().to_numpy()
        return np.asarray(values.to_numpy())
    try:
        return np.array(values, ndmin=1)
    except ValueError:
        raise SignalError("A signal holds lists. Give each signal one value a sample.") from None


def from_memory(samples: object, first_row: int = 0) -> Recording:
    """A DataFrame, a Dataset, or a mapping from names to columns or to single values."""
    if isinstance(samples, Mapping) and not isinstance(samples, xr.Dataset):
        return _from_mapping(samples, first_row)
    if isinstance(samples, xr.Dataset | xr.DataArray):
        if len(samples.sizes) != 1:
            raise SignalError(
                f"The signals must have one dimension, not {listing(samples.sizes) or 'none'}. "
                "Select along the others."
            )
        samples = (
            samples.to_dataframe(samples.name or "value")
            if isinstance(samples, xr.DataArray)
            else samples.to_dataframe()
        )
    if isinstance(samples, pd.Series):
        samples = samples.to_frame()
    if not isinstance(samples, pd.DataFrame):
        raise SignalError(
            "The signals must be a DataFrame, a Dataset, a dict of columns or a path, "
            f"not a {type(samples).__name__}."
        )
    index = samples.index
    names = [name if isinstance(name, str | tuple) else str(name) for name in samples.columns]
    columns = {name: as_array(samples.iloc[:, at]) for at, name in enumerate(names)}
    counts_rows = isinstance(index, pd.RangeIndex) and index.step == 1 and not index.name
    level = None
    for at, title in enumerate([] if counts_rows else index.names):
        level = str(title or "index")
        columns.setdefault(level, as_array(index.get_level_values(at)))
    return Recording(
        "The DataFrame",
        columns,
        lambda row, name: f"DataFrame, row {index[row] if counts_rows else row}, column {name!r}",
        len(samples),
        level,
        repeated=repeats(names),
    )


def _from_mapping(samples: Mapping[Any, Any], first_row: int) -> Recording:
    columns = {name: as_array(values) for name, values in samples.items()}
    shapes = {column.shape for column in columns.values()} or {(1,)}
    if len(shapes) > 1 or len(min(shapes)) > 1:
        sizes = ", ".join(f"{name} has {column.shape}" for name, column in columns.items())
        raise SignalError(f"Give each signal one value for each sample: {sizes[:300]}.")
    return Recording(
        "The data",
        columns,
        lambda row, name: f"Sample {first_row + row}, signal {name!r}",
        min(shapes)[0],
    )


def repeats(names: list[Any]) -> frozenset[Any]:
    index = pd.Index(names, tupleize_cols=False)
    return frozenset(index[index.duplicated()])
