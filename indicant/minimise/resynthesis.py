"""Resynthesis: every part of an expression is derived afresh, under the don't-cares that its context gives.

This is law C2 made general: what stands beside a subform may be taken as unmarked inside it.
In a circuit's terms, these are observability don't-cares.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from indicant.minimise.budget import Budget
from indicant.minimise.covers import Covers
from indicant.minimise.diagrams import SAFE_LITERALS, Diagrams, TooLarge
from indicant.minimise.expr import AND, FALSE, TRUE, Expr, halves, join, negate, size
from indicant.minimise.factoring import Cover, Factoring

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as BDD

_MAX_DEPTH = 120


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
    """The largest diagram that is worked on."""
    max_cubes: int
    """The longest cover that is factored."""


class Resynthesis:
    """Works from the root down: `_improve` weighs a part against its factored covers, and `_refine` enters it.

    A function with don't-cares is given by its on-set and its off-set. Their union is the care set.
    """

    def __init__(self, budget: Budget, settings: Settings) -> None:
        self.budget = budget
        self.settings = settings
        self.diagrams = Diagrams(budget, settings.max_nodes)
        self.covers = Covers(self.diagrams)
        self.factoring = Factoring(budget, settings.breadth)
        self.skipped = False
        """Whether a part was passed over because its diagram was too large."""
        self._best: dict[tuple[BDD, BDD], Expr] = {}

    def factored_covers(self, on: BDD, off: BDD, max_cubes: int) -> list[Expr]:
        """A function from its own cover and from its negation's, unless one has far more cubes than the other."""
        positive = self.covers.between(on, ~off, max_cubes)
        if positive:
            max_cubes = min(max_cubes, _longest_rival(positive))
        negative = self.covers.between(off, ~on, max_cubes)
        if positive and negative and len(positive) > _longest_rival(negative):
            positive = None
        candidates = []
        if positive is not None:
            candidates.append(self.factoring.factor(positive))
        if negative is not None:
            candidates.append(negate(self.factoring.factor(negative)))
        return candidates

    def best_of(self, candidates: list[Expr], care: BDD) -> Expr:
        """Refine equivalent candidates, and go on with the smallest for as long as it shrinks."""
        best = self._smallest_refined(candidates, care, 0)
        for _ in range(self.settings.sweeps):
            again = self._refine(best, care, 0)
            if size(again) >= size(best):
                break
            best = again
        return best

    def _smallest_refined(self, candidates: list[Expr], care: BDD, depth: int) -> Expr:
        """Refine the smallest candidate. Near the root, where the choice matters most, refine its close rivals too."""
        smallest, *rivals = sorted(candidates, key=size)
        best = self._refine(smallest, care, depth)
        if depth < self.settings.rivals and size(smallest) <= self.settings.rival_size:
            for rival in rivals:
                if size(rival) <= 1.5 * size(smallest):
                    best = min(best, self._refine(rival, care, depth), key=size)
        return best

    def _improve(self, expr: Expr, care: BDD, depth: int) -> Expr:
        """An expression that is no larger, and agrees with `expr` wherever `care` holds."""
        function = self.diagrams.of(expr)
        on, off = function & care, function.imp_strict(care)
        if not on.satisfiable():
            return FALSE
        if not off.satisfiable():
            return TRUE
        if isinstance(expr, int) or self.budget.spent or depth > _MAX_DEPTH:
            return expr
        self.budget.left -= 4
        _, literal_count, _ = expr
        if literal_count <= 2:
            return self._refine(expr, care, depth)
        known = self._best.get((on, off))
        if known is not None and size(known) < literal_count:
            return known
        candidates: list[Expr] = [expr]
        if known is None:
            candidates += self.factored_covers(on, off, min(2 * literal_count + 8, self.settings.max_cubes))
        best = self._best[on, off] = self._smallest_refined(candidates, care, depth)
        return best

    def _refine(self, expr: Expr, care: BDD, depth: int) -> Expr:
        """Improve each half of a gate's operands, where the other half leaves the gate open."""
        if isinstance(expr, int):
            return expr
        operator, literal_count, operands = expr
        if not literal_count:
            return expr
        parts = [join(operator, half) for half in halves(operands)]
        for this, other in ((1, 0), (0, 1)):
            try:
                beside = self.diagrams.of(parts[other])
                observable = care & beside if operator == AND else beside.imp_strict(care)
                if literal_count > SAFE_LITERALS:
                    self.diagrams.checked(observable)
                parts[this] = self._improve(parts[this], observable, depth + 1)
            except (TooLarge, MemoryError):
                self.skipped = True
        return join(operator, parts)


def _longest_rival(cover: Cover) -> int:
    """How many cubes the opposite cover may have and still be worth factoring."""
    return 3 * len(cover) + 4
