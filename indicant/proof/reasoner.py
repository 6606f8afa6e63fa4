"""Many small questions about one set of forms."""

from __future__ import annotations

import random
from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property, reduce
from operator import and_
from typing import Any, Self

from indicant.forms.form import MARK, Form, conjunction, cross, walk
from indicant.proof.checker import CONFLICTS
from indicant.proof.diagrams import Diagrams
from indicant.proof.encoding import Encoding
from indicant.proof.solver import FormSolver

_CAPACITY = 1 << 22
_CONFLICTS_PER_QUESTION = 20_000
_QUESTIONS_PER_TABLE = 500
_SOLVER_FORMS = 3000


class Reasoner:
    """Says whether forms can hold together: by decision diagrams until those outgrow their budget, then by SAT.

    Its questions take forms that have been through `encode`, and raise Undecided if SAT runs out too.

    >>> from indicant import parse
    >>> low, high = parse("x < 3", "rules"), parse("x > 5", "rules")
    >>> with Reasoner([low, high], integers=()) as reasoner:
    ...     reasoner.possible([reasoner.encode(low), reasoner.encode(high)])
    False
    """

    def __init__(self, leaves: Iterable[Form], integers: Container[str]) -> None:
        self.encode = Encoding(leaves, integers)
        self._answered = 0
        self._solver: FormSolver | None = None
        self._max_solver_forms = 0
        self._facts: dict[Form, None] = {}
        self._cleanup = ExitStack()
        self._assumed: dict[frozenset[Form], Form] = {}

    @cached_property
    def _diagrams(self) -> Diagrams | None:
        """Made at the first question, which a complete table never asks."""
        return Diagrams(_CAPACITY, self.encode.selectors.values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def possible(self, forms: Sequence[Form]) -> bool:
        diagram = self._conjoined(forms)
        if diagram is None:
            return self._solve(forms) is not None
        return bool(diagram.satisfiable())

    def witness(self, forms: Sequence[Form], generator: random.Random) -> dict[Form, bool] | None:
        """Values of the encoded atoms under which all the forms hold."""
        diagram = self._conjoined(forms)
        if self._diagrams:
            return self._diagrams.model(diagram, generator)
        solver = self._solve(forms)
        return solver.model(node for node in walk(*forms) if node.name) if solver else None

    def assuming(self, assumptions: Sequence[Form]) -> Form:
        """Their encoded conjunction, which stays one unit inside any further conjunction.

        Give them with neighbours side by side, and before any question: that sets the order of the variables.
        """
        key = frozenset(assumptions)
        if key not in self._assumed:
            encoded = list(map(self.encode, assumptions))
            if encoded:
                self._conjoined([MARK, *encoded])
            self._facts.update(dict.fromkeys(encoded))
            self._assumed[key] = cross(cross(conjunction(encoded))) if encoded else MARK
        return self._assumed[key]

    def _conjoined(self, forms: Sequence[Form]) -> Any:
        """The diagram of the forms' conjunction, or None from the time that diagrams have been given up."""
        if self._diagrams is None:
            return None
        try:
            diagram = reduce(and_, self._diagrams.of(forms))
            if diagram.node_count() <= _CAPACITY // 64:  # with more, every further question would be slow
                self._answered += 1
                return diagram
        except MemoryError:
            if self._answered >= _QUESTIONS_PER_TABLE:  # it was many easy questions that filled the table
                self._diagrams, self._answered = Diagrams(_CAPACITY, self.encode.selectors.values()), 0
                self._conjoined([MARK, *self._facts])  # first, as they set the order of the variables
                return self._conjoined(forms)
        self._diagrams = None
        return None

    def _solve(self, forms: Sequence[Form]) -> FormSolver | None:
        """The solver, holding a model of the forms, or None if they have none."""
        # A solver gives every variable a value, so one that kept all past questions would grow slower with each.
        if self._solver is None or len(self._solver.literals) > self._max_solver_forms:
            conflicts = self._solver.conflicts if self._solver else 10 * CONFLICTS
            self._cleanup.close()
            self._solver = self._cleanup.enter_context(FormSolver(conflicts))
            self._max_solver_forms = _SOLVER_FORMS + 2 * len(walk(*forms))
        solver = self._solver
        return solver if solver.possible(list(map(solver.literal, forms)), _CONFLICTS_PER_QUESTION) else None
