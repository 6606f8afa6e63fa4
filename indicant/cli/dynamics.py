"""`indicant dynamics`."""

from __future__ import annotations

from typing import Any

import click

from indicant.cli.console import json_option, print_json, show
from indicant.commands.dynamics import OPTIONS, dynamics_text, run_dynamics
from indicant.commands.options import with_options
from indicant.commands.reading import Reader, reads_rules
from indicant.rewrite.dynamics import Trace


@click.command("dynamics")
@click.argument("file", type=click.Path(allow_dash=True))
@with_options(OPTIONS)
@reads_rules
@json_option
def command(file: str, read: Reader, as_json: bool, **options: Any) -> None:
    """Show what re-entrant rules do over time.

    Gives fixed points, cycles, attractors and the three-valued solution; or, with any option of a trace, a trace.
    """
    found = run_dynamics(read(file), **options)
    if as_json:
        print_json({"trace": found.signals} if isinstance(found, Trace) else found.as_json())
    else:
        show(dynamics_text(found))
