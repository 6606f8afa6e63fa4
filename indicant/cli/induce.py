"""`indicant induce`."""

from __future__ import annotations

import click

from indicant.cli.console import Exit, json_option, print_json, progress, say
from indicant.names import counted
from indicant.storage.files import STANDARD_STREAM, write_whole
from indicant.storage.inputs import refuse_to_replace


@click.command("induce")
@click.argument("file", metavar="PAIRS", type=click.Path(allow_dash=True))
@click.option("-o", "--output", default=STANDARD_STREAM, type=click.Path(), help="A .laws file, for simplify --laws.")
@json_option
def command(file: str, output: str, as_json: bool) -> int:
    """Learn rewrite laws from lines of `before => after`, in the lof notation."""
    from indicant.learners.chemistry import induce, read_pairs

    refuse_to_replace([file], [output])
    pairs = read_pairs(file)
    with progress(file) as report:
        found = induce(pairs, report)
    if found.laws and (output != STANDARD_STREAM or not as_json):
        write_whole(output, found.to_text().encode())
    if as_json:
        laws = [{"left": str(law.left), "right": str(law.right), "weight": w, "support": n} for law, w, n in found.laws]
        unexplained = [list(map(str, pair)) for pair in found.unexplained]
        print_json({"laws": laws, "unexplained": unexplained, "unsound": found.unsound})
    missed = f"{len(found.unexplained):,} of {counted(len(pairs), 'pair')} unexplained"
    say(f"{counted(len(found.laws), 'sound law')}; {missed}")
    for why in found.unsound[:3]:
        say(f"  refused {why}")
    return Exit.DONE if found.laws else Exit.NO
