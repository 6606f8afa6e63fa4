"""Missing cells and new categories, and what a saved model may hold of its training table."""

import numpy as np
import pandas as pd
import pytest

from indicant import RuleSet
from indicant.lattice import ConceptLearner
from indicant.learners import DistinctionClassifier, RuleList


@pytest.fixture
def generator():
    return np.random.default_rng(5)


def conditions(rules):
    return [rule.form.to_text("rules") for rule in rules]


def reloaded(model):
    return RuleList.from_bytes(model.rules_.to_bytes())


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("kind", ["number", "category", "date", "truth"])
def test_a_rule_about_a_missing_cell_says_so(generator, kind, noise):
    draws = generator.normal(50, 10, 800).round()
    cells = {
        "number": draws,
        "category": np.char.add("k", (draws // 8).astype(str)),
        "date": pd.Timestamp("2021-01-01") + pd.to_timedelta(draws, "D"),
        "truth": np.where(draws > 30, "yes", "no"),
    }[kind]
    is_missing = generator.random(800) < 0.3
    frame = pd.DataFrame({"last visit": pd.Series(cells).mask(is_missing), "other": generator.random(800)})
    model = DistinctionClassifier().fit(frame, is_missing ^ (generator.random(800) < noise))
    assert conditions(model.rules_) == ["`last visit` == null"]
    assert len(RuleSet.parse(model.to_ruleset().to_text())) == 1
    assert reloaded(model).predict(frame).tolist() == is_missing.tolist()


def test_a_null_test_joins_other_conditions(generator):
    frame = pd.DataFrame({"deposit": generator.uniform(20, 90, 900), "nights": generator.integers(0, 10, 900)})
    frame.loc[generator.random(900) < 0.4, "deposit"] = None
    model = DistinctionClassifier().fit(frame, frame.deposit.isna() & (frame.nights >= 5))
    assert conditions(model.rules_) == ["deposit == null & nights >= 5"]
    asked = {"deposit": [None, None, 1.0], "nights": [7, 2, 7]}
    assert reloaded(model).predict(asked).tolist() == [True, False, False]


def test_a_real_bound_stays_where_cells_are_missing(generator):
    score = pd.Series(generator.integers(0, 100, 900)).mask(generator.random(900) < 0.4)
    model = DistinctionClassifier().fit(pd.DataFrame({"score": score}), score >= 10)
    assert model.predict(pd.DataFrame({"score": [None, 5, 15]})).tolist() == [False, False, True]
    assert model.predict_proba(pd.DataFrame({"score": [None]}))[0, 0] > 0.95


def test_a_concept_is_described_by_a_null_test(generator):
    is_missing = generator.random(300) < 0.3
    frame = pd.DataFrame({"branch": pd.Series(generator.choice(["a", "b", "c"], 300)).mask(is_missing)})
    learner = ConceptLearner(1, steps=600, random_state=0).fit(frame, is_missing)
    (description,) = learner.descriptions_.values()
    assert (description.form.to_text("rules"), description.fidelity) == ("branch == null", 1)


def test_a_cell_that_was_never_missing_is_averaged_over(generator):
    frame = pd.DataFrame({"load": np.arange(1000) % 100, "wet": generator.random(1000) < 0.5})
    model = DistinctionClassifier().fit(frame, (frame.load >= 70) & frame.wet)
    asked = pd.DataFrame({"load": [None, None, 90, None, 90], "wet": [True, False, None, None, True]})
    assert reloaded(model).predict_proba(asked)[:, 1] == pytest.approx([0.3, 0, 0.5, 0.15, 1], abs=0.05)
    assert model.predict_proba(asked[3:4]) == pytest.approx(model.predict_proba(asked)[3:4])
    why = model.explain(asked.iloc[0])
    assert why.probabilities[True] == pytest.approx(0.3, abs=0.02) and "load is missing" in str(why)


@pytest.mark.parametrize("preset", ["readable", "paper"])
def test_the_known_terms_of_a_sum_still_count(generator, preset):
    frame = pd.DataFrame(generator.uniform(0, 100, (1000, 2)), columns=["a", "b"])
    rules = reloaded(DistinctionClassifier(preset, epochs=3, random_state=0).fit(frame, frame.a + frame.b >= 100))
    assert rules.sums or rules.soft_atoms
    for a in (20, 50, 80):
        completed = rules.predict_proba(frame.assign(a=a)).mean(0)
        assert rules.predict_proba({"a": [a], "b": [None]})[0] == pytest.approx(completed, abs=0.04)


@pytest.mark.filterwarnings("ignore:most values")
def test_a_new_category_keeps_the_class_of_the_rules_with_less_confidence():
    ports = np.tile(["Hull", "Dover", "Leith", "Cork"], 100)
    model = DistinctionClassifier().fit(pd.DataFrame({"port": ports}), ports == "Hull")
    asked = pd.DataFrame({"port": ["Cork", "Brest", None]})
    chances = reloaded(model).predict_proba(asked)
    # A quarter of the verdict on Brest rests on its not being Hull, and that quarter is split.
    assert chances[:, 1] == pytest.approx([0, 0.125, 0.25], abs=0.01)
    assert np.array_equal(chances, model.predict_proba(asked))


def test_a_saved_model_holds_only_what_its_rules_need(generator):
    frame = pd.DataFrame(
        {
            "surname": generator.choice([f"Person{i}" for i in range(90)], 600),
            "ward": generator.choice(["Acute", "acute", "Burns", "Cardiac", "Dialysis"], 600),
            "salary": generator.normal(50_000, 9000, 600).round(2),
            "pulse": generator.normal(70, 9, 600).round(3),
        }
    )
    model = DistinctionClassifier().fit(frame, (frame.ward == "Acute") & (frame.pulse > 65))
    saved = model.rules_.to_bytes().decode("latin-1")
    assert "ward" in saved and "pulse" in saved
    assert not [word for word in ("surname", "Person", "salary", "Burns", "Cardiac", "Dialysis") if word in saved]
    assert not [pulse for pulse in map("{:.3f}".format, frame.pulse) if pulse in saved]
    for rows in (frame, frame[["pulse", "ward"]], frame.to_numpy()):
        assert np.array_equal(reloaded(model).predict_proba(rows), model.predict_proba(frame))
