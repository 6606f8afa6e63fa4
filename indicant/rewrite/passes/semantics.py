"""What the edits of one rule may rely on: the function of each clause, the facts, and the guards."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import NamedTuple

from indicant.forms.expressions import AND, GROUP, IMPLIES, LEAF, NOT, OR, Expression
from indicant.forms.failures import Failure, Failures
from indicant.forms.form import Form, walk
from indicant.minimise import Algebra, Function
from indicant.proof import minimal_subset

_FEW_LITERALS = 24


class Fact(NamedTuple):
    form: Form
    name: str
    """How a reason mentions it."""


class Semantics:
    """Answers questions about expressions that use no other leaves than `known` and the facts do.

    Raises:
        MemoryError: here or in any question, if the rule's decision diagrams are too large.
    """

    def __init__(
        self, known: Sequence[Expression], facts: Sequence[Fact], integers: Container[str], failures: Failures | None
    ) -> None:
        # An edited expression has related leaves closer together, which makes for smaller diagrams.
        written = [node.form for expression in reversed(known) for node in expression.leaves]
        assumed = [node for node in walk(*(fact.form for fact in facts)) if node.name]
        self.algebra = Algebra(list(dict.fromkeys(written + assumed)), integers)
        self._functions: dict[Expression, Function] = {}
        self.facts = facts
        self.given: Function = self._under(facts)
        self.is_free = bool(self.given == self.algebra.true) and not any(leaf.condition for leaf in written)
        """Whether the leaves are independent of each other."""
        self.failures = failures
        self._original = known[0]

    def _under(self, facts: Sequence[Fact]) -> Function:
        return reduce(and_, [self.algebra.of(fact.form) for fact in facts], self.algebra.true)

    def of(self, node: Expression) -> Function:
        function = self._functions.get(node)
        if function is None:
            function = self._functions[node] = self._function(node)
        return function

    def _function(self, node: Expression) -> Function:
        """Worked out from the operands where that is plain, since a node's form costs more than its function."""
        operator = node.operator
        if operator is AND or operator is OR:
            function = self.of(node.operands[0])
            for count, operand in enumerate(node.operands[1:], 2):
                function = function & self.of(operand) if operator is AND else function | self.of(operand)
                if node.literals > _FEW_LITERALS and (count % 8 == 0 or count == len(node.operands)):
                    self.algebra.checked(function)
            return function
        if operator is GROUP:
            return self.of(node.operands[0])
        return self.denied(self.of(node.operands[0])) if operator is NOT else self.algebra.of(node.form)

    def denied(self, function: Function) -> Function:
        return function ^ self.algebra.true

    def passes_on(self, parent: Expression, operand: Expression) -> Function:
        """Where an operand leaves its parent open, so that the next one is evaluated."""
        if parent.operator is AND or parent.operator is IMPLIES:
            return self.of(operand)
        return self.of(operand) ^ self.algebra.true if parent.operator is OR else self.algebra.true

    def never(self, function: Function) -> bool:
        """Whether the facts rule a case out."""
        return bool(function & self.given == self.algebra.false)

    def facts_ruling_out(self, function: Function) -> list[Fact]:
        """Of the facts, a few that suffice to rule a case out."""
        return minimal_subset(list(self.facts), lambda facts: function & self._under(facts) == self.algebra.false)

    @cached_property
    def _evaluated(self) -> dict[Failure, Function]:
        """For each way to fail, where the original evaluates a term that can fail so."""
        found: dict[Failure, Function] = {}
        stack = [(self._original, self.algebra.true)]
        while stack:
            node, path = stack.pop()
            for failure in self._failures_of(node):
                found[failure] = found.get(failure, self.algebra.false) | path
            for operand in node.parts:
                stack.append((operand, path))
                path = path & self.passes_on(node, operand)
        return found

    def _failures_of(self, node: Expression) -> frozenset[Failure]:
        return self.failures.of(node.form) if self.failures and node.operator is LEAF else frozenset()

    def guarded(self, node: Expression, path: Function | None = None, reorder: bool = True) -> Expression | None:
        """The expression in an order that evaluates nothing fallible where the original did not, or None.

        Each place takes the first operand that is safe there. An operand that has been evaluated only narrows the path,
        so this finds an order whenever there is one, and keeps the given one if it will do.
        """
        if self.failures is None:
            return node
        path = self.algebra.true if path is None else path
        for failure in self._failures_of(node):
            if not self.never(path & self.denied(self._evaluated.get(failure, self.algebra.false))):
                return None
        waiting, ordered = list(node.parts), []
        while waiting:
            for operand in waiting if reorder and node.operator in (AND, OR) else waiting[:1]:
                if (safe := self.guarded(operand, path, reorder)) is not None:
                    break
            else:
                return None
            waiting.remove(operand)
            ordered.append(safe)
            path = path & self.passes_on(node, safe)
        return node.with_operands(ordered) if ordered else node
