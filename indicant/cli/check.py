"""`indicant check`."""

from __future__ import annotations

import click

from indicant.cli.console import Exit, json_option, print_json, progress, say, show
from indicant.commands.reading import Reader, reads_rules
from indicant.names import counted
from indicant.rewrite import check
from indicant.rewrite.findings.checks import CODES, NOTES, UNDECIDED


@click.command("check")
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("--ignore", multiple=True, metavar="CODE,...", help=f"Leave out these findings: {', '.join(CODES)}.")
@reads_rules
@json_option
def command(files: list[str], ignore: list[str], read: Reader, as_json: bool) -> Exit:
    """Find dead, constant and duplicate rules.

    Also dead branches, repeats, and atoms that have no effect. Exits 1 on any of these.
    Implications and cycles are notes, which exit 0.
    """
    ignored = [code.strip().lower() for codes in ignore for code in codes.split(",")]
    faults = undecided = 0
    for file in files:
        rules = read(file)
        with progress(rules.origin.file) as report:
            findings = check(rules, ignored, report)
        faults += (found := sum(finding.is_fault for finding in findings))
        undecided += sum(finding.code == UNDECIDED for finding in findings)
        if as_json:
            listed = [
                {
                    "code": code,
                    "is_fault": finding.is_fault,
                    "rules": names,
                    "line": at.line,
                    "column": at.column,
                    "message": text,
                }
                for finding in findings
                for code, names, text, at in [finding]
            ]
            print_json({"file": rules.origin.file, "findings": listed})
            continue
        for finding in findings:
            kind = "note: " if finding.code in NOTES else ""
            show(f"{finding.place}: {kind}{finding.message} [{finding.code}]")
        totals = counted(len(rules), "rule"), counted(found, "fault"), counted(len(findings) - found, "note")
        say(f"{rules.origin.file}: {', '.join(totals)}")
    return Exit.NO if faults else Exit.UNDECIDED if undecided else Exit.DONE
