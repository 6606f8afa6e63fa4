"""`indicant simplify`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, get_args

import click

from indicant.cli.console import Exit, clear_progress, json_option, print_json, progress, say, show, some
from indicant.cli.workers import spreads_work
from indicant.commands.reading import Reader, reads_rules
from indicant.errors import InputError
from indicant.minimise import Effort
from indicant.names import counted
from indicant.rewrite import FileReport, read_laws, simplify_files, targets_in
from indicant.storage.files import STANDARD_STREAM, decode, write_whole


@click.command("simplify")
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "-o", "--output", default=STANDARD_STREAM, type=click.Path(), help="The output; for several inputs, a folder."
)
@click.option("--to", metavar="FORMAT", help="The output's format.")
@click.option("--share", is_flag=True, help="Factor what recurs into @k entries.")
@click.option("--effort", type=click.Choice(get_args(Effort)), default="normal", help="fast applies the laws alone.")
@click.option("--laws", "laws_file", type=click.Path(), metavar="FILE", help="Laws in place of the built-in ones.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a rule would shrink.")
@click.option("--diff", is_flag=True, help="Write nothing; print a unified diff, and exit 1 if there is one.")
@click.option("--explain", is_flag=True, help="Give the reason for each change.")
@reads_rules
@spreads_work
@json_option
def command(
    files: list[str],
    output: str,
    to: str | None,
    share: bool,
    effort: Effort,
    laws_file: str | None,
    check: bool,
    diff: bool,
    explain: bool,
    read: Reader,
    jobs: int,
    as_json: bool,
) -> Exit:
    """Make rules smaller, and prove each change."""
    writes = not (check or diff)
    into_folder = output != STANDARD_STREAM and (
        len(files) > 1 or os.path.isdir(output) or output.endswith(("/", os.sep))
    )
    if len(files) > 1 and not into_folder and writes:
        raise InputError("several files need a folder for their outputs: add -o FOLDER")
    targets: Mapping[str, str | None] = dict.fromkeys(files, output if writes else None)
    if into_folder and writes:
        targets = targets_in(output, files, read.format, to)
    laws = read_laws(laws_file) if laws_file else None
    status = Exit.DONE
    with progress("simplify") as report:
        for done in simplify_files(
            targets,
            effort,
            folder=output if into_folder else None,
            share=share,
            format=read.format,
            options=read.options,
            to=to,
            laws=laws,
            diff=diff,
            jobs=jobs,
            progress=report,
        ):
            clear_progress()
            if isinstance(done, InputError):
                say(f"error: {done}")
                status = Exit.BAD_INPUT
                continue
            is_printed = output == STANDARD_STREAM and writes
            if as_json:
                result = {"text": decode(done.content, "")[0]} if is_printed else {"diff": done.diff} if diff else {}
                print_json(_as_json(done) | result)
            else:
                if is_printed or diff:
                    write_whole(STANDARD_STREAM, done.diff.encode() if diff else done.content)
                _summarise(done, writes, lists_changes=check and not diff)
                if explain:
                    _explain(done)
            if done.diff or (check and done.has_shrunk):
                status = max(status, Exit.NO)
    return status


def _as_json(done: FileReport) -> dict[str, Any]:
    sizes = "literals_before", "literals_after", "complexity_before", "complexity_after"
    return {
        **{name: getattr(done, name) for name in ("file", "format", *sizes)},
        "rules_changed": sum(report.changed for report in done.rules),
        "rules_proved": sum(report.proof is not None for report in done.rules),
        "unwritten_premises": done.unwritten_premises,
        "seconds": round(done.seconds, 3),
        "rules": [report._asdict() for report in done.rules],
    }


def _explain(done: FileReport) -> None:
    for report in done.rules:
        if report.changed:
            say(f"{report.name}: {report.literals_before:,} → {counted(report.literals_after, 'literal')}")
            say("\n".join(f"  {reason}" for reason in report.reasons))


def _summarise(done: FileReport, writes: bool, lists_changes: bool) -> None:
    changed = [report for report in done.rules if report.changed]
    proved = sum(report.proof is not None for report in changed)
    named = sum(report.literals_before > 0 or not report.name.startswith("@") for report in done.rules)
    say(
        f"{done.file}: {done.literals_before:,} → {counted(done.literals_after, 'literal')}"
        f" (complexity {done.complexity_before:,.10g} → {done.complexity_after:,.10g});"
        f" {len(changed):,} of {counted(named, 'rule')} {'changed' if writes else 'would change'}, {proved:,} proved;"
        + (f" {counted(done.entries, 'entry', 'entries')};" if done.entries else "")
        + f" {done.seconds:.2f} s"
    )
    for report in changed if lists_changes else ():
        after = counted(report.literals_after, "literal")
        show(f"{done.file}: {report.name}: {report.literals_before} → {after}")
    for report in changed if done.is_network else ():
        if report.dropped:
            say(f"  {report.name} is no longer regulated by {', '.join(report.dropped)}")
    if dead := [report.name for report in changed if report.dead_branches]:
        branches = counted(sum(report.dead_branches for report in changed), "dead branch", "dead branches")
        say(f"  {branches}, which can never hold and may be a mistake, in {some(dead)}")
    if done.unwritten_premises:
        say(f"  the result rests on what {done.format} cannot hold: {'; '.join(done.unwritten_premises)}")
    if done.reinterpreted:
        say(f"  in a network these names are current states, but elsewhere rules: {some(done.reinterpreted)}")
    notes: dict[str, list[str]] = {}
    for report in done.rules:
        if report.note:
            notes.setdefault(report.note, []).append(report.name)
    for note, names in notes.items():
        say(f"  best so far, as {note}: {some(names)}")
