"""Horizontal positions for a line diagram with straight edges, by simulated annealing.

Heights are fixed, so whether two edges cross, how near a node is to an edge and how far a square is from a
parallelogram all depend on linear functions of the positions. Several layouts are scored at once by one product.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.runtime.devices import one_thread

Floats = NDArray[Any]

CLEARANCE = 13.0
"""Between a node's middle and an edge that passes it."""
_GRID = 14.0
_CHAINS, _STEPS, _WORK = 24, 2500, 2.5e8
_CLASH, _CROSSING, _SKEW, _SLANT = 30.0, 1.0, 0.5, 0.35


class _Costs:
    def __init__(self, heights: Floats, widths: Floats, edges: Sequence[tuple[int, int]]) -> None:
        count, unit = len(heights), np.eye(len(heights), dtype=np.float32)

        def at(edge: tuple[int, int], height: float) -> Floats:
            share = (height - heights[edge[0]]) / (heights[edge[1]] - heights[edge[0]])
            return (1 - share) * unit[edge[0]] + share * unit[edge[1]]  # type: ignore[no-any-return]

        # Pairs of edges are many, but they are compared at few points: where an edge meets a layer.
        points: dict[tuple[tuple[int, int], float], int] = {}
        corners = []
        for e, f in combinations(edges, 2):
            top, bottom = max(heights[e[0]], heights[f[0]]), min(heights[e[1]], heights[f[1]])
            if top < bottom and e[0] != f[0] and e[1] != f[1]:
                corners.append([points.setdefault(point, len(points)) for point in product((e, f), (top, bottom))])
        self._points = np.array([at(*point) for point in points], np.float32).reshape(-1, count)
        self._corners = np.array(corners, np.intp).reshape(-1, 4).T.copy()
        passing = [
            (i, n) for i, (a, b) in enumerate(edges) for n in range(count) if heights[a] < heights[n] < heights[b]
        ]
        beside = [(a, b) for a, b in combinations(range(count), 2) if heights[a] == heights[b]]
        lower = [{b for a, b in edges if a == node} for node in range(count)]
        squares = [
            (a, b, c, d) for a in range(count) for b, c in combinations(lower[a], 2) for d in lower[b] & lower[c]
        ]
        blocks = [
            [at(edges[i], heights[n]) - unit[n] for i, n in passing],
            [unit[a] - unit[b] for a, b in beside],
            [unit[a] - unit[b] - unit[c] + unit[d] for a, b, c, d in squares],
            [unit[a] - unit[b] for a, b in edges],
        ]
        self.matrix = np.array([row for block in blocks for row in block], np.float32).reshape(-1, count).T.copy()
        self.terms = self.matrix.shape[1] + 2 * len(corners)
        ends = np.cumsum([0, *map(len, blocks)])
        self._parts = list(map(slice, ends[:-1], ends[1:]))
        self._rises = np.array([heights[b] - heights[a] for a, b in edges], np.float32)
        self._passing = np.array([i for i, _ in passing], int)
        self._room = np.array([(widths[a] + widths[b]) / 2 for a, b in beside], np.float32)

    def __call__(self, layouts: Floats, strictness: float) -> Floats:
        values = layouts @ self.matrix
        gaps, apart, skews, runs = (values[:, part] for part in self._parts)
        slants = (runs / self._rises) ** 2
        grazes = np.maximum(0, 1 - abs(gaps) / np.sqrt(1 + slants[:, self._passing]) / CLEARANCE)
        overlaps = np.maximum(0, 1 - abs(apart) / self._room)
        clashes = sum((clash + 0.5 * (clash > 0)).sum(1) for clash in (grazes, overlaps))
        shape = _SKEW * np.minimum(abs(skews) / _GRID, 1).sum(1) + _SLANT * slants.sum(1)
        e_top, e_bottom, f_top, f_bottom = (self._points @ layouts.T).take(self._corners, 0)
        crossings = np.ones(len(e_top), np.float32) @ ((e_top - f_top) * (e_bottom - f_bottom) < 0).astype(np.float32)
        return strictness * clashes + _CROSSING * crossings + shape  # type: ignore[no-any-return]


@one_thread()
def positions(heights: Floats, widths: Floats, edges: Sequence[tuple[int, int]]) -> Floats:
    """Nodes come after all that lie above them, and edges lead down. Nodes of one height stay their widths apart."""
    if len(edges) < len(heights) == len(set(heights)) or not edges:  # a chain
        return np.zeros(len(heights))
    count, costs, generator = len(heights), _Costs(heights, widths, edges), np.random.default_rng(0)
    under = np.eye(count, dtype=bool)
    for upper, lower in sorted(edges, reverse=True):
        under[upper] |= under[lower]
    # Moving all that lies under an attribute, or above an object, keeps parallel edges parallel.
    parents, children = (np.bincount([edge[end] for edge in edges], minlength=count) for end in (1, 0))
    groups = np.vstack([under[parents == 1], under.T[children == 1]]).astype(np.float32)
    singles, peers = np.eye(count, dtype=np.float32), heights[:, None] == heights
    chains = int(np.clip(_WORK / _STEPS / costs.terms, 4, _CHAINS))
    reach = max(4, int(widths.max() / _GRID))
    layouts = (generator.integers(-reach, reach + 1, (chains, len(groups))) * _GRID).astype(np.float32) @ groups
    each = np.arange(chains)
    for stage in np.linspace(0, 1, 25):
        heat, strictness = 4 * (0.05 / 4) ** stage, 2 * (_CLASH / 2) ** stage
        current = costs(layouts, strictness)
        if stage > 0.3:  # the worst chain starts again from the best
            layouts[current.argmax()], current[current.argmax()] = layouts[current.argmin()], current.min()
        for _ in range(min(_STEPS, 100 * count) // 25 * (1 + count // 40)):
            kind, nodes = generator.random(), generator.integers(count, size=chains)
            shifts = np.rint(generator.standard_t(2, (chains, 1)) * reach * (1 - 0.7 * stage) / 2) * _GRID
            if kind > 0.9 * stage:
                moves = shifts * groups[generator.integers(len(groups), size=chains)]
            elif kind > 0.2 * stage:
                moves = shifts * singles[nodes]
            else:
                others = (peers[nodes] * generator.random((chains, count))).argmax(1)
                moves = (layouts[each, others] - layouts[each, nodes])[:, None] * (singles[nodes] - singles[others])
            proposed = costs(moved := layouts + moves.astype(np.float32), strictness)
            taken = proposed - current < heat * generator.exponential(size=chains)
            layouts[taken], current[taken] = moved[taken], proposed[taken]
    return _untangled(layouts[current.argmin()], costs, reach)


def _untangled(layout: Floats, costs: _Costs, reach: int) -> Floats:
    """Give each node in turn its best place, with clashes all but forbidden."""
    span = max(8 * reach, int(np.ptp(layout) / _GRID))
    shifts = np.array(sorted(np.arange(-span, span + 1) * _GRID / 2, key=abs), np.float32)
    for _ in range(3):
        before = layout
        for node in range(len(layout)):
            if costs(layout[None], 1e4)[0] - costs(layout[None], 0)[0] < 1:
                break
            trials = layout + shifts[:, None] * (np.arange(len(layout)) == node)
            layout = trials[costs(trials, 1e4).argmin()]
        if np.array_equal(before, layout):
            break
    return layout.astype(float) - float(layout.min())  # type: ignore[no-any-return]
