"""Networks as a list of layers, each of which knows only its own input and output."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indicant.backends.protocol import Array, Model


class Layer:
    """An affine map, rectified unless it is the last. Its arrays become views of its network's."""

    def __init__(self, inputs: int, outputs: int, generator: np.random.Generator, is_rectified: bool = True) -> None:
        spread = np.sqrt((2 if is_rectified else 1) / max(inputs, 1))
        self.matrix = np.vstack([generator.normal(0, spread, (inputs, outputs)), np.zeros(outputs)]).astype(np.float32)
        """The weights, and the biases as a last row."""
        self.slopes, self.is_rectified = np.zeros_like(self.matrix), is_rectified

    def forward(self, inputs: Array) -> Array:
        self.inputs, self.outputs = inputs, inputs @ self.matrix[:-1] + self.matrix[-1]
        return np.asarray(np.maximum(self.outputs, 0, out=self.outputs) if self.is_rectified else self.outputs)

    def at_sums(self, error: Array) -> Array:
        """An error at its outputs, as one at its weighted sums."""
        return np.asarray(error * (self.outputs > 0)) if self.is_rectified else error

    def feedback(self, error: Array) -> Array:
        """What an error at its outputs asks of its inputs."""
        return np.asarray(self.at_sums(error) @ self.matrix[:-1].T)

    def learn(self, error: Array) -> None:
        """Set `slopes` to what an error at its outputs asks of its weights."""
        self.slopes[:-1] = self.inputs[:, : len(self.matrix) - 1].T @ (sums := self.at_sums(error))
        self.slopes[-1] = sums.sum(0)


class Network(Model):
    description = "a layered network"
    step_size, learning_rate = 0.003, 0.1
    labels: Sequence[object] = ()
    """The classes that its outputs stand for, if they do."""

    def __init__(self, layers: Sequence[Layer], decay: float = 0.0) -> None:
        self.layers, self.decay = list(layers), decay
        self._share(np.concatenate([layer.matrix.ravel() for layer in layers]))

    def _share(self, parameters: Array) -> None:
        self.parameters, self.gradient, start = parameters, np.zeros_like(parameters), 0
        for layer in self.layers:
            part, shape = slice(start, start := start + layer.matrix.size), layer.matrix.shape
            layer.matrix, layer.slopes = self.parameters[part].reshape(shape), self.gradient[part].reshape(shape)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._share(np.array(self.parameters))  # a copy's layers must be views of the copy

    @classmethod
    def dense(cls, sizes: Sequence[int], generator: np.random.Generator, decay: float = 0.0) -> Network:
        return cls([Layer(a, b, generator, i < len(sizes) - 2) for i, (a, b) in enumerate(pairwise(sizes))], decay)

    def forward(self, inputs: Array) -> Array:
        self.states = []
        """What each layer but the last has passed on."""
        for layer in self.layers:
            self.states.append(inputs := layer.forward(inputs))
        return self.states.pop()

    def backward(self, gradient: Array) -> Array:
        gradient = gradient.astype(self.parameters.dtype, copy=False)
        for layer in self.layers[:0:-1]:
            layer.learn(gradient)
            gradient = layer.feedback(gradient)
        self.layers[0].learn(gradient)
        return self.gradient.copy()

    def penalty(self) -> tuple[float, Array | float]:
        return (
            (self.decay * float(self.parameters @ self.parameters) / 2, self.decay * self.parameters)
            if self.decay
            else (0.0, 0.0)
        )
