"""Which conditions can fail when a program evaluates them, so that the tests in front of them are guards.

A term can fail if it has a division, a remainder, a power, a call or an index. So can a dotted name whose prefix is
tested too, as in `user and user.age > 18`, and the ordering of a term that is also compared with null, or that is
given to an unknown function such as `is_number`.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping

from indicant.forms.conditions import Comparison
from indicant.forms.form import ATOM, Form, walk
from indicant.forms.terms import (
    ATTRIBUTE,
    INDEX,
    LIST,
    Arithmetic,
    Call,
    Constant,
    Operation,
    Term,
    Variable,
    Verbatim,
    subterms,
)

Failure = Hashable
"""One way to fail. Conditions that have it in common fail on the same inputs."""

# These fail only on an argument of the wrong type, such as null, and so those of one type fail together.
_ARGUMENT_TYPES = {
    **dict.fromkeys(("len", "contains", "startswith", "endswith", "lower"), "text"),
    **dict.fromkeys(("abs", "min", "max"), "number"),
}
_NULLS = ("null", "none", "nil")


class Failures:
    """The ways to fail within rules that have these leaves, and that so share their guards."""

    def __init__(self, leaves: Iterable[Form]) -> None:
        parts = [part for leaf in leaves if leaf.kind is ATOM for part in subterms(_term_of(leaf))]
        self._tested = {part.name for part in parts if isinstance(part, Variable)}
        vetted = (subject for part in parts for subject in _vetted_by(part))
        self._nullable = {subject for subject in vetted if not isinstance(subject, Constant)}
        self._known: dict[Form, frozenset[Failure]] = {}
        self.failing_names: set[Form] = set()
        """Rules and entries that can fail. Each is evaluated where it is used, and is a way to fail of its own."""

    def of(self, leaf: Form) -> frozenset[Failure]:
        if leaf in self.failing_names:
            return frozenset([leaf])
        if leaf not in self._known:
            self._known[leaf] = frozenset(self._within(_term_of(leaf)) if leaf.kind is ATOM else ())
        return self._known[leaf]

    def _within(self, term: Term) -> Iterator[Failure]:
        """A term that can fail stands for all within it, which an unknown function need not even evaluate."""
        if isinstance(term, Constant):
            return
        if isinstance(term, Variable):
            if any(term.name[:at] in self._tested for at, sign in enumerate(term.name) if sign == "."):
                yield term
        elif self._can_fail_itself(term):
            yield term
        else:
            for operand in term.operands:
                yield from self._within(operand)
                if isinstance(term, Call) and not isinstance(operand, Constant):
                    yield _ARGUMENT_TYPES[term.function.lower()], operand
                elif operand in self._nullable and not _accepts_null(term, operand):
                    yield "null", operand

    def _can_fail_itself(self, term: Arithmetic | Call | Operation | Verbatim) -> bool:
        if isinstance(term, Arithmetic):
            return any(operator in ("/", "//", "%") for operator in term.operators)
        if isinstance(term, Call):
            function = term.function.lower()
            takes_a_list = function in ("min", "max") and len(term.operands) < 2  # which may be empty
            return takes_a_list or function not in _ARGUMENT_TYPES
        if isinstance(term, Verbatim):
            return any(True for operand in term.operands for _ in self._within(operand))
        return term.operator in (INDEX, ATTRIBUTE, "**")


def _term_of(leaf: Form) -> Term:
    condition = leaf.condition
    if isinstance(condition, Comparison):
        return Operation(condition.relation, (Variable(condition.variable),))
    return Variable(leaf.name) if condition is None else condition.term


def _accepts_null(term: Term, operand: Term) -> bool:
    if not isinstance(term, Operation):
        return False
    return term.operator in ("==", "!=", LIST) or (term.operator in ("in", "not in") and operand is term.operands[0])


def _vetted_by(term: Term) -> tuple[Term, ...]:
    """The terms that a test may be there to vouch for: `x != null`, `x not in [null]`, or `is_number(x)`."""
    if isinstance(term, Call) and term.function.lower() not in _ARGUMENT_TYPES:
        return term.operands
    if not isinstance(term, Operation) or term.operator not in ("==", "!=", "in", "not in"):
        return ()
    names = (part.name.lower() for part in subterms(term) if isinstance(part, Variable))
    return term.operands if any(name in _NULLS for name in names) else ()


def failures_by_rule(
    definitions: Mapping[Form, Form], state: Collection[Form], edited: Mapping[Form, Form] | None = None
) -> dict[Form, Failures]:
    """The rules that can fail, each with the ways of the family of rules that use each other.

    The name of `state` is only a value, and never fails.

    Args:
        edited: later versions of the rules. What can fail is judged by the originals, whose guards still count.
    """
    every_leaf = [node for node in walk(*definitions.values()) if node.name]
    if not any(leaf.condition or "." in leaf.name for leaf in every_leaf):
        return {}
    if not any(map(Failures(every_leaf).of, every_leaf)):
        return {}
    leaves, uses, users = _mentions(definitions, state)
    leaves_now, _, users_now = (leaves, uses, users) if edited is None else _mentions(edited, state)
    found: dict[Form, Failures] = {}
    placed: set[Form] = set()
    for first in definitions:
        if first in placed:
            continue
        family = _reachable([first], uses, users)
        placed.update(family)
        failures = Failures(leaf for head in family for leaf in leaves[head])
        failing = _reachable([head for head in family if any(map(failures.of, leaves_now[head]))], users_now)
        failures.failing_names.update(head for head in failing if head not in state)
        found |= dict.fromkeys(failing, failures)
    return found


_ByRule = dict[Form, list[Form]]


def _mentions(definitions: Mapping[Form, Form], state: Collection[Form]) -> tuple[_ByRule, _ByRule, _ByRule]:
    """For each rule: its leaves, the rules that it uses, and the rules that use it."""
    leaves = {head: form.leaves for head, form in definitions.items()}
    uses = {head: [x for x in own if x in definitions and x not in state] for head, own in leaves.items()}
    users: _ByRule = {head: [] for head in definitions}
    for head, used in uses.items():
        for other in used:
            users[other].append(head)
    return leaves, uses, users


def _reachable(starts: list[Form], *edges: Mapping[Form, list[Form]]) -> list[Form]:
    reached, seen = list(starts), set(starts)
    for head in reached:
        for other in (other for neighbours in edges for other in neighbours[head]):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return reached
