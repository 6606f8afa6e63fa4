"""Evaluating a rule set on the rows of a table, exactly, also where cells are missing."""

from indicant.rewrite.evaluation.rows import Evaluation, Evaluator, evaluate

__all__ = ["Evaluation", "Evaluator", "evaluate"]
