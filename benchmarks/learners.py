"""The Distinction Engine, beside logistic regression, FIGS (imodels), RIPPER (wittgenstein) and HistGradientBoosting.

python benchmarks/learners.py DATA [tables] [linear] [own] [paper] [backends] [scale]

Splits are stratified 70/30, with seeds from 0. The learner's constants were chosen on splits with seeds from 100.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import INDICANT, header, row, run, timed
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from indicant.learners import DistinctionClassifier

BUNDLED = ("iris", "wine", "breast_cancer", "digits")


def load_tables(folder):
    tables = {name: getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True) for name in BUNDLED}
    for file in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(file)
        tables[file.stem] = frame.iloc[:, :-1], frame.iloc[:, -1]
    return tables


def splits(X, y, count):
    return (train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed) for seed in range(count))


def encoded(train, test):
    both = pd.get_dummies(pd.concat([train, test]), dummy_na=True, dtype=float)
    both = both.fillna(both[: len(train)].median()).to_numpy()
    scaler = StandardScaler().fit(both[: len(train)])
    return scaler.transform(both[: len(train)]), scaler.transform(both[len(train) :])


def ours(**settings):
    def learner(train, test, labels):
        model = DistinctionClassifier(random_state=0, **settings).fit(train, labels)
        return model.predict(test), model.n_conditions_

    return learner


def boosting(train, test, labels):
    train, test = encoded(train, test)
    model = HistGradientBoostingClassifier(random_state=0).fit(train, labels)
    return model.predict(test), sum(tree.get_n_leaf_nodes() - 1 for trees in model._predictors for tree in trees)


def logistic(tuned):
    """Its size is its coefficients. Tuning picks the penalty by five-fold cross-validation on the training rows."""

    def learner(train, test, labels):
        train, test = encoded(train, test)
        model = (
            LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000) if tuned else LogisticRegression(max_iter=1000)
        )
        return model.fit(train, labels).predict(test), np.count_nonzero(model.coef_)

    return learner


def figs(train, test, labels):
    from imodels import FIGSClassifier

    (train, test), (classes, numbers) = encoded(train, test), np.unique(labels, return_inverse=True)
    model = FIGSClassifier(max_rules=30, random_state=0).fit(train, numbers)
    return classes[model.predict(test).astype(int)], model.complexity_


def ripper(train, test, labels):
    """Several classes are learned rarest first, as an ordered list."""
    from wittgenstein import RIPPER

    train, test = (
        t.astype(dict.fromkeys(t.select_dtypes(exclude="number"), object)).fillna(train.mode().iloc[0])
        for t in (train, test)
    )
    *rarer, commonest = labels.value_counts(ascending=True).index
    predictions, is_open, conditions = np.full(len(test), commonest, object), np.ones(len(test), bool), 0
    for label in rarer:
        model = RIPPER(random_state=0)
        model.fit(train.reset_index(drop=True), (labels == label).to_numpy(), pos_class=True)
        fires = np.array(model.predict(test.reset_index(drop=True)), bool)
        predictions[fires & is_open], is_open = label, is_open & ~fires
        conditions += model.ruleset_.count_conds()
        train, labels = train[labels != label], labels[labels != label]
    return predictions, conditions


def scored(learner, X, y, seeds):
    """Mean accuracy, conditions and seconds, and the longest time."""
    figures = []
    for train, test, labels, truth in splits(X, y, seeds):
        with timed() as fit:
            predictions, conditions = learner(train, test, labels)
        figures.append((100 * np.mean(predictions == truth.to_numpy()), conditions, fit.cpu))
    return *np.mean(figures, 0), np.max(figures, 0)[2]


def compare(tables, learners, seeds=5):
    header("accuracy % / conditions / CPU s", *learners)
    results = []
    for name, (X, y) in [*tables.items(), ("mean", (None, None))]:
        figures = np.mean(results, 0) if X is None else [scored(learner, X, y, seeds) for learner in learners.values()]
        results.append(figures)
        row(name, *(f"{accuracy:.1f} / {size:,.0f} / {seconds:.2f}" for accuracy, size, seconds, _ in figures))
    row("longest fit", *np.max(results, 0)[:, 3])


def all_tables(tables):
    plain = ours(max_features=1, max_votes=1)
    peers = {"FIGS": figs, "RIPPER": ripper, "boosting": boosting, "logistic regression": logistic(tuned=False)}
    compare(tables, {"indicant": ours(), "one feature, one vote": plain, **peers})


def linear(tables):
    compare(tables, {"indicant": ours(), "logistic regression": logistic(tuned=False), "tuned": logistic(tuned=True)})


def own(tables):
    compare(tables, {"indicant": ours(), "boosting": boosting})


def backends(tables):
    compare(tables, {name: ours(backend=name) for name in ("newton", "adam", "fisher", "sgd")}, 1)


def paper(tables):
    variants = {
        "regime B": {},
        "plain SGD": {"backend": "sgd"},
        "λc = 0": {"complexity_weight": 0},
        "λe = 0": {"energy_weight": 0},
        "regime A": {"regime": "A"},
        "regime C": {"regime": "C"},
    }
    header("accuracy %, 10 seeds", *BUNDLED, "rules on iris", "longest fit, s")
    for label, settings in variants.items():
        cells, longest, sizes = [], 0, []
        for name in BUNDLED:
            scores = []
            for seed, (train, test, labels, truth) in enumerate(splits(*tables[name], 10)):
                with timed() as fit:
                    model = DistinctionClassifier("paper", random_state=seed, **settings).fit(train, labels)
                scores.append(100 * model.score(test, truth))
                longest, sizes = max(longest, fit.cpu), [*sizes, len(model.rules_)]
            cells.append(f"{np.mean(scores):.1f} ± {np.std(scores):.1f}")
        row(label, *cells, float(np.mean(sizes[:10])), longest)


def scale(_):
    header(
        "generated, 30 columns",
        "accuracy %",
        "conditions",
        "fit s",
        "boosting's accuracy",
        "its s",
        "indicant learn, s",
        "MB",
        "predict, s",
    )
    for rows, classes in ((1000, 2), (100_000, 2), (100_000, 8), (1_000_000, 2)):
        X, y = datasets.make_classification(rows + 10_000, 30, n_informative=10, n_classes=classes)
        figures = []
        for model in (DistinctionClassifier(), HistGradientBoostingClassifier()):
            with timed() as fit:
                model.fit(X[:rows], y[:rows])
            figures += [
                100 * model.score(X[rows:], y[rows:]),
                *([model.n_conditions_] if not figures else []),
                fit.wall,
            ]
        with tempfile.TemporaryDirectory() as folder:
            file, saved = Path(folder, "t.csv"), Path(folder, "t.model")
            pd.DataFrame(X[:rows].round(3)).add_prefix("x").assign(y=y[:rows]).to_csv(file, index=False)
            learned = run([*INDICANT, "learn", file, "--target", "y", "-o", saved])
            row(
                f"{rows:,} rows, {classes} classes",
                *figures,
                learned.wall,
                learned.mb,
                run([*INDICANT, "predict", saved, file]).wall,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    loaded = load_tables(Path(sys.argv[1], "tables"))
    DistinctionClassifier().fit(*loaded["iris"])
    parts = {"tables": all_tables, "linear": linear, "own": own, "paper": paper, "backends": backends, "scale": scale}
    with threadpool_limits(1):
        for part in sys.argv[2:] or parts:
            parts[part](loaded)
