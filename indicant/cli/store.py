"""`indicant store`."""

from __future__ import annotations

import os

import click

from indicant.cli.console import json_option, print_json, say
from indicant.cli.memories import Opener, opens_memory
from indicant.errors import InputError, Place
from indicant.names import counted
from indicant.storage.archive import is_archive
from indicant.storage.files import read_bytes
from indicant.storage.inputs import note_input


@click.command("store")
@click.argument("facts", type=click.Path(allow_dash=True))
@click.option("-o", "--output", required=True, type=click.Path(), help="The file to save the memory in.")
@opens_memory
@json_option
def command(facts: str, output: str, open_memory: Opener, as_json: bool) -> None:
    """Turn facts into a memory of hypervectors, and save it.

    FACTS is TSV, CSV, |-separated text, xlsx or N-Triples, gzipped or not; or a saved memory.
    """
    if os.path.isfile(output) and (data := read_bytes(output)) and not is_archive(data):
        raise InputError("this file is here already, and is not a memory; save under another name", Place(output))
    note_input(output, "fact memory")
    memory = open_memory(facts)
    memory.save(output)
    sizes = {"fact": len(memory), "name": len(memory.entities), "relation": len(memory.relations)}
    if as_json:
        print_json({"memory": output, "facts": len(memory), "entities": sizes["name"], "relations": sizes["relation"]})
    say(f"{output}: " + ", ".join(counted(number, noun) for noun, number in sizes.items()))
