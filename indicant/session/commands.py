"""The table of commands."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from indicant.session.lines import Span

if TYPE_CHECKING:
    from indicant.session.session import Session

Handler = Callable[["Session", Span], str]


class Command(NamedTuple):
    name: str
    usage: str
    help: str
    run: Handler

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]


COMMANDS: dict[str, Command] = {}


def command(name: str, usage: str = "") -> Callable[[Handler], Handler]:
    """Add a command. Its docstring is its help."""

    def register(handler: Handler) -> Handler:
        lines = (line.strip() for line in (handler.__doc__ or "").strip().split("\n"))
        COMMANDS[name] = Command(name, usage, "\n".join(filter(None, lines)), handler)
        return handler

    return register


def with_options(options: Sequence[Callable[[Any], Any]]) -> Callable[[Any], Any]:
    """Give a command of the command line the options that it shares with one of the REPL."""
    return lambda function: reduce(lambda decorated, option: option(decorated), reversed(options), function)


def _words(text: str) -> list[str]:
    """Split as a shell does, but keep backslashes, which part the folders of a Windows path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def options_of(name: str, options: Sequence[Callable[[Any], Any]], span: Span) -> dict[str, Any] | str:
    """Read a command's argument as click options; or, for `--help`, return their help."""
    parser = click.Command(name, add_help_option=False)
    for option in options:
        option(parser)
    try:
        words = _words(span.text)
        return (
            parser.get_help(click.Context(parser, info_name=name))
            if "--help" in words
            else parser.make_context(name, words).params
        )
    except (click.ClickException, ValueError) as error:
        raise span.error(error.format_message() if isinstance(error, click.ClickException) else str(error)) from None
