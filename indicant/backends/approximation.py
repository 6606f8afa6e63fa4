"""The approximated inverse Laplacian (ActPC-Geom, section 4).

L⁺ ≈ ΦCCᵀΦᵀ, where Φ holds the ground's smoothest modes and C is a small factor. Kernel PCA under a Wasserstein kernel
gives each distribution a short code. A network predicts the code from the distribution, and a linear map decodes it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from indicant.backends.gradient import Adam
from indicant.backends.ground import Ground
from indicant.backends.network import Network
from indicant.backends.objectives import squared_error
from indicant.backends.protocol import Array, Batch
from indicant.errors import InputError

_SAMPLES, _WARM_UP, _CODE, _TRAINING_STEPS, _PROJECTIONS = 200, 4, 12, 300, 3
_FLOOR = 0.02
"""The share of mass that is spread evenly, which keeps the factor from exploding where a distribution is empty."""


class ApproximateLaplacian:
    def __init__(self, ground: Ground, rank: int = 16, recalibration: int = 5, seed: int = 0) -> None:
        if not 1 <= rank < len(ground) - 2 or recalibration < 1:
            raise InputError(f"the rank must be from 1 to {len(ground) - 3}, and recalibration at least 1")
        self.ground, self.recalibration, self._generator = ground, recalibration, np.random.default_rng(seed)
        even = sparse.csc_array(ground.laplacian(np.ones(len(ground))))
        shift, start = -1e-9 * even.diagonal().mean(), self._generator.random(len(ground))
        values, modes = sparse.linalg.eigsh(even, rank + 1, sigma=shift, v0=start)
        self._modes = np.ascontiguousarray(modes[:, np.argsort(values)[1:]].T)
        self._short_modes = np.ascontiguousarray(self._modes.T, np.float32)
        self._differences = ground.incidence @ self._modes.T
        self._samples: deque[tuple[Array, Array]] = deque(maxlen=_SAMPLES)
        self._calls = 0

    def factor(self, masses: Array) -> Array:
        """The true low-rank factor. It is the symmetric root, which unlike eigenvectors varies smoothly."""
        weights = self.ground.conductances(masses + _FLOOR / len(masses))
        values, vectors = np.linalg.eigh(self._differences.T @ (weights[:, None] * self._differences))
        return np.asarray(vectors / np.sqrt(values) @ vectors.T)

    def _distances(self, masses: Array) -> Array:
        """W1 between each two: exact on a line, and otherwise sliced along the smoothest modes."""
        from scipy.spatial.distance import cdist

        lines = [np.append(0, np.cumsum(self.ground.lengths))] if self.ground.is_line else self._modes[:_PROJECTIONS]
        sums = [np.cumsum(masses[:, np.argsort(line)], 1)[:, :-1] * np.diff(np.sort(line)) for line in lines]
        return np.asarray(cdist(np.hstack(sums), np.hstack(sums), "cityblock"))

    def fit(self, distributions: Iterable[Array] = ()) -> None:
        """Add some distributions to those that have been met, and learn from them all."""
        from sklearn.decomposition import KernelPCA

        self._samples.extend((masses, self.factor(masses)) for masses in distributions)
        masses, factors = map(np.array, zip(*self._samples, strict=True))
        apart = self._distances(masses)
        codes = KernelPCA(min(_CODE, len(masses) - 1), kernel="precomputed", eigen_solver="dense").fit_transform(
            np.exp(-apart / (2 * apart.mean() + 1e-300))
        )
        features = masses @ self._modes.T
        self._centre, self._scale = features.mean(0), features.std(0).mean() + 1e-12
        self._network = Network.dense([len(self._modes), 48, codes.shape[1]], self._generator)
        learner = Adam(0.01).bind(self._network, squared_error)
        batch = Batch(((features - self._centre) / self._scale).astype(np.float32), codes / (codes.std() + 1e-12))
        for _ in range(_TRAINING_STEPS):
            learner.step(batch)
        design = np.column_stack([self._network.forward(batch.inputs), np.ones(len(masses))])
        gram = design.T @ design + 1e-3 * np.eye(design.shape[1])
        self._decoder = np.linalg.solve(gram, design.T @ factors.reshape(len(masses), -1))

    def predicted(self, masses: Array, jacobian: Array) -> Array:
        """JᵀL⁺J, by the network alone."""
        both = np.empty((1 + jacobian.shape[1], len(masses)), np.float32)  # one pass over the modes serves both
        both[0], both[1:] = masses, jacobian.T
        smooth = both @ self._short_modes
        code = self._network.forward(((smooth[0] - self._centre) / self._scale)[None])[0]
        factor = (code @ self._decoder[:-1] + self._decoder[-1]).reshape(len(self._modes), -1)
        whitened = factor @ smooth[1:].T
        return np.asarray(whitened.T @ whitened)

    def metric(self, masses: Array, jacobian: Array) -> Array:
        """As `Ground.metric`. The first calls, and then one in `recalibration`, compute the true factor and
        learn it."""
        self._calls += 1
        if len(self._samples) >= _WARM_UP and self._calls % self.recalibration:
            return self.predicted(masses, jacobian)
        self._samples.append((masses, factor := self.factor(masses)))
        if len(self._samples) >= _WARM_UP:
            self.fit()
        whitened = factor @ (self._modes @ jacobian)
        return np.asarray(whitened.T @ whitened)
