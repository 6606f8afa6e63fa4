import numpy as np
import pytest
from scipy.linalg import cho_solve

from indicant.backends.newton import Newton, factorised
from indicant.learners.distinction.atoms import CrispRule
from indicant.learners.distinction.prices import Prices
from indicant.learners.distinction.votes import Fit


@pytest.mark.parametrize("excess", [0, 1e-7])
def test_a_hessian_that_rounding_has_made_indefinite_is_solved(excess):
    hessian = np.array([[1, 1 + excess], [1 + excess, 1]])
    assert cho_solve(factorised(hessian), [2, 2]) == pytest.approx([1, 1], abs=1e-4)


@pytest.mark.parametrize("lead", range(6, 14))
def test_votes_settle_where_rules_are_collinear_and_one_class_is_all_but_certain(lead):
    rows = 100_000
    rules = [CrispRule(-1, (), {0: float(lead), 1: 0.0, 2: 0.0}), CrispRule(0, (), {0: 0.0, 1: 0.0})]
    labels = np.repeat([0, 1, 2], [rows - 30, 20, 10])
    fit = Fit(rules, np.ones((rows, 2), np.float32), labels, 3, Newton(), Prices.for_rows(rows, 1))
    assert fit.chances[0, 1:] * rows == pytest.approx([20, 10], abs=1.5)
