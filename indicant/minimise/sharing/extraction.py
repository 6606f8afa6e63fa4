"""Extraction of common divisors of one or two cubes (Rajski and Vasudevamurthy's "fast extract").

Two cubes `B x` and `B y` of one sum have the divisor `x + y`. They are found by hashing each cube without one or
two of its literals, so pairs of cubes are never compared.
"""

from __future__ import annotations

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import combinations

from indicant.minimise.expr import AND, OR, Expr, join, literals, variables
from indicant.minimise.sharing.network import Equations

_MAX_PARTNERS = 48
_MAX_CUBE = 48

_Part = tuple[int, ...]
_Divisor = tuple[_Part, _Part]
"""The sum of two parts. The product `x y` is filed under its negation, `!x + !y`."""
_Occurrence = tuple[int, int]
"""Two cubes that a divisor joins; or one cube twice, where it holds the negation."""


def extract(equations: Equations) -> Equations:
    """Give a variable to each divisor that costs nothing or saves literals, the most valuable first."""
    return _Extraction(equations).run()


class _Extraction:
    def __init__(self, equations: Equations) -> None:
        self.inputs = equations.inputs
        self.next_variable = equations.next_variable
        generator = random.Random(0)
        self.hashes: defaultdict[int, int] = defaultdict(lambda: generator.getrandbits(60))
        self.cubes: list[_Part | None] = []
        self.owners: list[int] = []
        self.sums: dict[int, list[int]] = {}
        self.bases: dict[int, list[tuple[int, _Part]]] = {}
        self.occurrences: dict[_Divisor, list[_Occurrence]] = {}
        self.estimates: dict[_Divisor, int] = {}  # never below the true gain, since only additions are counted
        self.raised: dict[_Divisor, None] = {}
        self._hoisted: dict[Expr, int] = {}
        uses = Counter(x >> 1 for expr in (*equations.entries.values(), *equations.outputs) for x in literals(expr))
        self.lonely = {variable for variable, count in uses.items() if count == 1}
        for variable, expr in equations.entries.items():
            self._define(variable, expr)
        self.outputs: list[Expr] = [self._literal(expr) for expr in equations.outputs]

    def _fresh(self) -> int:
        self.next_variable += 1
        return self.next_variable - 1

    def _literal(self, expr: Expr) -> int:
        if isinstance(expr, int):
            return expr
        if expr not in self._hoisted:
            self._hoisted[expr] = variable = self._fresh()
            self._define(variable, expr)
        return 2 * self._hoisted[expr]

    def _define(self, variable: int, expr: Expr) -> None:
        self.sums[variable] = []
        for term in _operands(expr, OR):
            self._add(variable, map(self._literal, _operands(term, AND)))

    def _add(self, owner: int, members: Iterable[int]) -> None:
        cube = tuple(sorted(set(members)))
        index = len(self.cubes)
        self.cubes.append(cube)
        self.owners.append(owner)
        self.sums[owner].append(index)
        hashes, cubes = self.hashes, self.cubes
        whole = hashes[-owner] + sum(map(hashes.__getitem__, cube))
        shared = [literal for literal in cube if literal >> 1 not in self.lonely][:_MAX_CUBE]
        for part in (*combinations(shared, 1), *combinations(shared, 2)):
            base = whole - hashes[part[0]]
            if len(part) == 2:
                base -= hashes[part[1]]
                self._note(((part[0] ^ 1,), (part[1] ^ 1,)), (index, index), 1)
            partners = self.bases.get(base)
            if partners is None:
                self.bases[base] = [(index, part)]
                continue
            partners[:] = [partner for partner in partners[-_MAX_PARTNERS:] if cubes[partner[0]] is not None]
            for other, rest in partners:
                if part[0] not in rest and part[-1] not in rest:
                    self._note((part, rest) if part < rest else (rest, part), (index, other), len(cube) + len(rest) - 1)
            partners.append((index, part))

    def _note(self, divisor: _Divisor, occurrence: _Occurrence, saved: int) -> None:
        if divisor in self.occurrences:
            self.occurrences[divisor].append(occurrence)
            self.estimates[divisor] += saved
            self.raised[divisor] = None
        else:
            self.occurrences[divisor] = [occurrence]
            self.estimates[divisor] = saved - len(divisor[0]) - len(divisor[1])

    def _gain(self, divisor: _Divisor) -> int:
        """Drop the occurrences whose cubes are gone, and count what the others save."""
        gain = -len(divisor[0]) - len(divisor[1])
        alive = []
        for first, second in self.occurrences[divisor]:
            one, other = self.cubes[first], self.cubes[second]
            if one is not None and other is not None:
                alive.append((first, second))
                gain += 1 if first == second else (len(one) + len(other) + len(divisor[0]) + len(divisor[1])) // 2 - 1
        self.occurrences[divisor], self.estimates[divisor] = alive, gain
        return gain

    def run(self) -> Equations:
        heap: list[tuple[int, int, _Divisor]] = []
        while True:
            for divisor in self.raised:
                heapq.heappush(heap, (-self.estimates[divisor], len(divisor[0]) + len(divisor[1]), divisor))
            self.raised.clear()
            if not heap or heap[0][0] > 0:
                break
            promised, _, divisor = heapq.heappop(heap)
            if self.estimates[divisor] != -promised:
                continue
            gain = self._gain(divisor)
            # A divisor with one occurrence is only a way to factor, which the minimiser does better.
            if len(self.occurrences[divisor]) > 1:
                if gain < -promised:
                    self.raised[divisor] = None
                else:
                    self._extract(divisor)
        sums = {
            variable: join(OR, [join(AND, cube) for i in members if (cube := self.cubes[i]) is not None])
            for variable, members in self.sums.items()
        }
        order = TopologicalSorter({variable: variables(expr) for variable, expr in sums.items()}).static_order()
        return Equations(
            self.inputs, {variable: sums[variable] for variable in order if variable in sums}, self.outputs
        )

    def _extract(self, divisor: _Divisor) -> None:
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
        self._gain(divisor)
        for owner, kept in replacements:
            self._add(owner, kept)
        self._define(variable, join(OR, [join(AND, part) for part in divisor]))


def _operands(expr: Expr, operator: int) -> tuple[Expr, ...]:
    return expr[2] if not isinstance(expr, int) and expr[0] == operator else (expr,)
