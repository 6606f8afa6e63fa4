"""The `indicant` command. Each subcommand is a thin module over the public library."""

from __future__ import annotations

import gc
import io
import sys
from typing import Annotated

import typer

from indicant import __version__
from indicant.cli import equiv, examples, simplify
from indicant.cli.console import Exit
from indicant.errors import InputError, Undecided

app = typer.Typer(
    help="Make rules smaller, and prove it.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (simplify.simplify, equiv.equiv, examples.examples):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _start(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    if version:
        print(f"indicant {__version__}")
        raise typer.Exit


def main() -> None:
    # Forms hold no cycles, and the collector's default pace costs a third of the time on large files.
    gc.set_threshold(200_000, 50, 50)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="indicant")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except Undecided as error:
        print(f"undecided: {error}", file=sys.stderr)
        sys.exit(Exit.UNDECIDED)
