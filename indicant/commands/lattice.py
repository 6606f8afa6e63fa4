"""Reading a context and bounding its lattice, for `indicant lattice` and the REPL's commands on a context."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from indicant.commands.options import DECIMAL_OPTION, ENCODING_OPTION, IGNORE_OPTION, SHEET_OPTION
from indicant.names import NUMBER, typed_number
from indicant.tables import TableFile

if TYPE_CHECKING:
    from indicant.lattice import Context


def _share_or_count(context: click.Context, parameter: click.Parameter, text: str | None) -> float:
    if not text:
        return 0
    if not re.fullmatch(NUMBER, text):
        raise click.BadParameter("expected a share, such as 0.1 or 10%, or a number of objects")
    return int(text) if text.isdecimal() else typed_number(text)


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
    IGNORE_OPTION,
    SHEET_OPTION,
    ENCODING_OPTION,
    DECIMAL_OPTION,
]
SUPPORT_OPTION = click.option(
    "--min-support", metavar="10%|N", callback=_share_or_count, help="Keep the concepts with so many objects."
)


def read_context(
    file: str,
    scales: Sequence[str],
    name_column: str | None,
    no_names: bool,
    encoding: str | None,
    decimal: str | None,
    **options: Any,
) -> Context:
    from indicant.lattice import Context
    from indicant.lattice.scaling import parse_scale

    path = TableFile(file, encoding, decimal)
    return Context.read(path, scales=dict(map(parse_scale, scales)), name_column=name_column or not no_names, **options)
