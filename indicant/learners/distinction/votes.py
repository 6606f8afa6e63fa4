"""Crisp rules with their votes, as a model for a backend."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve

from indicant.backends import Backend, Batch, Model, cross_entropy
from indicant.backends.newton import factorised
from indicant.backends.objectives import log_softmax
from indicant.backends.protocol import Array, Checked, Diverged
from indicant.learners.distinction.atoms import CrispRule
from indicant.learners.distinction.prices import Prices

_KNEE = 2.5
_MAX_STEPS = 60


class Votes(Model):
    """Its inputs are which rules fire on each row. The first rule has no condition, and holds the intercepts."""

    description = "the weights of crisp rules"
    step_size, learning_rate = 0.05, 1.0

    def __init__(self, rules: Sequence[CrispRule], classes: int, prices: Prices) -> None:
        self._rules, self.classes = rules, classes
        self.rule_of = np.array([i for i, rule in enumerate(rules) for _ in rule.votes])
        self.class_of = np.array([k for rule in rules for k in rule.votes])
        self.parameters = np.array([weight for rule in rules for weight in rule.votes.values()], float)
        self.ridges = np.array([prices.ridge_of(rule.condition) for rule in rules])[self.rule_of]

    @property
    def rules(self) -> list[CrispRule]:
        weights = iter(self.parameters.tolist())
        return [rule._replace(votes={k: next(weights) for k in rule.votes}) for rule in self._rules]

    @property
    def table(self) -> Array:
        """Of shape (rules, classes)."""
        table = np.zeros((len(self._rules), self.classes), np.float32)
        table[self.rule_of, self.class_of] = self.parameters
        return table

    def forward(self, inputs: Array) -> Array:
        self.firing, self.logits = inputs, (self.table.T @ inputs.T).T
        return np.asarray(self.logits)

    def backward(self, gradient: Array) -> Array:
        return np.asarray((self.firing.T @ gradient)[self.rule_of, self.class_of], float)

    def penalty(self) -> tuple[float, Array]:
        """Quadratic for small votes and linear for large ones, or a rule would gain by being stated twice."""
        stretch = np.sqrt(1 + (self.parameters / _KNEE) ** 2)
        ridges = self.ridges / len(self.firing)
        return float(ridges @ (stretch - 1)) * _KNEE**2, ridges * self.parameters / stretch

    def curvature(self) -> Array:
        """The Hessian of the mean cross-entropy and the penalty, at the last forward pass."""
        chances, firing = np.exp(log_softmax(self.logits)).T, self.firing.T[self.rule_of]
        if self.classes == 2:
            scaled = firing * np.sqrt(chances[0] * chances[1])
            hessian = scaled @ scaled.T
        else:
            scaled = firing * chances[self.class_of]
            hessian = -(scaled @ scaled.T)
            for k in range(self.classes):
                own = np.flatnonzero(self.class_of == k)
                hessian[np.ix_(own, own)] += scaled[own] @ firing[own].T
        ridges = self.ridges / (1 + (self.parameters / _KNEE) ** 2)
        rounding = 1e-5 * hessian.diagonal().clip(0) + 2e-7 * len(self.firing)
        return np.asarray((hessian + np.diag(ridges + rounding)) / len(self.firing))


class Fit:
    """Rules after the backend has settled their votes on some rows, and what is then known of those rows."""

    def __init__(
        self, rules: Sequence[CrispRule], firing: Array, labels: Array, classes: int, backend: Backend, prices: Prices
    ) -> None:
        self.model = model = Votes(rules, classes, prices)
        learner, batch = Checked(backend, model, cross_entropy), Batch(firing, labels)
        best, least = model.parameters.copy(), np.inf
        for _ in range(_MAX_STEPS):
            before, report = model.parameters.copy(), learner.step(batch)
            if report.has_settled:
                best = model.parameters
                break
            if report.loss < least:  # a backend with a fixed step hovers around the optimum
                best, least = before, report.loss
        model.parameters[:] = best
        self.rules, self.firing, self.labels = model.rules, firing, labels
        self.logs = log_softmax(model.forward(firing))
        self.losses = -self.logs[np.arange(len(labels)), labels]
        self.loss = float(self.losses.sum(dtype=float)) + model.penalty()[0] * len(labels)
        if not np.isfinite(self.loss):
            raise Diverged(f"the loss is {self.loss} under {type(backend).__name__}; lower its rate")

    @property
    def accuracy(self) -> float:
        return float((self.logs.argmax(1) == self.labels).mean())

    @cached_property
    def chances(self) -> Array:
        return np.asarray(np.exp(self.logs))

    @cached_property
    def gradients(self) -> Array:
        return np.asarray(self.chances - (self.labels[:, None] == np.arange(self.model.classes)))

    @cached_property
    def covariance(self) -> Array:
        """Of the votes: the inverse Hessian of the summed loss."""
        hessian = self.model.curvature() * len(self.labels)
        return np.asarray(cho_solve(factorised(hessian), np.eye(len(hessian)), check_finite=False))

    def new_votes(self, firing: Array, candidates: Array, ridge: float) -> tuple[Array, Array, Array]:
        """For votes of a new column on these classes: their gradient and Hessian once the present votes have made up
        for what they can, and how the present votes move with each."""
        model, rows = self.model, np.flatnonzero(firing)
        chances, fired = self.chances[rows], self.firing.T[:, rows]
        own = chances[:, candidates]
        across = (fired @ own)[model.rule_of] * (model.class_of[:, None] == candidates)
        across -= (fired[model.rule_of] * chances.T[model.class_of]) @ own
        shifts = -self.covariance @ across
        hessian = np.diag(own.sum(0) + ridge) - own.T @ own + across.T @ shifts
        return self.gradients[rows][:, candidates].sum(0, dtype=float), hessian, shifts

    def losses_with(self, rows: Array, votes: Array) -> Array:
        """Of these rows, if their scores had these added."""
        return np.asarray(-log_softmax(self.logs[rows] + votes)[np.arange(len(rows)), self.labels[rows]])
