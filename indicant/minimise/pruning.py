"""Redundancy removal by SAT, for expressions whose decision diagrams are too large."""

from __future__ import annotations

from contextlib import closing

from indicant.minimise.budget import Budget
from indicant.minimise.clauses import Clauses
from indicant.minimise.expr import AND, FALSE, TRUE, Expr, join


def prune(expr: Expr, care: Expr, budget: Budget) -> Expr:
    """Drop every operand that can never decide its gate while the rest of the tree lets that gate through.

    In a circuit's terms, this removes the wires whose stuck-at faults cannot be tested.

    >>> from indicant.minimise.expr import OR, show
    >>> a, not_a, b = 0, 1, 2
    >>> show(prune(join(OR, [a, join(AND, [not_a, b])]), TRUE, Budget(1000)))
    'a | b'
    """
    with closing(Clauses(budget)) as clauses:
        always = clauses.of(care)
        clauses.solver.add_clause([always])
        root = clauses.of(expr)
        if clauses.possible([root]) is False:
            return FALSE
        if clauses.possible([-root]) is False:
            return TRUE
        return _pruned(expr, [], clauses, always)


def _pruned(gate: Expr, context: list[int], clauses: Clauses, always: int) -> Expr:
    """The solver's literals in `context` all hold where the gate's value reaches the root."""
    if isinstance(gate, int) or clauses.budget.spent:
        return gate
    operator, _, operands = gate
    # An operand leaves an and-gate open by being true, and an or-gate by being false.
    sign = 1 if operator == AND else -1
    leaves_open = [sign * clauses.of(operand) for operand in operands]
    # One literal for all that follows an operand, and one for all that precedes it, keep a wide gate linear.
    open_after = [always]
    for literal in reversed(leaves_open[1:]):
        open_after.append(clauses.all_of([literal, open_after[-1]]))
    open_before = always
    kept = []
    for operand, literal in zip(operands, leaves_open, strict=True):
        observable = [*context, open_before, open_after.pop()]
        if clauses.budget.spent or clauses.possible([*observable, -literal]) is not False:
            operand = _pruned(operand, observable, clauses, always)
            open_before = clauses.all_of([open_before, sign * clauses.of(operand)])
            kept.append(operand)
    return join(operator, kept)
