"""Rows as two-block hypervectors (ActPC-Geom, sections 6.3.4 and 7.3.3).

The similarity block holds a row's kernel-PCA coordinates. The compositional block is an MCR vector: its concepts'
vectors, weighted by membership and summed over a fixed random background. Without the background, a strong concept
would decide every component, and a weak one would leave no trace.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from indicant.errors import InputError
from indicant.hdc.space import Hypervector, Space

Floats = NDArray[Any]

METHODS = ("exact", "nystroem", "fourier")
MAX_EXACT_ROWS = 10_000
_EXACT_ROWS, _LANDMARKS, _FOURIER_FEATURES, _FITTED_ROWS = 4000, 1500, 4096, 10_000
_BACKGROUND, _REFINEMENTS, _CHUNK = 1.0, 12, 512


@dataclass(frozen=True, eq=False)
class Expanded:
    """One row or a batch. Binding and permutation act on the compositional block alone."""

    similarity: Floats
    composition: Hypervector

    def __len__(self) -> int:
        return len(self.similarity.reshape(-1, self.similarity.shape[-1]))

    def __getitem__(self, rows: Any) -> Expanded:
        return Expanded(self.similarity[rows], Hypervector(self.composition.space, self.composition.components[rows]))

    def __mul__(self, role: Hypervector | str) -> Expanded:
        return replace(self, composition=self.composition * role)

    def __truediv__(self, role: Hypervector | str) -> Expanded:
        return replace(self, composition=self.composition / role)

    def __rshift__(self, shifts: int) -> Expanded:
        return replace(self, composition=self.composition >> shifts)

    def __lshift__(self, shifts: int) -> Expanded:
        return self >> -shifts

    @property
    def directions(self) -> Floats:
        """The similarity block at unit length."""
        return np.asarray(self.similarity / np.maximum(np.linalg.norm(self.similarity, axis=-1, keepdims=True), 1e-12))

    def similarities(self, others: Expanded) -> Floats:
        """Cosines in the similarity block."""
        return np.asarray(self.directions @ others.directions.T)

    def most_like(self, row: Expanded, count: int = 5) -> list[tuple[int, float]]:
        """The positions of this batch's rows that are most like one row, with their cosines."""
        scores = self.similarities(row).ravel()
        return [(int(i), float(scores[i])) for i in np.argsort(-scores, kind="stable")[:count]]


class Expansion:
    """Fitted once, it embeds any rows. The kernel is Gaussian, with `gamma` 1 / (the inputs' total variance)
    by default.

    `method` is "exact", "nystroem" or "fourier"; by default exact up to 4,000 rows, and Nyström's above.
    """

    def __init__(
        self,
        concepts: Sequence[str],
        space: Space | None = None,
        components: int = 32,
        method: str | None = None,
        gamma: float | None = None,
    ) -> None:
        if method not in (None, *METHODS):
            raise InputError(f"the method must be one of {', '.join(METHODS)}; not {method!r}")
        self.concepts, self.space = list(concepts), space or Space()
        self.components, self.method, self.gamma = components, method, gamma
        self._vectors = self.space.symbols(self.concepts).phasors()
        # Fine-grained symbols make a background with many strengths, and the same one in every process.
        draws = Space(self.space.dim, 256, self.space.seed).symbols(f"\0background {i}" for i in range(4)).phasors()
        self._background = draws.sum(0) * (_BACKGROUND / 2)

    def fit(self, inputs: ArrayLike) -> Self:
        """From rows of standardised numbers."""
        from sklearn.decomposition import PCA, KernelPCA
        from sklearn.kernel_approximation import Nystroem, RBFSampler
        from sklearn.pipeline import make_pipeline

        rows, seed = np.asarray(inputs, float), self.space.seed % 2**32
        method = self.method or ("exact" if len(rows) <= _EXACT_ROWS else "nystroem")
        gamma, count = (
            self.gamma or 1 / max(float(rows.var(0).sum()), 1e-12),
            max(1, min(self.components, len(rows) - 1)),
        )
        if method == "exact":
            if len(rows) > MAX_EXACT_ROWS:
                raise InputError(f"exact kernel PCA takes up to {MAX_EXACT_ROWS:,} rows; use the method nystroem")
            self._projection = KernelPCA(count, kernel="rbf", gamma=gamma, random_state=seed).fit(rows)
            return self
        sample = rows[np.random.default_rng(seed).permutation(len(rows))[:_FITTED_ROWS]]
        kind, size = (
            (Nystroem, min(_LANDMARKS, len(sample))) if method == "nystroem" else (RBFSampler, _FOURIER_FEATURES)
        )
        steps = (
            kind(gamma=gamma, n_components=size, random_state=seed),
            PCA(count, svd_solver="randomized", random_state=seed),
        )
        self._projection = make_pipeline(*steps).fit(sample)
        return self

    def _composed(self, degrees: Floats) -> Hypervector:
        return self.space.from_phasors(degrees @ self._vectors + self._background)

    def embed(self, inputs: ArrayLike, memberships: ArrayLike) -> Expanded:
        rows, degrees = np.asarray(inputs, float), np.asarray(memberships)
        if degrees.shape != (len(rows), len(self.concepts)) or not len(rows):
            raise InputError(
                f"expected {len(self.concepts)} memberships for each of {len(rows):,} rows, not {degrees.shape}"
            )
        chunks = [slice(start, start + 8 * _CHUNK) for start in range(0, len(rows), 8 * _CHUNK)]
        similarity = np.vstack([self._projection.transform(rows[chunk]) for chunk in chunks]).astype(np.float32)
        return Expanded(
            similarity, Hypervector(self.space, np.vstack([self._composed(degrees[c]).components for c in chunks]))
        )

    def degrees(self, vectors: Expanded) -> Floats:
        """The memberships, from the compositional block alone: those that would be composed to the same vector."""
        components = self.space.vector(vectors.composition).components
        rows, basis = components.reshape(-1, self.space.dim), np.vstack([self._vectors, self._background])
        real = self.space.modulus == 2  # such a vector keeps only the signs of the real parts
        unmixing = np.linalg.pinv((basis.real.astype(complex) if real else basis).view(float))
        found = np.empty((len(rows), len(self.concepts)))
        for start in range(0, len(rows), _CHUNK):
            # Least squares gives the weights up to a factor, and the background's own weight gives the factor.
            weights = seen = Hypervector(self.space, rows[start : start + _CHUNK]).phasors().view(float) @ unmixing
            for _ in range(_REFINEMENTS):
                expected = self.space.from_phasors(weights @ basis).phasors().view(float) @ unmixing
                weights = weights + 0.7 * (seen - expected)
            found[start : start + _CHUNK] = (weights[:, :-1] / np.maximum(weights[:, -1:], 1e-9)).clip(0, 1)
        return found.reshape(*components.shape[:-1], len(self.concepts))

    def concepts_of(self, vector: Expanded, least: float = 0.5) -> dict[str, float]:
        """One row's concepts of at least this degree."""
        pairs = zip(self.concepts, self.degrees(vector).ravel().tolist(), strict=True)
        return {name: round(degree, 2) for name, degree in pairs if degree >= least}
