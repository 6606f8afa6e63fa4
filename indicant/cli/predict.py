"""`indicant predict`."""

from __future__ import annotations

import click

from indicant.cli.console import json_option, print_json, say
from indicant.storage.files import STANDARD_STREAM, refuse_to_replace


@click.command("predict")
@click.argument("model", type=click.Path())
@click.argument("table", type=click.Path(allow_dash=True))
@click.option("-o", "--output", default=STANDARD_STREAM, type=click.Path(), help="A csv, tsv or xlsx file.")
@click.option("--explain", is_flag=True, help="Show the rules that fire on each row.")
@click.option("--sheet", help="The worksheet of an xlsx file.")
@json_option
def command(model: str, table: str, output: str, explain: bool, sheet: str | None, as_json: bool) -> None:
    """Give each row of a table its class and that class's probability, by a model that `learn` saved."""
    from indicant.learners import RuleList
    from indicant.learners.predictions import Predictions

    refuse_to_replace([model, table], [output])
    found = Predictions(RuleList.load(model), table, sheet)
    if output != STANDARD_STREAM or not as_json:
        found.write(output, explain)
    if as_json:
        print_json(found.to_json())
    say(str(found))
