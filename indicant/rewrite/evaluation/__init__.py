"""Evaluating a rule set on the rows of a table, exactly, also where cells are missing."""

from indicant.rewrite.evaluation.rows import Evaluation, evaluate, evaluate_table

__all__ = ["Evaluation", "evaluate", "evaluate_table"]
