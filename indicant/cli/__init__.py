"""The `indicant` command. Each subcommand is a thin module over the public library."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
import warnings
from importlib import import_module

import click

from indicant import __version__
from indicant.cli.console import Exit, say
from indicant.errors import InputError, Undecided
from indicant.runtime.collection import rare_collection
from indicant.runtime.terminal import visible
from indicant.storage.inputs import encoding_notes, forget_inputs

COMMANDS = (
    "simplify",
    "equiv",
    "check",
    "eval",
    "dynamics",
    "draw",
    "store",
    "ask",
    "lattice",
    "learn",
    "predict",
    "study",
    "induce",
    "backends",
    "repl",
    "examples",
)


class _Commands(click.Group):
    """Imports a command's module, and so its libraries, only when that command is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="indicant %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Make rules smaller, and prove it. Without a command, opens the REPL."""
    forget_inputs()
    if context.invoked_subcommand is None:
        context.invoke(import_module(f"{__name__}.repl").command)


@rare_collection()
def main() -> None:
    atexit.register(gc.freeze)  # or Python would search all objects for cycles as it exits, which takes up to 0.1 s
    warnings.formatwarning = lambda message, *place, **more: visible(f"warning: {message}\n")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = app(prog_name="indicant", standalone_mode=False)
        sys.stdout.flush()
        for note in encoding_notes():
            say(note)
        sys.exit(status)
    except click.ClickException as error:
        error.show(message := io.StringIO())
        say(message.getvalue().rstrip())
        sys.exit(Exit.BAD_INPUT)
    except click.Abort:
        say("interrupted")
        sys.exit(Exit.INTERRUPTED)
    except InputError as error:
        say(f"error: {error}")
        sys.exit(Exit.BAD_INPUT)
    except MemoryError:
        say("error: out of memory; split the input, or use a larger machine")
        sys.exit(Exit.BAD_INPUT)
    except OSError as error:  # files have their own messages, so this is standard output, as on a full disk
        say(f"error: {error.strerror or error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
        sys.exit(Exit.BAD_INPUT)
    except Undecided as error:
        say(f"undecided: {error}")
        sys.exit(Exit.UNDECIDED)
