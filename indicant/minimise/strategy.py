"""How one expression is minimised: which variable orders are tried, and what is done when diagrams blow up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from indicant.minimise.budget import Budget
from indicant.minimise.diagrams import MAX_VARIABLES, TooLarge
from indicant.minimise.expr import (
    AND,
    OR,
    TRUE,
    Expr,
    halves,
    independent_groups,
    is_read_once,
    join,
    negate,
    operands_of,
    positions,
    rename,
    replace,
    size,
    variables,
)
from indicant.minimise.factoring import MAX_CUBES, Factoring, cube_of
from indicant.minimise.pruning import prune
from indicant.minimise.resynthesis import Resynthesis, Settings

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as BDD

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
    """An expression with as few literals as can be found, equal to the problem's wherever its `care` holds.

    >>> from indicant.minimise.expr import show
    >>> a, b, c = 0, 2, 4
    >>> expr = join(OR, [join(AND, [a, b]), join(AND, [a, c])])
    >>> show(solve(Problem(expr, care=TRUE, usable=3), "normal").expr)
    'a & (b | c)'
    >>> show(solve(Problem(expr, care=a, usable=3), "normal").expr)
    'b | c'
    """
    if effort == "normal" and (solution := _solve_as_decision_tree(problem)):
        return solution
    is_wide = effort == "high" and not _is_sparse(problem.expr)
    search = _Search(SETTINGS["high" if is_wide else "normal"], size(problem.expr))
    expr = search.reduce(problem.expr, problem)
    if is_wide and not is_read_once(expr):  # a wider search can be unlucky, and must never lose
        expr = min(expr, solve(problem, "normal").expr, key=size)
    if search.gave_up:
        expr = prune(expr, problem.care, Budget(search.allowance))
    return Solution(expr, search.gave_up or search.limited or search.budget.spent)


def _solve_as_decision_tree(problem: Problem) -> Solution | None:
    """The paths of a decision tree factor back into the tree, and covers of so many comparisons gain little more."""
    if not problem.families or len(variables(problem.expr)) <= _MANY_COMPARISONS:
        return None
    factored = _factor_structure(problem.expr)
    if size(factored) >= 2.5 * len(variables(factored)):  # a tree has each test about twice, once for each branch
        return None
    budget = Budget(_allowance(SETTINGS["normal"], size(factored)))
    pruned = prune(factored, problem.care, budget)
    return Solution(pruned, budget.spent)


class _Search:
    """Resynthesis of one expression under one budget."""

    def __init__(self, settings: Settings, literal_count: int) -> None:
        self.settings = settings
        self.allowance = _allowance(settings, literal_count)
        self.budget = Budget(self.allowance)
        self.gave_up = False
        """Whether some expression could not be resynthesised as a whole, in any variable order."""
        self.limited = False
        """Whether a resynthesis left work undone."""

    def reduce(self, expr: Expr, problem: Problem) -> Expr:
        """`expr` is the problem's expression, or a part of it if the problem has no don't-cares."""
        if problem.care == TRUE:
            if isinstance(expr, int) or is_read_once(expr):
                return expr
            operator, _, operands = expr
            groups = independent_groups(operands)
            if len(groups) > 1:
                return join(operator, [self.reduce(join(operator, group), problem) for group in groups])
        if found := self._try_orders(expr, problem):
            return min(expr, *found, key=size)
        return self._reduce_in_parts(expr, problem._replace(care=TRUE))

    def _try_orders(self, expr: Expr, problem: Problem) -> list[Expr]:
        """A result for each variable order in which the diagrams stay small, up to as many as the settings ask for."""
        found: list[Expr] = []
        for order in _orders(expr, problem):
            if self.budget.spent or len(order) > MAX_VARIABLES:
                break
            with suppress(TooLarge, MemoryError):
                found.append(self._resynthesise(expr, problem, order, refine_input=not found))
            if len(found) == self.settings.orders or (found and is_read_once(found[-1]) and problem.care == TRUE):
                break
        return found

    def _reduce_in_parts(self, expr: Expr, problem: Problem) -> Expr:
        """After the first blow-up, factor the expression as it stands and try again. After any other, halve it."""
        is_first_failure = not self.gave_up
        self.gave_up = True
        if isinstance(expr, int) or size(expr) == 0:
            return expr
        if is_first_failure:
            return self.reduce(_factor_structure(expr), problem)
        if self.budget.spent:
            return expr
        operator, _, operands = expr
        return join(operator, [self.reduce(join(operator, half), problem) for half in halves(operands)])

    def _resynthesise(self, expr: Expr, problem: Problem, order: list[int], refine_input: bool) -> Expr:
        """Derive the function afresh, and refine the expression itself too if it is not far behind.

        The fresh result depends on the function alone. So a second pass over it finds it cached, and stops.
        """
        # A diagram that dwarfs the expression has long covers, which will not factor into anything shorter.
        max_nodes = min(self.settings.max_nodes, 500 + 15 * (size(expr) + size(problem.care)))
        resynthesis = Resynthesis(self.budget, self.settings._replace(max_nodes=max_nodes))
        diagrams, covers = resynthesis.diagrams, resynthesis.covers
        level = positions(order)
        best = given = rename(expr, level)
        function = diagrams.checked(diagrams.of(given))
        # A case matters if it can occur with any values of the variables that the result may not mention.
        hidden = join(AND, [2 * level[variable] for variable in order if variable >= problem.usable])
        care = diagrams.checked(diagrams.of(rename(problem.care, level))).exists(diagrams.of(hidden))
        on, off = diagrams.checked(function & care), diagrams.checked(function.imp_strict(care))
        max_cubes = cube_limit(expr, self.settings)
        if covers.exists(on, ~off, max_cubes) or covers.exists(off, ~on, max_cubes):
            best, steps, limited = _from_scratch(on, off, self.settings)
            self.budget.left -= steps
            self.limited |= limited
            is_smallest = care.valid() and is_read_once(best)
            if is_smallest or size(given) == size(best) or size(given) >= 2 * size(best):
                refine_input = False
        if refine_input:
            best = min(best, resynthesis.best_of([given], care), key=size)
        self.limited |= resynthesis.skipped
        return rename(best, order)


def cube_limit(expr: Expr, settings: Settings) -> int:
    """A cover with more cubes than this is unlikely to factor into anything shorter than the expression."""
    return min(8 * size(expr) + 40, settings.max_cubes)


def _factor_structure(expr: Expr) -> Expr:
    """Factor each gate algebraically, with the gates two levels below it standing in as literals."""
    if isinstance(expr, int):
        return expr
    operator, literal_count, operands = expr
    if literal_count == len(operands):
        return expr
    if operator == AND:
        return negate(_factor_structure(negate(expr)))
    terms = [operands_of(term, AND) for term in operands]
    uses = Counter(part for term in terms for part in set(term))
    numbers = {part: i for i, part in enumerate(dict.fromkeys(part for term in terms for part in term))}
    if len(terms) > MAX_CUBES or len(terms) * len(numbers) > _MAX_FACTORED or max(uses.values()) == 1:
        return join(OR, map(_factor_structure, operands))
    cover = list(dict.fromkeys(cube_of(map(numbers.__getitem__, term)) for term in terms))
    parts = [_factor_structure(part) for part in numbers]
    return replace(Factoring(Budget(0), breadth=1).factor(cover), parts.__getitem__)


def _is_sparse(expr: Expr) -> bool:
    """Many variables, seldom repeated: there is little to gain, and diagrams are small only in the written order."""
    return (count := len(variables(expr))) > 16 and size(expr) < 3 * count


@lru_cache(maxsize=64)
def _from_scratch(on: BDD, off: BDD, settings: Settings) -> tuple[Expr, int, bool]:
    """An expression for the function, the steps that it took, and whether more of them might have helped."""
    budget = Budget(0)  # overdrawn at first: the allowance depends on the size of the factored covers
    resynthesis = Resynthesis(budget, settings)
    candidates = resynthesis.factored_covers(on, off, settings.max_cubes)
    best, care = min(candidates, key=size), on | off
    if care.valid() and is_read_once(best):
        return best, -budget.left, False
    allowance = _allowance(settings, size(best))
    budget.left += allowance
    best = resynthesis.best_of(candidates, care)
    return best, allowance - budget.left, budget.spent or resynthesis.skipped


def _orders(expr: Expr, problem: Problem) -> Iterator[list[int]]:
    """Variable orders. The first goes by name, which keeps related variables together and survives rewriting."""
    as_written = list(dict.fromkeys(variables(expr) + variables(problem.care)))
    orders = [as_written] if _is_sparse(expr) else [sorted(as_written), as_written, sorted(as_written, reverse=True)]
    for order in orders:
        yield _by_family(order, problem.families) if problem.families else order


def _by_family(order: list[int], families: tuple[tuple[int, int], ...]) -> list[int]:
    """Gather each family, by rank, at the place of its first member."""
    members: dict[int, list[tuple[int, int]]] = {}
    for variable in order:
        family, rank = families[variable]
        members.setdefault(family, []).append((rank, variable))
    return [variable for ranked in members.values() for _, variable in sorted(ranked)]


def _allowance(settings: Settings, literal_count: int) -> int:
    return settings.steps * min(literal_count + _BASE_LITERALS, _MAX_LITERALS)
