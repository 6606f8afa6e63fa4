"""`indicant ask`."""

from __future__ import annotations

import sys

import click

from indicant.cli.console import Exit, json_option, print_json, progress, say
from indicant.cli.memories import Opener, opens_memory
from indicant.cli.workers import spreads_work
from indicant.names import counted
from indicant.storage.files import STANDARD_STREAM, display_name, read_text


@click.command("ask")
@click.argument("facts", metavar="FACTS_OR_MEMORY", type=click.Path(allow_dash=True))
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--batch", type=click.Path(allow_dash=True), help="A question a line; what follows a tab is ignored.")
@click.option("--explain", is_flag=True, help="Show what each hop kept and dropped.")
@opens_memory
@spreads_work
@json_option
def command(
    facts: str, words: tuple[str, ...], batch: str | None, explain: bool, open_memory: Opener, jobs: int, as_json: bool
) -> int:
    """Answer a question from facts.

    \b
    A path:         [Kismet] / directed_by / ^directed_by
    English:        the home country of the sport of Chinaglia
    An open route:  [Chinaglia] ? [UK]
    """
    from indicant.hdc import NotUnderstood

    if bool(words) == bool(batch):
        raise click.UsageError("give either a question or --batch FILE")
    if facts == batch == STANDARD_STREAM:
        raise click.UsageError("the facts and the questions cannot both be standard input")
    lines = read_text(batch).split("\n") if batch else []
    asked = {n: text for n, line in enumerate(lines, 1) if (text := line.strip().partition("\t")[0]) and text[0] != "#"}
    questions = asked if batch else {0: " ".join(words)}
    memory, unanswered, unreadable = open_memory(facts), 0, 0
    with progress("questions") as report:
        for done, (line, reply) in enumerate(
            zip(questions, memory.ask_all(questions.values(), explain, jobs), strict=True)
        ):
            is_bad = reply.error is not None and not isinstance(reply.error, NotUnderstood)
            unanswered, unreadable = unanswered + (not reply), unreadable + is_bad
            if as_json:
                print_json(reply.to_json())
            elif batch:
                print(reply.question, *(f"  {text}" for text in "\n".join(reply.lines()).split("\n")), sep="\n")
            elif not is_bad:
                print(*reply.lines(), sep="\n")
            if reply.error and is_bad:
                say(f"error: {display_name(batch)}:{line}: {reply.error.cause}" if batch else f"error: {reply.error}")
            if report and not sys.stdout.isatty():
                report("answering", done, len(questions))
    if batch:
        say(f"{counted(len(questions), 'question')}, {len(questions) - unanswered:,} answered")
    return Exit.BAD_INPUT if unreadable else Exit.NO if unanswered else Exit.DONE
