"""Estimators and agents that are built on forms and backends."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indicant.learners.distinction.classifier import DistinctionClassifier
    from indicant.learners.networks import PredictiveCodingClassifier
    from indicant.learners.rules import RuleList

_HOMES = {
    "DistinctionClassifier": "distinction.classifier",
    "PredictiveCodingClassifier": "networks",
    "RuleList": "rules",
}
__all__ = ["DistinctionClassifier", "PredictiveCodingClassifier", "RuleList"]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, and a saved model predicts without it."""
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
