"""The checker. It shares only Form and libraries with the minimiser, so that a fault in one shows in the other."""

from indicant.proof.checker import Claim, Verdict, check_claims
from indicant.proof.encoding import Counterexample
from indicant.proof.reasoner import Reasoner

__all__ = ["Claim", "Counterexample", "Reasoner", "Verdict", "check_claims"]
