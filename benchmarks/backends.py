"""Predictive coding, the Wasserstein natural gradient, SRETA and Neo, each beside its control.

python benchmarks/backends.py DATA [coding] [cosine] [mixture] [ordinal] [laplacian] [sreta] [neo] [--plots FOLDER]

Reported seeds start at 0. Rates are tuned on seeds from 100.
"""

import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from common import best_time, header, row, timed
from learners import splits
from matplotlib.figure import Figure
from scipy.optimize import minimize
from sklearn import datasets
from threadpoolctl import threadpool_limits
from updates import Compared

from indicant.backends import Batch, Diverged
from indicant.backends.approximation import ApproximateLaplacian
from indicant.backends.ground import Ground, Transport
from indicant.backends.neo import Hebbian, Neo
from indicant.backends.sreta import estimate_entropy
from indicant.backends.wasserstein import Wasserstein
from indicant.learners import PredictiveCodingClassifier
from indicant.learners.evolution import evolve
from indicant.learners.mixture import BinnedMixture

DIGITS = datasets.load_digits(return_X_y=True)
PLOTS = sys.argv.pop() if "--plots" in sys.argv else None


def plot(name, curves, x, y, **settings):
    if PLOTS:
        figure = Figure(figsize=(6, 3.4), layout="constrained")
        axes = figure.subplots()
        for label, curve in curves.items():
            axes.plot(np.arange(1, len(curve) + 1), curve, label=label)
        axes.set(xlabel=x, ylabel=y, **settings)
        figure.legend(frameon=False, loc="outside upper center", ncols=3, fontsize="small")
        figure.savefig(Path(PLOTS, f"{name}.png"), dpi=90)


def coding(_):
    header("digits, 5 splits", "backend", "accuracy %", "CPU s", "least relative change of a layer")
    curves = {}
    for hidden in ((64,), (64,) * 5):
        for backend in ("adam", "predictive-coding", "predictive-coding:layers=1"):
            figures = []
            for seed, (train, test, labels, truth) in enumerate(splits(*DIGITS, 5)):
                model = PredictiveCodingClassifier(hidden, backend=backend, decay=0, random_state=seed)
                model._begin(train, labels, None)
                start = [layer.matrix.copy() for layer in model.network_.layers]
                with timed() as fit:
                    model.fit(train, labels)
                moves = [
                    np.linalg.norm(a.matrix - b) / np.linalg.norm(b)
                    for a, b in zip(model.network_.layers, start, strict=True)
                ]
                figures.append((100 * model.score(test, truth), fit.cpu, min(moves)))
            curves[backend] = model.loss_curve_
            row(f"{len(hidden) + 1} layers", backend, f"{np.mean(figures, 0)[0]:.2f}", *np.mean(figures, 0)[1:])
    plot("predictive-coding", curves, "epoch", "training loss, six layers on digits", yscale="log")


def cosine(_):
    header("cosine with backpropagation, each step on 5 splits of digits", "median", "1st percentile", "least")
    for hidden in ((64,), (64,) * 5):
        backend = Compared()
        for seed, (train, _, labels, _) in enumerate(splits(*DIGITS, 5)):
            PredictiveCodingClassifier(hidden, backend=backend, decay=0, random_state=seed).fit(train, labels)
        row(f"{len(hidden) + 1} layers", *backend.summary())


class LBFGS(NamedTuple):
    power: int
    """Of the distance, in the transport loss."""
    history: int


def lbfgs_run(model, goal, settings, steps, tolerance):
    """The rival: SciPy's L-BFGS on the transport loss. Returns W1 after each iteration, as `fit` does."""
    objective, distances = Transport(model.ground, settings.power), [model.ground.transport(model.masses, goal)[0]]

    def loss_and_gradient(parameters):
        model.parameters[:] = parameters
        loss, gradient = objective(model.forward(), goal[None])
        return loss, model.backward(gradient)

    def stop_if_near(parameters):
        model.parameters[:] = parameters
        distances.append(model.ground.transport(model.masses, goal)[0])
        if distances[-1] < tolerance:
            raise StopIteration

    options = {"maxiter": steps, "maxcor": settings.history, "ftol": 0, "gtol": 0}
    minimize(
        loss_and_gradient, model.parameters.copy(), jac=True, method="L-BFGS-B", callback=stop_if_near, options=options
    )
    return distances if distances[-1] < tolerance else distances + distances[-1:] * (steps + 1 - len(distances))


def mixture_run(backend, seed, bins=48, steps=3000, tolerance=0.02):
    centres = np.linspace(-5, 5, bins)
    model = BinnedMixture(centres, np.array([-2.5, -1]) + np.random.default_rng(seed).normal(0, 0.2, 2))
    goal = BinnedMixture(centres, [0.5, 2.5]).masses
    if isinstance(backend, LBFGS):
        return lbfgs_run(model, goal, backend, steps, tolerance)
    try:
        return model.fit(goal, backend, tolerance, steps)
    except Diverged:
        return [np.inf] * (steps + 1)


