import csv

import pytest
from hypothesis import given

from indicant import parse
from indicant.forms import atom, call, cross
from indicant.forms.form import substitute
from indicant.rewrite import built_in_laws, normalise
from tests.oracle import forms, table

LAWS = built_in_laws()


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.name)
def test_each_law_holds_and_applies_by_itself_to_any_forms(law):
    names = [leaf.name for leaf in (law.left | law.right).leaves]
    assert table(law.left, names) == table(law.right, names)
    binding = {atom(name): atom(name + "1") | atom(name + "2") for name in names}
    sides = [cross(substitute(side, dict(binding)) | atom("beside")) for side in (law.left, law.right)]
    smaller, larger = sorted(sides, key=lambda form: (form.literals, form.complexity, len(str(form))))
    if law.name != "C3 integration":  # which swallows what stands beside it too
        assert normalise(larger, [law]).form is smaller


def test_the_laws_are_the_published_ones(data):
    ours = {(law.left, law.right) for law in LAWS}
    with (data / "logic" / "laws.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["law"][0] in "IJC"]
    assert len(rows) == 13
    assert all((parse(row["left"]), parse(row["right"])) in ours for row in rows)


@given(forms())
def test_rewriting_keeps_the_value_and_reaches_a_normal_form(form):
    outcome = normalise(form)
    assert outcome.stop == "normal form"
    assert table(outcome.form) == table(form)
    assert outcome.form.literals <= form.literals
    assert normalise(outcome.form).form is outcome.form


@given(forms(names=""))
def test_arithmetic_ends_in_the_mark_or_the_void(form):
    assert str(normalise(form).form) == ("()" if table(form, "")[0] else "∅")


def test_a_wide_space_finds_its_far_apart_pair():
    others = [atom(f"x{i}") for i in range(3000)]
    assert normalise(call([*others, parse("(x7 y)")])).form is call([*others, parse("(y)")])
