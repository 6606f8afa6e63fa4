"""Predictive coding (ActPC-Geom, section 2.1): states relax, and then each layer learns from its own error."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from indicant.backends.gradient import GradientRule
from indicant.backends.protocol import Array, Batch, Learner, Objective, Report, require
from indicant.backends.registry import resolve
from indicant.errors import InputError


@dataclass(frozen=True)
class PredictiveCoding:
    """Each hidden layer has a state, which starts at its prediction. A sweep moves the states from the last to the
    first, each by its own error and the feedback from the next layer's. The paper calls that feedback optional, but
    without it only the last layer would ever learn.

    Args:
        rule: Turns the local slopes into steps.
        layers: At each step, change only so many layers: those with the largest error.
        reward: From outputs and targets to a mean reward and its gradient. `reward_weight` times it is maximised.
    """

    rule: str | GradientRule = "adam"
    sweeps: int = 2
    relaxation: float = 0.1
    layers: int | None = None
    reward: Objective | None = None
    reward_weight: float = 1.0

    def bind(self, model: Any, objective: Objective) -> Learner:
        require(model, "layers", "predictive-coding", "layers with states between them")
        if not isinstance(rule := resolve(self.rule), GradientRule):
            raise InputError("the rule of predictive coding must be one such as sgd, adam or fisher")
        if self.sweeps < 1 or not 0 < self.relaxation <= 1 or (self.layers is not None and self.layers < 1):
            raise InputError("predictive coding needs at least one sweep and one layer, and a relaxation up to 1")
        return _Relaxing(self, rule, model, objective)

    def local_slopes(self, model: Any, outputs: Array, pull: Callable[[Array], Array]) -> list[Array]:
        """After a forward pass, fill the model's gradient from local errors; and return each layer's error.

        `pull` gives the gradient of the batch's mean loss by the outputs, which is the last layer's error.
        """
        layers, rows = model.layers, len(outputs)
        states = list(model.states)
        errors: list[Any] = [0.0] * len(states) + [pull(outputs).astype(outputs.dtype) * rows]
        shares = [0.0] * len(states) + [1.0]
        for sweep in range(self.sweeps):
            for i in reversed(range(len(states))):
                shift = layers[i + 1].feedback(errors[i + 1])
                if sweep:
                    shift -= errors[i]
                shift *= self.relaxation
                states[i], errors[i] = states[i] - shift, errors[i] + shift if sweep else shift
                shares[i] += self.relaxation * (shares[i + 1] - shares[i])
            for i, layer in enumerate(layers[1:], 1):  # the first layer's input is clamped, so its prediction stands
                prediction = layer.forward(states[i - 1])
                errors[i] = prediction - states[i] if i < len(states) else pull(prediction).astype(outputs.dtype) * rows
        # A short relaxation passes on only a known share of an error. Each layer's precision makes up for it.
        scaled = [error / (share * rows) for error, share in zip(errors, shares, strict=True)]
        for layer, error in zip(layers, scaled, strict=True):
            layer.learn(error)
        return scaled


@dataclass
class _Relaxing:
    backend: PredictiveCoding
    rule: GradientRule
    model: Any
    objective: Objective
    state: dict[str, Any] = field(default_factory=dict)

    def step(self, batch: Batch) -> Report:
        backend, model, losses = self.backend, self.model, []

        def pull(outputs: Array) -> Array:
            loss, gradient = self.objective(outputs, batch.targets)
            if backend.reward:
                reward, rise = backend.reward(outputs, batch.targets)
                loss, gradient = loss - backend.reward_weight * reward, gradient - backend.reward_weight * rise
            losses.append(loss)
            return gradient

        errors = backend.local_slopes(model, model.forward(batch.inputs), pull)
        penalty, by_penalty = model.penalty()
        descent = self.rule.descent(model.gradient + by_penalty, self.state, model)
        if backend.layers is not None:
            is_chosen = np.isin(
                np.arange(len(errors)), np.argsort([np.vdot(error, error) for error in errors])[-backend.layers :]
            )
            descent = descent * np.repeat(is_chosen, [layer.matrix.size for layer in model.layers])
        model.parameters -= descent
        return Report(losses[0] + penalty)
