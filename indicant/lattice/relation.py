"""The relation of a formal context: objects, attributes, and to what grade each has each."""

from __future__ import annotations

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from indicant.errors import InputError, Place
from indicant.lattice import burmeister
from indicant.lattice.bits import Truths, Words
from indicant.lattice.grades import MAX_STEPS, Grades, Thresholds, logic_named, rounded, smallest_chain
from indicant.lattice.incidence import Incidence
from indicant.lattice.scaling import Scale, scale_table
from indicant.names import Lexicon, loosely
from indicant.storage.files import StrPath, display_name, read_text, write_whole
from indicant.storage.inputs import note_input
from indicant.tables.cells import as_text
from indicant.tables.reading import read_table
from indicant.tables.selection import ColumnNames, possible_headers

Names = str | Iterable[str] | Mapping[str, float]
"""One name, several, or each with its grade."""

KIND, VERSION = "context", 1


def _distinct(names: Iterable[object]) -> list[str]:
    """An empty name becomes its position, and a repeated one is numbered."""
    texts = [str(name) or str(position) for position, name in enumerate(names)]
    taken, seen = set(texts), Counter[str]()
    for position, text in enumerate(texts if len(taken) < len(texts) else ()):
        seen[text] += 1
        if seen[text] > 1:
            while f"{text} ({seen[text]})" in taken:
                seen[text] += 1
            texts[position] = f"{text} ({seen[text]})"
    return texts


