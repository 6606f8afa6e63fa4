import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
import sympy
from hypothesis import given

from indicant import InputError, parse
from indicant.forms import MARK, VOID, Kind, Registry, atom, call, cross, evaluate, from_sympy, reentry, to_sympy
from tests.oracle import NAMES, cases, forms, table

a, b, c = map(atom, "abc")


def nest(depth):
    form = atom("core")
    for level in range(depth):
        form = cross(form | atom(f"x{level % 7}"))
    return form


def test_a_call_is_a_multiset():
    assert a | b is b | a
    assert (a | b) | c is call([c, a, b])
    assert a | a is not a


def test_constructors_apply_no_law():
    assert (~~a).parts == (~a,)
    assert (MARK | MARK).kind is Kind.CALL
    assert cross(MARK) is not VOID
    assert cross(VOID) is MARK


def test_forms_are_immutable_and_have_no_truth_value():
    with pytest.raises(AttributeError):
        a.name = "b"
    with pytest.raises(TypeError, match="&"):
        bool(a)


@pytest.mark.parametrize(
    ("text", "literals", "complexity"),
    [("", 0, 0), ("()", 0, 0), ("(())", 0, 1), ("a a", 2, 2), ("((a)(b))", 2, 5), ("(@k a)", 2, 2.5)],
)
def test_sizes(text, literals, complexity):
    assert (parse(text).literals, parse(text).complexity) == (literals, complexity)


def test_unused_forms_are_freed():
    form = nest(100_000)
    watched = [weakref.ref(form), weakref.ref(atom("core"))]
    del form
    gc.collect()
    assert [reference() for reference in watched] == [None, None]


def test_nothing_recurses_on_depth():
    form = nest(10_000)
    assert parse(str(form)) is form
    assert parse(form.to_text("rules"), "rules") is form
    assert pickle.loads(pickle.dumps(form)) is copy.deepcopy(form) is form
    assert evaluate(form, {"core": 1, **{f"x{i}": 0 for i in range(7)}})


@given(forms())
def test_evaluation_over_rows(form):
    columns = {name: np.array([case[name] for case in cases()]) for name in NAMES}
    assert evaluate(form, columns).tolist() == table(form)


def test_evaluation_expands_abbreviations_and_reads_state():
    registry = Registry({"k": a & b, "f": cross(reentry("f"))})
    assert evaluate(parse("@k @f"), {"a": [1, 1, 0], "b": [1, 0, 0], "@f": [0, 0, 1]}, registry).tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="no value for b"):
        evaluate(a | b, {"a": [1]})
    with pytest.raises(InputError, match="true or false"):
        evaluate(a, {"a": [0.5, float("nan")]})


@given(forms("abcd", 12))
def test_sympy_agrees_both_ways(form):
    expression = to_sympy(form)
    assert [bool(expression.subs(case)) for case in cases("abcd")] == table(form, "abcd")
    assert table(from_sympy(expression), "abcd") == table(form, "abcd")


def test_sympys_other_connectives():
    x, y, z = sympy.symbols("a b c")
    for expression in (x ^ y ^ z, x >> y, sympy.Equivalent(x, y, z), sympy.ITE(x, y, z)):
        assert table(from_sympy(expression), "abc") == [bool(expression.subs(case)) for case in cases("abc")]
    assert from_sympy(x > sympy.Rational(5, 2)) is parse("a > 2.5", "rules")
    with pytest.raises(InputError):
        from_sympy(x > y)
