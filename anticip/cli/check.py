"""`anticip check`: what would keep a model from doing its job."""

import argparse
import json
import warnings

from anticip.cli import arguments, outputs
from anticip.cli.running import PROBLEMS

_FORMATS = ["text", "csv", "jsonl"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "List each problem, with its place and its remedy. The exit code is 3 if there are any."
    )
    arguments.add_model(parser)
    parser.add_argument("log", nargs="?", help="telemetry to check it against, or - for a pipe")
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="KIND", help="such as placeholder"
    )
    parser.add_argument("--strict", action="store_true", help="count notes as problems")
    arguments.add_log(parser)
    arguments.add_output(parser, _FORMATS)


def run(options: argparse.Namespace) -> int:
    form = outputs.format_of(options, _FORMATS, "text")

    from anticip.cli.lines import csv_cell
    from anticip.deployment.checks import check

    with outputs.opened(options, [options.model, options.log]) as file:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* rest on placeholders")  # each is listed below
            model = arguments.load(options.model)
        log = options.log and arguments.source(options.log)
        found = check(model, log, ignore=options.ignore, **arguments.log_options(options))
        table = found.to_pandas()
        if form == "text":
            lines = [*map(str, found), found.title]
        elif form == "csv":
            lines = [",".join(map(csv_cell, row)) for row in (table.columns, *table.to_numpy())]
        else:
            lines = [json.dumps(row, ensure_ascii=False) for row in table.to_dict("records")]
        file.write("\n".join([*lines, ""]).encode(errors="replace"))
    return PROBLEMS if found.problems or (options.strict and found.notes) else 0
