"""Lines of forms, with marked parts and the names of laws, as text, Markdown or LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from indicant.errors import InputError
from indicant.forms.drawing.lettering import latex_text
from indicant.runtime.terminal import visible

_ALIGN_UP_TO = 60
_LATEX_PREAMBLE = r"""% Needs \usepackage{amsmath}
\providecommand{\cross}[1]{\vbox{\hrule\hbox{\vbox{\kern1.2pt\hbox{$\vphantom{b}\,#1\,$}}\vrule}}\,}
"""

_Pieces = list[tuple[str, bool]]
"""The signs of a form, each with whether it is marked."""
Line = tuple[_Pieces, str]


def _runs(pieces: _Pieces) -> list[tuple[str, bool]]:
    return [("".join(text for text, _ in run), marked) for marked, run in groupby(pieces, lambda piece: piece[1])]


def typeset(lines: list[Line], format: str) -> str:
    if format not in ("text", "terminal", "markdown", "latex"):
        raise InputError(f"unknown format '{format}'; use text, markdown or latex")
    if format in ("text", "terminal"):
        return "\n".join(_text(lines, colour=format == "terminal"))
    return "\n".join(_markdown(lines) if format == "markdown" else _latex(lines))


def _text(lines: list[Line], colour: bool) -> Iterator[str]:
    from wcwidth import wcswidth

    lines = [([(visible(text), marked) for text, marked in pieces], visible(law)) for pieces, law in lines]
    widths = [wcswidth("".join(text for text, _ in pieces)) for pieces, _ in lines]
    column = min(max(widths), _ALIGN_UP_TO)
    for (pieces, law), width in zip(lines, widths, strict=True):
        form = "".join(f"\x1b[4;33m{text}\x1b[0m" if marked and colour else text for text, marked in _runs(pieces))
        yield f"= {form}{' ' * (column - width)}   {law}" if law else f"  {form}"
        if not colour and any(marked for _, marked in pieces):
            yield "  " + "".join(("^" if marked else " ") * wcswidth(text) for text, marked in pieces).rstrip()


def _markdown(lines: list[Line]) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$!#]", lambda sign: f"&#{ord(sign[0])};", text)

    yield from ("| | Form | By |", "| --- | --- | --- |")
    for pieces, law in lines:
        form = "".join(f"<ins>{escaped(text)}</ins>" if marked else escaped(text) for text, marked in _runs(pieces))
        yield f"| {'=' if law else ''} | {form} | {escaped(law)} |"


def _latex(lines: list[Line]) -> Iterator[str]:
    signs = {"(": r"\cross{", ")": "}", " ": r"\,", "∅": r"\emptyset"}
    yield _LATEX_PREAMBLE + r"\begin{align*}"
    for number, (pieces, law) in enumerate(lines, 1):
        latex = [(signs.get(text) or rf"\textit{{{latex_text(text)}}}", marked) for text, marked in pieces]
        form = "".join(rf"\underline{{{text}}}" if marked else text for text, marked in _runs(latex))
        row = rf"={{}} & {form} && \text{{{latex_text(law)}}}" if law else f"& {form}"
        yield row + r" \\" if number < len(lines) else row
    yield r"\end{align*}"
