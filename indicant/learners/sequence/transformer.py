"""A causal transformer as a layered network (ActPC-Geom, section 8.1).

Each block is one layer. torch differentiates within a block, and no gradient of its passes to another.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import prod

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from indicant.backends.network import Layer, Network
from indicant.backends.protocol import Array

HEADS = 4


class TorchLayer(Layer):
    """`function(inputs, *weights)` as a layer. The backend's array holds the weights, whatever the device."""

    def __init__(self, function: Callable[..., Tensor], weights: Sequence[Array], device: torch.device) -> None:
        self.function, self.device, self.shapes = function, device, [weight.shape for weight in weights]
        self.matrix = np.concatenate([weight.ravel() for weight in weights]).astype(np.float32)

    def weights(self) -> list[Tensor]:
        parts = torch.split(torch.from_numpy(self.matrix).to(self.device), list(map(prod, self.shapes)))
        return [part.view(shape).detach() for part, shape in zip(parts, self.shapes, strict=True)]

    def forward(self, inputs: Array) -> Array:
        self._inputs = torch.from_numpy(inputs).to(self.device).requires_grad_(inputs.dtype.kind == "f")
        self._weights = [weight.requires_grad_() for weight in self.weights()]
        self._outputs = self.function(self._inputs, *self._weights)
        return self._outputs.numpy(force=True)

    def _slopes(self, by: Sequence[Tensor], error: Array) -> tuple[Tensor, ...]:
        return torch.autograd.grad(self._outputs, by, torch.from_numpy(error).to(self._outputs), retain_graph=True)

    def feedback(self, error: Array) -> Array:
        return self._slopes([self._inputs], error)[0].numpy(force=True)

    def learn(self, error: Array) -> None:
        self.slopes[:] = torch.cat([slope.ravel() for slope in self._slopes(self._weights, error)]).numpy(force=True)


def _normalised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def _block(states: Tensor, shift: Tensor, asking: Tensor, merging: Tensor, up: Tensor, down: Tensor) -> Tensor:
    """Positions are relative, so that a sequence may be longer than any that was learned.

    Each state is first mixed with the few before it, and each head's attention fades with distance at its own rate.
    """
    rows, length, _ = states.shape
    padded = functional.pad(_normalised(states), (0, 0, len(shift) - 1, 0))
    mixed = reduce(torch.add, (padded[:, i : i + length] * weight for i, weight in enumerate(shift)))
    query, key, value = (mixed @ asking).view(rows, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    places = torch.arange(length, device=states.device)
    distances = places[:, None] - places
    rates = 4.0 ** -torch.arange(1, HEADS + 1, device=states.device)
    fading = (-rates[:, None, None] * distances).masked_fill(distances < 0, -torch.inf)
    attended = functional.scaled_dot_product_attention(query, key, value, fading[None])
    states = states + attended.transpose(1, 2).reshape(states.shape) @ merging
    return states + functional.relu((_normalised(states) + mixed) @ up) @ down


def _first_block(tokens: Tensor, embeddings: Tensor, *weights: Tensor) -> Tensor:
    return _block(functional.embedding(tokens, embeddings), *weights)


def _readout(states: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
    return (_normalised(states) @ weights + biases).flatten(0, 1)


def transformer(
    vocabulary: int, width: int, blocks: int, generator: np.random.Generator, device: torch.device
) -> Network:
    """From tokens of shape (rows, length) to logits of shape (rows × length, vocabulary)."""
    layer = partial(TorchLayer, device=device)

    def matrix(inputs: int, outputs: int, gain: float = 1.0) -> Array:
        return generator.normal(0, gain / np.sqrt(inputs), (inputs, outputs))

    def block() -> list[Array]:
        sizes = (4, width), (width, 3 * width), (width, width, 0.5), (width, 2 * width), (2 * width, width, 0.5)
        return [matrix(*size) for size in sizes]

    first = layer(_first_block, [generator.normal(0, 0.5, (vocabulary, width)), *block()])
    last = layer(_readout, [matrix(width, vocabulary, 0.1), np.zeros(vocabulary)])
    return Network([first, *(layer(_block, block()) for _ in range(blocks - 1)), last])
