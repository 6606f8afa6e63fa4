"""Expressions as binary decision diagrams (Bryant, 1986), under a limit on their size."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, Expr, halves, size
from indicant.runtime.diagrams import new_manager

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as BDD
    from oxidd.bcdd import BCDDManager

MAX_VARIABLES = 160
SAFE_LITERALS = 24  # the diagram of an expression this short is not worth measuring
_WIDE_GATE = 8
_CAPACITY = 1 << 21


class TooLarge(Exception):
    """A diagram or a cover has outgrown its limit."""


@cache
def _manager() -> tuple[BCDDManager, list[BDD]]:
    """The one manager of this process, and the diagram of each literal."""
    manager = new_manager(_CAPACITY, 1 << 16)
    return manager, [f for v in manager.add_vars(MAX_VARIABLES) for f in (manager.var(v), manager.not_var(v))]


class Diagrams:
    """The diagrams of one problem. Variable 0 is at the top, so renaming the variables is what picks an order."""

    def __init__(self, budget: Budget, max_nodes: int) -> None:
        self.manager, self.literals = _manager()
        self.true, self.false = self.manager.true(), self.manager.false()
        self.budget = budget
        self.max_nodes = max_nodes
        self._known: dict[Expr, BDD] = {}

    def checked(self, function: BDD) -> BDD:
        """Charge for a diagram by its own size, which unlike the manager's fill does not depend on earlier work."""
        nodes = function.node_count()
        self.budget.left -= nodes // 64
        if nodes > self.max_nodes:
            raise TooLarge
        if self.manager.approx_num_inner_nodes() > _CAPACITY // 2:
            self.manager.gc()
        return function

    def of(self, expr: Expr) -> BDD:
        if isinstance(expr, int):
            return self.literals[expr]
        function = self._known.get(expr)
        if function is None:
            operator, literal_count, operands = expr
            self.budget.left -= len(operands) // 2
            is_nested = literal_count > len(operands)  # a gate of bare literals cannot blow up
            if is_nested and len(operands) > _WIDE_GATE:  # in halves, so that a blow-up is seen early
                parts = [self.of((operator, sum(map(size, half)), half)) for half in halves(operands)]
            else:
                parts = [self.literals[x] if isinstance(x, int) else self.of(x) for x in reversed(operands)]
            function = self.true if operator == AND else self.false
            for part in parts:
                function = function & part if operator == AND else function | part
                if is_nested and literal_count > SAFE_LITERALS:
                    self.checked(function)
            self._known[expr] = function
        return function
