"""`export_c`: the folder that is handed to those who write the embedded software."""

import os
import unicodedata
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from anticip.circuit.circuit import TRUSTED_TOTAL
from anticip.deployment.c2po_export import Specification, specification
from anticip.deployment.c_circuit import CCircuit
from anticip.deployment.spelling import c_list, c_source, identifiers
from anticip.errors import AnticipError, AnticipWarning, FileError, listing
from anticip.inference.beliefs import Beliefs
from anticip.inference.layout import Layout
from anticip.inference.static import check_question
from anticip.learning.sampling import sample
from anticip.model import Model
from anticip.monitors.durations import Duration
from anticip.saving import expanded, replace_file
from anticip.tables.writing import table_bytes
from anticip.temporal.history import time_of
from anticip.temporal.look import checked_single, infer, static_view

_CASES = 20
_MARK = b"/* Written by anticip"
_BESIDE = b"/* Exported beside this file: "
_LONGEST_PREFIX = 16
_UNSEEN = 0.3  # the share of the sample cases' findings that are left out


@dataclass(frozen=True, repr=False)
class Export:
    """What `export_c` wrote. An instruction is a multiplication and an addition; sizes are bytes.

    `left_out` gives the reason for each monitor that C2PO cannot say.
    """

    files: tuple[Path, ...]
    instructions: int
    memory: int
    constant_memory: int
    left_out: dict[str, str]

    def __repr__(self) -> str:
        lines = [
            f"Wrote {listing(file.name for file in self.files)} in {self.files[0].parent}.",
            f"An answer takes {self.instructions:,} multiply-adds, {self.memory:,} bytes of memory "
            f"and {self.constant_memory:,} bytes of constants.",
        ]
        return "\n".join(lines + [f"Left out {n!r}: {why}" for n, why in self.left_out.items()])


def export_c(
    model: Model,
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    at: float | None = None,
    single_fault: bool | Iterable[str] = False,
    monitors: bool = True,
    period: Duration | None = None,
    seed: int = 0,
) -> Export:
    """Write the circuit as one C99 file, with sample cases, a self-test and the C2PO monitors.

    `name`, by default the model's, begins the names of the files and of all that they declare.
    The priors are those at the time `at`. `period` is the time between the monitors' samples.
    An earlier export is replaced, and no other file is.
    """
    check_question("export_c", model)
    if not model.nodes:
        raise AnticipError("The model is empty, so there is nothing to export. Add nodes first.")
    if not isinstance(folder, str | os.PathLike) or "\0" in str(folder):
        raise FileError(f"export_c takes the path of a folder, not {folder!r:.80}.")
    model, folder, prefix = model.copy(), expanded(folder), _prefix(str(name or model.name))
    single = checked_single(single_fault)
    layout = Layout(model.nodes.values())
    circuit = CCircuit(layout, *static_view(model, at, single))
    watch = model.snapshot().watch
    spec = specification(watch, period) if monitors and watch else Specification("", {}, {})
    seen = [node.name for node in model.nodes.values() if node.role in ("test", "effect")]
    seen = seen or list(model.nodes)
    cases = sample(model, _CASES, at=at, single_fault=single, nodes=seen, blank=_UNSEEN, seed=seed)
    answers = infer(model, cases, at=at, single_fault=single, method="exact")

    moment = ""
    if any(node.dynamics for node in model.nodes.values()):
        time = model.now if at is None else time_of(at, "at=")
        moment = f"The priors are those at time {time!r}, in the model's unit. They do not age."
    renamed = pd.Series(spec.names, name="c2po").rename_axis("model").to_frame()
    contents = {
        ".c": circuit.source(prefix, moment).encode(),
        "_selftest.c": _selftest(prefix, layout, cases, answers).encode(),
        "_samples.csv": table_bytes(_samples(layout, cases, answers), ".csv"),
        ".c2po": spec.text.encode(),
        "_c2po_names.csv": table_bytes(renamed, ".csv") if spec.text else b"",
    }
    written = _write({folder / f"{prefix}{end}": data for end, data in contents.items()})
    if spec.left_out:
        warnings.warn(
            f"C2PO cannot say {listing(spec.left_out)}, so those are not exported. "
            "The result's left_out gives the reasons.",
            AnticipWarning,
            stacklevel=2,
        )
    sizes = circuit.instructions, circuit.memory, circuit.constant_memory
    return Export(written, *sizes, spec.left_out)


def _prefix(name: str) -> str:
    """A name that loses letters ends in a checksum, so that two models' files stay apart."""
    spelt = identifiers([name])[0].lower()
    is_latin = all(x.isascii() for x in unicodedata.normalize("NFKD", name) if x.isalnum())
    if is_latin and len(spelt) <= _LONGEST_PREFIX:
        return spelt
    checksum = zlib.crc32(name.encode(errors="replace")) % 2**16
    return f"{spelt[: _LONGEST_PREFIX - 5].rstrip('_')}_{checksum:04x}"


def _samples(layout: Layout, cases: pd.DataFrame, answers: Beliefs) -> pd.DataFrame:
    titles = [
        f"P({node.name} = {state})" for node in layout.nodes.values() for state in node.states
    ]
    found = pd.DataFrame(answers.values, cases.index, titles)
    found["log P(evidence)"] = answers.log_evidence
    return pd.concat([cases, found], axis=1).rename_axis("synthetic case")


def _selftest(prefix: str, layout: Layout, cases: pd.DataFrame, answers: Beliefs) -> str:
    observed = np.full((len(cases), len(layout.sizes)), -1)
    for name, column in cases.items():
        codes, start = column.cat.codes.to_numpy(int), layout.span(str(name)).start
        observed[:, layout.numbers[str(name)]] = np.where(codes < 0, -1, start + codes)
    expected = np.column_stack([answers.values, np.exp(answers.log_evidence)])

    def rows(table: np.ndarray, per_line: int) -> str:
        return c_list(
            ("{" + c_list(map(repr, r), per_line).lstrip() + "}" for r in table.tolist()), 1
        )

    return c_source(
        "selftest.c.in",
        prefix,
        cases=len(cases),
        observed=rows(observed, 16),
        expected=rows(expected, 4),
        trusted=TRUSTED_TOTAL,
    )


def _write(contents: dict[Path, bytes]) -> tuple[Path, ...]:
    """The first file is the circuit, and ends with the names of the others. None is empty."""
    first, *others = written = [path for path, data in contents.items() if data]
    contents[first] += b"\n%s%s */\n" % (_BESIDE, " ".join(x.name for x in others).encode())
    try:
        first.parent.mkdir(parents=True, exist_ok=True)
        earlier = first.read_bytes() if first.exists() else b""
        listed = [first.name.encode(), *earlier.rpartition(_BESIDE)[2][:1000].split()]
        ours = [x for x in contents if earlier.startswith(_MARK) and x.name.encode() in listed]
        if foreign := [path for path in written if path.exists() and path not in ours]:
            raise FileError(
                f"{foreign[0]} is not from an earlier export. Choose another folder or name."
            )
        for path in ours:
            if path not in written:
                path.unlink(missing_ok=True)
        for path in written:
            replace_file(path, contents[path])
    except OSError as error:
        raise FileError(f"Cannot write in {first.parent}: {error.strerror}.") from None
    return tuple(written)
