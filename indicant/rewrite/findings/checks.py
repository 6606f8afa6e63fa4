"""What a reviewer would want to know about a rule set."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from indicant.errors import InputError, Place, Undecided
from indicant.forms.failures import Failures, failures_by_rule
from indicant.forms.form import Form, cross, walk
from indicant.forms.registry import cycles
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Comment, Rule
from indicant.names import listed
from indicant.proof import Reasoner
from indicant.proof.assumptions import topic
from indicant.proof.equivalence import Meaning
from indicant.rewrite.findings.implication import Subject, order_of
from indicant.rewrite.findings.within import Examination
from indicant.runtime.collection import rare_collection
from indicant.runtime.progress import Progress

FAULTS = ("never-fires", "always-fires", "equivalent", "no-effect", "dead-branch", "repeated")
NOTES = ("implies", "cycle")
UNDECIDED = "undecided"
CODES = (*FAULTS, *NOTES, UNDECIDED)

_IGNORE = re.compile(r"\bignore\s*[:\[]\s*([\w-]+(?:\s*,\s*[\w-]+)*)", re.IGNORECASE)


class Finding(NamedTuple):
    code: str
    rules: tuple[str, ...]
    """The rule that it is reported on, and then any others concerned."""
    message: str
    place: Place

    @property
    def is_fault(self) -> bool:
        return self.code in FAULTS


@rare_collection()
def check(rules: RuleSet, ignore: Collection[str] = (), progress: Progress | None = None) -> list[Finding]:
    """Faults and notes, in the order of their lines. A comment `# ignore: CODE` silences a code for its rule.

    >>> [finding.code for finding in check(RuleSet({"senior": "age > 65 & age < 18"}))]
    ['never-fires']
    """
    if unknown := [code for code in ignore if code not in CODES]:
        raise InputError(f"there is no code '{unknown[0]}'; the codes are {', '.join(CODES)}")
    meaning = Meaning(rules)
    meaning.refuse_contradiction()
    silenced = _silenced(rules)

    def wanted(rule: Rule, code: str) -> bool:
        if rules.is_network and _is_normal_in_a_network(rule, code):
            return False
        return code not in ignore and code not in silenced[rule.head]

    findings = list(_cycles(rules, wanted))
    subjects: dict[Form, Subject] = {}
    failures = failures_by_rule(rules.definitions, rules.state)
    with Reasoner(rules.leaves, rules.integers) as reasoner:
        reasoner.assuming(meaning.assumptions.bearing_on(meaning.assumed[:1]))
        for done, rule in enumerate(rules.rules):
            if progress:
                progress("checking", done, len(rules.rules))
            try:
                findings += _examine(rule, meaning, reasoner, failures.get(rule.head), subjects, wanted)
            except Undecided:
                if wanted(rule, UNDECIDED):
                    findings.append(_undecided(rule))
        if not {"equivalent", "implies"} <= set(ignore):
            findings += _relate(subjects, rules, reasoner, wanted, progress)
    return sorted(findings, key=lambda finding: (finding.place.line, CODES.index(finding.code), finding.place.column))


_Wanted = Callable[[Rule, str], bool]


def _is_normal_in_a_network(rule: Rule, code: str) -> bool:
    """Two nodes often have the same regulators, and an input is fixed by writing it as a constant."""
    return code == "equivalent" or (code in ("never-fires", "always-fires") and not rule.form.literals)


def _undecided(rule: Rule) -> Finding:
    return Finding(UNDECIDED, (rule.label,), f"{rule.label} is too hard to check in full within the budget", rule.place)


def _silenced(rules: RuleSet) -> dict[Form, set[str]]:
    """The codes named in each rule's own comments, or in those directly above it."""
    silenced: dict[Form, set[str]] = {}
    above: list[str] = []
    for item in rules.statements:
        if isinstance(item, Rule):
            listed = _IGNORE.findall("\n".join([*above, *item.comments]))
            silenced[item.head] = {code.strip().lower() for codes in listed for code in codes.split(",")}
        above = [*above, item.text] if isinstance(item, Comment) and item.text.strip() else []
    return silenced


def _cycles(rules: RuleSet, wanted: _Wanted) -> Iterator[Finding]:
    by_head = {rule.head: rule for rule in rules.rules}
    for group in cycles(rules.definitions):
        members = [by_head[head] for head in group]
        if all(wanted(rule, "cycle") for rule in members):
            names = tuple(rule.label for rule in members)
            said = f"{listed(names)} depend on each other" if len(names) > 1 else f"{names[0]} depends on itself"
            yield Finding("cycle", names, said, members[0].place)


def _examine(
    rule: Rule,
    meaning: Meaning,
    reasoner: Reasoner,
    failures: Failures | None,
    subjects: dict[Form, Subject],
    wanted: _Wanted,
) -> list[Finding]:
    """The findings about one rule. If it is not constant, it joins the subjects."""
    expanded = meaning(rule.form)
    assumed = meaning.assumptions.bearing_on([expanded])
    given, form = reasoner.assuming(assumed), reasoner.encode(expanded)
    on, off = (given & form, given & cross(form)) if assumed else (form, cross(form))
    for code, case, said in (("never-fires", on, "can never fire"), ("always-fires", off, "always fires")):
        if not reasoner.possible([case]):
            why = ", given the assumptions" if reasoner.possible([form if case is on else cross(form)]) else ""
            return [Finding(code, (rule.label,), f"{rule.label} {said}{why}", rule.place)] if wanted(rule, code) else []
    if not rule.is_entry:
        topics = frozenset(topic(node) for node in walk(expanded, *assumed) if node.name)
        subjects[rule.head] = Subject(on, off, given, topics)
    # Plain atoms that occur once each all matter.
    if form is rule.form and not assumed and not rule.size.clutter and len(form.leaves) == rule.size.literals:
        return []
    within = Examination(rule, meaning, reasoner, given, failures)
    searches = {
        "dead-branch": within.dead_branches,
        "repeated": within.repeats,
        "no-effect": within.atoms_without_effect,
    }
    return [
        Finding(code, (rule.label,), *flaw)
        for code, search in searches.items()
        if wanted(rule, code)
        for flaw in search()
    ]


def _relate(
    subjects: dict[Form, Subject], rules: RuleSet, reasoner: Reasoner, wanted: _Wanted, progress: Progress | None
) -> Iterator[Finding]:
    """Groups of equivalent rules, and the implications between groups that do not follow from others."""
    order = order_of(list(subjects.values()), reasoner, progress)
    ruled = [rule for rule in rules.rules if rule.head in subjects]
    yield from (_undecided(ruled[i]) for i in order.undecided if wanted(ruled[i], UNDECIDED))
    for group in order.groups:
        if len(members := [ruled[i] for i in group if wanted(ruled[i], "equivalent")]) > 1:
            names = tuple(rule.label for rule in members)
            places = (
                f"{rule.label} (line {rule.place.line})" if rule.place.line else rule.label for rule in members[1:]
            )
            yield Finding("equivalent", names, f"{listed((names[0], *places))} are equivalent", members[0].place)
    for stronger, weaker in order.edges:
        if wanted(rule := ruled[stronger], "implies"):
            names = rule.label, ruled[weaker].label
            yield Finding("implies", names, f"{names[0]} implies {names[1]}", rule.place)
