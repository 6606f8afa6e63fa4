"""The pass that keeps every node of a Boolean network."""

from __future__ import annotations

from indicant.forms.form import atom
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Comment, Rule
from indicant.rewrite.passes.records import PassResult


def keep_inputs(rules: RuleSet) -> PassResult:
    """An input has no line of its own in a network, so one that no rule needs any more gets the rule `x, x`."""
    present = {*rules, *(leaf.name for leaf in rules.leaves)}
    lost = [Rule(head=atom(name), form=atom(name)) for name in rules.origin.inputs if name not in present]
    if lost:
        rules = RuleSet.of([*rules.statements, Comment("# Inputs that no rule depends on"), *lost], rules.origin)
    return PassResult(rules, {})
