"""A lateral Hopfield memory of what came next (ActPC-Geom, section 9.2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from indicant.backends.protocol import Array
from indicant.hopfield import settle

CAPACITY = 4096
_BETA, _STEPS, _RIDGE = 40.0, 2, 0.001
_NO_MATCH = 0.71
"""A cue is a pattern too, at this strength, so that one which resembles no other settles on itself."""
_TRUST = 0.75  # a context may have other followers than the one that was seen
_USUAL_TOKENS = 5000

Context = tuple[int, ...]


class Memory:
    """A pattern is the network's state after a context, with the token that followed.

    States drift as the network learns, so the contexts are kept, and `refresh` reads them again.
    """

    def __init__(self, width: int) -> None:
        self.followers: dict[Context, int] = {}
        self.is_stale = True
        self._mean, self._covariance, self._seen = np.zeros(width), np.zeros((width, width)), 0

    def __len__(self) -> int:
        return len(self.followers)

    def notice(self, states: Array) -> None:
        """Keep track of what is usual. Raw states all resemble each other; whitened ones do not."""
        self._seen += len(states)
        share = max(len(states) / self._seen, min(len(states) / _USUAL_TOKENS, 1))
        self._mean += share * (states.mean(0) - self._mean)
        centred = states - self._mean.astype(states.dtype)
        self._covariance += share * (centred.T @ centred / len(states) - self._covariance)
        self.is_stale = True

    def write(self, context: Context, token: int) -> None:
        """The newest follower of a context stands. When the memory is full, the oldest pattern goes."""
        self.followers.pop(context, None)
        self.followers[context], self.is_stale = token, True
        if len(self) > CAPACITY:
            del self.followers[next(iter(self.followers))]

    def refresh(self, states_after: Callable[[Sequence[Context]], Array]) -> None:
        variances, axes = np.linalg.eigh(self._covariance)
        self._whitening = axes / np.sqrt(variances + _RIDGE * variances.mean() + 1e-12)
        self._keys, self.is_stale = self._whitened(states_after(list(self.followers))), False

    def _whitened(self, states: Array) -> Array:
        return _unit((states - self._mean) @ self._whitening)

    def recall(self, states: Array, probabilities: Array) -> Array:
        """Blend what is remembered into the network's predictions. A state that matches nothing stays as it is."""
        cues = self._whitened(states)

        def similarities(current: Array) -> Array:
            return np.column_stack([current @ self._keys.T, _NO_MATCH * (current * cues).sum(1)])

        def blend(shares: Array) -> Array:
            return _unit(shares[:, :-1] @ self._keys + shares[:, -1:] * cues)

        _, shares = settle(cues, similarities, blend, _BETA, _STEPS)
        recalled = _TRUST * shares[:, :-1]
        blended = (1 - recalled.sum(1, keepdims=True)) * probabilities
        np.add.at(blended.T, list(self.followers.values()), recalled.T)
        return np.asarray(blended)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))
