"""`:dynamics`, whose options are those of `indicant dynamics`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from indicant.errors import InputError, raise_all
from indicant.forms.ruleset import RuleSet
from indicant.rewrite.dynamics import System, analyse, trace
from indicant.rewrite.dynamics.satisfying import DEFAULT_LIMIT
from indicant.rewrite.dynamics.trace import Update
from indicant.session.commands import command, options_of
from indicant.session.lines import Span

if TYPE_CHECKING:
    from indicant.session.session import Session

_MAX_SHOWN_STEPS = 60
OPTIONS = [
    click.option("--set", "clamped", multiple=True, metavar="NAME=0|1", help="Clamp a node or input."),
    click.option(
        "--limit",
        type=click.IntRange(1),
        default=DEFAULT_LIMIT,
        show_default=True,
        help="How many of each kind to find.",
    ),
    click.option(
        "--max-period", type=click.IntRange(2, 100), help="In a large system, search for cycles up to this length."
    ),
    click.option("--input", "inputs", multiple=True, metavar="NAME=0110", help="Trace: an input's value at each step."),
    click.option("--start", multiple=True, metavar="NAME=0|1", help="Trace: a node's first value; otherwise 0."),
    click.option("--steps", type=click.IntRange(1), help="Trace: its length."),
    click.option("--update", type=click.Choice(["sync", "async"]), help="Trace: all nodes at once, or one at random."),
    click.option("--settle", is_flag=True, help="Trace: at each step, update until nothing changes."),
    click.option("--seed", type=int, default=0, help="Trace: the seed of the random order."),
    click.option("-o", "--output", type=click.Path(), help="Trace: save the waveform as .svg or .png."),
]


def _assignments(texts: Sequence[str], option: str) -> dict[str, list[int]]:
    """`a=1,b=0` or `a=0110`."""
    found = {}
    for text in (part for whole in texts for part in re.split(r"(?<=[01e])[,\s]+(?=[^=]*=)", whole)):
        name, _, value = (part.strip() for part in text.rpartition("="))
        bits = {"true": "1", "false": "0"}.get(value.lower(), value.replace(",", ""))
        if not name or not re.fullmatch("[01]+" if option == "--input" else "[01]", bits):
            raise InputError(f"{option} takes NAME={'0110' if option == '--input' else '0 or NAME=1'}, not '{text}'")
        found[name] = list(map(int, bits))
    return found


def run_dynamics(
    rules: RuleSet,
    clamped: Sequence[str],
    limit: int,
    max_period: int | None,
    inputs: Sequence[str],
    start: Sequence[str],
    steps: int | None,
    update: Update | None,
    settle: bool,
    seed: int,
    output: str | None,
) -> tuple[Callable[[], str], Callable[[], dict[str, Any]]]:
    """The result as text, and as JSON, each made only if it is wanted."""
    system = System(rules, {name: value for name, (value,) in _assignments(clamped, "--set").items()})
    if not (inputs or start or steps or update or settle or output):
        found = analyse(system, limit, max_period)
        return found.__str__, found.as_json
    first = {name: value for name, (value,) in _assignments(start, "--start").items()}
    run = trace(system, _assignments(inputs, "--input"), first, steps, update or "sync", settle, seed)
    if output:
        run.waveform().save(output)
    fits = (
        all(len(values) <= _MAX_SHOWN_STEPS for values in run.signals.values())
        and 0 < len(run.signals) <= _MAX_SHOWN_STEPS
    )
    return lambda: f"{run}\n\n{run.waveform().text().rstrip()}" if fits else str(run), lambda: {"trace": run.signals}


@command("dynamics", "[OPTIONS]")
def dynamics(session: Session, span: Span) -> str:
    """Show what the entries, or a loaded network, do over time.

    `:dynamics --input a=0110` gives a trace, and `:dynamics --help` lists the options.
    """
    options = options_of(":dynamics", OPTIONS, span)
    if isinstance(options, str):
        return options
    rules = session.state.rules
    if not rules.rules:
        raise span.error("there is nothing to run; define an entry such as @f = (@f), or :load a file")
    raise_all(rules.faults())
    return run_dynamics(rules, **options)[0]()
