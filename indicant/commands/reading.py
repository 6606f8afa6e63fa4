"""The options of every command that reads a rule set."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click

from indicant.commands.options import ENCODING_OPTION, with_options
from indicant.dialects import formats
from indicant.dialects.options import Options
from indicant.forms import RuleSet

_OPTIONS = [
    click.option("--from", "format", metavar="FORMAT", help="The input's format, in place of its extension."),
    click.option("--ignore-dont-cares", is_flag=True, help="Read a PLA's don't-cares as 0."),
    click.option("--sheet", metavar="NAME", help="The worksheet that holds the rules."),
    click.option("--name-column", metavar="HEADER", help="A sheet's column of names."),
    click.option("--rule-column", metavar="HEADER", help="A sheet's column of rules."),
    click.option("--assume", type=click.Path(), metavar="FILE", help="Further assumptions and declarations."),
    ENCODING_OPTION,
]


class Reader(NamedTuple):
    format: str | None
    options: Options

    def __call__(self, path: str) -> RuleSet:
        rules = formats.read(path, self.format, self.options)
        rules.require_rules()
        return rules


def reads_rules(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which gets them as one argument, `read`."""

    @wraps(command)
    def with_reader(format: str | None, **arguments: Any) -> Any:
        options = Options(*(arguments.pop(name) for name in Options._fields))
        return command(read=Reader(format, options), **arguments)

    decorated: Callable[..., Any] = with_options(_OPTIONS)(with_reader)
    return decorated
