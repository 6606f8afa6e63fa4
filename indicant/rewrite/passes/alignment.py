"""Giving a new form the shape of the expression that it replaces, as far as the two have anything in common."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from indicant.forms.conditions import Comparison
from indicant.forms.expressions import (
    AND,
    CONSTANT,
    GROUP,
    IMPLIES,
    LEAF,
    MAX_EDITED_HEIGHT,
    NOT,
    OR,
    Expression,
    joined,
    leaf,
    negation,
)
from indicant.forms.form import CROSS, Form, atom, denial
from indicant.forms.translation import expression_of, with_conjunctions
from indicant.forms.variables import subject

_FEW_LITERALS = 100


def align(
    form: Form,
    model: Expression,
    stand_ins: Mapping[Form, Expression] | None = None,
    entries: Mapping[Form, Form] | None = None,
    original: Expression | None = None,
) -> Expression:
    """An expression for `form` that reuses the clauses of `model`, and has the rest in the model's order.

    For the model `z & (y -> x) | z & w`, the form of `(w | x | !y) & z` becomes `z & ((y -> x) | w)`.

    Args:
        stand_ins: atoms of the form that stand for clauses of the model.
        entries: what the form's new references stand for. Each takes the place of what it mentions.
        original: the rule before any edit, which gives the order of the items in a new list.
    """
    mentions = model.leaves
    plain = with_conjunctions(expression_of(form, [node.form for node in mentions]))
    # A large rule that has shrunk to a fraction has no clause left that its author would know.
    is_unrecognisable = model.literals > max(_FEW_LITERALS, 3 * form.literals)
    if not stand_ins and (is_unrecognisable or max(plain.height, model.height) > MAX_EDITED_HEIGHT):
        return plain
    return _Alignment(model, mentions, stand_ins or {}, entries or {}, original or model).aligned(plain)


class _Gate(NamedTuple):
    """A clause without its order, its brackets, and any *not* but on leaves. Clauses are matched by this."""

    is_or: bool
    operands: frozenset[_Gate | Form]
    width: int


class _Alignment:
    def __init__(
        self,
        model: Expression,
        mentions: list[Expression],
        stand_ins: Mapping[Form, Expression],
        entries: Mapping[Form, Form],
        original: Expression,
    ) -> None:
        self.model, self.stand_ins, self.entries, self.original = model, stand_ins, entries, original
        self.names = {node.form: name for name, node in stand_ins.items()}
        self.normal: dict[Expression, _Gate | Form] = {}
        self._normal(model, False)
        self.clauses: dict[_Gate | Form, list[Expression]] = {}
        """The model's nodes by normal form: from left to right, and brackets before their content."""
        self.sections: list[tuple[Expression, _Gate]] = []
        """Nodes such as `a -> b` and `not (a and b)`, which melt into a longer chain."""
        self.mentions = mentions
        self.unclaimed = set(mentions)
        self.reused: set[Expression] = set()
        conjunctions = []
        for node in model.nodes():
            if node.operator is OR:
                conjunctions += [operand for operand in node.operands if operand.bare.operator is AND]
            if node.literals and not node.clutter and (normal := self.normal.get(node)) is not None:
                self.clauses.setdefault(normal, []).append(node)
                if isinstance(normal, _Gate) and node.bare.operator in (NOT, IMPLIES):
                    self.sections.append((node, normal))
        self.brackets_conjunctions = bool(conjunctions) and all(node.operator is GROUP for node in conjunctions)

    def _normal(self, node: Expression, is_denied: bool) -> _Gate | Form:
        """The normal form of a node or of its negation. Those of the nodes as they stand are kept."""
        operator = node.operator
        normal: _Gate | Form
        if operator is GROUP or operator is NOT:
            normal = self._normal(node.operands[0], is_denied != (operator is NOT))
        elif operator is AND or operator is OR or operator is IMPLIES:
            is_or = (operator is not AND) != is_denied
            flat: list[_Gate | Form] = []
            for operand in node.operands:
                is_premise = operator is IMPLIES and operand is not node.operands[-1]
                inner = self._normal(operand, is_denied != is_premise)
                flat += inner.operands if isinstance(inner, _Gate) and inner.is_or == is_or else [inner]
            normal = _Gate(is_or, frozenset(flat), node.literals if not self.stand_ins else len(flat))
        else:
            form = self.names.get(node.form, node.form)
            normal = denial(form) if is_denied else form
        if not is_denied:
            self.normal[node] = normal
        elif node not in self.normal:
            self._normal(node, False)
        return normal

    def aligned(self, plain: Expression) -> Expression:
        """Whole clauses are claimed first, so that each other leaf takes its place from a mention that is left."""
        self._normal(plain, False)
        return self._placed(self._with_clauses(plain)).bare

    def _with_clauses(self, node: Expression) -> Expression:
        if node.literals < 2:
            return node
        if (clause := self._claim(node)) is not None:
            return clause
        operands = list(node.chain())
        claimed = []
        for section, wanted in self.sections:
            covered = {self.normal[each]: each for each in operands if self.normal[each] in wanted.operands}
            is_within = wanted.is_or == (node.operator is OR) and len(covered) == len(wanted.operands) > 1
            if is_within and section.negations <= sum(x.negations for x in covered.values()) and self._take(section):
                claimed.append(section)
                operands = [operand for operand in operands if operand not in covered.values()]
        return Expression(node.operator, [*claimed, *map(self._with_clauses, operands)], 0, 0)

    def _claim(self, node: Expression) -> Expression | None:
        """A clause of the model that says the same with no more signs for *not*, and that is still free."""
        for clause in self.clauses.get(self.normal[node], ()):
            if (clause.negations <= node.negations or clause.form is node.form) and self._take(clause):
                return clause
        return None

    def _take(self, clause: Expression) -> bool:
        leaves = clause.leaves if clause.parts else [clause]
        if not self.unclaimed.issuperset(leaves):
            return False
        self.unclaimed.difference_update(leaves)
        self.reused.add(clause)
        return True

    def _placed(self, node: Expression) -> Expression:
        """With a place in the model's text for each new node, and operands in the order of their places."""
        if node in self.reused:
            return node
        if node.operator is CONSTANT:
            return leaf(node.form, self.model.start, self.model.start)
        if node.operator is LEAF or (node.operator is NOT and node.operands[0].operator is LEAF):
            return self._claim(node) or self._new_literal(denial(node.operands[0].form) if node.parts else node.form)
        operands = sorted(map(self._placed, node.operands), key=lambda operand: operand.start)
        if node.operator is NOT:
            return negation(operands[0], operands[0].start, operands[0].end)
        if node.operator is OR and self.brackets_conjunctions:
            operands = [Expression(GROUP, [x], x.start, x.end) if x.operator is AND else x for x in operands]
        return joined(node.operator, operands)

    def _new_literal(self, literal: Form) -> Expression:
        form = literal.parts[0] if literal.kind is CROSS else literal
        if form in self.stand_ins:
            node = self.stand_ins[form]
        else:
            about = self.entries[form].leaves if form in self.entries else [form]
            subjects = set(map(subject, about))
            mentions = [mention for mention in self.mentions if subject(mention.form) in subjects]
            free = [mention for mention in mentions if mention in self.unclaimed]
            first = min(free or mentions, key=lambda mention: mention.start, default=None)
            span = (first.start, first.end) if first else (self.model.end, self.model.end)
            node = leaf(_in_written_order(form, self.original), *span)
        return node if form is literal else negation(node, node.start, node.end)


def _in_written_order(form: Form, original: Expression) -> Form:
    """A list with its items in the order in which the author first named them."""
    comparison = form.condition
    if not isinstance(comparison, Comparison) or len(comparison.constants) < 2:
        return form
    mentions = (node for node in original.leaves if isinstance(node.form.condition, Comparison))
    compared = [node for node in mentions if node.comparison.variable == comparison.variable]
    named = dict.fromkeys(constant.value for mention in compared for constant in mention.comparison.constants)
    rank = {value: position for position, value in enumerate(named)}
    constants = sorted(comparison.without_repeats().constants, key=lambda constant: rank.get(constant.value, len(rank)))
    return atom(replace(comparison, constants=tuple(constants)))
