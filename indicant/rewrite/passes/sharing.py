"""From a rule set to equations for the search, and back to rules and `@k` entries."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from itertools import count

from indicant.forms.form import Form, reentry
from indicant.forms.registry import dependency_order
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Comment, Rule, Size, Statement
from indicant.minimise.expr import variables
from indicant.minimise.sharing.network import Equations
from indicant.minimise.sharing.search import search
from indicant.minimise.theory import Theory
from indicant.minimise.translation import to_expr, to_form
from indicant.minimise.windows import is_shallow


def share(rules: RuleSet, effort: str, frozen: Collection[Form] = ()) -> RuleSet:
    """The same rules with new numbered entries in place of the old ones. It is not always smaller.

    Named entries keep their names and meaning. The rules in `frozen` are left as they are.
    """
    # A rule that is shorter as written, with xor, would only grow here.
    open_rules = {
        rule.head: rule.form
        for rule in rules.rules
        if rule.head not in frozen and rule.size.literals == rule.form.literals and is_shallow(rule.form)
    }
    wires = _wires(rules, open_rules)
    outputs = [head for head in open_rules if head not in wires]
    mentioned = dict.fromkeys(leaf for form in open_rules.values() for leaf in form.leaves if leaf not in wires)
    theory = Theory(list(mentioned), (), rules.integers, reserved=1)  # variable 0 is the network's constant
    literal_of, negation_of = theory.literal_of, theory.negation_of
    order = dependency_order(wires)
    for variable, head in enumerate(order, theory.usable):
        literal_of[head], negation_of[head] = 2 * variable, 2 * variable + 1
    entries = {i: to_expr(wires[head], literal_of, negation_of) for i, head in enumerate(order, theory.usable)}
    exprs = [to_expr(open_rules[head], literal_of, negation_of) for head in outputs]
    found = search(Equations(theory.usable - 1, entries, exprs), effort)
    shared = _rebuilt(rules, wires, outputs, found, dict(enumerate(theory.leaves)))
    if shared.registry.state - rules.registry.state:
        # An entry that state passes through would be state itself, so the state entries must keep out.
        return share(rules, effort, {*frozen, *map(reentry, rules.registry.state)})
    return shared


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


def _rebuilt(
    rules: RuleSet, wires: Container[Form], outputs: list[Form], found: Equations, leaves: dict[int, Form]
) -> RuleSet:
    """Each new entry stands just before the first rule that needs it."""
    taken = {head for head in rules.definitions if head not in wires}
    keys = (head for i in count(1) if (head := reentry(f"n{i}" if rules.origin.format == "blif" else i)) not in taken)
    exprs = dict(zip(outputs, found.outputs, strict=True))

    def entries_for(needed: list[int]) -> Iterator[Rule]:
        while needed:
            if needed[-1] in leaves:
                needed.pop()
            elif missing := [variable for variable in variables(found.entries[needed[-1]]) if variable not in leaves]:
                needed += reversed(missing)
            else:
                leaves[needed[-1]] = head = next(keys)
                yield Rule(head=head, form=to_form(found.entries[needed.pop()], leaves))

    statements: list[Statement] = []
    for item in rules.statements:
        if isinstance(item, Rule) and item.head in wires:
            statements += map(Comment, item.comments)
        elif isinstance(item, Rule) and item.head in exprs:
            above = len(statements)
            while (
                above and isinstance(last := statements[above - 1], Comment) and last.text.strip() and not last.format
            ):
                above -= 1  # a comment stays with the rule below it, unless it heads the file
            statements[above or len(statements) : above or len(statements)] = entries_for(
                variables(exprs[item.head])[::-1]
            )
            form = to_form(exprs[item.head], leaves)
            # A rule that was only rearranged keeps its text.
            is_plain = not any(leaf in wires for leaf in item.form.leaves) and not found.entries.keys() & variables(
                exprs[item.head]
            )
            statements.append(item if is_plain and Size.of(form) >= item.size else item.rewritten(form))
        else:
            statements.append(item)
    return RuleSet.of(statements, rules.origin)
