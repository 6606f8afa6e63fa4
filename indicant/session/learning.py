"""`:learn`, whose options are those of `indicant learn`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from indicant.dialects import formats
from indicant.errors import InputError, Place
from indicant.forms import RuleSet
from indicant.runtime.progress import Progress
from indicant.session.commands import command, options_of
from indicant.session.lines import Span
from indicant.storage.files import refuse_to_replace

if TYPE_CHECKING:
    from indicant.learners.tables import Learned
    from indicant.session.session import Session

TASK_OPTIONS = [
    click.argument("table", type=click.Path(allow_dash=True)),
    click.option("--target", required=True, metavar="COLUMN", help="The column to predict."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="A column to leave out."),
    click.option("--keep", multiple=True, metavar="COLUMN", help="A feature, though it seems to name the rows."),
    click.option("--sheet", help="The worksheet of an xlsx file."),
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


def run_learn(
    table: str,
    target: str,
    ignore: Sequence[str],
    keep: Sequence[str],
    sheet: str | None,
    outputs: Sequence[str],
    plot: str | None,
    progress: Progress | None = None,
    **settings: Any,
) -> Learned:
    from indicant.forms.drawing.figures import figure_format, save_figure
    from indicant.learners.tables import Task, learn

    refuse_to_replace([table], [*outputs, *filter(None, [plot])])
    if plot:
        figure_format(plot)
    for output in outputs:
        if os.path.splitext(output)[1].lower() in (".csv", ".tsv", ".xlsx"):
            raise InputError("a model is no table; save it as, say, rules.model, or its rules as .rules", Place(output))
    learned = learn(Task.of(os.path.expanduser(table), target, ignore, sheet, keep), progress=progress, **settings)
    for output in outputs:
        learned.model.to_ruleset().write(output) if formats.has_known_extension(output) else learned.model.save(output)
    if plot:
        save_figure(learned.model.diagnostics_.plot(learned.task.features, learned.task.labels), plot)
    return learned


def is_neo(options: dict[str, Any]) -> bool:
    """That backend brings its own model."""
    return str(options["backend"]).partition(":")[0].strip().lower() == "neo"


def run_neo(
    table: str,
    target: str,
    ignore: Sequence[str],
    keep: Sequence[str],
    sheet: str | None,
    outputs: Sequence[str],
    backend: str,
    seed: int,
    plot: str | None,
    progress: Progress | None = None,
    **unused: Any,
) -> tuple[RuleSet, str]:
    from indicant.learners.tables import Task, learn_by_neo

    refuse_to_replace([table], outputs)
    if plot or not all(map(formats.has_known_extension, outputs)):
        raise InputError("a Neo has no plot, and is saved as a rule set: give -o a name such as neo.rules")
    task = Task.of(os.path.expanduser(table), target, ignore, sheet, keep)
    rules, accuracy = learn_by_neo(task, backend, seed, progress)
    for output in outputs:
        rules.write(output)
    agreement = f"the fittest Neo's rules agree with {accuracy:.1%} of the table's rows; none were held out"
    return rules, "\n".join([*task.notes, agreement])


@command("learn", "FILE --target COLUMN [OPTIONS]")
def learn_rules(session: Session, span: Span) -> str:
    """Learn rules from a table, and define them as rule_1, rule_2 and so on. For the options, see :learn --help"""
    options = options_of(":learn", OPTIONS, span)
    if isinstance(options, str):
        return options
    if is_neo(options):
        rules, summary = run_neo(**options)
        return rules.to_text() + summary
    learned, state = run_learn(**options), session.state
    if not learned.model.rules_.soft_atoms and not state.rules.is_network:
        session.state = state.defining(list(learned.model.to_ruleset().rules))
    return f"{learned.model.rules_}\n{learned}"
