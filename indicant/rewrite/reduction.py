"""Making each rule of a set smaller on its own, and proving it."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from indicant.forms.form import CROSS, MARK, Form, conjunction, walk
from indicant.forms.parsing import read
from indicant.forms.printing import to_text
from indicant.forms.registry import cycles
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Rule, Size
from indicant.progress import Progress
from indicant.rewrite.engine import normalise
from indicant.rewrite.facts import Assumptions, definitions_below
from indicant.rewrite.laws import Law
from indicant.rewrite.minimise import minimise
from indicant.rewrite.proof import Claim, check_claims

_MAX_ASSUMED_LITERALS = 200


@dataclass
class Reducer:
    """Holds the options of a run, and collects what happened to each rule, by its head."""

    effort: str
    laws: Sequence[Law] | None = None
    progress: Progress | None = None
    proofs: dict[Form, str] = field(default_factory=dict)
    notes: dict[Form, str] = field(default_factory=dict)
    """Why a rule may not be as small as it could be."""
    held_back: set[Form] = field(default_factory=set)
    """The rules that stay as they are, because their smaller form was not proved or would break a cycle."""
    _finished: set[tuple[object, ...]] = field(default_factory=set, init=False)

    def reduce(self, rules: RuleSet) -> RuleSet:
        """Sweep until nothing changes, so that a second run has nothing left to do."""
        while (swept := self._sweep(rules)) is not rules and rules.registry.abbreviations:
            rules = swept
        return swept

    def _sweep(self, rules: RuleSet) -> RuleSet:
        assumptions = Assumptions([assumption.form for assumption in rules.assumptions])
        # In a circuit, sharing has already looked through the wires, and further than this would.
        abbreviations = {} if rules.is_circuit else rules.registry.abbreviations
        changes: dict[Form, Form] = {}
        done, total = 0, rules.literals
        for rule in rules.rules:
            if self.progress:
                self.progress("simplifying", done, total)
                done += rule.size.literals
            facts = definitions_below(rule.form, abbreviations, assumptions) if abbreviations else []
            facts += assumptions.bearing_on([rule.form, *facts], _MAX_ASSUMED_LITERALS)
            task = rule.head, rule.form, rule.size, *facts
            if task in self._finished or (form := self._smaller(rule, facts, rules.integers)) is None:
                self._finished.update([task] * bool(abbreviations))
                continue
            care = conjunction([rule.care, *facts]) if facts else rule.care
            (verdict,) = check_claims([Claim(rule.form, form, care)], rules.integers)
            if verdict.holds:
                changes[rule.head], self.proofs[rule.head] = form, verdict.method
            else:
                self._hold_back(rule.head, "a smaller form was found but not proved")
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

    def _smaller(self, rule: Rule, facts: list[Form], integers: Container[str]) -> Form | None:
        """Pass over a rule until it stops shrinking. None if it ends up no smaller than it was written."""
        if not facts and rule.care is MARK and self.laws is None and _is_plainly_minimal(rule):
            return None
        form, size = rule.form, Size.of(rule.form)
        if rule.size.literals == size.literals:
            size = max(size, rule.size)
        # A file holds no care set, so the last pass does without it, as a second run would.
        for known in [[rule.care, *facts], facts] if rule.care is not MARK else [facts]:
            while True:
                candidate, note = self._pass(form, known, integers)
                if Size.of(candidate) >= size:
                    break
                form, size = candidate, Size.of(candidate)
                if not known and self.laws is None and _is_read_once(form):
                    break
        if note:
            self.notes[rule.head] = note
        return form if size < rule.size else None

    def _pass(self, form: Form, facts: list[Form], integers: Container[str]) -> tuple[Form, str]:
        note = ""
        if self.effort != "fast":
            form, limited = minimise(form, facts, integers, self.effort)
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
    if rule.source is None or not rule.is_as_written:
        return _is_read_once(rule.form)
    leaves, clutter = rule.source.written.leaves, rule.source.written.clutter
    if clutter or len(set(leaves)) < len(leaves):
        return False
    is_shorter_with_xor = len(leaves) < rule.form.literals and not any(leaf.condition for leaf in leaves)
    return is_shorter_with_xor or _is_read_once(rule.form)


def _with_forms(rules: RuleSet, forms: dict[Form, Form]) -> RuleSet:
    statements = (
        s.rewritten(forms[s.head]) if isinstance(s, Rule) and s.head in forms else s for s in rules.statements
    )
    return RuleSet.of(statements, rules.origin)
