"""A mixture of Gaussians on bins: the smallest model for which geometry matters."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from indicant.backends import Backend, Batch, Model, resolve
from indicant.backends.ground import Ground, Transport
from indicant.backends.objectives import softmax
from indicant.backends.protocol import Array, Checked
from indicant.runtime.progress import Progress


class BinnedMixture(Model):
    """Its parameters are the means, the logarithms of the widths, and the logits of the shares. It takes no inputs."""

    description = "a mixture"
    step_size, learning_rate = 0.05, 0.1

    def __init__(self, centres: ArrayLike, means: ArrayLike, widths: ArrayLike = 0.5) -> None:
        self.centres, start = np.asarray(centres, float), np.asarray(means, float)
        self.ground = Ground.bins(self.centres)
        self.parameters = np.concatenate([start, np.log(np.broadcast_to(widths, len(start))), np.zeros(len(start))])
        self.reach = np.repeat([np.inf, 0.5, 0.5], len(start))
        """How far each parameter may move in one step of a second-order backend, before the model bends away."""

    def forward(self, inputs: Array | None = None) -> Array:
        means, logs, shares = self.parameters.reshape(3, -1, 1)
        self._distances, self._widths = (self.centres - means) / np.exp(logs), np.exp(logs)
        parts = shares - logs - self._distances**2 / 2
        total = np.logaddexp.reduce(parts, 0)
        self._owners = np.exp(parts - total)
        return np.asarray(total[None])

    def jacobian(self) -> Array:
        """Of the last logits by the parameters: of shape (bins, parameters)."""
        owners, distances = self._owners, self._distances
        return np.vstack([owners * distances / self._widths, owners * (distances**2 - 1), owners]).T

    def backward(self, gradient: Array) -> Array:
        return np.asarray(gradient[0] @ self.jacobian())

    @property
    def masses(self) -> Array:
        return np.asarray(softmax(self.forward())[0])

    def fit(
        self,
        histogram: ArrayLike,
        backend: str | Backend = "wasserstein",
        tolerance: float = 0.02,
        steps: int = 200,
        progress: Progress | None = None,
    ) -> list[float]:
        """Descend the transport loss until W1 to the histogram is within the tolerance. Returns W1 at each step."""
        goal = np.asarray(histogram, float) / np.sum(histogram)
        learner, batch = Checked(resolve(backend), self, Transport(self.ground)), Batch(np.empty((1, 0)), goal[None])
        distances = [self.ground.transport(self.masses, goal)[0]]
        while not distances[-1] < tolerance and len(distances) <= steps:
            learner.step(batch)
            distances.append(self.ground.transport(self.masses, goal)[0])
            if progress:
                progress("fitting", len(distances), steps)
        return distances
