"""The concept learner, the expansion and `study`.

python benchmarks/concepts.py DATA [planted] [tables] [expansion] [approximators] [study]

Generated data takes fresh seeds in each run.
"""

import random
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import INDICANT, header, row, run, timed
from learners import encoded, load_tables, splits
from scipy.stats import spearmanr
from sklearn import datasets
from sklearn.decomposition import KernelPCA
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

from indicant.hdc.expansion import METHODS, Expansion
from indicant.lattice import ConceptLearner, Context

SEED = random.SystemRandom().randrange(10**6)


def planted_world(seed):
    """Six attributes of four hidden directions, and six outcomes that mix them and three of their conjunctions."""
    generator = np.random.default_rng(seed)
    directions = np.linalg.qr(generator.normal(size=(16, 4)))[0]
    mixture = generator.normal(size=(9, 6))

    def signal(x):
        z = x @ directions
        bits = np.column_stack([z > 0.25, z[:, 0] > 1, z[:, 1] < -0.5])
        pairs = [bits[:, a] & bits[:, b] for a, b in ((0, 1), (2, 3), (4, 2))]
        return bits, np.column_stack([bits, *pairs]) @ mixture

    usual = signal(generator.normal(size=(20_000, 16)))[1]

    def draw(rows, spread=1.0, shift=0.0):
        x = generator.normal(size=(rows, 16)) * spread + shift * generator.choice([-1, 1], 16)
        bits, y = signal(x)
        return x, (y - usual.mean(0)) / usual.std(0) + generator.normal(0, 0.1, y.shape), bits

    return draw


def intents(bits):
    patterns, counts = np.unique(bits, axis=0, return_counts=True)
    return {frozenset(concept.intent) for concept in Context(patterns[counts >= 0.002 * len(bits)]).concepts()}


def planted_trial(seed, **settings):
    """Whether the lattice is the planted one, attribute for attribute; R²; and R² after thresholding."""
    draw = planted_world(seed)
    (x, y, _), (test, truth, bits) = draw(4000), draw(20_000)
    learner = ConceptLearner(random_state=seed, **settings).fit(x, y)
    found = learner.transform(test) >= 0.5
    matches = (bits[:, :, None] == found[:, None]).mean(0).argmax(1) if found.size else []
    is_exact = found.shape[1] == len(set(matches)) == 6 and intents(found[:, matches]) == intents(bits)
    return is_exact, learner.score(test, truth), r2_score(truth, learner.predict_from(found)), found.shape[1]


def planted(_):
    with timed() as fits:
        trials = np.array([planted_trial(SEED + i) for i in range(20)])
    shuffled = [
        len(ConceptLearner(random_state=i).fit(x, y[::-1]).concepts_)
        for i in range(10)
        for x, y, _ in [planted_world(SEED + i)(4000)]
    ]
    header("planted", "exact of 20", "R²", "thresholded", "worst cost", "concepts kept on 10 shuffles", "CPU s a trial")
    row(
        "",
        int(trials[:, 0].sum()),
        *trials.mean(0)[1:3],
        (trials[:, 1] - trials[:, 2]).max(),
        sum(shuffled),
        fits.cpu / 20,
    )


def all_tables(tables):
    header("accuracy %, 3 splits", "concepts", "from them", "MLP", "mean fidelity %", "CPU s")
    results = []
    for name, (X, y) in tables.items():
        figures = []
        for train, test, labels, truth in splits(X, y, 3):
            with timed() as fit:
                learner = ConceptLearner(task="classes", random_state=0).fit(train, labels)
            dense, dense_test = encoded(train, test)
            mlp = MLPClassifier(max_iter=500, random_state=0).fit(dense, labels).score(dense_test, truth)
            fidelity = np.mean([description.fidelity for description in learner.descriptions_.values()])
            figures.append(
                (len(learner.concepts_), 100 * learner.score(test, truth), 100 * mlp, 100 * fidelity, fit.cpu)
            )
        results.append(np.mean(figures, 0))
        row(name, *results[-1])
    row("mean", *np.mean(results, 0))


