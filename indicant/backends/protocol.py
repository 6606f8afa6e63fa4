"""What a backend, a model and an objective owe each other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError

Array = NDArray[Any]
Objective = Callable[[Array, Array], tuple[float, Array]]
"""From a batch's outputs and targets to their mean loss, and its gradient by the outputs."""


class Batch(NamedTuple):
    inputs: Array
    targets: Array


class Report(NamedTuple):
    loss: float
    """Before the step, with the model's penalty."""
    has_settled: bool = False
    """Whether another step on the same batch would gain nothing."""


class Model(ABC):
    """A differentiable model. A backend may ask for more, such as `curvature` or `layers`."""

    parameters: Array
    """One flat array of fixed length, which backends change in place."""
    step_size = 0.02
    """A good length for the step of a backend that normalises its gradient."""
    learning_rate = 0.02
    """A good factor for a plain gradient."""

    @abstractmethod
    def forward(self, inputs: Array) -> Array:
        """Outputs of shape (rows, outputs); for a classifier, logits."""

    @abstractmethod
    def backward(self, gradient: Array) -> Array:
        """From a gradient by the last forward pass's outputs, to the gradient by the parameters."""

    def penalty(self) -> tuple[float, Array | float]:
        """What the parameters add to the loss, and its gradient."""
        return 0.0, 0.0


class Learner(Protocol):
    def step(self, batch: Batch) -> Report: ...


@runtime_checkable
class Backend(Protocol):
    def bind(self, model: Any, objective: Objective) -> Learner:
        """A learner that holds this model's training state. Raises Unsuited if the model lacks what is needed."""


class Unsuited(InputError):
    """A backend cannot train a model, for the reason given."""


class Diverged(InputError):
    """The loss is no longer finite."""


def require(model: object, attribute: str, backend: str, need: str) -> None:
    if not hasattr(model, attribute):
        name = getattr(model, "description", type(model).__name__)
        raise Unsuited(f"the backend {backend} cannot train {name}: it needs {need}")


def loss_and_gradient(model: Model, objective: Objective, batch: Batch) -> tuple[float, Array]:
    loss, by_outputs = objective(model.forward(batch.inputs), batch.targets)
    penalty, by_penalty = model.penalty()
    return loss + penalty, model.backward(by_outputs) + by_penalty


class Checked:
    """A learner that stops with a clear error once the loss is not finite."""

    def __init__(self, backend: Backend, model: Any, objective: Objective) -> None:
        self._learner, self._name, self._steps = backend.bind(model, objective), type(backend).__name__, 0

    def step(self, batch: Batch) -> Report:
        with np.errstate(all="ignore"):
            report = self._learner.step(batch)
        self._steps += 1
        if not np.isfinite(report.loss):
            raise Diverged(f"the loss is {report.loss} at step {self._steps:,} of {self._name}; lower its rate")
        return report
