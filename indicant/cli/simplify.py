"""`indicant simplify`."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any, get_args

import click

from indicant.cli.console import Exit, counted, json_option, print_json, progress, say, some
from indicant.cli.reading import Reader, reads_rules
from indicant.errors import InputError, Place
from indicant.forms import RuleSet, formats
from indicant.rewrite import Simplification, read_laws, simplify_rules
from indicant.rewrite.budget import Effort
from indicant.storage.files import STANDARD_STREAM, make_folder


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
@reads_rules
@json_option
def command(
    files: list[str],
    output: str,
    to: str | None,
    share: bool,
    effort: Effort,
    laws_file: str | None,
    check: bool,
    read: Reader,
    as_json: bool,
) -> Exit:
    """Make rules smaller, and prove each change."""
    into_folder = output != STANDARD_STREAM and (
        len(files) > 1 or os.path.isdir(output) or output.endswith(("/", os.sep))
    )
    if len(files) > 1 and not into_folder and not check:
        raise InputError("several files need a folder for their outputs: add -o FOLDER")
    targets = _targets(files, output, read.format, to) if into_folder and not check else dict.fromkeys(files, output)
    laws = read_laws(laws_file) if laws_file else None
    status = Exit.DONE
    for file, target in targets.items():
        started = time.perf_counter()
        try:
            with progress(Path(file).name) as report:
                rules = read(file)
                format = formats.output_format(rules.origin.format, STANDARD_STREAM if check else target, to)
                done = simplify_rules(rules, effort, share=share, to=format, laws=laws, progress=report)
            if into_folder and not check:
                make_folder(output)
            if not check and not (as_json and target == STANDARD_STREAM):
                done.after.write(target, format)
        except InputError as error:
            say(f"error: {error}")
            status = Exit.BAD_INPUT
            continue
        seconds = time.perf_counter() - started
        if as_json:
            text = {"text": done.after.to_text()} if target == STANDARD_STREAM and not check else {}
            print_json(_as_json(done, seconds) | text)
        else:
            _summarise(done, seconds, check)
        if check and done.has_shrunk:
            status = max(status, Exit.NO)
    return status


def _targets(files: list[str], folder: str, source_format: str | None, to: str | None) -> dict[str, str]:
    """Each output keeps its input's stem. None may land on another output, or on another input."""
    targets: dict[str, str] = {}
    claimed = {os.path.realpath(file).casefold(): file for file in files}
    for file in files:
        try:
            format = formats.output_format(formats.format_of(file, source_format), given=to)
        except InputError:
            format = "rules"  # the fault is reported in its turn
        targets[file] = os.path.join(folder, f"{'stdin' if file == STANDARD_STREAM else Path(file).stem}.{format}")
        if (other := claimed.setdefault(os.path.realpath(targets[file]).casefold(), file)) != file:
            raise InputError(f"its output, {targets[file]}, would clash with {other}", Place(file))
    return targets


def _as_json(done: Simplification, seconds: float) -> dict[str, Any]:
    return {
        "file": done.before.origin.file,
        "format": done.after.origin.format,
        "literals_before": done.before.literals,
        "literals_after": done.after.literals,
        "complexity_before": done.before.complexity,
        "complexity_after": done.after.complexity,
        "rules_changed": sum(report.changed for report in done.reports),
        "rules_proved": sum(report.proof is not None for report in done.reports),
        "seconds": round(seconds, 3),
        "rules": [report._asdict() for report in done.reports],
    }


def _summarise(done: Simplification, seconds: float, check: bool) -> None:
    before: RuleSet = done.before
    changed = [report for report in done.reports if report.changed]
    proved = sum(report.proof is not None for report in changed)
    named = sum(report.literals_before > 0 or not report.name.startswith("@") for report in done.reports)
    entries = len(done.after.registry)
    say(
        f"{before.origin.file}: {before.literals:,} → {counted(done.after.literals, 'literal')}"
        f" (complexity {before.complexity:,.10g} → {done.after.complexity:,.10g});"
        f" {len(changed):,} of {counted(named, 'rule')} {'would change' if check else 'changed'}, {proved:,} proved;"
        + (f" {counted(entries, 'entry', 'entries')};" if entries else "")
        + f" {seconds:.2f} s"
    )
    for report in changed if check else ():
        after = counted(report.literals_after, "literal")
        print(f"{before.origin.file}: {report.name}: {report.literals_before} → {after}")
    for report in changed if before.is_network else ():
        if report.dropped:
            say(f"  {report.name} is no longer regulated by {', '.join(report.dropped)}")
    if before.is_network != done.after.is_network:
        other = done.after if before.is_network else before
        if named_rules := [leaf.name for leaf in other.leaves if leaf.name in other and leaf not in other.state]:
            say(f"  in a network these names are current states, but elsewhere rules: {some(sorted(named_rules))}")
    notes: dict[str, list[str]] = {}
    for report in done.reports:
        if report.note:
            notes.setdefault(report.note, []).append(report.name)
    for note, names in notes.items():
        say(f"  best so far, as {note}: {some(names)}")
