"""How one expression is minimised: which variable orders are tried, and what is done when diagrams blow up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from indicant.minimise.budget import Budget
from indicant.minimise.expr import (
    AND,
    OR,
    TRUE,
    Expr,
    independent_groups,
    join,
    negate,
    rename,
    replace,
    size,
    variables,
)
from indicant.minimise.factoring import MAX_CUBES, Factoring, cube_of
from indicant.minimise.functions import MAX_VARIABLES, TooLarge, halves
from indicant.minimise.pruning import prune
from indicant.minimise.resynthesis import Resynthesis, Settings

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as Function

SETTINGS = {
    "normal": Settings(
        breadth=6, rivals=1, rival_size=150, orders=1, sweeps=0, steps=300, max_nodes=5_000, max_cubes=4_000
    ),
    "high": Settings(
        breadth=12, rivals=3, rival_size=300, orders=3, sweeps=3, steps=3_000, max_nodes=30_000, max_cubes=20_000
    ),
}
_BASE_LITERALS = 300  # even the smallest rule gets the budget of one this long
_MAX_LITERALS = 20_000  # and no rule gets more than one this long
_MANY_COMPARISONS = 20
_MAX_FACTORED = 1_000_000  # terms times distinct parts


class Problem(NamedTuple):
    """Variables are numbered from 0. Those from `usable` on occur in `care` alone, and stay out of the result."""

    expr: Expr
    care: Expr
    usable: int
    families: tuple[tuple[int, int], ...] = ()
    """If given, each variable's family and its rank there. A family belongs side by side in a diagram."""


class Solution(NamedTuple):
    expr: Expr
    limited: bool
    """Whether the budget cut the search short."""


@lru_cache(maxsize=4096)  # real rule sets repeat a few shapes under many names
def solve(problem: Problem, effort: str) -> Solution:
    if effort == "normal" and problem.families and len(variables(problem.expr)) > _MANY_COMPARISONS:
        # As in a decision tree, whose paths factor back into the tree. Covers of so many comparisons gain little more.
        factored = _factor_structure(problem.expr)
        if 2 * size(factored) < 5 * len(variables(factored)):
            pruned = prune(factored, problem.care, budget := Budget(_allowance(SETTINGS[effort], size(factored))))
            return Solution(pruned, budget.spent)
    is_wide = effort == "high" and not _is_sparse(problem.expr)
    search = _Search(SETTINGS["high" if is_wide else "normal"], size(problem.expr))
    expr = search.reduce(problem.expr, problem)
    if is_wide and not _is_read_once(expr):  # a wider search can be unlucky, and must never lose
        expr = min(expr, solve(problem, "normal").expr, key=size)
    if search.gave_up:
        expr = prune(expr, problem.care, Budget(search.allowance))
    return Solution(expr, search.gave_up or search.limited or search.budget.spent)


class _Search:
    def __init__(self, settings: Settings, literal_count: int) -> None:
        self.settings = settings
        self.allowance = _allowance(settings, literal_count)
        self.budget = Budget(self.allowance)
        self.gave_up = self.limited = False

    def reduce(self, expr: Expr, problem: Problem) -> Expr:
        if problem.care == TRUE:
            if isinstance(expr, int) or _is_read_once(expr):
                return expr
            groups = independent_groups(expr[2])
            if len(groups) > 1:
                return join(expr[0], [self.reduce(join(expr[0], group), problem) for group in groups])
        found: list[Expr] = []
        for order in _orders(expr, problem):
            if self.budget.spent or len(order) > MAX_VARIABLES:
                break
            with suppress(TooLarge, MemoryError):
                found.append(self._resynthesise(expr, problem, order, refine_input=not found))
            if len(found) == self.settings.orders or (found and _is_read_once(found[-1]) and problem.care == TRUE):
                break
        if found:
            return min(expr, *found, key=size)
        if isinstance(expr, int) or not expr[1]:
            self.gave_up = True
            return expr
        if not self.gave_up:
            self.gave_up = True
            return self.reduce(_factor_structure(expr), problem._replace(care=TRUE))
        if self.budget.spent:
            return expr
        plain = problem._replace(care=TRUE)
        return join(expr[0], [self.reduce(join(expr[0], half), plain) for half in halves(expr[2])])

    def _resynthesise(self, expr: Expr, problem: Problem, order: list[int], refine_input: bool) -> Expr:
        """Derive the function afresh, and refine the expression itself too if it is not far behind.

        The fresh result depends on the function alone. So a second pass over it finds it cached, and stops.
        """
        # A diagram that dwarfs the expression has long covers, which will not factor into anything shorter.
        max_nodes = min(self.settings.max_nodes, 500 + 15 * (size(expr) + size(problem.care)))
        resynthesis = Resynthesis(self.budget, self.settings._replace(max_nodes=max_nodes))
        functions = resynthesis.functions
        level = {variable: i for i, variable in enumerate(order)}
        best = given = rename(expr, level)
        function = functions.checked(functions.of(given))
        hidden = join(AND, [2 * level[variable] for variable in order if variable >= problem.usable])
        care = functions.checked(functions.of(rename(problem.care, level))).exists(functions.of(hidden))
        on, off = functions.checked(function & care), functions.checked(function.imp_strict(care))
        max_cubes = min(8 * size(expr) + 40, self.settings.max_cubes)
        if functions.has_cover(on, ~off, max_cubes) or functions.has_cover(off, ~on, max_cubes):
            best, cost, limited = _from_scratch(on, off, self.settings)
            self.budget.left -= cost
            self.limited |= limited
            refine_input &= size(best) != size(expr) < 2 * size(best) and not (care.valid() and _is_read_once(best))
        if refine_input:
            best = min(best, resynthesis.best_of([given], care), key=size)
        self.limited |= resynthesis.skipped
        return rename(best, order)


