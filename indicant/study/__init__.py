"""From one table to rules, concepts, their lattice, a memory that answers questions, and a report."""

from indicant.study.pipeline import Study, study

__all__ = ["Study", "study"]
