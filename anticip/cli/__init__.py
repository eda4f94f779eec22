"""The `anticip` command. Each subcommand is a module here, with `configure` and `run`."""

from anticip.cli.running import main

__all__ = ["main"]
