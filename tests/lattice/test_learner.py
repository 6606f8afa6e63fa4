import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from indicant import InputError, RuleSet, evaluate
from indicant.backends import Batch, loss_and_gradient, squared_error
from indicant.lattice import ConceptLearner
from indicant.lattice.memberships import ConceptNetwork

GENERATOR = np.random.default_rng(0)
FRAME = pd.DataFrame(GENERATOR.normal(size=(1500, 5)).round(2), columns=list("abcde"))
BITS = np.column_stack([FRAME.a > 0.3, FRAME.a > 1, FRAME.b + FRAME.c < -0.6])
OUTCOMES = np.column_stack([BITS, BITS[:, 0] & BITS[:, 2]]) @ GENERATOR.normal(size=(4, 4)) + GENERATOR.normal(
    0, 0.1, (1500, 4)
)


def test_planted_concepts_come_back_with_their_implication():
    learner = ConceptLearner(random_state=0).fit(FRAME, OUTCOMES)
    found = learner.transform(FRAME) >= 0.5
    agreement = (BITS[:, :, None] == found[:, None]).mean(0)
    assert found.shape[1] == 3 and (agreement.max(1) > 0.98).all() and learner.score(FRAME, OUTCOMES) > 0.9
    wide, narrow, _ = (learner.concepts_[i] for i in agreement.argmax(1))
    assert learner.context(FRAME, steps=1).holds(narrow, wide)
    for (form, fidelity), holds in zip(learner.descriptions_.values(), found.T, strict=True):
        assert fidelity == (evaluate(RuleSet({"r": form}), FRAME)["r"] == holds).mean() > 0.97
    assert np.array_equal(copy.deepcopy(learner).predict(FRAME), learner.predict(FRAME))


def test_shuffled_outcomes_keep_no_concept():
    with pytest.warns(UserWarning, match="better than chance"):
        learner = ConceptLearner(random_state=0, steps=1000).fit(FRAME, OUTCOMES[::-1])
    assert learner.transform(FRAME).shape == (1500, 0) and len(learner.context(FRAME).concepts()) == 1


@pytest.mark.parametrize("examples", [FRAME[FRAME.d > 1], np.flatnonzero(FRAME.d > 1), FRAME.d > 1])
def test_core_concepts_keep_their_meaning(examples):
    learner = ConceptLearner(core={"high": "a > 1", "odd": examples}, random_state=0).fit(FRAME, OUTCOMES)
    memberships = learner.transform(FRAME)
    assert learner.concepts_ == ["high", "odd", "concept_1", "concept_2"]
    assert np.array_equal(memberships[:, 0], FRAME.a > 1) and ((memberships[:, 1] > 0.5) == (FRAME.d > 1)).mean() > 0.94


def test_a_core_rule_must_fit_the_table():
    with pytest.raises(InputError, match="no column 'z'"):
        ConceptLearner(core={"high": "z > 1"}).fit(FRAME, OUTCOMES)


def test_the_gradient():
    network = ConceptNetwork(3, 4, GENERATOR.normal(size=(4, 1)), 2, 2, GENERATOR)
    network._share(network.parameters.astype(float) + GENERATOR.normal(0, 0.1, len(network.parameters)))
    network.middle.is_open, network.units.slope, network.decay, network.lasso, network.sparsity = True, 2, 0.1, 0.1, 0.1
    batch, direction = (
        Batch(GENERATOR.random((6, 5)), GENERATOR.random((6, 2))),
        GENERATOR.normal(size=len(network.parameters)),
    )
    loss, gradient = loss_and_gradient(network, squared_error, batch)
    network.parameters += 1e-7 * direction
    assert (loss_and_gradient(network, squared_error, batch)[0] - loss) / 1e-7 == pytest.approx(
        gradient @ direction, rel=1e-3
    )


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    check_estimator(ConceptLearner(3, steps=100))
