"""The pass that treats a rule set as a whole: it factors what recurs into entries, and lays gates out."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from indicant.forms.expressions import Expression, Size
from indicant.forms.failures import failures_by_rule
from indicant.forms.form import MARK, REENTRY, Form, reentry
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Comment, Rule, Statement
from indicant.forms.variables import leaf_text
from indicant.minimise import can_share, share
from indicant.names import listed
from indicant.proof import compare, unguarded_rules
from indicant.rewrite.passes.alignment import align
from indicant.rewrite.passes.records import PassResult, Reason, Record, Settings, StopReason
from indicant.rewrite.passes.reduction import reduce_rules

THROUGH_USERS = "through its users"
"""The proof of an entry, which has no counterpart in the input."""

# Entries that exist already are replaced only for a gain of this share. That ends the search after a few rounds.
_LEAST_REGAIN = 0.01


class Layout(NamedTuple):
    """What the output's dialect does to rules."""

    fit: Callable[[RuleSet], RuleSet]
    """Gives the rules as the file would hold them, which is how their literals count."""
    has_gates: bool
    """Whether that splits a rule into gates, whose wires then have names such as `n1`."""


def share_and_lay_out(
    original: RuleSet, start: PassResult, settings: Settings, layout: Layout, shares: bool
) -> PassResult:
    """Factor what recurs into entries, where that lowers the total, and prove the result against the original.

    `p = a & b & c | d` and `q = a & b & c | e` become `@1 = a & b & c`, `p = @1 | d` and `q = @1 | e`. A rule with
    comments among its clauses takes no part, nor does one that would lose a guard.

    Args:
        start: the rules after the earlier passes.
        shares: if false, the rules are only laid out, and made smaller one by one.
    """
    rules = start.rules
    rules = RuleSet.of((replace(s, care=MARK) if isinstance(s, Rule) else s for s in rules.statements), rules.origin)
    frozen = {head for head, record in start.records.items() if record.is_held_back}
    frozen |= {rule.head for rule in rules.rules if rule.source and rule.source.has_commented_clauses}
    fallback = layout.fit(rules)
    for attempt in count():
        best = _in_written_order(_Rounds(settings, layout, shares, frozen).best(rules, fallback), rules)
        unguarded = unguarded_rules(original, best) if best is not fallback else []
        if not unguarded:
            break
        # At the second try, everything that can fail keeps out. If even that is not enough, nothing is shared.
        frozen |= set(failures_by_rule(rules.definitions, rules.state) if attempt else unguarded)
        shares = shares and attempt < 2
        if attempt > 2:
            best = fallback
            break
    if settings.progress:
        settings.progress("proving", 0, 0)
    if best is fallback:
        return PassResult(best, {}) if not layout.has_gates else _laid_out(original, rules, best)
    matches = {match.name: match for match in compare(original, best)}
    if unproved := {name for name, match in matches.items() if match.status != "equivalent"}:
        stopped = Record(stop=StopReason.SHARING_NOT_PROVED)
        return PassResult(rules, {rule.head: stopped for rule in original.rules if rule.label in unproved})
    records = {}
    for rule in best.rules:
        proof = matches[rule.label].method if rule.label in matches else THROUGH_USERS
        records[rule.head] = Record(proof, _reasons(rule, rules, best))
    return PassResult(best, records)


def _laid_out(original: RuleSet, rules: RuleSet, gates: RuleSet) -> PassResult:
    """Rules as gates, if that layout is proved. If not, the writer lays them out and proves it by itself."""
    is_proved = all(match.status == "equivalent" for match in compare(original, gates))
    return PassResult(gates if is_proved else rules, {})


def _reasons(rule: Rule, before: RuleSet, after: RuleSet) -> tuple[Reason, ...]:
    if before.is_circuit:
        return (Reason("The circuit was restructured as a whole."),)
    if before.definitions.get(rule.head) is rule.form:
        return ()
    entries = sorted(leaf_text(leaf) for leaf in rule.form.leaves if leaf.kind is REENTRY and leaf not in after.state)
    if not entries:
        return (Reason("It was rearranged together with the other rules."),)
    return (Reason(f"What it has in common with other rules was factored out as {listed(entries)}."),)


