"""`sweep`: an evaluation at each of several thresholds, or values of a number in a monitor."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from anticip.deployment.evaluation_result import Evaluation, figure, table_html
from anticip.errors import AnticipError, listing
from anticip.markup import shielded
from anticip.model import Model
from anticip.model.node import is_finite
from anticip.monitors.durations import NUMBER, UNITS
from anticip.monitors.syntax import Span, parse
from anticip.progress import counted, shown

THRESHOLDS = (0.001, 0.01, *(np.arange(1, 20) / 20).tolist(), 0.99, 0.999)
_AMOUNT = rf"({NUMBER})(?:\s*({'|'.join(UNITS)})\b)?"
# Digits in names, quotes and comments are matched only to be passed over.
_TOKEN = re.compile(rf"""`[^`]*`|"[^"]*"|'[^']*'|“[^”]*”|#.*|[^\W\d][\w.]*|{_AMOUNT}""")


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """`table` has the main figures for each value. `sweep[value]` is that value's evaluation."""

    table: pd.DataFrame
    title: str
    exact: bool
    time_unit: str | None
    """That of the delays."""
    _evaluate: Callable[[Any], Evaluation]

    def __getitem__(self, value: float | str) -> Evaluation:
        return self._evaluate(value)

    def __iter__(self) -> Iterator[Any]:
        """The values."""
        return iter(self.table.index.tolist())

    def best(self, by: str = "F1") -> Any:
        """The first value at which a figure is best: least for delays and false alarms."""
        if not isinstance(by, str) or by not in self.table or not self.table[by].count():
            known = [name for name in self.table if self.table[name].count()]
            raise AnticipError(f"by= takes one of {listing(known, 12)}, not {by!r}.")
        values = self.table[by] * (-1 if "false" in by or "delay" in by else 1)
        return self.table.index.tolist()[int(values.argmax())]

    def _title(self) -> str:
        title = f"Sweep of {self.title} over {len(self.table):,} values"
        title += ", from approximate beliefs" * (not self.exact)
        if self.table["F1"].count():
            title += f"; F1 is greatest, {figure(self.table['F1'].max())}, at {self.best()}"
        return title

    def __repr__(self) -> str:
        return f"<{self._title()}>"

    def _repr_html_(self) -> str:
        body = f"<p>{escape(self._title())}</p>{table_html(self.table)}"
        return shielded(body)


def sweep(
    evaluation: Evaluation,
    values: Iterable[float | str] | None = None,
    *,
    monitor: str | None = None,
    number: str | float | None = None,
    progress: bool = True,
) -> Sweep:
    """Evaluate again for each of the values.

    They are thresholds on the beliefs, which needs no new replay. Or they take the place of a
    number in a `monitor`'s formula. `number` says which, as it is written there ("60s"), or with
    some text around it ("< 20") if it is written twice. A bare value takes that number's unit.
    """
    if not isinstance(evaluation, Evaluation):
        raise AnticipError(f"sweep takes the result of evaluate, not {evaluation!r:.80}.")
    judged: Callable[[Any], Evaluation]
    if monitor is not None:
        judged, title = _edits(evaluation, monitor, number)
    elif number is not None:
        raise AnticipError("number= needs the monitor= in whose formula it stands.")
    elif len(evaluation.trials.verdicts) == len(evaluation.trials.watched.labels):
        raise AnticipError("Every alarm is a monitor, so no threshold is used. Pass monitor=.")
    else:
        judged, title = evaluation.at, "the threshold"
        values = THRESHOLDS if values is None else values
    if isinstance(values, str) or not isinstance(values, Iterable) or not (tried := list(values)):
        raise AnticipError(f"sweep needs a list of values for {title}, not {values!r:.80}.")
    rows, exact = [], True
    value: Any
    with shown() if progress else nullcontext():
        for value in counted("Sweeping", tried):
            rows.append((found := judged(value)).summary())
            exact &= found.exact
    table = pd.DataFrame(rows, pd.Index(tried, name=monitor or "threshold"))
    return Sweep(
        table, title, exact, evaluation.time_unit if evaluation.trials.clock else None, judged
    )


def _edits(
    evaluation: Evaluation, monitor: str, number: object
) -> tuple[Callable[[Any], Evaluation], str]:
    if (replayed := evaluation.replayed) is None:
        raise AnticipError("Monitors played no part in this evaluation. Evaluate some telemetry.")
    model: Model = evaluation.trials.watched.model
    text = model.monitors[model.snapshot().watch.known(monitor)]
    (start, end), unit = _place(text, monitor, number)

    def judged(value: Any) -> Evaluation:
        spelt = f"{value:.12g}" if is_finite(value) else str(value).strip()
        if not (found := re.fullmatch(f"[-+]?{_AMOUNT}", spelt)):
            raise AnticipError(f"A value must be a number, or a time such as '30s', not {value!r}.")
        edited = model.copy()
        edited.update_monitor(monitor, f"{text[:start]}{spelt}{unit * (not found[2])}{text[end:]}")
        return Evaluation(replayed(edited), evaluation.threshold, evaluation.grace, replayed)

    return judged, f"the {text[start:end]} in {monitor}"


def _place(text: str, monitor: str, number: object) -> tuple[Span, str]:
    """Where the chosen number is in a formula, with its sign, and its unit."""
    parts = parse(text).walk()
    signed = {part.span[1]: part.span[0] for part in parts if part.op == "number"}
    labels = [range(*part.span) for part in parts if part.op == "probability"]
    every = {
        (signed.get(token.end(), token.start()), token.end()): token[2] or ""
        for token in _TOKEN.finditer(text)
        if token[1] and not any(token.start() in label for label in labels)
    }
    found = list(every)
    if number is not None:
        wanted = f"{number:.12g}" if is_finite(number) else str(number).strip()
        around = [each.span() for each in re.finditer(re.escape(wanted), text)]
        found = [
            (a, b) for a, b in every if wanted in (text[a:b], text[a:b].removesuffix(every[a, b]))
        ]
        found = found or [(a, b) for a, b in every for low, high in around if low <= a < b <= high]
    if len(found) != 1:
        raise AnticipError(
            f"The numbers in {monitor}, {text!r:.200}, are "
            f"{listing(text[a:b] for a, b in every) or 'none'}. Choose one with number=; "
            "if it is written twice, give some of the text beside it too."
        )
    return found[0], every[found[0]]
