"""A model's monitors and bindings, as far as C2PO can say them."""

from typing import NamedTuple

from anticip.deployment.spelling import identifiers
from anticip.errors import AnticipError
from anticip.model.watch import Watch
from anticip.monitors.c2po import SINCE_FAULT
from anticip.monitors.c2po_syntax import KEYWORDS
from anticip.monitors.c2po_writing import Writer
from anticip.monitors.durations import Duration, duration_ticks
from anticip.monitors.program import Input, Program


class Specification(NamedTuple):
    """`names` maps the model's formulas, signals and `P(...)` terms to their names in `text`."""

    text: str
    names: dict[str, str]
    left_out: dict[str, str]


def specification(watch: Watch, period: Duration | None) -> Specification:
    formulas = watch.formulas()
    whole = Program(formulas)
    if period is None and (timed := [name for name in formulas if whole.needs(name).timed]):
        raise AnticipError(
            f"The monitor {timed[0]!r} measures time, and C2PO counts steps. Give the period "
            "between samples, as in period='1s', or leave the monitors out with monitors=False."
        )
    ticks = None if period is None else duration_ticks(period, "period")
    conditions = [name for name in formulas if whole.terms[whole.roots[name]].kind != "number"]
    keys = list(dict.fromkeys(map(str, [*whole.inputs, *conditions])))
    names = dict(zip(keys, identifiers(keys, KEYWORDS), strict=True))
    rename: dict[Input, str] = dict(names.items())
    left_out = {}
    for name in conditions:
        try:
            Writer(Program(formulas, [name]), ticks, rename).specification()
        except AnticipError as error:
            left_out[name] = getattr(error, "reason", str(error))
    if not (kept := [name for name in conditions if name not in left_out]):
        return Specification("", {}, left_out)
    text, uses_since = Writer(Program(formulas, kept), ticks, rename).specification()
    notes = [SINCE_FAULT] * uses_since
    notes += [f"{names[name]} is left out: C2PO cannot say it." for name in left_out]
    return Specification("".join(f"-- {note}\n" for note in notes) + text, names, left_out)
