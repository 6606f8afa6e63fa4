"""`indicant eval`."""

from __future__ import annotations

import click

from indicant.cli.console import json_option, print_json, progress, say, without_blas_threads
from indicant.commands.options import DECIMAL_OPTION, TABLE_OUTPUT_OPTION
from indicant.commands.reading import Reader, reads_rules
from indicant.storage.files import STANDARD_STREAM
from indicant.storage.inputs import refuse_to_replace
from indicant.tables import TableFile


@click.command("eval")
@click.argument("file", metavar="RULES", type=click.Path(allow_dash=True))
@click.argument("table", type=click.Path(allow_dash=True))
@TABLE_OUTPUT_OPTION
@click.option("--table-sheet", metavar="NAME", help="The worksheet that holds the table.")
@DECIMAL_OPTION
@reads_rules
@json_option
def command(
    file: str, table: str, output: str, table_sheet: str | None, decimal: str | None, read: Reader, as_json: bool
) -> None:
    """Add a column for each rule to a table.

    A cell is true or false, or empty where missing values leave the rule open. --encoding is the table's.
    """
    without_blas_threads()
    from indicant.commands.evaluate import annotate

    refuse_to_replace([file, table], [output])
    rules = read._replace(options=read.options._replace(encoding=None))(file)
    sheet = table_sheet or (None if rules.origin.format == "xlsx" else read.options.sheet)
    target = None if as_json and output == STANDARD_STREAM else output
    with progress(table) as report:
        tally = annotate(rules, TableFile(table, read.options.encoding, decimal, sheet), target, as_json, report)
    if as_json:
        print_json(tally.to_json())
    else:
        say(str(tally))
