"""Expressions as binary decision diagrams, and irredundant covers of them (Minato and Morreale)."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, Expr
from indicant.minimise.factoring import Cube, cube_of
from indicant.runtime.diagrams import new_manager

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as Function
    from oxidd.bcdd import BCDDManager

MAX_VARIABLES = 160
_CAPACITY = 1 << 21
_CUBES = [cube_of([literal]) for literal in range(2 * MAX_VARIABLES)]

# A cover as the recursion found it: its function, its number of cubes, the top variable, and the covers of the cubes
# that have that variable's negation, the variable, or neither. Cubes are listed only once they are known to be few.
_Plan = tuple[Any, int, int, Any, Any, Any]


class TooLarge(Exception):
    """A diagram has outgrown its limit."""


@cache
def _manager() -> tuple[BCDDManager, list[Function]]:
    manager = new_manager(_CAPACITY, 1 << 16)
    return manager, [f for v in manager.add_vars(MAX_VARIABLES) for f in (manager.var(v), manager.not_var(v))]


class Functions:
    """The functions of one problem, whose variables are numbered in the order that the diagrams are to have."""

    def __init__(self, budget: Budget, max_nodes: int) -> None:
        self.manager, self.literals = _manager()
        self.true, self.false = self.manager.true(), self.manager.false()
        self.budget = budget
        self.max_nodes = max_nodes
        self._known: dict[Expr, Function] = {}
        self._plans: dict[tuple[Function, Function], _Plan] = {}
        self._everything: _Plan = (self.true, 1, -1, None, None, None)

    def checked(self, function: Function) -> Function:
        """Charge for a diagram by its own size, which unlike the manager's fill does not depend on earlier work."""
        nodes = function.node_count()
        self.budget.left -= nodes >> 6
        if nodes > self.max_nodes:
            raise TooLarge
        if self.manager.approx_num_inner_nodes() > _CAPACITY // 2:
            self.manager.gc()
        return function

    def of(self, expr: Expr) -> Function:
        if isinstance(expr, int):
            return self.literals[expr]
        function = self._known.get(expr)
        if function is None:
            operands = expr[2]
            self.budget.left -= len(operands) >> 1
            if len(operands) > 8 and expr[1] > len(operands):  # in halves, so that a blow-up is seen early
                parts = [self._of_all(expr[0], half) for half in halves(operands)]
            else:
                parts = [self.literals[x] if isinstance(x, int) else self.of(x) for x in reversed(operands)]
            function = self.true if expr[0] == AND else self.false
            for part in parts:
                function = function & part if expr[0] == AND else function | part
                if expr[1] > 24 and expr[1] > len(operands):
                    self.checked(function)
            self._known[expr] = function
        return function

    def _of_all(self, operator: int, operands: tuple[Expr, ...]) -> Function:
        return self.of((operator, sum(1 if isinstance(x, int) else x[1] for x in operands), operands))

    def has_cover(self, lower: Function, upper: Function, max_cubes: int) -> bool:
        planned = len(self._plans)
        try:
            return not lower.satisfiable() or bool(self._plan(lower, upper, max_cubes))
        except TooLarge:
            return False
        finally:
            self.budget.left -= len(self._plans) - planned

    def cover(self, lower: Function, upper: Function, max_cubes: int) -> list[Cube] | None:
        """Prime cubes, none redundant, whose sum lies between `lower` and `upper`. None if there are too many."""
        if not self.has_cover(lower, upper, max_cubes):
            return None
        cubes: list[Cube] = []
        stack = [(self._plan(lower, upper, max_cubes), 0)] if lower.satisfiable() else []
        while stack:
            (_, _, variable, without, with_it, free), path = stack.pop()
            if variable < 0:
                cubes.append(path)
                continue
            if free:
                stack.append((free, path))
            if with_it:
                stack.append((with_it, path | _CUBES[2 * variable]))
            if without:
                stack.append((without, path | _CUBES[2 * variable + 1]))
        return cubes

    def _plan(self, lower: Any, upper: Any, max_cubes: int) -> _Plan:
        """`lower` must not be false. Callers test that, since most calls would otherwise do nothing else."""
        if upper.valid():
            return self._everything
        plan = self._plans.get((lower, upper))
        if plan is None:
            lower_top, upper_top = lower.node_var(), upper.node_var()
            top = lower_top if lower_top < upper_top else upper_top
            lower1, lower0 = lower.cofactors() if lower_top == top else (lower, lower)
            upper1, upper0 = upper.cofactors() if upper_top == top else (upper, upper)
            without = with_it = free = None
            function, count = self.false, 0
            if (needed := upper1.imp_strict(lower0)).satisfiable():
                without = self._plan(needed, upper0, max_cubes)
                lower0, function, count = (
                    without[0].imp_strict(lower0),
                    self.literals[2 * top + 1] & without[0],
                    without[1],
                )
            if (needed := upper0.imp_strict(lower1)).satisfiable():
                with_it = self._plan(needed, upper1, max_cubes - count)
                lower1, count = with_it[0].imp_strict(lower1), count + with_it[1]
                function = self.literals[2 * top].ite(with_it[0], function)
            if (needed := lower0 | lower1).satisfiable():
                free = self._plan(needed, upper0 & upper1, max_cubes - count)
                function, count = function | free[0], count + free[1]
            plan = self._plans[lower, upper] = (function, count, top, without, with_it, free)
        if plan[1] > max_cubes:
            raise TooLarge
        return plan


def halves(operands: tuple[Expr, ...]) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    middle = len(operands) // 2
    return operands[:middle], operands[middle:]
