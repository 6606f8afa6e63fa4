import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, check
from indicant.proof import reasoner
from tests.oracle import random_policy, run


def found(text, **options):
    return [(f.code, f.place.line, *f.rules) for f in check(RuleSet.parse(text), **options)]


@given(st.randoms(use_true_random=True), st.booleans())
def test_findings_agree_with_brute_force(generator, by_sat):
    text, worlds = random_policy(generator, rules=10, size=3)
    with pytest.MonkeyPatch.context() as patch:
        if by_sat:
            patch.setattr(reasoner, "_CAPACITY", 16)
        findings = check(RuleSet.parse(text), ["no-effect", "dead-branch", "repeated"])
    rows = [run(text, world) for world in worlds]
    groups = {}
    for name in RuleSet.parse(text):
        groups.setdefault(frozenset(i for i, row in enumerate(rows) if row[name]), []).append(name)
    expected = {("never-fires", name) for name in groups.pop(frozenset(), [])}
    expected |= {("always-fires", name) for name in groups.pop(frozenset(range(len(rows))), [])}
    expected |= {("equivalent", *names) for names in groups.values() if len(names) > 1}
    for low, high in itertools.permutations(groups, 2):
        if low < high and not any(low < middle < high for middle in groups):
            expected.add(("implies", groups[low][0], groups[high][0]))
    assert {(f.code, *f.rules) for f in findings} == expected


@pytest.mark.parametrize(
    ("text", "atom", "column"),
    [
        ("r = a & b | a & !b", "b", 9),
        ("r = age > 18 & age > 21", "age > 18", 5),
        ("r = x > 5 | x > 5.0", "x > 5", 5),
        ("r = gold & member\nassume gold -> member", "member", 12),
        ("r = k & a\nk = a & b", "a", 9),
    ],
)
def test_an_atom_without_effect(text, atom, column):
    (finding,) = check(RuleSet.parse(text), ["implies", "equivalent"])
    assert (finding.message, finding.place.column) == (f"{atom} has no effect on r", column)


def test_cycles_are_notes():
    (finding,) = check(RuleSet.parse("p = q & a\nq = !p"))
    assert (finding.code, finding.rules, finding.is_fault) == ("cycle", ("p", "q"), False)


def test_codes_can_be_ignored_for_a_rule_or_a_run():
    text = "# ignore: never-fires\np = false\nq = false  # ignore: cycle, never-fires\nr = false\ns = true"
    assert found(text) == [("never-fires", 4, "r"), ("always-fires", 5, "s")]
    assert found(text, ignore=["never-fires"]) == [("always-fires", 5, "s")]
    with pytest.raises(InputError, match="the codes are"):
        found(text, ignore=["never"])


def test_exit_status(cli, here):
    assert cli("check", here("notes.rules", "p = a & b\nq = a")).status == 0
    result = cli("check", here("bad.rules", "p = a\nq = a"))
    assert (result.status, result.out) == (1, "bad.rules:1:5: p and q (line 2) are equivalent [equivalent]\n")
    assert cli("check", "bad.rules", "--ignore", "equivalent").status == 0
