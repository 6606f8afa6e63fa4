"""The pass that makes each rule of a set smaller on its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from indicant.dialects.printing import MAX_PRINTED_LITERALS
from indicant.dialects.statements import on_one_line
from indicant.forms.expressions import MAX_EDITED_HEIGHT, Expression
from indicant.forms.failures import Failures, failures_by_rule
from indicant.forms.form import MARK, Form
from indicant.forms.registry import cycles
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Rule
from indicant.forms.variables import leaf_text
from indicant.names import quoted
from indicant.parallel import shares, spread
from indicant.proof import Assumptions
from indicant.rewrite.passes.definitions import definitions_below
from indicant.rewrite.passes.editing import Editor, Outcome, Task, Text, is_read_once
from indicant.rewrite.passes.records import PassResult, Record, Settings, StopReason
from indicant.rewrite.passes.semantics import Fact

_MAX_ASSUMED_LITERALS = 200
_LITERALS_WORTH_SPREADING = 2000


def reduce_rules(rules: RuleSet, settings: Settings, finished: set[object] | None = None) -> PassResult:
    """Make each rule smaller under the assumptions and the entries that it uses, and prove each change.

    Args:
        finished: remembers the rules that could not be improved, for a caller that comes back with nearly the same.

    Returns:
        The rules, and a record for each that changed or that may not be as small as it could be.

    >>> result = reduce_rules(RuleSet({"r": "a & b | a & b & c"}), Settings())
    >>> print(result.rules, *(reason.sentence for reason in result.records[result.rules.rules[0].head].reasons))
    r = a & b
     The branch `a & b & c` is covered by `a & b` (C4 occultation).
    """
    finished = set() if finished is None else finished
    result = PassResult(rules, {})
    while True:
        current = result.rules
        failures = failures_by_rule(rules.definitions, rules.state, None if current is rules else current.definitions)
        # A smaller entry may tell more about the rules that use it, and a smaller rule may no longer be able to fail.
        may_gain_again = bool(rules.registry.abbreviations) or any(leaf in failures for leaf in current.leaves)
        tasks = {head: task for head, task in _tasks(current, settings, failures) if _key(head, task) not in finished}
        swept = _sweep(current, tasks, settings)
        result = result.then(swept)
        if may_gain_again:
            changed = {head for head, record in swept.records.items() if record.proof or record.is_held_back}
            finished.update(_key(head, task) for head, task in tasks.items() if head not in changed)
        if swept.rules is current or not may_gain_again:
            return result


def _sweep(rules: RuleSet, tasks: Mapping[Form, Task], settings: Settings) -> PassResult:
    editor = Editor(settings.effort, settings.laws, rules.integers)
    changes: dict[Form, Form | Expression] = {}
    records: dict[Form, Record] = {}
    done, total = 0, sum(task.form.literals for task in tasks.values())
    for (head, task), (result, record) in zip(
        tasks.items(), _outcomes(editor, list(tasks.values()), settings.jobs), strict=True
    ):
        if result is not None:
            changes[head] = result
        if record.proof or record.stop:
            records[head] = record
        done += task.form.literals
        if settings.progress:
            settings.progress("simplifying", done, total)
    for head in _breaking_cycles(rules, changes):
        del changes[head]
        records[head] = Record(stop=StopReason.CYCLE)
    return PassResult(rules.rewritten(changes) if changes else rules, records)


def _key(head: Form, task: Task) -> object:
    fallible = tuple(leaf for leaf in task.form.leaves if task.failures.of(leaf)) if task.failures else ()
    return head, task.form, task.expression, task.care, task.facts, fallible


def _tasks(rules: RuleSet, settings: Settings, failures: Mapping[Form, Failures]) -> Iterator[tuple[Form, Task]]:
    assumptions = Assumptions([assumption.form for assumption in rules.assumptions])
    names = {each.form: f"the assumption {quoted(on_one_line(each))}" for each in rules.assumptions}
    # In a circuit, sharing has already looked through the wires, and further than this would.
    abbreviations = {} if rules.is_circuit else rules.registry.abbreviations
    for rule in rules.rules:
        defined = definitions_below(rule.form, abbreviations, assumptions) if abbreviations else {}
        facts = [Fact(form, f"the definition of {leaf_text(head)}") for head, form in defined.items()]
        assumed = assumptions.bearing_on([rule.form, *defined.values()], _MAX_ASSUMED_LITERALS)
        facts += [Fact(form, names[form]) for form in assumed]
        if facts or settings.laws is not None or not _is_plainly_minimal(rule):
            fallible = failures.get(rule.head) if rule.expression else None
            yield rule.head, Task(rule.form, rule.expression, _text_of(rule), rule.care, tuple(facts), fallible)


def _text_of(rule: Rule) -> Text:
    source = rule.source
    if source is None or rule.expression is None:
        return Text()
    if source.is_translated:
        return Text(source.notation)
    return Text(source.notation, source.written.spelling, source.written.code, source.remarks)


def _is_plainly_minimal(rule: Rule) -> bool:
    if rule.care is not MARK or (rule.expression is not None and rule.expression.clutter and rule.form.literals):
        return False
    if is_read_once(rule.form):
        return rule.expression is None or rule.expression.clutter <= 1
    if rule.source is None or rule.source.written.expression.literals == rule.form.literals:
        return False
    # What is left is an xor, which is as short as it can be if it has each name once.
    leaves = rule.source.written.leaves
    if len(set(leaves)) < len(leaves) or any(leaf.condition for leaf in leaves):
        return False
    # Written out, the xor of n names takes n² literals at best. If that is too long to write, no search will help.
    is_unwritable = rule.size.literals == rule.form.literals > MAX_PRINTED_LITERALS
    return rule.is_as_written or (is_unwritable and rule.form.literals < 2 * len(leaves) ** 2)


def _outcomes(editor: Editor, tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    def is_portable(task: Task) -> bool:
        return task.expression is None or task.expression.height <= MAX_EDITED_HEIGHT  # pickle recurses

    portable = list(filter(is_portable, tasks))
    if jobs == 1 or len(portable) < 2 or sum(task.form.literals for task in portable) < _LITERALS_WORTH_SPREADING:
        return map(editor.outcome, tasks)
    arriving = chain.from_iterable(spread(editor.outcomes, shares(portable, jobs, least=1, each=16), jobs))
    return (next(arriving) if is_portable(task) else editor.outcome(task) for task in tasks)


def _breaking_cycles(rules: RuleSet, changes: Mapping[Form, Form | Expression]) -> list[Form]:
    """The changes that would take a name off its cycle, and so make a state into a rule."""
    if rules.is_network or not rules.state or not changes:
        return []
    changed = rules.rewritten(changes)
    lost = rules.state - changed.state
    return [
        head
        for group in map(set, cycles(rules.definitions) if lost else ())
        if group & lost
        for head in group & changes.keys()
        if group & set(rules.definitions[head].leaves) - set(changed.definitions[head].leaves)
    ]
