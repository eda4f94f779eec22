"""Monitors as C2PO files, which R2U2 compiles for flight hardware."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from anticip.errors import AnticipWarning
from anticip.monitors.c2po_reading import Translator
from anticip.monitors.c2po_writing import Writer
from anticip.monitors.durations import Duration, duration_ticks
from anticip.monitors.program import Formulas, Input, Program
from anticip.saving import read_file, replace_file

MAX_BYTES = 2**19
SINCE_FAULT = (
    "R2U2's C monitor gets Since and Trigger wrong when the left operand breaks inside the "
    "interval. Check these formulas on the target."
)


def read_monitors(
    path: str | os.PathLike[str], *, mission_time: int | None = None
) -> dict[str, str]:
    """The formulas of a C2PO file, in order, rewritten to keep the meaning that R2U2 gives them.

    An unlabelled formula is named f0, f1, ... by its position. A contract `c` gives `c_active`,
    `c_valid` and `c_verified`. `mission_time` is the number of steps that the bound `M` stands for.
    """
    data = read_file(path, MAX_BYTES)
    # Outside comments, a byte that is not UTF-8 is reported as a mistake on its line.
    return Translator(Path(path).name, mission_time).formulas(data.decode("utf-8-sig", "replace"))


def write_monitors(
    formulas: Formulas,
    path: str | os.PathLike[str],
    *,
    period: Duration | None = None,
    rename: Mapping[Input, str] | None = None,
) -> None:
    """Write formulas as C2PO, or refuse what it cannot say and write nothing.

    Bounds with units need the `period` of the samples. `rename` gives other names to signals,
    formulas and `P(...)` terms whose own names C2PO cannot use.
    """
    ticks = None if period is None else duration_ticks(period, "period")
    text, uses_since = Writer(Program(formulas), ticks, rename or {}).specification()
    replace_file(path, (f"-- {SINCE_FAULT}\n" * uses_since + text).encode())
    if uses_since:
        warnings.warn(SINCE_FAULT, AnticipWarning, stacklevel=2)
