"""The half of the infix builder that reads values: constants, lists, sums, calls and indexes."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from indicant.forms.conditions import SYNONYMS, Comparison, Opaque
from indicant.forms.expressions import Expression
from indicant.forms.names import QUOTED, STRING, unquote
from indicant.forms.terms import (
    ATTRIBUTE,
    INDEX,
    LIST,
    NEGATION,
    Arithmetic,
    Call,
    Constant,
    Operation,
    Term,
    Variable,
    Verbatim,
)

MAX_TERM_DEPTH = 100
USE_LOF = "forms side by side belong to the Laws of Form notation (lof); infix rules need an operator here"
_DATE_LIKE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")
_THOUSANDS = re.compile(r"\d,0\d\d\b|\b\d{1,3},\d{3}\b.*, |, .*\b\d{1,3},\d{3}\b")
_TOKEN = re.compile(rf"{STRING}|{QUOTED}|[\w.]+|[<>=!]+|\S")


class Fault(Exception):
    """A cause and an offset into the text being parsed."""


class Phrase(NamedTuple):
    """A stretch of text whose meaning depends on its use. It answers to a token's attributes."""

    type: str
    start_pos: int
    end_pos: int
    parts: Any = None


def unbracketed(item: Any) -> Any:
    return item.parts if item.type == "group" else item


class Builder:
    """Holds the state of one parse."""

    def begin(self, text: str) -> None:
        self.text = text
        self.spelling: dict[str, str] = {}

    def finish(self, item: Any) -> Expression:
        raise NotImplementedError


