"""Algebraic factoring of a sum of products by its kernels (Brayton and McMullen, 1982).

A cube is an int with a 16-bit field for each literal, 1 where the cube has it. Bitwise operators then act as set
operations, and one `sum` over a cover counts every literal at once.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, OR, TRUE, Expr, join

Cube = int
Cover = Sequence[Cube]

MAX_CUBES = 0xFFFF
_FIELD = 16
_MAX_DEPTH = 40


def cube_of(literals: Iterable[int]) -> Cube:
    return sum(1 << _FIELD * literal for literal in set(literals))


def literals_of(cube: Cube) -> list[int]:
    literals = []
    while cube:
        top = cube.bit_length() - 1
        literals.append(top // _FIELD)
        cube ^= 1 << top
    literals.reverse()
    return literals


def product(cube: Cube) -> Expr:
    literals = literals_of(cube)
    return literals[0] if len(literals) == 1 else (AND, len(literals), tuple(literals))


def _counts(cover: Cover) -> list[int]:
    """How many cubes have each literal."""
    total = sum(cover)
    counts = memoryview(total.to_bytes((total.bit_length() // _FIELD + 1) * 2, sys.byteorder)).cast("H").tolist()
    return counts if sys.byteorder == "little" else counts[::-1]


class Factoring:
    """Factors covers, remembering those it has seen. `breadth` is how many literals are searched for kernels."""

    def __init__(self, budget: Budget, breadth: int) -> None:
        self.budget = budget
        self.breadth = breadth
        self.known: dict[frozenset[Cube], Expr] = {}

    def factor(self, cover: Cover, depth: int = 0) -> Expr:
        """The cubes must be distinct, and at most MAX_CUBES."""
        if len(cover) == 1:
            return product(cover[0])
        key = frozenset(cover)
        if key not in self.known:
            self.known[key] = self._factor(cover, depth + 1) if all(cover) else TRUE
        return self.known[key]

    def _factor(self, cover: Cover, depth: int) -> Expr:
        terms: list[Expr] = []
        while len(cover) > 1 and depth < _MAX_DEPTH:
            if common := reduce(and_, cover):
                terms.append(join(AND, [product(common), self.factor([cube ^ common for cube in cover], depth)]))
                return join(OR, terms)
            self.budget.left -= 1 + len(cover) // 8
            if len(cover) == 2 or not (division := self._best_division(cover)):
                break
            quotient, divisor = division
            terms.append(join(AND, [self.factor(quotient, depth), self.factor(divisor, depth)]))
            covered = {q | d for q in quotient for d in divisor}
            cover = [cube for cube in cover if cube not in covered]
        return join(OR, [*terms, *map(product, cover)])

    def _best_division(self, cover: Cover) -> tuple[Cover, Cover] | None:
        """The product of two covers that saves most literals, among the kernels below the commonest literals."""
        members = set(cover)
        best, most = None, 0
        tried: set[Cube] = set()
        first_counts = _counts(cover)
        for _ in range(self.breadth):
            counts, kernel, cokernel = first_counts, cover, 0
            while (count := max(counts)) > 1:
                literal = counts.index(count)
                counts[literal] = 0
                bit = 1 << _FIELD * literal
                having = [cube for cube in kernel if cube & bit]
                common = reduce(and_, having)
                cokernel |= common
                if cokernel in tried:
                    break
                tried.add(cokernel)
                kernel = [cube ^ common for cube in having]
                self.budget.left -= 1 + len(cover) // 32
                quotient = _divide(cover, members, kernel)
                if len(quotient) > 1 or cokernel == common:
                    quotient, divisor = (
                        (quotient, _divide(cover, members, quotient)) if len(quotient) > 1 else ([common], kernel)
                    )
                    saved = (len(divisor) - 1) * _literals(quotient) + (len(quotient) - 1) * _literals(divisor)
                    if saved > most:
                        best, most = (quotient, divisor), saved
                if count == 2:
                    break
                counts = _counts(kernel)
        return best


def _divide(cover: Cover, members: set[Cube], divisor: Cover) -> list[Cube]:
    """Weak division: the cubes whose product with every cube of `divisor` is in the cover. Exact from two cubes up."""
    longest = max(divisor, key=int.bit_count)
    quotient = [cube ^ longest for cube in cover if cube & longest == longest]
    for part in divisor:
        if len(quotient) < 2:
            break
        if part != longest:
            quotient = [cube for cube in quotient if cube | part in members and not cube & part]
    return quotient


def _literals(cover: Cover) -> int:
    return sum(map(int.bit_count, cover))
