"""The table of commands."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import click

from indicant.commands.options import Options
from indicant.session.lines import Span

Handler = Callable[..., str]
"""Takes the session, the rest of the line and any options by name, and returns what to print."""


class Command(NamedTuple):
    name: str
    usage: str
    help: str
    run: Handler

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]


COMMANDS: dict[str, Command] = {}
"""By name. The one without a name runs a line that has no `:`."""


def command(name: str, usage: str = "", options: Options = ()) -> Callable[[Handler], Handler]:
    """Add a command. Its docstring is its help. With `options`, the rest of its line is read as a command line."""

    def register(handler: Handler) -> Handler:
        lines = (line.strip() for line in (handler.__doc__ or "").strip().split("\n"))
        run = partial(_run_with_options, f":{name}", options, handler) if options else handler
        COMMANDS[name] = Command(name, usage, "\n".join(filter(None, lines)), run)
        return handler

    return register


def _words(text: str) -> list[str]:
    """Split as a shell does, but keep backslashes, which part the folders of a Windows path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def _run_with_options(name: str, options: Options, handler: Handler, session: Any, span: Span) -> str:
    parser = click.Command(name, add_help_option=False)
    for option in options:
        option(parser)
    try:
        if "--help" in (words := _words(span.text)):
            return parser.get_help(click.Context(parser, info_name=name))
        given = parser.make_context(name, words).params
    except (click.ClickException, ValueError) as error:
        raise span.error(error.format_message() if isinstance(error, click.ClickException) else str(error)) from None
    return handler(session, span, **given)
