"""`indicant study`."""

from __future__ import annotations

from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say, show
from indicant.commands.options import with_options
from indicant.commands.study import OPTIONS, run_study
from indicant.names import counted


@click.command("study")
@with_options(OPTIONS)
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Learn rules and concepts from a table, and write a report and a memory to ask."""
    with progress(options["table"]) as report:
        found, paths = run_study(progress=report, **options)
    rules, (page, memory, *_) = found.learned.model.rules_, paths
    described = found.concepts.descriptions_
    if as_json:
        concepts = [
            {"name": name, "rule": d.form.to_text("rules"), "fidelity": d.fidelity} for name, d in described.items()
        ]
        scores = {"accuracy": found.learned.accuracy, "concept_score": found.concept_score}
        listed = {"concepts": concepts, "concept_count": len(found.lattice)}
        print_json({**rules.to_json(), **scores, **listed, "files": paths})
    else:
        show("\n".join([f"{rules}\n", *(f"{name} ≈ {text}" for name, text in described.items())]))
    say("\n".join([*found.notes, str(found.learned).splitlines()[-1]]))
    say(f"{counted(len(described), 'concept')}, with a lattice of {len(found.lattice):,}; see {page}, or try")
    say(f'  indicant ask {memory} "{found.questions[0]}"')
