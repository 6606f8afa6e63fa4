"""`indicant ask`."""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from indicant.cli.console import Exit, json_option, json_text, progress, say, show
from indicant.cli.workers import spreads_work
from indicant.commands.facts import MEMORY_OPTIONS, open_memory, read_questions
from indicant.commands.options import with_options
from indicant.errors import InputError
from indicant.names import counted
from indicant.storage.files import STANDARD_STREAM, EncodedPath, display_name

if TYPE_CHECKING:
    from indicant.hdc import Reply


@click.command("ask")
@click.argument("facts", metavar="FACTS_OR_MEMORY", type=click.Path(allow_dash=True))
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--batch", type=click.Path(allow_dash=True), help="A question a line; what follows a tab is ignored.")
@click.option("--explain", is_flag=True, help="Show what each hop kept and dropped.")
@with_options(MEMORY_OPTIONS)
@spreads_work
@json_option
def command(
    facts: str, words: tuple[str, ...], batch: str | None, explain: bool, jobs: int, as_json: bool, **options: Any
) -> int:
    """Answer a question from facts.

    \b
    A path:         [Kismet] / directed_by / ^directed_by
    English:        the home country of the sport of Chinaglia
    An open route:  [Chinaglia] ? [UK]
    """
    if bool(words) == bool(batch):
        raise click.UsageError("give either a question or --batch FILE")
    if facts == batch == STANDARD_STREAM:
        raise click.UsageError("the facts and the questions cannot both be standard input")
    questions = read_questions(EncodedPath(batch, options["encoding"])) if batch else {0: " ".join(words)}
    with progress(facts) as report:
        memory, notes = open_memory(facts, report, **options)
    for note in notes:
        say(note)
    answered, status = 0, Exit.DONE
    with progress("questions") as report:
        shown = memory.report_all(questions.values(), partial(_shown, as_json, bool(batch)), explain, jobs)
        for done, (line, (text, is_answered, fault)) in enumerate(zip(questions, shown, strict=True)):
            if is_answered:
                answered += 1
            else:
                status = max(status, Exit.BAD_INPUT if fault else Exit.NO)
            if text:
                show(text)
            if fault:
                say(f"error: {display_name(batch)}:{line}: {fault.cause}" if batch else f"error: {fault}")
            if report and not sys.stdout.isatty():
                report("answering", done, len(questions))
    if batch:
        say(f"{counted(len(questions), 'question')}, {answered:,} answered")
    return status


def _shown(as_json: bool, is_batch: bool, reply: Reply) -> tuple[str, bool, InputError | None]:
    """What to print, whether there is an answer, and the fault if the question is bad input."""
    from indicant.hdc import NotUnderstood

    fault = None if isinstance(reply.error, NotUnderstood) else reply.error
    if as_json:
        text = json_text(reply.to_json())
    elif is_batch:
        text = reply.question + "\n  " + "\n".join(reply.lines()).replace("\n", "\n  ")
    else:
        text = "" if fault else "\n".join(reply.lines())
    return text, bool(reply), fault
