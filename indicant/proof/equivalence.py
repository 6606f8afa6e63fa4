"""Whether two forms, or two rule sets, say the same."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple, TypeVar

from indicant.errors import InputError, Place, Undecided
from indicant.forms.form import ATOM, MARK, VOID, Form, atom, conjunction, substitute, walk
from indicant.forms.registry import expansion
from indicant.forms.ruleset import RuleSet
from indicant.forms.variables import leaf_text, refuse_mixed_types
from indicant.proof.assumptions import Assumptions
from indicant.proof.checker import Claim, check_claims
from indicant.proof.encoding import Counterexample
from indicant.proof.letter_case import matched_differently, spelled_out
from indicant.runtime.collection import rare_collection

T = TypeVar("T")
Status = Literal["equivalent", "different", "undecided", "only in first", "only in second"]


class Match(NamedTuple):
    """How the two rules of one name compare."""

    name: str
    status: Status
    method: str = ""
    counterexample: Counterexample | None = None


class Meaning:
    """A rule set's forms over its inputs and state alone: abbreviations, and names of other rules, are inlined."""

    def __init__(self, rules: RuleSet, state: Collection[Form] | None = None, any_name: bool = False) -> None:
        """With `any_name`, it also serves forms from outside the rule set, which may mention any of its names."""
        self.rules = rules
        state = rules.state if state is None else state
        mentioned = set(rules.definitions if any_name else rules.leaves)
        inlined = {head: form for head, form in rules.definitions.items() if head in mentioned and head not in state}
        self.is_flat = not inlined
        self._replacements = expansion(inlined)
        self.assumed = [self(assumption.form) for assumption in rules.assumptions]
        self.assumptions = Assumptions(self.assumed)

    def __call__(self, form: Form) -> Form:
        return form if self.is_flat else substitute(form, self._replacements)

    def refuse_contradiction(self) -> None:
        """Raise an InputError that lists some assumptions that cannot all hold, if there are such."""

        def contradict(indices: list[int]) -> bool:
            claim = Claim(conjunction([self.assumed[i] for i in indices]), VOID)
            return check_claims([claim], self.rules.integers)[0].holds is True

        every = list(range(len(self.assumed)))
        if not every or not contradict(every):
            return
        *earlier, last = (self.rules.assumptions[i] for i in minimal_subset(every, contradict))
        cause = "contradictory assumptions: this one " + (
            "cannot hold with those below" if earlier else "can never hold"
        )
        raise InputError(cause, last.place, [InputError("assumed here", each.place) for each in earlier])


def minimal_subset(items: list[T], suffice: Callable[[list[T]], bool]) -> list[T]:
    """Some of the items that still suffice, and of which none can be spared. All of them together must suffice."""
    if suffice([]):
        return []
    stride = len(items)
    while stride := stride // 2:  # drop whole stretches first, since most items have no part in it
        for start in reversed(range(0, len(items), stride)):
            if suffice(fewer := items[:start] + items[start + stride :]):
                items = fewer
    return items


def _shared_state(first: RuleSet, second: RuleSet) -> set[Form]:
    state = first.state | second.state
    if first.is_network or second.is_network:
        state |= {head for rules in (first, second) for head in rules.definitions if head.kind is ATOM}
    return state


def _definitions(rules: RuleSet) -> dict[Form, Form]:
    """A network's input, which has no rule, keeps its value."""
    return {atom(name): atom(name) for name in rules.origin.inputs if rules.is_network} | rules.definitions


def claims_of(first: RuleSet, second: RuleSet, assumed: bool = True) -> dict[Form, Claim]:
    """For each name that both rule sets have, the claim that they agree. It is made under the first's assumptions."""
    state = _shared_state(first, second)
    one, other = Meaning(first, state), Meaning(second, state)
    cares = {rule.head: rule.care for rule in first.rules}
    lefts, rights = _definitions(first), _definitions(second)
    claims = {}
    for head in first.definitions | second.definitions:
        if head in lefts and head in rights and (head.kind is ATOM or head in state):
            left, right, care = one(lefts[head]), other(rights[head]), cares.get(head, MARK)
            facts = one.assumptions.bearing_on([left, right]) if assumed and left is not right else []
            claims[head] = Claim(left, right, conjunction([care, *facts]) if facts else care)
    return claims


@rare_collection()
def compare(first: RuleSet, second: RuleSet) -> list[Match]:
    """Compare two rule sets name by name, under the first's assumptions and on its care set.

    Entries that are state are compared by their next-state functions. Abbreviations only count through their uses.
    Where only one set matches a variable exactly, two rules must also agree on every other spelling of its strings.
    """
    refuse_mixed_types([*first.leaves, *second.leaves])
    matches = _compare_as_written(first, second)
    if not matched_differently(first, second):
        return matches
    on_all_spellings = _compare_as_written(spelled_out(first, second), spelled_out(second, first))
    return [
        written if spelled.status == "equivalent" else spelled
        for written, spelled in zip(matches, on_all_spellings, strict=True)
    ]


def _compare_as_written(first: RuleSet, second: RuleSet) -> list[Match]:
    state = _shared_state(first, second)
    if first.assumptions:
        Meaning(first, state).refuse_contradiction()
    claims = claims_of(first, second)
    are_related = any(
        leaf in rules.definitions and leaf not in state for rules in (first, second) for leaf in rules.leaves
    )
    verdicts = dict(zip(claims, check_claims(list(claims.values()), first.integers, are_related), strict=True))
    statuses: dict[bool | None, Status] = {True: "equivalent", False: "different", None: "undecided"}
    matches = []
    for head in first.definitions | second.definitions:
        name = head.name if head.kind is ATOM else leaf_text(head)
        if head in verdicts:
            matches.append(Match(name, statuses[verdicts[head].holds], *verdicts[head][1:]))
        elif head.kind is ATOM or head in state:
            matches.append(Match(name, "only in first" if head in first.definitions else "only in second"))
    return matches


def compare_some(first: RuleSet, second: RuleSet) -> list[Match]:
    """`compare`, for a verdict on the whole, which would mean nothing if no rule were compared."""
    matches = compare(first, second)
    if not matches:
        cause = "there are no rules to compare; an entry counts only through the rules that use it"
        raise InputError(cause, Place(first.origin.file))
    return matches


def counterexample(left: Form, right: Form) -> Counterexample | None:
    """Values on which two forms differ, or None if there are none. References count as free variables.

    Raises:
        Undecided: the budget ran out.
    """
    refuse_mixed_types(walk(left, right))
    (verdict,) = check_claims([Claim(left, right)])
    if verdict.holds is None:
        raise Undecided("the budget ran out before the forms were proved equal or different")
    return verdict.counterexample


def equivalent(first: Form | RuleSet, second: Form | RuleSet) -> bool:
    """Whether two forms are equal for all values, or two rule sets are, name by name.

    >>> from indicant import parse
    >>> equivalent(parse("((a) b) a"), parse("a"))
    True

    Raises:
        Undecided: no difference was found, but the budget ran out.
    """
    if isinstance(first, Form) and isinstance(second, Form):
        return counterexample(first, second) is None
    if not (isinstance(first, RuleSet) and isinstance(second, RuleSet)):
        raise TypeError("equivalent() compares two forms or two rule sets; read text with parse() first")
    statuses = {finding.status for finding in compare_some(first, second)} - {"equivalent"}
    if statuses == {"undecided"}:
        raise Undecided("the budget ran out before every rule was decided")
    return not statuses
