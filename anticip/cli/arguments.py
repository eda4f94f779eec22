"""The arguments that several commands share."""

import argparse
import sys
import warnings
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from anticip.errors import AnticipWarning, FileError

if TYPE_CHECKING:
    from anticip.model import Model
    from anticip.monitors.telemetry import Options

_EXAMPLE = "example:"


def add_model(parser: argparse.ArgumentParser, more: str = "") -> None:
    parser.add_argument(
        "model",
        help=f"a model's file, an FMEA or D-matrix sheet, or {_EXAMPLE}NAME{more}",
    )


def load(name: str, reading: dict[str, Any] | None = None) -> "Model":
    """`reading` has the keywords of a sheet's `preview`, if the command has options for them."""
    from anticip.formats import files

    keywords = reading or {}
    if name.startswith(_EXAMPLE):
        from anticip import examples

        return examples.load(name.removeprefix(_EXAMPLE))
    if not files.is_sheet(name):
        return files.read(name, encoding=keywords.get("encoding"))
    from anticip.formats.fmea.preview import preview

    found = preview(name, **keywords)
    if found.model is None:
        advice = " First make a model of it with anticip convert, which takes such options."
        is_open = reading is None and bool(vars(found.problem).get("keyword"))
        raise FileError(f"{found.problem}{advice * is_open}")
    if sum(map(bool, found.sheets.values())) > 1 and "sheet" not in keywords:
        warnings.warn(f"{name} has several sheets. {found.sheet!r} was read.", AnticipWarning, 2)
    return found.model


def source(name: str) -> Path | BufferedIOBase:
    """A path, or for "-" standard input."""
    if name != "-":
        return Path(name)
    if sys.stdin is None:
        raise FileError("There is no standard input. Name a file.")
    if sys.stdin.isatty():
        print("Reading what you type. End with Ctrl+D, or name a file.", file=sys.stderr)
    return cast(BufferedIOBase, sys.stdin.buffer)


def number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _truth(text: str) -> bool:
    if text.casefold() not in ("true", "false", "yes", "no"):
        raise argparse.ArgumentTypeError(f"expected true or false, not {text!r}")
    return text.casefold() in ("true", "yes")


def add_table(group: Any) -> None:
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as cp1252")


def add_log(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("reading the log, where it leaves something open")
    add = group.add_argument
    add("--time", action="append", metavar="COLUMN", help="the stamps; twice for date and time")
    add("--time-unit", metavar="UNIT", help="of numeric stamps, such as ms")
    add("--period", type=number_or_text, metavar="10ms", help="the step, if there are no stamps")
    add("--run", metavar="COLUMN", help="splits the log into runs, each from a fresh start")
    add("--dayfirst", type=_truth, metavar="true|false", help="whether 03/04/2024 is in April")
    add("--decimal", metavar="MARK", help="'.' or ','")
    add("--header", type=int, metavar="ROW", help="the row of the names, from 1")
    add_table(group)
    return group


def log_options(options: argparse.Namespace) -> "Options":
    from anticip.monitors.telemetry import Options

    given = {key: getattr(options, key, None) for key in Options.__optional_keys__}
    return cast(Options, {key: value for key, value in given.items() if value is not None})


def add_moment(parser: Any) -> None:
    parser.add_argument("--at", type=float, metavar="TIME", help="in the model's time unit")
    parser.add_argument(
        "--single-fault", action="store_true", help="assume exactly one root cause or fault"
    )


def add_question(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-e",
        "--evidence",
        action="append",
        default=[],
        metavar="NODE=STATE",
        help="a finding that always holds, or NODE!=STATE; repeat it for more",
    )
    add("-n", "--node", action="append", help="report this node; repeat it for more (default: all)")
    add("--faults", action="store_true", help="report the causes and faults")
    add("--method", choices=["auto", "exact", "approximate"], default="auto")
    add("--samples", type=int, default=4096, metavar="N", help="of an approximation")
    add("--seed", type=int, default=0, metavar="N")


def findings(model: "Model", texts: list[str]) -> dict[str, Any]:
    from anticip.errors import EvidenceError
    from anticip.inference.evidence import Not

    found: dict[str, Any] = {}
    for text in texts:
        if "=" not in text:
            raise EvidenceError(f"A finding is written NODE=STATE or NODE!=STATE, not {text!r}.")
        # A name may hold an equals sign too.
        cuts = [(text[:at], text[at + 1 :].strip()) for at, c in enumerate(text) if c == "="]
        named = (cut for cut in cuts if cut[0].removesuffix("!").strip() in model.nodes)
        left, state = next(named, cuts[0])
        node, denied = model.nodes[left.removesuffix("!").strip()], left.endswith("!")
        node.index(state)
        earlier = found.get(node.name, Not() if denied else None)
        if earlier is not None and not (denied and isinstance(earlier, Not)):
            raise EvidenceError(f"There are two findings on {node.name}. Keep one.")
        found[node.name] = Not(*earlier.states, state) if earlier is not None else state
    return found


def reported(model: "Model", options: argparse.Namespace) -> list[str]:
    names = [model.nodes[name].name for name in options.node or ()]
    if options.faults:
        from anticip.troubleshooting.rules import faults_of

        names += [node.name for node in faults_of(model)]
    return list(dict.fromkeys(names or model.nodes))


def add_output(parser: argparse.ArgumentParser, formats: list[str]) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    group.add_argument("--format", choices=formats, help="default: by the file's suffix")
    group.add_argument("--force", action="store_true", help="replace the file if it exists")
