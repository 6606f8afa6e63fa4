"""What a line of a rule set can be: a rule, an assumption, a declaration or a comment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from indicant.errors import NOWHERE, Place
from indicant.forms.expressions import Expression, Size
from indicant.forms.form import MARK, REENTRY, Form
from indicant.forms.variables import leaf_text

Spelling = Mapping[str, str]
"""From an operator's role (`and`, `or`, `not`, `true`, `==`, `in`, ...) to its text. `range` is present where the
author writes `18 <= age < 65`, and `bare` where names never go in backticks."""


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Written:
    """What a parser makes of a text without comments."""

    code: str
    expression: Expression
    spelling: Spelling

    @property
    def form(self) -> Form:
        return self.expression.form

    @property
    def leaves(self) -> list[Form]:
        """Every occurrence of an atom or reference, from left to right."""
        return [node.form for node in self.expression.leaves]


class Remark(NamedTuple):
    """A comment within an expression. It is about the line of code from `start` to `end`."""

    text: str
    column: int
    start: int
    end: int
    is_above: bool
    """Whether it has a line of its own, above that code."""


class Source(NamedTuple):
    """How a statement stood in its file: `lead + text + tail`, where `text` is the expression with its remarks."""

    notation: str
    written: Written
    text: str
    lead: str = ""
    tail: str = ""
    remarks: tuple[Remark, ...] = ()
    is_translated: bool = False
    """Whether the text is in another notation than `notation`, and so gives only order, comments and places."""
    is_in_one_row: bool = False
    """Whether it is a worksheet's cell, whose lines do not count as rows."""

    @property
    def has_commented_clauses(self) -> bool:
        """Whether comments are about single lines of it, and not about the whole."""
        return bool(self.remarks) and "\n" in self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class Formula:
    form: Form
    expression: Expression | None = None
    """The form with an order of evaluation. Rules that were never text, such as a circuit's, have none."""
    place: Place = NOWHERE
    source: Source | None = None

    @classmethod
    def from_source(cls, source: Source, **fields: object) -> Self:
        return cls(form=source.written.form, expression=source.written.expression, source=source, **fields)  # type: ignore[arg-type]

    @property
    def is_as_written(self) -> bool:
        """Whether the source text can stand for the form."""
        source = self.source
        return source is not None and not source.is_translated and self.expression is source.written.expression

    def rewritten(self, result: Form | Expression) -> Self:
        if isinstance(result, Form):
            return replace(self, form=result, expression=None)
        return replace(self, form=result.form, expression=result)

    @property
    def size(self) -> Size:
        """Counted on the expression while there is one, since `a xor b` is shorter than its form."""
        return Size.of(self.form) if self.expression is None else self.expression.size

    @property
    def comments(self) -> list[str]:
        """Those inside the expression, and the one after it."""
        if self.source is None:
            return []
        _, mark, rest = self.source.tail.partition("#")
        return [*(remark.text for remark in self.source.remarks), *([mark + rest] if mark else [])]

    def place_at(self, offset: int) -> Place:
        if self.source is None:
            return self.place
        if self.source.is_in_one_row:
            return self.place._replace(column=self.place.column + offset)
        return self.place.at(self.source.text, offset)

    def place_of(self, leaf: Form) -> Place:
        """Where the text first mentions `leaf`."""
        mentions = self.source.written.expression.leaves if self.source else []
        return next((self.place_at(node.start) for node in mentions if node.form is leaf), self.place)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule(Formula):
    """`name = form`, or the registry entry `@name = form`."""

    head: Form
    """The atom or reference by which other rules mention this one."""
    care: Form = MARK
    """Where the rule's value matters."""

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def is_entry(self) -> bool:
        return self.head.kind is REENTRY

    @property
    def label(self) -> str:
        """The name for reports, in which an entry has its `@`."""
        return leaf_text(self.head) if self.is_entry else self.name


@dataclass(frozen=True, slots=True, kw_only=True)
class Assumption(Formula):
    """`assume form`: a fact that holds wherever the rules are used."""


Keyword = Literal["integer", "exact"]
DECLARED_TYPES: dict[Keyword, str] = {"integer": "number", "exact": "string"}


class Declaration(NamedTuple):
    """A line that says something of each of some variables.

    With `integer age, children`, they take whole numbers only. With `exact tier`, a cell matches a string only in
    the same letter case and Unicode composition.
    """

    keyword: Keyword
    names: tuple[str, ...]
    text: str = ""
    place: Place = NOWHERE


class Comment(NamedTuple):
    """A comment line with its `#`, or a blank line. With `format`, a line that only that format has."""

    text: str
    format: str = ""


Statement = Rule | Assumption | Declaration | Comment
