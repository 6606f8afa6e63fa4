"""Formal concept analysis, crisp and fuzzy: contexts, concepts, their lattice and their implications."""

from indicant.lattice.concepts import Concept, Concepts
from indicant.lattice.context import Context
from indicant.lattice.implications import Basis, Implication
from indicant.lattice.incidence import TooManyConcepts
from indicant.lattice.order import Lattice

__all__ = ["Basis", "Concept", "Concepts", "Context", "Implication", "Lattice", "TooManyConcepts"]
