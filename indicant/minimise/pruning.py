"""Redundancy removal by SAT, for expressions whose decision diagrams are too large."""

from __future__ import annotations

from typing import Any

from indicant.minimise.budget import Budget
from indicant.minimise.expr import AND, FALSE, TRUE, Expr, join

_CONFLICTS = 200


class Clauses:
    """An incremental SAT solver that is told expressions. Close it after use."""

    def __init__(self, budget: Budget) -> None:
        from pysat.solvers import Solver

        self.solver: Any = Solver(name="minisat22")
        self.budget = budget
        self.count = 0
        self._gates: dict[tuple[int, ...], int] = {}
        self.inputs: dict[int, int] = {}

    def close(self) -> None:
        self.solver.delete()

    def fresh(self) -> int:
        self.count += 1
        return self.count

    def input(self, variable: int) -> int:
        return self.inputs.get(variable) or self.inputs.setdefault(variable, self.fresh())

    def all_of(self, operands: list[int]) -> int:
        """The solver's literal for the conjunction of its literals (Tseitin's encoding)."""
        if len(operands) == 1:
            return operands[0]
        key = tuple(sorted(operands))
        gate = self._gates.get(key)
        if gate is None:
            gate = self._gates[key] = self.fresh()
            self.solver.append_formula([*([-gate, x] for x in key), [gate, *(-x for x in key)]])
            self.budget.left -= len(key)
        return gate

    def of(self, expr: Expr) -> int:
        if isinstance(expr, int):
            return -self.input(expr >> 1) if expr & 1 else self.input(expr >> 1)
        sign = 1 if expr[0] == AND else -1
        return sign * self.all_of([sign * self.of(operand) for operand in expr[2]])

    def possible(self, assumptions: list[int]) -> bool | None:
        """Whether the literals can all hold; None if that is too hard to tell."""
        self.solver.conf_budget(_CONFLICTS)
        # Expecting an interrupt keeps PySAT from taking Ctrl-C away from Python.
        answer: bool | None = self.solver.solve_limited(assumptions, expect_interrupt=True)
        self.budget.left -= 4 + (self.count >> 6) + (4 * _CONFLICTS if answer is None else 0)
        return answer


def prune(expr: Expr, care: Expr, budget: Budget) -> Expr:
    """Drop every operand that can never decide its gate while the rest of the tree lets that gate through."""
    clauses = Clauses(budget)

    def pruned(gate: Expr, context: list[int]) -> Expr:
        if isinstance(gate, int) or budget.spent:
            return gate
        sign = 1 if gate[0] == AND else -1
        operands = list(gate[2])
        passing = [sign * clauses.of(operand) for operand in operands]
        # One literal for all that follows an operand, and one for all that precedes it, keep a wide gate linear.
        after = [always]
        for literal in reversed(passing[1:]):
            after.append(clauses.all_of([literal, after[-1]]))
        before = always
        for index, operand in enumerate(operands):
            inner = [*context, before, after.pop()]
            if not budget.spent and clauses.possible([*inner, -passing[index]]) is False:
                operands[index] = TRUE if gate[0] == AND else FALSE
                continue
            operands[index] = pruned(operand, inner)
            before = clauses.all_of([before, sign * clauses.of(operands[index])])
        return join(gate[0], operands)

    try:
        always = clauses.of(care)
        clauses.solver.add_clause([always])
        for constant, sign in ((FALSE, 1), (TRUE, -1)):
            if clauses.possible([sign * clauses.of(expr)]) is False:
                return constant
        return pruned(expr, [])
    finally:
        clauses.close()
