"""`indicant store`."""

from __future__ import annotations

from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say
from indicant.commands.facts import MEMORY_OPTIONS, claim_for_memory, open_memory
from indicant.commands.options import with_options
from indicant.names import counted


@click.command("store")
@click.argument("facts", type=click.Path(allow_dash=True))
@click.option("-o", "--output", required=True, type=click.Path(), help="The file to save the memory in.")
@with_options(MEMORY_OPTIONS)
@json_option
def command(facts: str, output: str, as_json: bool, **options: Any) -> None:
    """Turn facts into a memory of hypervectors, and save it.

    FACTS is TSV, CSV, |-separated text, xlsx, Parquet, JSON Lines or N-Triples, gzipped or not; or a saved memory.
    """
    claim_for_memory(output)
    with progress(facts) as report:
        memory, notes = open_memory(facts, report, **options)
    for note in notes:
        say(note)
    memory.save(output)
    sizes = {"fact": len(memory), "name": len(memory.entities), "relation": len(memory.relations)}
    if as_json:
        print_json({"memory": output, "facts": len(memory), "entities": sizes["name"], "relations": sizes["relation"]})
    say(f"{output}: " + ", ".join(counted(number, noun) for noun, number in sizes.items()))
