"""What the learners, the lattice and the study make of each kind of column, and of each kind of table."""

from unicodedata import normalize

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indicant import RuleSet
from indicant.errors import InputError
from indicant.lattice import ConceptLearner, Context
from indicant.learners import DistinctionClassifier, RuleList
from indicant.learners.tables import Task, learn
from indicant.rewrite.evaluation import Evaluator
from indicant.session import Session
from indicant.study import study
from indicant.tables.reading import read_table
from indicant.tables.schema import interpret, kind_of

TIMES = [f"{8 + row // 6}:{row % 6}0" for row in range(60)]
REMARKS = [f"the customer called about order {row} again" for row in range(60)]
SIZES = [row * 7 % 10 for row in range(60)]
LARGE = ["large" if size >= 5 else "small" for size in SIZES]


@pytest.mark.parametrize(
    "cells, kind",
    [
        (["0", "1", ""], "number"),
        (["Y", "n", "?"], "truth"),
        (["ja", "Nein"], "truth"),
        (["x", "y"], "category"),
        (["F", "N"], "category"),
        (["5 March 2024", "6 March 2024"], "date"),
        (["2024-03-05 17:30", "2024-03-06"], "date"),
        (["9:05", "5:30 pm", ""], "time"),
        (["45:30", "52:10"], "category"),
        (REMARKS, "text"),
        (REMARKS[:12] * 5, "category"),
    ],
)
def test_kinds(cells, kind):
    assert kind_of(read_table({"c": cells}).columns[0]) == kind


def test_times_are_ordered_by_the_clock():
    assert interpret(read_table({"c": ["9:05", "5:30 pm"]}).columns[0]).values.tolist() == [32_700, 63_000]


def test_a_lattice_keeps_times_and_leaves_out_free_text():
    hours = range(8, 19)
    table = {"at": [f"{hour}:00" for hour in hours], "seen": [f"2024-03-05 {hour:02}:30" for hour in hours]}
    context = Context(table | {"remark": REMARKS[:11]}, steps=1)
    assert dict(context.readings) == {
        "at": "low at 09:00, medium at 13:00, high at 17:00, crisp",
        "seen": "low at 2024-03-05 09:30, medium at 2024-03-05 13:30, high at 2024-03-05 17:30, crisp",
        "remark": "left out, as it is free text",
    }
    assert context.grades[[0, -1]].tolist() == [[1, 0, 0] * 2, [0, 0, 1] * 2]


def test_learning_leaves_out_times_and_free_text_and_says_so():
    table = {"size": SIZES, "at": TIMES, "remark": REMARKS, "shift": ["6:00", "14:00"] * 30, "y": LARGE}
    task = Task.of(table, "y")
    assert [column.name for column in task.features.columns] == ["size", "shift"]
    assert task.notes == [
        "left out at, since rules cannot compare times of day; give the hour as a number",
        "left out remark, which is free text; --keep reads it as categories",
    ]
    assert Task.of(table, "y", keep="remark").features.find("remark")


@pytest.mark.parametrize("preset", ["readable", "paper"])
def test_an_estimator_leaves_out_times_with_a_warning(preset):
    with pytest.warns(UserWarning, match="left out at,"):
        model = DistinctionClassifier(preset, random_state=0).fit(pd.DataFrame({"at": TIMES, "size": SIZES}), LARGE)
    assert model.predict(pd.DataFrame({"size": [0, 9]})).tolist() == ["small", "large"]


def test_a_target_of_times_is_cut_at_times():
    task = Task.of({"size": SIZES, "at": TIMES}, "at").in_thirds()
    assert task.labels[[0, 30, 59]].tolist() == ["below 11:20", "11:20 to 14:40", "14:40 or more"]


def fired(rules, table):
    exported = RuleSet.parse(rules.to_ruleset().to_text())
    with Evaluator(exported) as evaluator:
        values = evaluator.on(read_table(table)).values
    return [(values[name] == 1).tolist() for name in exported]


def test_spellings_of_a_word_are_one_category():
    tiers = ["GOLD", "Gold", "Gold", "gold", "Grün", normalize("NFD", "Grün"), "tin", "lead"] * 10
    table = {"tier": tiers, "y": [tier.lower() == "gold" for tier in tiers]}
    model = learn(Task.of(table, "y"), held_out=0).model
    assert model.features_[0].labels == ("Gold", normalize("NFD", "Grün"), "lead", "tin")
    assert "exact" not in model.to_ruleset().to_text()
    assert model.rules_.predict({"tier": ["gOLD", "TIN"]}).tolist() == ["1", "0"]
    assert len(Context({"tier": tiers}).attributes) == 4


def test_codes_that_differ_in_case_stay_apart(here):
    here("t.csv", "grade,y\n" + "A,p\na,q\nB,q\nC,q\n" * 20)
    (session := Session()).run(":learn t.csv --target y -o t.model")
    rules = RuleList.load("t.model")
    assert rules.predict({"grade": ["A", "a"]}).tolist() == ["p", "q"]
    assert rules.to_ruleset().declared("exact") == session.state.rules.declared("exact") == {"grade"}


