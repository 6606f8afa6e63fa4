"""Forms as nested circles, and in a terminal as nested boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from indicant.forms.drawing.canvas import Canvas
from indicant.forms.drawing.lettering import cells, ems
from indicant.forms.drawing.rows import Line, Part, outside_in, spans, wrapped
from indicant.forms.drawing.scene import INK, PAPER, TINT, Bounds, Circle, Label, Pen, Point, Scene, Shape

_SIZE, _GAP, _PADDING, _LEAST_RADIUS = 16.0, 7.0, 5.0, 12.0


class _Extent(NamedTuple):
    half_width: float
    half_height: float
    is_round: bool


class _Packing(NamedTuple):
    radius: float
    offsets: list[Point]


def scene(rows: Sequence[Line]) -> Scene:
    shapes: list[Shape] = []
    bottom = 0.0
    for line in (line for row in rows for line in wrapped(row, 3)):
        extents, offsets = _measure(line.items)
        outermost = [extents[item] for item in line.items]
        half_height = max(extent.half_height for extent in outermost)
        y, bottom = bottom + half_height, bottom + 2 * half_height + 16
        if line.title:
            shapes.append(Label(-12, y, line.title, _SIZE, "end", italic=True))
        centres = _shelve(outermost, len(outermost))
        shift = outermost[0].half_width - centres[0][0]
        pending = [(item, x + shift, y, True) for item, (x, _) in zip(line.items, centres, strict=True)]
        for part, x, y, shaded in pending:
            if part.is_cross:
                shapes.append(Circle(x, y, extents[part].half_width, Pen(INK, fill=TINT if shaded else PAPER)))
                pending += [(inner, x + offsets[inner][0], y + offsets[inner][1], not shaded) for inner in part.inside]
            else:
                shapes.append(Label(x, y, part.text, _SIZE, italic=not part.is_void))
    return Scene(shapes)


def _measure(items: list[Part]) -> tuple[dict[Part, _Extent], dict[Part, Point]]:
    """The size of each part, and its place from the centre of the circle around it."""
    extents: dict[Part, _Extent] = {}
    offsets: dict[Part, Point] = {}
    for part in reversed(outside_in(items)):
        if part.is_cross:
            packing = _pack([extents[inner] for inner in part.inside])
            offsets.update(zip(part.inside, packing.offsets, strict=True))
            radius = max(packing.radius + _PADDING, _LEAST_RADIUS)
            extents[part] = _Extent(radius, radius, True)
        else:
            extents[part] = _Extent(ems(part.text) * _SIZE / 2, 0.6 * _SIZE, False)
    return extents, offsets


def _pack(extents: list[_Extent]) -> _Packing:
    """Shelves keep the reading order, which a tighter packing would lose. One shelf reads best, so it is favoured."""
    if not extents:
        return _Packing(0, [])
    count, root = len(extents), math.isqrt(len(extents))
    lengths = sorted({1, 2, root // 2 or 1, root, root + 1, count})
    packings = {length: _enclose(extents, _shelve(extents, length)) for length in lengths if length <= count}
    return packings[min(packings, key=lambda length: packings[length].radius * (0.85 if length == count else 1))]


def _shelve(extents: list[_Extent], length: int) -> list[Point]:
    """Centres, on centred shelves of `length` items."""
    centres: list[Point] = []
    top = 0.0
    for start in range(0, len(extents), length):
        shelf = extents[start : start + length]
        half_height = max(extent.half_height for extent in shelf)
        x = -sum(extent.half_width for extent in shelf) - _GAP * (len(shelf) - 1) / 2
        for extent in shelf:
            centres.append((x + extent.half_width, top + half_height))
            x += 2 * extent.half_width + _GAP
        top += 2 * half_height + _GAP
    return centres


def _enclose(extents: list[_Extent], centres: list[Point]) -> _Packing:
    """Nearly the least circle around the items. Shelves are centred, so only its height is searched for."""
    discs: list[tuple[float, float, float]] = []
    for (dx, dy, is_round), (x, y) in zip(extents, centres, strict=True):
        discs += [(x, y, dx)] if is_round else [(abs(x) + dx, y + side, 0) for side in (dy, -dy)]

    def radius(height: float) -> float:
        return max(math.hypot(x, y - height) + reach for x, y, reach in discs)

    _, low, _, high = Bounds.around(centres)
    while high - low > 0.2:  # the radius is convex in the height
        middle = (low + high) / 2
        low, high = (low, middle) if radius(middle) < radius(middle + 0.01) else (middle, high)
    return _Packing(radius(low), [(x, y - low) for x, y in centres])


def text(rows: Sequence[Line]) -> str:
    canvas = Canvas(rounded=True)
    margin = max(cells(row.title) + bool(row.title) for row in rows)
    y = 0
    for line in (line for row in rows for line in wrapped(row, 5)):
        placed = spans(line.items, lambda part: cells(part.text) or 3, 1, inset=2)
        height = max(span.level for span in placed)
        y += height
        canvas.write(margin - 1 - cells(line.title), y, line.title)
        for part, start, end, level in placed:
            left, right, top, bottom = margin + int(start), margin + int(end) - 1, y - level, y + level
            if part.is_cross:
                canvas.line((left, top), (right, top), (right, bottom), (left, bottom), (left, top))
            else:
                canvas.write(left, y, part.text)
        y += height + 1
    return str(canvas)
