"""Conceptual scaling: from the columns of an ordinary table to attributes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError, Place
from indicant.lattice.grades import MAX_CELLS, MAX_COLUMNS, Grades, rounded
from indicant.names import counted, fold_text
from indicant.tables.cells import fold_name
from indicant.tables.columns import Column, Indices
from indicant.tables.identifiers import find_identifiers
from indicant.tables.schema import Kind, Numbers, categories, interpret, kind_of, refuse_totals
from indicant.tables.selection import ColumnNames, select_columns
from indicant.tables.table import Table

Membership = float | Sequence[float] | Callable[[Grades], Any]
"""A peak, the three or four corners of a triangle or trapezoid, or a function."""
Scale = str | Sequence[str] | Mapping[str, Membership]
"""One of KINDS; categories in rising order; or each label's membership."""

KINDS = ("cross", "graded", "nominal", "quantiles", "cmeans", "skip")
DEFAULT_STEPS = 2
NAMES_OBJECTS = "names the objects"
_LABELS = ("low", "medium", "high")
_CLUSTERED_ROWS = 5000


class Scaled(NamedTuple):
    attributes: list[str]
    grades: NDArray[Any]
    """Of shape (rows, attributes)."""
    reading: str


class ScaledTable(NamedTuple):
    objects: list[str] | None
    rows: Indices
    """The number of each object's row."""
    attributes: list[str]
    grades: NDArray[Any]
    readings: list[tuple[str, str]]
    """Each column's name, and how it was read."""
    notes: list[str]


def parse_scale(text: str) -> tuple[str, Scale]:
    """`zip=nominal`, `size=small<medium<large`, or labels with their peaks: `age=young:20,adult:40,old:70`."""
    name, _, scale = (part.strip() for part in text.rpartition("="))
    try:
        if name and ":" in scale:
            return name, {label.strip(): float(peak) for label, peak in (part.split(":") for part in scale.split(","))}
    except ValueError:
        name = ""
    if not name:
        raise InputError(f"expected a scale such as zip=nominal, size=small<large or age=young:20,old:70; not '{text}'")
    return name, [label.strip() for label in scale.split("<")] if "<" in scale else scale


def scale_table(
    table: Table,
    scales: Mapping[str, Scale],
    name_column: str | bool,
    numbers: str,
    steps: int | None,
    ignore: ColumnNames = (),
) -> ScaledTable:
    """Unless `name_column` is False, columns that only number or name the rows give no attributes."""
    if numbers not in ("quantiles", "cmeans"):
        raise InputError(f"numbers are scaled by quantiles or cmeans, not by '{numbers}'")
    given = {id(table.column(name)): scale for name, scale in scales.items()}
    ignored = {id(column): "ignored" for column in select_columns(table, ignore)}
    names, left_out, doubtful = _naming(table, name_column, given, ignored)
    left_out = ignored | left_out
    columns = [column for column in table.columns if id(column) not in left_out]
    direct = {id(column): _as_it_stands(column) for column in columns if id(column) not in given}
    is_context = 4 * sum(map(bool, direct.values())) >= 3 * len(direct)  # a column of remarks does not change that
    attributes, blocks, readings = [], [np.empty((len(table), 0), bool)], []
    for column in table.columns:
        if id(column) in left_out:
            scaled = Scaled([], blocks[0], left_out[id(column)])
        else:
            own = direct.get(id(column)) if is_context or _is_ticked(column) else None
            scaled = own or _scaled(column, given.get(id(column)), numbers, steps or DEFAULT_STEPS)
        attributes += scaled.attributes
        blocks.append(scaled.grades)
        readings.append((column.name, scaled.reading))
        if len(attributes) > MAX_COLUMNS or len(attributes) * len(table) > MAX_CELLS:
            raise InputError(f"with column '{column.name}' there are too many attributes; skip some", Place(table.file))
    texts = names and names
    objects = [texts.texts[code].strip() for code in texts.codes.tolist()] if texts else None
    notes = [f"kept {column.name} by its header, though its values could be row numbers" for column in doubtful]
    grades, rows = np.hstack(blocks), table.rows
    # Where rows have no names, an object without crosses is an empty row. At the end, that may be mere padding.
    inner = [number for number in table.empty_rows if number < rows.max(initial=0)]
    kept = inner if is_context and names is None else []
    if kept:
        positions = np.searchsorted(rows, kept)
        grades, rows = np.insert(grades, positions, 0, axis=0), np.insert(rows, positions, kept)
        notes.append(f"{counted(len(kept), 'empty row')} kept, without attributes")
    if names is None and len(kept) < len(table.empty_rows):
        lost = counted(len(table.empty_rows) - len(kept), "empty row")
        notes.append(f"{lost} left out; to keep an object without attributes, give it a name")
    return ScaledTable(objects, rows, attributes, grades, readings, notes)


