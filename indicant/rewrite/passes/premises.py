"""The pass that writes out the facts from another file that a result rests on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from indicant.forms.form import Form, conjunction
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Assumption, Comment, Declaration, Statement
from indicant.forms.variables import subject
from indicant.proof import Claim, check_claims
from indicant.proof.equivalence import Meaning, claims_of, minimal_subset
from indicant.rewrite.passes.records import PassResult

_Premise = Form | str
"""An assumed form, or the name of a variable that takes whole numbers only."""


def premises_used(before: RuleSet, after: RuleSet) -> list[Assumption | Declaration]:
    """The facts from another file without which `after` is not proved equal to `before`."""
    if not before.origin.facts:
        return []
    meaning = Meaning(before, before.state | after.state)
    alone = before.standing_alone()
    granted: set[_Premise] = {*alone.integers, *(meaning(fact.form) for fact in alone.assumptions)}
    own = set(granted)
    for claim in claims_of(before, after, assumed=False).values():
        if claim.left is claim.right:
            continue
        facts = meaning.assumptions.bearing_on([claim.left, claim.right])
        variables = {subject(leaf) for form in (claim.left, claim.right, *facts) for leaf in form.leaves}
        relevant: list[_Premise] = [*facts, *sorted(variables & before.integers)]
        given = [premise for premise in relevant if premise in granted]
        further = [premise for premise in relevant if premise not in granted]
        if further:
            granted.update(minimal_subset(further, partial(_follows, claim, given)))
    needed = granted - own
    used: list[Assumption | Declaration] = []
    if whole := sorted(name for name in needed if isinstance(name, str)):
        used.append(Declaration("integer", tuple(whole)))
    for fact in before.origin.facts:
        if isinstance(fact, Assumption) and meaning(fact.form) in needed:
            needed.remove(meaning(fact.form))
            used.append(replace(fact, source=fact.source and fact.source._replace(lead="")))
    return used


def _follows(claim: Claim, given: list[_Premise], further: list[_Premise]) -> bool:
    facts = [premise for premise in (*given, *further) if isinstance(premise, Form)]
    integers = {premise for premise in (*given, *further) if isinstance(premise, str)}
    (verdict,) = check_claims([claim._replace(care=conjunction([claim.care, *facts]))], integers)
    return verdict.holds is True


def state_premises(before: RuleSet, rules: RuleSet) -> PassResult:
    """Add the facts that `rules` rest on.

    If `gold -> member` is such a fact, `deal = gold and member` becomes `assume gold -> member` and `deal = gold`.
    """
    return PassResult(with_premises(rules, premises_used(before, rules)), {})


def with_premises(rules: RuleSet, premises: Sequence[Statement]) -> RuleSet:
    """They go below the file's heading, and above the first statement's comments."""
    if not premises:
        return rules
    statements: list[Statement] = list(rules.statements)
    position = 0
    for index, statement in enumerate(statements):
        if not isinstance(statement, Comment):
            break
        if not statement.text.strip():
            position = index + 1
    statements[position:position] = premises
    return RuleSet.of(statements, rules.origin)
