"""The minimiser's scratch expressions: and-or trees over numbered variables, far cheaper to make than Forms.

A literal is an int, `2 * variable + negated`: `literal >> 1` is its variable, and `literal ^ 1` its negation.
A gate is `(operator, literal count, operands)`: a plain tuple, since a named one takes eight times as long to make.
Only literals are negated. Functions here recurse on a tree's height, which `windows` keeps small.

>>> a, b, c = 0, 2, 4
>>> show(negate(join(OR, [a, join(AND, [b, c])])))
'!a & (!b | !c)'
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from string import ascii_lowercase
from typing import TypeAlias

Gate: TypeAlias = "tuple[int, int, tuple[Expr, ...]]"
Expr: TypeAlias = "int | Gate"

AND, OR = 0, 1
TRUE: Gate = (AND, 0, ())
FALSE: Gate = (OR, 0, ())
DUAL = {AND: OR, OR: AND}


def size(expr: Expr) -> int:
    """The number of literals."""
    if isinstance(expr, int):
        return 1
    _, literal_count, _ = expr
    return literal_count


def show(expr: Expr) -> str:
    """Infix text for examples and debugging. Variables 0 to 25 are called a to z."""
    if isinstance(expr, int):
        name = ascii_lowercase[expr >> 1] if expr >> 1 < len(ascii_lowercase) else f"x{expr >> 1}"
        return f"!{name}" if expr & 1 else name
    operator, _, operands = expr
    if operator == OR:
        return " | ".join(map(show, operands)) or "0"
    return " & ".join(show(x) if isinstance(x, int) else f"({show(x)})" for x in operands) or "1"


def join(operator: int, operands: Iterable[Expr]) -> Expr:
    """A gate, with constants folded and operands of the same operator merged into it."""
    flat: list[Expr] = []
    total = 0
    for operand in operands:
        if isinstance(operand, int):
            flat.append(operand)
            total += 1
            continue
        inner_operator, literal_count, inner_operands = operand
        if inner_operator == operator:
            flat += inner_operands
        elif literal_count:
            flat.append(operand)
        else:
            return operand  # false in a product, or true in a sum
        total += literal_count
    return flat[0] if len(flat) == 1 else (operator, total, tuple(flat))


def operands_of(expr: Expr, operator: int) -> tuple[Expr, ...]:
    """The expression read as a gate of this operator: its operands if it is one, or else itself alone."""
    if isinstance(expr, int):
        return (expr,)
    own_operator, _, operands = expr
    return operands if own_operator == operator else (expr,)


def halves(operands: tuple[Expr, ...]) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    middle = len(operands) // 2
    return operands[:middle], operands[middle:]


def negate(expr: Expr) -> Expr:
    """By De Morgan's laws."""
    if isinstance(expr, int):
        return expr ^ 1
    operator, literal_count, operands = expr
    return DUAL[operator], literal_count, tuple([x ^ 1 if isinstance(x, int) else negate(x) for x in operands])


def literals(expr: Expr) -> list[int]:
    """Every occurrence, from left to right."""
    if isinstance(expr, int):
        return [expr]
    _, _, operands = expr
    found: list[int] = []
    for operand in operands:
        if isinstance(operand, int):
            found.append(operand)
        else:
            found += literals(operand)
    return found


def variables(expr: Expr) -> list[int]:
    """In order of first occurrence."""
    return list(dict.fromkeys([literal >> 1 for literal in literals(expr)]))


def is_read_once(expr: Expr) -> bool:
    """Without don't-cares, an expression that uses each variable once is as small as it can be."""
    return len(variables(expr)) == size(expr)


def replace(expr: Expr, image: Callable[[int], Expr]) -> Expr:
    """Put `image(literal)` in place of each literal."""
    if isinstance(expr, int):
        return image(expr)
    operator, _, operands = expr
    return join(operator, [replace(operand, image) for operand in operands])


def rename(expr: Expr, numbers: Mapping[int, int] | Sequence[int]) -> Expr:
    """Put variable `numbers[v]` in place of each variable `v`."""
    if isinstance(expr, int):
        return 2 * numbers[expr >> 1] + (expr & 1)
    operator, literal_count, operands = expr
    renamed = [2 * numbers[x >> 1] + (x & 1) if isinstance(x, int) else rename(x, numbers) for x in operands]
    return operator, literal_count, tuple(renamed)


def positions(order: Iterable[int]) -> dict[int, int]:
    """The renaming that numbers these variables from 0. Renaming by `order` itself undoes it."""
    return {variable: position for position, variable in enumerate(order)}


def in_order(operator: int, operands: Iterable[Expr]) -> Expr:
    """`join`, with the operands in an order that depends on nothing but themselves."""
    gate = join(operator, operands)
    if isinstance(gate, int):
        return gate
    operator, literal_count, operands = gate
    plain = sorted([operand for operand in operands if isinstance(operand, int)])
    gates = [operand for operand in operands if not isinstance(operand, int)]
    if len(gates) > 1:
        gates.sort(key=literals)
    return operator, literal_count, (*plain, *gates)


def independent_groups(operands: Sequence[Expr]) -> list[list[Expr]]:
    """The operands, split so that no two groups share a variable."""
    supports = [variables(operand) for operand in operands]
    users: dict[int, list[int]] = {}
    for index, support in enumerate(supports):
        for variable in support:
            users.setdefault(variable, []).append(index)
    groups: list[list[Expr]] = []
    placed: set[int] = set()
    for first in range(len(operands)):
        if first not in placed:
            placed.add(first)
            members = [first]
            for index in members:  # breadth first: the list grows as it is read
                for variable in supports[index]:
                    fresh = [other for other in users.pop(variable, ()) if other not in placed]
                    placed.update(fresh)
                    members += fresh
            groups.append([operands[index] for index in sorted(members)])
    return groups
