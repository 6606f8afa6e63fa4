"""A demonstration as text, Markdown or LaTeX, with the part that each step changes marked."""

from __future__ import annotations

from pathlib import PurePath

from indicant.errors import InputError, Place
from indicant.rewrite.demonstration.steps import Demonstration
from indicant.rewrite.demonstration.typesetting import typeset
from indicant.storage.files import StrPath, write_whole

FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex"}


def export(demonstration: Demonstration, format: str = "text") -> str:
    """`format` is text, terminal (which underlines in colour), markdown or latex."""
    return typeset(demonstration.lines(), format)


def save(demonstration: Demonstration, path: StrPath) -> None:
    suffix = PurePath(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"a demonstration is saved as {', '.join(FORMATS)}", Place(str(path)))
    write_whole(path, (export(demonstration, FORMATS[suffix]) + "\n").encode())
