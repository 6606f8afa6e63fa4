"""Rule chemistry (ActPC-Chem): rewrite laws, learned from forms before and after."""

from indicant.learners.chemistry.pairs import Pair, parse_pairs, read_pairs
from indicant.learners.chemistry.pool import Induction, WeightedLaw, induce

__all__ = ["Induction", "Pair", "WeightedLaw", "induce", "parse_pairs", "read_pairs"]
