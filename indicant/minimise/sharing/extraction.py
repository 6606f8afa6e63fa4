"""Extraction of common divisors of one or two cubes ("fast extract").

Rajski and Vasudevamurthy, "The testability-preserving concurrent decomposition and factorization of Boolean
expressions", 1992.

Two cubes `B x` and `B y` of one sum have the base `B` and the divisor `x + y`. They are found by hashing each cube
without one or two of its literals, so pairs of cubes are never compared.
"""

from __future__ import annotations

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import combinations

from indicant.minimise.expr import AND, OR, Expr, join, literals, operands_of, variables
from indicant.minimise.sharing.network import Equations

_MAX_PARTNERS = 48
_MAX_CUBE = 48

_Cube = tuple[int, ...]
_Divisor = tuple[_Cube, _Cube]
"""The sum of two cubes. The product `x y` is filed under its negation, `!x + !y`."""
_Occurrence = tuple[int, int]
"""The numbers of two cubes that a divisor joins; or one cube twice, where it holds the negation."""


def extract(equations: Equations) -> Equations:
    """Give a variable to each divisor that costs nothing or saves literals, the most valuable first."""
    return _Extraction(equations).run()


class _Extraction:
    """Every equation as a sum of cubes, and an index of their divisors that is kept up to date as cubes are added."""

    def __init__(self, equations: Equations) -> None:
        self.inputs = equations.inputs
        self.next_variable = equations.next_variable
        generator = random.Random(0)
        self.hashes: defaultdict[int, int] = defaultdict(lambda: generator.getrandbits(60))
        """A random number for each literal, and for each sum under its negated variable. A cube hashes to their sum."""
        self.cubes: list[_Cube | None] = []
        """None where a cube has been replaced."""
        self.owners: list[int] = []
        """For each cube, the variable whose sum it is in."""
        self.sums: dict[int, list[int]] = {}
        self.bases: dict[int, list[tuple[int, _Cube]]] = {}
        """By the hash of a base, the cubes that have it, and what else each has."""
        self.occurrences: dict[_Divisor, list[_Occurrence]] = {}
        self.estimates: dict[_Divisor, int] = {}
        """Never below the true gain, since only additions are counted."""
        self.to_queue: dict[_Divisor, None] = {}
        self._variable_of_gate: dict[Expr, int] = {}
        uses = Counter(x >> 1 for expr in (*equations.entries.values(), *equations.outputs) for x in literals(expr))
        self.used_once = {variable for variable, count in uses.items() if count == 1}
        for variable, expr in equations.entries.items():
            self._define(variable, expr)
        self.outputs: list[Expr] = [self._literal(expr) for expr in equations.outputs]

    def _fresh(self) -> int:
        self.next_variable += 1
        return self.next_variable - 1

    def _literal(self, expr: Expr) -> int:
        """A gate inside a cube gets a variable of its own, so that every equation has two levels."""
        if isinstance(expr, int):
            return expr
        if expr not in self._variable_of_gate:
            self._variable_of_gate[expr] = variable = self._fresh()
            self._define(variable, expr)
        return 2 * self._variable_of_gate[expr]

    def _define(self, variable: int, expr: Expr) -> None:
        self.sums[variable] = []
        for term in operands_of(expr, OR):
            self._add_cube(variable, map(self._literal, operands_of(term, AND)))

    def _add_cube(self, owner: int, members: Iterable[int]) -> None:
        """Add a cube to a sum, and note each divisor that it has alone or with an earlier cube."""
        cube = tuple(sorted(set(members)))
        index = len(self.cubes)
        self.cubes.append(cube)
        self.owners.append(owner)
        self.sums[owner].append(index)
        hashes, cubes = self.hashes, self.cubes
        whole = hashes[-owner] + sum(map(hashes.__getitem__, cube))
        shared = [literal for literal in cube if literal >> 1 not in self.used_once][:_MAX_CUBE]
        for part in (*combinations(shared, 1), *combinations(shared, 2)):
            first, last = part[0], part[-1]
            base = whole - hashes[first]
            if len(part) == 2:
                base -= hashes[last]
                self._note(((first ^ 1,), (last ^ 1,)), (index, index), saved=1)
            partners = self.bases.get(base)
            if partners is None:
                self.bases[base] = [(index, part)]
                continue
            partners[:] = [(other, rest) for other, rest in partners[-_MAX_PARTNERS:] if cubes[other] is not None]
            for other, rest in partners:
                if first not in rest and last not in rest:
                    divisor = (part, rest) if part < rest else (rest, part)
                    self._note(divisor, (index, other), saved=len(cube) + len(rest) - 1)
            partners.append((index, part))

    def _note(self, divisor: _Divisor, occurrence: _Occurrence, saved: int) -> None:
        if divisor in self.occurrences:
            self.occurrences[divisor].append(occurrence)
            self.estimates[divisor] += saved
            self.to_queue[divisor] = None
        else:
            self.occurrences[divisor] = [occurrence]
            self.estimates[divisor] = saved - _cost(divisor)

    def _gain(self, divisor: _Divisor) -> int:
        """Drop the occurrences whose cubes are gone, and count what the others save."""
        cost = _cost(divisor)
        gain = -cost
        alive = []
        for first, second in self.occurrences[divisor]:
            one, other = self.cubes[first], self.cubes[second]
            if one is not None and other is not None:
                alive.append((first, second))
                if first == second:
                    gain += 1
                else:  # two cubes give way to their base and one literal
                    base_size = (len(one) + len(other) - cost) // 2
                    gain += base_size + cost - 1
        self.occurrences[divisor], self.estimates[divisor] = alive, gain
        return gain

    def run(self) -> Equations:
        """Greedy, and lazy: a divisor's true gain is counted only once its estimate is the highest of all."""
        heap: list[tuple[int, int, _Divisor]] = []
        while True:
            for divisor in self.to_queue:
                heapq.heappush(heap, (-self.estimates[divisor], _cost(divisor), divisor))
            self.to_queue.clear()
            if not heap:
                break
            priority, _, divisor = heapq.heappop(heap)
            estimate = -priority
            if estimate < 0:
                break
            if estimate != self.estimates[divisor]:  # it was queued again since
                continue
            gain = self._gain(divisor)
            # A divisor with one occurrence is only a way to factor, which the minimiser does better.
            if len(self.occurrences[divisor]) > 1:
                if gain < estimate:
                    self.to_queue[divisor] = None
                else:
                    self._extract(divisor)
        return self._equations()

    def _equations(self) -> Equations:
        sums = {
            variable: join(OR, [join(AND, cube) for i in members if (cube := self.cubes[i]) is not None])
            for variable, members in self.sums.items()
        }
        order = TopologicalSorter({variable: variables(expr) for variable, expr in sums.items()}).static_order()
        return Equations(
            self.inputs, {variable: sums[variable] for variable in order if variable in sums}, self.outputs
        )

    def _extract(self, divisor: _Divisor) -> None:
        """Give the divisor a variable, and put that in each occurrence."""
        variable = self._fresh()
        replacements = []
        for first, second in self.occurrences[divisor]:
            one, other = self.cubes[first], self.cubes[second]
            if one is not None and other is not None:
                self.cubes[first] = self.cubes[second] = None
                if first == second:
                    kept = [*(x for x in one if (x ^ 1,) not in divisor), 2 * variable + 1]
                else:
                    kept = [*(x for x in one if x in other), 2 * variable]
                replacements.append((self.owners[first], kept))
        self._gain(divisor)  # forgets the occurrences that were just used
        for owner, kept in replacements:
            self._add_cube(owner, kept)
        self._define(variable, join(OR, [join(AND, part) for part in divisor]))


def _cost(divisor: _Divisor) -> int:
    """The literals that it takes to write the divisor down."""
    left, right = divisor
    return len(left) + len(right)
