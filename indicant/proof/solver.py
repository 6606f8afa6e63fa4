"""Forms in an incremental SAT solver."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from typing import Any, Self

from indicant.errors import Undecided
from indicant.forms.evaluation import fold
from indicant.forms.form import CALL, CROSS, MARK, VOID, Form, walk

_SWEEP_PATTERNS = 4096
_SWEEP_CONFLICTS = 300
_SLICE_CONFLICTS = 20_000  # Python sees a Ctrl-C between slices


class FormSolver:
    """Answers questions about plain Boolean forms with CaDiCaL, within one budget of conflicts."""

    def __init__(self, conflicts: int) -> None:
        from pysat.solvers import Cadical153

        self.solver: Any = Cadical153(bootstrap_with=[[1]])  # variable 1 is the constant true
        self.conflicts = conflicts
        self.literals: dict[Form, int] = {MARK: 1, VOID: -1}
        self._gates: dict[frozenset[int], int] = {}
        self._variable_count = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.solver.delete()

    def literal(self, form: Form) -> int:
        """The solver's literal for a form (Tseitin's encoding)."""
        literals = self.literals
        if form in literals:
            return literals[form]
        for node in walk(form, known=literals):
            if node.kind is CROSS:
                literals[node] = -literals[node.parts[0]]
            elif node.kind is CALL:
                literals[node] = self._any_of(frozenset([literals[part] for part in node.parts]))
            else:
                literals[node] = self._fresh()
        return literals[form]

    def _fresh(self) -> int:
        self._variable_count += 1
        return self._variable_count

    def _any_of(self, operands: frozenset[int]) -> int:
        """An or-gate. Forms whose parts were proved equal get the same one."""
        if operands not in self._gates:
            gate = self._gates[operands] = self._fresh()
            self.solver.append_formula([[-gate, *operands], *([gate, -operand] for operand in operands)])
        return self._gates[operands]

    def require(self, literals: Sequence[int]) -> None:
        """From now on, at least one of the literals must hold."""
        self.solver.add_clause(literals or [-1])

    def possible(self, literals: Sequence[int], conflicts: int | None = None) -> bool:
        """Whether the literals can hold together.

        Raises:
            Undecided: the budget ran out, or this question's share of it.
        """
        # A question that needs next to no search is still answered once the budget is gone.
        allowed = max(10, min(self.conflicts, conflicts or self.conflicts))
        for spent in range(0, allowed, _SLICE_CONFLICTS):
            if (answer := self._solve(literals, min(_SLICE_CONFLICTS, allowed - spent))) is not None:
                return answer
        raise Undecided("the SAT solver ran out of its budget")

    def _solve(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """`solve_limited` without its SIGINT handler, which jumps out of the solver and leaves Ctrl-C blocked."""
        from pysolvers import cadical153_solve_lim

        before = self.solver.accum_stats()["conflicts"]
        self.solver.conf_budget(conflicts)
        verdict: int = cadical153_solve_lim(self.solver.cadical, literals, 0)
        answer = verdict > 0 if verdict else None
        self.solver.status = answer
        self.conflicts -= self.solver.accum_stats()["conflicts"] - before
        return answer

    def model(self, leaves: Iterable[Form]) -> dict[Form, bool]:
        """The values that the last possible question found."""
        values = self.solver.get_model()
        numbers = ((leaf, self.literals.get(leaf, 0)) for leaf in leaves)
        return {leaf: 0 < number <= len(values) and values[number - 1] > 0 for leaf, number in numbers}

    def sweep(self, forms: Sequence[Form]) -> None:
        """SAT sweeping: prove subforms equal from the inputs up, which leaves little to prove of two similar circuits.

        Only subforms with one signature, their values on random patterns, can be equal. Half of the budget is kept for
        the questions that follow. See Mishchenko, Chatterjee, Jiang and Brayton, "FRAIGs", 2005.
        """
        generator = random.Random(0)
        true = (1 << _SWEEP_PATTERNS) - 1
        signatures: dict[Form, int] = {}
        fold(forms, lambda leaf: generator.getrandbits(_SWEEP_PATTERNS), true, signatures)
        representatives: dict[int, int] = {}
        reserve = self.conflicts // 2
        for node, signature in signatures.items():
            if node.kind is CROSS or signature in (0, true) or self.conflicts < reserve:
                continue
            sign = 1
            if signature & 1:  # so that a form and its negation meet under one signature
                sign, signature = -1, signature ^ true
            own = sign * self.literal(node)
            twin = representatives.setdefault(signature, own)
            if twin != own and node.parts and self._merge(own, twin):
                self.literals[node] = sign * twin

    def _merge(self, first: int, second: int) -> bool:
        """Tell the solver that two literals are equal, if a short search proves it."""
        self.conflicts -= 1 + self._variable_count // 256  # even a question without conflicts takes time
        try:
            if self.possible([first, -second], _SWEEP_CONFLICTS) or self.possible([-first, second], _SWEEP_CONFLICTS):
                return False
        except Undecided:
            return False
        self.solver.append_formula([[first, -second], [-first, second]])
        return True
