"""Line diagrams with reduced labels: an attribute above its largest concept, an object below its smallest."""

from __future__ import annotations

import os
import textwrap
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError, Place
from indicant.forms.drawing import Picture
from indicant.forms.drawing.lettering import ems, printable
from indicant.forms.drawing.scene import BLUE, GREY, INK, PAPER, Bounds, Box, Circle, Label, Path, Pen, Scene, Shape
from indicant.lattice import markup
from indicant.lattice.concepts import Concepts, attributes_in, listed
from indicant.lattice.layout import positions
from indicant.storage.files import StrPath, write_whole

MAX_NODES = 150
RADIUS, SIZE, LINE = 5.5, 11.0, 13.0
_WRAP, _MAX_LINES, _MAX_NAME = 18, 5, 54
_MAX_NAMED = 100
_Anchor = Literal["start", "middle", "end"]


class Node(NamedTuple):
    attributes: list[str]
    objects: list[str]
    """Both as lines of text."""


def _lines(names: list[str]) -> list[str]:
    """Short names share a line, and long ones take several."""
    lines: list[str] = []
    for position, name in enumerate(names):
        text = printable(name if len(name) <= _MAX_NAME else name[:_MAX_NAME] + "…")
        text += "," if position + 1 < len(names) else ""
        if lines and len(lines[-1]) + len(text) < _WRAP:
            lines[-1] += f" {text}"
        elif len(lines) >= _MAX_LINES - 1 and position + 1 < len(names):
            return [*lines, f"and {len(names) - position:,} more"]
        else:
            lines += textwrap.wrap(text, _WRAP + 8 * (" " not in text), break_long_words=False, break_on_hyphens=False)
    return lines


