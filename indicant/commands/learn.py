"""From a table to rules, for `indicant learn` and `:learn`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from indicant.commands.options import DECIMAL_OPTION, ENCODING_OPTION, IGNORE_OPTION, SHEET_OPTION
from indicant.dialects import formats
from indicant.errors import InputError, Place
from indicant.forms import RuleSet
from indicant.runtime.progress import Progress
from indicant.storage.inputs import refuse_to_replace
from indicant.tables import TableFile

if TYPE_CHECKING:
    from indicant.learners.tables import Learned

TASK_OPTIONS = [
    click.argument("table", type=click.Path(allow_dash=True)),
    click.option("--target", required=True, metavar="COLUMN", help="The column to predict."),
    IGNORE_OPTION,
    click.option(
        "--keep", multiple=True, metavar="COLUMNS", help="Features, though they seem to be names or free text."
    ),
    SHEET_OPTION,
    ENCODING_OPTION,
    DECIMAL_OPTION,
    click.option("--backend", metavar="NAME[:rate=0.1]", help="The update rule; `indicant backends` lists them."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True),
]
OPTIONS = [
    *TASK_OPTIONS,
    click.option(
        "-o", "--output", "outputs", multiple=True, type=click.Path(), help="The model; or as .rules, the rules."
    ),
    click.option("--preset", type=click.Choice(["readable", "paper"]), default="readable", show_default=True),
    click.option("--energy", type=float, help="Less gives a smaller model.  [default: 70]"),
    click.option("--max-rules", type=int),
    click.option("--max-atoms", type=int, default=4, show_default=True, help="In a rule."),
    click.option("--max-features", type=int, default=3, show_default=True, help="In an atom."),
    click.option("--max-votes", type=int, default=4, show_default=True, help="Of a rule."),
    click.option(
        "--held-out", type=click.FloatRange(0, 0.9), default=0.3, show_default=True, help="The share to test on."
    ),
    click.option("--seeds", type=click.IntRange(1, 1000), default=1, help="Measure accuracy on so many splits."),
    click.option("--plot", type=click.Path(), help="Save the diagnostics as .png, .svg or .pdf."),
]


class Evolved(NamedTuple):
    """What the backend `neo` gives. It brings its own model, which is read out as rules."""

    rules: RuleSet
    summary: str


def run_learn(
    table: str,
    target: str,
    ignore: Sequence[str],
    keep: Sequence[str],
    sheet: str | None,
    encoding: str | None,
    decimal: str | None,
    outputs: Sequence[str],
    plot: str | None,
    progress: Progress | None = None,
    **settings: Any,
) -> Learned | Evolved:
    """Learn, and save. The outputs' names are checked first, since learning may take long."""
    from indicant.forms.drawing.figures import figure_format, save_figure
    from indicant.learners.tables import Task, learn, learn_by_neo

    is_neo = str(settings["backend"]).partition(":")[0].strip().lower() == "neo"
    refuse_to_replace([table], [*outputs, plot] if plot else outputs)
    if is_neo and (plot or not all(map(formats.has_known_extension, outputs))):
        raise InputError("a Neo has no plot, and is saved as a rule set: give -o a name such as neo.rules")
    if plot:
        figure_format(plot)
    for output in outputs:
        if not is_neo and os.path.splitext(output)[1].lower() in (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"):
            raise InputError("a model is no table; save it as, say, rules.model, or its rules as .rules", Place(output))
    task = Task.of(TableFile(os.path.expanduser(table), encoding, decimal), target, ignore, sheet, keep)
    if is_neo:
        rules, accuracy = learn_by_neo(task, settings["backend"], settings["seed"], progress)
        for output in outputs:
            rules.write(output)
        agreement = f"the fittest Neo's rules agree with {accuracy:.1%} of the table's rows; none were held out"
        return Evolved(rules, "\n".join([*task.notes, agreement]))
    learned = learn(task, progress=progress, **settings)
    for output in outputs:
        if formats.has_known_extension(output):
            learned.model.to_ruleset().write(output)
        else:
            learned.model.save(output)
    if plot:
        save_figure(learned.model.diagnostics_.plot(task.features, task.labels), plot)
    return learned
