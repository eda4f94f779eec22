"""Choosing a subcommand, and turning its errors into messages and exit codes."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from anticip.errors import AnticipError

_COMMANDS = {
    "lab": "open a model, or the tour, in JupyterLab",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        prog="anticip", description="Diagnosis with Bayesian networks."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if words[:1] == [name]:  # only the chosen one is imported, so that --help is instant
            module = importlib.import_module(f"anticip.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options, others = parser.parse_known_args(words)
    if others and "others" not in options:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.others = others
    try:
        return int(options.run(options))
    except AnticipError as error:
        print(f"anticip: {error}", file=sys.stderr)
        return 1
