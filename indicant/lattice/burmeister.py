"""Burmeister's .cxt format: `B`, a name, the two counts, the objects, the attributes, and rows of `X` and `.`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from indicant.errors import InputError, Place
from indicant.lattice.bits import Truths


def parse(text: str, file: str) -> tuple[list[str], list[str], Truths]:
    lines = [line.strip() for line in text.rstrip().split("\n")]
    filled = [number for number, line in enumerate(lines) if line]

    def fault(index: int, cause: str, column: int = 0) -> InputError:
        index = min(index, len(lines) - 1)
        return InputError(cause, Place(file, index + 1, column, lines[index]))

    if not filled or lines[filled[0]].upper() != "B":
        is_xml = text.lstrip().startswith("<")
        cause = (
            "this is XML, as ConExp saves; export it in Burmeister's format" if is_xml else "expected a first line 'B'"
        )
        raise fault(filled[0] if filled else 0, cause)
    # The name may be empty, or a number, or have no line at all.
    after = [*lines[filled[0] + 1 : filled[0] + 5], "", "", "", ""]
    has_name = bool(after[0]) and (
        not after[0].isdecimal() or (after[1].isdecimal() and after[2].isdecimal() and not after[3])
    )
    counts = filled[1 + has_name : 3 + has_name]
    for index in [*counts, len(lines)][:2]:
        if index == len(lines) or not re.fullmatch("[0-9]{1,9}", lines[index]):
            raise fault(index, "expected the number of objects, and on the next line the number of attributes")
    height, width = (int(lines[index]) for index in counts)
    body, needed = filled[3 + has_name :], height + width + height * bool(width)
    if len(body) < needed == len(lines) - counts[1] - 2:  # some names are empty
        body = list(range(counts[1] + 2, len(lines)))
    rows = body[height + width :]
    for index in rows[:height]:
        if stray := re.search("[^Xx.]", lines[index]):
            raise fault(
                index, f"expected a row of X and . here, after {height} objects and {width} attributes", stray.end()
            )
        if len(lines[index]) != width:
            raise fault(index, f"this row has {len(lines[index])} cells, but there are {width} attributes")
    if len(body) != needed:
        place = len(lines) if len(body) < needed else body[needed]
        raise fault(
            place,
            f"the file {'ends early' if len(body) < needed else 'goes on'} for {height} objects and {width} attributes",
        )
    cells = np.frombuffer("".join(lines[index] for index in rows).encode(), np.uint8).reshape(height, width)
    return [lines[i] for i in body[:height]], [lines[i] for i in body[height : height + width]], cells != ord(".")


def to_text(objects: Sequence[str], attributes: Sequence[str], table: Truths) -> str:
    for name in (*objects, *attributes):
        if "\n" in name or "\r" in name:
            raise InputError(f"a .cxt file cannot hold the line break in {name!r}")
    rows = (row.tobytes().decode() for row in np.where(table, np.uint8(ord("X")), np.uint8(ord("."))))
    return "\n".join(["B", "", str(len(objects)), str(len(attributes)), "", *objects, *attributes, *rows]) + "\n"
