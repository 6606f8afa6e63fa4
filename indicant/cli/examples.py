"""`indicant examples`."""

from __future__ import annotations

import click

from indicant.cli.console import json_option, print_json, say, show
from indicant.examples import EXAMPLES, copy_example


@click.command("examples")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the shipped examples, or copy one here and show its command."""
    shown = {name: copy_example(name)} if name else EXAMPLES
    if as_json:
        print_json([{"name": key, **example._asdict()} for key, example in shown.items()])
    elif name:
        say(f"copied {', '.join(shown[name].files)}; now try:")
        show(shown[name].command)
    else:
        for key, example in shown.items():
            show(f"{key:<12} {example.about}")
