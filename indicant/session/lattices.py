"""Commands on a formal context. `:context` has the options of `indicant lattice`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import expanduser
from typing import TYPE_CHECKING, Any

import click

from indicant.names import Lexicon, loosely, typed_number
from indicant.session.commands import command, options_of
from indicant.session.lines import Span

if TYPE_CHECKING:
    from indicant.lattice import Context
    from indicant.session.session import Session

_SHOWN = 30


def _share_or_count(context: click.Context, parameter: click.Parameter, text: str | None) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text or "0"):
        raise click.BadParameter("expected a share, such as 0.1 or 10%, or a number of objects")
    return 0 if not text else int(text) if text.isdecimal() else typed_number(text)


CONTEXT_OPTIONS = [
    click.option("--logic", metavar="godel|lukasiewicz", help="The full graded lattice, not the one-sided one."),
    click.option("--steps", type=int, help="Round grades to so many equal steps; 1 is crisp.  [scaled numbers: 2]"),
    click.option("--scale", "scales", multiple=True, metavar="COLUMN=SCALE", help="nominal, skip, a<b<c or lo:1,hi:9."),
    click.option(
        "--numbers",
        type=click.Choice(["quantiles", "cmeans"]),
        default="quantiles",
        help="Where low, medium and high peak.",
    ),
    click.option("--name-column", metavar="COLUMN", help="The column that names the objects."),
    click.option("--no-names", is_flag=True, help="No column names the objects."),
    click.option("--sheet", help="The worksheet of an xlsx file."),
]
SUPPORT_OPTION = click.option(
    "--min-support", metavar="10%|N", callback=_share_or_count, help="Keep the concepts with so many objects."
)
_LISTING = [SUPPORT_OPTION, click.argument("count", type=click.IntRange(0), default=_SHOWN)]


def read_context(file: str, scales: Sequence[str], name_column: str | None, no_names: bool, **options: Any) -> Context:
    from indicant.lattice import Context
    from indicant.lattice.scaling import parse_scale

    return Context.read(file, scales=dict(map(parse_scale, scales)), name_column=name_column or not no_names, **options)


def _context(session: Session, span: Span) -> Context:
    if session.state.context is None:
        raise span.error("there is no context yet; load one with :context FILE")
    return session.state.context


def _with_options(name: str, options: Sequence[Any], span: Span, run: Callable[..., Any]) -> str:
    given = options_of(name, options, span)
    return given if isinstance(given, str) else "\n".join(run(**given))


@command("context", "FILE [OPTIONS]")
def load_context(session: Session, span: Span) -> str:
    """Load a context from a .cxt file or any table. For the options, see :context --help"""
    from indicant.lattice.reports import context_lines

    def load(file: str | None, **options: Any) -> Any:
        if file:
            session.state = replace(session.state, context=read_context(expanduser(file), **options))
        return context_lines(_context(session, span))

    return _with_options(":context", [*CONTEXT_OPTIONS, click.argument("file", required=False)], span, load)


@command("derive", "[objects|attributes] NAME, NAME [0.5], ...")
def derive(session: Session, span: Span) -> str:
    """The concept of some objects, or of some attributes."""
    from indicant.lattice.concepts import listed

    context = _context(session, span)
    objects, attributes = context.lexicons
    side = re.match(r"(objects|attributes)(?:\s+|$)", span.text)
    text = span.text[side.end() if side else 0 :].strip("{} ")
    names: dict[str, float] = {}
    for part in (
        [text] if objects.find(text) or attributes.find(text) else filter(None, map(str.strip, text.split(",")))
    ):
        graded = re.fullmatch(r"(.+?)\s*\[(\d?\.?\d+)\]", part)
        words = part.split() if not (objects.find(part) or attributes.find(part)) else []
        if len(words) > 1 and all(objects.find(word) or attributes.find(word) for word in words):
            names |= dict.fromkeys(words, 1)
        else:
            names |= {graded[1]: float(graded[2])} if graded else {part.strip("\"'`"): 1}
    counts = [sum(bool(lexicon.find(name)) for name in names) for lexicon in (objects, attributes)]
    if not side and counts[0] == counts[1] == len(names) > 0:
        raise span.error("objects and attributes both have these names; start with the word objects or attributes")
    if not side and not any(counts) and names:
        raise Lexicon("object or attribute", loosely, context.objects + context.attributes).unknown(next(iter(names)))
    are_objects = side[1] == "objects" if side else counts[0] > counts[1]
    concept = context.concept(objects=names) if are_objects else context.concept(attributes=names)
    return f"objects     {listed(concept.extent, _SHOWN)}\nattributes  {listed(concept.intent)}"


@command("concepts", "[COUNT] [--min-support 10%] [--stability]")
def list_concepts(session: Session, span: Span) -> str:
    """List the concepts: how many objects each has, its attributes, and its objects."""
    from indicant.lattice.reports import concept_lines

    def run(count: int, min_support: float, stability: bool) -> list[str]:
        return concept_lines(_context(session, span).concepts(min_support), count, stability) or ["there are none"]

    return _with_options(":concepts", [*_LISTING, click.option("--stability", is_flag=True)], span, run)


@command("implications", "[COUNT] [--min-support 10%] [--assume]")
def list_implications(session: Session, span: Span) -> str:
    """List the canonical basis, with each implication's support. With --assume, :logic and :prove may use them."""
    from indicant.lattice.reports import implication_lines

    def run(count: int, min_support: float, assume: bool) -> list[str]:
        basis = _context(session, span).basis(min_support)
        if assume:
            facts = basis.to_ruleset(assume=True)
            session.state = session.state.defining(list(facts.statements))
        return implication_lines(basis, count) or ["there are none"]

    return _with_options(":implications", [*_LISTING, click.option("--assume", is_flag=True)], span, run)


@command("lattice", "[--min-support 10%] [-o FILE]")
def draw_lattice(session: Session, span: Span) -> str:
    """Show the lattice's order, or save its diagram as .svg, .png, .dot or .tex."""
    from indicant.lattice import Basis, reports

    def run(min_support: float, output: str | None) -> list[str]:
        lattice = _context(session, span).lattice(min_support)
        if output:
            reports.save(lattice, expanduser(output), lambda: Basis(lattice))
        return [f"wrote {output}" if output else lattice.draw().text()]

    return _with_options(":lattice", [SUPPORT_OPTION, click.option("-o", "--output")], span, run)
