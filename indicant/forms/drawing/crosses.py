"""Spencer-Brown's notation: a cross is a bar over its content, with a stroke down on the right."""

from __future__ import annotations

from collections.abc import Sequence

from indicant.forms.drawing.canvas import Canvas
from indicant.forms.drawing.lettering import cells, ems
from indicant.forms.drawing.rows import Line, Part, spans, wrapped
from indicant.forms.drawing.scene import Label, Path, Scene, Shape

_SIZE, _GAP, _RISE = 16.0, 8.0, 5.5
_FOOT, _RETURN = 10.0, 17.0  # how far below the middle of the text a stroke ends, and a re-entry line runs


def scene(rows: Sequence[Line]) -> Scene:
    shapes: list[Shape] = []
    bottom = 0.0
    for row in rows:
        bottom += 10
        for line in wrapped(row, 2):
            placed = spans(line.items, _width, _GAP, inset=3)
            y = bottom + 16 + _RISE * max(span.level for span in placed)
            if line.title:
                shapes.append(Label(-12, y, line.title, _SIZE, "end", italic=True))
            places = sorted((left + right) / 2 for part, left, right, _ in placed if part.reenters)
            for part, left, right, level in placed:
                if part.is_cross:
                    top = y - 7 - _RISE * level
                    points = [(left, top), (right, top), (right, y + _FOOT)]
                    if places and part is line.items[0]:
                        points[2:] = [(right, y + _RETURN), (places[0], y + _RETURN), (places[0], y)]
                    shapes.append(Path(points))
                elif not part.reenters:
                    shapes.append(Label((left + right) / 2, y, part.text, _SIZE, italic=not part.is_void))
            shapes += [Path([(x, y + _RETURN), (x, y)]) for x in places[1:]]
            bottom = y + (_RETURN if places else _FOOT)
    return Scene(shapes)


def _width(part: Part) -> float:
    if part.is_cross:
        return 1 if part.inside else 15
    return 8 if part.reenters else ems(part.text) * _SIZE


def text(rows: Sequence[Line]) -> str:
    canvas = Canvas()
    margin = max(cells(row.title) + bool(row.title) for row in rows)
    y = 0
    for line in (line for row in rows for line in wrapped(row, 2)):
        placed = spans(line.items, _columns, 1)
        y += max(span.level for span in placed) + 1
        canvas.write(margin - 1 - cells(line.title), y, line.title)
        stroke = margin + int(placed[0].right) - 1
        for part, start, end, level in placed:
            left, right = margin + int(start), margin + int(end) - 1
            if part.is_cross:
                canvas.line((left, y - level), (right, y - level), (right, y))
            elif part.reenters:
                canvas.write(left, y, "↑")
                canvas.line((stroke, y), (stroke, y + 1), (left, y + 1), (left, y))
            else:
                canvas.write(left, y, part.text)
        y += 1 + any(span.part.reenters for span in placed)
    return str(canvas)


def _columns(part: Part) -> int:
    if part.is_cross:
        return 1 if part.inside else 2
    return 1 if part.reenters else cells(part.text)
