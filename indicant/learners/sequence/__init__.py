"""A small transformer that learns by predictive coding, its memory, and its hybrid with learned laws."""

from indicant.learners.sequence.hybrid import Hybrid, Proposal
from indicant.learners.sequence.model import SequenceModel

__all__ = ["Hybrid", "Proposal", "SequenceModel"]
