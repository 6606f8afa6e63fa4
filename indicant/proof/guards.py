"""The claim that a rewritten rule evaluates what can fail only on inputs where the original did.

Rules are read from left to right, with short circuits.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from indicant.forms.expressions import AND, IMPLIES, LEAF, OR, Expression
from indicant.forms.failures import Failure, Failures, failures_by_rule
from indicant.forms.form import MARK, VOID, Form, call, conjunction, cross
from indicant.forms.ruleset import RuleSet
from indicant.forms.translation import expression_of
from indicant.proof.checker import Claim, check_claims
from indicant.proof.equivalence import Meaning

Evaluations = dict[Failure, Form]
"""For each way to fail, the inputs on which something is evaluated that can fail so."""


def _both(one: Form, other: Form) -> Form:
    """A conjunction that does not flatten its operands, which would take quadratic time along a path."""
    return other if one is MARK else cross(call([cross(one), cross(other)]))


def evaluations(expression: Expression, failures: Failures, inlined: Mapping[Form, Evaluations]) -> Evaluations:
    """Where an expression evaluates what. The names in `inlined` count as the rules that they stand for."""
    paths: dict[Failure, list[Form]] = {}
    stack = [(expression, MARK)]
    while stack:
        node, path = stack.pop()
        if node.operator is LEAF:
            within = inlined[node.form] if node.form in inlined else dict.fromkeys(failures.of(node.form), MARK)
            for failure, further in within.items():
                paths.setdefault(failure, []).append(_both(further, path))
        for operand in node.parts:
            stack.append((operand, path))
            if node.operator in (AND, IMPLIES):
                path = _both(path, operand.form)
            elif node.operator is OR:
                path = _both(path, cross(operand.form))
    return {failure: call(found) for failure, found in paths.items()}


def unguarded(before: Evaluations, after: Evaluations) -> Form:
    """The inputs on which `after` evaluates something that `before` did not. It is the void if guards are kept."""
    changed = [(now, before.get(failure, VOID)) for failure, now in after.items() if now is not before.get(failure)]
    return call(_both(now, cross(then)) for now, then in changed)


def unguarded_rules(before: RuleSet, after: RuleSet) -> list[Form]:
    """The rules and entries that are not proved to keep their guards, with each name evaluated where it is used."""
    failures = failures_by_rule(before.definitions, before.state)
    if not failures:
        return []
    state = before.state | after.state
    old, new = _Evaluator(before, state), _Evaluator(after, state)
    # A numbered entry may have been made afresh. It counts through its users, as any other that is not state does.
    heads = [
        rule.head
        for rule in before.rules
        if rule.head in failures and rule.expression and (not rule.is_entry or rule.head in state)
    ]
    claims = []
    for head in heads:
        newly = unguarded(old.evaluations(head, failures[head]), new.evaluations(head, failures[head]))
        claims.append(Claim(newly, VOID, conjunction(old.meaning.assumptions.bearing_on([newly]))))
    return [
        head for head, verdict in zip(heads, check_claims(claims, before.integers), strict=True) if not verdict.holds
    ]


class _Evaluator:
    """What the rules of one set evaluate, in terms of their inputs and state alone."""

    def __init__(self, rules: RuleSet, state: Collection[Form]) -> None:
        self.meaning = Meaning(rules, state)
        self.rules = {rule.head: rule for rule in rules.rules}
        self.state = state
        self.known: dict[Failures, dict[Form, Evaluations]] = {}

    def evaluations(self, head: Form, failures: Failures) -> Evaluations:
        inlined = self.known.setdefault(failures, {})
        stack = self._waiting(head, inlined)
        while stack:
            if waiting := self._waiting(stack[-1], inlined):
                stack += waiting
            else:
                name = stack.pop()
                inlined[name] = self._own(name, failures, inlined)
        return {failure: self.meaning(path) for failure, path in self._own(head, failures, inlined).items()}

    def _waiting(self, head: Form, inlined: Collection[Form]) -> list[Form]:
        used = (leaf for leaf in self.rules[head].form.leaves if leaf in self.rules and leaf not in self.state)
        return [leaf for leaf in used if leaf not in inlined]

    def _own(self, head: Form, failures: Failures, inlined: Mapping[Form, Evaluations]) -> Evaluations:
        rule = self.rules[head]
        return evaluations(rule.expression or expression_of(rule.form), failures, inlined)
