"""The columns that a learner reads, and their values as one matrix."""

from __future__ import annotations

import warnings
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.errors import InputError, Place
from indicant.names import fold_text
from indicant.tables.columns import Column
from indicant.tables.reading import read_table
from indicant.tables.schema import Kind, categories, category_key, has_cased_codes, kind_of
from indicant.tables.table import Table

MAX_CATEGORIES = 250
"""Of a column. Rarer ones are treated as values that were never seen."""
UNSEEN, OTHER = -1.0, -2.0
"""In place of a category's number: one that is new to the model, and one that is not new but has no label."""
FEW_ROWS = 5
"""What training shows in fewer rows than this teaches next to nothing."""
_FAMILIAR_SHARE = 0.95
_FEW_TIMES = 24
"""So many times of day, such as the starts of shifts, can be named one by one."""
_LARGEST = 1e150


class Matching(StrEnum):
    """Which cells count as a label."""

    FOLDED = auto()
    """Those in any letter case and Unicode composition, as when rules are evaluated."""
    EXACT = auto()
    """As under a line `exact COLUMN`."""
    WORDS_FOLDED = auto()
    """As models before version 3 were fitted: the exact label, or else one with the same `category_key`."""

    @classmethod
    def of(cls, labels: Sequence[str]) -> Matching:
        return cls.EXACT if len(set(map(fold_text, labels))) < len(labels) else cls.FOLDED

    @classmethod
    def of_old_model(cls, labels: Sequence[str]) -> Matching:
        has_code = any(category_key(label) != category_key(label.swapcase()) for label in labels)
        return cls.WORDS_FOLDED if has_code or cls.of(labels) is cls.EXACT else cls.FOLDED

    def key(self, label: str) -> str:
        """A category 1 is found as 1.0 too, as it is written once its column has a gap."""
        if self is Matching.EXACT:
            return label
        return category_key(fold_text(label) if self is Matching.FOLDED else label)


class Feature(NamedTuple):
    name: str
    kind: str
    """number, date, truth or category; time, which is left out; or empty, until a value has been seen."""
    labels: tuple[str, ...] = ()
    fingerprints: tuple[int, ...] = ()
    """Of the common categories that have no label, so that a new one can be told from them."""
    is_open: bool = False
    """Whether rare categories were so frequent in training, as among addresses, that a new one is nothing new."""
    matching: Matching = Matching.FOLDED

    def numbers(self, labels: Sequence[str]) -> list[float]:
        """Each label's place among its own, or OTHER, or UNSEEN."""
        exact = {label: number for number, label in enumerate(self.labels)}
        key = self.matching.key
        loose = {key(label): number for number, label in reversed(list(enumerate(self.labels)))}

        def number(label: str) -> float:
            if (known := exact.get(label, loose.get(key(label)))) is not None:
                return known
            return OTHER if self.is_open or _fingerprint(label) in self.fingerprints else UNSEEN

        return list(map(number, labels))

    def narrowed(self, named: Collection[str], column: Array) -> Feature:
        """With labels only for the categories that rules name. `column` holds the training rows' numbers."""
        # Other spellings of those stay too, or they would be taken for them.
        keys = set(map(Matching.FOLDED.key, named))
        labels = tuple(label for label in self.labels if Matching.FOLDED.key(label) in keys)
        counts = dict(
            zip(self.labels, np.bincount(column[column >= 0].astype(int), None, len(self.labels)), strict=True)
        )
        common = [label for label in self.labels if label not in labels and counts[label] >= FEW_ROWS]
        familiar_rows = sum(counts[label] for label in (*labels, *common))
        if not named or familiar_rows < _FAMILIAR_SHARE * (~np.isnan(column)).sum():
            return Feature(self.name, self.kind, labels, is_open=True, matching=Matching.of(labels))
        return Feature(
            self.name, self.kind, labels, tuple(sorted(map(_fingerprint, common))), matching=Matching.of(labels)
        )


def _fingerprint(label: str) -> int:
    """Sixteen bits: enough to tell most labels apart, and too few to spell one."""
    return zlib.crc32(category_key(label).encode(errors="replace")) & 0xFFFF


def _feature(column: Column, known: Feature | None) -> Feature:
    """A known feature keeps its kind, and the numbers of its labels."""
    name = " ".join(column.name.split()) if "\n" in column.name else column.name
    if known and known.kind == "empty":
        name, known = known.name, None
    if known and known.kind != "category":
        return known
    if not known:
        kind = kind_of(column)
        if (
            kind in (Kind.TRUTH, Kind.DATE)
            or (kind is Kind.NUMBER and _is_measured(column))
            or has_many_times(column, kind)
        ):
            return Feature(name, kind.value)
    labels = _labels(column, known.labels if known else ())
    return Feature(
        known.name if known else name, "category" if labels else "empty", labels, matching=Matching.of(labels)
    )


