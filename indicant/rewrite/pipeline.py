"""Simplifying a form or a whole rule set: which passes run, and in which order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar, get_args

from indicant.dialects.formats import DIALECTS, Dialect, output_format
from indicant.errors import InputError, Place
from indicant.forms.form import Form, atom
from indicant.forms.ruleset import Origin, RuleSet, Structure
from indicant.forms.statements import Rule
from indicant.forms.variables import refuse_mixed_types
from indicant.minimise import Effort
from indicant.proof import Meaning
from indicant.rewrite.laws import Law
from indicant.rewrite.passes.exactness import keep_exactness
from indicant.rewrite.passes.inputs import keep_inputs
from indicant.rewrite.passes.premises import state_premises
from indicant.rewrite.passes.records import PassResult, Settings
from indicant.rewrite.passes.reduction import reduce_rules
from indicant.rewrite.passes.sharing import Layout, share_and_lay_out
from indicant.rewrite.reports import RuleReport, reports_on
from indicant.runtime.collection import rare_collection
from indicant.runtime.progress import Progress

T = TypeVar("T", Form, RuleSet)


class Simplification(NamedTuple):
    before: RuleSet
    after: RuleSet
    reports: list[RuleReport]

    @property
    def has_shrunk(self) -> bool:
        return self.after.literals < self.before.literals or any(report.changed for report in self.reports)


def simplify(
    given: T, effort: Effort = "normal", *, share: bool = False, laws: Sequence[Law] | None = None, jobs: int = 1
) -> T:
    """A smaller form or rule set that is proved equal to the given one; or that one, if none is found.

    A form has no order of evaluation. To keep guards and layout, give a rule set.

    >>> from indicant import parse
    >>> simplify(parse("a & b | a & !b | c & a", "rules"))
    parse('a')
    """
    if isinstance(given, RuleSet):
        return simplify_rules(given, effort, share=share, laws=laws, jobs=jobs).after
    if not isinstance(given, Form):
        raise TypeError("simplify() takes a form or a rule set; read text with parse() first")
    if share:
        raise InputError("a lone form has no registry to share through; put it in a RuleSet")
    refuse_mixed_types(given.leaves)
    # No user's name has a line break, so the rule cannot mention itself.
    rules = RuleSet.of([Rule(head=atom("\n"), form=given)], Origin())
    return reduce_rules(rules, _settings(effort, laws)).rules.rules[0].form


@rare_collection()
def simplify_rules(
    rules: RuleSet,
    effort: Effort = "normal",
    *,
    share: bool = False,
    to: str | None = None,
    laws: Sequence[Law] | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Simplification:
    """Simplify a rule set for a file of the format `to`, by default its own.

    >>> simplify_rules(RuleSet({"r": "x > 5 and x > 3"})).reports[0].reasons
    ['The test `x > 3` follows from `x > 5`.']

    Raises:
        InputError: the assumptions contradict each other, or the format cannot hold the result.
    """
    target = DIALECTS[output_format(rules.origin.format, given=to)]
    if share and not target.has_references:
        cause = "a Boolean network (.bnet) has no references to share through; add --to rules or --to lof"
        raise InputError(cause, Place(rules.origin.file))
    if rules.assumptions:
        Meaning(rules).refuse_contradiction()
    result = _passes(rules, target, _settings(effort, laws, jobs, progress), share)
    result = result._replace(rules=target.convert(result.rules))
    return Simplification(rules, result.rules, reports_on(rules, result))


def _settings(effort: Effort, laws: Sequence[Law] | None, jobs: int = 1, progress: Progress | None = None) -> Settings:
    if effort not in get_args(Effort):
        raise InputError(f"unknown effort '{effort}'; use fast, normal or high")
    return Settings(effort, laws, jobs, progress)


def _passes(rules: RuleSet, target: Dialect, settings: Settings, share: bool) -> PassResult:
    makes_network, makes_gates = target.structure is Structure.NETWORK, target.structure is Structure.CIRCUIT
    has_gates = rules.is_circuit or makes_gates
    share = share or (has_gates and settings.effort != "fast")
    # In a network every name is a state already, so there is no cycle that the passes would have to keep.
    result = PassResult(target.convert(rules) if makes_network else target.translate(rules), {})
    if not rules.is_circuit:
        # Sharing rearranges every rule, so high effort is saved for what it leaves.
        first = settings._replace(effort="normal") if share and settings.effort == "high" else settings
        result = result.then(reduce_rules(result.rules, first))
    if share or has_gates:
        result = result.then(share_and_lay_out(rules, result, settings, Layout(target.convert, makes_gates), share))
    if rules.is_network and makes_network:
        result = result.then(keep_inputs(result.rules))
    if target.has_facts:
        result = result.then(state_premises(rules, result.rules))
        result = result.then(keep_exactness(rules, result.rules))
    return result
