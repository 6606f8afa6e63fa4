"""What is wrong within one rule: dead branches, repeats, and atoms that have no effect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from indicant.errors import Place
from indicant.forms.expressions import Expression, leaf, transform
from indicant.forms.failures import Failures
from indicant.forms.form import MARK, VOID, Form, cross, substitute
from indicant.forms.statements import Rule
from indicant.forms.variables import leaf_text
from indicant.names import quoted
from indicant.proof import Meaning, Reasoner, evaluations, unguarded
from indicant.rewrite.clauses import dead_branches, repeats


class Flaw(NamedTuple):
    message: str
    place: Place


class Examination(NamedTuple):
    """One rule that is not constant. Nothing is called needless that guards a term which can fail."""

    rule: Rule
    meaning: Meaning
    reasoner: Reasoner
    given: Form
    """The assumptions that bear on it, encoded."""
    failures: Failures | None

    def _encoded(self, form: Form) -> Form:
        return self.reasoner.encode(self.meaning(form))

    def _quoted(self, clause: Expression) -> str:
        assert self.rule.source is not None
        return quoted(self.rule.source.written.code[clause.start : clause.end])

    def _is_safe(self, constant_for: Callable[[Expression], Form | None]) -> bool:
        """Whether the guards hold with constants in place of some nodes."""
        original = self.rule.expression
        if self.failures is None or original is None:
            return True

        def edited(node: Expression, operands: list[Expression]) -> Expression:
            if (constant := constant_for(node)) is not None:
                return leaf(constant)
            return Expression(node.operator, operands, 0, 0) if operands else node

        before, after = (evaluations(each, self.failures, {}) for each in (original, transform(original, edited, {})))
        return not self.reasoner.possible([self.given, self._encoded(unguarded(before, after))])

    def dead_branches(self) -> Iterator[Flaw]:
        def can_hold(clauses: Sequence[Expression], given: Form = self.given) -> bool:
            return self.reasoner.possible([given, *(self._encoded(clause.form) for clause in clauses)])

        if self.rule.expression is None or not self.rule.is_as_written:
            return
        for branch, context in dead_branches(self.rule.expression, can_hold):
            if context and not self._is_safe({branch: VOID}.get):
                continue
            why = " beside the tests around it" if context else ""
            if self.given is not MARK and can_hold([branch, *context], MARK):
                why += ", given the assumptions"
            message = f"the branch {self._quoted(branch.bare)} of {self.rule.label} can never hold{why}"
            yield Flaw(message, self.rule.place_at(branch.bare.start))

    def repeats(self) -> Iterator[Flaw]:
        for clause in repeats(self.rule.expression) if self.rule.expression and self.rule.is_as_written else ():
            message = f"{self._quoted(clause.bare)} is repeated in {self.rule.label}"
            yield Flaw(message, self.rule.place_at(clause.bare.start))

    def atoms_without_effect(self) -> Iterator[Flaw]:
        """Of two atoms that repeat each other only one can go, so each is tried without those found before it."""
        rule, possible = self.rule, self.reasoner.possible
        holds = self._encoded(rule.form)
        on, off = (holds, cross(holds)) if self.given is MARK else (self.given & holds, self.given & cross(holds))
        fixed: dict[Form, Form] = {}
        for atom in dict.fromkeys(
            rule.source.written.leaves if rule.source and rule.is_as_written else rule.form.leaves
        ):
            for constant in (MARK, VOID):
                trial = {**fixed, atom: constant}
                without = self._encoded(substitute(rule.form, dict(trial)))
                if possible([off, without]) or possible([on, cross(without)]):
                    continue
                if self._is_safe(lambda node, trial=trial: None if node.parts else trial.get(node.form)):  # type: ignore[misc]
                    fixed = trial
                    yield Flaw(f"{leaf_text(atom)} has no effect on {rule.label}", rule.place_of(atom))
                    break
