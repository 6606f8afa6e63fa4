"""Simplifying a form or a whole rule set, with a report of what was done and proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, get_args

from indicant.dialects import formats
from indicant.errors import InputError, Place
from indicant.forms.form import MARK, Form, atom
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Assumption, Comment, Rule
from indicant.forms.variables import refuse_mixed_types, subject
from indicant.minimise.budget import Effort
from indicant.proof.equivalence import Meaning, compare
from indicant.rewrite.laws import Law
from indicant.rewrite.passes.premises import premises_used, with_premises
from indicant.rewrite.passes.reduction import Reducer
from indicant.runtime.collection import rare_collection
from indicant.runtime.progress import Progress

T = TypeVar("T", Form, RuleSet)

# Entries that exist already are replaced only for a gain of this share. That ends the search after a few rounds.
_LEAST_REGAIN = 0.01
_THROUGH_USERS = "through its users"


class RuleReport(NamedTuple):
    name: str
    literals_before: int
    literals_after: int
    complexity_before: float
    complexity_after: float
    changed: bool
    proof: str | None
    """How a changed rule was proved equal to its input."""
    note: str | None
    """Why the rule may not be as small as it could be."""
    dropped: list[str]
    """The variables that the rule no longer mentions: in a network, the regulators that fell away."""


class Simplification(NamedTuple):
    before: RuleSet
    after: RuleSet
    reports: list[RuleReport]
    unwritten_premises: list[str]
    """The facts from another file that the result rests on, where its format cannot hold them."""

    @property
    def has_shrunk(self) -> bool:
        return self.after.literals < self.before.literals or any(report.changed for report in self.reports)


def simplify(
    given: T, effort: Effort = "normal", *, share: bool = False, laws: Sequence[Law] | None = None, jobs: int = 1
) -> T:
    """A smaller form or rule set that is proved equal to the given one; or that one, if none is found.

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
    return _reducer(effort, laws).reduce(rules).rules[0].form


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

    Raises:
        InputError: the assumptions contradict each other, or the format cannot hold the result.
    """
    to = formats.output_format(rules.origin.format, given=to)
    if to == "bnet" and share:
        cause = "a Boolean network (.bnet) has no references to share through; add --to rules or --to lof"
        raise InputError(cause, Place(rules.origin.file))
    if rules.assumptions:
        Meaning(rules).refuse_contradiction()
    reducer = _reducer(effort, laws, progress, jobs)
    restructure = share or (effort != "fast" and (rules.is_circuit or to == "blif"))
    # In a network, no name lies on a cycle that simplifying would have to keep.
    result = (formats.convert if to == "bnet" else formats.without_foreign_text)(rules, to)
    if not rules.is_circuit:
        # Sharing rearranges every rule, so high effort is saved for what it leaves.
        result = replace(reducer, effort="normal" if restructure and effort == "high" else effort).reduce(result)
    if rules.is_circuit or restructure or to == "blif":
        result = _as_a_whole(rules, result, to, restructure, reducer)
    result = formats.convert(_with_every_node(rules, result) if rules.is_network and to == "bnet" else result, to)
    premises = premises_used(rules, result)
    unwritten = []
    if to in ("bnet", "blif"):
        unwritten = [fact.form.to_text("rules") for fact in premises if isinstance(fact, Assumption)]
    elif premises:
        result = formats.without_foreign_text(with_premises(result, premises), to)
    return Simplification(rules, result, _reports(rules, result, reducer), unwritten)


def _reducer(effort: Effort, laws: Sequence[Law] | None, progress: Progress | None = None, jobs: int = 1) -> Reducer:
    if effort not in get_args(Effort):
        raise InputError(f"unknown effort '{effort}'; use fast, normal or high")
    return Reducer(effort, laws, progress, jobs)


def _as_a_whole(original: RuleSet, start: RuleSet, to: str, restructure: bool, reducer: Reducer) -> RuleSet:
    """Go round until a round gains nothing. Each begins as a fresh run on the last one's file would."""
    from indicant.rewrite.passes.sharing import share

    current = RuleSet.of((replace(s, care=MARK) if isinstance(s, Rule) else s for s in start.statements), start.origin)
    best = fallback = formats.convert(current, to)
    if current.origin.format == to:
        current = best
    rounds = Reducer(reducer.effort, reducer.laws, jobs=reducer.jobs, held_back=set(reducer.held_back))
    while True:
        if reducer.progress:
            reducer.progress("sharing", 0, 0)
        candidate = share(current, reducer.effort, rounds.held_back) if restructure else current
        if candidate.state != current.state and not current.is_network:
            candidate = current
        candidate = formats.convert(rounds.reduce(candidate), to)
        if candidate.literals >= best.literals * (1 - _LEAST_REGAIN * bool(current.registry)):
            # Sharing has no more to give, but a rule on its own still may.
            candidate = formats.convert(rounds.reduce(best), to)
            if (candidate.literals, candidate.complexity) >= (best.literals, best.complexity):
                if current is best or not (to == "blif" or current.is_circuit):
                    break
                candidate = best  # this round began before the gates were laid out as in the file
        best = current = candidate
    if best is fallback:
        return best
    if reducer.progress:
        reducer.progress("proving", 0, 0)
    findings = {finding.name: finding for finding in compare(original, best)}
    if any(finding.status != "equivalent" for finding in findings.values()):
        for rule in original.rules:
            if rule.label in findings and findings[rule.label].status != "equivalent":
                reducer.notes[rule.head] = "a smaller shared form was found but not proved"
        return fallback
    for rule in best.rules:
        reducer.proofs[rule.head] = findings[rule.label].method if rule.label in findings else _THROUGH_USERS
    return best


def _with_every_node(network: RuleSet, result: RuleSet) -> RuleSet:
    """An input has no line of its own in a .bnet file, so one that no rule needs any more gets `x, x`."""
    present = {*result, *(leaf.name for leaf in result.leaves)}
    lost = [Rule(head=atom(name), form=atom(name)) for name in network.origin.inputs if name not in present]
    if not lost:
        return result
    return RuleSet.of([*result.statements, Comment("# Inputs that no rule depends on"), *lost], result.origin)


def _reports(before: RuleSet, after: RuleSet, reducer: Reducer) -> list[RuleReport]:
    """One for each rule and entry of the result. An entry that is new has no literals before."""
    originals = {rule.head: rule for rule in before.rules}
    is_flat = not before.registry and not after.registry
    reports = []
    for rule in after.rules:
        # Numbered entries and wires are made afresh, so one may have the name of an earlier, unrelated one.
        is_new = reducer.proofs.get(rule.head) == _THROUGH_USERS and (before.is_circuit or rule.name.isdecimal())
        old = None if is_new else originals.get(rule.head)
        is_changed = False
        if old and (proof := reducer.proofs.get(rule.head)):
            is_changed = (
                old.form is not rule.form or rule.size < old.size or (before.is_circuit and proof != "identity")
            )
        dropped = []
        if old and is_changed and (is_flat or before.is_network):
            kept = set(map(subject, (rule.form if is_flat else after.registry.expand(rule.form)).leaves))
            dropped = sorted({subject(leaf) for leaf in old.form.leaves} - kept)
        reports.append(
            RuleReport(
                rule.label,
                old.size.literals if old else 0,
                rule.size.literals,
                old.form.complexity if old else 0,
                rule.form.complexity,
                is_changed,
                reducer.proofs[rule.head] if is_changed else None,
                reducer.notes.get(rule.head),
                dropped,
            )
        )
    return reports
