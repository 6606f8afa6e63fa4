"""`indicant predict`."""

from __future__ import annotations

import csv
import io

import click

from indicant.cli.console import json_option, print_json, say
from indicant.names import counted
from indicant.storage.cells import as_text
from indicant.storage.files import STANDARD_STREAM, refuse_to_replace, write_whole


@click.command("predict")
@click.argument("model", type=click.Path())
@click.argument("table", type=click.Path(allow_dash=True))
@click.option("-o", "--output", default=STANDARD_STREAM, type=click.Path(), help="A CSV file.")
@click.option("--explain", is_flag=True, help="Show the rules that fire on each row.")
@click.option("--sheet", help="The worksheet of an xlsx file.")
@json_option
def command(model: str, table: str, output: str, explain: bool, sheet: str | None, as_json: bool) -> None:
    """Give each row of a table its class and that class's probability, by a model that `learn` saved."""
    from indicant.backends.objectives import softmax
    from indicant.learners import RuleList
    from indicant.storage.features import categories, category_key
    from indicant.storage.table import read_table

    refuse_to_replace([model, table], [output])
    rules = RuleList.load(model)
    rows = read_table(table, rules.features.names, sheet)
    scores = rules.scores(values := rules.values(rows))
    chances, predictions = softmax(scores), [rules.classes[best] for best in scores.argmax(1).tolist()]
    text = io.StringIO()
    if explain:
        text.writelines(
            f"row {number}\n{rules.explain_values(row)}\n\n" for number, row in zip(rows.rows, values, strict=True)
        )
    else:
        lines = zip(
            rows.rows.tolist(),
            (as_text(str(label)) for label in predictions),
            chances.max(1).round(4).tolist(),
            strict=True,
        )
        csv.writer(text, lineterminator="\n").writerows([("row", "prediction", "probability"), *lines])
    if output != STANDARD_STREAM or not as_json:
        write_whole(output, text.getvalue().encode())
    if as_json:
        print_json(
            {
                "rows": rows.rows.tolist(),
                "predictions": predictions,
                "classes": rules.classes,
                "probabilities": chances.round(6).tolist(),
            }
        )
    summary = counted(len(rows), "row")
    if rules.target and (column := rows.find(rules.target)):
        labels, codes = categories(column)
        right = [
            category_key(labels[c]) == category_key(str(p))
            for c, p in zip(codes.tolist(), predictions, strict=True)
            if c >= 0
        ]
        summary += f"; {sum(right) / len(right):.1%} agree with the column {column.name}" if right else ""
    say(summary)
