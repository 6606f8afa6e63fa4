"""Self-referential entropy tracking: learning that holds the predictions' mean entropy at a target."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from indicant.backends.objectives import cross_entropy, log_softmax, squared_error
from indicant.backends.protocol import (
    Array,
    Backend,
    Batch,
    Learner,
    Objective,
    Report,
    Unsuited,
    loss_and_gradient,
    require,
)
from indicant.backends.registry import resolve

_ESTIMATED_ROWS, _ENOUGH_ROWS = 2000, 300
_PATIENCE = 500
_STEADY_ROWS = 32
"""The entropy of a smaller batch is too noisy to be held with full force."""


def mean_entropy(logits: Array) -> tuple[float, Array]:
    """Of the predictions, in nats; and its gradient by the logits."""
    logs = log_softmax(logits)
    masses = np.exp(logs)
    entropies = -(masses * logs).sum(1, keepdims=True)
    return float(entropies.mean()), -masses * (logs + entropies) / len(logits)


def estimate_entropy(inputs: Array, labels: Array) -> float:
    """The labels' entropy given the inputs, from how often near rows disagree, taking mistakes as evenly spread."""
    from sklearn.neighbors import NearestNeighbors

    classes = len(np.unique(labels))
    if classes < 2 or len(labels) < 3:
        return 0.0
    neighbours = NearestNeighbors(n_neighbors=2).fit(inputs).kneighbors(return_distance=False)
    agreement = float((labels[neighbours] == labels[:, None]).mean())
    # Two rows of one true class agree with chance (1 − ε)² + ε² / (classes − 1).
    noise = (classes - 1) / classes * (1 - np.sqrt(max(0.0, (classes * agreement - 1) / (classes - 1))))
    return float(-(1 - noise) * np.log(1 - noise) - noise * np.log(noise / (classes - 1))) if noise else 0.0


@dataclass
class EntropicPotential:
    """An objective for any gradient backend: W = (α/2)(S − S*)² + β × the fit. With no target it is the fit alone."""

    target: float | None
    alpha: float = 100.0
    beta: float = 1.0
    fit: Objective = cross_entropy
    entropy: float = field(default=np.inf, init=False)
    """Of the last batch."""

    def __call__(self, logits: Array, targets: Array) -> tuple[float, Array]:
        (loss, gradient), (entropy, rise) = self.fit(logits, targets), mean_entropy(logits)
        self.entropy, gap = entropy, 0.0 if self.target is None else entropy - self.target
        return self.alpha / 2 * gap**2 + self.beta * loss, self.alpha * gap * rise + self.beta * gradient


@dataclass(frozen=True)
class Sreta:
    """Descends the entropic potential with another backend, its `rule`.

    Args:
        target: The entropy to hold, in nats. By default it is estimated from the first 2,000 rows.
        tracking: If given, use the tracking form in place of the potential: plain gradient steps of size `rate`, in
            which the entropy nears its target as exp(−tracking × rate × steps).
    """

    target: float | None = None
    alpha: float = 100.0
    beta: float = 1.0
    rule: str | Backend = "adam"
    tracking: float | None = None
    rate: float | None = None

    def bind(self, model: Any, objective: Objective) -> Learner:
        require(model, "backward", "sreta", "gradients")
        if objective is squared_error:
            raise Unsuited("the backend sreta cannot train on numeric outcomes: it needs predictions with an entropy")
        if hasattr(model, "ground"):
            raise Unsuited("the backend sreta cannot train a single distribution: it needs predictions for rows")
        potential = EntropicPotential(self.target, self.alpha, self.beta, objective)
        inner = _Tracking(self, model, potential) if self.tracking else resolve(self.rule).bind(model, potential)
        return _Steering(potential, inner, self.alpha)


@dataclass
class _Steering:
    potential: EntropicPotential
    inner: Learner
    alpha: float
    steps: int = 0
    is_engaged: bool = False
    seen: dict[bytes, tuple[Array, int]] = field(default_factory=dict)
    count: int = 0

    def step(self, batch: Batch) -> Report:
        if self.potential.target is None:
            labels = batch.targets if batch.targets.ndim == 1 else batch.targets.argmax(1)
            rows = list(zip(batch.inputs[:_ESTIMATED_ROWS], labels.tolist(), strict=False))
            if len(rows) < _ENOUGH_ROWS:  # gather small batches; a row that comes again is not its own neighbour
                self.seen |= {row.tobytes() + str(label).encode(): (row, label) for row, label in rows}
                self.count += len(rows)
                rows = list(self.seen.values()) if self.count >= min(_ESTIMATED_ROWS, 2 * len(self.seen) + 20) else []
            if rows:
                self.potential.target = estimate_entropy(*map(np.array, zip(*rows, strict=True)))
                self.seen.clear()
        # Pressing the entropy down before the fit has done so only makes a model sure of its first guesses.
        potential, self.steps = self.potential, self.steps + 1
        has_arrived = potential.target is not None and potential.entropy <= potential.target
        self.is_engaged = self.is_engaged or has_arrived or self.steps > _PATIENCE
        potential.alpha = self.alpha * self.is_engaged * min(1, len(batch.targets) / _STEADY_ROWS)
        return self.inner.step(batch)


@dataclass
class _Tracking:
    backend: Sreta
    model: Any
    potential: EntropicPotential

    def step(self, batch: Batch) -> Report:
        model, target = self.model, self.potential.target
        loss, fit = loss_and_gradient(model, self.potential.fit, batch)
        entropy, by_logits = mean_entropy(model.forward(batch.inputs))
        rise, fit = model.backward(by_logits), self.backend.beta * fit
        if target is not None:  # the multiplier is singular where the entropy is flat, so it is damped
            fit = fit - rise * ((self.backend.tracking or 0) * (target - entropy) + rise @ fit) / (rise @ rise + 1e-6)
        model.parameters -= (self.backend.rate or model.learning_rate) * fit
        return Report(loss)
