import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets
from sklearn.utils.estimator_checks import check_estimator

from indicant import equivalent, parse, simplify
from indicant.backends import SGD, Batch, Unsuited, cross_entropy, loss_and_gradient, resolve
from indicant.backends.neo import Hebbian, Neo
from indicant.backends.network import Network
from indicant.backends.objectives import softmax
from indicant.backends.predictive_coding import PredictiveCoding
from indicant.backends.sreta import EntropicPotential, Sreta, estimate_entropy, mean_entropy
from indicant.forms import atom, reentry
from indicant.forms.evaluation import fold
from indicant.lattice import ConceptLearner
from indicant.learners import DistinctionClassifier, PredictiveCodingClassifier
from indicant.learners.evolution import evolve, read_out
from indicant.learners.mixture import BinnedMixture

X, Y = datasets.load_iris(return_X_y=True)
IRIS = Batch((X - X.mean(0)) / X.std(0), Y)
BITS = np.array(list(itertools.product([0, 1], repeat=2)))


def network(*sizes):
    model = Network.dense([4, *sizes, 3], np.random.default_rng(0))
    model._share(model.parameters.astype(float))
    return model


def mixture(backend):
    bins = np.linspace(-5, 5, 48)
    distances = BinnedMixture(bins, [-2.5, -1]).fit(BinnedMixture(bins, [0.5, 2.5]).masses, backend)
    return 1 - distances[-1] / distances[0]


def neo(backend):
    learner = resolve(backend).bind(Neo(2), cross_entropy)
    return (
        0.5
        - [learner.step(Batch(np.tile(2.0 * BITS - 1, (100, 1)), np.tile([0, 1, 1, 1], 100))) for _ in range(5)][
            -1
        ].loss
        / 2
    )


SCORES = [
    lambda backend: DistinctionClassifier(backend=backend).fit(X, Y).score(X, Y),
    lambda backend: DistinctionClassifier("paper", backend=backend, random_state=0).fit(X, Y).score(X, Y),
    lambda backend: ConceptLearner(backend=backend, steps=600, random_state=0).fit(X, Y).score(X, Y),
    lambda backend: PredictiveCodingClassifier(backend=backend, random_state=0).fit(X, Y).score(X, Y),
    mixture,
    neo,
]
TABLE = re.findall(
    r"^\| `(\S+)` \| ((?:(?:yes|no) \| ?)+)$", (Path(__file__).parents[2] / "docs" / "backends.md").read_text(), re.M
)


@pytest.mark.parametrize("column", range(6))
@pytest.mark.parametrize("backend, cells", TABLE, ids=[name for name, _ in TABLE])
def test_the_docs_table(backend, cells, column):
    assert len(TABLE) == 8
    if re.findall("yes|no", cells)[column] == "yes":
        assert SCORES[column](backend) > 0.85
    else:
        with pytest.raises(Unsuited, match="it needs"):
            SCORES[column](backend)


def test_under_a_short_relaxation_local_errors_approach_the_gradient():
    model = network(8, 8, 8, 8, 8)
    gradient, before = loss_and_gradient(model, cross_entropy, IRIS)[1], model.parameters.copy()
    model.backward = None  # it must not be needed
    PredictiveCoding(SGD(1), relaxation=0.01).bind(model, cross_entropy).step(IRIS)
    ends = np.cumsum([layer.matrix.size for layer in model.layers])[:-1]
    for step, slope in zip(np.split(before - model.parameters, ends), np.split(gradient, ends), strict=True):
        assert step @ slope / np.linalg.norm(step) / np.linalg.norm(slope) > 0.99


def test_only_the_layers_with_most_error_change():
    model = network(8, 8)
    before = [layer.matrix.copy() for layer in model.layers]
    PredictiveCoding(layers=1).bind(model, cross_entropy).step(IRIS)
    assert sum((a != b.matrix).any() for a, b in zip(before, model.layers, strict=True)) == 1


