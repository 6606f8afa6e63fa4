"""What a line of a rule set can be: a rule, an assumption, a declaration or a comment."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from indicant.dialects.builders import Written
from indicant.dialects.parsing import blank_comments
from indicant.dialects.printing import leaf_text
from indicant.errors import NOWHERE, Place
from indicant.forms.form import MARK, REENTRY, Form


class Size(NamedTuple):
    """What simplifying lowers, most important first."""

    literals: int
    clutter: int
    complexity: float

    @classmethod
    def of(cls, form: Form) -> Size:
        return cls(form.literals, 0 if form.literals else max(1, len(form.items)), form.complexity)


class Source(NamedTuple):
    """How a statement stood in its file: `lead + text + tail`, where `text` is the expression."""

    notation: str
    written: Written
    text: str
    lead: str = ""
    tail: str = ""
    is_stale: bool = False
    """Whether the form has been rewritten since. It can be the same form: `a | false` is read as `a`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Formula:
    form: Form
    place: Place = NOWHERE
    source: Source | None = None

    @property
    def is_as_written(self) -> bool:
        """Whether the source text can stand for the form."""
        return self.source is not None and bool(self.source.notation) and not self.source.is_stale

    def rewritten(self, form: Form) -> Self:
        return replace(self, form=form, source=self.source and self.source._replace(is_stale=True))

    @property
    def size(self) -> Size:
        """Counted on the text while there is one, since `a xor b` is shorter than its form."""
        if self.source is None or not self.is_as_written:
            return Size.of(self.form)
        return Size(len(self.source.written.leaves), self.source.written.clutter, self.form.complexity)

    @property
    def comments(self) -> list[str]:
        """Those inside the expression, and the one after it."""
        return blank_comments(self.source.text + self.source.tail)[1] if self.source else []

    def place_of(self, leaf: Form) -> Place:
        """Where the text first mentions `leaf`."""
        if self.source is None or leaf not in self.source.written.leaves:
            return self.place
        written = self.source.written
        return self.place.at(self.source.text, written.offsets[written.leaves.index(leaf)])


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


class Integers(NamedTuple):
    """`integer age, children`: variables that take whole numbers only."""

    names: tuple[str, ...]
    text: str = ""
    place: Place = NOWHERE


class Comment(NamedTuple):
    """A comment line with its `#`, or a blank line. With `format`, a line that only that format has."""

    text: str
    format: str = ""


Statement = Rule | Assumption | Integers | Comment
