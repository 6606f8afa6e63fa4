"""The minimiser's scratch expressions: and-or trees over numbered variables, far cheaper to make than Forms.

A literal is an int, `2 * variable + negated`. A gate is `(operator, literal count, operands)`.
Functions here recurse on a tree's height, which `windows` keeps small.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

Gate: TypeAlias = "tuple[int, int, tuple[Expr, ...]]"
Expr: TypeAlias = "int | Gate"

AND, OR = 0, 1
TRUE: Gate = (AND, 0, ())
FALSE: Gate = (OR, 0, ())


def size(expr: Expr) -> int:
    return 1 if isinstance(expr, int) else expr[1]


def join(operator: int, operands: Iterable[Expr]) -> Expr:
    """A gate, with constants folded and operands of the same operator merged into it."""
    flat: list[Expr] = []
    total = 0
    for operand in operands:
        if isinstance(operand, int):
            flat.append(operand)
            total += 1
        elif operand[0] == operator:
            flat += operand[2]
            total += operand[1]
        elif operand[1]:
            flat.append(operand)
            total += operand[1]
        else:
            return operand
    return flat[0] if len(flat) == 1 else (operator, total, tuple(flat))


def negate(expr: Expr) -> Expr:
    return expr ^ 1 if isinstance(expr, int) else (expr[0] ^ 1, expr[1], tuple(map(negate, expr[2])))


def literals(expr: Expr) -> list[int]:
    """Every occurrence, from left to right."""
    if isinstance(expr, int):
        return [expr]
    found: list[int] = []
    for operand in expr[2]:
        if isinstance(operand, int):
            found.append(operand)
        else:
            found += literals(operand)
    return found


def variables(expr: Expr) -> list[int]:
    """In order of first occurrence."""
    return list(dict.fromkeys([literal >> 1 for literal in literals(expr)]))


def replace(expr: Expr, image: Callable[[int], Expr]) -> Expr:
    """Put `image(literal)` in place of each literal."""
    if isinstance(expr, int):
        return image(expr)
    return join(expr[0], [replace(operand, image) for operand in expr[2]])


def rename(expr: Expr, numbers: Mapping[int, int] | Sequence[int]) -> Expr:
    if isinstance(expr, int):
        return 2 * numbers[expr >> 1] + (expr & 1)
    operands = [2 * numbers[x >> 1] + (x & 1) if isinstance(x, int) else rename(x, numbers) for x in expr[2]]
    return expr[0], expr[1], tuple(operands)


def in_order(operator: int, operands: Iterable[Expr]) -> Expr:
    """`join`, with the operands in an order that depends on nothing but themselves."""
    gate = join(operator, operands)
    if isinstance(gate, int):
        return gate
    plain = sorted([operand for operand in gate[2] if isinstance(operand, int)])
    gates = [operand for operand in gate[2] if not isinstance(operand, int)]
    if len(gates) > 1:
        gates.sort(key=literals)
    return gate[0], gate[1], (*plain, *gates)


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
            for index in members:
                for variable in supports[index]:
                    fresh = [other for other in users.pop(variable, ()) if other not in placed]
                    placed.update(fresh)
                    members += fresh
            groups.append([operands[index] for index in sorted(members)])
    return groups
