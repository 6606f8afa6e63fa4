"""Ground metrics, their measure-dependent Laplacians, and the transport loss (ActPC-Geom, sections 3, 5 and 12.8)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from indicant.backends.objectives import softmax
from indicant.backends.protocol import Array
from indicant.errors import InputError

MAX_PLANNED_POINTS = 300
_MAX_BAND = 128
_FLOOR = 1e-9  # of mass on an edge, so that an empty stretch still conducts


class Ground:
    """How far apart a model's outputs are: a connected graph, whose edges join neighbours and have lengths."""

    def __init__(self, points: Sequence[Any], edges: ArrayLike, lengths: ArrayLike) -> None:
        self.points, self.lengths = list(points), np.asarray(lengths, float)
        self.tails, self.heads = np.sort(np.asarray(edges, int).reshape(-1, 2), 1).T
        if not (np.isfinite(self.lengths) & (self.lengths > 0)).all():
            raise InputError("neighbours in a ground metric must be a positive, finite distance apart")
        if len(self) < 2 or sparse.csgraph.connected_components(self._graph, directed=False)[0] > 1:
            raise InputError("a ground metric needs two points or more, and a path between any two")
        self.is_line = np.array_equal(self.tails, np.arange(len(self) - 1)) and np.array_equal(
            self.heads, self.tails + 1
        )
        self._band = int((self.heads - self.tails).max())

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def ordered(cls, points: Sequence[Any], lengths: ArrayLike = 1.0) -> Ground:
        """Classes from the lowest to the highest."""
        steps = np.arange(max(len(points) - 1, 0))
        return cls(points, np.column_stack([steps, steps + 1]), np.broadcast_to(lengths, len(steps)))

    @classmethod
    def bins(cls, centres: ArrayLike) -> Ground:
        """Rising numbers."""
        return cls.ordered(np.asarray(centres).tolist(), np.diff(centres))

    @classmethod
    def from_graph(cls, graph: Any, length: str = "weight") -> Ground:
        """A networkx graph. An edge without the attribute `length` has length 1."""
        numbers = {node: i for i, node in enumerate(graph)}
        edges: dict[tuple[int, ...], float] = {}
        for a, b, size in graph.edges(data=length, default=1):
            if a != b:
                key = tuple(sorted((numbers[a], numbers[b])))
                edges[key] = min(size, edges.get(key, size))
        return cls(list(graph), sorted(edges), [edges[key] for key in sorted(edges)])

    @classmethod
    def hybrid(
        cls,
        discrete: ArrayLike,
        continuous: ArrayLike,
        alpha: float = 1.0,
        beta: float = 1.0,
        points: Sequence[Any] = (),
    ) -> Ground:
        """α × a matrix of discrete distances, such as edit distances, + β × the distances of rows of coordinates."""
        places = np.asarray(continuous, float).reshape(len(np.asarray(discrete)), -1)
        total = alpha * np.asarray(discrete, float) + beta * np.linalg.norm(places[:, None] - places, axis=2)
        apart = total + np.diag(np.full(len(total), np.inf))
        detours = np.array([(row[:, None] + apart).min(0) for row in apart])
        edges = np.argwhere(np.triu(total < detours * (1 - 1e-9), 1))  # neighbours have no point between them
        return cls(points or list(range(len(total))), edges, total[tuple(edges.T)])

    def for_labels(self, labels: Sequence[Any]) -> Ground:
        """With its points in the order of a model's classes. Unless they are the same names, position decides."""
        own, wanted = list(map(str, self.points)), list(map(str, labels))
        if set(own) != set(wanted) and (
            len(own) != len(wanted) or all(isinstance(point, str) for point in self.points)
        ):
            raise InputError(
                f"the ground metric has {', '.join(own[:20])}; but the classes are {', '.join(wanted[:20])}"
            )
        if set(own) != set(wanted) or own == wanted:
            return self
        places = np.array([wanted.index(name) for name in own])
        return Ground(labels, np.column_stack([places[self.tails], places[self.heads]]), self.lengths)

    @cached_property
    def _graph(self) -> Any:
        return sparse.csr_array((self.lengths, (self.tails, self.heads)), (len(self), len(self)))

    @cached_property
    def distances(self) -> Array:
        return np.asarray(sparse.csgraph.shortest_path(self._graph, directed=False))

    @cached_property
    def incidence(self) -> Any:
        """Of shape (edges, points): the difference along each edge."""
        unit = sparse.eye_array(len(self), format="csr")
        return unit[self.heads] - unit[self.tails]

    def conductances(self, masses: Array) -> Array:
        """Of each edge. The Laplacian is D − A with these as A; the paper's A − D would make the update climb."""
        return np.asarray(
            ((masses[..., self.tails] + masses[..., self.heads]) / 2 + _FLOOR / len(self)) / self.lengths**2
        )

    def laplacian(self, masses: Array) -> Any:
        return self.incidence.T @ sparse.diags_array(self.conductances(masses)) @ self.incidence

    def metric(self, masses: Array, jacobian: Array) -> Array:
        """JᵀL⁺J. The columns of J add up to 0, so holding one point at 0 gives what the pseudo-inverse would."""
        weights, anchor = self.conductances(masses), int(masses.argmax())
        if self._band > _MAX_BAND:
            held = sparse.csc_array(([weights.max()], ([anchor], [anchor])), (len(self), len(self)))
            return np.asarray(
                jacobian.T @ sparse.linalg.splu(sparse.csc_array(self.laplacian(masses) + held)).solve(jacobian)
            )
        bands = np.zeros((self._band + 1, len(self)))
        bands[0] = np.bincount(self.tails, weights, len(self)) + np.bincount(self.heads, weights, len(self))
        bands[self.heads - self.tails, self.tails] = -weights
        bands[0, anchor] += weights.max()
        return np.asarray(jacobian.T @ linalg.solveh_banded(bands, jacobian, lower=True, check_finite=False))

    def transport(self, masses: Array, goal: Array, power: float = 1) -> tuple[float, Array]:
        """The least cost of moving the masses to the goal, at distance^power a unit; and its gradient by the masses."""
        if self.is_line:  # in order, the first mass to the first place
            places, ours, theirs = np.append(0, np.cumsum(self.lengths)), np.cumsum(masses)[:-1], np.cumsum(goal)[:-1]
            cuts = np.sort(np.concatenate([[0], ours, theirs, [1]]))
            sources, ends = (places[np.searchsorted(sums, (cuts[1:] + cuts[:-1]) / 2)] for sums in (ours, theirs))
            sinks = places[np.searchsorted(theirs, ours)]
            rises = abs(places[1:] - sinks) ** power - abs(places[:-1] - sinks) ** power
            return float(np.diff(cuts) @ abs(sources - ends) ** power), np.append(0, np.cumsum(rises))
        if len(self) > MAX_PLANNED_POINTS:
            raise InputError(
                f"between two distributions, a ground that is no line may have {MAX_PLANNED_POINTS} points"
            )
        from scipy.optimize import linprog

        unit, ones = sparse.eye_array(len(self)), np.ones((1, len(self)))
        margins = sparse.vstack([sparse.kron(unit, ones), sparse.kron(ones, unit)]).tocsr()[:-1]
        plan = linprog((self.distances**power).ravel(), A_eq=margins, b_eq=np.append(masses, goal[:-1] * (1 - 1e-12)))
        return float(plan.fun), plan.eqlin.marginals[: len(self)]


@dataclass(frozen=True)
class Transport:
    """An objective: the transport cost from the softmax of the outputs to the targets, over `power`."""

    ground: Ground
    power: float = 2

    def __call__(self, logits: Array, targets: Array) -> tuple[float, Array]:
        masses = softmax(logits.astype(float))
        if targets.ndim == 1 or (targets.max(1) == 1).all():  # all must go to one point
            slopes = self.ground.distances[targets if targets.ndim == 1 else targets.argmax(1)] ** self.power
            costs = (masses * slopes).sum(1)
        else:
            plans = [self.ground.transport(*pair, self.power) for pair in zip(masses, targets, strict=True)]
            costs, slopes = map(np.array, zip(*plans, strict=True))
        gradient = masses * (slopes - (masses * slopes).sum(1, keepdims=True))
        return float(costs.mean()) / self.power, gradient / (self.power * len(masses))
