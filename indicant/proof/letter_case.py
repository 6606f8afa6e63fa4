"""Comparing rule sets of which one matches a variable's strings exactly, and the other in any letter case.

The checker knows only exact strings. So each loose comparison gets a list of the spellings that it accepts, out of a
few that stand for all: those that either rule set mentions, and one that neither does.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterator
from itertools import product

from indicant.forms.conditions import Comparison, Constant
from indicant.forms.form import Form, atom, substitute
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Assumption, Formula
from indicant.names import fold_text


def matched_differently(first: RuleSet, second: RuleSet) -> list[str]:
    """The variables that both compare with strings, and that only one of them matches exactly."""
    return sorted(
        name
        for name in first.exact_variables ^ second.exact_variables
        if name in first.strings and name in second.strings
    )


def spelled_out(rules: RuleSet, other: RuleSet) -> RuleSet:
    """The rules with exact comparisons that accept what their loose ones do, wherever `other` is exact.

    >>> loose, exact = RuleSet({"r": 'tier == "gold"'}), RuleSet({"r": 'tier == "gold"'}, exact=["tier"])
    >>> spelled_out(loose, exact)["r"].to_text("rules")
    'tier in ["GOLD", "gold"]'
    """
    loose = (name for name in matched_differently(rules, other) if name not in rules.exact_variables)
    spellings = {name: _telling_spellings(rules.strings[name] | other.strings[name]) for name in loose}
    lists: dict[Form, Form] = {}
    for leaf in rules.leaves:
        comparison = leaf.condition
        if isinstance(comparison, Comparison) and comparison.variable in spellings:
            alike = spellings[comparison.variable]
            accepted = {text for constant in comparison.constants for text in alike[fold_text(str(constant.value))]}
            relation = "in" if comparison.relation in ("==", "in") else "not in"
            lists[leaf] = atom(Comparison(comparison.variable, relation, tuple(map(Constant.of, sorted(accepted)))))
    facts = (
        fact.rewritten(substitute(fact.form, lists)) if isinstance(fact, Assumption) else fact
        for fact in rules.origin.facts
    )
    statements = (s.rewritten(substitute(s.form, lists)) if isinstance(s, Formula) else s for s in rules.statements)
    return RuleSet.of(statements, rules.origin._replace(facts=tuple(facts)))


def _telling_spellings(mentioned: Collection[str]) -> dict[str, set[str]]:
    """By their folded text. That is one of them too, so that no counterexample takes it for an unrelated string."""
    alike: dict[str, set[str]] = {}
    for text in mentioned:
        alike.setdefault(fold_text(text), set()).add(text)
    for folded, texts in alike.items():
        unmentioned = next((text for text in _spellings(folded) if text not in texts), folded)
        texts.update((unmentioned, folded))
    return alike


def _spellings(folded: str) -> Iterator[str]:
    """Each choice of letter case and composition, with capitals first."""
    choices = []
    for letter in folded:
        forms = (letter.upper(), letter, unicodedata.normalize("NFD", letter))
        choices.append([form for form in dict.fromkeys(forms) if fold_text(form) == fold_text(letter)])
    return map("".join, product(*choices))
