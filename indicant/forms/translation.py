"""The same expression with other operators, in the same order: in crosses alone, or with *and* again."""

from __future__ import annotations

from collections.abc import Iterable

from indicant.forms.expressions import (
    AND,
    CONSTANT,
    GROUP,
    IFF,
    IMPLIES,
    LEAF,
    NOT,
    OR,
    Expression,
    is_mark,
    joined,
    leaf,
    transform,
)
from indicant.forms.form import CALL, CROSS, MARK, VOID, Form, walk
from indicant.forms.reading_order import arrangement


def expression_of(form: Form, order: Iterable[Form] = ()) -> Expression:
    """A form as an expression in crosses. A call has no order of its own: its items follow the leaves in `order`."""
    arranged = arrangement(form, order)
    built: dict[Form, Expression] = {}
    for node in walk(form):
        if node.kind is CALL:
            built[node] = Expression(OR, [built[item] for item in arranged(node)], 0, 0, form=node)
        elif node.kind is CROSS:
            built[node] = Expression(NOT, [built[node.parts[0]]], 0, 0, form=node)
        else:
            built[node] = leaf(node)
    return built[form]


def in_crosses(expression: Expression) -> Expression:
    """With *or* and *not* alone. What has no other operator stays the same node."""
    return transform(expression, _crossed, {})


def _crossed(node: Expression, operands: list[Expression]) -> Expression:
    if node.operator is GROUP:
        return operands[0]
    if node.operator in (LEAF, CONSTANT) or (node.operator in (NOT, OR) and operands == list(node.operands)):
        return node
    if node.operator is NOT:
        return _cross(operands[0], node)
    if node.operator is OR:
        return _call(operands)
    if node.operator is AND:
        return _conjunction(operands, node)
    if node.operator is IMPLIES:
        return _call([*map(_opposite, operands[:-1]), operands[-1]])
    is_even = len(operands) % 2 == 0
    while len(operands) > 1:  # a balanced tree, as in `parity`
        pairs = zip(operands[::2], operands[1::2], strict=False)
        unpaired = operands[-1:] if len(operands) % 2 else []
        operands = [_either_alone(a, b, node) for a, b in pairs] + unpaired
    return _opposite(operands[0]) if node.operator is IFF and is_even else operands[0]


def _either_alone(a: Expression, b: Expression, place: Expression) -> Expression:
    return _call([_conjunction([a, _opposite(b)], place), _conjunction([_opposite(a), b], place)])


def _call(items: list[Expression]) -> Expression:
    present = [item for item in items if item.operator is not CONSTANT or item.form is MARK]
    return joined(OR, present or items[:1])


def _cross(content: Expression, place: Expression) -> Expression:
    if content.operator is CONSTANT and content.form is VOID:
        return leaf(MARK, place.start, place.end)
    return Expression(NOT, (content,), place.start, place.end)


def _conjunction(operands: list[Expression], place: Expression) -> Expression:
    return _cross(_call(list(map(_opposite, operands))), place)


def _opposite(node: Expression) -> Expression:
    if is_mark(node):
        return leaf(VOID, node.start, node.end)
    return node.operands[0] if _is_single_cross(node) else _cross(node, node)


def _is_single_cross(node: Expression) -> bool:
    return node.operator is NOT and node.operands[0].operator is not NOT and not is_mark(node.operands[0])


def with_conjunctions(crosses: Expression) -> Expression:
    """An expression in crosses, with `((a)(b))` as `a and b`. Its form stays the same."""
    built: dict[Expression, Expression] = {}

    def build(node: Expression, operands: list[Expression]) -> Expression:
        if node.operator is OR:
            return joined(OR, operands)
        if node.operator is not NOT:
            return node
        content = node.operands[0]
        items = content.chain() if content.operator is OR else []
        # Read back, `a and b` would lose a doubled cross or a mark among its operands.
        if items and all(item.operator is LEAF or _is_single_cross(item) for item in items):
            return joined(AND, [built[item.operands[0]] if item.parts else _cross(item, item) for item in items])
        return Expression(NOT, operands, node.start, node.end)

    return transform(crosses, build, built)