class Diagram(Picture):
    """Also as Graphviz DOT and as TikZ, both with the same positions."""

    def __init__(self, lattice: Concepts, edges: NDArray[Any], max_nodes: int) -> None:
        if not 1 <= max_nodes <= MAX_NODES:
            raise InputError(f"a diagram can have from 1 to {MAX_NODES} nodes, not {max_nodes}")
        super().__init__(self._draw, self._describe)
        weights, count = lattice.weights, min(len(lattice), max_nodes)
        if count < len(lattice) and (untied := int((weights[:count] > weights[count]).sum())) > count // 3:
            count = untied
        self._concepts, self._context = lattice[:count], lattice.context
        self.edges = sorted((a, b) for a, b in edges[edges[:, 1] < count].tolist())
        self.caption = ""
        if count < len(lattice) or lattice.min_count:
            frequent = f" that have at least {lattice.min_count:g} objects" if lattice.min_count else ""
            some = f"{count:,} most frequent of the " if count < len(lattice) else ""
            self.caption = f"Part of the lattice: the {some}{len(lattice):,} concepts{frequent}"

    @cached_property
    def nodes(self) -> list[Node]:
        context, nodes = self._context, []
        each = context.thresholds.rows_an_object
        for position, concept in enumerate(self._concepts):
            inherited, own = np.zeros_like(concept.columns), concept.rows.copy()
            for upper, lower in self.edges:
                if lower == position:
                    inherited |= self._concepts[upper].columns
                elif upper == position:
                    own &= ~self._concepts[lower].rows
            gained = attributes_in(context, concept.columns, inherited)
            attributes = [listed({n: gained[n]} if isinstance(gained, dict) else (n,))[1:-1] for n in gained]
            grades = {context.objects[row // each]: (row % each + 1) / each for row in np.flatnonzero(own).tolist()}
            # In a part of a lattice an object has no one smallest concept, so each shows its share of them.
            # So does each where there are too many objects to name.
            objects = (
                [f"{concept.support:.0%}"]
                if self.caption or len(context.objects) > _MAX_NAMED
                else [listed({n: g})[1:-1] for n, g in grades.items()]
            )
            nodes.append(Node(_lines(attributes), _lines(objects)))
        return nodes

    @cached_property
    def points(self) -> list[tuple[float, float]]:
        layers = np.zeros(len(self.nodes), int)
        for upper, lower in self.edges:
            layers[lower] = max(layers[lower], layers[upper] + 1)
        widths = np.array([max([34, *(ems(line) * SIZE + 14 for line in a + o)]) for a, o in self.nodes])
        above, under = np.zeros((2, layers.max(initial=0) + 2))
        np.maximum.at(above, layers, [len(node.attributes) for node in self.nodes])
        np.maximum.at(under, layers, [len(node.objects) for node in self.nodes])
        breadth = np.bincount(layers, widths).max(initial=0)
        gap = max(70, LINE * (under[:-1] + above[1:]).max() + 36, 0.85 * breadth / max(layers.max(initial=0), 1))
        return list(zip(positions(layers * gap, widths, self.edges).tolist(), (layers * gap).tolist(), strict=True))

    def _labels(self) -> list[Label]:
        """Each label stands over or under its node, or to a side if that is free and covers less of the edges."""

        def block(position: int, is_above: bool, anchor: _Anchor) -> list[Label]:
            (x, y), lines = self.points[position], self.nodes[position][not is_above]
            shift, lift = {"start": (7, 9), "middle": (0, 15), "end": (-7, 9)}[anchor]
            first = y - lift - LINE * (len(lines) - 1) if is_above else y + lift
            colour = BLUE if is_above else INK
            return [
                Label(x + shift, first + LINE * i, text, SIZE, anchor, colour, not is_above)
                for i, text in enumerate(lines)
            ]

        ends = np.array([[self.points[a], self.points[b]] for a, b in self.edges]).reshape(-1, 2, 2)
        shares = np.linspace(0, 1, 120)[:, None, None]
        xs, ys = (ends[:, 0] * shares + ends[:, 1] * (1 - shares)).reshape(-1, 2).T

        def covered(labels: list[Label]) -> int:
            return sum(
                int(((xs > b.left) & (xs < b.right) & (ys > b.top) & (ys < b.bottom)).sum())
                for b in (label.bounds for label in labels)
            )

        blocks = {(i, side): block(i, side, "middle") for i in range(len(self.nodes)) for side in (True, False)}
        for key in [key for key in blocks if blocks[key]] * 2:
            taken = [label.bounds for other, labels in blocks.items() if other != key for label in labels]
            taken += [Circle(x, y, 2 * RADIUS).bounds for i, (x, y) in enumerate(self.points) if i != key[0]]
            options = (block(*key, "start"), block(*key, "end"))
            free = [labels for labels in options if not any(_meet(a.bounds, b) for a in labels for b in taken)]
            blocks[key] = min([blocks[key], *free], key=covered)
        return [label for labels in blocks.values() for label in labels]

    def _draw(self) -> Scene:
        labels = self._labels()
        shapes: list[Shape] = [Path([self.points[a], self.points[b]], Pen(GREY, 1.0)) for a, b in self.edges]
        # Text is narrower than its bounds, which err on the wide side.
        shapes += [
            Box(Bounds(b.left + 1, b.top + 1.5, b.right - 1, b.bottom - 0.5), Pen("none", 0, PAPER), 3)
            for b in (label.bounds for label in labels)
        ]
        for (x, y), node in zip(self.points, self.nodes, strict=True):
            shapes.append(Circle(x, y, RADIUS, Pen(INK, 1.2, BLUE if node.attributes else PAPER)))
        if self.caption:
            xs, ys = zip(*(self.points or [(0, 0)]), strict=True)
            labels.append(Label((min(xs) + max(xs)) / 2, max(ys) + 45, self.caption, 12, colour=GREY))
        return Scene([*shapes, *labels])

    def _describe(self) -> str:
        lines = []
        for position, (attributes, objects) in enumerate(self.nodes):
            uppers = ", ".join(str(a) for a, b in self.edges if b == position)
            labels = f"{' '.join(attributes)}{' | ' + ' '.join(objects) if objects else ''}".strip()
            lines.append(f"{position:>3}  {f'under {uppers}' if uppers else 'top':<20}  {labels}".rstrip())
        return "\n".join([*lines, *filter(None, [self.caption])])

    def dot(self) -> str:
        return markup.dot(self.nodes, self.points, self.edges, self.caption)

    def tikz(self) -> str:
        """A tikzpicture, to `\\input` into a document that uses the package tikz."""
        return markup.tikz(self.scene)

    def save(self, path: StrPath) -> None:
        """Write a .svg, .png, .dot, .tex or .txt file, whole or not at all."""
        extension = os.path.splitext(path)[1].lower()
        if extension in (".dot", ".gv", ".tex", ".tikz"):
            write_whole(path, (self.dot() if extension in (".dot", ".gv") else self.tikz()).encode())
        elif extension in (".svg", ".png", ".txt"):
            super().save(path)
        else:
            raise InputError("a diagram's name must end in .svg, .png, .dot, .tex or .txt", Place(os.fspath(path)))


def _meet(a: Bounds, b: Bounds) -> bool:
    return a.left < b.right + 4 and b.left < a.right + 4 and a.top < b.bottom and b.top < a.bottom