class ValueBuilder(Builder):
    def __init__(self, has_values: bool) -> None:
        self.has_values = has_values

    def phrase(self, item: Any) -> Any:
        """An item as a token or a Phrase, even if it is a condition."""
        raise NotImplementedError

    def sequence(self, parts: list[Any]) -> Phrase:
        return Phrase("sequence", parts[0].start_pos, parts[-1].end_pos, list(map(self.phrase, parts[1:-1])))

    def application(self, parts: list[Any]) -> Phrase:
        """A call, an index or an attribute: a value that may also be a truth value."""
        parts = list(map(self.phrase, parts))
        if parts[1].type == "OPEN_LIST" and parts[0].end_pos < parts[1].start_pos:
            raise Fault(USE_LOF, parts[1].start_pos)
        return Phrase("application", parts[0].start_pos, parts[-1].end_pos, parts)

    def arithmetic(self, parts: list[Any]) -> Phrase:
        """The operands and operators in one flat list. Their precedence is applied only if the term is needed."""
        left, sign, right = map(self.phrase, parts)
        start, end = left.start_pos, right.end_pos
        if end - start <= 10 and _DATE_LIKE.fullmatch(self.text[start:end]):
            raise Fault(f"{self.text[start:end]} looks like a date; write it as YYYY-MM-DD", start)
        flat = left.parts if left.type == "arithmetic" else [left]
        flat += [sign, right]
        return Phrase("arithmetic", start, end, flat)

    def signed(self, parts: list[Any]) -> Phrase:
        sign, operand = map(self.phrase, parts)
        kind = "NUMBER_WITH_SIGN" if operand.type == "NUMBER" else "signed"
        return Phrase(kind, sign.start_pos, operand.end_pos, (sign, operand))

    def source(self, first: Any, last: Any) -> str:
        return re.sub(r"\s*\n\s*", " ", self.text[first.start_pos : last.end_pos])

    def variable(self, item: Any) -> str | None:
        item = unbracketed(item)
        return unquote(item.value) if item.type in ("NAME", "QUOTED_NAME") else None

    def constant(self, item: Any) -> Constant | None:
        item = unbracketed(item)
        if item.type in ("NUMBER", "NUMBER_WITH_SIGN"):
            text = "".join(self.source(item, item).split())
            return Constant(Decimal(text), text)
        if item.type == "STRING":
            quote = item[0]
            escapes = {quote * 2: quote, "\\n": "\n", "\\\\": "\\", "\\'": "'", '\\"': '"'}
            value = re.sub(rf"\\.|{quote * 2}", lambda match: escapes.get(match[0], match[0]), item[1:-1])
            return Constant(value, item.value)
        if item.type == "DATE":
            try:
                return Constant(date.fromisoformat(item), item.value)
            except ValueError as error:
                raise Fault(f"{item} is not a date: {error}", item.start_pos) from None
        return None

    def members(self, listed: Any) -> list[tuple[Constant, Any]] | None:
        """The constants of a list, each with its item. None if it is no list, or holds anything else."""
        if listed.type not in ("sequence", "group"):
            return None
        items = listed.parts if listed.type == "sequence" else [listed.parts]
        members = [(constant, item) for item in items if (constant := self.constant(item))]
        if len(members) < len(items):
            return None
        if members and members[0][0].type == "number" and _THOUSANDS.search(self.source(listed, listed)):
            cause = "a comma parts the items of a list; write numbers without thousands separators"
            raise Fault(cause, listed.start_pos)
        for constant, item in members:
            if constant.type != members[0][0].type:
                raise Fault(f"this list mixes a {members[0][0].type} and a {constant.type}", item.start_pos)
        return members

    def opaque(self, first: Any, last: Any, term: Term) -> Opaque:
        text = self.source(first, last)
        tokens = _TOKEN.findall(text)
        if "@" in tokens:
            raise Fault("a reference cannot stand inside a comparison or a call", first.start_pos)
        return Opaque(text, " ".join(SYNONYMS.get(token, token) for token in tokens), term)

    def term(self, item: Any, depth: int = 0) -> Term:
        if depth > MAX_TERM_DEPTH:
            raise Fault(f"a value may be nested at most {MAX_TERM_DEPTH} deep", item.start_pos)
        item = unbracketed(item)
        if constant := self.constant(item):
            return constant
        if item.type == "arithmetic":
            return self._sum(item.parts, depth + 1)
        if item.type == "signed":
            sign, operand = item.parts
            return (
                Operation(NEGATION, (self.term(operand, depth + 1),)) if sign == "-" else self.term(operand, depth + 1)
            )
        if item.type == "sequence":
            return Operation(LIST, tuple(self.term(part, depth + 1) for part in item.parts))
        if item.type == "application":
            return self._application(item.parts, depth + 1)
        if item.type in ("condition", "TRUTH"):
            leaves = [leaf.form for leaf in item.parts.leaves] if item.type == "condition" else []
            within = [getattr(x.condition, "term", None) or Variable(_subject(x.condition) or x.name) for x in leaves]
            return Verbatim(" ".join(_TOKEN.findall(self.source(item, item))), tuple(within))
        return Variable(unquote(item.value))

    def _application(self, parts: list[Any], depth: int) -> Term:
        if parts[0].type == "FUNCTION":
            return Call(parts[0][:-1], tuple(self.term(argument, depth) for argument in parts[1:-1]))
        owner, opening, *rest = parts
        inside = tuple(self.term(part, depth) for part in rest[:-1])
        if opening.type == "OPEN_LIST":
            return Operation(INDEX, (self.term(owner, depth), *inside))
        return Operation(ATTRIBUTE, (self.term(owner, depth), Constant.of(opening.value), *inside))

    def _sum(self, flat: list[Any], depth: int) -> Term:
        """Apply the usual precedence to operands and operators that alternate."""
        for operators in (("+", "-"), ("*", "/", "//", "%")):
            cuts = [index for index in range(1, len(flat), 2) if flat[index] in operators]
            if cuts:
                pieces = [flat[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(flat)], strict=True)]
                return Arithmetic(
                    tuple(self._sum(piece, depth) for piece in pieces), tuple(flat[i].value for i in cuts)
                )
        base = self.term(flat[0], depth)
        return base if len(flat) == 1 else Operation("**", (base, self._sum(flat[2:], depth + 1)))


def _subject(condition: object) -> str | None:
    return condition.variable if isinstance(condition, Comparison) else None
