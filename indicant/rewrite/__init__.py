"""Rewriting: laws, minimising, sharing and proof."""

from typing import TYPE_CHECKING

from indicant.runtime.exports import on_first_use

if TYPE_CHECKING:
    from indicant.proof.equivalence import compare, counterexample, equivalent
    from indicant.rewrite.batch import FileReport, simplify_files, targets_in
    from indicant.rewrite.engine import normalise
    from indicant.rewrite.findings.checks import Finding, check
    from indicant.rewrite.laws import Law, built_in_laws, parse_laws, read_laws
    from indicant.rewrite.pipeline import Simplification, simplify, simplify_rules
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "indicant.proof.equivalence": "compare counterexample equivalent",
            "indicant.rewrite.batch": "FileReport simplify_files targets_in",
            "indicant.rewrite.engine": "normalise",
            "indicant.rewrite.findings.checks": "Finding check",
            "indicant.rewrite.laws": "Law built_in_laws parse_laws read_laws",
            "indicant.rewrite.pipeline": "Simplification simplify simplify_rules",
        },
    )

__all__ = [
    "FileReport",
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
    "simplify_files",
    "simplify_rules",
    "targets_in",
]
