"""`indicant learn`."""

from __future__ import annotations

from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say, show
from indicant.cli.workers import spreads_work
from indicant.commands.learn import OPTIONS, Evolved, run_learn
from indicant.commands.options import with_options


@click.command("learn")
@with_options(OPTIONS)
@spreads_work
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Learn readable rules that predict a column.

    Accuracy is measured on held-out rows. The rules that are shown and saved are then learned from all the rows.
    """
    with progress(options["table"]) as report:
        learned = run_learn(progress=report, **options)
    if isinstance(learned, Evolved):
        if as_json:
            print_json({"rules": learned.rules.to_text(), "summary": learned.summary})
        else:
            show(learned.rules.to_text(), end="")
        say(learned.summary)
        return
    if as_json:
        tested = {"accuracy": learned.accuracy, "accuracies": learned.accuracies, "held_out_rows": learned.held_out}
        print_json({**learned.model.rules_.to_json(), **tested})
    else:
        show(learned.model.rules_)
    say(str(learned))
