"""From a scene to PNG, through matplotlib's Agg renderer."""

from __future__ import annotations

import io
import math
from typing import Literal

from matplotlib import font_manager, patches, path, rc_context, rcParamsDefault
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from indicant.errors import InputError
from indicant.forms.drawing.scene import DASHES, PAPER, Box, Circle, Label, Path, Scene

MAX_PIXELS, MAX_SIDE = 40_000_000, 30_000
_BEST_SCALE = 3.125  # 300 dots an inch
_PIXELS_AN_INCH, _POINTS_A_PIXEL = 96, 0.75
_ALIGNMENT: dict[str, Literal["left", "center", "right"]] = {"start": "left", "middle": "center", "end": "right"}
_SHIPPED = ("DejaVu Serif", "DejaVu Sans")  # with matplotlib, so the same everywhere


def to_png(scene: Scene) -> bytes:
    width, height = scene.width, scene.height
    scale = min(_BEST_SCALE, math.sqrt(MAX_PIXELS / (width * height)), MAX_SIDE / max(width, height))
    if scale < 0.75:
        raise InputError(f"at {width:,} by {height:,} pixels this is too large for PNG; save it as .svg, or draw less")
    families = _families("".join(shape.text for shape in scene.shapes if isinstance(shape, Label)))
    to_pixels = Affine2D().translate(-scene.left, -scene.top - height).scale(scale, -scale)
    with rc_context({key: value for key, value in rcParamsDefault.items() if key != "backend"}):
        figure = Figure((width / _PIXELS_AN_INCH, height / _PIXELS_AN_INCH), _PIXELS_AN_INCH * scale, facecolor=PAPER)
        for shape in scene.shapes:
            artist = _text(shape, families) if isinstance(shape, Label) else _patch(shape)
            artist.set_transform(to_pixels)
            figure.add_artist(artist)
        out = io.BytesIO()
        FigureCanvasAgg(figure).print_figure(out, format="png", metadata={"Software": None})
    return out.getvalue()


def _families(text: str) -> list[str]:
    """Font families that between them have every character."""
    missing = {character for character in text if not character.isascii()}
    families = [_SHIPPED[0]]
    # The Last Resort font claims every character, and draws a box for it.
    installed = sorted({font.name for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name})
    for family in (*_SHIPPED, *installed):
        if not missing:
            break
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
        if found := {character for character in missing if font.get_char_index(ord(character))}:
            families.append(family)
            missing -= found
    if missing:
        raise InputError(f"no installed font has '{min(missing)}'; install one that does, or save the picture as .svg")
    return families


def _text(label: Label, families: list[str]) -> Text:
    return Text(
        label.x,
        label.baseline,
        label.text,
        color=label.colour,
        horizontalalignment=_ALIGNMENT[label.anchor],
        fontfamily=families,
        fontsize=label.size * _POINTS_A_PIXEL,
        fontstyle="italic" if label.italic else "normal",
        parse_math=False,
    )


def _patch(shape: Path | Circle | Box) -> patches.Patch:
    patch: patches.Patch
    if isinstance(shape, Circle):
        patch = patches.Circle((shape.x, shape.y), shape.radius)
    elif isinstance(shape, Box):
        left, top, right, bottom = shape.bounds
        style = f"round,pad=0,rounding_size={shape.rounding}"
        patch = patches.FancyBboxPatch((left, top), right - left, bottom - top, style)
    elif shape.curved:
        codes = [path.Path.MOVETO] + [path.Path.CURVE4] * (len(shape.points) - 1)
        patch = patches.PathPatch(path.Path(shape.points, codes))
    else:
        patch = patches.Polygon(shape.points, closed=shape.closed)
    pen = shape.pen
    patch.set(edgecolor=pen.colour, facecolor=pen.fill, linewidth=pen.width * _POINTS_A_PIXEL)
    if pen.dashed:
        patch.set_linestyle((0, [length / pen.width for length in DASHES]))
    return patch
