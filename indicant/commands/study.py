"""From a table to a folder with a report and a memory, for `indicant study`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from indicant.commands.learn import TASK_OPTIONS
from indicant.errors import InputError, Place
from indicant.forms import RuleSet
from indicant.proof.equivalence import Meaning
from indicant.storage.inputs import refuse_to_replace
from indicant.tables import TableFile

if TYPE_CHECKING:
    from indicant.study import Study

OPTIONS = [
    *TASK_OPTIONS,
    click.option(
        "-o", "--output", "folder", required=True, type=click.Path(file_okay=False), help="The folder to fill."
    ),
    click.option("--core", type=click.Path(), help="A rule set, whose rules become clamped concepts."),
    click.option("--max-concepts", type=int, default=12, show_default=True),
]


def run_study(
    table: str, target: str, folder: str, core: str | None, encoding: str | None, decimal: str | None, **options: Any
) -> tuple[Study, list[str]]:
    """The study, and the files that it was saved in. The report comes first, and the memory next."""
    from indicant.study.pipeline import FILES, study

    paths = [os.path.join(folder, name) for name in FILES]
    refuse_to_replace([table, core] if core else [table], paths)
    taken = list(filter(os.path.exists, paths))
    if taken and os.path.join(folder, "study.memory") not in taken:
        raise InputError("this is here already, and not from an earlier study; choose another folder", Place(taken[0]))
    rules = RuleSet.read(core) if core else RuleSet()
    concepts = RuleSet(
        {name: Meaning(rules)(form) for name, form in rules.items()}, exact=sorted(rules.exact_variables)
    )
    found = study(TableFile(table, encoding, decimal), target, core=concepts, **options)
    found.save(folder)
    return found, paths
