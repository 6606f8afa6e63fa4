"""Formal concept analysis, crisp and fuzzy: contexts, concepts, their lattice and their implications."""

from typing import TYPE_CHECKING, Any

from indicant.lattice.concepts import Concept, Concepts
from indicant.lattice.context import Context
from indicant.lattice.implications import Basis, Implication
from indicant.lattice.incidence import TooManyConcepts
from indicant.lattice.order import Lattice

if TYPE_CHECKING:
    from indicant.lattice.learner import ConceptLearner

__all__ = ["Basis", "Concept", "ConceptLearner", "Concepts", "Context", "Implication", "Lattice", "TooManyConcepts"]


def __getattr__(name: str) -> Any:
    if name != "ConceptLearner":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from indicant.lattice.learner import ConceptLearner  # it needs scikit-learn, which a lattice does not

    return ConceptLearner
