"""A lexer for Lark that tracks offsets only. Counting lines is most of the time of Lark's own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lark import UnexpectedCharacters
from lark.lexer import Lexer


class Word(str):
    """What Lark needs of a token, without the cost of making one of its own."""

    __slots__ = ("end_pos", "start_pos", "type", "value")
    line = column = end_line = end_column = None
    type: str
    value: str
    start_pos: int
    end_pos: int


class OffsetLexer(Lexer):
    """Tries the grammar's terminals by priority, and then the longest first."""

    def __init__(self, configuration: Any) -> None:
        terminals = sorted(configuration.terminals, key=lambda t: (-t.priority, -t.pattern.max_width, t.name))
        choices = [f"(?P<{t.name}>{t.pattern.to_regexp()})" for t in terminals if t.name not in configuration.ignore]
        ignored = "".join(f"(?:{t.pattern.to_regexp()})?+" for t in terminals if t.name in configuration.ignore)
        self._scan = re.compile(f"{ignored}(?:{'|'.join(choices)}|(?P<_stray>.)|$)", re.DOTALL).finditer

    def lex(self, text: str) -> Iterator[Word]:  # type: ignore[override]
        for match in self._scan(text):
            kind = match.lastgroup
            if kind is None:
                return
            word = Word(value := match[kind])
            word.type, word.value = kind, value
            word.start_pos, word.end_pos = match.span(kind)
            if kind == "_stray":
                raise UnexpectedCharacters(text, word.start_pos, 1, word.start_pos + 1)  # type: ignore[no-untyped-call]
            yield word
