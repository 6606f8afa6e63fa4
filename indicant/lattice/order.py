"""A concept lattice: the concepts with their cover relation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from indicant.lattice.concepts import Concept, Concepts
from indicant.runtime.progress import Progress

if TYPE_CHECKING:
    import networkx as nx

    from indicant.lattice.diagram import Diagram

MAX_DRAWN = 70


class Lattice(Concepts):
    """A sequence of concepts, with `edges`: rows of (upper, lower) positions in it."""

    def __init__(self, concepts: Concepts, progress: Progress | None = None) -> None:
        super().__init__(concepts.context, concepts.tree)
        positions = np.empty(len(self), np.int32)
        positions[self.found_at] = np.arange(len(self))
        self.edges = positions[self.context.incidence.covers(self.tree, progress)]

    @property
    def top(self) -> Concept:
        return Concept(self.context, self.context.intent_of())

    @property
    def bottom(self) -> Concept:
        """Of the whole lattice, which an iceberg may not reach."""
        return Concept(self.context, self.context.intent_of(objects=()))

    def to_networkx(self) -> nx.DiGraph[int]:
        """Nodes are positions, with `intent`, `support` and `concept`. Edges lead from upper to lower neighbours."""
        import networkx as nx

        graph = nx.DiGraph(min_count=self.min_count)
        graph.add_nodes_from((i, {"intent": c.intent, "support": c.support, "concept": c}) for i, c in enumerate(self))
        graph.add_edges_from(self.edges.tolist())
        return graph

    def draw(self, max_nodes: int = MAX_DRAWN) -> Diagram:
        """The line diagram. Of a larger lattice it shows the most frequent concepts, and says so."""
        from indicant.lattice.diagram import Diagram

        return Diagram(self, self.edges, max_nodes)

    def _repr_svg_(self) -> str:
        return self.draw().svg()

    def __repr__(self) -> str:
        return f"<Lattice of {super().__repr__()[1:-1]} and {len(self.edges):,} edges>"
