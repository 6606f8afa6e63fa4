import itertools
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from indicant import InputError, RuleSet, evaluate, simplify
from indicant.lattice import Context
from indicant.rewrite.evaluation import rows as evaluation
from tests.oracle import DOMAINS, random_policy, run


def column(rule, table, **options):
    return [None if value is pd.NA else bool(value) for value in evaluate(RuleSet({"r": rule}, **options), table)["r"]]


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.sampled_from([0, 24]))
def test_a_value_is_known_exactly_when_all_completions_agree(generator, completions):
    text, worlds = random_policy(generator)
    text += "both = r0 and not r1\n"
    outcomes = [run(text, world) for world in worlds]
    rows = [
        {name: generator.choice([None, generator.choice(values)]) for name, values in DOMAINS.items()}
        for _ in range(40)
    ]
    rules = RuleSet.parse(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluation, "_COMPLETIONS", completions)
        patch.setattr(evaluation, "_CHUNK_ROWS", 17)
        results = [evaluate(each, pd.DataFrame(rows)) for each in (rules, simplify(rules, share=True))]
    assert results[0].equals(results[1])
    broken = set(itertools.chain(*results[0].attrs["broken"].values()))
    for index, row in enumerate(rows):
        completed = [o for o in outcomes if all(value is None or o[name] == value for name, value in row.items())]
        assert (index in broken) == (not completed)
        for name in rules:
            values = {outcome[name] for outcome in completed}
            assert results[0][name].tolist()[index] is (values.pop() if len(values) == 1 else pd.NA)


def test_numbers_compare_exactly(here):
    assert column("x > 0.1", {"x": [0.1, np.nextafter(0.1, 1)]}) == [False, True]
    assert column("x == 0.1", {"x": np.array([0.1, 0.2], np.float32)}) == [True, False]
    assert column("x > 9007199254740992", {"x": [2**53, 2**53 + 1]}) == [False, True]
    assert column("x > 0.1", here("t.csv", "x\n0.10\n0.100000000000000000001\n")) == [False, True]


def test_an_empty_row_of_one_column_is_a_missing_value(here):
    assert column("x > 1", here("t.csv", "x\n2\n\n0\n\n")) == [True, None, False]


def test_dates_strings_and_flags_in_a_frame():
    frame = pd.DataFrame(
        {"d": pd.to_datetime(["2024-01-01 15:00", None]), "zip": [10, 20], "t": pd.Categorical(["NA", None])}
    )
    assert column("d == 2024-01-01", frame) == [True, None]
    assert column("zip == '10'", frame) == [True, False]
    assert column("t == 'NA'", frame) == [True, None]
    assert column("p", {"p": pd.array([True, None], "boolean")}) == [True, None]


def test_opaque_conditions():
    assert column("a >= 3 * b", {"a": [0.3, 0.29, None], "b": [0.1, 0.1, 1]}) == [True, False, None]
    assert column("-a / (b - 1) < 2", {"a": [1, 1], "b": [1, 3]}) == [None, True]
    assert column("a < b", {"a": ["2024-01-02", ""], "b": ["2024-02-01", "2024-01-01"]}) == [True, None]
    assert column("a == b", {"a": ["x", "y"], "b": ["x", "z"]}) == [True, False]
    assert column("f(a) | b", {"b": [True, False]}) == [True, None]
    assert column("f(a, 1)", {"f(a,1)": ["yes"]}) == [True]


def test_a_fraction_breaks_an_integer_declaration():
    assert column("n > 1", {"n": [2, 2.5]}, integers=["n"]) == [True, None]


def test_a_variable_that_only_an_assumption_mentions_may_be_absent():
    assert column("b", {"b": [1, 0]}, assumptions=["a -> b"]) == [True, False]


def test_state_is_read_from_the_table(cli, here):
    result = cli("eval", here("net.bnet", "a, !b\nb, a\n"), here("t.csv", "a,b\n1,1\n"))
    assert result.out == "a,b,a',b'\n1,1,false,true\n"


POLICY = "r = amount > 1200.5 & since < 2024-02-13 & vip\n"


