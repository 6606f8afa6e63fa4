"""Each change to a rule in a sentence. Where a law of the calculus is the reason, it is named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from indicant.forms.conditions import Comparison
from indicant.forms.expressions import AND, CONSTANT, OR, Expression
from indicant.forms.form import MARK, Form, denial
from indicant.forms.variables import subject
from indicant.minimise import Function
from indicant.names import counted, listed, quoted
from indicant.rewrite.clauses import DeadBranch, identity
from indicant.rewrite.passes.records import Reason
from indicant.rewrite.passes.semantics import Semantics

_MAX_NAMED = 6


class Explainer:
    """`quote` gives a clause's text, as a reason shows it."""

    def __init__(self, semantics: Semantics, quote: Callable[[Expression], str]) -> None:
        self.semantics, self.quote = semantics, quote

    def _given(self, impossible: Function) -> str:
        """The facts that it takes to rule a case out, as the end of a sentence."""
        facts = self.semantics.facts_ruling_out(impossible) if self.semantics.facts else []
        return f", given {listed([fact.name for fact in facts])}" if facts else ""

    def constant(self, rule: Expression, value: Form) -> Reason:
        function = self.semantics.of(rule)
        if value is MARK:
            law = " (excluded middle)" if _has_opposites(rule.bare, OR) else ""
            return Reason(f"The rule always holds{law or self._given(self.semantics.denied(function))}.")
        law = " (J1 position)" if _has_opposites(rule.bare, AND) else ""
        return Reason(f"The rule can never hold{law or self._given(function)}.", is_dead_branch=bool(rule.literals))

    def dead_branch(self, dead: DeadBranch) -> Reason:
        semantics = self.semantics
        function, where = semantics.of(dead.branch), ""
        if dead.context:
            alone = [test for test in dead.context if semantics.never(function & semantics.of(test))]
            for test in alone[:1] or dead.context:
                function = function & semantics.of(test)
            where = f" together with {self.quote(alone[0]) if alone else 'the tests beside it'}"
        why = " (J1 position)" if _has_opposites(dead.branch.bare, AND) else self._given(function)
        return Reason(f"The branch {self.quote(dead.branch)} can never hold{where}{why}.", is_dead_branch=True)

    def repeated_items(self, leaf: Expression) -> Reason:
        counts = Counter(constant.value for constant in leaf.comparison.constants)
        items = [quoted(c.text) for c in leaf.comparison.without_repeats().constants if counts[c.value] > 1]
        return Reason(f"The list for {subject(leaf.form)} repeats {listed(items[:_MAX_NAMED])}.")

    def needless(
        self,
        chain: Expression,
        operand: Expression,
        others: Sequence[Expression],
        around: Sequence[Expression],
        deciding: Function,
    ) -> Reason:
        """Why an operand can go. It would decide its chain only on `deciding`, which is impossible."""
        semantics, said = self.semantics, self.quote(operand)
        if not operand.literals:
            return Reason(f"The constant {said} makes no difference.")
        if any(identity(other) == identity(operand) for other in others):
            return repetition(said)
        is_branch = chain.operator is OR
        what = f"The branch {said}" if is_branch else f"The test {said}"
        decides = semantics.denied(semantics.passes_on(chain, operand))
        if semantics.never(decides):
            return Reason(
                f"{what} {'can never hold' if is_branch else 'always holds'}{self._given(decides)}.", is_branch
            )
        for other in others:
            if semantics.never(case := decides & semantics.passes_on(chain, other)):
                is_absorbed = _inner_clauses(chain, other) <= _inner_clauses(chain, operand)
                why = " (C4 occultation)" if is_absorbed else self._given(case)
                return Reason(f"{what} {'is covered by' if is_branch else 'follows from'} {self.quote(other)}{why}.")
        for other in around:
            if other.form is operand.form or other.form is denial(operand.form):
                return Reason(f"{what} is settled already by {self.quote(other)}, outside it (C2 generation).")
            if _differs_only_in(chain, other.bare, operand):
                return Reason(f"{what} makes no difference, as {self.quote(other)} has the other case (C6 extension).")
        rest = "is covered by the others" if is_branch else "makes no difference beside the rest of the rule"
        return Reason(f"{what} {rest}{self._given(deciding)}.")


