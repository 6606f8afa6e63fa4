import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.utils.estimator_checks import check_estimator

from indicant import InputError, RuleSet, equivalent, evaluate, parse
from indicant.backends import Batch, cross_entropy, loss_and_gradient
from indicant.examples import example_path
from indicant.learners import DistinctionClassifier, RuleList
from indicant.session import Session

IRIS = datasets.load_iris(return_X_y=True, as_frame=True)
WINE = datasets.load_wine(return_X_y=True, as_frame=True)


def mixed(rows=500, seed=0):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age (years)": generator.integers(18, 80, rows).astype(float),
            "a": generator.normal(0, 100, rows).round(1),
            "b": generator.normal(0, 0.01, rows).round(5),
            "colour": generator.choice(["red", 'dark "blue"', "green", "grey"], rows),
            "in": generator.random(rows) < 0.5,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(0, 900, rows), "D"),
        }
    )
    first = frame.colour.isin(["red", "grey"]) & (frame["age (years)"] > 40)
    second = (frame.a + 1e4 * frame.b > 60) | (frame["in"] & (frame.joined > "2021-09-01"))
    labels = np.select([first, second], ["first", "second"], "third")
    for name in ("age (years)", "a", "colour"):
        frame.loc[generator.random(rows) < 0.05, name] = None
    return frame, labels


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("settings", [{}, {"preset": "paper", "epochs": 5}], ids=["readable", "paper"])
def test_scikit_learns_checks(settings):
    check_estimator(DistinctionClassifier(**settings))


def scored_as_printed(text, frame):
    """With nothing but the printed text and `evaluate`."""
    scores = {}
    for condition, votes in re.findall(r"^(.*?) +→ (.*?)(?:  +covers.*)?$", text, re.MULTILINE):
        fires = (
            np.ones(len(frame), bool)
            if condition == "always"
            else evaluate(RuleSet({"r": condition}), frame)["r"].fillna(False)
        )
        for label, weight in re.findall(r"([^ ,]+) ([-+][\d.]+)", votes):
            scores[label] = scores.get(label, 0) + round(100 * float(weight)) * np.asarray(fires, int)
    return pd.DataFrame(scores).sort_index(axis=1).idxmax(axis=1).tolist()


@pytest.mark.parametrize("features", [1, 3])
def test_the_printed_rules_are_the_model(features, tmp_path):
    model, (fresh, truth) = DistinctionClassifier(max_features=features).fit(*mixed()), mixed(400, 1)
    fresh.loc[:20, "colour"] = "never seen"
    predictions = model.predict(fresh[fresh.columns[::-1]])
    assert scored_as_printed(str(model.rules_), fresh) == predictions.tolist()
    assert (predictions == truth).mean() > 0.85
    conditions = " ".join(re.sub('"(?:[^"\\\\]|\\\\.)*"', "", rule.form.to_text("rules")) for rule in model.rules_)
    assert model.n_conditions_ == len(re.findall(r"`[^`]+`|\b(?:a|b|colour|joined)\b", conditions))
    model.save(tmp_path / "m")
    loaded = RuleList.load(tmp_path / "m")
    assert str(loaded) == str(model.rules_) and np.array_equal(loaded.predict_proba(fresh), model.predict_proba(fresh))
    exported = model.to_ruleset()
    fired = evaluate(exported, fresh)[list(exported)].fillna(False).to_numpy(bool)
    assert np.array_equal(fired, model.rules_.firing(model.rules_.values(fresh)))
    why = model.explain(fresh.iloc[33])
    assert why.prediction == predictions[33]
    assert why.scores == pytest.approx({k: sum(votes.get(k, 0) for _, votes in why.fired) for k in model.classes_})


def test_a_planted_rule_comes_back():
    frame = pd.DataFrame(np.random.default_rng(2).integers(0, 20, (1500, 8)), columns=list("abcdefgh"))
    labels = (frame.a >= 10) & (frame.b < 12)
    (rule,) = DistinctionClassifier().fit(frame, labels).rules_
    assert equivalent(rule.form, parse("a >= 10 & b < 12", "rules"))
    assert (rule.coverage, rule.reliability) == (labels.mean(), 1)


