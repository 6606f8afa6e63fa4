"""Lists of click options, which a command can share with others and with the REPL."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import click

from indicant.storage.files import STANDARD_STREAM

Options = Sequence[Callable[[Any], Any]]

SHEET_OPTION = click.option("--sheet", help="The worksheet of an xlsx file.")
TABLE_OUTPUT_OPTION = click.option(
    "-o", "--output", default=STANDARD_STREAM, type=click.Path(), help="A csv, tsv, xlsx, parquet or jsonl file."
)
ENCODING_OPTION = click.option("--encoding", metavar="NAME", help="Of a file that is neither Unicode nor Windows-1252.")
DECIMAL_OPTION = click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of the table.")
IGNORE_OPTION = click.option("--ignore", multiple=True, metavar="COLUMNS", help="Columns to leave out, between commas.")


def with_options(options: Options) -> Callable[[Any], Any]:
    """One decorator that adds all these options, in their order."""
    return lambda function: reduce(lambda decorated, option: option(decorated), reversed(options), function)
