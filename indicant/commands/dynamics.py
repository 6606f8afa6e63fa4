"""Attractors and traces, for `indicant dynamics` and `:dynamics`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import click

from indicant.errors import InputError
from indicant.forms.ruleset import RuleSet
from indicant.rewrite.dynamics import Dynamics, System, Trace, analyse, trace
from indicant.rewrite.dynamics.satisfying import DEFAULT_LIMIT
from indicant.rewrite.dynamics.trace import Update

_MAX_SHOWN = 60  # signals, and steps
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
) -> Dynamics | Trace:
    """The attractors; or, with any option of a trace, a trace."""
    system = System(rules, {name: value for name, (value,) in _assignments(clamped, "--set").items()})
    if not (inputs or start or steps or update or settle or output):
        return analyse(system, limit, max_period)
    first = {name: value for name, (value,) in _assignments(start, "--start").items()}
    run = trace(system, _assignments(inputs, "--input"), first, steps, update or "sync", settle, seed)
    if output:
        run.waveform().save(output)
    return run


def dynamics_text(found: Dynamics | Trace) -> str:
    """A trace comes with its waveform, if that fits on a screen."""
    if isinstance(found, Trace) and 0 < max([len(found.signals), *map(len, found.signals.values())]) <= _MAX_SHOWN:
        return f"{found}\n\n{found.waveform().text().rstrip()}"
    return str(found)