def test_noop_ends_the_search_and_energy_bounds_it():
    models = [DistinctionClassifier(energy=energy).fit(*mixed()) for energy in (2, 8, 70)]
    assert 1 <= models[0].n_conditions_ < models[1].n_conditions_ < models[2].n_conditions_
    assert all(model.diagnostics_.history.action.iloc[-1] == "noop" for model in models)


def test_limits():
    rules = DistinctionClassifier(max_rules=3, max_atoms=2, max_features=1, max_votes=1).fit(*mixed()).rules_
    assert len(rules) == 3 and not rules.sums
    assert all(rule.form.literals <= 2 and len(rule.votes) == 1 for rule in rules)


def test_a_model_is_never_silently_empty():
    labels = np.arange(400) % 2
    with pytest.warns(UserWarning, match="may be chance"):
        assert len(DistinctionClassifier().fit(np.arange(400)[:, None] // 40, labels).rules_) == 1
    with pytest.warns(UserWarning, match="no feature varies"):
        DistinctionClassifier().fit(np.ones((400, 2)), labels)


@pytest.mark.parametrize("preset", ["readable", "paper"])
def test_a_stream_of_batches(preset):
    (frame, labels), model = mixed(900), DistinctionClassifier(preset, random_state=0)
    frame.loc[:99, "colour"] = frame.colour[:100].replace("grey", "green" if preset == "readable" else "grey")
    for rows in np.split(np.arange(900), 9):
        model.partial_fit(frame.iloc[rows], labels[rows], classes=["first", "second", "third"])
    assert model.score(*mixed(400, 1)) > (0.85 if preset == "readable" else 0.65)


def test_the_papers_gradient_and_printed_rules(tmp_path):
    model = DistinctionClassifier("paper", regime="A", epochs=2, random_state=1).fit(*IRIS)
    soft, generator = model.engine_.structure.model, np.random.default_rng(0)
    assert soft.entries and set(model.diagnostics_.history.action) == {"genesis", "wedge", "noop"}
    inputs = model._standardiser(IRIS[0].to_numpy())
    np.testing.assert_allclose(model.rules_.scores(IRIS[0].to_numpy()), soft.forward(inputs), atol=0.05)
    model.save(tmp_path / "m")
    assert np.array_equal(RuleList.load(tmp_path / "m").predict_proba(IRIS[0]), model.predict_proba(IRIS[0]))
    for rows in (1, 7):
        batch, direction = (
            Batch(inputs[70 : 70 + rows], np.ones(rows, int)),
            generator.normal(size=len(soft.parameters)),
        )
        loss, gradient = loss_and_gradient(soft, cross_entropy, batch)
        soft.parameters += 1e-7 * direction
        assert (loss_and_gradient(soft, cross_entropy, batch)[0] - loss) / 1e-7 == pytest.approx(
            gradient @ direction, rel=1e-3
        )


def test_regimes_and_death():
    sizes = {r: len(DistinctionClassifier("paper", regime=r, random_state=0).fit(*IRIS).rules_) for r in "ABC"}
    assert sizes["C"] == 3 < sizes["B"] <= 23 < sizes["A"]
    with pytest.warns(UserWarning, match="ran out of energy"):
        model = DistinctionClassifier("paper", energy=12, random_state=0, epochs=3).fit(*WINE)
    assert model.diagnostics_.survival.died.notna().any() and len(model.rules_)


@pytest.mark.parametrize(
    "labels, message", [(np.zeros(150), "only one class"), (np.linspace(0, 1, 150), "continuous"), ([1, 2], "150 rows")]
)
def test_bad_targets(labels, message):
    with pytest.raises(InputError, match=message):
        DistinctionClassifier().fit(IRIS[0], labels)


def test_learn_and_predict(cli, here):
    table = here("t.csv", example_path("churn.csv").read_text())
    with warnings.catch_warnings(action="error"):
        learned = cli("learn", table, "--target", "Left", "-o", "m", "-o", "r.rules", "--plot", "p.png", "--json")
    assert json.loads(learned.out)["accuracy"] > 0.88 and "left out customer" in learned.err
    assert cli("eval", "r.rules", table).status == 0 and Path("p.png").stat().st_size > 10_000
    assert (
        json.loads(cli("predict", "m", table, "--json").out)["predictions"]
        == RuleList.load("m").predict(table).tolist()
    )
    for arguments, message in [
        (("learn", table, "--target", "lefty"), "did you mean 'left'"),
        (("learn", table, "--target", "monthly_fee"), "continuous"),
        (("learn", here("one.csv", "a,y\n1,x\n2,x\n"), "--target", "y"), "only one class"),
        (("learn", table, "--target", "left", "-o", table), "replace an input"),
        (("learn", table, "--target", "left", "--backend", "adamm"), "did you mean 'adam'"),
        (("predict", "m", here("few.csv", "plan,months\ntrial,3\n")), "no column 'complaints'"),
        (("predict", table, table), "not a rule model"),
    ]:
        result = cli(*arguments)
        assert result.status == 2 and message in result.err


SIGNS = np.random.default_rng(0).normal(size=80).round(3)


@pytest.mark.parametrize(
    "taught, asked",
    [
        (pd.Categorical(np.where(SIGNS > 0, 10, 20)), np.where(SIGNS > 0, 10.0, 20.0)),
        (np.where(SIGNS > 0, "yes", "no"), SIGNS > 0),
        (np.where(SIGNS > 0, "x", ""), None),
        (np.where(SIGNS > 0, 1, np.nan), None),
        (np.where(SIGNS > 0, "NA", "EU"), None),
        (np.where(SIGNS > 0, np.tile(["Red", "red"], 40), "blue"), None),
        (pd.to_timedelta(SIGNS, "h"), None),
    ],
)
def test_columns_as_people_keep_them(taught, asked):
    labels = pd.Series(SIGNS > 0, dtype="boolean")
    model = DistinctionClassifier().fit(pd.DataFrame({"a\n(b)": taught}), labels)
    frame = pd.DataFrame({"a\n(b)": taught if asked is None else asked})
    assert model.classes_.dtype == bool and (model.predict(frame) == (SIGNS > 0)).mean() > 0.97
    fired = evaluate(exported := model.to_ruleset(), frame)[list(exported)].fillna(False).to_numpy(bool)
    assert np.array_equal(fired, model.rules_.firing(model.rules_.values(frame)))


def test_new_categories_warn_and_an_empty_start_decides_nothing():
    model = DistinctionClassifier().fit(pd.DataFrame({"a": np.where(SIGNS > 0, "up", "down")}), SIGNS > 0)
    with pytest.warns(UserWarning, match="new to the model"):
        model.predict(pd.DataFrame({"a": ["high", "low"]}))
    with warnings.catch_warnings(action="ignore"):
        model = DistinctionClassifier().partial_fit(pd.DataFrame({"a": [None]}), [True], classes=[False, True])
    assert (
        model.partial_fit(pd.DataFrame({"a": SIGNS}), SIGNS > 0).score(pd.DataFrame({"a": SIGNS + 1e-4}), SIGNS > 0)
        > 0.97
    )
    numbered = pd.DataFrame({5: SIGNS, 2: SIGNS[::-1]})
    model = DistinctionClassifier().fit(numbered, SIGNS > 0)
    assert np.array_equal(model.rules_.predict(numbered), model.predict(numbered))


def test_version_1_opens():
    rules = RuleList.load(Path(__file__).parents[1] / "saved" / "churn-1.model")
    table = pd.read_csv(example_path("churn.csv"))
    assert (rules.predict(table) == table.left).mean() > 0.9


def test_the_repl_keeps_the_rules(here):
    session = Session()
    assert "held-out accuracy" in session.run(f":learn {example_path('churn.csv')} --target left")
    session.run(":save s.lof")
    assert "complaints" in session.run(":show") and "rule_1" in RuleSet.read("s.lof")
