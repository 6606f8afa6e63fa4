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
    """The form with its negations pushed down to the leaves, for which the two mappings give expressions.

    Recurses on nested calls only, whose height the caller has bounded.
    """
    positive: dict[Form, Expr] = {MARK: TRUE, VOID: FALSE}
    negative: dict[Form, Expr] = {MARK: FALSE, VOID: TRUE}

    def convert(node: Form, negated: bool) -> Expr:
        while node.kind is CROSS:
            node, negated = node.parts[0], not negated
        if node in literal_of:
            return negation_of[node] if negated else literal_of[node]
        # A call is the or of its parts, so by De Morgan its negation is the and of their negations.
        operator, known = (AND, negative) if negated else (OR, positive)
        expr = known.get(node)
        if expr is None:
            expr = known[node] = in_order(operator, [convert(part, negated) for part in node.parts])
        return expr

    return convert(form, False)


def to_form(expr: Expr, leaves: Sequence[Form] | Mapping[int, Form]) -> Form:
    """The form that reading the expression's infix text would give."""
    if isinstance(expr, int):
        return denial(leaves[expr >> 1]) if expr & 1 else leaves[expr >> 1]
    operator, _, operands = expr
    parts = [to_form(operand, leaves) for operand in operands]
    return conjunction(parts) if operator == AND else call(parts)
