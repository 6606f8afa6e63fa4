"""Timing diagrams of signals that are 0, ½ or 1 at each step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

from indicant.errors import InputError
from indicant.forms.drawing.canvas import Canvas
from indicant.forms.drawing.lettering import cells, printable
from indicant.forms.drawing.picture import Picture
from indicant.forms.drawing.scene import FAINT, GREY, TINT, Bounds, Box, Label, Path, Pen, Point, Scene, Shape

MAX_SIGNALS, MAX_STEPS, MAX_VALUES = 1_000, 10_000, 200_000
_SWING, _PITCH, _COLUMNS = 20.0, 34.0, 80

_Signals = list[tuple[str, list[float]]]


def waveform(signals: Mapping[str, Sequence[float]]) -> Picture:
    """A timing diagram, with one row a signal and steps counted from 0.

    >>> print(waveform({"a": [0, 1, 1, 0]}))
         ┌─────┐
    a ───┘·····└───
      0  1  2  3
    """
    steps = max(map(len, signals.values()), default=0)
    if not steps:
        raise InputError("there are no values to draw")
    if len(signals) > MAX_SIGNALS or steps > MAX_STEPS or len(signals) * steps > MAX_VALUES:
        limits = f"{MAX_SIGNALS:,} signals, {MAX_STEPS:,} steps or {MAX_VALUES:,} values"
        raise InputError(f"too large to draw: more than {limits}; draw fewer signals or steps")
    for name, values in signals.items():
        if len(values) != steps:
            raise InputError(f"signal {name!r} has {len(values)} values where another has {steps}")
        if any(value not in (0, 0.5, 1) for value in values):
            raise InputError(f"signal {name!r} has a value other than 0, 0.5 and 1")
    rows = [(printable(name), [*map(float, values)]) for name, values in signals.items()]
    return Picture(lambda: _scene(rows, steps), lambda: _text(rows, steps))


def _runs(values: Sequence[float]) -> list[tuple[int, int, float]]:
    """The start, end and value of each stretch without a change."""
    runs, start = [], 0
    for value, same in groupby(values):
        end = start + len(list(same))
        runs.append((start, end, value))
        start = end
    return runs


def _scene(rows: _Signals, steps: int) -> Scene:
    width, every = (26, 1) if steps <= 40 else (10, 5)
    bottom = _PITCH * (len(rows) - 1) + 8
    shapes: list[Shape] = []
    traces: list[Shape] = []
    for i, (name, values) in enumerate(rows):
        low = _PITCH * i
        points: list[Point] = []
        for start, end, value in _runs(values):
            points += [(start * width, low - value * _SWING), (end * width, low - value * _SWING)]
            if value:  # shading tells a constant 1 from a constant 0
                shapes.append(Box(Bounds(*points[-2], end * width, low), Pen("none", fill=TINT)))
        traces += [Path(points, Pen(width=1.5)), Label(-10, low - _SWING / 2, name, 14, "end", italic=True)]
        shapes.append(Path([(0, low), (steps * width, low)], Pen(FAINT, 0.6)))
    for step in range(0, steps + 1, every):
        shapes.append(Path([(step * width, -_SWING - 6), (step * width, bottom)], Pen(FAINT, 0.6)))
        if step < steps:
            shapes.append(Label((step + 0.5) * width, bottom + 10, str(step), 11, colour=GREY))
    return Scene(shapes + traces)


def _text(rows: _Signals, steps: int) -> str:
    margin = max(cells(name) for name, _ in rows) + 1
    width = max(3, len(str(steps - 1)) + 1)
    page = max(8, (_COLUMNS - margin - 1) // width)
    swings = [2 if 0.5 in values else 1 for _, values in rows]
    canvas, low = Canvas(), 0
    for first in range(0, steps, page):  # a long trace continues below
        for (name, values), swing in zip(rows, swings, strict=True):
            low += swing + 1
            canvas.write(margin - 1 - cells(name), low, name)
            runs = _runs(values[first : first + page])
            canvas.line(*((margin + x * width, low - int(value * swing)) for a, b, value in runs for x in (a, b)))
            # Without a dotted floor, a constant 1 would read as the 0 of the signal above.
            for column in range(margin, margin + runs[-1][1] * width + 1):
                canvas.fill(column, low, "·")
        for step in range(first, min(first + page, steps)):
            canvas.write(margin + (step - first) * width, low + 1, str(step))
        low += 2
    return str(canvas)