def _has_opposites(node: Expression, operator: object) -> bool:
    forms = {operand.form for operand in node.chain()} if node.operator is operator else set()
    return any(denial(form) in forms for form in forms)


def _inner_clauses(chain: Expression, operand: Expression) -> set[Hashable]:
    """The tests of a branch, or the branches of a test."""
    inner = operand.bare
    is_dual = inner.operator is (AND if chain.operator is OR else OR)
    return set(map(identity, inner.chain() if is_dual else [operand]))


def _differs_only_in(chain: Expression, other: Expression, operand: Expression) -> bool:
    own = {node.form for node in chain.chain()} - {operand.form}
    return other.operator is chain.operator and {node.form for node in other.chain()} == own | {denial(operand.form)}


def restructured(before: Expression, after: Expression, quote: Callable[[Expression], str]) -> Iterator[Reason]:
    """What can be said of a search's result: the comparisons that it joined, and the tests that it factored out."""
    old, new = Counter(node.form for node in before.leaves), Counter(node.form for node in after.leaves)
    old_subjects, new_subjects = Counter(map(subject, old.elements())), Counter(map(subject, new.elements()))
    unexplained = before.literals - after.literals
    fresh: dict[str, list[Expression]] = {}
    for node in after.leaves:
        if isinstance(node.form.condition, Comparison) and node.form not in old:
            fresh.setdefault(subject(node.form), []).append(node)
    for variable, nodes in fresh.items():
        shown = listed(list(dict.fromkeys(map(quote, nodes[:_MAX_NAMED]))))
        if saved := max(0, old_subjects[variable] - new_subjects[variable]):
            unexplained -= saved
            yield Reason(f"The tests of {variable} were joined into {shown}.")
        else:
            yield Reason(f"A test of {variable} is written more simply, as {shown}.")
    for clause in _factors(before, after):
        if all(new[leaf] < old[leaf] and subject(leaf) not in fresh for leaf in clause.form.leaves):
            unexplained -= sum(old[leaf] - new[leaf] for leaf in clause.form.leaves)
            new.update({leaf: old[leaf] - new[leaf] for leaf in clause.form.leaves})
            yield Reason(f"{quote(clause)} was factored out (J2 transposition).")
    if unexplained > 0:
        yield rebuilt(before.literals, after.literals)
    elif before.literals == after.literals and not fresh:
        has_constants = any(node.operator is CONSTANT for node in before.nodes())
        tidied = "Constants were worked out." if has_constants else ""
        yield Reason(tidied or "Negations that cancel each other were removed (C1 reflexion).")


def repetition(clause: str) -> Reason:
    return Reason(f"{clause} is repeated (C5 iteration).")


def rebuilt(before: int, after: int) -> Reason:
    return Reason(
        f"The rule was rebuilt from its truth table, with {counted(after, 'literal')} in place of {before:,}."
    )


def _factors(before: Expression, after: Expression) -> Iterator[Expression]:
    """The clauses of `after` that stand in a new chain, and that stood in two operands of one chain before."""
    in_new_chains = [
        operand
        for node in after.nodes()
        if node.operator in (AND, OR) and not node.is_written
        for operand in node.operands
        if operand.literals
    ]
    common: set[Hashable] = set()
    stack = [before] if in_new_chains else []
    while stack:
        node = stack.pop().bare
        operands = node.chain()
        stack += [operand for operand in operands if operand.literals > 2]
        if node.operator in (AND, OR):
            uses = Counter(clause for operand in operands for clause in _inner_clauses(node, operand))
            common.update(clause for clause, count in uses.items() if count > 1)
    return (operand for operand in in_new_chains if identity(operand) in common)
