"""Refusals shared by the formats that know plain Boolean variables only."""

from indicant.errors import InputError
from indicant.forms.ruleset import RuleSet


def refuse_beyond_boolean(rules: RuleSet, format: str) -> None:
    for assumption in rules.assumptions:
        raise InputError(f"{format} cannot hold an assumption; write rules instead", assumption.place)
    if any(leaf.condition for leaf in rules.leaves):
        rule, leaf = next((rule, leaf) for rule in rules.rules for leaf in rule.form.leaves if leaf.condition)
        raise InputError(f"{format} cannot hold the condition {leaf.name}; write rules instead", rule.place_of(leaf))
