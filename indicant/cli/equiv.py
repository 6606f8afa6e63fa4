"""`indicant equiv`."""

from __future__ import annotations

from collections import Counter

import click

from indicant.cli.console import Exit, json_option, print_json, say, show
from indicant.commands.reading import Reader, reads_rules
from indicant.dialects import formats
from indicant.forms.names import quote
from indicant.names import counted
from indicant.proof.equivalence import compare_some
from indicant.proof.letter_case import matched_differently


@click.command("equiv")
@click.argument("first", metavar="A", type=click.Path(allow_dash=True))
@click.argument("second", metavar="B", type=click.Path(allow_dash=True))
@reads_rules
@json_option
def command(first: str, second: str, read: Reader, as_json: bool) -> Exit:
    """Compare two rule sets by rule name.

    Each difference gets a counterexample. A's assumptions and don't-cares apply.
    """
    # Beside a file whose extension tells its format, --from is for the other one.
    is_told = [formats.has_known_extension(path) for path in (first, second)]
    one, other = (
        formats.read(path, None if told and not all(is_told) else read.format, read.options)
        for path, told in zip((first, second), is_told, strict=True)
    )
    one.require_rules()
    other.require_rules()
    findings = compare_some(one, other)
    counts = Counter(finding.status for finding in findings)
    open_cases = counts.keys() - {"equivalent"}
    status = Exit.DONE if not open_cases else Exit.UNDECIDED if open_cases == {"undecided"} else Exit.NO
    if as_json:
        rules = [
            {"name": name, "status": verdict, "method": method or None}
            | ({"counterexample": case.values, "opaque": case.opaque} if case else {})
            for name, verdict, method, case in findings
        ]
        print_json({"equivalent": None if status is Exit.UNDECIDED else status is Exit.DONE, "rules": rules})
        return status
    wording = {
        "only in first": f"only in {one.origin.file}",
        "only in second": f"only in {other.origin.file}",
        "undecided": "undecided within the budget",
    }
    for finding in findings:
        if finding.status != "equivalent":
            show(f"{finding.name}: {wording.get(finding.status) or f'differs for {finding.counterexample}'}")
    show("equivalent" if status is Exit.DONE else "undecided" if status is Exit.UNDECIDED else "not equivalent")
    shown = {name for finding in findings if finding.counterexample for name in finding.counterexample.values}
    for variable in matched_differently(one, other):
        if quote(variable) in shown:
            exact, loose = (one, other) if variable in one.exact_variables else (other, one)
            say(f"{exact.origin.file} matches {variable} exactly, and {loose.origin.file} in any letter case")
    total, verdicts = counted(len(findings), "rule"), ", ".join(f"{n:,} {verdict}" for verdict, n in counts.items())
    say(f"{total}: {verdicts}" if findings else total)
    return status
