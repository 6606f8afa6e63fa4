"""From a scene to SVG."""

from __future__ import annotations

from html import escape

from indicant.forms.drawing.scene import DASHES, PAPER, Box, Circle, Label, Pen, Scene, Shape

_FONTS = "'DejaVu Serif', Georgia, 'Times New Roman', serif"


def to_svg(scene: Scene) -> str:
    size = f'width="{scene.width}" height="{scene.height}"'
    view = f"{scene.left} {scene.top} {scene.width} {scene.height}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{view}" font-family="{_FONTS}">',
        f'<rect x="{scene.left}" y="{scene.top}" {size} fill="{PAPER}"/>',  # or dark themes would hide the ink
        *map(_element, scene.shapes),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _element(shape: Shape) -> str:
    if isinstance(shape, Label):
        place = _attributes(x=shape.x, y=shape.baseline, font_size=shape.size, text_anchor=shape.anchor)
        slant = ' font-style="italic"' if shape.italic else ""
        return f'<text {place} fill="{shape.colour}"{slant}>{escape(shape.text, quote=False)}</text>'
    if isinstance(shape, Circle):
        return f"<circle {_attributes(cx=shape.x, cy=shape.y, r=shape.radius)} {_stroke(shape.pen)}/>"
    if isinstance(shape, Box):
        left, top, right, bottom = shape.bounds
        place = _attributes(x=left, y=top, width=right - left, height=bottom - top, rx=shape.rounding)
        return f"<rect {place} {_stroke(shape.pen)}/>"
    start, *rest = (f"{_number(x)},{_number(y)}" for x, y in shape.points)
    path = f"M{start} {'C' if shape.curved else 'L'}{' '.join(rest)}{'Z' if shape.closed else ''}"
    return f'<path d="{path}" {_stroke(shape.pen)}/>'


def _stroke(pen: Pen) -> str:
    dashes = f' stroke-dasharray="{" ".join(map(_number, DASHES))}"' if pen.dashed else ""
    return _attributes(fill=pen.fill, stroke=pen.colour, stroke_width=pen.width) + dashes


def _attributes(**values: float | str) -> str:
    return " ".join(f'{k.replace("_", "-")}="{v if isinstance(v, str) else _number(v)}"' for k, v in values.items())


def _number(value: float) -> str:
    return f"{value:z.1f}".removesuffix(".0")