def _factor_structure(expr: Expr) -> Expr:
    """Factor each gate algebraically, with the gates two levels below it standing in as literals."""
    if isinstance(expr, int) or expr[1] == len(expr[2]):
        return expr
    if expr[0] == AND:
        return negate(_factor_structure(negate(expr)))
    terms = [(term,) if isinstance(term, int) else term[2] for term in expr[2]]
    uses = Counter(part for term in terms for part in set(term))
    numbers = {part: i for i, part in enumerate(dict.fromkeys(part for term in terms for part in term))}
    if len(terms) > MAX_CUBES or len(terms) * len(numbers) > _MAX_FACTORED or max(uses.values()) == 1:
        return join(OR, map(_factor_structure, expr[2]))
    cover = list(dict.fromkeys(cube_of(map(numbers.__getitem__, term)) for term in terms))
    parts = [_factor_structure(part) for part in numbers]
    return replace(Factoring(Budget(0), 1).factor(cover), parts.__getitem__)


def _is_read_once(expr: Expr) -> bool:
    """Without don't-cares, an expression that uses each variable once is as small as it can be."""
    return len(variables(expr)) == size(expr)


def _is_sparse(expr: Expr) -> bool:
    """Many variables, seldom repeated: there is little to gain, and diagrams are small only in the written order."""
    return (count := len(variables(expr))) > 16 and size(expr) < 3 * count


@lru_cache(maxsize=64)
def _from_scratch(on: Function, off: Function, settings: Settings) -> tuple[Expr, int, bool]:
    """An expression for the function, the work that it took, and whether more work might have helped."""
    resynthesis = Resynthesis(budget := Budget(0), settings)
    candidates = resynthesis.derive(on, off, settings.max_cubes)
    best = min(candidates, key=size)
    if on | off == resynthesis.functions.true and _is_read_once(best):
        return best, -budget.left, False
    allowance = _allowance(settings, size(best))
    budget.left += allowance
    return resynthesis.best_of(candidates, on | off), allowance - budget.left, budget.spent or resynthesis.skipped


def _orders(expr: Expr, problem: Problem) -> Iterator[list[int]]:
    """Variable orders. The first goes by name, which keeps related variables together and survives rewriting."""
    met = list(dict.fromkeys(variables(expr) + variables(problem.care)))
    for order in [met] if _is_sparse(expr) else [sorted(met), met, sorted(met, reverse=True)]:
        yield _by_family(order, problem)


def _by_family(order: list[int], problem: Problem) -> list[int]:
    if not problem.families:
        return order
    rank = {family: i for i, family in enumerate(dict.fromkeys(problem.families[v][0] for v in order))}
    return sorted(order, key=lambda v: (rank[problem.families[v][0]], problem.families[v][1], v))


def _allowance(settings: Settings, literal_count: int) -> int:
    return settings.steps * min(literal_count + _BASE_LITERALS, _MAX_LITERALS)
