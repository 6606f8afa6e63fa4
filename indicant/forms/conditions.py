"""Atoms that are more than a name: comparisons with constants, and opaque conditions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from indicant.forms.names import quote

Value = Decimal | date | str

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


class Constant(NamedTuple):
    value: Value
    text: str
    """As its author spelled it."""

    @classmethod
    def of(cls, value: Value) -> Constant:
        if isinstance(value, str):
            return cls(value, '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"')
        return cls(value, f"{value:f}" if isinstance(value, Decimal) else value.isoformat())

    @property
    def type(self) -> str:
        return "string" if isinstance(self.value, str) else "date" if isinstance(self.value, date) else "number"


@dataclass(frozen=True, slots=True)
class Comparison:
    """`variable relation constant`. Only `in` and `not in` have several constants, and all have one type."""

    variable: str
    relation: str
    constants: tuple[Constant, ...]

    @property
    def type(self) -> str:
        return self.constants[0].type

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
    is_call: bool

    def __str__(self) -> str:
        return self.text


Condition = Comparison | Opaque
