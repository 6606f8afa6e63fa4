import random
import re

import pytest
from hypothesis import given, settings

from indicant import InputError, RuleSet, parse, simplify
from indicant.examples import example_path
from indicant.forms import MARK, VOID, atom, call, cross
from indicant.forms.form import conjunction
from indicant.rewrite import built_in_laws, normalise, parse_laws, read_laws, simplify_rules
from indicant.rewrite.demonstration import FaultyStep, derive, export, prove, replay, simplification_steps
from tests.oracle import NAMES, cases, forms, random_rule, table, value

LAWS = built_in_laws()


def minterms(form, names):
    true = (case for case in cases(names) if value(form, case))
    return call(conjunction(atom(n) if v else cross(atom(n)) for n, v in case.items()) for case in true)


@settings(max_examples=60)
@given(forms("abcd"))
def test_a_form_is_shown_equal_to_its_minterms(form):
    other = minterms(form, "abcd")
    shown = prove(form, other)
    assert shown.start is form and replay(shown, LAWS) is other
    assert replay(shown.reversed(), LAWS) is form


@pytest.mark.parametrize("seed", range(6))
def test_large_equations_of_six_variables(seed):
    generator = random.Random(seed)
    one = parse(random_rule(generator, list(NAMES), 40), "rules")
    x = atom(generator.choice(NAMES))
    other = simplify(one) & (x | ~x)
    assert replay(prove(one, other), LAWS) is other


def test_parity_in_two_orders():
    one, other = parse("a ^ b ^ c ^ d ^ e ^ f", "rules"), parse("f ^ c ^ a ^ e ^ b ^ d", "rules")
    assert replay(prove(one, other), LAWS) is other


def test_the_deepest_forms_allowed():
    form = atom("a")
    for level in range(199):
        form = cross(form | atom("bcdef"[level % 5]))
    assert replay(prove(form, smaller := simplify(form)), LAWS) is smaller


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.name)
def test_a_law_takes_one_step_in_either_direction(law):
    assert len(prove(law.left, law.right).steps) == len(prove(law.right, law.left).steps) == 1


@pytest.mark.parametrize("number", range(1, 10))
def test_each_consequence_follows_from_those_before_it(number):
    by_code = {law.name.split()[0]: law for law in LAWS if "crossed" not in law.name}
    allowed = [by_code[code] for code in ("J1", "J2", *(f"C{n}" for n in range(1, number)))]
    shown, law = derive(f"c{number}"), by_code[f"C{number}"]
    assert (shown.start, replay(shown, allowed)) == (law.left, law.right)


def test_the_checker_refuses_what_is_not_a_step():
    shown = simplification_steps(parse("(x ((a)))"))
    (step,) = shown.steps
    forged = [
        step._replace(after=parse("(a)")),
        step._replace(path=()),
        step._replace(path=(atom("x"),)),
        step._replace(binding={atom("a"): atom("x")}),
        step._replace(forward=False),
        step._replace(before=MARK),
        step._replace(law=step.law._replace(right=VOID), after=parse("(x)")),
    ]
    for each in forged:
        with pytest.raises(FaultyStep):
            replay(shown._replace(steps=(each,)), LAWS)


@given(forms())
def test_steps_end_as_small_as_simplify(form):
    shown = simplification_steps(form)
    assert all(table(step.after) == table(form) for step in shown.steps[::5])
    assert replay(shown, LAWS).literals <= simplify(form).literals


def test_false_or_oversized_equations_are_refused():
    with pytest.raises(InputError, match="fails for a = true, b = false"):
        prove(parse("a b"), parse("b"))
    with pytest.raises(InputError, match="at most 400"):
        prove(parse("a " * 401), parse("a"))


def test_exports_keep_names_as_text():
    shown = simplification_steps(parse("((`<b>|$\\{`))"))
    assert "<b>" not in export(shown, "markdown") and export(shown, "markdown").count("<ins>") == 1
    latex = export(shown, "latex")
    assert r"\textbar{}\$\textbackslash{}\{" in latex
    assert len(re.findall(r"(?<!\\)\{", latex)) == len(re.findall(r"(?<!\\)\}", latex))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ok: a a => a\nbad: (a b) => (a)", "2:1: bad is unsound: its sides differ for a = false, b = true"),
        ("new: => ((p) p)", "p is on the right"),
        ("x: a a", "expected a law"),
        ("x: (a => a", "never closed"),
        ("x: @k @k => @k", "reference"),
        ("x: a a => a\nx: ((a)) => a", "duplicate name"),
    ],
)
def test_bad_laws(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_laws(text, "my.laws")


@pytest.mark.parametrize(
    "text", ["grow: a => a a", "wrap: a => ((a))", "in: (a) b => (a b) b\nout: (a b) b => (a) b", "zero: => (())"]
)
def test_looping_laws_stop_and_say_why(text):
    laws, form = parse_laws(text), parse("(x) y")
    outcome = normalise(form, laws)
    assert outcome.stop != "normal form" and laws[0].name in outcome.reason
    assert laws[0].name in simplification_steps(form, laws).note
    done = simplify_rules(RuleSet({"r": form}), "fast", laws=laws)
    assert done.after["r"] is form and done.reports[0].note


def test_a_files_laws_take_the_place_of_the_built_in_ones():
    bricken = read_laws(example_path("bricken.laws"))
    assert set(simplify(RuleSet.read(example_path("theorems.lof")), "fast", laws=bricken).values()) == {VOID}
    assert simplify(parse("a a"), "fast", laws=bricken) is parse("a a")
