"""The layered layout of a directed graph, after Sugiyama, Tagawa and Toda. Nodes are numbered from 0."""

from __future__ import annotations

import math
from bisect import bisect_right, insort
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from typing import NamedTuple

from indicant.errors import InputError

Edge = tuple[int, int]
MAX_BENDS = 40_000
_SWEEPS = 12


class Layout(NamedTuple):
    """The caller chooses the direction of the layers and the distance between them."""

    layers: list[int]
    """Each node's layer."""
    positions: list[float]
    """The middle of each node, along its layer."""
    routes: list[list[tuple[int, float]]]
    """For each edge, from source to target, every layer that it meets and its position there."""


def lay_out(
    breadths: Sequence[float], edges: Sequence[Edge], gap: float, layers: Sequence[int] | None = None
) -> Layout:
    """Place nodes of these breadths at least `gap` apart, with few edges that cross or run backwards.

    Given `layers` must differ at the ends of each edge. A self-loop has no say, and its route is one point.

    >>> lay_out([10, 10, 10], [(0, 1), (0, 2)], gap=10)[:2]
    ([0, 1, 1], [10.0, 0.0, 20.0])
    """
    count = len(breadths)
    layer = list(assign_layers(count, edges) if layers is None else layers)
    if sum(abs(layer[source] - layer[target]) for source, target in edges) - len(edges) > MAX_BENDS:
        raise InputError("this graph has too many long edges to lay out; draw a part of it")
    chains = []
    for source, target in edges:  # an edge has a node of no breadth in each layer that it passes
        passed = range(layer[source], layer[target], 1 if layer[source] < layer[target] else -1)[1:]
        chains.append([source, *range(len(layer), len(layer) + len(passed)), target] if source != target else [source])
        layer += passed
    before: list[list[int]] = [[] for _ in layer]
    after: list[list[int]] = [[] for _ in layer]
    for chain in chains:
        for earlier, later in pairwise(sorted(chain, key=layer.__getitem__)):
            after[earlier].append(later)
            before[later].append(earlier)
    rows: list[list[int]] = [[] for _ in range(max(layer, default=0) + 1)]
    for node, index in enumerate(layer):
        rows[index].append(node)
    room = [breadth + gap for breadth in breadths] + [gap / 2] * (len(layer) - count)
    rows = _untangle(rows, before, after)
    position = _place(rows, before, after, room, count)
    _straighten([chain for chain in chains if len(chain) > 3], rows, room, position)
    least = min(position, default=0.0)
    position = [round(value - least, 2) for value in position]
    return Layout(layer[:count], position[:count], [[(layer[n], position[n]) for n in chain] for chain in chains])


def assign_layers(count: int, edges: Sequence[Edge]) -> list[int]:
    """Layers by longest path, once a few edges are turned round to break the cycles."""
    rank = _feedback_order(count, edges)
    before: dict[int, list[int]] = {node: [] for node in range(count)}
    after: list[list[int]] = [[] for _ in range(count)]
    for edge in edges:
        earlier, later = sorted(edge, key=rank.__getitem__)
        if earlier != later:
            before[later].append(earlier)
            after[earlier].append(later)
    order = list(TopologicalSorter(before).static_order())
    layer = [0] * count
    for node in order:
        layer[node] = max((layer[earlier] + 1 for earlier in before[node]), default=0)
    for node in reversed(order):  # moving such a node up to its targets shortens the edges in all
        if after[node] and len(after[node]) >= len(before[node]):
            layer[node] = min(layer[later] for later in after[node]) - 1
    return layer


def _feedback_order(count: int, edges: Sequence[Edge]) -> dict[int, int]:
    """Ranks against which few edges run, by the greedy method of Eades, Lin and Smyth."""
    sources: dict[int, set[int]] = {node: set() for node in range(count)}
    targets: dict[int, set[int]] = {node: set() for node in range(count)}
    for source, target in edges:
        if source != target:
            sources[target].add(source)
            targets[source].add(target)
    rank: dict[int, int] = {}
    while targets:
        node = max(targets, key=lambda n: (not targets[n], not sources[n], len(targets[n]) - len(sources[n])))
        rank[node] = len(rank) if targets[node] else 2 * count - len(rank)
        for target in targets.pop(node):
            sources[target].remove(node)
        for source in sources.pop(node):
            targets[source].remove(node)
    return rank