def mixture(_):
    header("48 bins, to W1 < 0.02, 20 starts", "median steps", "reached", "median ms")
    rates, curves = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1), {}
    grids = {
        "wasserstein": ["wasserstein"],
        "L-BFGS": [LBFGS(power, history) for power in (1, 2) for history in (3, 10, 30)],
        "adam, rate tuned": [f"adam:rate={rate}" for rate in rates],
        "adam, rate and momentum tuned": [f"adam:rate={r},momentum={m}" for r in rates[2:6] for m in (0, 0.5, 0.7)],
        "fisher": [f"fisher:rate={rate}" for rate in rates],
        "sgd": [f"sgd:rate={rate}" for rate in (*rates[3:], 2, 4)],
    }
    for name, grid in grids.items():
        best = min(
            grid, key=lambda backend: np.mean([len(mixture_run(backend, s, steps=1200)) for s in range(100, 106)])
        )
        runs = []
        for seed in range(20):
            with timed() as fit:
                curve = mixture_run(best, seed)
            runs.append((len(curve) - 1, curve[-1] < 0.02, 1000 * fit.cpu))
        curves[name] = curve
        row(f"{name} ({best})", round(np.median(runs, 0)[0]), int(np.sum(runs, 0)[1]), np.median(runs, 0)[2])
    plot("wasserstein", curves, "step", "W1 to the target", xscale="log", yscale="log")


def ordinal(data):
    table, order = pd.read_csv(data / "tables" / "car.csv"), ["unacc", "acc", "good", "vgood"]
    header("car, 3 splits", "accuracy % after 3 epochs", "after 30", "mean error in ranks", "CPU s")
    for label, backend in {
        "adam": "adam",
        "wasserstein, cross-entropy": Wasserstein(order),
        "wasserstein, transport loss": Wasserstein(order, "transport"),
        "wasserstein through predictive coding": Wasserstein(order, predictive_coding=True),
    }.items():
        figures = []
        for train, test, labels, truth in splits(table.iloc[:, :-1], table.iloc[:, -1], 3):
            early = (
                PredictiveCodingClassifier(backend=backend, epochs=3, random_state=0)
                .fit(train, labels)
                .score(test, truth)
            )
            with timed() as fit:
                guesses = (
                    PredictiveCodingClassifier(backend=backend, epochs=30, random_state=0)
                    .fit(train, labels)
                    .predict(test)
                )
            errors = np.array([abs(order.index(a) - order.index(b)) for a, b in zip(guesses, truth, strict=True)])
            figures.append((100 * early, 100 * (errors == 0).mean(), errors.mean(), fit.cpu))
        row(label, *np.mean(figures, 0))


def laplacian(_):
    generator = np.random.default_rng(0)
    header("JᵀL⁺J at 4,096 bins", "exact µs", "predicted µs", "times as fast", "median error %", "fitting, s")
    line, grid = np.linspace(-5, 5, 4096), nx.grid_2d_graph(64, 64)
    for name, ground, places in (
        ("a line", Ground.bins(line), line[:, None]),
        ("a 64 × 64 grid", Ground.from_graph(grid), np.array(list(grid)) / 6.3 - 5),
    ):
        cases = []
        for _ in range(200):
            offsets = places - generator.uniform(-2, 2, (2, 1, places.shape[1]))
            parts = np.exp(-(offsets**2).sum(2) / 2)
            masses, slopes = (
                parts.sum(0) / parts.sum(),
                np.hstack([*(parts[:, :, None] * offsets), parts[0][:, None]]) / parts.sum(),
            )
            cases.append((masses, slopes - masses[:, None] * slopes.sum(0)))
        with timed() as fit:
            (approximate := ApproximateLaplacian(ground)).fit(masses for masses, _ in cases[:150])
        errors = [
            np.linalg.norm(approximate.predicted(*c) - (g := ground.metric(*c))) / np.linalg.norm(g)
            for c in cases[150:]
        ]
        exact, quick = (
            best_time(lambda f=f, case=cases[-1]: f(*case), 200) for f in (ground.metric, approximate.predicted)
        )
        row(name, round(1e6 * exact), round(1e6 * quick), exact / quick, 100 * np.median(errors), fit.cpu)
    header(
        "the mixture on 4,096 bins, 10 starts",
        "reached W1 < 0.02",
        "median steps",
        "median W1 after 60 steps",
        "median s to reach",
    )
    for backend in ("wasserstein", "wasserstein:rank=16"):
        with timed() as fit:
            runs = [mixture_run(backend, seed, 4096, 60) for seed in range(10)]
        finals = [mixture_run(backend, seed, 4096, 60, 0)[-1] for seed in range(10)]
        row(
            backend,
            sum(run[-1] < 0.02 for run in runs),
            float(np.median([len(run) - 1 for run in runs])),
            np.median(finals),
            fit.cpu / 10,
        )


def accuracy_by_epoch(model, train, labels, test, truth):
    curve = []
    model.fit(train, labels, lambda *_: curve.append(100 * model.score(test, truth)))
    return curve