class Relation:
    """The data of a `Context`, which is all that its concepts need to know of it."""

    def __init__(
        self,
        data: Any,
        objects: Iterable[object] | None = None,
        attributes: Iterable[object] | None = None,
        *,
        logic: str | None = None,
        steps: int | None = None,
        scales: Mapping[str, Scale] | None = None,
        numbers: str = "quantiles",
        name_column: str | bool = True,
        sheet: str | None = None,
        ignore: ColumnNames = (),
    ) -> None:
        if steps is not None and steps not in range(1, MAX_STEPS + 1):
            raise InputError(f"a chain has from 1 to {MAX_STEPS} steps, not {steps}")
        self.readings: list[tuple[str, str]] = []
        """Each column of the table, and how it was read."""
        self.notes: list[str] = []
        """What could have been read in another way."""
        if isinstance(data, str | os.PathLike) and os.fspath(data).lower().removesuffix(".gz").endswith(
            (".cxt", ".ctx")
        ):
            path = data
            objects, attributes, data = burmeister.parse(read_text(path), display_name(path))
            note_input(path, "context as .cxt")
        if isinstance(data, np.ndarray | list | tuple) and not (len(data) and isinstance(data[0], Mapping)):
            data = _matrix(data, attributes := None if attributes is None else list(attributes))
            if scales or possible_headers(ignore) or data.dtype.kind not in "biuf" or ((data < 0) | (data > 1)).any():
                import pandas as pd

                data, attributes = pd.DataFrame(data, columns=attributes).infer_objects(), None
        if not isinstance(data, np.ndarray):
            index = getattr(data, "index", None) if hasattr(data, "iloc") and hasattr(data, "columns") else None
            has_names = objects is not None or (
                index is not None and (index.dtype.kind not in "iu" or bool(index.name))
            )
            wanted = [
                *(scales or ()),
                *possible_headers(ignore),
                *([name_column] if isinstance(name_column, str) else []),
            ]
            table = read_table(data, wanted, sheet)
            scaled = scale_table(
                table, scales or {}, not has_names if name_column is True else name_column, numbers, steps, ignore
            )
            data, self.readings, self.notes = scaled.grades, scaled.readings, scaled.notes
            objects = next(names for names in (objects, scaled.objects, index, scaled.rows) if names is not None)
            attributes = scaled.attributes if attributes is None else attributes
        self.objects = _distinct(range(data.shape[0]) if objects is None else objects)
        self.attributes = _distinct(range(data.shape[1]) if attributes is None else attributes)
        if data.shape != (len(self.objects), len(self.attributes)):
            names = f"{len(self.objects)} objects and {len(self.attributes)} attributes"
            raise InputError(f"there are names for {names}, but the table has shape {data.shape}")
        grades = (
            data.copy()
            if data.dtype == bool
            else np.nan_to_num(data.astype(float)).round(7 if data.dtype == np.float32 else 12)
        )
        grades = rounded(grades, steps) if steps and grades.dtype != bool else grades
        is_crisp = grades.dtype == bool or bool(((grades == 0) | (grades == 1)).all())
        self.logic = logic_named(logic or "one-sided")
        """crisp, one-sided, godel or lukasiewicz."""
        self.steps = steps or 1
        if is_crisp and (self.logic == "one-sided" or self.steps == 1):
            self.logic, self.steps, grades = "crisp", 1, grades.astype(bool, copy=False)
        elif self.logic != "one-sided":
            self.steps = steps or smallest_chain(grades)
            grades = rounded(grades, self.steps)
        self.grades = grades
        """Of shape (objects, attributes)."""
        self.grades.flags.writeable = False
        self.thresholds = Thresholds(grades, self.logic, self.steps)

    @classmethod
    def read(cls, path: StrPath, **options: Any) -> Self:
        """A .cxt file, or a table as CSV, TSV, xlsx, Parquet or JSON Lines."""
        return cls(path, **options)

    def write(self, path: StrPath) -> None:
        """As .csv, or if it is crisp as .cxt."""
        extension, out = os.path.splitext(path)[1].lower(), io.StringIO()
        if extension == ".csv":
            rows = (
                [as_text(name), *(f"{grade:.12g}" for grade in row)]
                for name, row in zip(self.objects, self.grades.tolist(), strict=True)
            )
            csv.writer(out).writerows([["" if self.attributes else "object", *map(as_text, self.attributes)], *rows])
        elif extension in (".cxt", ".ctx") and self.logic == "crisp":
            out.write(burmeister.to_text(self.objects, self.attributes, self.grades))
        else:
            raise InputError("a context is saved as .csv or, if it has no grades, as .cxt", Place(os.fspath(path)))
        write_whole(path, out.getvalue().encode(), "context as .csv" if extension == ".csv" else "context as .cxt")

    def to_bytes(self) -> bytes:
        from indicant.storage.archive import Archive

        logic = None if self.logic == "crisp" else self.logic
        steps = self.steps if self.logic in ("godel", "lukasiewicz") else None
        content = {"objects": self.objects, "attributes": self.attributes, "logic": logic, "steps": steps}
        return Archive(KIND, VERSION, content, {"grades": self.grades}).to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, file: str = "") -> Self:
        from indicant.storage import archive

        with archive.opened(data, file, KIND, VERSION) as saved:
            return cls(
                saved.arrays["grades"],
                **{key: saved.content[key] for key in ("objects", "attributes", "logic", "steps")},
            )

    def __repr__(self) -> str:
        return f"<Context of {len(self.objects):,} objects and {len(self.attributes):,} attributes, {self.logic}>"

    @cached_property
    def incidence(self) -> Incidence:
        return Incidence(self.thresholds.table(self.grades))

    @cached_property
    def lexicons(self) -> tuple[Lexicon, Lexicon]:
        return Lexicon("object", loosely, self.objects), Lexicon("attribute", loosely, self.attributes)

    def _graded(self, names: Names, lexicon: Lexicon) -> Grades:
        given = names if isinstance(names, Mapping) else dict.fromkeys([names] if isinstance(names, str) else names, 1)
        grades = np.zeros(len(lexicon))
        for name, grade in given.items():
            if not 0 <= grade <= 1:
                raise InputError(f"the grade of '{name}' must lie between 0 and 1, not {grade}")
            grades[lexicon.one(str(name))] = grade
        return grades

    def columns_of(self, attributes: Names) -> Words:
        return self.incidence.packed(self.thresholds.reaching(self._graded(attributes, self.lexicons[1])))

    def _rows_of(self, objects: Names) -> Truths:
        count = self.thresholds.rows_an_object
        return (self._graded(objects, self.lexicons[0])[:, None] > np.arange(count) / count + 1e-9).ravel()

    def intent_of(self, objects: Names | None = None, attributes: Names | None = None) -> Words:
        """The columns that these objects have in common, or the closure of these attributes."""
        if objects is not None and attributes is not None:
            raise InputError("give objects or attributes, not both")
        rows = self.incidence.extent(self.columns_of(attributes or ())) if objects is None else self._rows_of(objects)
        return self.incidence.intent(rows)


def _matrix(data: Any, attributes: Sequence[object] | None) -> Any:
    try:
        matrix = np.asarray(data)
    except ValueError:
        raise InputError("the rows of this table differ in length") from None
    if matrix.shape == (0,):
        return matrix.reshape(0, len(attributes or ()))
    if matrix.ndim != 2 or len(attributes or matrix.T) != matrix.shape[1]:
        raise InputError(f"expected a table with a column for each attribute, not an array of shape {matrix.shape}")
    return matrix
