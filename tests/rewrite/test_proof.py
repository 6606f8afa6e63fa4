import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import RuleSet, Undecided, equivalent, parse
from indicant.forms import VOID, atom, call
from indicant.forms.form import conjunction
from indicant.proof import Claim, check_claims, checker
from indicant.rewrite import compare, counterexample
from tests.oracle import NAMES, forms, table, value


def no_diagram(claim, capacity):
    raise MemoryError


@given(forms(), forms(), st.sampled_from(["truth table", "BDD", "SAT"]), st.booleans())
def test_every_method_agrees_with_brute_force(left, right, method, related):
    with pytest.MonkeyPatch.context() as patch:
        if method != "truth table":
            patch.setattr(checker, "MAX_TABLE_VARIABLES", -1)
        if method == "SAT":
            patch.setattr(checker, "_by_diagram", no_diagram)
        different, same = check_claims(
            [Claim(left, right), Claim(left, (left & right) | (left & ~right))], related=related
        )
    assert same.holds and same.method in (method, "identity")
    assert different.holds == (table(left) == table(right))
    if not different.holds:
        case = dict.fromkeys(NAMES, False) | different.counterexample.values
        assert value(left, case) != value(right, case)


def test_a_shuffled_xor_chain_is_decided():
    names = [f"x{i}" for i in range(40)]
    shuffled = random.Random(0).sample(names, 40)
    chain = parse(" xor ".join(names), "rules")
    assert equivalent(chain, parse(" xor ".join(shuffled), "rules"))
    assert counterexample(chain, parse(" xor ".join(shuffled[1:]), "rules")).values[shuffled[0]] is True


def test_a_hard_question_is_undecided_not_answered(monkeypatch):
    monkeypatch.setattr(checker, "CONFLICTS", 50)
    monkeypatch.setattr(checker, "_by_diagram", no_diagram)
    sits = [[atom(f"p{pigeon}h{hole}") for hole in range(8)] for pigeon in range(9)]
    apart = [~(one[h] & other[h]) for i, one in enumerate(sits) for other in sits[:i] for h in range(8)]
    with pytest.raises(Undecided):
        equivalent(conjunction([*map(call, sits), *apart]), VOID)


def statuses(first, second, formats=("rules", "rules")):
    return {f.name: f.status for f in compare(RuleSet.parse(first, formats[0]), RuleSet.parse(second, formats[1]))}


def test_a_rules_name_means_that_rule_except_in_networks_and_cycles():
    assert set(statuses("p = a & b\nq = p | c", "p = a & b\nq = a & b | c").values()) == {"equivalent"}
    assert statuses("p, a & b\nq, p | c", "p = a & b\nq = a & b | c", ("bnet", "rules"))["q"] == "different"
    assert statuses("p = a & p\nq = p", "p = a & p\nq = a & p")["q"] == "different"


def test_state_entries_are_compared_and_abbreviations_are_not():
    found = statuses("@f = !@f & @k\n@k = a\nr = @f\nold = a", "@f = !@f & b\nr = @f\nnew = a")
    assert found == {"@f": "different", "r": "equivalent", "old": "only in first", "new": "only in second"}


def test_the_first_files_care_set_applies():
    pla, rules = ".i 2\n.o 1\n11 1\n10 -\n", "y0 = x0"
    assert statuses(pla, rules, ("pla", "rules")) == {"y0": "equivalent"}
    assert statuses(rules, pla, ("rules", "pla")) == {"y0": "different"}
