"""The checker. It shares only Form and libraries with the minimiser, so that a fault in one shows in the other."""

from indicant.rewrite.proof.checker import Claim, Verdict, check_claims
from indicant.rewrite.proof.encoding import Counterexample
from indicant.rewrite.proof.reasoner import Reasoner

__all__ = ["Claim", "Counterexample", "Reasoner", "Verdict", "check_claims"]