class _Naming(NamedTuple):
    names: Column | None
    left_out: dict[int, str]
    """The reading of each column that gives no attributes, by the column's `id`."""
    doubtful: list[Column]


def _naming(table: Table, name_column: str | bool, scaled: Collection[int], ignored: Collection[int]) -> _Naming:
    """A column that was given a scale is taken at its word."""
    if name_column is False:
        return _Naming(None, {}, [])
    names = table.column(name_column) if isinstance(name_column, str) else None
    if names is None:
        refuse_totals(table)
    left_out = {} if names is None else {id(names): NAMES_OBJECTS}
    identifiers, doubtful = find_identifiers([column for column in table.columns if id(column) not in ignored])
    for column, is_by_header in identifiers:
        if id(column) in scaled or column is names:
            continue
        reading = "left out, as it only names the rows"
        if names is None:
            names, reading = column, NAMES_OBJECTS
        # That such a header names the objects needs no remark.
        is_plain = column is names and fold_name(column.name) in ("", "id", "name", "object", "objects")
        left_out[id(column)] = f"{reading}, by its header" if is_by_header and not is_plain else reading
    return _Naming(names, left_out, [column for column in doubtful if id(column) not in scaled and column is not names])


def _is_ticked(column: Column) -> bool:
    """Whether it has one mark and blanks, which even in an ordinary table make one attribute."""
    return len(categories(column).labels) == 1 if len(column.texts) == 2 else False


def _as_it_stands(column: Column, kinds: Sequence[str] = ("cross", "graded")) -> Scaled | None:
    """The column as one attribute, if it holds crosses or grades."""
    for kind in kinds:
        try:
            return _direct(column, kind)
        except InputError:
            continue
    return None


def _direct(column: Column, kind: str) -> Scaled:
    values = column.truths() if kind == "cross" else column.numbers()
    if (outside := (values < 0) | (values > 1)).any():
        raise column.fault(int(outside.argmax()), "a grade must lie between 0 and 1")
    grades = values == 1 if kind == "cross" else np.nan_to_num(values.astype(float))
    return Scaled([column.name], grades[:, None], "crosses" if kind == "cross" else "grades")


def _scaled(column: Column, scale: Scale | None, numbers: str, steps: int) -> Scaled:
    if scale is None:
        held = interpret(column)
        if not isinstance(held, Numbers) and kind_of(column) is Kind.TEXT:
            return Scaled([], np.empty((len(column), 0), bool), "left out, as it is free text")
        is_measured = isinstance(held, Numbers) and len(np.unique(held.values[np.isfinite(held.values)])) > len(_LABELS)
        scale = numbers if is_measured else "nominal"
    if isinstance(scale, str) and scale not in KINDS:
        raise InputError(f"there is no scale '{scale}'; there are {', '.join(KINDS)}")
    if scale == "skip":
        return Scaled([], np.empty((len(column.codes), 0), bool), "skipped")
    if scale in ("cross", "graded"):
        return _direct(column, str(scale))
    if scale == "nominal" or not isinstance(scale, str | Mapping):
        return _categorical(column, None if scale == "nominal" else scale)
    held = interpret(column)
    return _fuzzy(column.name, held if isinstance(held, Numbers) else Numbers(column.numbers()), scale, steps)


def _missing(count: int) -> str:
    return f"; {count:,} missing" if count else ""


