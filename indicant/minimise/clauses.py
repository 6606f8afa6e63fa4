"""Expressions in a SAT solver, whose literals are numbers from 1 up that a minus sign negates."""

from __future__ import annotations

from typing import Any

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, Expr

_CONFLICTS = 200


class Clauses:
    """An incremental SAT solver that is told expressions. Close it after use."""

    def __init__(self, budget: Budget) -> None:
        from pysat.solvers import Solver

        self.solver: Any = Solver(name="minisat22")
        self.budget = budget
        self.variable_count = 0
        self._gates: dict[tuple[int, ...], int] = {}
        self.inputs: dict[int, int] = {}

    def close(self) -> None:
        self.solver.delete()

    def _fresh(self) -> int:
        self.variable_count += 1
        return self.variable_count

    def input(self, variable: int) -> int:
        if variable not in self.inputs:
            self.inputs[variable] = self._fresh()
        return self.inputs[variable]

    def all_of(self, operands: list[int]) -> int:
        """The solver's literal for the conjunction of its literals (Tseitin's encoding)."""
        if len(operands) == 1:
            return operands[0]
        key = tuple(sorted(operands))
        gate = self._gates.get(key)
        if gate is None:
            gate = self._gates[key] = self._fresh()
            self.solver.append_formula([*([-gate, x] for x in key), [gate, *(-x for x in key)]])
            self.budget.left -= len(key)
        return gate

    def any_of(self, operands: list[int]) -> int:
        return -self.all_of([-operand for operand in operands])

    def of(self, expr: Expr) -> int:
        if isinstance(expr, int):
            return -self.input(expr >> 1) if expr & 1 else self.input(expr >> 1)
        operator, _, operands = expr
        if operator == AND:
            return self.all_of([self.of(operand) for operand in operands])
        return self.any_of([self.of(operand) for operand in operands])

    def possible(self, assumptions: list[int]) -> bool | None:
        """Whether the literals can all hold; None if that is too hard to tell."""
        self.solver.conf_budget(_CONFLICTS)
        # Expecting an interrupt keeps PySAT from taking Ctrl-C away from Python.
        answer: bool | None = self.solver.solve_limited(assumptions, expect_interrupt=True)
        self.budget.left -= 4 + (self.variable_count // 64) + (4 * _CONFLICTS if answer is None else 0)
        return answer
