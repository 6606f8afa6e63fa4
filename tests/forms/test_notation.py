import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, parse
from indicant.forms import MARK, VOID, atom, reentry
from tests.oracle import cases, forms, table


@given(forms(), st.sampled_from(["lof", "rules"]))
def test_printers_round_trip(form, notation):
    assert parse(form.to_text(notation), notation) is form


@given(
    st.text(st.characters(exclude_characters="\n", exclude_categories=["Cs"]), min_size=1),
    st.sampled_from(["lof", "rules"]),
)
def test_any_name_round_trips(name, notation):
    form = atom(name) & reentry(name)
    assert parse(form.to_text(notation), notation) is form


@pytest.mark.parametrize("name", ["größe", "возраст", "年齢", "उम्र", "user.plan", "android", "ab", "order", "in_stock"])
def test_names_in_any_script_need_no_backticks(name):
    assert parse(name) is parse(name, "rules") is atom(name)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("!a & b | c", lambda a, b, c: ((not a) and b) or c),
        ("NOT a Or b AND ~c", lambda a, b, c: (not a) or (b and not c)),
        ("¬a ∧ b ∨ c && 1 || false", lambda a, b, c: ((not a) and b) or c),
        ("a ^ b & c", lambda a, b, c: a != (b and c)),
        ("a | b xor c", lambda a, b, c: a or (b != c)),
        ("a -> b -> c", lambda a, b, c: not a or not b or c),
        ("a | b -> c", lambda a, b, c: not (a or b) or c),
        ("a <-> b -> c", lambda a, b, c: a == (not b or c)),
        ("a <-> b <-> c", lambda a, b, c: (a == b) == c),
        ("(a <-> b) <-> (c <-> a)", lambda a, b, c: (a == b) == (c == a)),
        ("not(a)and(b)", lambda a, b, c: not a and b),
        ("a == true & b != TRUE | c = false", lambda a, b, c: (a and not b) or not c),
    ],
)
def test_precedence_and_spellings(text, meaning):
    assert table(parse(text, "rules"), "abc") == [meaning(**case) for case in cases("abc")]


def test_the_same_brackets_mean_opposite_things():
    assert parse("(a)") is parse("[a]") is parse("<a>") is ~parse("(a)", "rules")
    assert parse("") is parse("∅") is VOID
    assert parse("() # the mark") is MARK


@pytest.mark.parametrize(
    ("text", "notation", "column", "cause"),
    [
        ("a & (b | c", "rules", 5, "never closed"),
        ("a & b)", "rules", 6, "closes nothing"),
        ("(a]", "lof", 3, "does not match"),
        ("a b", "rules", 3, "(lof)"),
        ("a (b)", "rules", 3, "(lof)"),
        ("a & ()", "rules", 6, "(lof)"),
        ("a & b", "lof", 3, "(rules)"),
        ("a -> b", "lof", 3, "(rules)"),
        ("a OR b", "lof", 3, "(rules)"),
        ("a &", "rules", 4, "ends too early"),
        ("a & | b", "rules", 5, "not expected"),
        ("a & 2b", "rules", 5, "backticks"),
        ("a & 'b'", "rules", 5, "not a condition"),
        ("a $ b", "rules", 3, "'$'"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, notation, column, cause):
    with pytest.raises(InputError) as caught:
        parse(text, notation)
    assert caught.value.place.column == column
    assert cause in caught.value.cause
    assert text in str(caught.value)


@given(
    st.lists(st.sampled_from([*"ab1()[]<>!&|^,.'\"`@{}#=-+* \n", " in ", " not ", "true", "f(", "2024-01-01"])).map(
        "".join
    ),
    st.sampled_from(["lof", "rules"]),
)
def test_any_text_parses_or_is_refused_clearly(text, notation):
    try:
        form = parse(text, notation)
    except InputError as error:
        assert error.place.column > 0
    else:
        assert parse(str(form)) is form


def test_a_long_xor_is_balanced_and_shared():
    assert parse(" xor ".join(f"x{i}" for i in range(64)), "rules").literals == 64 * 64
