"""Contexts, concepts and implications as lines of text, as JSON, and as files."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from indicant.errors import InputError, Place, Undecided
from indicant.lattice.concepts import Concept, Concepts, listed
from indicant.lattice.context import Context
from indicant.lattice.implications import Basis, Implication
from indicant.lattice.order import Lattice
from indicant.lattice.scaling import NAMES_OBJECTS
from indicant.storage.files import StrPath, write_whole

_NAMES_A_LINE = 8
_ENDINGS = {
    "diagram": (".svg", ".png", ".dot", ".gv", ".tex", ".tikz", ".txt"),
    "context": (".cxt", ".ctx"),
    "concepts": (".csv",),
    "basis": (".rules", ".lof"),
}


def context_lines(context: Context) -> Iterator[str]:
    """Its size and logic, and how each column was read. Columns that were read alike share a line."""
    chain = f", in steps of 1/{context.steps}" if context.steps > 1 and context.logic != "one-sided" else ""
    yield f"{len(context.objects):,} objects, {len(context.attributes):,} attributes, {context.logic}{chain}"
    alike: dict[str, list[str]] = {}
    for column, reading in context.readings:
        reading = "grades" if reading == "crosses" and "grades" in dict(context.readings).values() else reading
        alike.setdefault(reading, []).append(column or "the unnamed column")
    yield from (f"  {', '.join(columns)}: {reading}" for reading, columns in alike.items())
    if context.readings and not any(reading.startswith(NAMES_OBJECTS) for reading in alike):
        yield "  no column names the objects, so their rows do"
    yield from (f"  {note}" for note in context.notes)


def _rest(things: Sequence[object], limit: int | None, noun: str) -> list[str]:
    return [f"and {len(things) - limit:,} more {noun}"] if limit is not None and len(things) > limit else []


def _stability(concept: Concept) -> tuple[float, float]:
    try:
        return (concept.stability,) * 2
    except Undecided:
        return concept.stability_bounds


def concept_lines(concepts: Concepts, limit: int | None, stability: bool = False) -> list[str]:
    lines, names = [], None if limit is None else _NAMES_A_LINE
    for concept in concepts[:limit]:
        lines.append(f"{concept.count:>5.7g}  {listed(concept.intent)}  {listed(concept.extent, names)}")
        if stability:
            lines[-1] += "  stability " + " to ".join(dict.fromkeys(f"{bound:.3f}" for bound in _stability(concept)))
    return lines + _rest(concepts, limit, "concepts")


def implication_lines(rules: Sequence[Implication], limit: int | None) -> list[str]:
    lines = [
        f"{r.support:>6.1%}  {r}" + (f"  (confidence {r.confidence:.1%})" if r.confidence < 1 else "")
        for r in rules[:limit]
    ]
    return lines + _rest(rules, limit, "implications")


def lattice_json(lattice: Lattice, limit: int | None, stability: bool) -> dict[str, Any]:
    context, shown = lattice.context, lattice[:limit]
    concepts = [
        {"extent": c.extent, "intent": c.intent, "support": c.support}
        | ({"stability": _stability(c)} if stability else {})
        for c in shown
    ]
    return {
        "objects": context.objects,
        "attributes": context.attributes,
        "logic": context.logic,
        "steps": None if context.logic == "one-sided" else context.steps,
        "columns": [{"name": name, "read_as": reading} for name, reading in context.readings],
        "min_count": lattice.min_count,
        "concept_count": len(lattice),
        "edge_count": len(lattice.edges),
        "lists_all_concepts": len(shown) == len(lattice),
        "concepts": concepts,
        "edges": sorted(lattice.edges[lattice.edges[:, 1] < len(shown)].tolist()),
    }


def kind_of(path: StrPath) -> str:
    """What a file of this name receives."""
    for kind, endings in _ENDINGS.items():
        if os.fspath(path).lower().endswith(endings):
            return kind
    choices = "; ".join(f"{', '.join(endings)} for the {kind}" for kind, endings in _ENDINGS.items())
    raise InputError(f"this name should end in {choices}", Place(os.fspath(path)))


def save(lattice: Lattice, path: StrPath, basis: Callable[[], Basis], assume: bool = False) -> None:
    match kind_of(path):
        case "diagram":
            lattice.draw().save(path)
        case "context":
            lattice.context.write(path)
        case "basis":
            basis().to_ruleset(assume).write(path)
        case _:
            write_whole(path, _concept_rows(lattice))


def _concept_rows(lattice: Lattice) -> Iterator[bytes]:
    yield b"objects,support,intent,extent\r\n"
    for concept in lattice:  # the braces also keep a spreadsheet from running a name as a formula
        csv.writer(out := io.StringIO()).writerow(
            [concept.count, concept.support, listed(concept.intent), listed(concept.extent)]
        )
        yield out.getvalue().encode()
