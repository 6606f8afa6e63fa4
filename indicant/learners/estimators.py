"""What scikit-learn asks of an estimator, for tables with categories and missing cells."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from indicant.backends.protocol import Array
from indicant.errors import InputError
from indicant.learners.features import Features, as_table, is_polars_or_arrow
from indicant.tables.table import Table

MAX_CLASSES = 200


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes arrays, and tables of pandas, polars or Arrow. Named columns are found by name, in any order."""

    features_: Features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, reset: bool) -> Table:
        is_by_name = reset or hasattr(self, "feature_names_in_")
        if is_by_name and is_polars_or_arrow(X):
            X = as_table(X)
        names = [c.name for c in X.columns] if isinstance(X, Table) else list(getattr(X, "columns", [0]))
        if all(isinstance(name, str) for name in names) and is_by_name:
            table = as_table(X)
            if reset:
                if not table.columns or not len(table):
                    raise InputError(f"there is nothing to learn from {len(table)} rows of {len(names)} features")
                self.feature_names_in_, self.n_features_in_ = np.array(names, object), len(names)
            return table
        if (
            isinstance(X, list | tuple)
            and len(X)
            and isinstance(X[0], list | tuple)
            and any(isinstance(v, str) for v in X[0])
        ):
            X = np.array(X, object)
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        return as_table(array, () if reset else self.features_.names)

    def _learn_values(self, X: Any) -> Array:
        self.features_ = Features.of(table := self._table(X, reset=True))
        return self.features_.values(table)

    def _values(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.features_.values(self._table(X, reset=False))


def checked_labels(y: Any, rows: int) -> Array:
    if y is None:
        raise InputError("this estimator requires y to be passed, but the target y is None")
    if is_polars_or_arrow(y):
        y = np.asarray(y)
    is_nullable = not isinstance(getattr(y, "dtype", np.dtype(int)), np.dtype)  # these would turn into floats
    labels = column_or_1d(np.asarray(y.astype(object)) if is_nullable else y, warn=True)
    if len(labels) != rows:
        raise InputError(f"there are {rows:,} rows but {len(labels):,} labels: inconsistent numbers of samples")
    if labels.dtype == object:
        import pandas as pd

        if (missing := pd.isna(labels)).any():
            raise InputError(f"{missing.sum():,} labels are missing, the first in row {missing.argmax()}")
        labels = labels if all(isinstance(label, str) for label in labels) else np.array(labels.tolist())
    assert_all_finite(labels, input_name="y")
    if type_of_target(labels, raise_unknown=True) == "continuous":
        raise InputError("the target is continuous, and rules predict classes; cut it into classes first")
    return np.asarray(labels)


def checked_classes(labels: Any) -> Array:
    classes = np.unique(labels)
    if len(classes) < 2:
        raise InputError(f"the target has only one class, {classes.tolist()[0]!r}, so there is nothing to tell apart")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"the target has {len(classes):,} classes, and the limit is {MAX_CLASSES}; is it continuous?")
    return np.asarray(classes)


def class_numbers(classes: Array, labels: Array) -> Array:
    if not (known := np.isin(labels, classes)).all():
        raise InputError(f"the class {labels[~known].tolist()[0]!r} is new; give all as `classes` in the first call")
    return np.searchsorted(classes, labels)
