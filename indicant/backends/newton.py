"""Newton's method, for small convex models that know their own curvature."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from indicant.backends.protocol import Array, Batch, Learner, Objective, Report, loss_and_gradient, require

_HALVINGS = 12


def factorised(hessian: Array) -> Any:
    """The Cholesky factor of a convex model's Hessian, for `cho_solve`.

    Where inputs are collinear or a class is all but certain, rounding can leave an eigenvalue at or just below zero.
    The diagonal is then raised, as in Levenberg's method.
    """
    try:
        return cho_factor(hessian, check_finite=False)
    except np.linalg.LinAlgError:
        eigenvalues = np.linalg.eigvalsh(hessian)
        damping = 2 * abs(eigenvalues[0]) + 1e-9 * max(eigenvalues[-1], 1)
        return cho_factor(hessian + damping * np.eye(len(hessian)), check_finite=False)


@dataclass(frozen=True)
class Newton:
    """It has settled when less than `tolerance` is left to gain, summed over the batch."""

    tolerance: float = 0.02

    def bind(self, model: Any, objective: Objective) -> Learner:
        require(
            model, "curvature", "newton", "the Hessian of a convex model, which only the weights of crisp rules have"
        )
        return _Newton(self.tolerance, model, objective)


class _Newton:
    def __init__(self, tolerance: float, model: Any, objective: Objective) -> None:
        self.tolerance, self.model, self.objective = tolerance, model, objective
        self._factor: Any = None
        self._here: tuple[Batch, Array, float, Array] | None = None

    def step(self, batch: Batch) -> Report:
        model = self.model
        if self._here and self._here[0] is batch and (self._here[1] == model.parameters).all():
            _, start, loss, gradient = self._here
        else:
            start, self._factor = model.parameters.copy(), None
            loss, gradient = loss_and_gradient(model, self.objective, batch)
        self._factor = self._factor or factorised(model.curvature())
        direction = cho_solve(self._factor, gradient, check_finite=False)
        promised = float(gradient @ direction) / 2
        for halvings in range(_HALVINGS):
            model.parameters[:] = start - direction / 2**halvings
            after, next_gradient = loss_and_gradient(model, self.objective, batch)
            if after <= loss:
                # The Hessian is the dear part, so it is kept for as long as it predicts well.
                if halvings or not 0.8 * promised < loss - after < 1.3 * promised:
                    self._factor = None
                self._here = batch, model.parameters.copy(), after, next_gradient
                return Report(loss, (loss - after) * len(batch.targets) < self.tolerance)
            if promised * len(batch.targets) < self.tolerance:
                break
        model.parameters[:], self._here = start, None
        return Report(loss, True)
