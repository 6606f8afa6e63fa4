"""The Boolean functions of one rule's parts, for passes that ask many small questions about them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import Any

from indicant.forms.evaluation import fold, truth_columns
from indicant.forms.form import Form
from indicant.minimise.expr import AND, Expr
from indicant.minimise.theory import Theory
from indicant.runtime.diagrams import new_manager

Function = Any
"""A truth table as an int, or a decision diagram. Either has `&`, `|` and `^`."""

_MAX_TABLE_VARIABLES = 14
_MAX_VARIABLES = 5_000
_MAX_NODES = 1 << 18
_columns = cache(truth_columns)


class Algebra:
    """Functions of some leaves, in which comparisons of one variable know each other.

    Any operation may raise MemoryError, if a diagram outgrows its budget.
    """

    def __init__(self, leaves: Sequence[Form], integers: Container[str]) -> None:
        self._theory = Theory([leaf for leaf in leaves if leaf.condition], (), integers)
        relations = self._theory.facts()
        names = [leaf for leaf in leaves if not leaf.condition]  # these need no theory, and are numbered after it
        count = self._theory.count + len(names)
        if count <= _MAX_TABLE_VARIABLES:
            self.true: Function = (1 << (1 << count)) - 1
            self._variables: Sequence[Function] = _columns(count)
        else:
            self.true, self._variables = _diagrams(self._theory, names, leaves)
        self.false: Function = self.true ^ self.true
        self.consistent: Function = self._of_expr(relations)
        """Where the comparisons have values that they can have together."""
        self._known = dict(zip(names, self._variables[self._theory.count :], strict=True))
        self._known |= {leaf: self._of_expr(expr) for leaf, expr in self._theory.literal_of.items()}

    def _of_expr(self, expr: Expr) -> Function:
        if isinstance(expr, int):
            return self._variables[expr >> 1] ^ self.true if expr & 1 else self._variables[expr >> 1]
        operator, _, operands = expr
        values = map(self._of_expr, operands)
        return reduce(and_, values, self.true) if operator == AND else reduce(or_, values, self.false)

    def of(self, form: Form) -> Function:
        known = self._known
        return known[form] if form in known else fold([form], self._of_new_leaf, self.true, known)[0]

    def _of_new_leaf(self, leaf: Form) -> Function:
        """An edit may turn a comparison round, or take repeats out of its list."""
        return self._of_expr(self._theory.number_another(leaf))

    def is_possible(self, function: Function) -> bool:
        return bool(function != self.false)


def _diagrams(theory: Theory, names: Sequence[Form], leaves: Sequence[Form]) -> tuple[Function, list[Function]]:
    """True, and the variables. They are ordered as they are met, but the comparisons of one name stay together."""
    count = theory.count + len(names)
    if count > _MAX_VARIABLES:
        raise MemoryError
    families = list(theory.families() or [(variable, 0) for variable in range(theory.count)])
    families += [(variable, 0) for variable in range(theory.count, count)]
    variable_of = {name: variable for variable, name in enumerate(names, theory.count)}
    variable_of |= {leaf: literal >> 1 for leaf, literal in theory.literal_of.items() if isinstance(literal, int)}
    met = dict.fromkeys(families[variable_of[leaf]][0] for leaf in leaves if leaf in variable_of)
    rank = {family: position for position, family in enumerate(met)}
    order = sorted(range(count), key=lambda variable: (rank[families[variable][0]], families[variable][1]))
    manager = new_manager(_MAX_NODES, _MAX_NODES >> 4)
    by_variable = dict(zip(order, map(manager.var, manager.add_vars(count)), strict=True))
    return manager.true(), [by_variable[variable] for variable in range(count)]
