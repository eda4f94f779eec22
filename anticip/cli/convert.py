"""`anticip convert`: a model, an FMEA or a D-matrix in another format."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from anticip.cli import arguments, outputs
from anticip.cli.running import say
from anticip.errors import listing

if TYPE_CHECKING:
    from anticip.model import Model

_RATINGS = ("occurrence", "detection", "severity")
_READING = ("kind", "sheet", "header", "decimal", "encoding", "faults_in", *_RATINGS)
_OTHERS = (".py", ".svg", ".csv", ".tsv", ".xlsx")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "The output's suffix chooses its format: .anticip.json, which holds everything; .xdsl, "
        ".net, .bif or .xmlbif; .py for Python; .svg for a picture; .csv, .tsv or .xlsx for the "
        "D-matrix. What was assumed or left out goes to standard error."
    )
    arguments.add_model(parser, "; - for standard input")
    parser.add_argument("output", help="a file, or - for standard output")
    add = parser.add_argument
    add("--from", dest="source", metavar="SUFFIX", help="the format of standard input, such as bif")
    add("--to", metavar="SUFFIX", help="the format of standard output (default: json)")
    add("--force", action="store_true", help="replace the output if it exists")
    group = parser.add_argument_group("reading a sheet, where it leaves something open")
    add = group.add_argument
    add("--as", dest="kind", choices=["fmea", "dmatrix"])
    add("--header", type=int, metavar="ROW", help="the row of the titles, from 1")
    add("--decimal", metavar="MARK", help="'.' or ','")
    for rating in _RATINGS:
        add(f"--{rating}", metavar="SCALE", help="in an FMEA, such as 1-5, A-E or percent")
    add("--faults-in", choices=["rows", "columns"], help="where a D-matrix has its faults")
    arguments.add_table(group)


def _suffix(name: str) -> str:
    return "." + name.lower().rpartition(".")[2]


def run(options: argparse.Namespace) -> int:
    if (options.model == "-") != bool(options.source):
        options.error("--from gives the format of standard input: use it with - as the model")
    if options.output != "-" and options.to:
        options.error("--to gives the format of standard output; a file's suffix gives its own")

    from anticip.formats.files import WRITERS

    suffix = _suffix(options.to or "json" if options.output == "-" else options.output)
    if suffix not in (known := [*WRITERS, *_OTHERS]):
        options.error(f"cannot write {suffix!r}. The formats are {listing(known, most=20)}")
    with tempfile.TemporaryDirectory(prefix="anticip-") as folder:
        inputs = [options.model]
        if options.model == "-":
            options.model = _spooled(Path(folder) / f"stdin{_suffix(options.source)}")
        if options.output == "-":
            _write(_read(options), path := Path(folder) / f"stdout{suffix}")
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
        else:
            with outputs.staged(options.output, options.force, inputs) as path:
                _write(_read(options), path)
    return 0


def _spooled(path: Path) -> str:
    from anticip.formats.reading import MAX_BYTES

    stream = arguments.source("-")
    assert not isinstance(stream, Path)
    path.write_bytes(stream.read(MAX_BYTES + 1))  # the reader refuses what is past its limit
    return str(path)


def _read(options: argparse.Namespace) -> "Model":
    given = {key: getattr(options, key) for key in _READING}
    keywords = {key: value for key, value in given.items() if value is not None}
    if keywords.keys() & _RATINGS:
        if "faults_in" in keywords:
            options.error("--faults-in is for a D-matrix, and the scales are for an FMEA")
        keywords["kind"] = "fmea"
    elif "faults_in" in keywords:
        keywords["kind"] = "dmatrix"
    model = arguments.load(options.model, keywords)
    if model.report and _suffix(options.model) != ".json":
        for remark in model.report.remarks:
            say(str(remark))
    return model


def _write(model: "Model", path: Path) -> None:
    import anticip as ac
    from anticip.saving import replace_file

    match suffix := path.suffix.lower():
        case ".py" | ".svg":
            replace_file(path, (ac.to_python if suffix == ".py" else ac.to_svg)(model).encode())
        case ".csv" | ".tsv" | ".xlsx":
            from anticip.tables import table_bytes

            replace_file(path, table_bytes(ac.to_dmatrix(model), suffix))
        case _:
            ac.write(model, path)
