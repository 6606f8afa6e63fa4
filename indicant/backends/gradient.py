"""Backends that need only the gradient."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from indicant.backends.protocol import Array, Batch, Learner, Model, Objective, Report, loss_and_gradient, require


class GradientRule(ABC):
    """The base of a backend that turns each gradient into a step."""

    @abstractmethod
    def descent(self, gradient: Array, state: dict[str, Any], model: Model) -> Array:
        """What to subtract from the parameters. `state` starts empty, and is kept from step to step."""

    def bind(self, model: Any, objective: Objective) -> Learner:
        require(model, "backward", type(self).__name__.lower(), "gradients")
        return _Descent(self, model, objective, {})


@dataclass
class _Descent:
    rule: GradientRule
    model: Model
    objective: Objective
    state: dict[str, Any]

    def step(self, batch: Batch) -> Report:
        loss, gradient = loss_and_gradient(self.model, self.objective, batch)
        self.model.parameters -= self.rule.descent(gradient, self.state, self.model)
        return Report(loss)


@dataclass(frozen=True)
class SGD(GradientRule):
    """Plain gradient descent. Here and below, a rate of None is the model's own."""

    rate: float | None = None

    def descent(self, gradient: Array, state: dict[str, Any], model: Model) -> Array:
        return gradient * (model.learning_rate if self.rate is None else self.rate)


@dataclass(frozen=True)
class Adam(GradientRule):
    """Kingma and Ba's running means of the gradient and of its square."""

    rate: float | None = None
    momentum: float = 0.9
    decay: float = 0.999

    def descent(self, gradient: Array, state: dict[str, Any], model: Model) -> Array:
        if not state:
            state.update(count=0, mean=np.zeros_like(gradient), square=np.zeros_like(gradient))
        state["count"] += 1
        count, mean, square = state.values()
        mean += (1 - self.momentum) * (gradient - mean)
        square += (1 - self.decay) * (gradient * gradient - square)
        rate = (model.step_size if self.rate is None else self.rate) / (1 - self.momentum**count)
        return np.asarray(rate * mean / (np.sqrt(square / (1 - self.decay**count)) + 1e-8))


@dataclass(frozen=True)
class Fisher(GradientRule):
    """The teleodynamic paper's diagonal natural gradient, g / √F. The g / F of its text diverges."""

    rate: float | None = None
    decay: float = 0.95

    def descent(self, gradient: Array, state: dict[str, Any], model: Model) -> Array:
        if not state:
            state.update(fisher=np.ones_like(gradient), is_used=np.zeros(len(gradient), bool))
        fisher, is_used = state.values()
        is_used |= gradient != 0  # an entry starts at 1 when its parameter comes into use
        fisher += (1 - self.decay) * (gradient * gradient - fisher) * is_used
        return np.asarray((model.step_size if self.rate is None else self.rate) * gradient / (np.sqrt(fisher) + 1e-8))
