"""The checker. It shares only forms and libraries with the minimiser, so that a fault in one shows in the other."""

from indicant.proof.assumptions import Assumptions, topic
from indicant.proof.checker import Claim, Verdict, check_claims
from indicant.proof.encoding import Counterexample
from indicant.proof.equivalence import Meaning, claims_of, compare, minimal_subset
from indicant.proof.guards import evaluations, unguarded, unguarded_rules
from indicant.proof.reasoner import Reasoner

__all__ = [
    "Assumptions",
    "Claim",
    "Counterexample",
    "Meaning",
    "Reasoner",
    "Verdict",
    "check_claims",
    "claims_of",
    "compare",
    "evaluations",
    "minimal_subset",
    "topic",
    "unguarded",
    "unguarded_rules",
]
