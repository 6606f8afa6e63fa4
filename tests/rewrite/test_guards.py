"""A result evaluates what can fail only where its original did. Python, which has short circuits, is the oracle."""

import itertools
import random
import re
from types import SimpleNamespace

import pytest

from indicant import RuleSet, check, simplify
from indicant.rewrite import simplify_rules
from indicant.rewrite.passes.semantics import Semantics
from tests.oracle import random_rule

GUARDS = ["n != 0", "n == 0", "n > 0", "user", "k", "a", "b", "text != None"]
FALLIBLE = ["total / n > 2", "total % n == 0", "user.age > 18", "user.age > 65", 'row["x"] > 1', "risky(k)"]
FALLIBLE += ["len(text) > 1", 'contains(text, "a")']


def risky(k):
    assert k
    return True


WORLDS = [
    {"n": n, "total": total, "user": user, "k": k, "row": {"x": 2 * a} if k else {}, "a": a, "b": b, "text": text}
    | {"risky": risky, "contains": str.__contains__, "true": True, "false": False}
    for n, total in ((0, 6), (1, 6), (2, 3), (-2, -8))
    for user in (None, SimpleNamespace(age=9), SimpleNamespace(age=30), SimpleNamespace(age=70))
    for k, a, b, text in itertools.product((False, True), (False, True), (False, True), (None, "bb", "a"))
]


def python(text):
    """Each rule as a function of a world. A name or an entry is evaluated where it is used."""
    text = text.replace("&", "and").replace("|", "or").replace("@", "entry_")
    bodies = dict(re.findall(r"(\w+) = (.*)", re.sub(r"!(?!=)", "not ", text)))

    def expanded(name):
        return re.sub(r"\w+", lambda word: f"({expanded(word[0])})" if word[0] in bodies else word[0], bodies[name])

    return {name: compile(expanded(name), name, "eval") for name in bodies if not name.startswith("entry_")}


def assert_as_safe(before, after, worlds=WORLDS):
    results = python(after)
    for name, original in python(before).items():
        for world in worlds if original != results[name] else ():
            try:
                value = bool(eval(original, world))
            except (ArithmeticError, AttributeError, LookupError, TypeError, AssertionError):
                continue
            assert bool(eval(results[name], world)) == value, (name, world)


def guarded_rule(generator, names=()):
    leaves = [*generator.sample(GUARDS, 3), *generator.sample(FALLIBLE, 2), *names]
    text = random_rule(generator, [f"({leaf})" for leaf in leaves], generator.randint(3, 8))
    # A dotted name counts as fallible only where the rule tests its prefix.
    return text if "(user)" in text else text.replace("user.age", "total")


@pytest.mark.parametrize("seed", range(10))
def test_ten_thousand_random_rules_raise_nothing_new_and_keep_their_values(seed):
    generator = random.Random(seed)
    text = "".join(f"r{i} = {guarded_rule(generator)}\n" for i in range(1000))
    done = simplify_rules(RuleSet.parse(text), ["normal", "high", "fast"][seed % 3])
    assert_as_safe(text, done.after.to_text(), generator.sample(WORLDS, 100))
    assert done.after.literals < 0.85 * done.before.literals
    assert not any("proved" in (report.note or "") for report in done.reports)


@pytest.mark.parametrize("seed", range(40))
def test_entries_and_names_are_evaluated_where_they_are_used(seed):
    generator = random.Random(seed)
    text = f"@e = {guarded_rule(generator)}\nnamed = {guarded_rule(generator)}\n"
    common = guarded_rule(generator)
    text += "".join(f"r{i} = {guarded_rule(generator, ['@e', 'named', common])}\n" for i in range(5))
    result = simplify(RuleSet.parse(text), share=bool(seed % 2))
    assert_as_safe(text, result.to_text())
    assert not simplify_rules(RuleSet.parse(result.to_text())).has_shrunk


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p and d != 0 and s / d > 1 or q and d != 0 and s / d > 2", "d != 0 and (p and s / d > 1 or q and s / d > 2)"),
        ("p and d != 0 and s % d > 1 or d == 0", "d == 0 or p and s % d > 1"),
        ("p and u and u.vip or q and u and u.vip", "(p or q) and u and u.vip"),
        ("p and f(x) and q or p and not f(x) and q", "p and q"),
        ("p and x != null and x > 5 or q and x != null and x < 1", "x != null and (p and x > 5 or q and x < 1)"),
        ("p and f(x) or q and g(x) and f(x) or r and r", "(p or q and g(x)) and f(x) or r"),
        ("ok and f(x) and p or f(y) and not ok or ok and f(x) and q", "ok and f(x) and (p or q) or f(y) and not ok"),
        ("x not in [0] and x != null and x >= 0 and p and p", "x not in [0] and x != null and x >= 0 and p"),
        (
            "p and isinstance(v, int) and v > 3 or isinstance(v, int) and v > 9",
            "isinstance(v, int) and (p and v > 3 or v > 9)",
        ),
        ("k > 0 and t / k > 2 and k > 3", "k > 3 and t / k > 2"),
        ("g.a and p or g.b and p", "(g.a or g.b) and p"),
        ('xs[0] == "a" and p and p', 'xs[0] == "a" and p'),
        ("len(s) > 1 and p or contains(s, 'a') and p", "(len(s) > 1 or contains(s, 'a')) and p"),
    ],
)
def test_rules_still_shrink(text, expected):
    assert simplify(RuleSet({"r": text})).to_text() == f"r = {expected}\n"


def test_a_guard_that_stands_in_the_way_is_reported():
    # Each call guards the other on some inputs, so neither can come first in `f(x) and g(x)`.
    (report,) = simplify_rules(RuleSet({"r": "p and f(x) and g(x) or not p and g(x) and f(x)"})).reports
    assert not report.changed and "guard" in report.note


def test_long_rules_shrink_too():
    table = " or ".join(f'plan == "p{i}" and region == "r{i % 7}" and active' for i in range(80))
    assert simplify(RuleSet({"r": table})).literals == 15
    tiers = " or ".join(f"vip and n != 0 and t / n > {i} and k{i % 9}" for i in range(100))
    assert simplify(RuleSet({"r": tiers})).to_text().startswith("r = vip and n != 0 and (")


def test_check_does_not_call_a_guard_needless():
    assert check(RuleSet({"r": "n != 0 and t / n > 5 and n > 3"})) == []
    assert [finding.code for finding in check(RuleSet({"r": "n > 3 and t / n > 5 and n != 0"}))] == ["no-effect"]


def test_the_order_survives_another_notation():
    in_crosses = RuleSet({"r": "z != 0 and a / z > 1 or y -> b"}).to_text("lof")
    assert re.findall(r"\w", in_crosses) == list("rz0az1yb")
    assert re.findall(r"\w", RuleSet.parse(in_crosses, "lof").to_text("rules")) == list("rz0az1yb")


def test_the_checker_refuses_a_lost_guard(monkeypatch):
    monkeypatch.setattr(Semantics, "guarded", lambda self, node, path=None, reorder=True: node)
    (report,) = simplify_rules(RuleSet({"r": "p and d != 0 and s / d > 1 or d == 0"})).reports
    assert not report.changed and "not proved" in report.note