def _untangle(rows: list[list[int]], before: list[list[int]], after: list[list[int]]) -> list[list[int]]:
    """Sort each layer by the barycentres of its neighbours, to and fro, and keep the order with fewest crossings."""
    place = {node: (i + 0.5) / len(row) for row in rows for i, node in enumerate(row)}
    best, fewest = [*map(list, rows)], _crossings(rows, after, place)
    for sweep in range(_SWEEPS):
        neighbours = after if sweep % 2 else before
        for row in reversed(rows) if sweep % 2 else rows:
            centres = {n: sum(place[m] for m in near) / len(near) for n in row for near in [neighbours[n] or [n]]}
            row.sort(key=centres.__getitem__)
            place.update((node, (i + 0.5) / len(row)) for i, node in enumerate(row))
        if (crossings := _crossings(rows, after, place)) < fewest:
            best, fewest = [*map(list, rows)], crossings
    return best


def _crossings(rows: list[list[int]], after: list[list[int]], place: dict[int, float]) -> int:
    total = 0
    for row in rows:
        ends: list[float] = []
        for node in row:
            for end in sorted(place[later] for later in after[node]):
                total += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return total


def _place(
    rows: list[list[int]], before: list[list[int]], after: list[list[int]], room: list[float], count: int
) -> list[float]:
    """Draw each node towards its neighbours, keeping the order and the room of each."""
    from scipy.optimize import isotonic_regression

    position = [0.0] * len(room)
    packed = [[0.0, *accumulate((room[a] + room[b]) / 2 for a, b in pairwise(row))] for row in rows]
    for row, offsets in zip(rows, packed, strict=True):
        for node, offset in zip(row, offsets, strict=False):
            position[node] = offset - offsets[-1] / 2
    for sweep in range(2 * _SWEEPS):
        for row, offsets in list(zip(rows, packed, strict=True))[:: -1 if sweep % 2 else 1]:
            wishes, weights = [], []
            for node, offset in zip(row, offsets, strict=False):
                near = before[node] + after[node] or [node]
                wishes.append(sum(position[n] for n in near) / len(near) - offset)
                weights.append(len(near) * (1 if node < count else 2))  # long edges should run straight
            shifts = isotonic_regression(wishes, weights=weights).x.tolist()
            for node, offset, shift in zip(row, offsets, shifts, strict=False):
                position[node] = offset + shift
    return position


def _straighten(chains: list[list[int]], rows: list[list[int]], room: list[float], position: list[float]) -> None:
    """Averaging leaves a long edge as a staircase. Level each stretch of it that its neighbours leave free."""
    previous = {b: a for row in rows for a, b in pairwise(row)}
    following = {a: b for b, a in previous.items()}

    def limit(node: int, neighbours: dict[int, int], side: int) -> float:
        other = neighbours.get(node)
        return side * math.inf if other is None else position[other] - side * (room[node] + room[other]) / 2

    for chain in (chains + chains[::-1]) * 3:  # each edge that moves makes way for the next
        stretches: list[tuple[list[int], float, float]] = []
        for node in chain[1:-1]:
            stretch: list[int] = []
            low, high = limit(node, previous, -1), limit(node, following, 1)
            if stretches and max(low, stretches[-1][1]) <= min(high, stretches[-1][2]) + 1e-6:
                stretch, floor, ceiling = stretches.pop()
                low, high = max(low, floor), min(high, ceiling)
            stretch.append(node)
            stretches.append((stretch, low, high))
        for stretch, low, high in stretches:
            level = min(max(position[stretch[len(stretch) // 2]], low), high)
            for node in stretch:
                position[node] = level
