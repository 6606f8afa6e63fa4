"""What a reviewer would want to know about a rule set."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Collection, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from indicant.errors import InputError, Place, Undecided
from indicant.forms.evaluation import fold
from indicant.forms.form import MARK, VOID, Form, cross, substitute, walk
from indicant.forms.printing import leaf_text
from indicant.forms.registry import cycles
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Comment, Rule
from indicant.progress import Progress
from indicant.rewrite.equivalence import Meaning
from indicant.rewrite.facts import topic
from indicant.rewrite.proof import Reasoner

FAULTS = ("never-fires", "always-fires", "equivalent", "no-effect")
NOTES = ("implies", "cycle")
UNDECIDED = "undecided"
CODES = (*FAULTS, *NOTES, UNDECIDED)

_IGNORE = re.compile(r"\bignore\s*[:\[]\s*([\w-]+(?:\s*,\s*[\w-]+)*)", re.IGNORECASE)
_RANDOM_CASES = 2048
_ASSUMED_CASES = 512
_WITNESSES = 4


class Finding(NamedTuple):
    code: str
    rules: tuple[str, ...]
    """The rule that it is reported on, and then any others concerned."""
    message: str
    place: Place

    @property
    def is_fault(self) -> bool:
        return self.code in FAULTS


class _Subject(NamedTuple):
    """A rule that is not constant, encoded, with the assumptions that bear on it."""

    rule: Rule
    on: Form
    off: Form
    given: Form
    topics: frozenset[object]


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
        return code not in ignore and code not in silenced[rule.head]

    findings = list(_cycles(rules, wanted))
    subjects: list[_Subject] = []
    with Reasoner(rules.leaves, rules.integers) as reasoner:
        reasoner.assuming(meaning.assumptions.bearing_on(meaning.assumed[:1]))
        for done, rule in enumerate(rules.rules):
            if progress:
                progress("checking", done, len(rules.rules))
            try:
                findings += _examine(rule, meaning, reasoner, subjects, wanted)
            except Undecided:
                findings += [_undecided(rule)] * wanted(rule, UNDECIDED)
        if not {"equivalent", "implies"} <= set(ignore):
            findings += _relate(subjects, reasoner, wanted, progress)
    return sorted(findings, key=lambda finding: (finding.place.line, CODES.index(finding.code), finding.place.column))


_Wanted = Callable[[Rule, str], bool]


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
            said = f"{_listed(names)} depend on each other" if len(names) > 1 else f"{names[0]} depends on itself"
            yield Finding("cycle", names, said, members[0].place)


def _listed(names: tuple[str, ...]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _examine(
    rule: Rule, meaning: Meaning, reasoner: Reasoner, subjects: list[_Subject], wanted: _Wanted
) -> list[Finding]:
    """The findings about one rule. If it is not constant, it joins the subjects."""
    expanded = meaning(rule.form)
    assumed = meaning.assumptions.bearing_on([expanded])
    given, form = reasoner.assuming(assumed), reasoner.encode(expanded)
    on, off = (given & form, given & cross(form)) if assumed else (form, cross(form))
    for code, case, said in (("never-fires", on, "can never fire"), ("always-fires", off, "always fires")):
        if not reasoner.possible([case]):
            why = ", given the assumptions" if reasoner.possible([form if case is on else cross(form)]) else ""
            return [Finding(code, (rule.label,), f"{rule.label} {said}{why}", rule.place)] * wanted(rule, code)
    if not rule.is_entry:
        subjects.append(
            _Subject(rule, on, off, given, frozenset(topic(node) for node in walk(expanded, *assumed) if node.name))
        )
    findings = []
    current = rule.form
    leaves = rule.source.written.leaves if rule.source and rule.is_as_written else current.leaves
    # Plain atoms that occur once each all matter.
    is_plain = form is current and not assumed and not rule.size.clutter and len(set(leaves)) == len(leaves)
    for leaf in dict.fromkeys(leaves) if wanted(rule, "no-effect") and not is_plain else ():
        for constant in (MARK, VOID):
            without = substitute(current, {leaf: constant})
            encoded = reasoner.encode(meaning(without))
            if not (reasoner.possible([off, encoded]) or reasoner.possible([on, cross(encoded)])):
                # Of two atoms that repeat each other, only one can go.
                current = without
                said = f"{leaf_text(leaf)} has no effect on {rule.label}"
                findings.append(Finding("no-effect", (rule.label,), said, rule.place_of(leaf)))
                break
    return findings


def _signatures(subjects: list[_Subject], reasoner: Reasoner) -> list[tuple[int, int]]:
    """The cases in which each rule fires, and does not. Rules that seldom do either get cases of their own."""
    generator = random.Random(0)
    forms = [form for subject in subjects for form in (subject.on, subject.off)]
    leaves = [node for node in walk(*forms) if node.name]
    cases = {leaf: bytearray(generator.randbytes(_RANDOM_CASES // 8)) for leaf in leaves}

    def adjust(case: int, form: Form) -> None:
        for leaf, value in (reasoner.witness([form], generator) or {}).items():
            if leaf in cases:
                cases[leaf][case >> 3] = cases[leaf][case >> 3] & ~(1 << case % 8) | value << case % 8

    def simulate(count: int) -> list[int]:
        columns = {leaf: int.from_bytes(column, "little") for leaf, column in cases.items()}
        return fold(forms, columns.__getitem__, (1 << count) - 1)

    for given in dict.fromkeys(subject.given for subject in subjects if subject.given is not MARK):
        for case in range(_ASSUMED_CASES):  # chance alone would seldom satisfy many assumptions
            adjust(case, given)
    masks = simulate(_RANDOM_CASES)
    rare = [form for form, mask in zip(forms, masks, strict=True) if mask.bit_count() < 4 * _WITNESSES] * _WITNESSES
    for column in cases.values():
        column += generator.randbytes(len(rare) // 8 + 1)
    for case, form in enumerate(rare, _RANDOM_CASES):
        adjust(case, form)
    masks = simulate(_RANDOM_CASES + 8 * (len(rare) // 8 + 1))
    return list(zip(masks[::2], masks[1::2], strict=True))


def _witness_cubes(forms: list[Form], reasoner: Reasoner) -> list[list[tuple[int, int]]]:
    """For each form, a few ways to make it hold: masks of the atoms that must be true, and that must be false."""
    generator = random.Random(0)
    bits: dict[Form, int] = {}

    def cube(form: Form) -> tuple[int, int]:
        masks = [0, 0]
        for leaf, value in (reasoner.witness([form], generator) or {}).items():
            masks[not value] |= bits.setdefault(leaf, 1 << len(bits))
        return masks[0], masks[1]

    return [[cube(form) for _ in range(_WITNESSES)] for form in forms]


def _relate(
    subjects: list[_Subject], reasoner: Reasoner, wanted: _Wanted, progress: Progress | None
) -> Iterator[Finding]:
    """Groups of equivalent rules, and the implications between groups that do not follow from others."""
    signatures = _signatures(subjects, reasoner)
    cubes = _witness_cubes([form for subject in subjects for form in (subject.on, subject.off)], reasoner)
    firing, idle = cubes[::2], cubes[1::2]
    users: dict[object, int] = {}
    for index, subject in enumerate(subjects):
        for each in subject.topics:
            users[each] = users.get(each, 0) | 1 << index
    # Rules that fire most often come first, so that most of a rule's implications are inherited, not proved.
    rank = {i: n for n, i in enumerate(sorted(range(len(subjects)), key=lambda i: signatures[i][1].bit_count()))}
    implied = [1 << index for index in range(len(subjects))]
    for done, index in enumerate(rank):
        if progress:
            progress("comparing", done, len(subjects))
        subject, fires = subjects[index], signatures[index][0]
        related = reduce(or_, map(users.__getitem__, subject.topics))
        candidates = [other for other in _bits(related) if not fires & signatures[other][1]]
        try:
            for other in sorted(candidates, key=rank.__getitem__, reverse=True):
                if implied[index] >> other & 1:
                    continue
                # Two witnesses that do not clash make one counterexample.
                clash = all(
                    ones & zeros2 or zeros & ones2 for ones, zeros in firing[index] for ones2, zeros2 in idle[other]
                )
                if clash and not reasoner.possible([subject.on, subjects[other].off]):
                    implied[index] |= implied[other]
        except Undecided:
            yield from [_undecided(subject.rule)] * wanted(subject.rule, UNDECIDED)
    groups: dict[int, list[int]] = {}
    for index, closure in enumerate(implied):
        groups.setdefault(closure, []).append(index)
    firsts = sum(1 << group[0] for group in groups.values())
    for closure, (first, *rest) in groups.items():
        members = [subjects[i].rule for i in (first, *rest) if wanted(subjects[i].rule, "equivalent")]
        if len(members) > 1:
            names = tuple(rule.label for rule in members)
            places = tuple(
                f"{rule.label} (line {rule.place.line})" if rule.place.line else rule.label for rule in members
            )
            yield Finding("equivalent", names, f"{_listed((names[0], *places[1:]))} are equivalent", members[0].place)
        rule, weaker = subjects[first].rule, closure & firsts & ~(1 << first)
        direct = weaker if wanted(rule, "implies") else 0
        for other in _bits(direct):
            direct &= ~implied[other] | 1 << other
        for other in _bits(direct):
            names = rule.label, subjects[other].rule.label
            yield Finding("implies", names, f"{names[0]} implies {names[1]}", rule.place)


def _bits(mask: int) -> Iterator[int]:
    return (one.start() for one in re.finditer("1", f"{mask:b}"[::-1]))
