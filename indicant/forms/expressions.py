"""Expressions: a rule as its author wrote it, with the order, brackets and operators that a Form does not keep."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from indicant.forms.conditions import Comparison
from indicant.forms.form import MARK, Form, atom, call, conjunction, cross, opposite, parity

T = TypeVar("T")

MAX_EDITED_HEIGHT = 120
"""Code that edits an expression recurses on it, so a higher one is only ever replaced as a whole."""
_MAX_UNSHARED_LITERALS = 100_000


class Operator(Enum):
    LEAF = "leaf"
    """An atom or a reference. The operands of `x in [...]` are its items."""
    ITEM = "item"
    CONSTANT = "constant"
    """`x in []` is one too, with the empty list as its item."""
    GROUP = "brackets"
    NOT = "not"
    AND = "and"
    OR = "or"
    XOR = "xor"
    IMPLIES = "implies"
    """`a -> b -> c`: the last operand holds if all the others do."""
    IFF = "iff"


LEAF, ITEM, CONSTANT, GROUP, NOT, AND, OR, XOR, IMPLIES, IFF = Operator


class Size(NamedTuple):
    literals: int
    clutter: int
    """What costs no literal, but a tidy rule does without: constants, `not not`, `not x < 5`, repeats in lists."""
    complexity: float
    negations: int = 0

    @classmethod
    def of(cls, form: Form) -> Size:
        return cls(form.literals, 0 if form.literals else max(1, len(form.items)), form.complexity)

    def improves_on(self, other: Size) -> bool:
        """Fewer literals, or else less clutter. Fewer crosses count only if they take no more signs for *not*."""
        if (self.literals, self.clutter) != (other.literals, other.clutter):
            return (self.literals, self.clutter) < (other.literals, other.clutter)
        return self.complexity < other.complexity and self.negations <= other.negations


class Expression:
    """A node of a syntax tree. It is never changed, and is compared by identity.

    `start` and `end` are offsets into the rule's text. If the node `is_written`, that stretch is its text, and a
    writer copies it. Otherwise they say where the text stood that the node replaces.
    """

    __slots__ = (
        "_form",
        "clutter",
        "end",
        "height",
        "is_written",
        "literals",
        "negations",
        "operands",
        "operator",
        "start",
    )

    def __init__(
        self,
        operator: Operator,
        operands: Sequence[Expression],
        start: int,
        end: int,
        is_written: bool = False,
        form: Form | None = None,
    ) -> None:
        self.operator, self.operands, self._form = operator, operands, form
        self.start, self.end, self.is_written = start, end, is_written
        literals = clutter = negations = height = 0
        if operator is LEAF:
            literals = 1
            if form is not None and isinstance(form.condition, Comparison):
                clutter = form.condition.repeats
        elif operator is CONSTANT:
            clutter = 1 + len(operands)
        else:
            for operand in operands:
                literals += operand.literals
                clutter += operand.clutter
                negations += operand.negations
                if operand.height > height:
                    height = operand.height
            height += 1
            if operator is NOT:
                negations += 1
                inner = operands[0].bare
                if inner.operator is NOT or (inner.operator is LEAF and isinstance(inner.form.condition, Comparison)):
                    clutter += 1
        self.literals: int = literals
        self.clutter: int = clutter
        self.negations: int = negations
        self.height: int = height

    def __reduce__(self) -> tuple[Any, ...]:
        form = self._form if self.operator in (LEAF, CONSTANT) else None  # each form would be pickled in full
        return Expression, (self.operator, self.operands, self.start, self.end, self.is_written, form)

    @property
    def form(self) -> Form:
        return _form_of(self) if self._form is None else self._form

    @property
    def size(self) -> Size:
        return Size(self.literals, self.clutter, self.form.complexity, self.negations)

    @property
    def comparison(self) -> Comparison:
        condition = self.form.condition
        assert isinstance(condition, Comparison)
        return condition

    @property
    def bare(self) -> Expression:
        """Without the brackets around it."""
        node = self
        while node.operator is GROUP:
            node = node.operands[0]
        return node

    @property
    def parts(self) -> Sequence[Expression]:
        """The operands that are conditions themselves."""
        return self.operands if self.height else ()

    @property
    def leaves(self) -> list[Expression]:
        """Every occurrence of an atom or a reference, from left to right."""
        if self.literals > _MAX_UNSHARED_LITERALS:  # a long xor that has been written out has each node many times
            return [node for node in self.nodes() if node.operator is LEAF]
        found, stack = [], [self]
        while stack:
            node = stack.pop()
            if node.operator is LEAF:
                found.append(node)
            else:
                stack += node.operands
        found.reverse()
        return found

    def nodes(self) -> Iterator[Expression]:
        """Each distinct node, before its parts, from left to right."""
        stack, seen = [self], set()
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                yield node
                stack += reversed(node.parts)

    def chain(self) -> list[Expression]:
        """The operands, and those of any operand that has the same associative operator: `a or (b or c)` has three."""
        operator = self.operator
        if operator is NOT or operator is GROUP or operator is IMPLIES:
            return list(self.operands)
        if not self.height:
            return []
        flat, stack = [], list(self.operands)
        while stack:
            inner = operand = stack.pop()
            while inner.operator is GROUP:
                inner = inner.operands[0]
            if inner.operator is operator:
                stack += inner.operands
            else:
                flat.append(operand)
        flat.reverse()
        return flat

    def with_operands(self, operands: Sequence[Expression]) -> Expression:
        """The node after an edit of its operands. Operators and brackets that have become needless go."""
        if len(operands) == len(self.operands) and all(a is b for a, b in zip(operands, self.operands, strict=True)):
            return self
        if self.operator is NOT:
            return negation(operands[0], self.start, self.end)
        if self.operator is GROUP:
            if operands[0].operator in (LEAF, CONSTANT, GROUP, NOT):
                return operands[0]
            return Expression(GROUP, operands, self.start, self.end)
        return joined(self.operator, operands)


def leaf(form: Form, start: int = 0, end: int = 0) -> Expression:
    """A new node for an atom, a reference, the mark or the void."""
    return Expression(LEAF if form.name else CONSTANT, (), start, end, form=form)


def joined(operator: Operator, operands: Sequence[Expression]) -> Expression:
    if len(operands) == 1:
        return operands[0]
    return Expression(operator, operands, min(x.start for x in operands), max(x.end for x in operands))


def negation(operand: Expression, start: int, end: int) -> Expression:
    """A new *not*, which cancels another one and turns a comparison round."""
    inner = operand.bare
    if inner.operator is NOT:
        return inner.operands[0]
    if inner.operator is LEAF and isinstance(inner.form.condition, Comparison):
        return leaf(atom(inner.comparison.negated()), inner.start, inner.end)
    if inner.operator is CONSTANT:
        return leaf(opposite(inner.form), start, end)
    return Expression(NOT, (operand,), start, end)


def transform(root: Expression, build: Callable[[Expression, list[T]], T], known: dict[Expression, T]) -> T:
    """Build a value for each node from those of its `chain()`, at any depth. `known` holds the values so far."""
    stack: list[tuple[Expression, list[Expression] | None]] = [(root, None)]
    while stack:
        node, operands = stack.pop()
        if operands is not None:
            known[node] = build(node, [known[operand] for operand in operands])
        elif node not in known:
            operands = node.chain()
            stack.append((node, operands))
            stack += [(operand, None) for operand in operands]
    return known[root]


def _form_of(node: Expression) -> Form:
    if node.height > MAX_EDITED_HEIGHT:
        return transform(node, _build_form, {})
    operands = node.chain() if node.height > 1 else node.operands
    forms = [_form_of(operand) if operand._form is None else operand._form for operand in operands]
    node._form = form = forms[0] if node.operator is GROUP else combined(node.operator, forms)
    return form


def _build_form(node: Expression, forms: list[Form]) -> Form:
    if node._form is None:
        node._form = combined(node.operator, forms)
    return node._form


def combined(operator: Operator, forms: list[Form]) -> Form:
    """What an operator means in the calculus."""
    if operator is AND:
        return conjunction(forms)
    if operator is NOT:
        return cross(forms[0])
    if operator is IMPLIES:
        return call([*map(opposite, forms[:-1]), forms[-1]])
    if operator is XOR or (operator is IFF and len(forms) % 2):
        return parity(forms)
    return opposite(parity(forms)) if operator is IFF else call(forms)


def is_mark(node: Expression) -> bool:
    return node.operator is CONSTANT and node.form is MARK