SPELLINGS = [
    spell(normalize(form, word))
    for word in ("Gold", "Zürich", "Straße", "a", "Xl", "ü")
    for form in ("NFC", "NFD")
    for spell in (str, str.upper, str.lower)
]


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(SPELLINGS), st.booleans(), max_size=6))
@pytest.mark.filterwarnings("ignore:most values")
def test_predict_and_eval_agree_on_which_rules_fire_in_every_spelling(classes):
    classes |= {"tin": True, "lead": False}
    model = DistinctionClassifier(random_state=0).fit(pd.DataFrame({"c": [*classes] * 20}), [*classes.values()] * 20)
    rules, table = RuleList.from_bytes(model.rules_.to_bytes()), {"c": [*SPELLINGS, "TIN", "Lead", ""]}
    assert len(rules) and (rules.firing(rules.values(table)).T == 1).tolist() == fired(rules, table)


@pytest.mark.parametrize("ignore", [["a", "b, cm"], ["A,y", "b, cm"]])
def test_ignore_means_the_same_everywhere(ignore, cli, here):
    here("t.csv", 'a,"b, cm",c,y\n' + "u,v,p,1\nv,u,q,0\n" * 10)
    options = [word for name in ignore for word in ("--ignore", name)]
    assert [column.name for column in Task.of("t.csv", "y", ignore).features.columns] == ["c"]
    assert [name for name in Context("t.csv", ignore=ignore).attributes if name[0] != "y"] == ["c=p", "c=q"]
    assert "  a, b, cm" in cli("lattice", "t.csv", *options).err
    assert "a, c: ignored" in Session().run(":context t.csv --ignore a,c")
    with pytest.raises(InputError, match="no column 'b cm'; did you mean 'b, cm'"):
        Context("t.csv", ignore="a,b cm")


def test_attributes_of_a_cxt_file_can_be_ignored(here):
    context = Context(here("t.cxt", "B\n\n2\n2\n\nduck\nemu\nbird\nflies\nXX\nX.\n"), ignore="bird")
    assert (context.objects, context.attributes, context.grades.tolist()) == (["duck", "emu"], ["flies"], [[1], [0]])


def test_encoding_and_decimal_mark(cli, here):
    text = "výška;třída\n" + "1.200;malá\n3.400;velká\n" * 10
    here("t.csv", text.encode("cp1250"))
    options = "--encoding cp1250 --decimal ,"
    assert "--decimal" in cli("learn", "t.csv", "--target", "třída", "--encoding", "cp1250").err
    assert "výška < 2000 → malá" in cli("learn", "t.csv", "--target", "třída", *options.split()).out
    assert "třída=malá" in cli("lattice", "t.csv", *options.split()).out
    assert Session().run(f":learn t.csv --target třída {options}").endswith("\nt.csv was read as CP1250")
    assert "low at 1200" in Session().run(f":context t.csv {options} --scale výška=quantiles")


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl"])
def test_typed_files(name, cli):
    frame = pl.DataFrame({"size": SIZES, "y": LARGE})
    (frame.write_parquet if name.endswith("parquet") else frame.write_ndjson)(name)
    assert "size < 5 → small" in cli("learn", name, "--target", "y").out
    assert cli("lattice", name).err.startswith(f"{name}: 60 objects, 5 attributes")


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table])
def test_polars_and_arrow_tables(make):
    features, labels = make({"size": SIZES, "kind": ["p", "q"] * 30}), pl.Series(LARGE)
    model = DistinctionClassifier().fit(features, pa.array(LARGE) if make is pa.table else labels)
    assert model.feature_names_in_.tolist() == ["size", "kind"]
    assert model.predict(make({"kind": ["p", "p"], "size": [0, 9]})).tolist() == ["small", "large"]
    assert model.explain(make({"kind": ["p"], "size": [9]})).prediction == "large"
    assert ConceptLearner(2, steps=400, random_state=0).fit(features, labels).score(features, labels) > 0.9
    assert Context(features, ignore="size").attributes == ["kind=p", "kind=q"]


def test_core_concepts_keep_their_exact_line():
    core = RuleSet.parse('exact grade\ntop = grade == "A"\n')
    table = pd.DataFrame({"grade": ["A", "a"] * 30, "size": SIZES})
    learner = ConceptLearner(1, core=core, steps=20, random_state=0).fit(table, LARGE)
    assert learner.transform(table[:2]).tolist() == [[1], [0]]


def test_a_study_of_an_arrow_table():
    tiers = ["Gold", "gold", "tin"] * 20
    found = study(pa.table({"size": SIZES, "tier": tiers, "y": LARGE}), "y", max_concepts=2)
    assert found.learned.accuracy == 1 and found.concepts.features_[1].labels == ("Gold", "tin")
    assert np.shape(found.embed(pl.DataFrame({"size": [1], "tier": ["GOLD"]})).directions)[0] == 1
