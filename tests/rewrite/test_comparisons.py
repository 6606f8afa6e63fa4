import random
import re
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, equivalent, parse, simplify
from indicant.rewrite import compare, counterexample, simplify_rules
from tests.oracle import random_policy, random_rule, run

RANDOM = st.randoms(use_true_random=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age > 18 & age > 21", "age > 21"),
        ('tier == "gold" & tier == "free"', "false"),
        ("!(x < 5)", "x >= 5"),
        ("!(x < 5) & y", "x >= 5 & y"),
        ("5 < x & y", "5 < x & y"),
        ("x<-1 | x<-2", "x<-1"),
        ("x > 0.10 & x > 0.05", "x > 0.10"),
        ("x > 0.1 & x <= 0.10000000000000000001", "x > 0.1 & x <= 0.10000000000000000001"),
        ("x >= 1e3 & x <= 1000 & y", "x == 1000 & y"),
        ("x < 5 | x = 5", "x <= 5"),
        ("x < 5 | x > 5", "x != 5"),
        ("x <> 5 AND x <> 5", "x <> 5"),
        ("x > 17 & x < 18", "x > 17 & x < 18"),
        ("18 <= age < 65 & age < 70", "18 <= age < 65"),
        ("user.plan == 'a' | user.plan == 'b'", "user.plan in ['a', 'b']"),
        ("t in ['a', 'b'] & t not in ('b', 'c')", "t == 'a'"),
        ("t != 'a' | t != 'b'", "true"),
        ("t in []", "false"),
        ("d > 2024-02-28 & d < 2024-03-01", "d == 2024-02-29"),
        ("d >= 2024-01-01 & d > 2023-06-30", "d >= 2024-01-01"),
        ("income >= 3*rent & (a | income>=3 * rent)", "income >= 3*rent"),
        ("debt < limit | debt >= limit", "debt < limit | debt >= limit"),
        ("is_open(account, 'x') & b & b", "is_open(account, 'x') & b"),
        ("not (a + b) * 2 > c and d and d", "not (a + b) * 2 > c and d"),
    ],
)
def test_small_cases(text, expected):
    assert simplify(RuleSet.parse(f"r = {text}\n")).to_text() == f"r = {expected}\n"


@given(RANDOM, st.sampled_from(["fast", "normal", "high"]), st.booleans(), st.sampled_from(["rules", "lof", "csv"]))
def test_simplifying_agrees_with_brute_force_over_the_intervals(generator, effort, share, format):
    text, worlds = random_policy(generator)
    text = text.replace("integer n\n", "integer n\nfirst = p and p\n")  # which sets the spelling to Python's
    done = simplify_rules(RuleSet.parse(text), effort, share=share, to=format)
    assert not any(report.note for report in done.reports)
    result = RuleSet.parse(done.after.to_text(), format)
    assert not simplify_rules(result, effort, share=share).has_shrunk
    printed = {name: result.registry.expand(form).to_text("rules") for name, form in result.items()}
    words = {"!=": "!=", "!": "not ", "&": "and", "|": "or"}
    python = re.sub("!=|[!&|]", lambda sign: words[sign[0]], "".join(f"{n} = {t}\n" for n, t in printed.items()))
    before, after = ([run(rules, world) for world in worlds] for rules in (text, python))
    assert before == after
    for name, form in result.items() if effort != "fast" else ():
        assert (form.literals == 0) == (len({row[name] for row in before}) == 1)


@given(RANDOM)
def test_counterexamples_are_concrete_and_true(generator):
    (first, worlds), (second, _) = random_policy(generator), random_policy(generator)
    for match in compare(RuleSet.parse(first), RuleSet.parse(second)):
        assert (match.status == "equivalent") == all(
            run(first, w)[match.name] == run(second, w)[match.name] for w in worlds
        )
        if match.counterexample:
            world = worlds[0] | match.counterexample.values
            assert world["n"] % 1 == 0 and run(first.replace("assume", "ok ="), world)["ok"]
            assert run(first, world)[match.name] != run(second, world)[match.name]


def test_counterexample_values():
    def case(left, right):
        return counterexample(parse(left, "rules"), parse(right, "rules"))

    assert case("x > 0.1", "x >= 0.2").values == {"x": Decimal("0.15")}
    assert case("d > 2024-12-31", "d > 2025-01-01").values == {"d": date(2025, 1, 1)}
    assert str(case("t != 'a'", "t == 'other'")) == 't = "other1"'
    assert "treats a < b and b > a as independent" in str(case("a < b", "b > a"))


def test_random_rules_keep_under_two_fifths():
    generator = random.Random(0)

    def comparison():
        relation = generator.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({generator.choice('xyz')} {relation} {generator.randrange(10)})"

    rules = RuleSet({f"r{i}": random_rule(generator, comparison, 16) for i in range(100)})
    assert simplify(rules).literals < 0.4 * rules.literals


def test_integers_and_assumptions():
    text = "integer age\nassume premium -> registered\nr = age > 17 & age < 19\ns = premium & registered\n"
    assert simplify(RuleSet.parse(text)).to_text().splitlines() == [
        *text.splitlines()[:2],
        "r = age == 18",
        "s = premium",
    ]
    assert equivalent(RuleSet({"r": "age > 17"}, integers=["age"]), RuleSet({"r": "age >= 18"}))
    assert not equivalent(RuleSet({"r": "age > 17"}), RuleSet({"r": "age >= 18"}))


@pytest.mark.parametrize("text", ["@k = a & b\nassume @k\nr = @k & c", "k = a & b\nassume k\nassume k -> a\nr = k & c"])
def test_an_assumption_never_simplifies_itself_away(text):
    before = RuleSet.parse(text)
    after = simplify(before, share=True)
    assert after.literals < before.literals
    assert equivalent(before, after) and equivalent(after, before)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("r = x > 1\ns = x == 'a'", 2, "two types"),
        ("r = x > 1\ns = x", 2, "two types"),
        ("integer x\ns = x > 2024-01-01", 2, "two types"),
        ("r = a\ns = r > 1", 2, "two types"),
        ("r = x in [1, 'a']", 1, "mixes"),
        ("r = x in [1,000, 2,000]", 1, "thousands"),
        ("r = x in [1,500, 2]", 1, "thousands"),
        ("r = d < 2024/01/05", 1, "YYYY-MM-DD"),
        ("r = x between 1 and 5", 1, "1 <= x <= 5"),
        ("r = d < 2023-02-29", 1, "not a date"),
        ("assume x > 5\nassume y\nassume x < 3\nr = y", 3, "contradictory"),
    ],
)
def test_bad_input(text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        simplify(RuleSet.parse(text))
    assert caught.value.place.line == line


def test_long_lists():
    values = [f"'v{i}'" for i in range(600)]
    rules = RuleSet({"r": " | ".join(f"t == {value}" for value in values) + f" | t in [{', '.join(values[:300])}] & p"})
    condition = simplify(rules)["r"].condition
    assert condition.relation == "in" and {constant.text for constant in condition.constants} == set(values)
