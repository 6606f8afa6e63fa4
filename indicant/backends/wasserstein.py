"""The Wasserstein natural gradient (ActPC-Geom, sections 3 to 5): the step that moves least probability mass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from indicant.backends.approximation import ApproximateLaplacian
from indicant.backends.ground import Ground, Transport
from indicant.backends.objectives import softmax, squared_error
from indicant.backends.predictive_coding import PredictiveCoding
from indicant.backends.protocol import Array, Batch, Learner, Objective, Report, Unsuited, require
from indicant.errors import InputError

_SPREAD, _DAMPING = 0.03, 0.1
_MAX_SYSTEM = 256
"""Rows times classes. A network's batch is cut to this, since the solve is cubic in it."""


@dataclass(frozen=True)
class Wasserstein:
    """For a model of a distribution that has a `jacobian`, or a layered network of classes.

    Args:
        ground: A Ground; a networkx graph; or the classes in order, also as "low<medium<high". By default, the model's
            own ground, or its classes if they are numbers.
        loss: "transport", the default for a distribution; or "own", the default for classes, to keep the objective.
        rank: If given, approximate the inverse Laplacian at this rank, and recalibrate every `recalibration` steps.
        predictive_coding: Deliver a network's step through local errors. That is ActPC-Geom.
    """

    ground: Any = None
    loss: str | None = None
    rate: float | None = None
    damping: float | None = None
    rank: int | None = None
    recalibration: int = 5
    predictive_coding: bool = False
    seed: int = 0

    def _ground(self, model: Any) -> Ground:
        given, labels = self.ground, getattr(model, "labels", ())
        if given is None and not hasattr(model, "ground"):
            try:
                places = sorted(map(float, labels))
                given = Ground.ordered(sorted(labels, key=float), np.diff(places) / np.diff(places).min())
            except ValueError:
                raise Unsuited(
                    "the backend wasserstein needs the classes' order: wasserstein:ground=low<medium<high"
                ) from None
        given = [name.strip() for name in given.split("<")] if isinstance(given, str) else given
        if isinstance(given, Sequence | np.ndarray):
            given = Ground.ordered(list(given))
        ground: Ground = (
            model.ground if given is None else given if isinstance(given, Ground) else Ground.from_graph(given)
        )
        return ground.for_labels(labels) if labels else ground

    def bind(self, model: Any, objective: Objective) -> Learner:
        if not (is_small := hasattr(model, "jacobian")) or self.predictive_coding:
            require(model, "layers", "wasserstein", "layers" if self.predictive_coding else "layers or a Jacobian")
        if objective is squared_error or not (is_small or model.labels):
            raise Unsuited(
                "the backend wasserstein cannot train on numeric outcomes: it needs a distribution over classes"
            )
        if self.rank is not None and not is_small:
            raise Unsuited("the approximated Laplacian is for a model of one distribution over many bins")
        if self.loss not in (None, "transport", "own"):
            raise InputError(f"the loss of the backend wasserstein is transport or own, not '{self.loss}'")
        ground = self._ground(model)
        loss = Transport(ground) if self.loss == "transport" or (self.loss is None and is_small) else objective
        return _ByParameters(self, model, loss, ground) if is_small else _ByOutputs(self, model, loss, ground)


class _ByParameters:
    """Few parameters: solve (JᵀL⁺J + λI) step = gradient."""

    def __init__(self, backend: Wasserstein, model: Any, objective: Objective, ground: Ground) -> None:
        self.model, self.objective, self._pace, self._last = model, objective, 1.0, np.inf
        self.rate, self.damping = backend.rate or 0.6, 1e-3 if backend.damping is None else backend.damping
        self.laplacian = (
            ApproximateLaplacian(ground, backend.rank, backend.recalibration, backend.seed) if backend.rank else ground
        )

    def step(self, batch: Batch) -> Report:
        model = self.model
        logits = model.forward(batch.inputs)
        loss, by_logits = self.objective(logits, batch.targets)
        if np.isfinite(loss):
            masses, by_parameters = softmax(logits)[0], model.jacobian()
            metric = self.laplacian.metric(masses, masses[:, None] * (by_parameters - masses @ by_parameters))
            self._pace = min(1, self._pace * (0.6 if loss > self._last else 1.1))  # it slows down where it overshoots
            self._last = loss
            step = (
                self._pace
                * self.rate
                * np.linalg.solve(metric + self.damping * np.eye(len(metric)), model.backward(by_logits))
            )
            model.parameters -= step / max(1, abs(step / model.reach).max())
        return Report(loss)


class _ByOutputs:
    """Many parameters: the same step is Jᵀ(JJᵀ + λL + 11ᵀ)⁻¹Lr, which needs no pseudo-inverse."""

    def __init__(self, backend: Wasserstein, model: Any, objective: Objective, ground: Ground) -> None:
        self.backend, self.model, self.objective, self.ground = backend, model, objective, ground
        self._incidence = ground.incidence.toarray()

    def _kernel(self, by_logits: Array) -> Array:
        """JJᵀ over rows and classes. A layer's part is the product of its inputs' and its errors' Gram matrices."""
        rows, classes, _ = by_logits.shape
        kernel, errors = np.zeros((classes, rows, classes, rows)), list(by_logits.swapaxes(0, 1).astype(np.float32))
        for layer in reversed(self.model.layers):
            sums, inputs = (
                np.vstack([layer.at_sums(error) for error in errors]),
                layer.inputs[:, : len(layer.matrix) - 1],
            )
            kernel += (sums @ sums.T).reshape(kernel.shape) * (inputs @ inputs.T + 1)[:, None]
            errors = [layer.feedback(error) for error in errors] if layer is not self.model.layers[0] else []
        return kernel.transpose(1, 0, 3, 2).reshape(rows * classes, -1)

    def step(self, batch: Batch) -> Report:
        backend, model, classes = self.backend, self.model, len(self.ground)
        rows = min(len(batch.inputs), max(1, _MAX_SYSTEM // classes))
        logits = model.forward(batch.inputs[:rows])
        loss, gradient = self.objective(logits.astype(float), batch.targets[:rows])
        if not np.isfinite(loss):
            return Report(loss)
        masses = softmax(logits.astype(float))
        by_logits = masses[:, :, None] * (np.eye(classes) - masses[:, None])
        # A sure network has next to no mass on most edges, and would never leave a mistake.
        weights = self.ground.conductances(masses + _SPREAD)
        laplacians = self._incidence.T @ (weights[:, :, None] * self._incidence)
        slopes = rows * gradient / (masses + _SPREAD)
        system = self._kernel(by_logits) + linalg.block_diag(
            *(rows * (backend.damping or _DAMPING) * laplacians + 1 / classes)
        )
        flows = np.linalg.solve(system, (laplacians @ slopes[:, :, None]).ravel()).reshape(rows, classes)
        error = (by_logits @ flows[:, :, None])[:, :, 0]
        if backend.predictive_coding:
            # Only its direction matters, and a small error keeps the states near their predictions.
            size = 10 * rows * abs(error).max() + 1e-30
            PredictiveCoding().local_slopes(model, logits, lambda outputs: error / size)
            step = model.gradient * size
        else:
            step = model.backward(error)
        penalty, by_penalty = model.penalty()
        step = (backend.rate or 5 * model.learning_rate) * (step + by_penalty)
        model.parameters -= step / max(1, float(np.linalg.norm(step)))
        return Report(loss + penalty)
