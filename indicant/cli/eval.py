"""`indicant eval`."""

from __future__ import annotations

import re

import click

from indicant.cli.console import json_option, print_json, progress, say, some
from indicant.commands.options import TABLE_OUTPUT_OPTION
from indicant.commands.reading import Reader, reads_rules
from indicant.errors import InputError, Place
from indicant.names import counted
from indicant.storage.files import STANDARD_STREAM, display_name
from indicant.storage.inputs import refuse_to_replace


@click.command("eval")
@click.argument("file", metavar="RULES", type=click.Path(allow_dash=True))
@click.argument("table", type=click.Path(allow_dash=True))
@TABLE_OUTPUT_OPTION
@click.option("--table-sheet", metavar="NAME", help="The worksheet that holds the table.")
@reads_rules
@json_option
def command(file: str, table: str, output: str, table_sheet: str | None, read: Reader, as_json: bool) -> None:
    """Add a column for each rule to a table.

    A cell is true or false, or empty where missing values leave the rule open.
    """
    from indicant.rewrite.evaluation import evaluate_table
    from indicant.tables.annotated import write_annotated

    refuse_to_replace([file, table], [output])
    rules = read(file)
    with progress(table) as report:
        sheet = table_sheet or (None if rules.origin.format == "xlsx" else read.options.sheet)
        result = evaluate_table(rules, table, sheet, report)
    if not len(result.table):
        raise InputError("there are no rows below the header", Place(display_name(table)))
    if output != STANDARD_STREAM or not as_json:
        write_annotated(result.table, result.values, output)
    broken = {text: result.table.rows[rows].tolist() for text, rows in result.broken.items()}
    if as_json:
        values = {name: [None if v < 0 else bool(v) for v in column.tolist()] for name, column in result.values.items()}
        print_json(
            {"rows": result.table.rows.tolist(), "values": values, "broken": broken, "uncomputed": result.uncomputed}
        )
        return
    unknown = sum(int((column < 0).sum()) for column in result.values.values())
    done = f"{counted(len(result.values), 'rule')} on {counted(len(result.table), 'row')}"
    say(f"{done}; {counted(unknown, 'value')} unknown")
    for text, rows in broken.items():
        said = f"row {rows[0]} breaks" if len(rows) == 1 else f"rows {some(list(map(str, rows)))} break"
        say(f"  {said} {text}")
    for text in result.uncomputed:
        has_quoted_date = re.search(r"[\"']\d{4}-\d\d-", text)
        remedy = "write a date without quotes" if has_quoted_date else "give it a column with that header"
        say(f"  {text} cannot be computed from the table and counts as missing; {remedy}")
