"""The proof of the text: what a writer produced is read again, and checked against the rules that it was given."""

from __future__ import annotations

from indicant.forms.failures import failures_by_rule
from indicant.forms.form import VOID, Form, conjunction, substitute
from indicant.forms.registry import expansion
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Assumption, Declaration
from indicant.forms.variables import leaf_text
from indicant.proof import Claim, check_claims, compare, evaluations, unguarded


def difference(given: RuleSet, read_back: RuleSet, has_facts: bool) -> str | None:
    """What the text fails to say as the rules do, or None if it is proved to say all of it.

    Equal forms are one object, so a faithful text usually needs no search.
    """
    if set(given) != set(read_back):
        return f"the name {min(set(given) ^ set(read_back))}"
    if has_facts and (_declared(given) != _declared(read_back) or not _assume_the_same(given, read_back)):
        return "the assumptions and declarations"
    if has_facts and (differing := given.standing_alone().exact_variables ^ read_back.exact_variables):
        return f"the spellings that match {min(differing)}"
    if not given.definitions.keys() <= read_back.definitions.keys():  # a circuit's wires have been renamed
        return next((match.name for match in compare(given, read_back) if match.status != "equivalent"), None)
    claims = [*_same_values(given, read_back), *_same_guards(given, read_back)]
    verdicts = check_claims([claim for _, claim in claims])
    return next((leaf_text(head) for (head, _), v in zip(claims, verdicts, strict=True) if not v.holds), None)


def _declared(rules: RuleSet) -> set[tuple[str, str]]:
    return {(line.keyword, name) for line in rules.statements if isinstance(line, Declaration) for name in line.names}


def _assume_the_same(given: RuleSet, read_back: RuleSet) -> bool:
    one, other = (conjunction([s.form for s in r.statements if isinstance(s, Assumption)]) for r in (given, read_back))
    return check_claims([Claim(one, other)])[0].holds is True


def _same_values(given: RuleSet, read_back: RuleSet) -> list[tuple[Form, Claim]]:
    """Each rule on its own, with any wires that the writer has added written out."""
    added = {head: form for head, form in read_back.definitions.items() if head not in given.definitions}
    wires = expansion(added)
    found = {head: read_back.definitions[head] for head in given.definitions}
    return [
        (head, Claim(form, substitute(found[head], wires) if added else found[head]))
        for head, form in given.definitions.items()
        if found[head] is not form
    ]


def _same_guards(given: RuleSet, read_back: RuleSet) -> list[tuple[Form, Claim]]:
    written = {rule.head: rule.expression for rule in read_back.rules}
    pairs = [(rule, text) for rule in given.rules if (text := written[rule.head]) and text is not rule.expression]
    failures = failures_by_rule(given.definitions, given.state) if pairs else {}
    claims = []
    for rule, text in pairs:
        if rule.expression is not None and rule.head in failures:
            before, after = (evaluations(each, failures[rule.head], {}) for each in (rule.expression, text))
            claims.append((rule.head, Claim(unguarded(before, after), VOID)))
    return claims
