"""Terms: the values that conditions are about, such as `18`, `total / n` and `len(name)`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

Value = Decimal | date | str

INDEX, ATTRIBUTE, LIST, NEGATION = "[]", ".", ",", "-"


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
class Variable:
    name: str


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """A sum or a product, worked out from left to right: `operators[i]` joins `operands[i + 1]` to all before it."""

    operands: tuple[Term, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    operands: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Operation:
    """A relation such as `<` or `in`; a power; or one of INDEX, ATTRIBUTE, LIST and NEGATION."""

    operator: str
    operands: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Verbatim:
    """A condition that stands where a value would, as in `count(a and b)`. Only the terms within it are known."""

    text: str
    operands: tuple[Term, ...]


Term = Constant | Variable | Arithmetic | Call | Operation | Verbatim


def subterms(term: Term) -> Iterator[Term]:
    """A term and all that it is made of, from left to right."""
    stack = [term]
    while stack:
        yield (current := stack.pop())
        if not isinstance(current, Constant | Variable):
            stack += reversed(current.operands)


def variables_of(term: Term) -> list[str]:
    return list(dict.fromkeys(part.name for part in subterms(term) if isinstance(part, Variable)))
