"""`indicant repl`."""

from __future__ import annotations

import sys

import click

from indicant import repl
from indicant.cli.console import json_option, print_json, show
from indicant.storage.files import STANDARD_STREAM


@click.command("repl")
@click.argument("script", required=False, type=click.Path(allow_dash=True))
@json_option
def command(script: str | None = None, as_json: bool = False) -> None:
    """Explore forms; this is also what plain `indicant` does.

    With a script or piped input it runs that, prints plain results, and stops at the first error.
    """
    if script is None and sys.stdin.isatty():
        repl.interact()
        return
    for line, output in repl.run_script(script or STANDARD_STREAM):
        if as_json:
            print_json({"input": line, "output": output})
        elif output:
            show(output)
            sys.stdout.flush()
