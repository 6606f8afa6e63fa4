"""Rewriting: laws, minimising, sharing and proof."""

from indicant.rewrite.engine import normalise
from indicant.rewrite.equivalence import compare, counterexample, equivalent
from indicant.rewrite.findings import Finding, check
from indicant.rewrite.laws import Law, built_in_laws, parse_laws, read_laws
from indicant.rewrite.simplification import Simplification, simplify, simplify_rules

__all__ = [
    "Finding",
    "Law",
    "Simplification",
    "built_in_laws",
    "check",
    "compare",
    "counterexample",
    "equivalent",
    "normalise",
    "parse_laws",
    "read_laws",
    "simplify",
    "simplify_rules",
]
