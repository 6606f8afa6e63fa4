"""A picture as plain shapes, which every writer renders. Units are CSS pixels, and y grows downwards."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from indicant.forms.drawing.lettering import ems

Point = tuple[float, float]
INK, PAPER, GREY, FAINT = "#1a1a1a", "#ffffff", "#6b6b6b", "#dddddd"
BLUE, RED, TINT = "#1f5fa8", "#c2410c", "#eef2f7"  # apart in print and to colour-blind readers
DASHES = (4.0, 3.0)
_MARGIN = 12.0


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Sequence[Point]) -> Bounds:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))


class Pen(NamedTuple):
    colour: str = INK
    width: float = 1.3
    fill: str = "none"
    dashed: bool = False


class Path(NamedTuple):
    """Straight lines through the points; or, if curved, a start and then three points for each cubic Bézier curve."""

    points: Sequence[Point]
    pen: Pen = Pen()
    curved: bool = False
    closed: bool = False

    @property
    def bounds(self) -> Bounds:
        return Bounds.around(self.points)


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    pen: Pen = Pen()

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.x - self.radius, self.y - self.radius, self.x + self.radius, self.y + self.radius)


class Box(NamedTuple):
    bounds: Bounds
    pen: Pen = Pen()
    rounding: float = 0.0


class Label(NamedTuple):
    """A line of text that has been through `lettering.printable`. `y` is the height of its middle."""

    x: float
    y: float
    text: str
    size: float = 16.0
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = INK
    italic: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.32 * self.size

    @property
    def bounds(self) -> Bounds:
        width = ems(self.text) * self.size
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Bounds(left, self.y - 0.6 * self.size, left + width, self.y + 0.6 * self.size)


Shape = Path | Circle | Box | Label


class Scene:
    """Shapes from back to front, with labels above them all, on a page that is cut to fit."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        self.shapes = sorted(shapes, key=lambda shape: isinstance(shape, Label))
        corners = [corner for shape in self.shapes for b in [shape.bounds] for corner in (b[:2], b[2:])]
        left, top, right, bottom = Bounds.around(corners or [(0, 0)])
        self.left, self.top = round(left - _MARGIN), round(top - _MARGIN)
        self.width, self.height = round(right + _MARGIN) - self.left, round(bottom + _MARGIN) - self.top


def arrowhead(tip: Point, direction: Point, colour: str) -> Path:
    """A filled triangle that points along a unit vector."""
    (x, y), (dx, dy) = tip, direction
    barbs = [(x - 6.5 * dx + side * dy, y - 6.5 * dy - side * dx) for side in (2.6, -2.6)]
    return Path([tip, *barbs], Pen(colour, 0.6, colour), closed=True)
