"""`indicant examples`."""

from __future__ import annotations

from typing import Annotated

import typer

from indicant.cli.console import Json, print_json, say
from indicant.examples import EXAMPLES, copy_example


def examples(
    name: Annotated[str | None, typer.Argument(help="The example to copy into this folder.")] = None,
    as_json: Json = False,
) -> None:
    """List the shipped examples, or copy one here and show its command."""
    shown = {name: copy_example(name)} if name else EXAMPLES
    if as_json:
        print_json([{"name": key, **example._asdict()} for key, example in shown.items()])
    elif name:
        say(f"copied {', '.join(shown[name].files)}; now try:")
        print(shown[name].command)
    else:
        for key, example in shown.items():
            print(f"{key:<12} {example.about}")
