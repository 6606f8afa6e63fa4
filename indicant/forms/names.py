"""How names are written: bare where the grammars allow it, otherwise in backticks."""

from __future__ import annotations

import re

KEYWORDS = frozenset({"and", "or", "not", "xor", "in", "true", "false"})

# As in grammars/names.lark.
_LETTER = r"[\w\u0300-\u167f\u1681-\u1dff]"
WORD = rf"{_LETTER}+(?:\.{_LETTER}+)*"
QUOTED = r"`(?:[^`\n]|``)+`"
STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
BRACED = rf"""\{{(?:{STRING}|`[^`\n]*`|[^{{}}"'`\n])*\}}"""
"""A condition in the lof notation, as in grammars/lof.lark."""
_is_word = re.compile(WORD).fullmatch
_starts_as_name = re.compile(r"[^\W\d]").match


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote(name: str) -> str:
    """An atom's or a rule's name, as it is written."""
    if _is_word(name) and _starts_as_name(name) and name.lower() not in KEYWORDS:
        return name
    return backticked(name)


def quote_key(key: str) -> str:
    """A registry entry's name, as it is written."""
    return "@" + (key if _is_word(key) else quote(key))


def unquote(text: str) -> str:
    return text[1:-1].replace("``", "`") if text[0] == "`" else text


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts x2 before x10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name), name
