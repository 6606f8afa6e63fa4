"""A formal context, with the ways to its concepts, its lattice and its implications."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

import numpy as np

from indicant.errors import InputError
from indicant.lattice.concepts import Concept, Concepts
from indicant.lattice.implications import Basis, Implication, association_rules
from indicant.lattice.incidence import MAX_CONCEPTS
from indicant.lattice.order import Lattice
from indicant.lattice.relation import Names, Relation
from indicant.runtime.progress import Progress


class Context(Relation):
    """From an array, a table of pandas, polars or Arrow, a mapping of columns or a file.

    Crosses and grades from 0 to 1 are taken as they stand; any other table is scaled, and `readings` says how.
    Graded data is one-sided unless `logic` is "godel" or "lukasiewicz". `steps` rounds the grades to a chain.

    >>> context = Context([[1, 1], [1, 0]], objects=["duck", "ostrich"], attributes=["bird", "flies"])
    >>> list(context.concepts())
    [<Concept {duck, ostrich} {bird}>, <Concept {duck} {bird, flies}>]
    """

    def concept(self, objects: Names | None = None, attributes: Names | None = None) -> Concept:
        """The smallest concept with these objects, or the largest with these attributes."""
        return Concept(self, self.intent_of(objects, attributes))

    def holds(self, premise: Names, conclusion: Names) -> bool:
        """Whether every object with the premise has the conclusion."""
        return self.concept(attributes=premise) <= self.concept(attributes=conclusion)

    def concepts(
        self, min_support: float = 0, max_concepts: int = MAX_CONCEPTS, progress: Progress | None = None
    ) -> Concepts:
        """Every concept, or those with at least a share (a float) or a number (an int) of the objects.

        Raises TooManyConcepts past `max_concepts`.
        """
        if not min_support >= 0 or (min_support > 1 and min_support % 1):
            raise InputError(f"a minimum support is a share from 0 to 1, or a number of objects; not {min_support}")
        is_share = min_support <= 1 and not isinstance(min_support, int | np.integer)
        least = ceil(min_support * (len(self.objects) if is_share else 1) * self.thresholds.rows_an_object - 1e-9)
        return Concepts(self, self.incidence.tree(min(least, 2**62), max_concepts, progress))

    def lattice(
        self, min_support: float = 0, max_concepts: int = MAX_CONCEPTS, progress: Progress | None = None
    ) -> Lattice:
        """The concepts with their order; with a minimum support, the iceberg lattice."""
        return Lattice(self.concepts(min_support, max_concepts, progress), progress)

    def basis(
        self, min_support: float = 0, max_concepts: int = MAX_CONCEPTS, progress: Progress | None = None
    ) -> Basis:
        """The Duquenne–Guigues basis, or its implications of at least this support."""
        return Basis(self.concepts(min_support, max_concepts, progress), progress)

    def association_rules(self, min_support: float = 0.1, min_confidence: float = 0.8) -> Sequence[Implication]:
        """The basis, and Luxenburger's approximate rules, from which all other rules follow."""
        return association_rules(self.lattice(min_support), min_confidence)