def expansion(tables):
    header(
        "new rows",
        *(f"rank correlation, {method}" for method in METHODS),
        "rows right %, worst concept",
        "mean error of a degree",
    )
    for name, (X, y) in tables.items():
        train, test, labels, _ = next(splits(X, y, 1))
        learner = ConceptLearner(task="classes", random_state=0).fit(train, labels)
        inputs, fresh, memberships = (
            learner.standardised(train),
            learner.standardised(test[:500]),
            learner.transform(test[:500]),
        )
        reference = (
            KernelPCA(32, kernel="rbf", gamma=1 / inputs.var(0).sum(), random_state=0).fit(inputs).transform(fresh)
        )
        pairs, correlations = np.triu_indices(len(fresh), 1), []
        for method in METHODS:
            vectors = (fitted := Expansion(learner.concepts_, method=method).fit(inputs)).embed(fresh, memberships)
            correlations.append(spearmanr(vectors.similarities(vectors)[pairs], cosine_similarity(reference)[pairs])[0])
        degrees = fitted.degrees(vectors)
        row(
            name,
            *correlations,
            100 * ((degrees >= 0.5) == (memberships >= 0.5)).mean(0).min(),
            float(abs(degrees - memberships).mean()),
        )


def smooth_world(seed):
    generator = np.random.default_rng(seed)
    directions = generator.normal(size=(16, 4)) / 4

    def draw(rows, spread=1.0, shift=0.0):
        x = generator.normal(size=(rows, 16)) * spread + shift * generator.choice([-1, 1], 16)
        z = x @ directions
        return x, np.column_stack([np.sin(z[:, :2]), z[:, 2] * z[:, 3]]) + generator.normal(0, 0.1, (rows, 3)), None

    return draw


def approximators(_):
    """One MLP on each kind of input. A hypervector is decoded first: to its similarity block and its memberships.

    The ensemble averages the three that are learned from the columns; the rival takes the columns as they are.
    """
    header("R², 10 worlds", "kernel PCA", "concepts", "decoded hypervectors", "ensemble", "raw columns")
    for label, world in (("planted", planted_world), ("smooth", smooth_world)):
        results = []
        for seed in range(SEED, SEED + 10):
            sets = [(draw := world(seed))(4000), draw(3000), draw(3000, 1.5, 1)]
            learner = ConceptLearner(random_state=seed).fit(*sets[0][:2])
            fitted, views = Expansion(learner.concepts_).fit(learner.standardised(sets[0][0])), []
            for x, _, _ in sets:
                vectors = fitted.embed(learner.standardised(x), memberships := learner.transform(x))
                views.append(
                    [8 * vectors.similarity, memberships, np.hstack([8 * vectors.similarity, fitted.degrees(vectors)])]
                )
            models = [MLPRegressor(early_stopping=True, random_state=0).fit(view, sets[0][1]) for view in views[0]]
            guesses = [[model.predict(view) for model, view in zip(models, views[i], strict=True)] for i in (1, 2)]
            raw = MLPRegressor(early_stopping=True, random_state=0).fit(*sets[0][:2])
            results.append(
                [
                    [r2_score(y, guess) for guess in [*own, np.mean(own, 0), raw.predict(x)]]
                    for (x, y, _), own in zip(sets[1:], guesses, strict=True)
                ]
            )
        for where, figures in zip(("in distribution", "shifted and wider"), np.mean(results, 0), strict=True):
            row(f"{label}, {where}", *(f"{figure:.2f}" for figure in figures))


def whole_study(tables):
    header("indicant study", "seconds", "MB", "a question, s")
    X, y = datasets.make_classification(50_000, 20, n_informative=8, n_classes=3)
    for label, frame in (
        ("wine", tables["wine"][0].assign(y=tables["wine"][1])),
        ("50,000 × 20", pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y)),
    ):
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(file := Path(folder, "t.csv"), index=False)
            result = run([*INDICANT, "study", file, "--target", "y", "-o", Path(folder, "out")])
            asked = run(
                [*INDICANT, "ask", Path(folder, "out", "study.memory"), "which rows have concept_1 and not concept_2"]
            )
            row(label, result.wall, result.mb, asked.wall)


if __name__ == "__main__":
    print(f"seed {SEED}")
    warnings.simplefilter("ignore")
    parts = {
        "planted": planted,
        "tables": all_tables,
        "expansion": expansion,
        "approximators": approximators,
        "study": whole_study,
    }
    loaded = load_tables(Path(sys.argv[1], "tables"))
    with threadpool_limits(1):
        for part in sys.argv[2:] or parts:
            parts[part](loaded)
