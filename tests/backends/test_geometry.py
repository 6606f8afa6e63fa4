import networkx as nx
import numpy as np
import ot
import pytest

from indicant import InputError
from indicant.backends import Batch, cross_entropy
from indicant.backends.approximation import ApproximateLaplacian
from indicant.backends.ground import Ground, Transport
from indicant.backends.network import Network
from indicant.backends.objectives import softmax
from indicant.backends.wasserstein import Wasserstein
from indicant.learners.mixture import BinnedMixture

GENERATOR = np.random.default_rng(0)
PLACES, KINDS = GENERATOR.normal(size=(9, 2)), GENERATOR.integers(3, size=9)
GROUNDS = {
    "bins": Ground.bins(np.cumsum(GENERATOR.random(9))),
    "ring": Ground.from_graph(nx.cycle_graph(9)),
    "hybrid": Ground.hybrid(KINDS[:, None] != KINDS, PLACES, 2, 0.5),
}


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("ground", GROUNDS.values(), ids=GROUNDS)
def test_transport_is_pots(ground, power):
    loss, logits = Transport(ground, power), GENERATOR.normal(size=(3, 9))
    for goals in (GENERATOR.dirichlet(np.ones(9), 3), np.eye(9)[[0, 4, 4]]):
        expected = np.mean(
            [ot.emd2(p.copy(), q, ground.distances**power) for p, q in zip(softmax(logits), goals, strict=True)]
        )
        (cost, gradient), direction = loss(logits, goals), GENERATOR.normal(size=logits.shape)
        assert cost * power == pytest.approx(expected)
        slope = (loss(logits + 1e-5 * direction, goals)[0] - cost) / 1e-5
        assert slope == pytest.approx((gradient * direction).sum(), abs=2e-3)


def test_the_hybrid_metric():
    expected = 2 * (KINDS[:, None] != KINDS) + 0.5 * np.linalg.norm(PLACES[:, None] - PLACES, axis=2)
    np.testing.assert_allclose(GROUNDS["hybrid"].distances, expected)
    with pytest.raises(InputError, match="path between"):
        Ground.from_graph(nx.empty_graph(3))


@pytest.mark.parametrize("ground", [*GROUNDS.values(), Ground.from_graph(nx.cycle_graph(150))])
def test_the_metric_is_by_the_pseudo_inverse(ground):
    masses, jacobian = GENERATOR.dirichlet(np.ones(len(ground))), GENERATOR.normal(size=(len(ground), 3))
    jacobian -= jacobian.mean(0)
    expected = jacobian.T @ np.linalg.pinv(ground.laplacian(masses).toarray(), 1e-12) @ jacobian
    np.testing.assert_allclose(ground.metric(masses, jacobian), expected, rtol=1e-6)


def test_moving_a_gaussians_mean_has_metric_1_also_when_approximated():
    bins = np.linspace(-6, 6, 400)
    ground, cases = Ground.bins(bins), [(BinnedMixture(bins, [m], 1).masses, m) for m in np.linspace(-1, 1, 21)]
    (approximate := ApproximateLaplacian(ground)).fit(masses for masses, _ in cases[::2])
    masses, mean = cases[7]
    assert ground.metric(masses, slope := (masses * (bins - mean))[:, None]).item() == pytest.approx(1, abs=0.01)
    assert approximate.predicted(masses, slope).item() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("through_local_errors", [False, True])
def test_a_networks_step_is_the_damped_natural_gradient(through_local_errors):
    network, ground = Network.dense([3, 5, 4], GENERATOR), Ground.ordered(list("abcd")).for_labels(list("cadb"))
    network.labels, batch = list("cadb"), Batch(GENERATOR.normal(size=(6, 3)).astype(np.float32), np.arange(6) % 4)
    masses, metric, gradient = softmax(network.forward(batch.inputs).astype(float)), 0, 0
    for row, (p, label) in enumerate(zip(masses, batch.targets, strict=True)):
        jacobian = np.array([network.backward(np.outer(np.eye(6)[row], p[k] * (np.eye(4)[k] - p))) for k in range(4)])
        metric = metric + jacobian.T @ np.linalg.pinv(ground.laplacian(p + 0.03).toarray(), 1e-12) @ jacobian / 6
        gradient = gradient + jacobian.T @ ((p - np.eye(4)[label]) / (p + 0.03)) / 6
    expected, before = 0.01 * np.linalg.solve(metric + 0.1 * np.eye(len(metric)), gradient), network.parameters.copy()
    Wasserstein("a<b<c<d", rate=0.01, predictive_coding=through_local_errors).bind(network, cross_entropy).step(batch)
    error = np.linalg.norm(before - network.parameters - expected) / np.linalg.norm(expected)
    assert error < (0.25 if through_local_errors else 1e-3)
