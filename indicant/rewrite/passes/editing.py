"""Making one rule smaller by edits of what its author wrote, and proving the result."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from indicant.dialects.printing import Printer
from indicant.dialects.spelling import complete
from indicant.forms.expressions import MAX_EDITED_HEIGHT, NOT, Expression, Size, combined, transform
from indicant.forms.failures import Failures
from indicant.forms.form import CROSS, MARK, VOID, Form, conjunction, denial
from indicant.forms.statements import Remark, Spelling
from indicant.forms.translation import expression_of, with_conjunctions
from indicant.minimise import Effort, minimise
from indicant.names import listed, quoted
from indicant.proof import Claim, check_claims, evaluations, unguarded
from indicant.rewrite.engine import normalise
from indicant.rewrite.laws import Law
from indicant.rewrite.passes.explanation import Explainer, rebuilt, repetition, restructured
from indicant.rewrite.passes.pruning import prune, without_repeats
from indicant.rewrite.passes.records import Reason, Record, StopReason
from indicant.rewrite.passes.restructuring import Restructuring
from indicant.rewrite.passes.semantics import Fact, Semantics

# Deleting clause by clause gives reasons, and the result nearest to the text. A rule that is longer than anyone writes
# by hand goes straight to the search, unless it has guards, comments or an xor, which the search cannot respect.
_MAX_HANDWRITTEN_LITERALS = 400
_MAX_HANDWRITTEN_NAMES_ON_A_LINE = 40


class Text(NamedTuple):
    """What editing needs of a rule's source."""

    notation: str = "rules"
    spelling: Spelling = {}  # noqa: RUF012 - never changed
    code: str = ""
    remarks: tuple[Remark, ...] = ()


class Task(NamedTuple):
    """One rule, with all that a worker needs to know about it."""

    form: Form
    expression: Expression | None
    text: Text
    care: Form
    facts: tuple[Fact, ...]
    failures: Failures | None
    """None if nothing in the rule can fail."""


class Outcome(NamedTuple):
    result: Form | Expression | None
    """None if the rule stays as it is."""
    record: Record


class Editor(NamedTuple):
    """The settings under which rules are edited."""

    effort: Effort
    laws: Sequence[Law] | None
    integers: frozenset[str]

    def outcomes(self, tasks: Sequence[Task]) -> list[Outcome]:
        return list(map(self.outcome, tasks))

    def outcome(self, task: Task) -> Outcome:
        editing = _Editing(self, task)
        result = editing.smaller_form() if task.expression is None else editing.edited(task.expression)
        if result is None:
            return Outcome(None, Record(None, (), editing.stop, editing.detail))
        proof = self._proof(task, result)
        if proof is None:
            return Outcome(None, Record(stop=StopReason.NOT_PROVED))
        return Outcome(result, Record(proof, tuple(editing.reasons), editing.stop, editing.detail))

    def _proof(self, task: Task, result: Form | Expression) -> str | None:
        """How the checker proves that the result has the rule's value and keeps its guards, if it does."""
        care = conjunction([task.care, *(fact.form for fact in task.facts)]) if task.facts else task.care
        claims = [Claim(task.form, result if isinstance(result, Form) else result.form, care)]
        if task.failures and task.expression and isinstance(result, Expression):
            before, after = (evaluations(each, task.failures, {}) for each in (task.expression, result))
            claims.append(Claim(unguarded(before, after), VOID, care))
        verdicts = check_claims(claims, self.integers)
        return verdicts[0].method if all(verdict.holds for verdict in verdicts) else None


