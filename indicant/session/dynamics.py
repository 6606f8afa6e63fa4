"""`:dynamics`, whose options are those of `indicant dynamics`."""

from __future__ import annotations

from typing import Any

from indicant.commands.dynamics import OPTIONS, dynamics_text, run_dynamics
from indicant.errors import raise_all
from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session


@command("dynamics", "[OPTIONS]", OPTIONS)
def dynamics(session: Session, span: Span, **options: Any) -> str:
    """Show what the entries, or a loaded network, do over time.

    `:dynamics --input a=0110` gives a trace, and `:dynamics --help` lists the options.
    """
    rules = session.state.rules
    if not rules.rules:
        raise span.error("there is nothing to run; define an entry such as @f = (@f), or :load a file")
    raise_all(rules.faults())
    return dynamics_text(run_dynamics(rules, **options))
