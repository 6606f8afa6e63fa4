"""From text to forms, in either notation, with errors that point at the fault."""

from __future__ import annotations

import re
import threading
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from indicant import grammars
from indicant.dialects.builders import InfixBuilder, named
from indicant.dialects.remarks import blank_comments
from indicant.dialects.values import USE_LOF, Builder, Fault
from indicant.errors import NOWHERE, InputError, Place
from indicant.forms.expressions import CONSTANT, LEAF, NOT, OR, Expression
from indicant.forms.form import MARK, VOID, Form
from indicant.forms.names import BRACED, KEYWORDS, QUOTED, STRING
from indicant.forms.statements import Written
from indicant.grammars.driver import Driver

if TYPE_CHECKING:
    from indicant.grammars.lexer import Word

NOTATIONS = ("lof", "rules")
_USE_RULES = "belongs to the infix notation (rules), but this is read as Laws of Form (lof)"
_SQL = {
    "between": "write a range as 1 <= x <= 5",
    "is": "write x == null or x != null",
    "like": "write a call such as like(x, 'a%'), which is kept as written",
}
_parsing = threading.RLock()  # a parser's builder holds the state of one parse
# When an output is read again, the rules that have kept their text need not be parsed again.
_parsed: WeakValueDictionary[tuple[str, str], Written] = WeakValueDictionary()


class _LofBuilder(Builder):
    def finish(self, item: Any) -> Expression:
        return self._expression(item)

    def start(self, items: list[Any]) -> Expression:
        present = [self._expression(item) for item in items if isinstance(item, Expression) or item.type != "VOID"]
        if not present:
            return Expression(CONSTANT, (), 0, len(self.text), True, VOID)
        return present[0] if len(present) == 1 else Expression(OR, present, present[0].start, present[-1].end, True)

    def cross(self, items: list[Any]) -> Expression:
        opening, *inside, closing = items
        content = self.start(inside)
        if content.operator is CONSTANT and content.form is VOID:
            return Expression(CONSTANT, (), opening.start_pos, closing.end_pos, True, MARK)
        return Expression(NOT, (content,), opening.start_pos, closing.end_pos, True)

    def _expression(self, item: Any) -> Expression:
        if isinstance(item, Expression):
            return item
        if item.type == "CONDITION":
            return Expression(LEAF, (), item.start_pos, item.end_pos, True, self._condition(item))
        if item.lower() in KEYWORDS:
            raise Fault(f"'{item}' {_USE_RULES}; as a name it goes in backticks", item.start_pos)
        return named(item)

    @staticmethod
    def _condition(token: Word) -> Form:
        start = token.start_pos + 1
        try:
            form = read(token[1:-1], "rules").form
        except InputError as error:
            raise Fault(error.cause, start + error.place.column - 1) from None
        if form.condition is None:
            raise Fault("braces hold one comparison, such as {age >= 18}", start)
        return form


@cache
def _parser(notation: str) -> tuple[Driver, Builder]:
    builder = _LofBuilder() if notation == "lof" else InfixBuilder(has_values=notation == "rules")
    return Driver(grammars.load(notation, builder)), builder


def read_form(text: str, notation: str) -> Form:
    if notation not in NOTATIONS:
        raise InputError(f"unknown notation '{notation}'; use lof or rules")
    return read(blank_comments(text), notation).form


def read(text: str, notation: str, place: Place = NOWHERE) -> Written:
    """Parse an expression that has no comments, and that starts at `place`."""
    if (known := _parsed.get((notation, text))) is not None:
        return known
    parser, builder = _parser(notation)
    with _parsing:
        builder.begin(text)
        try:
            written = _parsed[notation, text] = Written(text, builder.finish(parser.parse(text)), builder.spelling)
            return written
        except Fault as fault:
            cause, offset = fault.args
        except grammars.syntax_error() as error:
            cause, offset = _unbalanced(text, notation) or _unexpected(error, text, notation)
    raise InputError(cause, place.at(text, offset))


def _unbalanced(text: str, notation: str) -> tuple[str, int] | None:
    closers = {"(": ")", "[": "]"}
    if notation == "lof":
        if re.search(r"->|<=|>=|[&|]", text):  # then < and > are probably not meant as brackets
            return None
        closers["<"] = ">"
    opened: list[re.Match[str]] = []
    for match in re.finditer(rf"{STRING}|{QUOTED}|{BRACED}|[][()<>]", text):
        if match[0] in closers:
            opened.append(match)
        elif match[0] in closers.values():
            if not opened:
                hint = f"; a comparison {_USE_RULES}" if match[0] == ">" else ""
                return f"unbalanced brackets: this '{match[0]}' closes nothing{hint}", match.start()
            if closers[(opener := opened.pop())[0]] != match[0]:
                return f"unbalanced brackets: this '{match[0]}' does not match '{opener[0]}'", match.start()
    if opened:
        hint = f"; a comparison {_USE_RULES}" if opened[-1][0] == "<" else ""
        return f"unbalanced brackets: this '{opened[-1][0]}' is never closed{hint}", opened[-1].start()
    return None


def _unexpected(error: Any, text: str, notation: str) -> tuple[str, int]:
    token = getattr(error, "token", None)
    if token is None:
        return _stray_character(text, error.pos_in_stream, notation), error.pos_in_stream
    if token.type == "$END":
        end = len(text.rstrip())
        return "the expression ends too early" if end else "the expression is empty", end
    if token == ")" and text[: token.start_pos].rstrip().endswith("("):
        return "empty brackets are the mark of the Laws of Form notation (lof); here, write true", token.start_pos
    if token.lower() in _SQL and notation == "rules":
        return f"'{token}' is not an operator here; {_SQL[token.lower()]}", token.start_pos
    if notation != "lof" and "AND" in error.expected and re.match(r"[\w(\[@`]", token) and token.type != "IN":
        return USE_LOF, token.start_pos
    return f"'{token}' is not expected here", token.start_pos


def _stray_character(text: str, offset: int, notation: str) -> str:
    character = text[offset]
    if notation == "lof" and (character in "&|!~^=-¬∧∨→↔" or re.match(r"[01]\b", text[offset : offset + 2])):
        return f"'{character}' {_USE_RULES}"
    if character == "∅":
        return "∅ belongs to the Laws of Form notation (lof); here, write false"
    if character in "\"'`" and notation == "rules":
        return f"this {character} is never closed"
    if character in "“”‘’„":
        return f"{character} is a typographic quote; strings take straight ones"
    if re.match(r"[\d.]+[eE][-+]?\d{4}", text[offset:]):
        return "an exponent may have at most three digits"
    if character.isdigit():
        return "a name that starts with a digit goes in backticks"
    return f"{character!r} is not expected here"
