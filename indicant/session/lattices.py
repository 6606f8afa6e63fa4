"""Commands on a formal context. `:context` has the options of `indicant lattice`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from os.path import expanduser
from typing import TYPE_CHECKING, Any

import click

from indicant.commands.lattice import CONTEXT_OPTIONS, SUPPORT_OPTION, read_context
from indicant.names import Lexicon, loosely
from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session

if TYPE_CHECKING:
    from indicant.lattice import Context

_SHOWN = 30
_LISTING = [SUPPORT_OPTION, click.argument("count", type=click.IntRange(0), default=_SHOWN)]


def _context(session: Session, span: Span) -> Context:
    if session.state.context is None:
        raise span.error("there is no context yet; load one with :context FILE")
    return session.state.context


@command("context", "FILE [OPTIONS]", [*CONTEXT_OPTIONS, click.argument("file", required=False)])
def load_context(session: Session, span: Span, file: str | None, **options: Any) -> str:
    """Load a context from a .cxt file or any table. For the options, see :context --help"""
    from indicant.lattice.reports import context_lines

    if file:
        session.state = replace(session.state, context=read_context(expanduser(file), **options))
    return "\n".join(context_lines(_context(session, span)))


def _graded_names(text: str, is_known: Callable[[str], bool]) -> dict[str, float]:
    """Names between commas, each perhaps with a grade: `a, b [0.5]`. Spaces will do between known names."""
    names: dict[str, float] = {}
    for part in [text] if is_known(text) else filter(None, map(str.strip, text.split(","))):
        if not is_known(part) and len(words := part.split()) > 1 and all(map(is_known, words)):
            names |= dict.fromkeys(words, 1)
        elif graded := re.fullmatch(r"(.+?)\s*\[(\d?\.?\d+)\]", part):
            names[graded[1]] = float(graded[2])
        else:
            names[part.strip("\"'`")] = 1
    return names


@command("derive", "[objects|attributes] NAME, NAME [0.5], ...")
def derive(session: Session, span: Span) -> str:
    """The concept of some objects, or of some attributes."""
    from indicant.lattice.concepts import listed

    context = _context(session, span)
    objects, attributes = context.lexicons
    side = re.match(r"(objects|attributes)(?:\s+|$)", span.text)
    text = span.text[side.end() if side else 0 :].strip("{} ")
    names = _graded_names(text, lambda name: bool(objects.find(name) or attributes.find(name)))
    as_objects, as_attributes = (sum(bool(known.find(name)) for name in names) for known in (objects, attributes))
    if not side and as_objects == as_attributes == len(names) > 0:
        raise span.error("objects and attributes both have these names; start with the word objects or attributes")
    if not side and names and not as_objects and not as_attributes:
        raise Lexicon("object or attribute", loosely, context.objects + context.attributes).unknown(next(iter(names)))
    are_objects = side[1] == "objects" if side else as_objects > as_attributes
    concept = context.concept(objects=names) if are_objects else context.concept(attributes=names)
    return f"objects     {listed(concept.extent, _SHOWN)}\nattributes  {listed(concept.intent)}"


@command(
    "concepts", "[COUNT] [--min-support 10%] [--stability]", [*_LISTING, click.option("--stability", is_flag=True)]
)
def list_concepts(session: Session, span: Span, count: int, min_support: float, stability: bool) -> str:
    """List the concepts: how many objects each has, its attributes, and its objects."""
    from indicant.lattice.reports import concept_lines

    return "\n".join(concept_lines(_context(session, span).concepts(min_support), count, stability)) or "there are none"


@command("implications", "[COUNT] [--min-support 10%] [--assume]", [*_LISTING, click.option("--assume", is_flag=True)])
def list_implications(session: Session, span: Span, count: int, min_support: float, assume: bool) -> str:
    """List the canonical basis, with each implication's support. With --assume, :logic and :prove may use them."""
    from indicant.lattice.reports import implication_lines

    basis = _context(session, span).basis(min_support)
    if assume:
        facts = basis.to_ruleset(assume=True)
        session.state = session.state.defining(list(facts.statements))
    return "\n".join(implication_lines(basis, count)) or "there are none"


@command("lattice", "[--min-support 10%] [-o FILE]", [SUPPORT_OPTION, click.option("-o", "--output")])
def draw_lattice(session: Session, span: Span, min_support: float, output: str | None) -> str:
    """Show the lattice's order, or save its diagram as .svg, .png, .dot or .tex."""
    from indicant.lattice import Basis, reports

    lattice = _context(session, span).lattice(min_support)
    if not output:
        return lattice.draw().text()
    reports.save(lattice, expanduser(output), lambda: Basis(lattice))
    return f"wrote {output}"
