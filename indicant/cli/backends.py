"""`indicant backends`."""

from __future__ import annotations

import click

from indicant.cli.console import json_option, print_json, show
from indicant.errors import InputError


@click.command("backends")
@json_option
def command(as_json: bool) -> None:
    """List the backends, plug-ins included, with their settings."""
    from indicant.backends import available, resolve

    shown = {}
    for name in available():
        try:
            shown[name] = repr(resolve(name))
        except InputError as error:
            shown[name] = error.cause
    if as_json:
        print_json(shown)
    else:
        show("\n".join(f"{name:<19}{settings}" for name, settings in shown.items()))
