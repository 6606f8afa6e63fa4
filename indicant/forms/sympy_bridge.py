"""Conversion between forms and sympy's Boolean expressions."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from indicant.errors import InputError
from indicant.forms.conditions import MIRRORED, Comparison, Constant
from indicant.forms.form import (
    CALL,
    CROSS,
    MARK,
    REENTRY,
    VOID,
    Form,
    atom,
    call,
    conjunction,
    cross,
    opposite,
    parity,
    reentry,
    walk,
)


def to_sympy(form: Form) -> Any:
    """The form as a sympy expression. A comparison with numbers becomes a relation; any other leaf, a symbol."""
    import sympy

    converted: dict[Form, Any] = {VOID: sympy.false, MARK: sympy.true}
    for node in walk(form, known=converted):
        condition = node.condition
        if node.kind is CALL:
            converted[node] = sympy.Or(*(converted[part] for part in node.parts))
        elif node.kind is CROSS and node.parts[0].kind is CALL:
            negated = (converted[p.parts[0]] if p.parts else ~converted[p] for p in node.parts[0].parts)
            converted[node] = sympy.And(*negated)
        elif node.kind is CROSS:
            converted[node] = ~converted[node.parts[0]]
        elif isinstance(condition, Comparison) and condition.type == "number":
            relation = {"in": "==", "not in": "!="}.get(condition.relation, condition.relation)
            bounds = (sympy.Rational(*Decimal(c.text).as_integer_ratio()) for c in condition.constants)
            tests = [sympy.Rel(sympy.Symbol(condition.variable), bound, relation) for bound in bounds]
            converted[node] = sympy.And(*tests) if relation == "!=" else sympy.Or(*tests)
        else:
            converted[node] = sympy.Symbol("@" * (node.kind is REENTRY) + node.name)
    return converted[form]


def from_sympy(expression: Any) -> Form:
    """A sympy Boolean expression as a form.

    Raises:
        InputError: it holds something other than symbols, connectives, and comparisons of a symbol with a decimal.
    """
    from sympy.logic import boolalg

    connectives: dict[type, Any] = {
        boolalg.And: conjunction,
        boolalg.Or: call,
        boolalg.Xor: parity,
        boolalg.Not: lambda parts: cross(parts[0]),
        boolalg.Implies: lambda parts: opposite(parts[0]) | parts[1],
        boolalg.Equivalent: lambda parts: conjunction(parts) | cross(call(parts)),
        boolalg.ITE: lambda parts: (parts[0] & parts[1]) | (opposite(parts[0]) & parts[2]),
    }
    converted: dict[int, Form] = {}
    stack = [expression]
    while stack:
        node = stack[-1]
        if type(node) not in connectives:
            converted[id(stack.pop())] = _leaf(node)
        elif waiting := [part for part in node.args if id(part) not in converted]:
            stack += waiting
        else:
            converted[id(stack.pop())] = connectives[type(node)]([converted[id(part)] for part in node.args])
    return converted[id(expression)]


def _leaf(node: Any) -> Form:
    import sympy

    if isinstance(node, bool | sympy.logic.boolalg.BooleanAtom):
        return MARK if node else VOID
    if isinstance(node, sympy.Symbol):
        return reentry(node.name[1:]) if node.name.startswith("@") else atom(node.name)
    if isinstance(node, sympy.Rel):
        for left, relation, right in ((node.lhs, node.rel_op, node.rhs), (node.rhs, MIRRORED[node.rel_op], node.lhs)):
            if left.is_Symbol and (right.is_Float or right.is_Rational):
                value = Decimal(repr(float(right))) if right.is_Float else Decimal(right.p) / right.q
                if right.is_Float or value.as_integer_ratio() == (right.p, right.q):
                    return atom(Comparison(left.name, relation, (Constant.of(value),)))
    raise InputError(f"{node} cannot be written as a form")
