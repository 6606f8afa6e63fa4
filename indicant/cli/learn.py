"""`indicant learn`."""

from __future__ import annotations

from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say, show
from indicant.cli.workers import spreads_work
from indicant.session.commands import with_options
from indicant.session.learning import OPTIONS, is_neo, run_learn, run_neo


@click.command("learn")
@with_options(OPTIONS)
@spreads_work
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Learn readable rules that predict a column.

    Accuracy is measured on held-out rows. The rules that are shown and saved are then learned from all the rows.
    """
    if is_neo(options):
        with progress(options["table"]) as report:
            rules, summary = run_neo(progress=report, **options)
        print_json({"rules": rules.to_text(), "summary": summary}) if as_json else show(rules.to_text(), end="")
        say(summary)
        return
    with progress(options["table"]) as report:
        learned = run_learn(progress=report, **options)
    if as_json:
        tested = {"accuracy": learned.accuracy, "accuracies": learned.accuracies, "held_out_rows": learned.held_out}
        print_json({**learned.model.rules_.to_json(), **tested})
    else:
        show(learned.model.rules_)
    say(str(learned))
