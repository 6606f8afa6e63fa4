"""Refusals shared by the formats that know plain Boolean variables only."""

from indicant.errors import InputError
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Assumption


def refuse_beyond_boolean(rules: RuleSet, format: str) -> None:
    for item in rules.statements:
        if isinstance(item, Assumption):
            raise InputError(f"{format} cannot hold an assumption; write rules instead", item.place)
    for rule in rules.rules if any(leaf.condition for leaf in rules.leaves) else ():
        for leaf in rule.form.leaves:
            if leaf.condition:
                cause = f"{format} cannot hold the condition {leaf.name}; write rules instead"
                raise InputError(cause, rule.place_of(leaf))
