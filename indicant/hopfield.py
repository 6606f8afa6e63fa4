"""The attractor dynamics of a modern Hopfield network (Ramsauer and others), whatever its patterns are made of."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

State = TypeVar("State")


def settle(
    state: State,
    similarities: Callable[[State], NDArray[Any]],
    blend: Callable[[NDArray[Any]], State],
    beta: float,
    steps: int,
) -> tuple[State, NDArray[Any]]:
    """Move a state to the blend of the patterns that it resembles, until it stays. Returns it, and the
    patterns' shares.

    A high `beta` settles on one pattern, and a low one on a blend of those that are alike.
    """
    shares = np.empty(0)
    for _ in range(steps):
        scores = similarities(state)
        weights = np.exp(beta * (scores - scores.max(-1, keepdims=True)))
        shares, previous = weights / weights.sum(-1, keepdims=True), shares
        if np.array_equal(shares, previous):
            break
        state = blend(shares)
    return state, shares
