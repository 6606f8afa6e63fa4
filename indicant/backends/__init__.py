"""Numeric update rules behind one protocol. They know nothing of forms or lattices."""

from indicant.backends.gradient import SGD, Adam, Fisher, GradientRule
from indicant.backends.objectives import cross_entropy, squared_error
from indicant.backends.protocol import (
    Backend,
    Batch,
    Diverged,
    Learner,
    Model,
    Objective,
    Report,
    Unsuited,
    loss_and_gradient,
    require,
)
from indicant.backends.registry import available, resolve

__all__ = [
    "SGD",
    "Adam",
    "Backend",
    "Batch",
    "Diverged",
    "Fisher",
    "GradientRule",
    "Learner",
    "Model",
    "Objective",
    "Report",
    "Unsuited",
    "available",
    "cross_entropy",
    "loss_and_gradient",
    "require",
    "resolve",
    "squared_error",
]
