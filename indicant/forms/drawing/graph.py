"""The dependency graph, drawn from left to right, since names are wider than they are tall."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import pairwise

from indicant.forms.drawing.influences import Influences, Sign
from indicant.forms.drawing.layers import Layout, assign_layers, lay_out
from indicant.forms.drawing.lettering import cells, ems
from indicant.forms.drawing.scene import (
    BLUE,
    GREY,
    INK,
    PAPER,
    RED,
    TINT,
    Bounds,
    Box,
    Circle,
    Label,
    Path,
    Pen,
    Point,
    Scene,
    Shape,
    arrowhead,
)

_SIZE, _HEIGHT, _PORT, _GAP, _LOOP, _LEAD = 13.0, 24.0, 9.0, 16.0, 18.0, 10.0
_PENS = {Sign.ACTIVATES: Pen(INK, 1), Sign.INHIBITS: Pen(RED, 1), Sign.EITHER: Pen(BLUE, 1, dashed=True)}
_MARKS = {Sign.ACTIVATES: "+", Sign.INHIBITS: "-", Sign.EITHER: "±"}


def scene(graph: Influences) -> Scene:
    nodes, edges = range(len(graph.names)), list(graph.signs)
    layers = assign_layers(len(nodes), edges)
    # Each edge has a port of its own, on the side that faces its other end, so that no head hides another.
    sides = Counter((a, layers[a] < layers[b]) for edge in edges for a, b in (edge, edge[::-1]) if a != b)
    heights = [max(_HEIGHT, _PORT * max(sides[n, False], sides[n, True]) + 6) for n in nodes]
    widths = [max(ems(name) * _SIZE + 18, 36) for name in graph.names]
    loops = [_LOOP * ((n, n) in graph.signs) for n in nodes]
    layout = lay_out([heights[n] + loops[n] for n in nodes], edges, _GAP, layers)
    columns = _columns(layout, widths)
    boxes = []
    shapes: list[Shape] = []
    for n in nodes:
        x, y = sum(columns[layers[n]]) / 2, layout.positions[n] + loops[n] / 2
        boxes.append(Bounds(x - widths[n] / 2, y - heights[n] / 2, x + widths[n] / 2, y + heights[n] / 2))
        shapes.append(Box(boxes[n], Pen(GREY, 0.8, PAPER)) if graph.is_input[n] else Box(boxes[n], Pen(fill=TINT), 6))
        shapes.append(Label(x, y, graph.names[n], _SIZE, italic=graph.is_input[n]))
    ports = _ports(edges, layout, boxes)
    for i, ((source, target), sign) in enumerate(graph.signs.items()):
        if source == target:
            shapes += _loop(boxes[source], sign)
        else:
            shapes += _edge(ports[i, source], ports[i, target], layout.routes[i], columns, sign)
    return Scene(shapes)


def _columns(layout: Layout, widths: list[float]) -> list[tuple[float, float]]:
    """The left and right of each layer. Edges bend only between layers, so they never pass through a node."""
    count = max(layout.layers) + 1
    widest, steepest = [0.0] * count, [0.0] * count
    for layer, width in zip(layout.layers, widths, strict=True):
        widest[layer] = max(widest[layer], width + 2 * _LEAD)
    for route in layout.routes:
        for (layer, y), (_, next_y) in pairwise(sorted(route)):
            steepest[layer] = max(steepest[layer], abs(y - next_y))
    columns, left = [], 0.0
    for width, climb in zip(widest, steepest, strict=True):
        columns.append((left, left + width))
        left += width + min(24 + climb / 4, 240)
    return columns


def _ports(edges: list[tuple[int, int]], layout: Layout, boxes: list[Bounds]) -> dict[tuple[int, int], Point]:
    """Where each edge meets each of its nodes, in the order in which the edges arrive."""
    arrivals: defaultdict[tuple[int, bool], list[tuple[float, int]]] = defaultdict(list)
    for i, ((source, target), route) in enumerate(zip(edges, layout.routes, strict=True)):
        if source != target:
            for node, (layer, y) in (source, route[1]), (target, route[-2]):
                arrivals[node, layer > layout.layers[node]].append((y, i))
    ports = {}
    for (node, on_right), arriving in arrivals.items():
        left, top, right, bottom = boxes[node]
        for k, (_, i) in enumerate(sorted(arriving)):
            ports[i, node] = right if on_right else left, (top + bottom) / 2 + _PORT * (k - (len(arriving) - 1) / 2)
    return ports


def _edge(
    start: Point, end: Point, route: list[tuple[int, float]], columns: list[tuple[float, float]], sign: Sign
) -> list[Shape]:
    direction = 1 if start[0] < end[0] else -1
    heights = [start[1], *(y for _, y in route[1:-1]), end[1]]
    corners = [(x, y) for (layer, _), y in zip(route, heights, strict=True) for x in columns[layer][::direction]]
    corners[0], corners[-1] = start, (end[0] - 3.5 * direction, end[1])
    points = [start]
    for (x, y), (next_x, next_y) in pairwise(corners):
        points += [((x + next_x) / 2, y), ((x + next_x) / 2, next_y), (next_x, next_y)]
    return [Path(points, _PENS[sign], curved=True), _head(end, (direction, 0), sign)]


def _loop(box: Bounds, sign: Sign) -> list[Shape]:
    x, y = (box.left + box.right) / 2, box.top
    points = [(x - 8, y), (x - 8, y - _LOOP - 4), (x + 8, y - _LOOP - 4), (x + 8, y - 3.5)]
    return [Path(points, _PENS[sign], curved=True), _head((x + 8, y), (0, 1), sign)]


def _head(port: Point, direction: Point, sign: Sign) -> Shape:
    """The shapes differ as well as the colours, for print."""
    (dx, dy), colour = direction, _PENS[sign].colour
    if sign is Sign.ACTIVATES:
        return arrowhead((port[0] - dx, port[1] - dy), direction, colour)
    x, y = port[0] - 3.5 * dx, port[1] - 3.5 * dy
    if sign is Sign.EITHER:
        return Circle(x, y, 2.6, Pen(colour, 1, PAPER))
    return Path([(x - 3.6 * dy, y - 3.6 * dx), (x + 3.6 * dy, y + 3.6 * dx)], Pen(colour, 1.8))


def text(graph: Influences) -> str:
    sources: list[list[str]] = [[] for _ in range(graph.drawn)]
    for (source, target), sign in graph.signs.items():
        sources[target].append(_MARKS[sign] + graph.names[source])
    margin = max(map(cells, graph.names[: graph.drawn]))
    lines = [
        f"{name}{' ' * (margin - cells(name))} ← {', '.join(found) or '(constant)'}"
        for name, found in zip(graph.names, sources, strict=False)
    ]
    inputs = [name for name, is_input in zip(graph.names, graph.is_input, strict=True) if is_input]
    return "\n".join([*lines, f"inputs: {', '.join(inputs)}"] if inputs else lines)
