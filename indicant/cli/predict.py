"""`indicant predict`."""

from __future__ import annotations

import click

from indicant.cli.console import json_option, print_json, progress, say, without_blas_threads
from indicant.commands.options import DECIMAL_OPTION, ENCODING_OPTION, SHEET_OPTION, TABLE_OUTPUT_OPTION
from indicant.storage.files import STANDARD_STREAM
from indicant.storage.inputs import refuse_to_replace
from indicant.tables import TableFile


@click.command("predict")
@click.argument("model", type=click.Path())
@click.argument("table", type=click.Path(allow_dash=True))
@TABLE_OUTPUT_OPTION
@click.option("--explain", is_flag=True, help="Show the rules that fire on each row.")
@SHEET_OPTION
@ENCODING_OPTION
@DECIMAL_OPTION
@json_option
def command(
    model: str,
    table: str,
    output: str,
    explain: bool,
    sheet: str | None,
    encoding: str | None,
    decimal: str | None,
    as_json: bool,
) -> None:
    """Add to each row of a table its class and that class's probability, by a model that `learn` saved."""
    without_blas_threads()
    from indicant.learners import RuleList
    from indicant.learners.predictions import Predictions

    refuse_to_replace([model, table], [output])
    found = Predictions(RuleList.load(model), TableFile(table, encoding, decimal, sheet), keeps_all=as_json)
    with progress(table) as report:
        found.write(None if as_json and output == STANDARD_STREAM else output, explain, report)
    if as_json:
        print_json(found.to_json())
    say(str(found))