@pytest.mark.parametrize(
    "content",
    [
        "amount,since,vip\n1200.75,2024-02-01,true\n1200.25,2024-01-20,true\n",
        "\ufeffLoans, 2024\r\n\r\nAmount;Since;VIP\r\n1.200,75;01.02.2024;WAHR\r\n;;\r\n1200,25;20.01.2024;WAHR\r\n",
        'sep=,\namount, since, vip,\n"$1,200.75", 2/1/2024, Yes,\n"$1,200.25", 1/20/2024, Y,',
        "amount\tsince\tvip\n1 200,75\t1 Feb 2024\t1\n1 200,25\t2024/01/20 10:30\t1\n".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(here, content):
    assert evaluate(RuleSet.parse(POLICY), here("t.csv", content))["r"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("amount,since,vip\n1,2024-01-01,1\n\nabc,2024-01-01,1\n", "t.csv:4: cell A4 .*'abc' is not a number"),
        ('amount,since,vip\n"1,200",2024-01-01,1\n', "could be 1200 or 1.200"),
        ("amount;since;vip\n1.200;2024-01-01;1\n900;2024-01-01;1\n", "could be 1.200 or 1200"),
        ("amount;since;vip;version\n1,200;2024-01-01;1;1.2\n", "could be 1200 or 1.200"),
        ("amount,since,vip\n1,2024-11,1\n", "not a date"),
        ('amount,since,vip\n"1" 2,2024-01-01,1\n', "after its closing quote"),
        ("amount,since,vip\n1,01/02/2024,1\n", "day or its month"),
        ("amount,since,vip\n1,2024-01-01,maybe\n", "not a truth value"),
        ("amont,since,vip\n", "no column 'amount'; did you mean 'amont'"),
        ("amount,since,vip\n1,2024-01-01,1,9\n", "t.csv:2: this row has 4 cells"),
        ('amount,since,vip\n"1,2024-01-01,1\n2,2024-01-01,1\n', "t.csv:2:1: a quoted cell is never closed"),
        ("", "no header"),
    ],
)
def test_bad_tables(here, content, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(RuleSet.parse(POLICY), here("t.csv", content))


def test_the_command_writes_csv_json_and_xlsx(cli, here):
    files = here("p.rules", "assume x >= 0\nr = x > 1\n"), here("t.csv", "id;x\n007;2\n=A1;\n9;-1\n")
    result = cli("eval", *files)
    assert result.out == "id;x;r\n007;2;true\n=A1;;\n9;-1;\n"
    assert "row 4 breaks assume x >= 0" in result.err
    assert json.loads(cli("eval", *files, "--json").out)["values"] == {"r": [True, None, None]}
    cli("eval", *files, "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["007", 2, True] and sheet["A3"].data_type == "s"
    assert cli("eval", "p.rules", "out.xlsx").out.splitlines()[1] == "007,2,true,true"


@pytest.mark.parametrize("width", [np.float64, np.float32])
def test_a_tree_and_its_simplified_rules_agree_on_and_beside_each_threshold(width):
    features, labels = load_wine(return_X_y=True, as_frame=True)
    noisy = np.where(np.random.default_rng(0).random(len(labels)) < 0.2, 0, labels)
    tree = DecisionTreeClassifier(max_depth=6, random_state=0).fit(features, noisy)
    rules = RuleSet.from_sklearn(tree)
    smaller = RuleSet.parse(simplify(rules).to_text())
    assert smaller.literals < rules.literals
    probes = [features]
    for node in np.flatnonzero(tree.tree_.children_left >= 0):
        reaching = features[tree.decision_path(features)[:, node].toarray().ravel() > 0].head(1)
        threshold = tree.tree_.threshold[node]
        grid = np.float32(threshold) + np.spacing(np.float32(threshold)).astype(float) * np.arange(-3, 4) / 2
        for value in (threshold, *grid, *np.nextafter(grid, np.inf), *np.nextafter(grid, -np.inf)):
            probes.append(reaching.assign(**{features.columns[tree.tree_.feature[node]]: value}))
    table = pd.concat(probes, ignore_index=True).astype(width)
    assert (evaluate(smaller, table).to_numpy(bool) == (tree.predict(table)[:, None] == tree.classes_)).all()


def test_a_cell_matches_in_any_letter_case_and_composition_unless_the_rules_tell_them_apart():
    cells = {"c": ["GB", "Zoe\u0308", "gb", "FR", "#REF!", "STRASSE\u00a0"]}
    assert column('c in ["GB", "zoë", "Straße"]', cells) == [True, True, True, False, None, True]
    assert column('c == "GB" or c == "gb" and false', cells) == [True, False, False, False, None, False]
    assert len(Context({"c": ["Zoë", "Zoe\u0308", "Al", "Al"]}).attributes) == 2
