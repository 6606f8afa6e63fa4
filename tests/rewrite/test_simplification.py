import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, equivalent, parse, simplify
from indicant.forms import MARK, atom, cross
from indicant.minimise import strategy
from indicant.rewrite import simplify_rules
from indicant.rewrite.passes import editing, sharing
from tests.oracle import NAMES, cases, forms, random_rule, run, table

EFFORTS = st.sampled_from(["fast", "normal", "high"])


def simplified(text, format="rules", **options):
    return simplify_rules(RuleSet.parse(text, format), **options).after.to_text()


@given(forms(max_leaves=40), EFFORTS)
def test_a_form_keeps_its_value_never_grows_and_is_done(form, effort):
    done = simplify_rules(RuleSet({"r": form}), effort)
    result = done.after["r"]
    assert done.reports[0].note is None
    assert table(result) == table(form)
    assert result.literals <= form.literals
    assert simplify(result, effort) is result
    if effort != "fast":
        assert result.literals <= simplify(form, "fast").literals
        assert (result.literals == 0) == (len(set(table(form))) == 1)


@given(st.randoms(use_true_random=True), EFFORTS, st.sampled_from(["rules", "lof", "csv", "blif"]), st.booleans())
def test_a_file_keeps_its_meaning_and_passes_a_second_run(generator, effort, format, share):
    parts = [random_rule(generator, list(NAMES), generator.randint(1, 4)) for _ in range(4)] + list(NAMES)
    text = f"@given = {parts[0]}\n" + "".join(
        f"r{i} = {random_rule(generator, [*parts, '@given'], 5)}\n" for i in range(4)
    )
    done = simplify_rules(RuleSet.parse(text), effort, share=share, to=format)
    assert not any(report.note for report in done.reports)
    result = RuleSet.parse(done.after.to_text(), format)
    assert result.literals == done.after.literals
    assert result.literals <= done.before.literals or format == "blif"
    for name, form in result.items():
        assert table(result.registry.expand(form)) == [run(text, case)[name] for case in cases()]
    assert not simplify_rules(result, effort, share=share).has_shrunk
    assert not simplify_rules(result, effort).has_shrunk


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" | ".join(f"x{i}" for i in [*range(10), 3]), " | ".join(f"x{i}" for i in range(10))),  # no hang on a wide or
        ("(a | b) & (c | d) & (e | f)", "(a | b) & (c | d) & (e | f)"),  # no growth into a sum of products
        ("a & b | !a & c | a & !b | !a & !c", "true"),  # no missed tautology
        ("!true | a & !0", "a"),  # no crash on a negated constant
        ("a & (false | b & !b) | !(true)", "false"),  # no empty brackets
        ("a | false", "a"),
        ("!!a & b", "a & b"),
        ("a xor b xor c", "a xor b xor c"),
        ("a xor a", "false"),
        ("a   ->b", "a   ->b"),
        ("z AND y OR z AND NOT x", "z AND (y OR NOT x)"),
        ("z && ~y || z && x", "z && (~y || x)"),
    ],
)
def test_small_cases(text, expected):
    assert simplified(f"r = {text}\n") == f"r = {expected}\n"


@pytest.mark.parametrize("effort", ["fast", "normal"])
@pytest.mark.parametrize("variables", [5, 10_000])
def test_nesting_ten_thousand_deep(effort, variables):
    form = atom("y") | atom("y")
    for level in range(10_000):
        form = cross(form | atom(f"x{level % variables}"))
    result = simplify(form, effort)
    assert result.literals < (10 if variables == 5 and effort == "normal" else form.literals)
    assert equivalent(result, form)


def test_a_long_chain_of_brackets_is_flat():
    text = "".join(f"(x{i} | " for i in range(10_000)) + "x0" + ")" * 10_000
    assert simplify(parse(text, "rules")).literals == 10_000


def test_nested_xor_does_not_blow_up():
    names = random.Random(1).sample([f"x{i}" for i in range(40)], 40)
    for text in (
        " xor ".join([*names, "(x1 | x1)"]),
        "(" * 39 + "a" + "".join(f" xor {n} & b) | c" for n in names[1:]),
    ):
        assert RuleSet.parse(simplified(f"r = {text}\n")).literals <= RuleSet({"r": text}).literals