def _categorical(column: Column, order: Sequence[str] | None) -> Scaled:
    labels, codes = categories(column)
    missing = _missing(int((codes < 0).sum()))
    if len(labels) > MAX_COLUMNS or len(labels) * len(codes) > MAX_CELLS:
        raise InputError(f"column '{column.name}' has {len(labels):,} categories; skip it, or let it name the objects")
    if order is None:
        reading = f"nominal, {len(labels):,} {'value' if len(labels) == 1 else 'values'}{missing}"
        return Scaled([f"{column.name}={label}" for label in labels], codes[:, None] == np.arange(len(labels)), reading)
    ranks = {fold_text(str(label)): rank for rank, label in enumerate(order)}
    for code, label in enumerate(labels):
        if fold_text(label) not in ranks:
            raise column.fault(
                int(np.argmax(codes == code)), f"'{label}' is not on the scale {' < '.join(map(str, order))}"
            )
    reached = np.array([*(ranks[fold_text(label)] for label in labels), -1])[codes]
    attributes = [f"{column.name}>={label}" for label in order]
    return Scaled(
        attributes, reached[:, None] >= np.arange(len(order)), f"ordinal, {' < '.join(map(str, order))}{missing}"
    )


def _peaks(values: Grades, method: str) -> Mapping[str, float]:
    """Where low, medium and high are fully true."""
    if not len(values) or values.min() == values.max():
        return {"medium": float(values[0])} if len(values) else {}
    peaks = np.quantile(values, [0.1, 0.5, 0.9])
    if not (np.diff(peaks) > 0).all():  # mostly one value, such as 0
        peaks = np.quantile(np.unique(values), [0, 0.5, 1])
    if method == "cmeans":
        from skfuzzy import cmeans

        sample = np.quantile(values, np.linspace(0, 1, min(len(values), _CLUSTERED_ROWS)))
        start = np.eye(3)[abs(sample[:, None] - peaks).argmin(1)].T + 0.01  # given, as a seed would reset numpy's own
        centres = np.sort(cmeans(sample[None], 3, 2, 1e-5, 300, init=start / start.sum(0))[0].ravel())
        peaks = centres if (np.diff(centres) > 0).all() else peaks
    return dict(zip(_LABELS, peaks.tolist(), strict=True))


def _fuzzy(name: str, held: Numbers, scale: str | Mapping[str, Membership], steps: int) -> Scaled:
    from skfuzzy import trapmf

    # scikit-fuzzy would give a missing value full membership.
    present = np.isfinite(held.values)
    values = held.values[present].astype(float)
    terms: Mapping[str, Any] = _peaks(values, scale) if isinstance(scale, str) else scale
    peaks = [float(term) for term in terms.values() if isinstance(term, Real)]
    if not all(a < b for a, b in pairwise(peaks)):
        raise InputError(f"the peaks of the scale for '{name}' must rise")
    grades = np.zeros((len(present), len(terms)))
    for i, (label, term) in enumerate(terms.items()):
        if isinstance(term, Real):  # a triangle from one neighbour's peak to the other's, or a shoulder
            at = peaks.index(float(term))
            rising = peaks[at - 1 : at + 1] if at else [-np.inf] * 2
            term = [*rising, *(peaks[at : at + 2] if at + 1 < len(peaks) else [np.inf] * 2)]
        if not callable(term) and (len(term) not in (3, 4) or sorted(term) != list(term)):
            raise InputError(f"'{label}' of '{name}' needs a peak, three or four rising corners, or a function")
        grades[present, i] = term(values) if callable(term) else trapmf(values, [*term[:2], *term[-2:]])
    if not ((grades >= 0) & (grades <= 1)).all():
        raise InputError(f"a membership of '{name}' is not between 0 and 1")

    def shown(term: Any) -> str:
        if not isinstance(term, Real):
            return ""
        peak = float(f"{float(term):.4g}") if held.kind is Kind.NUMBER else float(term)
        return f" at {held.text(peak)}"

    reading = ", ".join(label + shown(term) for label, term in terms.items()) + (
        f", in steps of {1 / steps:.2g}" if steps > 1 else ", crisp"
    )
    return Scaled(
        [f"{name}={label}" for label in terms], rounded(grades, steps), reading + _missing(int((~present).sum()))
    )
