"""`indicant lattice`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import click

from indicant.cli.console import json_option, print_json, progress, say, show
from indicant.commands.lattice import CONTEXT_OPTIONS, SUPPORT_OPTION, read_context
from indicant.commands.options import with_options
from indicant.names import counted
from indicant.storage.inputs import refuse_to_replace

_SHOWN = 100


@click.command("lattice")
@click.argument("file", metavar="TABLE", type=click.Path(allow_dash=True))
@click.option("--basis", "wants_basis", is_flag=True, help="List the Duquenne–Guigues basis, not the concepts.")
@click.option("--confidence", type=click.FloatRange(0, 1), help="List the association rules of this confidence.")
@SUPPORT_OPTION
@click.option("--stability", is_flag=True, help="Show each concept's stability.")
@click.option("--all", "shows_all", is_flag=True, help=f"List everything, not the {_SHOWN} best supported.")
@click.option("-o", "--output", "outputs", multiple=True, type=click.Path(), help="Save, as the extension says.")
@click.option("--assume", is_flag=True, help="Save the basis as assume lines.")
@click.option("--max-concepts", type=click.IntRange(1), help="Stop past so many.  [default: 2000000]")
@with_options(CONTEXT_OPTIONS)
@json_option
def command(
    file: str,
    wants_basis: bool,
    confidence: float | None,
    min_support: float,
    stability: bool,
    shows_all: bool,
    outputs: tuple[str, ...],
    assume: bool,
    max_concepts: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the concepts and implications of a .cxt file or any table.

    -o saves the diagram (.svg, .png, .dot, .tex), the context (.cxt), all concepts (.csv) or the basis (.rules).
    """
    from indicant.lattice import Basis, Implication, reports
    from indicant.lattice.implications import association_rules
    from indicant.lattice.incidence import MAX_CONCEPTS

    refuse_to_replace([file], outputs)
    for output in outputs:
        reports.kind_of(output)
    context, limit = read_context(file, **options), None if shows_all else _SHOWN
    say(f"{file}: " + "\n".join(reports.context_lines(context)))
    with progress(file) as report:
        lattice = context.lattice(min_support, max_concepts or MAX_CONCEPTS, report)
        basis = cache(lambda: Basis(lattice, report))
        lists: dict[str, Sequence[Implication]] = {"implication": basis()} if wants_basis else {}
        if confidence is not None:
            lists["association_rule"] = association_rules(lattice, confidence, report)
        for output in outputs:
            reports.save(lattice, output, basis, assume)
    if as_json:
        result = reports.lattice_json(lattice, limit, stability)
        for noun, rules in lists.items():
            result |= {f"{noun}_count": len(rules), f"{noun}s": [rule._asdict() for rule in rules[:limit]]}
        print_json(result)
    elif lists:
        show("".join(f"{line}\n" for line in reports.implication_lines([*lists.values()][-1], limit)), end="")
    elif not outputs:
        show("".join(f"{line}\n" for line in reports.concept_lines(lattice, limit, stability)), end="")
    frequent = f" with at least {lattice.min_count:g} objects (not the whole lattice)" if lattice.min_count else ""
    counts = [counted(len(lattice), "concept") + frequent, counted(len(lattice.edges), "edge")]
    say(", ".join([*counts, *(counted(len(rules), noun.replace("_", " ")) for noun, rules in lists.items())]))
