"""Forms as binary decision diagrams (Bryant, 1986)."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from typing import Any

from indicant.forms.evaluation import fold
from indicant.forms.form import Form
from indicant.runtime.diagrams import new_manager

_MAX_VARIABLES = 20_000


class Diagrams:
    """Diagrams of plain Boolean forms. The budget is a number of nodes; past it, MemoryError is raised.

    A family is the atoms that encode one compared variable, from the lowest bit up. The highest is tested first.
    """

    def __init__(self, capacity: int, families: Iterable[list[Form]] = ()) -> None:
        self.manager = new_manager(capacity, min(capacity >> 2, 1 << 18))
        self.true: Any = self.manager.true()
        self.leaves: list[Form] = []
        self._families = {member: family[::-1] for family in families for member in family}
        self._variables: dict[Form, Any] = {}
        self._known: dict[Form, Any] = {}

    def of(self, forms: Sequence[Form]) -> list[Any]:
        known = self._known
        return [known[form] if form in known else fold([form], self._variable, self.true, known)[0] for form in forms]

    def _variable(self, leaf: Form) -> Any:
        """Variables are ordered as they are met, except that the atoms which encode one variable stay together."""
        if leaf not in self._variables:
            fresh = self._families.get(leaf, [leaf])
            if len(self.leaves) > _MAX_VARIABLES:
                raise MemoryError
            self.leaves += fresh
            self._variables.update(zip(fresh, map(self.manager.var, self.manager.add_vars(len(fresh))), strict=True))
        return self._variables[leaf]

    def model(self, function: Any, generator: random.Random | None = None) -> dict[Form, bool] | None:
        """Values that make a diagram true, whatever the other leaves are. Without a generator, false is preferred."""
        if not function.satisfiable():
            return None
        model = {}
        # One bias for the whole walk: with a fair coin, a long chain of implications would always turn early.
        bias = generator.random() ** generator.choice((0.03, 1, 30)) if generator else 0
        while branches := function.cofactors():
            high, low = branches
            if not low.satisfiable():
                value = True
            elif generator and high.satisfiable():
                value = generator.random() < bias
            else:
                value = False
            model[self.leaves[function.node_var()]] = value
            function = high if value else low
        return model
