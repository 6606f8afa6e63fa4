"""The replay window, and the search in it for the atom that gains most."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from indicant.backends.protocol import Array
from indicant.learners.distinction.atoms import Atom, Condition, Halfspace, Membership, NullTest, between
from indicant.learners.distinction.cuts import MISSING_BIN, best_cuts
from indicant.learners.distinction.prices import Prices
from indicant.learners.features import Features

_BINS = 128
_BLUR, _RIDGE, _CLEAR_GAIN = 1.0, 0.75, 1.0
_DIRECTION_ROWS = 4000
_DIRECTION_RIDGE, _DIRECTION_STEPS = 1.0, 3


class Criterion(NamedTuple):
    """The splitting criterion: what a set of rows would gain. See `best_cuts`."""

    slopes: Array
    totals: Array
    prices: Prices

    @classmethod
    def for_sum(cls, benefits: Array, prices: Prices) -> Criterion:
        return cls(np.column_stack([benefits, benefits]).astype(np.float32), np.empty(0), prices)


class Found(NamedTuple):
    gain: float
    """Less the atom's price."""
    atom: Atom


def _binned(values: Array) -> tuple[Array, int]:
    """Equal values share a bin, and bins hold about equally many rows."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    edges = ordered[1:][ordered[1:] != ordered[:-1]]
    if len(edges) >= _BINS:
        edges = np.unique(
            np.append(
                ordered[np.arange(1, _BINS // 2) * len(ordered) // (_BINS // 2)],
                edges[:: len(edges) // (_BINS // 2) + 1],
            )
        )
    return np.where(values == values, np.searchsorted(edges, values, "right"), MISSING_BIN).astype(np.uint8), len(
        edges
    ) + 1


class Window:
    def __init__(self, features: Features, values: Array, labels: Array) -> None:
        self.features, self.values, self.labels = features, np.asfortranarray(values), labels
        self._is_category = np.array([feature.kind == "category" for feature in features.features])
        self._bins, self._counts = np.empty(values.shape, np.uint8), np.empty(len(features), np.int64)
        for i, (feature, column) in enumerate(zip(features.features, self.values.T, strict=True)):
            if feature.kind == "category":
                self._bins[:, i], self._counts[i] = np.where(column >= 0, column, MISSING_BIN), len(feature.labels)
            else:
                self._bins[:, i], self._counts[i] = _binned(column)
        # A sum is false where any of its cells is missing, so only columns that are mostly there are summed.
        present = (self.values == self.values).sum(0) / max(len(labels), 1)
        self._summed = np.flatnonzero(
            [f.kind == "number" for f in features.features] & (self._counts > 1) & (present > 0.8)
        )
        numbers = self.values[:, self._summed]
        means, self._scales = (np.array([of(column) for column in numbers.T]) for of in (np.nanmean, np.nanstd))
        self._standard = np.nan_to_num((numbers - means) / self._scales).clip(-4, 4).astype(np.float32, order="C")
        self._is_whole = ~(np.nan_to_num(self.values) % 1).any(0)
        self._truths: dict[Atom, Array] = {}
        # Whether a cell is missing is searched as one more column, of two bins. A column of ticks says so already.
        is_tick = self._is_category & (self._counts == 1)
        self._nullable = np.flatnonzero((present > 0) & (present < 1) & ~is_tick)
        self._bins = np.hstack([self._bins, np.isnan(values[:, self._nullable]).astype(np.uint8, order="C")])
        self._counts = np.append(self._counts, np.full(len(self._nullable), 2))
        self._is_category = np.append(self._is_category, np.zeros(len(self._nullable), bool))

    def __len__(self) -> int:
        return len(self.labels)

    def holds(self, condition: Condition) -> Array:
        truths = np.ones(len(self), bool)
        if len(self._truths) > 2000:
            self._truths.clear()
        for atom in condition:
            if atom not in self._truths:
                self._truths[atom] = atom.holds(self.values)
            truths &= self._truths[atom]
        return truths

    def cuts(self, rows: Array, criterion: Criterion, count: int) -> list[Found]:
        """The best atoms of one feature, to keep some of these rows."""
        gains, cuts, orders = _best_cuts(self._bins, self._counts, self._is_category, rows, criterion)
        self._drop_disguised_null_tests(gains, criterion.prices.mention)
        found = []
        for flat in np.argsort(-gains.ravel(), kind="stable")[:count].tolist():
            feature, side = divmod(flat, 2)
            if gains[feature, side] == -np.inf:
                break
            order, cut = orders[feature][orders[feature] >= 0].tolist(), cuts[feature, side]
            atom: Atom
            if feature >= len(self.features):
                atom = NullTest((int(self._nullable[feature - len(self.features)]),), bool(side))
            elif self._is_category[feature]:
                inside = sorted(order[cut:] if side else order[:cut])
                others = [code for code in range(self._counts[feature]) if code not in inside]
                is_among = len(inside) <= len(others) or not others
                atom = Membership((feature,), tuple(inside if is_among else others), is_among)
            else:
                bound = _bound(
                    self.values[rows, feature], self._bins[rows, feature], order[cut], self._is_whole[feature]
                )
                atom = Halfspace((feature,), (1,), bound, bool(side))
                if not len(criterion.totals):
                    near = rows[((bins := self._bins[rows, feature]) == order[cut - 1]) | (bins == order[cut])]
                    gain, atom = _sharpened(atom, self.values[near, feature], criterion.slopes[near, 0])
                    gains[feature, side] += gain
            found.append(Found(gains[feature, side] - criterion.prices.mention, atom))
        return found

    def _drop_disguised_null_tests(self, gains: Array, price: float) -> None:
        """Every cut also drops the missing cells. If that is most of its gain, its bound must be worth a mention."""
        own, of_presence = gains[self._nullable], gains[len(self.features) :, :1]
        is_disguised = (own < 2 * of_presence) & (own < of_presence + price)
        gains[self._nullable] = np.where(is_disguised, -np.inf, own)

    def slanted(
        self, rows: Array, criterion: Criterion, benefits: Array, most: int, start: Atom | None = None
    ) -> list[Found]:
        """Atoms of several features, which part the rows that gain from those that lose. `start` gives the first."""
        if most < 2 or len(self._summed) < 2 or len(rows) < 8:
            return []
        sample = rows[:: len(rows) // _DIRECTION_ROWS + 1]
        given = [
            int(i) for feature in (start.features if start else ()) for i in np.flatnonzero(self._summed == feature)
        ]
        found = []
        for columns, direction in _directions(self._standard[sample], benefits[sample], most, given):
            order = np.argsort(-abs(direction), kind="stable")
            raw = (direction / self._scales[columns])[order]
            if not raw.all():
                continue
            features = tuple(self._summed[columns][order].tolist())
            weights = tuple(float(f"{weight:.2g}") for weight in raw / raw[0])
            sums = (self.values[np.ix_(rows, features)] * weights).sum(1)
            bins, count = _binned(sums)
            whole = np.zeros((len(self), 1), np.uint8)
            whole[rows, 0] = bins
            gains, cuts, orders = _best_cuts(whole, np.array([count]), np.zeros(1, bool), rows, criterion)
            if gains[0, side := int(gains.argmax())] > -np.inf:
                atom = Halfspace(features, weights, _bound(sums, bins, orders[0, cuts[0, side]], False), bool(side))
                found.append(Found(gains[0, side] - criterion.prices.mention * len(features), atom))
        return found


def _best_cuts(
    bins: Array, counts: Array, is_category: Array, rows: Array, criterion: Criterion
) -> tuple[Array, Array, Array]:
    mention, vote = criterion.prices[:2]
    value = mention * (Membership((0,), (0, 1), True).size - 1)
    return best_cuts(
        bins, counts, is_category, rows, criterion.slopes, criterion.totals, np.array([_RIDGE, vote, value, _BLUR])
    )


def _bound(values: Array, bins: Array, first_above: int, is_whole: bool) -> float:
    low, high = float(values[bins < first_above].max()), float(values[bins == first_above].min())
    return (low + high) // 2 + 1 if is_whole and high - low < 4 else between(low, high)


def _sharpened(atom: Halfspace, values: Array, benefits: Array) -> tuple[float, Halfspace]:
    """The best bound among the values of the two bins beside it, if that is clearly better; and what it gains."""
    order = np.argsort(values)
    values, under = values[order], np.cumsum(benefits[order]) * (-1 if atom.is_above else 1)
    gains = np.where(values[1:] > values[:-1], under[:-1] - under[np.searchsorted(values, atom.bound) - 1], 0)
    if gains[best := int(gains.argmax())] < _CLEAR_GAIN:
        return 0.0, atom
    return float(gains[best]), atom._replace(bound=between(float(values[best]), float(values[best + 1])))


def _directions(inputs: Array, benefits: Array, most: int, given: list[int]) -> list[tuple[list[int], Array]]:
    """Logistic regressions of the benefits' signs, weighted by their sizes, as features are added one at a time."""
    targets, weights = benefits > 0, abs(benefits)
    if targets.all() or not targets.any() or not weights[~targets].any():
        return []
    weights = weights * (weights.sum() / (weights @ weights))  # so that they add up to their effective number
    columns, found = list(given[:most]), []
    coefficients = np.zeros(len(columns) + 1)
    while True:
        design = np.column_stack([np.ones(len(inputs)), inputs[:, columns]])
        ridge = _DIRECTION_RIDGE * np.diag([1e-3, *[1] * len(columns)])
        for _ in range(_DIRECTION_STEPS if len(columns) > 1 else 2):
            chances = expit(design @ coefficients)
            curved = design * (weights * chances * (1 - chances))[:, None]
            hessian = curved.T @ design + ridge
            coefficients += np.linalg.solve(hessian, design.T @ (weights * (targets - chances)) - ridge @ coefficients)
        if len(columns) > 1:
            found.append((list(columns), coefficients[1:].copy()))
        if len(columns) >= min(most, inputs.shape[1]):
            return found
        # The score test of each further feature.
        products = (
            np.column_stack([weights * (targets - expit(design @ coefficients)), curved]).astype(np.float32).T @ inputs
        )
        left = curved[:, 0].astype(np.float32) @ (inputs * inputs) - (
            products[1:] * np.linalg.solve(hessian, products[1:])
        ).sum(0)
        scores = products[0] ** 2 / (np.maximum(left, 0) + _DIRECTION_RIDGE)
        scores[columns] = -1
        columns.append(int(scores.argmax()))
        coefficients = np.append(coefficients, 0)
