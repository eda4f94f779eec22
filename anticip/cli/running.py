"""Choosing a subcommand, and turning what goes wrong into a message and an exit code."""

import argparse
import importlib
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from anticip.errors import AnticipError, AnticipWarning

FAILED, PROBLEMS, IMPOSSIBLE = 1, 3, 4
_INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 130, 141, 143  # as a shell reports those signals
_COMMANDS = {
    "lab": "open a model, or the tour, in JupyterLab",
    "check": "find placeholder numbers, unreachable states, unbound signals and unseen faults",
    "convert": "write a model, an FMEA or a D-matrix in another format",
    "infer": "give the beliefs for some findings, or for each case of a table",
    "replay": "run the monitors and the network on a log, or on a live pipe",
    "export": "write the circuit as C99, with its monitors and sample cases",
}
_CODES = """exit codes:
  0    done
  1    an input is wrong, or an output cannot be written
  2    the command line is wrong
  3    check found problems
  4    done, but some evidence was impossible
  130  interrupted
  141  the reader of the output has gone"""
_KEYWORD = re.compile(r"(?<![\w.-])([a-z_]+)=(?:(?=['\"]|True|False)|(?=[\s.,]|$))")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        prog="anticip",
        description="Diagnosis and prognosis with Bayesian networks.",
        epilog=_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, allow_abbrev=False)
    if not words or words[0] not in _COMMANDS:
        parser.parse_args(words or ["--help"])
        parser.error("put the command first")
    command = commands.choices[words[0]]
    try:
        # Only the chosen one is imported, and it leaves all that is slow to `run`.
        module = importlib.import_module(f"anticip.cli.{words[0]}")
        module.configure(command)
        if command.get_default("others") is None:
            options = command.parse_intermixed_args(words[1:])
        else:
            options, options.others = command.parse_known_args(words[1:])
        options.error = command.error
        with _as_command(command):
            code = int(module.run(options))
            sys.stdout.flush()
            return code
    except AnticipError as error:
        say(_spelt(str(error), command))
        return FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        with suppress(OSError):  # or Python would try the same write again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        say(f"Cannot use {error.filename or 'the output'}: {error.strerror or error}.")
        return FAILED


def say(message: str) -> None:
    with suppress(OSError):
        print(f"anticip: {message}", file=sys.stderr, flush=True)


def _spelt(message: str, command: argparse.ArgumentParser) -> str:
    """With the library's keywords, such as `time_unit=`, as this command's options."""
    known = set(re.findall(r"--[a-z-]+", command.format_help()))

    def option(found: re.Match[str]) -> str:
        name = "--" + found[1].replace("_", "-")
        valued = message[found.end() : found.end() + 1] in tuple("'\"TF")
        return name + "=" * valued if name in known else found[0]

    return _KEYWORD.sub(option, message)


@contextmanager
def _as_command(command: argparse.ArgumentParser) -> Iterator[None]:
    """Warnings are one line each, and a request to stop leaves no temporary file."""
    said: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            say(f"warning: {_spelt(str(message), command)}")

    previous = None
    if threading.current_thread() is threading.main_thread():
        previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    try:
        with warnings.catch_warnings(action="always", category=AnticipWarning):
            warnings.showwarning = show
            yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)