def test_a_rule_too_hard_for_diagrams_still_shrinks_and_says_so():
    generator = random.Random(2)
    terms = [" & ".join(generator.sample([f"x{i}" for i in range(60)], 3)) for _ in range(90)]
    done = simplify_rules(RuleSet({"r": " | ".join([*terms, f"({terms[0]}) & (y | !z)"])}))
    (report,) = done.reports
    assert report.literals_after < 270 and report.proof and "budget" in report.note
    assert {"y", "z"} <= set(report.dropped)


def test_a_spent_budget_gives_the_best_so_far(monkeypatch):
    monkeypatch.setitem(strategy.SETTINGS, "high", strategy.SETTINGS["high"]._replace(steps=0))
    strategy.solve.cache_clear()
    done = simplify_rules(RuleSet({"r": "p & q | p & s | p & q & t | q & s & !t"}), "high")
    strategy.solve.cache_clear()
    assert done.reports[0].changed and "budget" in done.reports[0].note


def test_a_wrong_result_is_never_written(monkeypatch):
    text = "r = a & b | a & c\ns = a & (b | c) | d\nt = a & (b | c) & e\n"
    monkeypatch.setattr(editing, "minimise", lambda *arguments: (MARK, False))
    monkeypatch.setattr(sharing, "with_new_entries", lambda rules, *options: RuleSet(dict.fromkeys(rules, "a")))
    for share in (False, True):
        done = simplify_rules(RuleSet.parse(text), share=share)
        assert done.after.to_text() == text
        assert "not proved" in done.reports[0].note


def test_dont_cares_are_used():
    pla = ".i 2\n.o 1\n11 1\n10 -\n"
    assert simplified(pla, "pla") == "y0 = x0\n"
    assert simplify(RuleSet.parse(pla, "pla", ignore_dont_cares=True)).literals == 2


def test_an_abbreviation_is_understood_but_a_name_is_an_atom():
    assert simplified("@k = a & b\nr = @k | a\n") == "@k = a & b\nr = a\n"
    assert simplified("k = a & b\nr = k | a\n") == "k = a & b\nr = k | a\n"


def test_sharing_only_where_it_lowers_the_total():
    assert simplified("p = a & b | c\nq = a & b | d\n", share=True) == "p = a & b | c\nq = a & b | d\n"
    shared = simplified("# top\np = a & b & c | d\n# about q\nq = a & b & c | e\n", share=True)
    assert shared == "# top\n@1 = a & b & c\np = @1 | d\n# about q\nq = @1 | e\n"


@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "@f = @f & a | !@f & a\nr = @f & @f",
        "@f = @f & a & b | c & c\n@g = @f & a & b | @g & d\nr = @f & a & b | e\ns = @f & a & b | d",
        "p = q | r & !r\nq = a & a\nr = p",
    ],
)
def test_cycles_are_neither_made_nor_broken(text, share):
    rules = RuleSet.parse(text)
    result = simplify(rules, share=share)
    assert result.state == rules.state
    assert equivalent(rules, result)
    assert result.literals < rules.literals


def test_a_network_has_no_cycles_to_keep():
    assert simplified("r = r & !r & a\n", to="bnet") == "targets, factors\nr, 0\n"


def test_a_network_keeps_every_node():
    done = simplify_rules(RuleSet.parse("targets, factors\na, b & u | b & !u\nb, !a\n", "bnet"))
    assert done.after.to_text().splitlines()[1:] == ["a, b", "b, !a", "# Inputs that no rule depends on", "u, u"]
    assert done.reports[0].dropped == ["u"]
    assert equivalent(done.before, done.after) and equivalent(done.after, done.before)
    with pytest.raises(InputError, match="--to rules"):
        simplify(done.before, share=True)


@pytest.mark.parametrize(
    "file", ["bnet/089-mapk-reduced-1.bnet", "pla/inc.pla", "pla/t4.pla", "circuits/c432.bench", "circuits/ctrl.blif"]
)
@pytest.mark.parametrize("share", [False, True])
def test_real_files(data, file, share):
    rules = RuleSet.read(data / "logic" / file)
    done = simplify_rules(rules, share=share, to="rules" if share else None)
    back = RuleSet.parse(done.after.to_text(), done.after.origin.format)
    assert back.literals < rules.literals
    assert equivalent(rules, back)
    assert not simplify_rules(back, share=share).has_shrunk
