"""`indicant draw`."""

from __future__ import annotations

import click

from indicant.cli.console import Exit, json_option, print_json, say, show
from indicant.commands.reading import Reader, reads_rules
from indicant.forms.drawing import STYLES, draw
from indicant.storage.files import STANDARD_STREAM


@click.command("draw")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("-o", "--output", default=STANDARD_STREAM, metavar="PICTURE", help="A .svg, .png or .txt file to write.")
@click.option("--style", type=click.Choice(STYLES), default=STYLES[0], show_default=True, help="The kind of picture.")
@click.option("--rule", "only", multiple=True, metavar="NAME", help="Draw only this rule. May be repeated.")
@reads_rules
@json_option
def command(file: str, output: str, style: str, only: list[str], read: Reader, as_json: bool) -> Exit:
    """Draw rules as crosses, circles or a dependency graph.

    Without -o, the picture is printed in box-drawing characters.
    """
    rules = read(file)
    picture = draw(rules, style, only=only)
    saved = None if output == STANDARD_STREAM else output
    if saved is not None:
        picture.save(saved)
    if as_json:
        print_json({"file": rules.origin.file, "style": style, "output": saved, "text": picture.text()})
    elif saved is None:
        show(picture.text())
    else:
        say(f"wrote {saved}")
    return Exit.DONE
