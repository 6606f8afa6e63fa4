"""A line diagram as Graphviz DOT and as TikZ."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from indicant.forms.drawing.lettering import latex_text
from indicant.forms.drawing.scene import BLUE, Box, Circle, Label, Path, Point, Scene

_POINTS_A_PIXEL = 0.75


def dot(
    nodes: Sequence[tuple[list[str], list[str]]], points: list[Point], edges: list[tuple[int, int]], caption: str
) -> str:
    """Any Graphviz program lays it out; `neato -n` keeps our positions."""
    lines = ["graph lattice {", "  node [shape=box, style=rounded, fontsize=9, width=0.15, height=0.15, margin=0.04];"]
    if caption:
        lines.append(f"  label=<{escape(caption)}>;")
    for number, ((attributes, objects), (x, y)) in enumerate(zip(nodes, points, strict=True)):
        parts = [f'<font color="{BLUE}">{_html(line)}</font>' for line in attributes]
        parts += [f"<i>{_html(line)}</i>" for line in objects]
        label = f"<{'<br/>'.join(parts)}>" if parts else '""'
        lines.append(f'  {number} [label={label}, pos="{x:z.0f},{-y:z.0f}"];')
    return "\n".join([*lines, *(f"  {upper} -- {lower};" for upper, lower in edges), "}\n"])


def _html(text: str) -> str:
    return escape(text).replace("\\", "\\\\")  # Graphviz reads \N and its like in these labels too


def tikz(scene: Scene) -> str:
    def colour(code: str) -> str:
        red, green, blue = bytes.fromhex(code[1:])
        return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"

    def point(x: float, y: float) -> str:
        return f"({x:z.1f},{y:z.1f})"

    lines = [rf"\begin{{tikzpicture}}[x={_POINTS_A_PIXEL}pt, y=-{_POINTS_A_PIXEL}pt, inner sep=0pt]"]
    for shape in scene.shapes:
        match shape:
            case Path(points, pen):
                lines.append(rf"\draw[draw={colour(pen.colour)}] {' -- '.join(point(*p) for p in points)};")
            case Box(bounds, pen):
                lines.append(rf"\fill[fill={colour(pen.fill)}] {point(*bounds[:2])} rectangle {point(*bounds[2:])};")
            case Circle(x, y, radius, pen):
                lines.append(
                    rf"\draw[fill={colour(pen.fill)}] {point(x, y)} circle ({radius * _POINTS_A_PIXEL:.1f}pt);"
                )
            case Label(x, y, text, size, anchor, ink, italic):
                side = {"start": "base west", "middle": "base", "end": "base east"}[anchor]
                font = rf"\fontsize{{{size * _POINTS_A_PIXEL:.0f}}}{{{size:.0f}}}\selectfont"
                font += r"\itshape" if italic else ""
                options = f"anchor={side}, text={colour(ink)}, font={font}"
                lines.append(rf"\node[{options}] at {point(x, shape.baseline)} {{{latex_text(text)}}};")
    return "\n".join([*lines, "\\end{tikzpicture}\n"])
