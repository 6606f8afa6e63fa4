"""`indicant equiv`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

from indicant.cli.console import (
    Exit,
    From,
    IgnoreDontCares,
    Json,
    NameColumn,
    RuleColumn,
    SheetName,
    counted,
    print_json,
    say,
)
from indicant.forms import formats
from indicant.rewrite import compare


def equiv(
    first: Annotated[str, typer.Argument(metavar="A", help="Its assumptions and care set apply.")],
    second: Annotated[str, typer.Argument(metavar="B")],
    source_format: From = None,
    ignore_dont_cares: IgnoreDontCares = False,
    sheet: SheetName = None,
    name_column: NameColumn = None,
    rule_column: RuleColumn = None,
    as_json: Json = False,
) -> None:
    """Compare two rule sets by rule name, with a counterexample for each difference."""
    options = formats.Options(ignore_dont_cares, sheet, name_column, rule_column)
    # Beside a file whose extension tells its format, --from is for the other one.
    is_told = [formats.has_known_extension(path) for path in (first, second)]
    one, other = (
        formats.read(path, None if told and not all(is_told) else source_format, options)
        for path, told in zip((first, second), is_told, strict=True)
    )
    findings = compare(one, other)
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
        raise typer.Exit(status)
    wording = {
        "only in first": f"only in {one.origin.file}",
        "only in second": f"only in {other.origin.file}",
        "undecided": "undecided within the budget",
    }
    for finding in findings:
        if finding.status != "equivalent":
            print(f"{finding.name}: {wording.get(finding.status) or f'differs for {finding.counterexample}'}")
    print("equivalent" if status is Exit.DONE else "undecided" if status is Exit.UNDECIDED else "not equivalent")
    say(f"{counted(len(findings), 'rule')}: " + ", ".join(f"{n:,} {verdict}" for verdict, n in counts.items()))
    raise typer.Exit(status)
