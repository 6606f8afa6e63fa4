"""Opaque comparisons between columns, such as `debt < limit` or `income >= 3 * rent`, computed on rows."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from indicant import grammars
from indicant.errors import InputError
from indicant.forms.conditions import ORDERINGS, SYNONYMS
from indicant.forms.names import unquote
from indicant.tables.columns import Column, Floats
from indicant.tables.table import Table

if TYPE_CHECKING:
    from lark import Lark

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    **ORDERINGS,
    "==": operator.eq,
    "!=": operator.ne,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_CLOSE = 1e-6  # wide enough for float32 columns


@cache
def _parser() -> Lark:
    return grammars.load("arithmetic", None)


class Arithmetic:
    """A comparison of two sums of products."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.relation = SYNONYMS.get(tree.children[1], tree.children[1])
        words = [word for part in tree.iter_subtrees() for word in part.children if isinstance(word, str)]
        self.names = list(dict.fromkeys(unquote(word) for word in words if word.type.endswith("NAME")))  # type: ignore[attr-defined]

    @classmethod
    def of(cls, text: str) -> Arithmetic | None:
        """None for a call, or anything else that is more than arithmetic."""
        try:
            return cls(_parser().parse(text))
        except grammars.syntax_error():
            return None

    def _sides(self, named: Callable[[str], Any], number: Callable[[str], Any]) -> tuple[Any, Any]:
        values: dict[int, Any] = {}

        def value(part: Any) -> Any:
            if not isinstance(part, str):
                return values[id(part)]
            return number(part.replace("_", "")) if part[0] in ".0123456789" else named(unquote(part))

        for part in self.tree.iter_subtrees():  # from the leaves up
            if part is not self.tree:
                *left, sign, right = part.children
                values[id(part)] = _OPERATIONS[sign](value(left[0]) if left else 0, value(right))
        return value(self.tree.children[0]), value(self.tree.children[2])

    def truths(self, table: Table, columns: dict[str, Column]) -> Floats:
        """1 or 0 for each row; NaN where a cell is missing or a divisor is zero."""
        compare = _OPERATIONS[self.relation]
        try:
            numbers = {name: column.numbers().astype(float) for name, column in columns.items()}
        except InputError:
            if len(columns) != 2 or not all(isinstance(side, str) for side in self.tree.children):
                raise
            left, right = _comparable(*self._sides(columns.__getitem__, float), ordered=self.relation in ORDERINGS)
            return np.where(np.isnan(left + right), np.nan, compare(left, right))
        with np.errstate(all="ignore"):
            left, right = (np.broadcast_to(side, len(table)) for side in self._sides(numbers.__getitem__, np.float64))
            truths = np.where(np.isfinite(left + right), compare(left, right), np.nan)
            scale = np.max(np.abs([left, right, *numbers.values()]), axis=0)
            close = np.flatnonzero((np.abs(left - right) <= _CLOSE * scale) & np.isfinite(scale))
        # Floats cannot settle a near tie: 3 * 0.1 must equal 0.3.
        settled: dict[tuple[object, ...], float] = {}
        for row in close.tolist():
            cells = {name: column.exact(row) for name, column in columns.items()}
            if (key := tuple(cells.values())) not in settled:
                settled[key] = np.nan
                with suppress(ZeroDivisionError):
                    settled[key] = compare(
                        *self._sides({n: Fraction(c) for n, c in cells.items()}.__getitem__, Fraction)
                    )
            truths[row] = settled[key]
        return truths


def _comparable(left: Column, right: Column, ordered: bool) -> tuple[Floats, Floats]:
    """Two columns of dates or, for equality, of strings, as numbers."""
    try:
        return left.days(), right.days()
    except InputError:
        if ordered:
            left.numbers(), right.numbers()  # whose complaint is the likelier one
            raise
    texts = sorted({text.strip() for column in (left, right) for text in column.as_text().texts})
    first, second = (np.where((found := column.positions(texts)) < 0, np.nan, found) for column in (left, right))
    return first, second
