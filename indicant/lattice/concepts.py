"""Formal concepts. Only intents are stored; an extent is computed when it is asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np

from indicant.errors import InputError, Undecided
from indicant.lattice.bits import Truths, Words
from indicant.lattice.enumeration import SUPPORT
from indicant.lattice.incidence import Incidence, TooManyConcepts, Tree
from indicant.lattice.relation import Relation

Members = tuple[str, ...] | dict[str, float]
"""Names; where they are graded, each with its grade."""

_MAX_STABILITY_TERMS = 5000


def listed(members: Members, limit: int | None = None) -> str:
    def one(name: str) -> str:
        return f"{name} [{members[name]:.3g}]" if isinstance(members, Mapping) and members[name] != 1 else name

    more = f" and {len(members) - limit:,} more" if limit and len(members) > limit else ""
    return "{" + ", ".join(map(one, islice(members, limit))) + more + "}"


def _members(names: Sequence[str], grades: Any, is_graded: bool) -> Members:
    held = np.flatnonzero(grades).tolist()
    return {names[i]: float(grades[i]) for i in held} if is_graded else tuple(names[i] for i in held)


def attributes_in(context: Relation, columns: Words, without: Words | None = None) -> Members:
    grades = context.thresholds.highest(context.incidence.unpacked(columns if without is None else columns & ~without))
    return _members(context.attributes, grades, context.logic != "crisp")


class Concept:
    """An extent and an intent, each all that the other has in common. `&` is the meet, `|` the join, `<=` the order."""

    def __init__(self, context: Relation, columns: Words, weight: int | None = None) -> None:
        self.context, self.columns, self._weight = context, columns, weight

    @cached_property
    def rows(self) -> Truths:
        return self.context.incidence.extent(self.columns)

    @property
    def extent(self) -> Members:
        each = self.context.thresholds.rows_an_object
        return _members(self.context.objects, self.rows.reshape(-1, each).mean(1), each > 1)

    @property
    def intent(self) -> Members:
        return attributes_in(self.context, self.columns)

    @property
    def count(self) -> float:
        """The number of objects; if they are graded, the sum of their grades."""
        weight = int(self.rows.sum()) if self._weight is None else self._weight
        each = self.context.thresholds.rows_an_object
        return weight if each == 1 else weight / each

    @property
    def support(self) -> float:
        """Its share of the objects."""
        return self.count / len(self.context.objects) if self.context.objects else 1.0

    def upper_neighbours(self) -> list[Concept]:
        return [Concept(self.context, intent) for intent in self.context.incidence.upper_neighbours(self.columns)]

    def lower_neighbours(self) -> list[Concept]:
        return [Concept(self.context, intent) for intent in self.context.incidence.lower_neighbours(self.columns)]

    @cached_property
    def _lower_extents(self) -> Truths:
        """For each of its objects, which lower neighbours have it."""
        if self.context.thresholds.rows_an_object > 1:
            raise InputError("stability needs crisp extents; use the one-sided lattice")
        lower = [neighbour.rows[self.rows] for neighbour in self.lower_neighbours()]
        return np.array(lower, bool).reshape(len(lower), int(self.rows.sum())).T

    @property
    def stability_bounds(self) -> tuple[float, float]:
        """From the lower neighbours alone (Buzmakov, Kuznetsov and Napoli)."""
        chances = 0.5 ** (~self._lower_extents).sum(0)
        return max(0.0, 1 - float(chances.sum())), 1 - float(chances.max(initial=0))

    @property
    def stability(self) -> float:
        """The share of the extent's subsets that have just this intent. Raises Undecided if that is too much work."""
        low, high = self.stability_bounds
        if high - low < 1e-12:
            return high
        try:
            intents, nodes, _, _ = (below := Incidence(self._lower_extents)).tree(0, _MAX_STABILITY_TERMS, None)
        except TooManyConcepts:
            raise Undecided(f"this concept's stability lies between {low:.4g} and {high:.4g}") from None
        sizes = nodes[:, SUPPORT]
        if below.has_empty_concept(0):
            intents, sizes = np.vstack([intents, below.everything]), np.append(sizes, 0)
        # A subset has a smaller concept's intent if it lies in a lower neighbour; count those by Möbius inversion.
        mobius = np.ones(len(sizes))
        for i in range(1, len(sizes)):  # in lectic order, an intent comes after its subsets
            mobius[i] = -mobius[:i][~(intents[:i] & ~intents[i]).any(1)].sum()
        return float(mobius @ 0.5 ** (sizes[0] - sizes))

    def _beside(self, other: Concept) -> Words:
        if other.context is not self.context:
            raise InputError("these concepts are of different contexts")
        return other.columns

    def __and__(self, other: Concept) -> Concept:
        incidence = self.context.incidence
        return Concept(self.context, incidence.intent(incidence.extent(self.columns | self._beside(other))))

    def __or__(self, other: Concept) -> Concept:
        return Concept(self.context, self.columns & self._beside(other))

    meet, join = __and__, __or__

    def __le__(self, other: Concept) -> bool:
        return not (self._beside(other) & ~self.columns).any()

    def __lt__(self, other: Concept) -> bool:
        return self <= other and self != other

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Concept) and other.context is self.context and np.array_equal(self.columns, other.columns)
        )

    def __hash__(self) -> int:
        return hash(self.columns.tobytes())

    def __repr__(self) -> str:
        return f"<Concept {listed(self.extent, 8)} {listed(self.intent, 8)}>"


class Concepts(Sequence[Concept]):
    """A context's concepts, the one with most objects first."""

    def __init__(self, context: Relation, tree: Tree) -> None:
        self.context, self.tree = context, tree
        self._has_empty = context.incidence.has_empty_concept(tree.least)

    @property
    def min_count(self) -> float:
        """The least number of objects that was asked of a concept; 0 for the whole lattice."""
        return self.tree.least / self.context.thresholds.rows_an_object

    @cached_property
    def found_at(self) -> Words:
        """Each concept's place in the tree. The one without objects comes after all."""
        return np.argsort(-np.append(self.tree.nodes[:, SUPPORT], 0)[: len(self)], kind="stable")

    @cached_property
    def weights(self) -> Words:
        return np.append(self.tree.nodes[:, SUPPORT], 0)[self.found_at]

    def __len__(self) -> int:
        return len(self.tree.nodes) + self._has_empty

    @overload
    def __getitem__(self, index: int) -> Concept: ...
    @overload
    def __getitem__(self, index: slice) -> list[Concept]: ...
    def __getitem__(self, index: int | slice) -> Concept | list[Concept]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        at, intents = self.found_at[index], self.tree.intents
        columns = intents[at] if at < len(intents) else self.context.incidence.everything
        return Concept(self.context, columns, int(self.weights[index]))

    def __repr__(self) -> str:
        frequent = f" with at least {self.min_count:g} objects" if self.min_count else ""
        return f"<{len(self):,} concepts{frequent}>"