def test_a_reward_term_and_rewards_alone():
    def dislike(logits, targets):
        masses = softmax(logits)
        return -masses[:, 1].mean(), -masses[:, 1:2] * (np.eye(3)[1] - masses) / len(masses)

    shy = PredictiveCodingClassifier(backend=PredictiveCoding(reward=dislike, reward_weight=20), random_state=0)
    assert 1 not in shy.fit(X, Y).predict(X)
    model, generator = PredictiveCodingClassifier(epochs=1, random_state=0).fit(X, Y[::-1]), np.random.default_rng(0)
    for _ in range(80):
        choices = (model.predict_proba(X).cumsum(1) > generator.random((150, 1))).argmax(1)
        model.reinforce(X, choices, (choices == Y) - 0.5)
    assert model.score(X, Y) > 0.9


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    check_estimator(PredictiveCodingClassifier(epochs=20))


def test_the_potential_falls_by_the_entropy_produced():
    model, potential, produced = network(6), EntropicPotential(0.5, alpha=10), 0
    learner, start = SGD(0.002).bind(model, potential), loss_and_gradient(model, potential, IRIS)[0]
    for _ in range(300):
        produced += 0.002 * (loss_and_gradient(model, potential, IRIS)[1] ** 2).sum()
        learner.step(IRIS)
    assert start - loss_and_gradient(model, potential, IRIS)[0] == pytest.approx(produced, rel=0.02)


def test_tracked_entropy_follows_its_exponential():
    model = network(6)
    learner, gaps = Sreta(0.4, tracking=2, rate=0.002).bind(model, cross_entropy), []
    for _ in range(800):
        gaps.append(mean_entropy(model.forward(IRIS.inputs))[0] - 0.4)
        learner.step(IRIS)
    np.testing.assert_allclose(gaps, gaps[0] * np.exp(-2 * 0.002 * np.arange(800)), atol=0.01 * abs(gaps[0]))


def test_the_entropy_of_noise_is_estimated():
    inputs, labels = datasets.make_blobs(2000, centers=10 * np.eye(4), random_state=0)
    generator = np.random.default_rng(0)
    noisy = (labels + generator.integers(1, 4, 2000) * (generator.random(2000) < 0.2)) % 4
    assert estimate_entropy(inputs, labels) == 0
    assert estimate_entropy(inputs, noisy) == pytest.approx(-0.8 * np.log(0.8) - 0.2 * np.log(0.2 / 3), abs=0.06)


@pytest.mark.parametrize("centred", [True, False])
def test_a_neo_learns_gates_and_pays_for_it(centred):
    rows = np.random.default_rng(0).integers(4, size=1000)
    for gate in ([0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 1, 0], [0, 1, 1, 0]):
        learner = Hebbian(centred=centred).bind(model := Neo(4))
        rewards = [-learner.step(Batch(np.eye(4)[rows], np.array(gate)[rows])).loss for _ in range(4)]
        assert (model.weights[0, :4] + model.weights[0, 4] > 0).tolist() == gate and model.energy < 1000 * sum(rewards)


def test_a_neo_follows_a_bandit_through_a_reversal():
    learner, generator = Hebbian().bind(Neo(1)), np.random.default_rng(1)
    for chances in ([0.2, 0.8], [0.8, 0.2]):
        rewards = np.where(generator.random((3, 1000, 2)) < chances, 1.0, -1.0)
        assert [-learner.step(Batch(np.zeros((1000, 1)), table)).loss for table in rewards][-1] > 0.45


def test_some_lineage_evolves_xor():
    found = (simplify(read_out(evolve(BITS, BITS.sum(1) % 2, seed=seed), "ab"))["output"] for seed in range(4))
    assert any(equivalent(form, parse("a xor b", "rules")) for form in found)


@pytest.mark.parametrize("seed", range(12))
def test_the_read_out_does_what_a_sure_neo_does(seed):
    generator, model = np.random.default_rng(seed), Neo(2, 3)
    model.links = generator.random(model.links.shape) < 0.7
    model.links[:, 2], model.weights = True, 1e6 * generator.normal(size=model.weights.shape)
    rules, inputs, outputs = simplify(read_out(model, "ab")), generator.integers(2, size=(60, 2)), []
    assert rules.registry.state == set(rules.registry)
    state = dict.fromkeys(map(reentry, rules.registry), False)
    for a, b in inputs.astype(bool).tolist():
        output, *following = fold(
            [rules["output"], *rules.registry.values()], (state | {atom("a"): a, atom("b"): b}).get, True
        )
        state = dict(zip(state, following, strict=True))
        outputs.append(int(output))
    assert outputs == model.live(2.0 * inputs - 1, np.zeros((60, 2)))[0].tolist()
