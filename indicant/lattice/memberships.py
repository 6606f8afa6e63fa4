"""The concept learner's network: fuzzy memberships, and a predictor that sees nothing else."""

from __future__ import annotations

from itertools import combinations

import numpy as np
from scipy.special import expit

from indicant.backends.network import Layer, Network
from indicant.backends.protocol import Array

_HIDDEN = 48
_ANCHOR = 0.05


class Memberships(Layer):
    """A logistic unit for each concept. The input's last columns are clamped concepts, which pass through.

    Noise in the sums makes a membership worth something only near 0 or 1, and a rising slope lets it get there.
    """

    def __init__(self, inputs: int, units: int, generator: np.random.Generator) -> None:
        super().__init__(inputs, units, generator, is_rectified=False)
        self.matrix *= 0.5
        self.generator, self.slope, self.noise = generator, 1.0, 0.0
        self.is_kept = np.ones(units, bool)

    def forward(self, inputs: Array) -> Array:
        self.inputs, width = inputs, len(self.matrix) - 1
        sums = self.slope * (inputs[:, :width] @ self.matrix[:-1] + self.matrix[-1])
        if self.noise:
            sums += self.noise * self.generator.standard_normal(sums.shape, np.float32)
        self.outputs = expit(sums) * self.is_kept
        return np.hstack([self.outputs, inputs[:, width:]])

    def at_sums(self, error: Array) -> Array:
        return np.asarray(error[:, : len(self.is_kept)] * self.outputs * (1 - self.outputs) * self.slope)


class Interactions(Layer):
    """Rectified units beside the centred memberships themselves. While it is shut, the predictor is linear."""

    is_open = False

    def forward(self, inputs: Array) -> Array:
        hidden = super().forward(2 * inputs - 1)
        hidden *= self.is_open
        return np.hstack([hidden, self.inputs])

    def at_sums(self, error: Array) -> Array:
        return super().at_sums(error[:, :_HIDDEN])

    def feedback(self, error: Array) -> Array:
        return np.asarray(2 * (super().feedback(error) + error[:, _HIDDEN:]))


class ConceptNetwork(Network):
    description = "the concept learner"

    def __init__(
        self, inputs: int, units: int, anchors: Array, clamped: int, outputs: int, generator: np.random.Generator
    ) -> None:
        """`anchors` has a plane for each of the first units, to which they are drawn."""
        self.units, self.middle = (
            Memberships(inputs, units, generator),
            Interactions(units + clamped, _HIDDEN, generator),
        )
        self.head = Layer(_HIDDEN + units + clamped, outputs, generator, is_rectified=False)
        self.head.matrix *= 0.1
        self.anchors, self.units.matrix[:, : anchors.shape[1]] = anchors, anchors
        self.lasso = self.sparsity = 0.0
        super().__init__([self.units, self.middle, self.head])

    def penalty(self) -> tuple[float, Array]:
        """A group lasso on all that leaves a unit, a lasso on what enters it, weight decay, and the anchors' pull."""
        slopes = self.decay * self.parameters
        value = float(slopes @ self.parameters) / 2
        units, middle, head = (
            part.reshape(layer.matrix.shape)
            for part, layer in zip(
                np.split(slopes, np.cumsum([layer.matrix.size for layer in self.layers[:2]])), self.layers, strict=True
            )
        )
        count, anchored = len(self.units.is_kept), self.anchors.shape[1]
        hidden, direct = self.middle.matrix[:count] * self.middle.is_open, self.head.matrix[_HIDDEN : _HIDDEN + count]
        norms = np.sqrt((hidden**2).sum(1) + (direct**2).sum(1) + 1e-6)[:, None]
        middle[:count] += self.lasso * hidden / norms
        head[_HIDDEN : _HIDDEN + count] += self.lasso * direct / norms
        units[:-1] += self.sparsity * np.sign(self.units.matrix[:-1])
        strays = self.units.matrix[:, :anchored] - self.anchors
        units[:, :anchored] += _ANCHOR * strays
        value += (
            self.lasso * norms.sum()
            + self.sparsity * abs(self.units.matrix[:-1]).sum()
            + _ANCHOR * (strays**2).sum() / 2
        )
        return float(value), slopes

    def drop(self, kept: Array, means: Array) -> None:
        """Switch units off. The biases take over their mean effect."""
        for unit in np.flatnonzero(self.units.is_kept & ~kept):
            for matrix, row in ((self.middle.matrix, unit), (self.head.matrix, _HIDDEN + unit)):
                matrix[-1] += (2 * means[unit] - 1) * matrix[row]
                matrix[row] = 0
        self.units.is_kept &= kept


def worthwhile(bits: Array, targets: Array, is_kept: Array, is_core: Array, most: int, least_gain: float) -> Array:
    """Backward elimination: drop the unit that a quadratic model of the thresholded units misses least.

    The quadratic terms matter. Without them, a unit that mimics the conjunction of two others would look needed.
    """
    terms = [(), *((i,) for i in np.flatnonzero(is_kept)), *combinations(np.flatnonzero(is_kept), 2)]
    design = np.column_stack([(bits[:, list(term)] - 0.5).prod(1) for term in terms]).astype(float)
    gram, moments = design.T @ design + 1e-3 * np.eye(len(terms)), design.T @ (targets - targets.mean(0))
    total, is_kept = float(((targets - targets.mean(0)) ** 2).sum()), is_kept.copy()

    def unexplained(kept: Array) -> float:
        used = [i for i, term in enumerate(terms) if kept[list(term)].all()]
        return 1 - float((moments[used] * np.linalg.solve(gram[np.ix_(used, used)], moments[used])).sum()) / total

    while len(free := np.flatnonzero(is_kept & ~is_core)):
        harm, unit = min((unexplained(is_kept & (np.arange(len(is_kept)) != unit)), unit) for unit in free)
        if harm - unexplained(is_kept) >= least_gain and is_kept.sum() <= most:
            break
        is_kept[unit] = False
    return is_kept
