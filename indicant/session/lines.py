"""A stretch of a line that the user typed, which knows its place for error messages."""

from __future__ import annotations

import re
from functools import cache
from os.path import expanduser
from typing import TYPE_CHECKING, Any, NamedTuple

from indicant import grammars
from indicant.dialects.remarks import blank_comments
from indicant.dialects.text import opened
from indicant.errors import InputError, Place

if TYPE_CHECKING:
    from lark import Lark

_FORM_COMMANDS = re.compile(r"\s*(?!:)|\s*:(?:steps|prove|let|table|soft|draw|law)\b")


@cache
def _parser() -> Lark:
    return grammars.load("repl", None)


class Span(NamedTuple):
    text: str
    place: Place

    def cut(self, start: int, end: int | None = None) -> Span:
        part = self.text[start:end]
        return Span(part.strip(), self.place.at(self.text, start + len(part) - len(part.lstrip())))

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place)

    def sides(self) -> tuple[Span, Span | None]:
        """What stands before and after an `=`, if there is one."""
        try:
            equals: Any = _parser().parse(self.text).children[1]
        except grammars.syntax_error() as error:
            raise self.cut(getattr(error, "pos_in_stream", 0)).error("a line may have one '='") from None
        if equals is None:
            return self, None
        return self.cut(0, equals.start_pos), self.cut(equals.end_pos)

    def output_file(self) -> tuple[Span, str | None]:
        """Split off a closing `-o FILE`."""
        found = re.search(r"(?:^|\s)-o\s+(\S.*)$", self.text)
        return (self.cut(0, found.start()), self.cut(found.start(1)).path()) if found else (self, None)

    def path(self) -> str:
        if self.text in ("", "-"):
            raise self.error("expected the name of a file")
        return expanduser(self.text[1:-1] if self.text[0] == self.text[-1] in "'\"" else self.text)

    def switch(self) -> bool:
        if self.text.lower() not in ("on", "off"):
            raise self.error("expected on or off")
        return self.text.lower() == "on"


def is_open(text: str) -> bool:
    """Whether a line has a bracket open, and so goes on."""
    code = blank_comments(text)
    if _FORM_COMMANDS.match(code):
        return opened(code.replace("=>", "=").replace("<=", "="), "lof") > 0
    return bool(re.match(r"\s*:(?:logic|vec)\b", code)) and opened(code, "rules") > 0
