"""Users' text on its way to a terminal, which would obey any control codes in it."""

from __future__ import annotations

import re

_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


class Styled(str):
    """Text with escape codes of our own. Users' text in it has been made visible already."""


def visible(text: str) -> str:
    """The text with its control codes spelled out, in a way that is also valid inside a JSON string.

    >>> print(visible("a\\x1b[2Jb"))
    a\\u001b[2Jb
    """
    if isinstance(text, Styled):
        return text
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text)
