"""Deleting the clauses of a rule that make no difference. Nothing else of its text changes."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import accumulate
from operator import and_

from indicant.forms.expressions import AND, CONSTANT, GROUP, IMPLIES, LEAF, NOT, OR, Expression, leaf
from indicant.forms.form import MARK, VOID, atom
from indicant.minimise import Function
from indicant.rewrite.clauses import dead_branches, repeated_items, repeats
from indicant.rewrite.passes.explanation import Explainer
from indicant.rewrite.passes.records import Reason
from indicant.rewrite.passes.semantics import Semantics

_Within = Callable[[Expression], Expression]
"""From a new version of a node, to the whole rule with that in its place."""


def prune(
    expression: Expression,
    semantics: Semantics,
    explainer: Explainer,
    only_dead: bool = False,
    may_reorder: bool = False,
) -> tuple[Expression, list[Reason]]:
    """Delete dead branches, and then whatever else can go: whole clauses before their tests, later ones first.

    A deletion that would leave a term without its guard is not made.

    Args:
        expression: such as `a and b or a and b and c`.
        only_dead: stop after the dead branches.
        may_reorder: also delete a guard whose job another operand can do, and move that one forward.

    Returns:
        The expression that is left, here `a and b`, and a reason for each deletion.
    """
    value = semantics.of(expression)
    for constant, never in ((VOID, value), (MARK, semantics.denied(value))):
        if expression.operator is not CONSTANT and semantics.never(never):
            return leaf(constant, expression.start, expression.start), [explainer.constant(expression, constant)]
    pruning = _Pruning(semantics, explainer, may_reorder)
    # Without comparisons and facts, it takes a negation to contradict anything.
    can_be_dead = (
        expression.negations
        or expression.clutter
        or expression.literals < expression.form.literals
        or not semantics.is_free
    )
    result = pruning.without_dead_branches(expression) if can_be_dead else expression
    if not only_dead:
        result = pruning.pruned(result, semantics.algebra.true, (), lambda whole: whole)
    if may_reorder:
        result = semantics.guarded(result) or expression
    # Brackets that set a clause apart from others have no job once it stands alone.
    if expression.bare is expression and result is not expression:
        result = result.bare
    return result, [reason for _, reason in sorted(pruning.reasons, key=lambda found: found[0])]


def without_repeats(expression: Expression) -> tuple[Expression, list[Expression]]:
    """Delete the operands that an earlier one says already, and list them. This takes no search, and moves no guard."""
    repeated = [node for node in repeats(expression) if node.literals]
    return _without(expression, set(repeated)), repeated


class _Pruning:
    def __init__(self, semantics: Semantics, explainer: Explainer, may_reorder: bool) -> None:
        self.semantics, self.explainer, self.may_reorder = semantics, explainer, may_reorder
        self.reasons: list[tuple[int, Reason]] = []

    def _keeps_guards(self, node: Expression, within: _Within) -> bool:
        return (
            self.semantics.failures is None
            or self.semantics.guarded(within(node), reorder=self.may_reorder) is not None
        )

    def without_dead_branches(self, expression: Expression) -> Expression:
        semantics = self.semantics

        def can_hold(nodes: Sequence[Expression]) -> bool:
            value = semantics.algebra.true
            for node in nodes:
                value = value & semantics.of(node)
            return not semantics.never(value)

        # Two branches may each be dead only beside the other, so look again after each one that rests on its context.
        while dead := list(dead_branches(expression, can_hold)):
            dead = [found for found in dead if not found.context] or dead[:1]
            shorter = _without(expression, {found.branch for found in dead})
            # An xor that has been written out has one node in two places, which may be dead in only one.
            is_equal = semantics.never(semantics.of(shorter) ^ semantics.of(expression))
            if shorter is expression or not is_equal or not self._keeps_guards(shorter, lambda whole: whole):
                break
            self.reasons += [(found.branch.start, self.explainer.dead_branch(found)) for found in dead]
            expression = shorter
        return expression

    def pruned(self, node: Expression, care: Function, around: tuple[Expression, ...], within: _Within) -> Expression:
        """`care` is where the node's value matters, and `around` are the clauses that decide this."""
        if node.operator is LEAF:
            return self._without_repeated_items(node)
        if node.operator is GROUP or node.operator is NOT:
            return node.with_operands(
                [
                    self.pruned(
                        node.operands[0], care, around, partial(_with_operand, within, node, list(node.operands), 0)
                    )
                ]
            )
        is_chain = node.operator is AND or node.operator is OR
        if is_chain:
            shorter = self._without_needless_operands(node, care, around, within)
            if shorter.operator is not node.operator:
                return self.pruned(shorter, care, around, within)
            node = shorter
        semantics, operands = self.semantics, list(node.parts)
        if all(operand.operator is LEAF and not operand.clutter for operand in operands):
            return node
        before, after = self._openings(node, operands, care), semantics.algebra.true
        for index in reversed(range(len(operands))):
            operand, matters = operands[index], before[index] & after
            # An operand that the edits after it have made needless is better deleted whole, in the next round.
            is_needless = is_chain and semantics.never(matters & semantics.denied(semantics.passes_on(node, operand)))
            if (operand.literals > 1 or operand.clutter) and (semantics.failures or not is_needless):
                beside = (*around, *operands[:index], *operands[index + 1 :])
                place = partial(_with_operand, within, node, operands, index)
                operands[index] = self.pruned(operand, matters, beside, place)
            if node.operator is not IMPLIES:
                after = after & semantics.passes_on(node, operands[index])
        return node.with_operands(operands)

    def _openings(self, node: Expression, operands: list[Expression], care: Function) -> list[Function]:
        """For each operand, where those before it leave the node open."""
        return list(accumulate([self.semantics.passes_on(node, x) for x in operands[:-1]], and_, initial=care))

    def _without_needless_operands(
        self, node: Expression, care: Function, around: tuple[Expression, ...], within: _Within
    ) -> Expression:
        semantics, operands = self.semantics, list(node.operands)
        before, after = self._openings(node, operands, care), semantics.algebra.true
        for index in reversed(range(len(operands))):
            operand = operands[index]
            passing = semantics.passes_on(node, operand)
            deciding = before[index] & after & semantics.denied(passing)
            others = operands[:index] + operands[index + 1 :] if semantics.never(deciding) else []
            if others and self._keeps_guards(node.with_operands(others), within):
                self.reasons.append(
                    (
                        operand.start,
                        self.explainer.needless(
                            node, operand, Expression(node.operator, others, 0, 0).chain(), around, deciding
                        ),
                    )
                )
                operands = others
            else:
                after = after & passing
        return node.with_operands(operands)

    def _without_repeated_items(self, node: Expression) -> Expression:
        if not node.clutter:
            return node
        self.reasons.append((node.start, self.explainer.repeated_items(node)))
        repeated = set(repeated_items(node))
        items = [item for item in node.operands if item not in repeated]
        return Expression(LEAF, items, node.start, node.end, form=atom(node.comparison.without_repeats()))


def _with_operand(
    within: _Within, node: Expression, operands: list[Expression], index: int, operand: Expression
) -> Expression:
    return within(node.with_operands([*operands[:index], operand, *operands[index + 1 :]]))


def _without(node: Expression, branches: Container[Expression]) -> Expression:
    """An `or` keeps at least one operand. If all are dead, so is the clause around it, which goes later."""
    if not node.parts:
        return node
    kept = [operand for operand in node.operands if operand not in branches] or node.operands
    return node.with_operands([_without(operand, branches) for operand in kept])
