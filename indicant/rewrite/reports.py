"""What `simplify` says about each rule."""

from __future__ import annotations

from typing import NamedTuple

from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Rule
from indicant.forms.variables import subject
from indicant.rewrite.passes.records import PassResult, Record
from indicant.rewrite.passes.sharing import THROUGH_USERS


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
    reasons: list[str]
    """Each change, in a sentence."""
    dead_branches: int
    """How many of its branches could never hold. That is usually a mistake."""


def reports_on(before: RuleSet, result: PassResult) -> list[RuleReport]:
    """One for each rule and entry of the result. An entry that is new has no literals before."""
    originals = {rule.head: rule for rule in before.rules}
    reports = []
    for rule in result.rules.rules:
        record = result.records.get(rule.head, Record())
        # Numbered entries and wires are made afresh, so one may have the name of an earlier, unrelated one.
        is_new = record.proof == THROUGH_USERS and (before.is_circuit or rule.name.isdecimal())
        old = None if is_new else originals.get(rule.head)
        is_changed = old is not None and _is_changed(old, rule, record, before)
        reasons = list(dict.fromkeys(record.reasons)) if is_changed else []
        sentences = [reason.sentence for reason in reasons]
        reports.append(
            RuleReport(
                name=rule.label,
                literals_before=old.size.literals if old else 0,
                literals_after=rule.size.literals,
                complexity_before=old.form.complexity if old else 0,
                complexity_after=rule.form.complexity,
                changed=is_changed,
                proof=record.proof if is_changed else None,
                note=record.detail or (record.stop and record.stop.value),
                dropped=_dropped(old, rule, before, result.rules) if old and is_changed else [],
                reasons=sentences or (["It was laid out as gates."] if is_changed else []),
                dead_branches=sum(reason.is_dead_branch for reason in reasons),
            )
        )
    return reports


def _is_changed(old: Rule, new: Rule, record: Record, before: RuleSet) -> bool:
    if record.proof is None:
        return False
    if old.form is not new.form or new.size[:2] < old.size[:2]:
        return True
    return before.is_circuit and record.proof != "identity"  # a gate may be the same while its wires are not


def _dropped(old: Rule, new: Rule, before: RuleSet, after: RuleSet) -> list[str]:
    if (before.registry or after.registry) and not before.is_network:
        return []
    kept = set(map(subject, (after.registry.expand(new.form) if after.registry else new.form).leaves))
    return sorted(set(map(subject, old.form.leaves)) - kept)
