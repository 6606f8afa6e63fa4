"""Between Forms and the minimiser's expressions."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from indicant.forms.form import CROSS, MARK, VOID, Form, call, conjunction, denial
from indicant.minimise.expr import AND, FALSE, OR, TRUE, Expr, in_order


def leaves_within(form: Form, opaque: Container[Form]) -> list[Form]:
    """The atoms, references and opaque subforms that a form is built from."""
    leaves: list[Form] = []
    seen, stack = {form}, [form]
    while stack:
        node = stack.pop()
        if node.name or node in opaque:
            leaves.append(node)
            continue
        for part in node.parts:
            if part not in seen:
                seen.add(part)
                stack.append(part)
    return leaves


def to_expr(form: Form, literal_of: Mapping[Form, Expr], negation_of: Mapping[Form, Expr]) -> Expr:
    """Recurses on nested calls only, whose height the caller has bounded."""
    known: tuple[dict[Form, Expr], dict[Form, Expr]] = {MARK: TRUE, VOID: FALSE}, {MARK: FALSE, VOID: TRUE}

    def convert(node: Form, negated: int) -> Expr:
        while node.kind is CROSS:
            node, negated = node.parts[0], negated ^ 1
        if node in literal_of:
            return negation_of[node] if negated else literal_of[node]
        expr = known[negated].get(node)
        if expr is None:
            expr = known[negated][node] = in_order(OR ^ negated, [convert(part, negated) for part in node.parts])
        return expr

    return convert(form, 0)


def to_form(expr: Expr, leaves: Sequence[Form] | Mapping[int, Form]) -> Form:
    """The form that reading the expression's infix text would give."""
    if isinstance(expr, int):
        return denial(leaves[expr >> 1]) if expr & 1 else leaves[expr >> 1]
    return (conjunction if expr[0] == AND else call)([to_form(operand, leaves) for operand in expr[2]])