class _Editing:
    """The work on one rule, with the reasons for its changes and for its stop."""

    def __init__(self, editor: Editor, task: Task) -> None:
        self.editor, self.task = editor, task
        self.facts = [fact.form for fact in task.facts]
        self.reasons: list[Reason] = []
        self.stop: StopReason | None = None
        self.detail = ""
        self.is_too_hard = False
        """Whether a rule that the search cannot take over has outgrown the decision diagrams."""
        self.laws_applied: dict[str, None] = {}
        self._smallest: dict[Form, Form] = {}

    def smaller_form(self) -> Form | None:
        """For a rule that was never text."""
        given = form = self.task.form
        if self.task.care is not MARK:
            form = self._descend(form, [self.task.care, *self.facts])
        form = self.smallest(form)  # a file holds no care set, so this does without it, as a second run would
        if form is given:
            return None
        self.reasons.append(self._by_laws() or rebuilt(given.literals, form.literals))
        if self.task.care is not MARK and self.editor.effort != "fast":
            self.reasons.append(Reason("Its don't-cares were free to take either value."))
        return form

    def edited(self, original: Expression) -> Expression | None:
        """Delete, then restructure, until neither gains. That is why a second run finds nothing."""
        task = self.task
        if original.height > MAX_EDITED_HEIGHT and task.failures:
            self.stop = StopReason.BUDGET
            return None
        guarded = self._guarded if task.failures else None
        restructuring = Restructuring(original, self.smallest, guarded, task.text.remarks, task.text.notation != "lof")
        current = original
        while True:
            pruned = self._pruned(current)
            current = restructuring.improved(pruned)
            if current is pruned:
                break
            self._explain(pruned, current)
            if self._is_plain(pruned) and self.stop is None:  # the search leaves nothing of such a rule to delete
                break
        self.stop = StopReason.BUDGET if self.is_too_hard and restructuring.stop else restructuring.stop or self.stop
        return current if current.size.improves_on(original.size) else None

    def _semantics(self, *expressions: Expression) -> Semantics:
        assert self.task.expression is not None
        known = [self.task.expression, *expressions]
        return Semantics(known, self.task.facts, self.editor.integers, self.task.failures)

    def _guarded(self, candidate: Expression) -> Expression | None:
        with suppress(MemoryError):
            if candidate.height <= MAX_EDITED_HEIGHT:
                return self._semantics(candidate).guarded(candidate)
        self.is_too_hard = True
        return None

    def _needs_deletion(self, rule: Expression) -> bool:
        return bool(self.task.failures or self.task.text.remarks) or rule.literals < rule.form.literals

    def _is_plain(self, rule: Expression) -> bool:
        """Whether it has only names, *and*, *or* and *not*, and is left to the minimiser alone."""
        if self.facts or self._needs_deletion(rule) or self.editor.effort == "fast" or self.editor.laws is not None:
            return False
        return not self._has_conditions

    @cached_property
    def _has_conditions(self) -> bool:
        return any(leaf.condition for leaf in self.task.form.leaves)

    def _is_handwritten(self, rule: Expression) -> bool:
        if rule.literals <= _MAX_HANDWRITTEN_NAMES_ON_A_LINE:
            return True
        return rule.literals <= _MAX_HANDWRITTEN_LITERALS and ("\n" in self.task.text.code or self._has_conditions)

    def _pruned(self, current: Expression) -> Expression:
        only_dead = not (self._needs_deletion(current) or self._is_handwritten(current))
        is_too_large = only_dead and current.literals > _MAX_HANDWRITTEN_LITERALS
        if self.editor.effort == "fast" or is_too_large or current.height > MAX_EDITED_HEIGHT:
            return current
        try:
            semantics = self._semantics(*([] if current is self.task.expression else [current]))
            explainer = Explainer(semantics, self._quote)
            for may_reorder in (False, True) if self.task.failures else (False,):
                while current.clutter or self.facts or not is_read_once(current.form):
                    shorter, reasons = prune(current, semantics, explainer, only_dead, may_reorder)
                    if shorter is current or not shorter.size.improves_on(current.size):
                        break
                    current = shorter
                    self.reasons += reasons
        except MemoryError:
            self.is_too_hard = self._needs_deletion(current)
            current, repeated = without_repeats(current)
            self.reasons += [repetition(self._quote(node)) for node in repeated]
        return current

    def _explain(self, before: Expression, after: Expression) -> None:
        if by_laws := self._by_laws():
            self.reasons.append(by_laws)
        elif not self._is_handwritten(before):
            self.reasons.append(rebuilt(before.literals, after.literals))
        elif self.task.text.notation == "lof":
            self.reasons += restructured(with_conjunctions(before), with_conjunctions(after), self._quote)
        else:
            self.reasons += restructured(before, after, self._quote)
        with suppress(MemoryError):
            if self.facts and self.editor.effort != "fast":
                semantics = self._semantics(before, after)
                if used := semantics.facts_ruling_out(semantics.of(before) ^ semantics.of(after)):
                    self.reasons.append(Reason(f"That rests on {listed([fact.name for fact in used])}."))

    def _by_laws(self) -> Reason | None:
        names, self.laws_applied = list(self.laws_applied), {}
        return Reason(f"The rule was rewritten by {listed(names)}.") if names else None

    def _quote(self, node: Expression) -> str:
        return quoted(self._printer.text(node.bare))

    @cached_property
    def _printer(self) -> Printer:
        return Printer(self.task.text.notation, complete(self.task.text.spelling), self.task.text.code)

    def smallest(self, form: Form) -> Form:
        if form not in self._smallest:
            found = self._descend(form, self.facts)
            self._smallest[form] = self._smallest[found] = found
        return self._smallest[form]

    def _descend(self, form: Form, facts: list[Form]) -> Form:
        """Search again from each result, until one is no smaller."""
        while facts or self.editor.laws is not None or not is_read_once(form):
            candidate, laws = self._search(form, facts)
            if Size.of(candidate) >= Size.of(form):
                break
            form = candidate
            self.laws_applied.update(dict.fromkeys(laws))
        return form

    def _search(self, form: Form, facts: list[Form]) -> tuple[Form, Sequence[str]]:
        """A form that is perhaps smaller, and the laws that led to it."""
        effort, laws = self.editor.effort, self.editor.laws
        self.stop, self.detail = None, ""
        if effort != "fast":
            form, is_cut_short = minimise(form, facts, self.editor.integers, effort)
            self.stop = StopReason.BUDGET if is_cut_short else None
        # The minimiser subsumes the built-in laws wherever it finishes.
        if effort != "fast" and laws is None and self.stop is None:
            return form, ()
        rewritten = normalise(form, laws)
        if self.stop is None and rewritten.reason:
            self.stop = StopReason.LAWS_LOOP if rewritten.stop == "loop" else StopReason.BUDGET
            self.detail = rewritten.reason
        if effort == "fast" or Size.of(rewritten.form) < Size.of(form):
            return _with_turned_comparisons(rewritten.form), rewritten.laws if effort == "fast" or laws else ()
        return form, ()


def _with_turned_comparisons(form: Form) -> Form:
    """As the form would be read from infix text, where `not x < 5` is written `x >= 5`."""
    if not any(leaf.condition for leaf in form.leaves):
        return form

    def turned(node: Expression, operands: list[Form]) -> Form:
        if node.operator is NOT and operands[0].condition:
            return denial(operands[0])
        return combined(node.operator, operands) if operands else node.form

    return transform(with_conjunctions(expression_of(form)), turned, {})


def is_read_once(form: Form) -> bool:
    """Whether a form has plain leaves, each once, and no mark or doubled cross. Nothing is smaller than that."""
    seen, stack = set(), [form]
    while stack:
        node = stack.pop()
        if node.name:
            if node in seen or node.condition:
                return False
            seen.add(node)
        elif (node is MARK and form is not MARK) or (node.kind is CROSS and node.parts[0].kind is CROSS):
            return False
        stack += node.parts
    return True
