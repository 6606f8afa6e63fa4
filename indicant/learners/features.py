"""The columns that a learner reads, and their values as one matrix."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.errors import InputError, Place
from indicant.storage.columns import Column
from indicant.storage.features import Numbers, categories, category_key, interpret
from indicant.storage.spellings import MISSING
from indicant.storage.table import Table, read_table

MAX_CATEGORIES = 250
"""Of a column. Rarer ones are treated as values that were never seen."""
UNSEEN = -1.0
_TRUTH_WORDS = {"true", "false", "yes", "no"}
_LARGEST = 1e150


class Feature(NamedTuple):
    name: str
    kind: str
    """number, date, truth or category; or empty, until a value has been seen."""
    labels: tuple[str, ...] = ()


def _feature(column: Column, known: Feature | None) -> Feature:
    """A known feature keeps its kind, and the numbers of its labels."""
    name = " ".join(column.name.split()) if "\n" in column.name else column.name
    if known and known.kind == "empty":
        name, known = known.name, None
    if known and known.kind != "category":
        return known
    if not known:
        words = {text.strip().lower() for text in column.texts[:12]} - MISSING
        if column.declared == "truth" or (
            not column.declared and words and words <= _TRUTH_WORDS and len(column.texts) < 12
        ):
            return Feature(name, "truth")
        if isinstance(held := interpret(column), Numbers):
            present = held.values[~np.isnan(held.values)]
            is_tick = 1 < len(present) < len(held.values) and (present == 1).all()  # ones and blanks
            if len(present) and not is_tick:
                return Feature(name, "date" if held.are_days else "number")
    # Spellings stay apart, as they do when the exported rules are evaluated.
    labels, codes = categories(column, str)
    old, counts = known.labels if known else (), np.bincount(codes[codes >= 0], minlength=len(labels))
    fresh = sorted((-count, label) for count, label in zip(counts, labels, strict=True) if count and label not in old)
    labels = [*old, *(label for _, label in fresh)][:MAX_CATEGORIES]
    return Feature(known.name if known else name, "category" if labels else "empty", tuple(labels))


def as_table(source: Any, names: Sequence[str] = ()) -> Table:
    """An array's columns are called x0, x1 and so on, unless they have names already."""
    if (
        len(names) == len(headings := getattr(source, "columns", ()))
        and all(isinstance(h, Integral) for h in headings)
        and len(names)
    ):
        source = source.to_numpy()
    if isinstance(source, np.ndarray):
        import pandas as pd

        source = pd.DataFrame(source, columns=list(names) or [f"x{i}" for i in range(source.shape[1])]).infer_objects()
    return read_table(source, names if isinstance(source, str | os.PathLike) else ())


@dataclass(frozen=True)
class Features:
    features: tuple[Feature, ...]

    @classmethod
    def of(cls, table: Table) -> Features:
        names = [column.name for column in table.columns]
        if not all(names) or len(set(names)) < len(names):
            raise InputError("each column needs a name of its own", Place(table.file))
        return cls(tuple(_feature(column, None) for column in table.columns))

    @classmethod
    def from_json(cls, rows: Sequence[Any]) -> Features:
        return cls(tuple(Feature(name, kind, tuple(labels)) for name, kind, labels in rows))

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, index: int) -> Feature:
        return self.features[index]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def _column(self, table: Table, name: str) -> Column:
        if (column := table.find(name)) is None:
            raise table.absent(name)
        return column

    def extended(self, table: Table) -> Features:
        """With the table's new categories."""
        return Features(tuple(_feature(self._column(table, known.name), known) for known in self.features))

    def values(self, table: Table, needed: Sequence[int] | None = None) -> Array:
        """Of shape (rows, features): a category by its number, and NaN where a cell is missing or not `needed`."""
        values = np.full((len(table), len(self)), np.nan, order="F")
        for index in range(len(self)) if needed is None else needed:
            name, kind, known = self.features[index]
            column = self._column(table, name)
            if kind == "category":
                labels, codes = categories(column, str)
                loose = {category_key(label): number for number, label in reversed(list(enumerate(known)))}
                exact = {label: number for number, label in enumerate(known)}
                numbers = [exact.get(label, loose.get(category_key(label), UNSEEN)) for label in labels]
                values[:, index] = np.array([*numbers, np.nan])[codes]
                if 2 * (values[:, index] == UNSEEN).sum() > (codes >= 0).sum() and len(known) < MAX_CATEGORIES:
                    seen = f"'{labels[numbers.index(UNSEEN)]}'; it has seen {', '.join(known[:5])}"
                    warnings.warn(f"most values of {name} are new to the model, such as {seen}", stacklevel=2)
            elif kind != "empty":
                values[:, index] = {"number": column.numbers, "date": column.days, "truth": column.truths}[kind]()
                if (huge := abs(values[:, index]) > _LARGEST).any():
                    raise column.fault(int(huge.argmax()), "this number is infinite or too large")
        return values


class Standardiser(NamedTuple):
    """From values to a dense matrix: categories one-hot, numbers standardised, and a missing number at the mean."""

    features: Array
    categories: Array
    """For each dense column its feature, and the category that it marks or −1."""
    means: Array
    scales: Array

    @classmethod
    def of(cls, features: Features, values: Array) -> Standardiser:
        columns = [
            (i, c)
            for i, f in enumerate(features.features)
            for c in (range(len(f.labels)) if f.kind == "category" else [-1])
        ]
        owners, marks = np.array(columns, int).reshape(-1, 2).T
        plain = np.ma.masked_invalid(cls(owners, marks, np.zeros(len(owners)), np.ones(len(owners)))._raw(values))
        means, scales = plain.mean(0).filled(0), plain.std(0).filled(1)
        # A rare category, standardised, would be a huge number.
        return cls(
            owners,
            marks,
            means,
            np.where((marks >= 0) | (scales <= 1e-12 * abs(means)), np.where(marks >= 0, 0.5, 1), scales),
        )

    def _raw(self, values: Array) -> Array:
        chosen = values[:, self.features]
        return np.where(self.categories >= 0, chosen == self.categories, chosen)

    def __call__(self, values: Array) -> Array:
        return np.ascontiguousarray(np.nan_to_num((self._raw(values) - self.means) / self.scales))
