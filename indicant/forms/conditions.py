"""Atoms that are more than a name: comparisons with constants, and opaque conditions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from indicant.forms.names import quote
from indicant.forms.terms import Constant as Constant
from indicant.forms.terms import Operation, Term
from indicant.forms.terms import Value as Value

NEGATED = {"<": ">=", "<=": ">", "==": "!=", "in": "not in"}
NEGATED |= {no: yes for yes, no in NEGATED.items()}
SYNONYMS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Comparison:
    """`variable relation constant`. Only `in` and `not in` have several constants, and all have one type."""

    variable: str
    relation: str
    constants: tuple[Constant, ...]

    @property
    def type(self) -> str:
        return self.constants[0].type

    @property
    def repeats(self) -> int:
        """How many items of its list an earlier one says already."""
        return len(self.constants) - len({c.value for c in self.constants}) if len(self.constants) > 1 else 0

    def without_repeats(self) -> Comparison:
        first: dict[Value, Constant] = {}
        for constant in self.constants:
            first.setdefault(constant.value, constant)
        return replace(self, constants=tuple(first.values()))

    def negated(self) -> Comparison:
        return replace(self, relation=NEGATED[self.relation])

    def holds(self, values: Iterable[Value]) -> list[bool]:
        """Whether the comparison holds at each of the values."""
        if self.relation in ORDERINGS:
            compare, bound = ORDERINGS[self.relation], self.constants[0].value
            return [compare(value, bound) for value in values]
        members, wanted = {constant.value for constant in self.constants}, self.relation in ("==", "in")
        return [(value in members) == wanted for value in values]

    def spelled(self, relation: str) -> str:
        listed = ", ".join(constant.text for constant in self.constants)
        return f"{quote(self.variable)} {relation} " + (f"[{listed}]" if self.relation.endswith("in") else listed)

    def __str__(self) -> str:
        return self.spelled(self.relation)


@dataclass(frozen=True, slots=True)
class Opaque:
    """A condition that is kept as written and related to no other, such as `debt < limit` or `is_open(account)`."""

    text: str
    key: str
    """The text without its spaces: two conditions with one key are one atom."""
    term: Term = field(compare=False)
    """A relation between two terms, or a term that is itself a truth value."""

    @property
    def is_relation(self) -> bool:
        return isinstance(self.term, Operation) and self.term.operator in NEGATED

    def __str__(self) -> str:
        return self.text


Condition = Comparison | Opaque
