"""A demonstration as text, Markdown or LaTeX, with the part that each step changes marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath

from indicant.dialects.printing import lof_pieces
from indicant.errors import InputError, Place
from indicant.forms.drawing.lettering import latex_text
from indicant.forms.form import VOID
from indicant.rewrite.demonstration.steps import Demonstration
from indicant.runtime.terminal import visible
from indicant.storage.files import StrPath, write_whole

FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex"}
_ALIGN_UP_TO = 60
_LATEX_PREAMBLE = r"""% Needs \usepackage{amsmath}
\providecommand{\cross}[1]{\vbox{\hrule\hbox{\vbox{\kern1.2pt\hbox{$\vphantom{b}\,#1\,$}}\vrule}}\,}
"""

_Pieces = list[tuple[str, bool]]


def _lines(demonstration: Demonstration) -> Iterator[tuple[_Pieces, str]]:
    """Each form, with what the next step replaces marked, and the name of the law that led to it."""
    law = ""
    for step in demonstration.steps:
        yield lof_pieces(step.before, step.path, step.replaced), law
        law = step.law.name
    yield lof_pieces(demonstration.end, (), VOID), law


def _runs(pieces: _Pieces) -> list[tuple[str, bool]]:
    return [("".join(text for text, _ in run), marked) for marked, run in groupby(pieces, lambda piece: piece[1])]


def export(demonstration: Demonstration, format: str = "text") -> str:
    """`format` is text, terminal (which underlines in colour), markdown or latex."""
    writers = {"text": _text, "terminal": _text, "markdown": _markdown, "latex": _latex}
    if format not in writers:
        raise InputError(f"unknown format '{format}'; use text, markdown or latex")
    return "\n".join(writers[format](list(_lines(demonstration)), format == "terminal"))


def save(demonstration: Demonstration, path: StrPath) -> None:
    suffix = PurePath(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"a demonstration is saved as {', '.join(FORMATS)}", Place(str(path)))
    write_whole(path, (export(demonstration, FORMATS[suffix]) + "\n").encode())


def _text(lines: list[tuple[_Pieces, str]], colour: bool) -> Iterator[str]:
    from wcwidth import wcswidth

    lines = [([(visible(text), marked) for text, marked in pieces], visible(law)) for pieces, law in lines]
    widths = [wcswidth("".join(text for text, _ in pieces)) for pieces, _ in lines]
    column = min(max(widths), _ALIGN_UP_TO)
    for (pieces, law), width in zip(lines, widths, strict=True):
        form = "".join(f"\x1b[4;33m{text}\x1b[0m" if marked and colour else text for text, marked in _runs(pieces))
        yield f"= {form}{' ' * (column - width)}   {law}" if law else f"  {form}"
        if not colour and any(marked for _, marked in pieces):
            yield "  " + "".join(" ^"[marked] * wcswidth(text) for text, marked in pieces).rstrip()


def _markdown(lines: list[tuple[_Pieces, str]], colour: bool) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$!#]", lambda sign: f"&#{ord(sign[0])};", text)

    yield from ("| | Form | By |", "| --- | --- | --- |")
    for pieces, law in lines:
        form = "".join(f"<ins>{escaped(text)}</ins>" if marked else escaped(text) for text, marked in _runs(pieces))
        yield f"| {'=' if law else ''} | {form} | {escaped(law)} |"


def _latex(lines: list[tuple[_Pieces, str]], colour: bool) -> Iterator[str]:
    signs = {"(": r"\cross{", ")": "}", " ": r"\,", "∅": r"\emptyset"}
    yield _LATEX_PREAMBLE + r"\begin{align*}"
    for number, (pieces, law) in enumerate(lines, 1):
        typeset = [(signs.get(text) or rf"\textit{{{latex_text(text)}}}", marked) for text, marked in pieces]
        form = "".join(rf"\underline{{{text}}}" if marked else text for text, marked in _runs(typeset))
        yield (rf"={{}} & {form} && \text{{{latex_text(law)}}}" if law else f"& {form}") + r" \\" * (
            number < len(lines)
        )
    yield r"\end{align*}"
