"""Opaque comparisons between columns, such as `debt < limit` or `income >= 3 * rent`, computed on rows."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from indicant.errors import InputError
from indicant.forms.conditions import MIRRORED, ORDERINGS
from indicant.forms.terms import NEGATION, Arithmetic, Constant, Operation, Term, Variable, subterms
from indicant.tables.columns import Column, Floats
from indicant.tables.table import Table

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


def is_arithmetic(term: Term) -> bool:
    """Whether a condition compares two sums of products."""
    if not isinstance(term, Operation) or term.operator not in MIRRORED:
        return False
    return all(_is_computable(part) for side in term.operands for part in subterms(side))


def _is_computable(term: Term) -> bool:
    if isinstance(term, Constant):
        return term.type == "number"
    if isinstance(term, Arithmetic):
        return all(sign in _OPERATIONS for sign in term.operators)
    return isinstance(term, Variable) or (isinstance(term, Operation) and term.operator == NEGATION)


def _value(term: Any, variables: Mapping[str, Any], number: Callable[[Decimal], Any]) -> Any:
    if isinstance(term, Variable):
        return variables[term.name]
    if isinstance(term, Constant):
        assert isinstance(term.value, Decimal)
        return number(term.value)
    result, *rest = (_value(operand, variables, number) for operand in term.operands)
    if isinstance(term, Operation):
        return -result
    for sign, operand in zip(term.operators, rest, strict=True):
        result = _OPERATIONS[sign](result, operand)
    return result


def truths(relation: Operation, table: Table, columns: dict[str, Column]) -> Floats:
    """1 or 0 for each row; NaN where a cell is missing or a divisor is zero."""
    compare, sides = _OPERATIONS[relation.operator], relation.operands
    try:
        numbers = {name: column.numbers().astype(float) for name, column in columns.items()}
    except InputError:
        named = [columns[side.name] for side in sides if isinstance(side, Variable)]
        if len(columns) != 2 or len(named) != 2:
            raise
        left, right = _comparable(named[0], named[1], ordered=relation.operator in ORDERINGS)
        return np.where(np.isnan(left + right), np.nan, compare(left, right))
    with np.errstate(all="ignore"):
        left, right = (np.broadcast_to(_value(side, numbers, np.float64), len(table)) for side in sides)
        found = np.where(np.isfinite(left + right), compare(left, right), np.nan)
        scale = np.max(np.abs([left, right, *numbers.values()]), axis=0)
        close = np.flatnonzero((np.abs(left - right) <= _CLOSE * scale) & np.isfinite(scale))
    # Floats cannot settle a near tie: 3 * 0.1 must equal 0.3.
    if len(close):
        exact = [column.exact(close) for column in columns.values()]
        cases, groups = np.unique(
            np.column_stack([codes for _, codes in exact] or [close * 0]), axis=0, return_inverse=True
        )
        settled = np.full(len(cases), np.nan)
        for index, case in enumerate(cases.tolist()):
            cells = {
                name: Fraction(values[code]) for name, (values, _), code in zip(columns, exact, case, strict=False)
            }
            with suppress(ZeroDivisionError):
                settled[index] = compare(*(_value(side, cells, Fraction) for side in sides))
        found[close] = settled[groups.ravel()]
    return found


def _comparable(left: Column, right: Column, ordered: bool) -> tuple[Floats, Floats]:
    """Two columns of dates and times or, for equality, of strings, as numbers."""
    try:
        return left.moments(), right.moments()
    except InputError:
        if ordered:
            left.numbers(), right.numbers()  # whose complaint is the likelier one
            raise
    texts = sorted({text.strip() for column in (left, right) for text in column.texts})
    first, second = (
        np.where((found := column.positions(texts, is_exact=True)) < 0, np.nan, found) for column in (left, right)
    )
    return first, second