def _is_measured(column: Column) -> bool:
    """Whether a column of numbers has any, other than ones that serve as ticks among blanks."""
    values = column.numbers()
    present = values[~np.isnan(values)]
    is_tick = 1 < len(present) < len(values) and (present == 1).all()
    return len(present) > 0 and not is_tick


def has_many_times(column: Column, kind: Kind) -> bool:
    """Rules have no constants for times of day, so they cannot order them."""
    return kind is Kind.TIME and len(categories(column).labels) > _FEW_TIMES


def times_left_out(name: str) -> str:
    return f"left out {name}, since rules cannot compare times of day; give the hour as a number"


def _labels(column: Column, old: Sequence[str]) -> tuple[str, ...]:
    """The old labels, and then the column's new ones, the commonest first and each in its commonest spelling."""
    spellings, codes = categories(column, str)
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings)).tolist()
    present = Counter({label: count for label, count in sorted(zip(spellings, counts, strict=True)) if count})
    # Rules match a whole column either exactly or not, so `A` beside `a` keeps all its spellings apart.
    key = str if has_cased_codes([*old, *present]) else fold_text
    known = set(map(key, old))
    commonest: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for label, count in present.most_common():
        if key(label) not in known:
            totals[commonest.setdefault(key(label), label)] += count
    return (*old, *(label for label, _ in totals.most_common()))[:MAX_CATEGORIES]


def is_polars_or_arrow(source: Any) -> bool:
    return type(source).__module__.partition(".")[0] in ("polars", "pyarrow")


def as_table(source: Any, names: Sequence[str] = ()) -> Table:
    """An array's columns are called x0, x1 and so on, unless they have names already."""
    if is_polars_or_arrow(source):
        return read_table(source)
    if (
        len(names) == len(headings := getattr(source, "columns", ()))
        and all(isinstance(h, Integral) for h in headings)
        and len(names)
    ):
        source = source.to_numpy()
    if isinstance(source, np.ndarray):
        import pandas as pd

        source = pd.DataFrame(source, columns=list(names) or [f"x{i}" for i in range(source.shape[1])]).infer_objects()
    return read_table(source, names)


@dataclass(frozen=True)
class Features:
    features: tuple[Feature, ...]

    @classmethod
    def of(cls, table: Table) -> Features:
        names = [column.name for column in table.columns]
        if not all(names) or len(set(names)) < len(names):
            raise InputError("each column needs a name of its own", Place(table.file))
        features = tuple(_feature(column, None) for column in table.columns)
        notes = [times_left_out(feature.name) for feature in features if feature.kind == Kind.TIME]
        if notes and len(notes) == len(features):
            raise InputError(f"there is nothing to learn from: {notes[0]}", Place(table.file))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return cls(features)

    def to_json(self, needed: Collection[int]) -> list[Feature | None]:
        """The others keep only their places, by which an array's columns are found."""
        return [feature if index in needed else None for index, feature in enumerate(self.features)]

    @classmethod
    def from_json(cls, rows: Sequence[Any]) -> Features:
        def feature(
            name: str,
            kind: str,
            labels: Sequence[str] = (),
            fingerprints: Sequence[int] = (),
            is_open: bool = False,
            matching: str = "",
        ) -> Feature:
            how = Matching(matching) if matching else Matching.of_old_model(labels)
            return Feature(name, kind, tuple(labels), tuple(fingerprints), is_open, how)

        return cls(tuple(feature(*row) if row else Feature("", "empty") for row in rows))

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, index: int) -> Feature:
        return self.features[index]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def extended(self, table: Table) -> Features:
        """With the table's new categories."""
        return Features(tuple(_feature(table.column(known.name), known) for known in self.features))

    def values(self, table: Table, needed: Sequence[int] | None = None) -> Array:
        """Of shape (rows, features): a category by its number, and NaN where a cell is missing or not `needed`."""
        values = np.full((len(table), len(self)), np.nan, order="F")
        for index in range(len(self)) if needed is None else needed:
            feature = self.features[index]
            name, kind, known = feature.name, feature.kind, feature.labels
            column = table.column(name)
            if kind == "category":
                labels, codes = categories(column, str)
                numbers = feature.numbers(labels)
                values[:, index] = np.array([*numbers, np.nan])[codes]
                if 2 * (values[:, index] == UNSEEN).sum() > (codes >= 0).sum() and len(known) < MAX_CATEGORIES:
                    example = f"'{labels[numbers.index(UNSEEN)]}'; it knows {', '.join(known[:5])}"
                    example += " and others" if feature.fingerprints or len(known) > 5 else ""
                    warnings.warn(f"most values of {name} are new to the model, such as {example}", stacklevel=2)
            elif kind not in ("empty", "time"):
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
            if f.kind != "time"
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