class _Rounds:
    """Sharing and reducing in turn. Each round begins as a fresh run on the last one's file would."""

    def __init__(self, settings: Settings, layout: Layout, shares: bool, frozen: set[Form]) -> None:
        self.progress, self.settings = settings.progress, settings._replace(progress=None)
        self.layout, self.shares, self.frozen = layout, shares, set(frozen)
        self.finished: set[object] = set()

    def best(self, start: RuleSet, fitted: RuleSet) -> RuleSet:
        """Stops when neither sharing nor a rule on its own gains."""
        best = fitted
        current = fitted if start.origin.format == fitted.origin.format else start
        while True:
            if self.progress:
                self.progress("sharing", 0, 0)
            candidate = self._reduced(self._shared(current))
            least_gain = _LEAST_REGAIN if current.registry else 0
            if candidate.literals >= best.literals * (1 - least_gain):
                candidate = self._reduced(best)
                if (candidate.literals, candidate.complexity) >= (best.literals, best.complexity):
                    if current is best or not (self.layout.has_gates or current.is_circuit):
                        return best
                    candidate = best  # this round began before the gates were laid out as in the file
            best = current = candidate

    def _reduced(self, rules: RuleSet) -> RuleSet:
        reduced = reduce_rules(rules, self.settings, self.finished)
        self.frozen.update(head for head, record in reduced.records.items() if record.is_held_back)
        return self.layout.fit(reduced.rules)

    def _shared(self, rules: RuleSet) -> RuleSet:
        if not self.shares:
            return rules
        prefix = "n" if self.layout.has_gates and rules.is_circuit else ""
        shared = with_new_entries(rules, self.settings, self.frozen, prefix)
        if shared.registry.state - rules.registry.state:
            # An entry that state passes through would be state itself, so the state entries must keep out.
            shared = with_new_entries(rules, self.settings, {*self.frozen, *map(reentry, rules.registry.state)}, prefix)
        return shared if shared.state == rules.state or rules.is_network else rules


def with_new_entries(rules: RuleSet, settings: Settings, frozen: Collection[Form], prefix: str) -> RuleSet:
    """The same rules with new numbered entries in place of the old ones. Named entries keep their meaning."""
    # A rule that is shorter as written, with xor, would only grow here.
    open_rules = {
        rule.head: rule.form
        for rule in rules.rules
        if rule.head not in frozen and rule.size.literals == rule.form.literals and can_share(rule.form)
    }
    wires = _wires(rules, open_rules)
    outputs = {head: form for head, form in open_rules.items() if head not in wires}
    taken = rules.definitions.keys() - wires.keys()
    names = (name for number in count(1) if (name := reentry(f"{prefix}{number}")) not in taken)
    shared = share(outputs, wires, names, rules.integers, settings.effort)

    statements: list[Statement] = []
    entries: set[Form] = set()
    for item in rules.statements:
        if isinstance(item, Rule) and item.head in wires:
            statements += map(Comment, item.comments)
        elif isinstance(item, Rule) and item.head in shared:
            form, first_needed = shared[item.head]
            entries.update(first_needed)
            at = _above_its_comments(statements)
            statements[at:at] = [Rule(head=head, form=body) for head, body in first_needed.items()]
            uses_entries = not (wires.keys().isdisjoint(item.form.leaves) and entries.isdisjoint(form.leaves))
            # A rule that was only rearranged keeps its text.
            is_smaller = form.literals < item.form.literals if item.expression else Size.of(form) < item.size
            statements.append(item.rewritten(form) if uses_entries or is_smaller else item)
        else:
            statements.append(item)
    return RuleSet.of(statements, rules.origin)


def _wires(rules: RuleSet, open_rules: dict[Form, Form]) -> dict[Form, Form]:
    """The entries that mean nothing by themselves: a circuit's wires, and numbered abbreviations in use."""
    closed = [rule.form for rule in rules.rules if rule.head not in open_rules] + [a.form for a in rules.assumptions]
    pinned = {leaf for form in closed for leaf in form.leaves}
    used = set(rules.leaves)
    return {
        head: form
        for head, form in rules.registry.abbreviations.items()
        if head in open_rules and head not in pinned and (rules.is_circuit or (head.name.isdecimal() and head in used))
    }


def _above_its_comments(statements: list[Statement]) -> int:
    """Where an entry for the next rule goes. A comment stays with the rule below it, unless it heads the file."""
    at = len(statements)
    while at and isinstance(last := statements[at - 1], Comment) and last.text.strip() and not last.format:
        at -= 1
    return at or len(statements)


def _in_written_order(shared: RuleSet, before: RuleSet) -> RuleSet:
    """Each rule that sharing has rewritten follows its own text again, and an entry that of its first user."""
    if shared.is_circuit:
        return shared
    models = {rule.head: rule.expression for rule in before.rules if rule.expression and not rule.is_entry}
    models |= {r.head: r.expression for r in before.rules if r.expression and r.is_entry and not r.name.isdecimal()}
    unordered = {rule.head: rule for rule in shared.rules if rule.expression is None}
    entries = {head: shared.registry.expand(head) for head in unordered if head.kind is REENTRY} if models else {}
    waiting = [head for head in models if head in unordered]
    changes: dict[Form, Expression] = {}
    for head in waiting:
        form = unordered[head].form
        changes[head] = align(form, models[head], entries=entries)
        for entry in form.leaves:
            if entry in entries and entry not in models:
                models[entry] = models[head]
                waiting.append(entry)
    return shared.rewritten(changes) if changes else shared