def sreta(_):
    header("digits with 30% of the labels wrong, 5 splits", "clean accuracy %", "clean log loss")
    entropy, curves = -0.7 * np.log(0.7) - 0.3 * np.log(0.3 / 9), {}
    for label, settings in {
        "cross-entropy": {"backend": "adam"},
        "cross-entropy, stopped after 8 epochs": {"backend": "adam", "epochs": 8},
        "sreta, target given": {"backend": f"sreta:target={entropy}"},
        "sreta, four times as long": {"backend": f"sreta:target={entropy}", "epochs": 240},
        "sreta, target estimated": {"backend": "sreta"},
        "sreta, α = 1": {"backend": f"sreta:target={entropy},alpha=1"},
        "sreta, tracking": {"backend": f"sreta:target={entropy},tracking=1"},
    }.items():
        figures = []
        for seed, (train, test, labels, truth) in enumerate(splits(*DIGITS, 5)):
            generator = np.random.default_rng(seed)
            noisy = (labels + generator.integers(1, 10, len(labels)) * (generator.random(len(labels)) < 0.3)) % 10
            model = PredictiveCodingClassifier(random_state=seed, **settings).fit(train, noisy)
            figures.append(
                (
                    100 * model.score(test, truth),
                    -np.log(model.predict_proba(test)[np.arange(len(truth)), truth]).mean(),
                )
            )
        row(label, *np.mean(figures, 0))
        if label in ("cross-entropy", "sreta, target given", "sreta, tracking"):
            curves[label] = accuracy_by_epoch(
                PredictiveCodingClassifier(random_state=0, **settings), train, noisy, test, truth
            )
    print(f"\nentropy of the noise {entropy:.2f}; estimated {estimate_entropy(train, noisy):.2f}")
    plot("sreta", curves, "epoch", "clean accuracy %, trained on noisy digits", ylim=(60, 100))


def bandit(rule, seed, chances):
    """The share of pulls of the arm 1, in each 50 of a life."""
    neo, generator = Neo(1, seed=seed), np.random.default_rng(seed + 1)
    rewards = np.where(generator.random(chances.shape) < chances, 1.0, -1.0)
    return (
        neo.live(np.zeros((len(chances), 1)), rewards, rule.rate, rule.limit, rule.centred)[0].reshape(-1, 50).mean(1)
    )


def neo(_):
    bits, generator = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.random.default_rng(0)
    header(
        "right answers late in life, 20 seeds",
        "AND",
        "OR",
        "NAND",
        "XOR",
        "0.2/0.8 bandit",
        "0.6/0.9",
        "after a reversal",
    )
    rules, curves = (
        {
            "default": Hebbian(),
            "the paper's rule": Hebbian(centred=False),
            "no limit": Hebbian(limit=np.inf, centred=False),
        },
        {},
    )
    for label, rule in rules.items():
        gates = []
        for table in ([0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 1, 0], [0, 1, 1, 0]):
            losses = []
            for seed in range(20):
                learner, rows = rule.bind(Neo(4, seed=seed)), generator.integers(4, size=(8, 500))
                losses.append([learner.step(Batch(np.eye(4)[r], np.array(table)[r])).loss for r in rows][-1])
            gates.append((1 - np.mean(losses)) / 2)
        worlds = [[0.2, 0.8]] * 2000, [[0.9, 0.6]] * 2000, [[0.2, 0.8]] * 2000 + [[0.8, 0.2]] * 1500
        plain, near, reversal = (np.mean([bandit(rule, s, np.array(world)) for s in range(20)], 0) for world in worlds)
        curves[label] = reversal
        row(label, *gates, plain[-5:].mean(), 1 - near[-5:].mean(), 1 - reversal[-5:].mean())
    plot("neo", curves, "ticks / 50; the arms change places at 40", "share of pulls of the arm that was better")
    header("XOR from two bits, 20 seeds", "right answers", "nodes", "CPU s")
    rows = generator.integers(4, size=2000)
    for label, settings in {
        "evolution": {},
        "without Hebbian learning": {"backend": "neo:rate=0"},
        "without new nodes": {"grows": False},
        "without selection": {"selects": False},
    }.items():
        with timed() as runs:
            neos = [evolve(bits, bits.sum(1) % 2, seed=seed, **settings) for seed in range(20)]
        right = [
            (neo.live(2.0 * bits[rows] - 1, np.zeros((2000, 2)))[0] == bits[rows].sum(1) % 2).mean() for neo in neos
        ]
        row(label, np.mean(right), np.mean([len(neo.firing) for neo in neos]), runs.cpu / 20)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {
        "coding": coding,
        "cosine": cosine,
        "mixture": mixture,
        "ordinal": ordinal,
        "laplacian": laplacian,
        "sreta": sreta,
        "neo": neo,
    }
    with threadpool_limits(1):
        for part in [word for word in sys.argv[2:] if word != "--plots"] or parts:
            parts[part](Path(sys.argv[1]))
