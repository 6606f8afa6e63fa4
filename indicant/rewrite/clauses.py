"""Clauses that are plainly mistakes or slips. `check` reports them, and `simplify` deletes them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from indicant.forms.conditions import Opaque
from indicant.forms.expressions import AND, LEAF, NOT, OR, Expression


class DeadBranch(NamedTuple):
    branch: Expression
    context: Sequence[Expression]
    """The tests that stand beside its `or`, if it takes them to make the branch impossible."""


def dead_branches(expression: Expression, can_hold: Callable[[Sequence[Expression]], bool]) -> Iterator[DeadBranch]:
    """The operands of an `or` that can never hold, alone or together with the tests that the `or` is joined to.

    A plain `false` is left out, since its author meant it.
    """
    stack: list[tuple[Expression, tuple[Expression, ...]]] = [(expression, ())]
    while stack:
        node, context = stack.pop()
        operands = node.chain()
        below = []
        for index, operand in enumerate(operands):
            if node.operator is OR and operand.literals and not can_hold([operand, *context]):
                yield DeadBranch(operand, context if context and can_hold([operand]) else ())
            elif operand.literals > 1:
                beside = (*operands[:index], *operands[index + 1 :]) if node.operator is AND else ()
                # Under a *not*, an operand that cannot hold is a needless test, and no mistake.
                below.append((operand.bare, () if node.operator is NOT else context + beside))
        stack += reversed(below)


def repeats(expression: Expression) -> Iterator[Expression]:
    """The operands of an `and` or an `or`, and the items of a list, that an earlier one says already."""
    stack = [expression]
    while stack:
        node = stack.pop().bare
        if node.operator is LEAF:
            yield from repeated_items(node)
            continue
        seen: set[Hashable] = set()
        for operand in node.chain():
            if node.operator in (AND, OR) and operand.literals and identity(operand) in seen:
                yield operand
            else:
                seen.add(identity(operand))
                stack.append(operand)


def repeated_items(leaf: Expression) -> list[Expression]:
    if not leaf.clutter or not leaf.operands:
        return []
    first: dict[object, Expression] = {}
    items = zip(leaf.comparison.constants, leaf.operands, strict=True)
    return [item for constant, item in items if first.setdefault(constant.value, item) is not item]


def identity(node: Expression) -> Hashable:
    """Equal for clauses that differ only in order, brackets and spaces."""
    condition = node.form.condition
    return condition.key if isinstance(condition, Opaque) else node.form
