"""`indicant study`."""

from __future__ import annotations

import os
from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say, show
from indicant.errors import InputError, Place
from indicant.forms import RuleSet
from indicant.names import counted
from indicant.session.commands import with_options
from indicant.session.learning import TASK_OPTIONS


@click.command("study")
@with_options(TASK_OPTIONS)
@click.option("-o", "--output", "folder", required=True, type=click.Path(file_okay=False), help="The folder to fill.")
@click.option("--core", type=click.Path(), help="A rule set, whose rules become clamped concepts.")
@click.option("--max-concepts", type=int, default=12, show_default=True)
@json_option
def command(table: str, target: str, folder: str, core: str | None, as_json: bool, **options: Any) -> None:
    """Learn rules and concepts from a table, and write a report and a memory to ask."""
    from indicant.proof.equivalence import Meaning
    from indicant.storage.files import refuse_to_replace
    from indicant.study import study
    from indicant.study.pipeline import FILES

    paths = [os.path.join(folder, name) for name in FILES]
    refuse_to_replace([table, *filter(None, [core])], paths)
    if not os.path.exists(paths[1]) and (taken := next(filter(os.path.exists, paths), None)):
        raise InputError("this is here already, and not from an earlier study; choose another folder", Place(taken))
    rules = RuleSet.read(core) if core else RuleSet()
    with progress(table) as report:
        found = study(
            table, target, core={name: Meaning(rules)(form) for name, form in rules.items()}, progress=report, **options
        )
        found.save(folder)
    described = found.concepts.descriptions_
    if as_json:
        concepts = [
            {"name": name, "rule": d.form.to_text("rules"), "fidelity": d.fidelity} for name, d in described.items()
        ]
        scores = {"accuracy": found.learned.accuracy, "concept_score": found.concept_score}
        print_json(
            {
                **found.learned.model.rules_.to_json(),
                **scores,
                "concepts": concepts,
                "concept_count": len(found.lattice),
                "files": paths,
            }
        )
    else:
        show("\n".join([f"{found.learned.model.rules_}\n", *(f"{name} ≈ {text}" for name, text in described.items())]))
    say("\n".join([*found.notes, str(found.learned).splitlines()[-1]]))
    say(f"{counted(len(described), 'concept')}, with a lattice of {len(found.lattice):,}; see {paths[0]}, or try")
    say(f'  indicant ask {paths[1]} "{found.questions[0]}"')
