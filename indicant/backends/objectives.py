"""The usual objectives."""

from __future__ import annotations

import numpy as np

from indicant.backends.protocol import Array


def log_softmax(logits: Array) -> Array:
    # Classes first: numpy is slow along a short last axis.
    shifted = np.ascontiguousarray(logits.T)
    shifted = shifted - shifted.max(0)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(0))).T


def softmax(logits: Array) -> Array:
    return np.asarray(np.exp(log_softmax(logits)))


def cross_entropy(logits: Array, targets: Array) -> tuple[float, Array]:
    """Targets are class numbers, or rows of probabilities."""
    logs, count = log_softmax(logits), len(logits)
    gradient = np.exp(logs)
    if targets.ndim == 2:
        return -float((targets * logs).sum()) / count, (gradient - targets) / count
    rows = np.arange(count)
    gradient[rows, targets] -= 1
    return -float(logs[rows, targets].sum(dtype=float)) / count, gradient / count


def reinforcement(logits: Array, rewards: Array) -> tuple[float, Array]:
    """For choices that were drawn from the outputs: `rewards` holds each row's reward at its choice, and 0
    elsewhere."""
    logs = log_softmax(logits)
    gradient = np.exp(logs) * rewards.sum(1, keepdims=True) - rewards
    return -float((rewards * logs).sum()) / len(logs), gradient / len(logs)


def squared_error(outputs: Array, targets: Array) -> tuple[float, Array]:
    """Half the squared distance."""
    errors = outputs - targets
    return float((errors**2).sum()) / (2 * len(errors)), errors / len(errors)
