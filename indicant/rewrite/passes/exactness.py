"""The pass that keeps the matching of strings exact where it was."""

from __future__ import annotations

from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Declaration
from indicant.rewrite.passes.premises import with_premises
from indicant.rewrite.passes.records import PassResult


def keep_exactness(before: RuleSet, rules: RuleSet) -> PassResult:
    """Declare the variables that `before` matches exactly, and that `rules` alone would match in any letter case.

    >>> before = RuleSet({"top": 'tier == "Gold" and tier != "gold"'})
    >>> print(keep_exactness(before, RuleSet({"top": 'tier == "Gold"'})).rules, end="")
    exact tier
    top = tier == "Gold"
    """
    if not before.exact_variables:
        return PassResult(rules, {})
    alone = rules.standing_alone()
    lost = sorted(name for name in before.exact_variables - alone.exact_variables if name in alone.strings)
    return PassResult(with_premises(rules, [Declaration("exact", tuple(lost))] if lost else []), {})
