"""Making each rule of a set smaller on its own, and proving it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from indicant.dialects.parsing import read
from indicant.dialects.printing import MAX_PRINTED_LITERALS, to_text
from indicant.forms.form import CROSS, MARK, Form, conjunction, walk
from indicant.forms.registry import cycles
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Rule, Size
from indicant.minimise import minimise
from indicant.parallel import shares, spread
from indicant.proof import Claim, check_claims
from indicant.proof.assumptions import Assumptions, definitions_below
from indicant.rewrite.engine import normalise
from indicant.rewrite.laws import Law
from indicant.runtime.progress import Progress

_MAX_ASSUMED_LITERALS = 200
_LITERALS_WORTH_SPREADING = 2000


@dataclass
class Reducer:
    """Holds the options of a run, and collects what happened to each rule, by its head."""

    effort: str
    laws: Sequence[Law] | None = None
    progress: Progress | None = None
    jobs: int = 1
    proofs: dict[Form, str] = field(default_factory=dict)
    notes: dict[Form, str] = field(default_factory=dict)
    """Why a rule may not be as small as it could be."""
    held_back: set[Form] = field(default_factory=set)
    """The rules that stay as they are, because their smaller form was not proved or would break a cycle."""
    _finished: set[_Task] = field(default_factory=set, init=False)

    def reduce(self, rules: RuleSet) -> RuleSet:
        """Sweep until nothing changes, so that a second run has nothing left to do."""
        while (swept := self._sweep(rules)) is not rules and rules.registry.abbreviations:
            rules = swept
        return swept

    def _sweep(self, rules: RuleSet) -> RuleSet:
        assumptions = Assumptions([assumption.form for assumption in rules.assumptions])
        # In a circuit, sharing has already looked through the wires, and further than this would.
        abbreviations = {} if rules.is_circuit else rules.registry.abbreviations
        tasks = []
        for rule in rules.rules:
            facts = definitions_below(rule.form, abbreviations, assumptions) if abbreviations else []
            facts += assumptions.bearing_on([rule.form, *facts], _MAX_ASSUMED_LITERALS)
            task = _Task(rule.head, rule.form, rule.size, rule.care, tuple(facts))
            if task not in self._finished and (facts or self.laws is not None or not _is_plainly_minimal(rule)):
                tasks.append(task)
        changes: dict[Form, Form] = {}
        done, total = 0, sum(task.size.literals for task in tasks)
        for task, (form, proof, note) in zip(tasks, self._outcomes(tasks, rules.integers), strict=True):
            if note:
                self.notes[task.head] = note
            if form is None:
                self._finished.update([task] * bool(abbreviations))
            elif proof:
                changes[task.head], self.proofs[task.head] = form, proof
            else:
                self._hold_back(task.head, "a smaller form was found but not proved")
            if self.progress:
                self.progress("simplifying", done := done + task.size.literals, total)
        if not changes:
            return rules
        result = _with_forms(rules, changes)
        if not rules.is_network and (lost := rules.state and rules.state - result.state):
            for group in map(set, cycles(rules.definitions)):
                for head in group & changes.keys() if group & lost else ():
                    if group & set(rules.definitions[head].leaves) - set(changes[head].leaves):
                        del changes[head]
                        self._hold_back(head, "its smaller form would break a cycle")
            result = _with_forms(rules, changes) if changes else rules
        return result

    def _hold_back(self, head: Form, why: str) -> None:
        self.held_back.add(head)
        self.notes[head] = why

    def _outcomes(self, tasks: list[_Task], integers: frozenset[str]) -> Iterator[_Outcome]:
        method = _Method(self.effort, self.laws, integers)
        if self.jobs == 1 or len(tasks) < 2 or sum(task.size.literals for task in tasks) < _LITERALS_WORTH_SPREADING:
            return map(method.outcome, tasks)
        return chain.from_iterable(spread(method.outcomes, shares(tasks, self.jobs, least=1, each=16), self.jobs))


class _Task(NamedTuple):
    head: Form
    form: Form
    size: Size
    """As it was written."""
    care: Form
    facts: tuple[Form, ...]


class _Outcome(NamedTuple):
    form: Form | None
    """None if the rule ends up no smaller than it was written."""
    proof: str | None
    note: str


class _Method(NamedTuple):
    """All that a worker needs to reduce a rule."""

    effort: str
    laws: Sequence[Law] | None
    integers: frozenset[str]

    def outcomes(self, tasks: Sequence[_Task]) -> list[_Outcome]:
        return list(map(self.outcome, tasks))

    def outcome(self, task: _Task) -> _Outcome:
        form, note = self._smaller(task)
        if form is None:
            return _Outcome(None, None, note)
        care = conjunction([task.care, *task.facts]) if task.facts else task.care
        (verdict,) = check_claims([Claim(task.form, form, care)], self.integers)
        return _Outcome(form, verdict.method if verdict.holds else None, note)

    def _smaller(self, rule: _Task) -> tuple[Form | None, str]:
        """Pass over a rule until it stops shrinking."""
        facts = list(rule.facts)
        form, size = rule.form, Size.of(rule.form)
        if rule.size.literals == size.literals:
            size = max(size, rule.size)
        # A file holds no care set, so the last pass does without it, as a second run would.
        for known in [[rule.care, *facts], facts] if rule.care is not MARK else [facts]:
            while True:
                candidate, note = self._pass(form, known)
                if Size.of(candidate) >= size:
                    break
                form, size = candidate, Size.of(candidate)
                if not known and self.laws is None and _is_read_once(form):
                    break
        return form if size < rule.size else None, note

    def _pass(self, form: Form, facts: list[Form]) -> tuple[Form, str]:
        note = ""
        if self.effort != "fast":
            form, limited = minimise(form, facts, self.integers, self.effort)
            note = "the budget ran out" if limited else ""
        # The minimiser subsumes the built-in laws wherever it finishes.
        if self.effort == "fast" or self.laws is not None or note:
            outcome = normalise(form, self.laws)
            note = note or outcome.reason
            if self.effort == "fast" or Size.of(outcome.form) < Size.of(form):
                form = outcome.form
                if form.literals < 100_000 and any(leaf.condition for leaf in form.leaves):
                    form = read(to_text(form, "rules"), "rules").form  # `!(x < 5)` becomes `x >= 5`
        return form, note


def _is_read_once(form: Form) -> bool:
    """Whether a form has plain leaves, each once, and no mark or doubled cross. Nothing is smaller than that."""
    leaves = 0
    for node in walk(form):
        if (
            node.condition
            or (node is MARK and form is not MARK)
            or (node.kind is CROSS and node.parts[0].kind is CROSS)
        ):
            return False
        leaves += not node.parts and node.literals
    return leaves == form.literals


def _is_plainly_minimal(rule: Rule) -> bool:
    if rule.care is not MARK:
        return False
    if rule.source is None or rule.source.is_stale:
        return _is_read_once(rule.form)
    leaves, clutter = rule.source.written.leaves, rule.source.written.clutter
    is_tidy = not clutter and len(set(leaves)) == len(leaves)
    if not rule.is_as_written:
        # The xor of n names takes n² literals at best. If that is too long to write, no search will change it.
        return _is_read_once(rule.form) or (
            is_tidy and MAX_PRINTED_LITERALS < rule.form.literals < 2 * len(leaves) ** 2
        )
    if not is_tidy:
        return False
    is_shorter_with_xor = len(leaves) < rule.form.literals and not any(leaf.condition for leaf in leaves)
    return is_shorter_with_xor or _is_read_once(rule.form)


def _with_forms(rules: RuleSet, forms: dict[Form, Form]) -> RuleSet:
    statements = (
        s.rewritten(forms[s.head]) if isinstance(s, Rule) and s.head in forms else s for s in rules.statements
    )
    return RuleSet.of(statements, rules.origin)
