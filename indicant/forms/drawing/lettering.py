"""How much room a text takes, on a page and in a terminal, without loading a font."""

from __future__ import annotations

import re
import unicodedata

from indicant.errors import InputError

MAX_LABEL = 300
_LATEX_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}

# Advances of DejaVu Serif in ems, rounded up. The fonts that stand in for it are narrower.
_BY_ADVANCE = {
    0.3: "'",
    0.35: " ,-./:;\\ijl|",
    0.4: "!()IJ[]ft",
    0.5: '"*_`r',
    0.55: "?sz",
    0.6: "acekovxy",
    0.65: "$0123456789bdghnpqu{}",
    0.7: "FLPSTYZ",
    0.75: "ABEKRVX",
    0.8: "CDG",
    0.85: "#+<=>OQU^w~",
    0.9: "&HN",
    0.95: "%m",
    1.0: "@",
    1.05: "MW",
}
_ADVANCE = {character: advance for advance, characters in _BY_ADVANCE.items() for character in characters}


def printable(text: str) -> str:
    r"""The text with escapes for what a terminal would obey or XML would refuse.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    if len(text) > MAX_LABEL:
        raise InputError(f"{text[:20]!r}… is too long to draw; give it a name of at most {MAX_LABEL} characters")
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def cells(text: str) -> int:
    """The columns that a printable text takes in a terminal."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def ems(text: str) -> float:
    """The width of a printable text, in units of its font size. It errs on the wide side."""
    return sum(_ADVANCE.get(c) or _advance(c) for c in unicodedata.normalize("NFD", text))


def _advance(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me"):  # a spacing mark may have no cell, but takes room on a page
        return 0.0
    return 1.1 if cells(character) == 2 else 1.0 if character.isupper() else 0.8


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it stands."""
    return re.sub(r"[\\~^<>|#$%&_{}]", lambda sign: _LATEX_ESCAPES.get(sign[0], "\\" + sign[0]), text)
