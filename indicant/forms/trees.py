"""A fitted scikit-learn decision tree as forms."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from indicant.errors import InputError
from indicant.forms.conditions import Comparison, Constant
from indicant.forms.form import MARK, VOID, Form, atom, call, conjunction


def class_forms(tree: Any, feature_names: Sequence[str] | None, class_names: Sequence[str] | None) -> dict[str, Form]:
    """For each class, the paths that end in it."""
    if not hasattr(tree, "tree_") or not hasattr(tree, "classes_") or tree.n_outputs_ != 1:
        raise InputError("expected a fitted DecisionTreeClassifier with one output")
    if feature_names is None:
        feature_names = getattr(tree, "feature_names_in_", [f"x{i}" for i in range(tree.n_features_in_)])
    features = list(map(str, feature_names))
    if class_names is None:
        # A rule and a variable cannot have one name, and a bare number would need backticks.
        class_names = [c if isinstance(c, str) and c and c not in features else f"class_{c}" for c in tree.classes_]
    classes = list(map(str, class_names))
    for kind, names, count in (("feature", features, tree.n_features_in_), ("class", classes, len(tree.classes_))):
        if len(set(names)) != count or len(names) != count:
            raise InputError(f"the tree needs {count} distinct {kind} names")
    nodes = tree.tree_
    paths: list[list[Form]] = [[] for _ in classes]
    stack: list[tuple[int, tuple[Form, ...]]] = [(0, ())]
    while stack:
        node, path = stack.pop()
        if nodes.children_left[node] < 0:
            paths[nodes.value[node, 0].argmax()].append(conjunction(path))
            continue
        left, right = _sides(features[nodes.feature[node]], float(nodes.threshold[node]))
        stack += [(nodes.children_right[node], (*path, right)), (nodes.children_left[node], (*path, left))]
    return dict(zip(classes, map(call, paths), strict=True))


def _sides(feature: str, threshold: float) -> tuple[Form, Form]:
    """The tests for the left and the right branch.

    A tree rounds a value to float32 before it compares. So the true boundary is the midpoint between the last float32
    that goes left and the next one, and the midpoint itself goes where it rounds to.
    """
    import numpy as np

    if threshold == np.inf:  # this node only sets missing values apart
        return MARK, VOID
    last = np.float32(threshold)
    if float(last) > threshold:
        last = np.nextafter(last, np.float32(-np.inf))
    middle = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    bound = Constant(Decimal(repr(middle)), repr(middle))
    left = Comparison(feature, "<=" if np.float32(middle) == last else "<", (bound,))
    return atom(left), atom(left.negated())
