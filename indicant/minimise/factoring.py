"""Algebraic factoring of a sum of products by its kernels (Brayton and McMullen, 1982).

A kernel is a quotient of the cover by a cube, its co-kernel, such that no literal is common to all of its cubes.

A cube is an int with a 16-bit field for each literal, 1 where the cube has it. Bitwise operators then act as set
operations, and one `sum` over a cover counts every literal at once.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import and_

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, OR, TRUE, Expr, join

Cube = int
Cover = Sequence[Cube]

MAX_CUBES = 0xFFFF
_EMPTY_CUBE = 0
_FIELD = 16
_MAX_DEPTH = 40
_WORTH_REMEMBERING = range(16, 1024)  # cubes: shorter covers are quick to divide, and longer ones take much memory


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
    """Factors covers, remembering those it has seen. `breadth` is how many literals are searched for kernels.

    >>> from indicant.minimise.expr import show
    >>> a, b, c, d = 0, 2, 4, 6
    >>> cover = [cube_of(literals) for literals in ([a, c], [a, d], [b, c], [b, d])]
    >>> show(Factoring(Budget(100), breadth=2).factor(cover))
    '(a | b) & (c | d)'
    """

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
            self.known[key] = TRUE if _EMPTY_CUBE in key else self._factor(cover, depth + 1)
        return self.known[key]

    def _factor(self, cover: Cover, depth: int) -> Expr:
        """Write the cover as `quotient * divisor + remainder`, factor the first two, and go on with the remainder."""
        terms: list[Expr] = []
        while len(cover) > 1 and depth < _MAX_DEPTH:
            if common := reduce(and_, cover):
                terms.append(join(AND, [product(common), self.factor([cube ^ common for cube in cover], depth)]))
                return join(OR, terms)
            self.budget.left -= 1 + len(cover) // 8
            if len(cover) == 2:
                break
            search = _remembered_division if len(cover) in _WORTH_REMEMBERING else _best_division
            division, steps = search(tuple(cover), self.breadth)
            self.budget.left -= steps
            if division is None:
                break
            quotient, divisor = division
            terms.append(join(AND, [self.factor(quotient, depth), self.factor(divisor, depth)]))
            covered = {q | d for q in quotient for d in divisor}
            cover = [cube for cube in cover if cube not in covered]
        return join(OR, [*terms, *map(product, cover)])


def _best_division(cover: Cover, breadth: int) -> tuple[tuple[Cover, Cover] | None, int]:
    """The product of two covers that saves most literals, among the kernels below the commonest literals.

    Returns:
        The quotient and the divisor, if any saves a literal, and the steps that the search takes.
    """
    members = set(cover)
    best, most_saved, steps = None, 0, 0
    divisor: Cover
    for kernel, cokernel, is_outermost in _kernels(cover, breadth):
        steps += 1 + len(cover) // 32
        quotient = _divide(cover, members, kernel)
        if len(quotient) > 1:
            divisor = _divide(cover, members, quotient)  # dividing back can find more than the kernel
        elif is_outermost:
            quotient, divisor = [cokernel], kernel
        else:
            continue
        saved = (len(divisor) - 1) * _literal_count(quotient) + (len(quotient) - 1) * _literal_count(divisor)
        if saved > most_saved:
            best, most_saved = (quotient, divisor), saved
    return best, steps


# Similar rules have covers in common. The steps are charged each time, so results do not depend on what came before.
_remembered_division = lru_cache(maxsize=4096)(_best_division)


def _kernels(cover: Cover, breadth: int) -> Iterator[tuple[Cover, Cube, bool]]:
    """Kernels, each with its co-kernel and whether it lies directly below the cover.

    Each descent divides by the next commonest literal of the cover, and then by the commonest of each kernel.
    """
    seen: set[Cube] = set()
    unused_counts = _counts(cover)
    for _ in range(breadth):
        counts, kernel, cokernel = unused_counts, cover, _EMPTY_CUBE
        while (count := max(counts)) > 1:
            literal = counts.index(count)
            counts[literal] = 0  # so that the next descent starts elsewhere
            bit = 1 << _FIELD * literal
            multiples = [cube for cube in kernel if cube & bit]
            common = reduce(and_, multiples)
            cokernel |= common
            if cokernel in seen:
                break
            seen.add(cokernel)
            kernel = [cube ^ common for cube in multiples]
            yield kernel, cokernel, cokernel == common
            if count == 2:  # a kernel of two cubes has none below it
                break
            counts = _counts(kernel)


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


def _literal_count(cover: Cover) -> int:
    return sum(map(int.bit_count, cover))
