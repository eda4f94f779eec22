"""Rows of beliefs, on their way to a file of any format."""

import argparse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.cli import outputs
from anticip.cli.running import IMPOSSIBLE, say
from anticip.model import Node
from anticip.monitors.tape import Array

STATUSES = ("exact", "approximate", "impossible")


class Answers(NamedTuple):
    """`errors` has each row's largest standard error. `labels` say which case or sample it is."""

    labels: Mapping[str, Array]
    values: Floats
    log_evidence: Floats
    errors: Floats
    exact: Array
    verdicts: Sequence[Array] = ()

    @property
    def status(self) -> Array:
        """Each row's place in `STATUSES`."""
        return np.where(self.log_evidence == -np.inf, 2, ~self.exact).astype(np.int8)


class Heading(NamedTuple):
    """What all the rows share. `monitors` are formulas by name."""

    model: str
    row: str
    nodes: Sequence[Node]
    monitors: Mapping[str, str]


def write(
    heading: Heading,
    answers: Iterable[Answers],
    form: str,
    options: argparse.Namespace,
    inputs: Iterable[str | None],
) -> int:
    """Write the rows as they come, and return the exit code."""
    counts = np.zeros(len(STATUSES), int)

    def counted() -> Iterator[Answers]:
        for each in answers:
            was_exact = not counts[1]
            counts[:] += np.bincount(each.status, minlength=len(STATUSES))
            if was_exact and counts[1]:
                say("Some answers are approximate. Their status says so, beside their error.")
            yield each

    if form == "netcdf":
        from anticip.cli.netcdf import write_netcdf

        with outputs.staged(options.output, options.force, inputs) as path:
            write_netcdf(path, heading, counted())
    else:
        from anticip.cli.lines import FORMS

        with outputs.opened(options, inputs) as file:
            for text in FORMS[form](heading, counted()):
                file.write(text.encode(errors="replace"))
                file.flush()
    if counts[2]:
        say(f"{counts[2]:,} of {counts.sum():,} {heading.row}s had impossible evidence.")
    return IMPOSSIBLE if counts[2] else 0
