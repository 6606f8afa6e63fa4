"""Resynthesis: every part of an expression is derived afresh, under the don't-cares that its context gives.

This is law C2 made general: what stands beside a subform may be taken as unmarked inside it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, FALSE, TRUE, Expr, join, negate, size
from indicant.minimise.factoring import Factoring
from indicant.minimise.functions import Functions, TooLarge, halves

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as Function

_MAX_DEPTH = 120
_RATIO = 3


class Settings(NamedTuple):
    breadth: int
    """How many literals the factoring searches for kernels."""
    rivals: int
    """Down to this depth, candidates are refined before they are compared."""
    rival_size: int
    """Above this many literals, only the smallest candidate is refined."""
    orders: int
    """How many variable orders are tried."""
    sweeps: int
    """How often a result is resynthesised again while it shrinks."""
    steps: int
    """The budget of an expression, for each of its literals."""
    max_nodes: int
    max_cubes: int


class Resynthesis:
    def __init__(self, budget: Budget, settings: Settings) -> None:
        self.budget = budget
        self.settings = settings
        self.functions = Functions(budget, settings.max_nodes)
        self.factoring = Factoring(budget, settings.breadth)
        self.skipped = False
        """Whether a part was passed over because its diagram was too large."""
        self._best: dict[tuple[Function, Function], Expr] = {}

    def derive(self, on: Function, off: Function, max_cubes: int) -> list[Expr]:
        """The factored covers of a function and of its negation, unless one has far more cubes than the other."""
        positive = self.functions.cover(on, ~off, max_cubes)
        negative = self.functions.cover(off, ~on, min(max_cubes, _RATIO * len(positive) + 4) if positive else max_cubes)
        derived = []
        if positive is not None and not (negative and len(positive) > _RATIO * len(negative) + 4):
            derived.append(self.factoring.factor(positive))
        if negative is not None:
            derived.append(negate(self.factoring.factor(negative)))
        return derived

    def best_of(self, candidates: list[Expr], care: Function) -> Expr:
        """Refine equivalent candidates, and go on with the smallest for as long as it shrinks."""
        best = self._contest(candidates, care, 0)
        for _ in range(self.settings.sweeps):
            again = self._refine(best, care, 0)
            if size(again) >= size(best):
                break
            best = again
        return best

    def _contest(self, candidates: list[Expr], care: Function, depth: int) -> Expr:
        first, *rivals = sorted(candidates, key=size)
        best = self._refine(first, care, depth)
        if depth < self.settings.rivals and size(first) <= self.settings.rival_size:
            for rival in rivals:
                if size(rival) <= 1.5 * size(first):
                    best = min(best, self._refine(rival, care, depth), key=size)
        return best

    def _improve(self, expr: Expr, care: Function, depth: int) -> Expr:
        """An expression that is no larger, and agrees with `expr` wherever `care` holds."""
        function = self.functions.of(expr)
        on, off = function & care, function.imp_strict(care)
        if not on.satisfiable():
            return FALSE
        if not off.satisfiable():
            return TRUE
        if isinstance(expr, int) or self.budget.left < 0 or depth > _MAX_DEPTH:
            return expr
        self.budget.left -= 4
        if expr[1] <= 2:
            return self._refine(expr, care, depth)
        known = self._best.get((on, off))
        if known is not None and size(known) < expr[1]:
            return known
        fresh = self.derive(on, off, min(2 * expr[1] + 8, self.settings.max_cubes)) if known is None else []
        best = self._best[on, off] = self._contest([expr, *fresh], care, depth)
        return best

    def _refine(self, expr: Expr, care: Function, depth: int) -> Expr:
        """Improve each half of a gate's operands, where the other half leaves the gate open."""
        if isinstance(expr, int) or not expr[1]:
            return expr
        operator = expr[0]
        parts = [join(operator, half) for half in halves(expr[2])]
        for index in (1, 0):
            try:
                other = self.functions.of(parts[1 - index])
                context = care & other if operator == AND else other.imp_strict(care)
                if expr[1] > 24:
                    self.functions.checked(context)
                parts[index] = self._improve(parts[index], context, depth + 1)
            except (TooLarge, MemoryError):
                self.skipped = True
        return join(operator, parts)
