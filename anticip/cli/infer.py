"""`anticip infer`: the beliefs for some findings, or for each case of a table or a pipe."""

import argparse
import os
import stat
import sys
from contextlib import suppress

from anticip.cli import arguments, outputs
from anticip.cli.running import say
from anticip.errors import AnticipError

_FORMATS = ["csv", "jsonl", "netcdf", "text"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Write the beliefs for each case. The cases are CSV, JSON Lines, a workbook or ARFF, "
        "with a case in each row and a node in each column."
    )
    arguments.add_model(parser)
    parser.add_argument("cases", nargs="?", help="a file, or - for standard input (default: none)")
    arguments.add_question(parser)
    parser.add_argument(
        "--do", action="append", default=[], metavar="NODE=STATE", help="force a node's state"
    )
    arguments.add_moment(parser)
    parser.add_argument(
        "--keep", action="append", default=[], metavar="COLUMN", help="copy it to the output"
    )
    arguments.add_table(parser)
    arguments.add_output(parser, _FORMATS)


def _is_piped() -> bool:
    with suppress(OSError, AttributeError):
        return not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    return False


def run(options: argparse.Namespace) -> int:
    is_for_eyes = options.cases is None and sys.stdout.isatty()
    form = outputs.format_of(options, _FORMATS, "text" if is_for_eyes else "csv")
    if options.keep and options.cases is None:
        options.error("--keep needs a file of cases")
    if options.cases is None and not options.evidence and _is_piped():
        say("warning: standard input is read only if the cases are given as -.")

    from anticip.cli.answers import Heading, write
    from anticip.cli.cases import Diagnoser, batches

    model = arguments.load(options.model)
    if not (nodes := arguments.reported(model, options)):
        raise AnticipError(f"{options.model} has no nodes. Add some first.")
    keywords = {key: getattr(options, key) for key in ("at", "single_fault", "method", "samples")}
    keywords |= {"seed": options.seed, "do": arguments.findings(model, options.do)}
    diagnoser = Diagnoser(model, nodes, arguments.findings(model, options.evidence), keywords)
    answers = (each for batch in batches(model, options) for each in diagnoser.answers(batch))
    heading = Heading(model.name, "case", [model.nodes[name] for name in nodes], {})
    return write(heading, answers, form, options, [options.model, options.cases])
