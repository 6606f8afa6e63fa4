"""The line `exact tier`, and the letter case of strings."""

import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, equivalent, evaluate, simplify
from indicant.dialects.verification import difference
from indicant.repl import Session
from indicant.rewrite import compare

DECOMPOSED = unicodedata.normalize("NFD", "é")
CONSTANTS = ["gold", "Gold", "free", "é", DECOMPOSED, "Other"]
CELLS = [*CONSTANTS, "GOLD", "gOLD", "FREE", "É", DECOMPOSED.upper(), "other", "OTHER", "tin", None]
TABLE = {"tier": CELLS * 2, "a": [True] * len(CELLS) + [False] * len(CELLS)}

strings = st.sampled_from(CONSTANTS).map('"{}"'.format)
atoms = st.one_of(
    st.just("a"),
    st.builds("tier {} {}".format, st.sampled_from(["==", "!="]), strings),
    st.builds("tier {} [{}, {}]".format, st.sampled_from(["in", "not in"]), strings, strings),
)
expressions = st.recursive(
    atoms, lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner), max_leaves=5
)


def values(rules, table=TABLE):
    return {name: list(map(str, column)) for name, column in evaluate(rules, table).items()}


@pytest.mark.parametrize("format", ["rules", "lof", "csv", "tsv", "xlsx"])
def test_the_line_makes_matching_exact_in_every_format(here, format):
    written = {"top": 'tier == "gold"', "near": 'land == "de"'}
    RuleSet(written, exact=["tier", "home town"]).write(f"r.{format}")
    rules = RuleSet.read(f"r.{format}")
    assert rules.exact_variables == {"tier", "home town"}
    found = evaluate(rules, {"tier": ["gold", "Gold"], "land": ["de", "DE"]})
    assert found.to_dict("list") == {"top": [True, False], "near": [True, True]}


def test_exact_is_still_a_name(here):
    assert list(RuleSet.parse("exact = a & b\nr = exact | c")) == ["exact", "r"]
    here("facts", "exact -> a\nexact\nexact tier\n")
    rules = RuleSet.parse("r = a", assume="facts")
    assert (len(rules.assumptions), rules.exact_variables) == (2, {"tier"})
    sheet = RuleSet.parse("name,rule\nexact,a & a\n", "csv")
    assert simplify(sheet).to_text() == "name,rule\n`exact`,a\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exact n\nr = n > 1", "two types"),
        ("exact n\ninteger n\nr = a", "declared both exact and integer"),
        ("exact tier ==\nr = a", "as in 'exact tier, country'"),
    ],
)
def test_bad_declarations(text, cause):
    with pytest.raises(InputError, match=cause):
        RuleSet.parse(text)


@pytest.mark.parametrize(
    ("text", "simplified"),
    [
        ('r = t == "Gold" & t != "gold"\n', 'exact t\nr = t == "Gold"\n'),
        ('exact t\nr = t == "Gold" & t != "gold"\n', 'exact t\nr = t == "Gold"\n'),
        ('r = t == "Gold" & t != "gold"\ns = t == "gold"\n', 'r = t == "Gold"\ns = t == "gold"\n'),
        ('r = a | t == "Gold" & t == "gold"\n', "r = a\n"),
    ],
)
def test_simplify_writes_the_line_only_where_it_is_needed(text, simplified):
    assert simplify(RuleSet.parse(text)).to_text() == simplified


@pytest.mark.parametrize("fact", ["exact t", 't != "gold"'])
def test_a_sign_in_another_file_is_written_out(cli, here, fact):
    here("r.rules", 'r = t == "Gold"\n')
    assert cli("simplify", "r.rules", "--assume", here("facts", fact)).out == 'exact t\nr = t == "Gold"\n'
    assert RuleSet.read("r.rules", assume="facts").to_text() == 'r = t == "Gold"\n'


def test_the_second_reading_notices_lost_exactness():
    loose = RuleSet({"r": 't == "a"'})
    assert "declarations" in difference(RuleSet({"r": 't == "a"'}, exact=["t"]), loose, True)
    assert "match t" in difference(RuleSet({"r": 't == "a" & t != "A"'}), loose, True)


def test_a_session_keeps_the_line(here):
    here("r.rules", 'exact tier\nr = tier == "gold"\n')
    list(Session().run_all(":load r.rules\n:save s.lof\n", "first"))
    list(Session().run_all(":load s.lof\n:save again.rules\n", "second"))
    assert Path("again.rules").read_text() == 'exact tier\nr = tier == "gold"\n'


@given(st.lists(expressions, min_size=1, max_size=2), st.sampled_from(["rules", "lof", "csv"]), st.booleans())
def test_simplified_text_agrees_on_every_spelling(texts, format, share):
    rules = RuleSet({f"r{number}": text for number, text in enumerate(texts)})
    again = RuleSet.parse(simplify(rules, share=share).to_text(format), format)
    assert values(again) == values(rules)
    assert equivalent(rules, again)


@given(expressions)
def test_equiv_agrees_with_eval_on_whether_the_line_matters(text):
    plain, exact = RuleSet({"r": text}), RuleSet({"r": text}, exact=["tier"])
    (match,) = compare(plain, exact)
    assert (match.status == "equivalent") == (values(plain) == values(exact))
    if match.counterexample:
        row = {name: [value] for name, value in match.counterexample.values.items()}
        assert values(plain, row) != values(exact, row)


def test_equiv_shows_a_cell(cli, here):
    here("a.rules", 'r = t == "Gold" & t != "gold"\nid = n == "1"\n')
    here("b.rules", 'exact n\nr = t == "Gold"\nid = n == "1"\n')
    result = cli("equiv", "a.rules", "b.rules")
    assert (result.status, result.out) == (1, 'r: differs for t = "GOLD"\nnot equivalent\n')
    assert "a.rules matches t exactly, and b.rules in any letter case\n2 rules" in result.err
    assert json.loads(cli("equiv", "b.rules", "a.rules", "--json").out)["rules"][0]["counterexample"] == {"t": "GOLD"}
